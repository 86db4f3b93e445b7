#include "app/shell_support.h"
#include "backends/machine.h"
#include "base/text.h"

namespace gfnprof::app {
namespace {

std::string roff(const std::string& words) {
    const std::string escaped = text::replaced(text::replaced(words, "\\", "\\e"), "-", "\\-");
    return "\\&" + text::replaced(escaped, "\n", "\n.br\n\\&") + "\n";
}

std::string entry(const std::string& term, const std::string& meaning) {
    return ".TP\n.B " + roff(term) + roff(meaning);
}

std::string flagsOf(const CLI::App& command) {
    std::string page;
    for (const CLI::Option* option : command.get_options()) {
        if (option->get_group().empty() || option == command.get_help_ptr()) continue;
        std::vector<std::string> names = option->get_lnames();
        for (std::string& name : names) name.insert(0, "--");
        const std::string shape =
            option->get_option_text().empty() ? option->get_type_name() : option->get_option_text();
        page += entry(names.empty() ? option->get_name(true) : text::sentences({text::join(names, ", "), shape}),
                      option->get_description());
    }
    return page;
}

}  // namespace

std::string manPage(const CLI::App& program) {
    std::string page = ".\\\" -*- coding: UTF-8 -*-\n.TH GFNPROF 1 \"\" \"gfnprof " + version() + "\"\n";
    page += ".SH NAME\ngfnprof \\- a profiler for GFlowNet training\n";
    page += ".SH SYNOPSIS\n" + roff("gfnprof [FILE...]\ngfnprof COMMAND [OPTIONS]");
    page += ".SH DESCRIPTION\n" + roff(program.get_description()) + flagsOf(program) + ".SH COMMANDS\n";
    for (const CLI::App* command : program.get_subcommands({})) {
        if (!command->get_group().empty())
            page +=
                ".SS " + roff("gfnprof " + command->get_name()) + roff(command->get_description()) + flagsOf(*command);
    }
    page += ".SH EXIT STATUS\n" + entry("0", "Done, skipped cases included.") +
            entry("1", "A case, a file or a check of doctor failed.") + entry("2", "Bad usage.") +
            entry("130", "Interrupted.");
    page += ".SH ENVIRONMENT\n" + entry("GFNPROF_LIBRARY", "The run library.") +
            entry("GFNPROF_PYTHON", "The Python for torchgfn and the trackers.") +
            entry("GFNPROF_GFNX_PYTHON", "The Python for gfnx.");
    return page + ".SH SEE ALSO\n" + roff("The manual, in /usr/share/doc/gfnprof.");
}

}  // namespace gfnprof::app
