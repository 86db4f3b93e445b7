#include <algorithm>
#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/option_flags.h"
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
    CLI::App* command =
        program.add_subcommand("setup-python", "Make a private Python for the torchgfn or the gfnx backend");
    std::vector<config::Choice> choices;
    for (const config::PythonNeed& need : config::pythonNeeds()) choices.push_back({need.backend});
    const config::Option option =
        config::Option::choice({"backend", config::pythonNeeds().front().backend}, "", choices, "Whose Python to make")
            .several();
    const auto words = std::make_shared<config::Words>();
    addFlag(*command, option, *words);
    command->get_option(option.flag())->group("Options");
    const auto base = std::make_shared<std::string>("python3");
    command->add_option("--python", *base, "The Python 3.11 or 3.12 to make it from [python3]")->type_name("PATH");
    return {command, [base, option, words](const Library& /*library*/) {
                const std::vector<std::string>& given = words->at(option.key);
                const std::vector<Value> wanted =
                    given.empty() ? std::vector{option.initial.value_or("")} : option.parseList(given);
                const std::atomic<bool>& stop = catchInterrupts();
                for (const config::PythonNeed& need : config::pythonNeeds()) {
                    if (std::ranges::count(wanted, Value(need.backend)) == 0) continue;
                    const auto made = python::setUp(need, *base, stop, printProgress);
                    if (!made) return kInterrupted;
                    std::cout << made->string() << '\n';
                }
                return kDone;
            }};
}

}  // namespace gfnprof::app
