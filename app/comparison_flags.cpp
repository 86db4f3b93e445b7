#include "app/comparison_flags.h"

#include "config/option.h"

namespace gfnprof::app {

std::optional<double> numberFlag(const std::string& key, const std::optional<std::string>& word, double least,
                                 double most) {
    if (!word) return std::nullopt;
    return std::get<double>(
        config::Option::real({key}, "", least, most, "").parse(word->substr(0, word->find_last_not_of('%') + 1)));
}

void ComparisonFlags::addTo(CLI::App& command) {
    command.add_option("RUNS", runs, "Run ids or result files")->type_name("")->required();
    command
        .add_option("--baseline", baseline,
                    "A run id, a case's label, or a value such as step or batch_size=32\nDefault: the first case, or "
                    "in a matrix each group's eager one")
        ->type_name("CASE");
    command.add_option("--noise", noise, "Differences within this are called the same [2]")->type_name("PERCENT");
    command.add_option("--target-l1", targetL1, "Add the seconds of training to reach this L1")->type_name("N");
    command.add_option("--target-loss", targetLoss, "Add the seconds of training to reach this loss")->type_name("N");
    command.add_flag("--sweeps-apart", sweepsApart,
                     "Compare equal cases from different sweeps, instead of taking them for repeats");
}

compare::Options ComparisonFlags::options() const {
    return {baseline,
            numberFlag("noise", noise, 0, 100).value_or(100 * compare::Options().noise) / 100,
            sweepsApart,
            false,
            numberFlag("target_l1", targetL1, 0, 2),
            numberFlag("target_loss", targetLoss, -1e30, 1e30)};
}

}  // namespace gfnprof::app
