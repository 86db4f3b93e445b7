#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/doctor_report.h"
#include "app/terminal.h"
#include "backends/python.h"
#include "base/files.h"
#include "process/guard_protocol.h"

namespace gfnprof::app {
namespace {

struct DoctorFlags {
    std::vector<std::string> pythons;
    std::string jsonFile;
    bool skipsCompiling = false;
};

/// Gives those that the torchgfn backend and a script would get, the private one, and those that are named, each once.
std::vector<std::string> pythonsToCheck(const std::vector<std::string>& named) {
    std::vector<std::string> all;
    const auto add = [&](const std::optional<std::string>& python) {
        if (python && std::ranges::count(all, *python) == 0) all.push_back(*python);
    };
    add(python::find(Values()));
    add(python::find(Values(), true));
    add(python::findPrivate(config::pythonNeeds().front()));
    for (const std::string& python : named) add(python::find(Values{{std::string(opt::python), python}}));
    return all;
}

int runDoctor(const DoctorFlags& flags) {
    if (!flags.jsonFile.empty() && flags.jsonFile != "-") requireWritable(flags.jsonFile);
    const std::atomic<bool>& stop = catchInterrupts();
    const bool showsProgress = ::isatty(STDERR_FILENO) != 0;
    std::vector<doctor::Check> checks;
    const auto keep = [&](doctor::Check check) {
        checks.push_back(doctor::withoutPrivateWords(std::move(check)));
        if (showsProgress) std::cerr << "\r\033[KChecks made: " << checks.size() << std::flush;
    };

    const Values facts = doctor::publicFacts(doctor::checkNativeBackend(stop, keep));
    const std::vector<std::string> pythons = pythonsToCheck(flags.pythons);
    for (const std::string& python : pythons) doctor::checkPython(python, !flags.skipsCompiling, stop, keep);
    if (pythons.empty()) {
        keep({"python", "for torchgfn and scripts", "start", doctor::Result::Absent,
              "none is set up. Name one with --python, or make one with `gfnprof setup-python`"});
    }
    for (const config::PythonNeed& need : config::pythonNeeds()) {
        if (!need.isMain) doctor::checkBackendPython(need, stop, keep);
    }
    if (showsProgress) std::cerr << "\r\033[K" << std::flush;

    const bool isComplete = !stop;
    if (flags.jsonFile != "-") writeOutput("-", doctor::toPlainText(facts, checks, isComplete));
    if (!flags.jsonFile.empty()) writeOutput(flags.jsonFile, doctor::toJson(facts, checks, isComplete));
    if (!isComplete) return kInterrupted;
    return std::ranges::count(checks, doctor::Result::Fails, &doctor::Check::result) > 0 ? kFailed : kDone;
}

}  // namespace

Command addDoctorCommand(CLI::App& program) {
    CLI::App* command =
        program.add_subcommand("doctor", "Check each device, instruction set and Python, for a bug report");
    const auto flags = std::make_shared<DoctorFlags>();
    command->add_option("--python", flags->pythons, "Check these interpreters or environments too")->type_name("PATH");
    command->add_flag("--skip-torch-compile", flags->skipsCompiling, "Leave out the slowest check");
    command->add_option("--json", flags->jsonFile, "Write the report there; - puts it alone on stdout")
        ->type_name("FILE");
    return {command, [flags](const Library& /*library*/) { return runDoctor(*flags); }};
}

Command addDescribeNativeCommand(CLI::App& program) {
    return {program.add_subcommand("describe-native")->group(""), [](const Library& /*library*/) -> int {
                const File events("/proc/self/fd/" + std::to_string(process::kEventsDescriptor), O_WRONLY);
                events.write(doctor::describeNativeBackend());
                std::_Exit(kDone);
            }};
}

}  // namespace gfnprof::app
