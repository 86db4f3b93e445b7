#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/terminal.h"
#include "backends/python.h"

namespace gfnprof::app {
namespace {

void printProgress(const python::SetUpProgress& progress) {
    if (progress.line.empty()) {
        std::cerr << '[' << progress.stage << '/' << progress.stages << "] " << printable(progress.title) << '\n';
    } else {
        std::cerr << "      " << printable(progress.line) << '\n';
    }
}

}  // namespace

Command addSetUpPythonCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("setup-python", "Make a private Python for the torchgfn backend");
    const auto base = std::make_shared<std::string>("python3");
    command->add_option("--python", *base, "The Python 3.11 or 3.12 to make it from [python3]")->type_name("PATH");
    return {command, [base](const Library& /*library*/) {
                const auto made = python::setUp(*base, catchInterrupts(), printProgress);
                if (!made) return kInterrupted;
                std::cout << made->string() << '\n';
                return kDone;
            }};
}

}  // namespace gfnprof::app
