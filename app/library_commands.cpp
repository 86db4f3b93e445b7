// list, edit, delete and import.

#include <algorithm>
#include <iostream>
#include <memory>
#include <set>

#include "app/commands.h"
#include "app/terminal.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/option.h"
#include "library/bundle.h"
#include "library/curation.h"
#include "report/search.h"

namespace gfnprof::app {
namespace {

int listRuns(const Library& library, const std::string& query, const std::string& jsonFile) {
    Listing listing = library.list();
    if (listing.runs.empty())
        std::cerr << "There are no runs in " << printable(library.folder().string()) << ". Try: gfnprof run\n";
    if (!query.empty()) {
        const std::vector<SearchWords> words(listing.runs.begin(), listing.runs.end());
        std::vector<const SearchWords*> all(words.size());
        std::ranges::transform(words, all.begin(), [](const SearchWords& each) { return &each; });
        const std::vector<bool> matches = search(all, query);
        std::erase_if(listing.runs,
                      [&, first = listing.runs.data()](const Run& run) { return !matches[&run - first]; });
    }
    showRuns(pointersTo(listing.runs), jsonFile, Detail::Brief);
    for (const std::string& problem : listing.problems) std::cerr << "gfnprof: " << printable(problem) << '\n';
    return listing.problems.empty() && std::ranges::none_of(listing.runs, &Run::damaged) ? kDone : kFailed;
}

struct EditFlags {
    std::vector<std::string> ids;
    std::optional<std::string> name;
    std::optional<std::string> sweepName;
    std::optional<std::string> note;
    std::vector<std::string> tags;
    std::vector<std::string> untags;
};

int deleteRuns(const std::set<std::string>& ids, const Library& library) {
    for (const std::string& id : ids) library.require(id);
    for (const std::string& id : ids) deleteRun(library, id);
    std::cerr << "Deleted " << text::counted(std::ssize(ids), "run")
              << ". For 30 days, delete --undo brings a run back.\n";
    return kDone;
}

int editRuns(const EditFlags& flags, const Library& library) {
    if (!flags.name && !flags.sweepName && !flags.note && flags.tags.empty() && flags.untags.empty())
        throw config::UsageError("edit needs --name, --sweep-name, --note, --tag or --untag.");
    std::vector<std::string> ids;
    for (const std::string& name : flags.ids) {
        const std::vector<std::string> meant = library.idsOf(name);
        if (meant.empty()) library.require(name);
        ids.insert(ids.end(), meant.begin(), meant.end());
    }
    for (const std::string& id : ids) {
        Notes notes = readNotes(library, id);
        notes.name = flags.name.value_or(notes.name);
        notes.sweepName = flags.sweepName.value_or(notes.sweepName);
        notes.note = flags.note.value_or(notes.note);
        notes.retag(flags.untags, flags.tags);
        writeNotes(library, id, notes);
    }
    return kDone;
}

}  // namespace

Command addListCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("list", "List the library's runs, unfinished ones too");
    const auto jsonFile = std::make_shared<std::string>();
    const auto query = std::make_shared<std::string>();
    command
        ->add_option("--search", *query,
                     "Only runs with all these words, such as: hypergrid batch_size=64 #paper 2026-01-31")
        ->type_name("WORDS");
    command->add_option("--json", *jsonFile, "Write the runs there, without their series; - puts them alone on stdout")
        ->type_name("FILE");
    return {command, [jsonFile, query](const Library& library) { return listRuns(library, *query, *jsonFile); }};
}

Command addEditCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("edit", "Name runs, tag them or add a note");
    const auto flags = std::make_shared<EditFlags>();
    command->add_option("IDS", flags->ids, "Runs or sweeps of the library")->type_name("")->required();
    command->add_option("--sweep-name", flags->sweepName, "In place of the time by which their sweep is called")
        ->type_name("TEXT");
    command->add_option("--name", flags->name, "In place of their label, also in figures")->type_name("TEXT");
    command->add_option("--note", flags->note, "Replaces their note")->type_name("TEXT");
    command->add_option("--tag", flags->tags, "Add tags")->type_name("WORD");
    command->add_option("--untag", flags->untags, "Remove tags")->type_name("WORD");
    return {command, [flags](const Library& library) { return editRuns(*flags, library); }};
}

Command addDeleteCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("delete", "Delete runs, which can be undone for 30 days");
    const auto ids = std::make_shared<std::vector<std::string>>();
    command->add_option("IDS", *ids, "Runs of the library")->type_name("")->required();
    const CLI::Option* undo = command->add_flag("--undo")->description("Bring them back");
    return {command, [ids, undo](const Library& library) -> int {
                if (undo->count() == 0) return deleteRuns({ids->begin(), ids->end()}, library);
                for (const std::string& id : *ids) restoreRun(library, id);
                return kDone;
            }};
}

Command addImportCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("import", "Add the runs of a bundle or a result file to the library");
    const auto files = std::make_shared<std::vector<std::string>>();
    command->add_option("FILES", *files, "Made by export, as .zip or .json")->type_name("")->required();
    return {command, [files](const Library& library) {
                for (const std::string& file : *files) {
                    const Imported imported = importRuns(file, library);
                    for (const std::string& id : imported.added) std::cout << utf8::withoutControls(id) << '\n';
                    std::cerr << imported.describe() << '\n';
                }
                return kDone;
            }};
}

}  // namespace gfnprof::app
