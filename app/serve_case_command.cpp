// The commands that child processes run for the native backend.

#include <cstdlib>
#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/terminal.h"
#include "backends/child_session.h"

namespace gfnprof::app {

Command addServeCaseCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("serve-case")->group("");
    const auto folder = std::make_shared<std::string>();
    command->add_option("FOLDER", *folder)->required();
    const auto instructionSet = std::make_shared<std::string>();
    command->add_option("--instruction-set", *instructionSet);
    return {command, [folder, instructionSet](const Library& /*library*/) -> int {
                if (!instructionSet->empty()) nativeBackend().useInstructionSet(*instructionSet);
                serveSession(nativeBackend(), *folder, catchInterrupts());
                // The next case waits for this process, and LibTorch's static destructors are slow.
                std::_Exit(kDone);
            }};
}

Command addTryDeviceCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("try-device")->group("");
    const auto device = std::make_shared<std::string>();
    command->add_option("DEVICE", *device)->required();
    return {command, [device](const Library& /*library*/) -> int {
                const std::string problem = nativeBackend().tryDevice(*device);
                std::cout << problem << '\n';
                std::_Exit(problem.empty() ? kDone : kFailed);
            }};
}

}  // namespace gfnprof::app
