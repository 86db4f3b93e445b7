#include "config/experiment.h"

#include <algorithm>
#include <utility>

namespace gfnprof::config {

std::vector<Option> experimentOptions() {
    std::vector<Option> all{
        Option::word("run_id", "Run id", "NAME",
                     "Names the run, or a sweep's runs NAME-1, NAME-2, …; the same name resumes them"),
        Option::integer("checkpoint_period", "Checkpoint every", 1000, 0, 1e9,
                        "Iterations between checkpoints; 0 writes none"),
        Option::toggle("do_not_load_checkpoint", "Start afresh", false,
                       "Delete the runs of that id, which can be undone, and start from the seed"),
        Option::toggle("test_run", "Test run", false, "Make one iteration of each case, and keep nothing")};
    for (Option& entry : all) entry = std::move(entry).in(Group::Experiment, Role::Setting);
    const std::vector<Choice> levels{
        {"debug", "debug"}, {"info", "info"}, {"warning", "warning", "", "warn"}, {"error", "error"}};
    Option level =
        Option::choice("log_level", "Log level", levels,
                       "The least that is shown of the log; unset: warning on a terminal, info in the window");
    level.initial.reset();
    all.push_back(std::move(level).in(Group::Experiment, Role::Shorthand));
    all.push_back(Option::toggle("quiet", "Quiet", false, "Show only errors: no progress bar, table or warnings")
                      .in(Group::Experiment, Role::Shorthand));
    return all;
}

std::vector<Option> trackerOptions() {
    Option mode = Option::choice("wandb_mode", "W&B mode", {{"online", "online"}, {"offline", "offline"}},
                                 "offline only writes files, for `wandb sync`; unset: as W&B is set up");
    mode.initial.reset();
    std::vector<Option> all{
        Option::word("wandb_project", "W&B project", "NAME", "Unset: $WANDB_PROJECT, or gfnprof"),
        Option::word("wandb_entity", "W&B entity", "NAME", "A user or team; unset: your default one"), std::move(mode),
        Option::toggle("wandb_silent", "W&B silent", true, "Keep W&B's own messages out of the log")};
    for (Option& entry : all) entry = std::move(entry).when("wandb", {"on"});
    all.insert(all.begin(), Option::toggle("wandb", "Weights & Biases", false, "Send each run to Weights & Biases"));
    all.push_back(
        Option::word("tensorboard", "TensorBoard", "DIR", "Write each run for TensorBoard, in a subfolder of this"));
    all.push_back(Option::real("tracker_timeout", "Time limit, s", 120.0, 0.1, 1e6,
                               "Seconds that a tracker may be silent before it is tried again"));
    for (Option& entry : all) entry = std::move(entry).in(Group::Trackers, Role::Setting);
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
