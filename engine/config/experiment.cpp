#include "config/experiment.h"

#include <algorithm>
#include <utility>

namespace gfnprof::config {

std::vector<Option> experimentOptions() {
    std::vector<Option> all{
        Option::word(opt::runId, "Run id", "NAME",
                     "Names the run, or a sweep's runs NAME-1, NAME-2, …; the same name resumes them"),
        Option::integer(opt::checkpointPeriod, "Checkpoint every", 0, 1e9,
                        "Iterations between checkpoints; 0 writes none"),
        Option::toggle(opt::doNotLoadCheckpoint, "Start afresh",
                       "Delete the runs of that id, which can be undone, and start from the seed"),
        Option::toggle(opt::testRun, "Test run", "Make one iteration of each case, and keep nothing")};
    for (Option& entry : all) entry = std::move(entry).as(Role::Setting);
    const std::vector<Choice> levels{
        {"debug", "debug"}, {"info", "info"}, {"warning", "warning", "", "warn"}, {"error", "error"}};
    all.push_back(Option::choice(opt::logLevel, "Log level", levels,
                                 "The least that is shown of the log; unset: warning on a terminal, info in the window")
                      .as(Role::Shorthand));
    all.push_back(Option::toggle(opt::quiet, "Quiet", "Show only errors: no progress bar, table or warnings")
                      .as(Role::Shorthand));
    return all;
}

std::vector<Option> trackerOptions() {
    Option mode = Option::choice(opt::wandbMode, "W&B mode", {{"online", "online"}, {"offline", "offline"}},
                                 "offline only writes files, for `wandb sync`; unset: as W&B is set up");
    std::vector<Option> all{
        Option::word(opt::wandbProject, "W&B project", "NAME", "Unset: $WANDB_PROJECT, or gfnprof"),
        Option::word(opt::wandbEntity, "W&B entity", "NAME", "A user or team; unset: your default one"),
        std::move(mode), Option::toggle(opt::wandbSilent, "W&B silent", "Keep W&B's own messages out of the log")};
    for (Option& entry : all) entry = std::move(entry).when(opt::wandb, {"on"});
    all.insert(all.begin(), Option::toggle(opt::wandb, "Weights & Biases", "Send each run to Weights & Biases"));
    all.push_back(
        Option::word(opt::tensorboard, "TensorBoard", "DIR", "Write each run for TensorBoard, in a subfolder of this"));
    all.push_back(Option::real(opt::trackerTimeout, "Time limit, s", 0.1, 1e6,
                               "Seconds that a tracker may be silent before it is tried again"));
    for (Option& entry : all) entry = std::move(entry).as(Role::Setting);
    return all;
}

void requireRunId(const std::string& id) {
    const auto isOdd = [](unsigned char letter) { return letter < ' ' || letter == 0x7F || letter == '/'; };
    if (id.size() <= 120 && !id.starts_with('.') && !id.starts_with('-') && std::ranges::none_of(id, isOdd)) return;
    throw UsageError("--run-id: '" + id +
                     "' is not allowed. It names a folder, so it has up to 120 bytes, no slash or control character, "
                     "and no dot or dash at its start.");
}

}  // namespace gfnprof::config
