#include <cstdlib>
#include <memory>

#include "app/commands.h"
#include "app/terminal.h"
#include "backends/child_session.h"

namespace gfnprof::app {

Command addServeCaseCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("serve-case")->group("");
    const auto folder = std::make_shared<std::string>();
    command->add_option("FOLDER", *folder)->required();
    return {command, [folder](const Library& /*library*/) -> int {
                serveSession(nativeBackend(), *folder, catchInterrupts());
                // The next case waits for this process, and LibTorch's static destructors are slow.
                std::_Exit(kDone);
            }};
}

}  // namespace gfnprof::app
