#include <memory>

#include "app/commands.h"
#include "app/option_flags.h"
#include "app/terminal.h"
#include "config/options.h"
#include "trackers/trackers.h"

namespace gfnprof::app {
namespace {

struct SendFlags {
    std::vector<std::string> runs;
    config::Words words;
};

int sendRuns(const SendFlags& flags, const Library& library) {
    config::Request request;
    applyFlags(flags.words, request);
    const Values settings = request.cases().front().settings;
    if (!Trackers::areAskedFor(settings)) throw config::UsageError("send needs --wandb or --tensorboard DIR.");
    const TerminalLog terminalLog(request.logLevel("info"));
    const std::atomic<bool>& interrupted = catchInterrupts();
    Trackers trackers;
    for (const Run& run : library.gather(flags.runs)) trackers.send(run, settings);
    if (trackers.finish(interrupted)) return kDone;
    return interrupted ? kInterrupted : kFailed;
}

}  // namespace

Command addSendCommand(CLI::App& program) {
    CLI::App* command = program.add_subcommand("send", "Send runs to Weights & Biases or TensorBoard");
    const auto flags = std::make_shared<SendFlags>();
    command->add_option("RUNS", flags->runs, "Run ids or result files")->type_name("")->required();
    for (const config::Option& option : config::options()) {
        if (option.group == config::Group::Trackers || option.key == opt::python || option.key == opt::logLevel ||
            option.key == opt::quiet)
            addFlag(*command, option, flags->words);
    }
    return {command, [flags](const Library& library) { return sendRuns(*flags, library); }};
}

}  // namespace gfnprof::app
