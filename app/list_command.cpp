#include <iostream>
#include <memory>

#include "app/commands.h"
#include "app/terminal.h"

namespace gfnprof::app {

Command addListCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("list", "List the library's runs, unfinished ones too");
    const auto jsonFile = std::make_shared<std::string>();
    command->add_option("--json", *jsonFile, "Write the runs there, without their series; - puts them alone on stdout")
        ->type_name("FILE");
    return {command, [jsonFile](const Library& library) {
                const Listing listing = library.list();
                if (listing.runs.empty())
                    std::cerr << "There are no runs in " << printable(library.folder()) << ". Try: gfnprof run\n";
                showRuns(pointersTo(listing.runs), *jsonFile, Detail::Brief);
                for (const std::string& problem : listing.problems)
                    std::cerr << "gfnprof: " << printable(problem) << '\n';
                return listing.problems.empty() ? kDone : kFailed;
            }};
}

}  // namespace gfnprof::app
