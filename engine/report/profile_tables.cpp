#include "report/profile_tables.h"

#include <algorithm>

#include "base/text.h"
#include "config/schedule.h"
#include "report/table_formats.h"

namespace gfnprof::report {
namespace {

using trace::Operator;
using Field = double Operator::*;

const GroupingName& nameOf(trace::Grouping grouping) {
    return kGroupings.at(static_cast<std::size_t>(grouping));
}

bool anyHas(const std::vector<Operator>& rows, Field field) {
    return std::ranges::any_of(rows, [&](const Operator& row) { return row.*field != 0; });
}

/// Takes from a kernel's name the parts that most have in common: its return type, its arguments and ATen's namespace.
std::string withoutSignature(const std::string& kernel) {
    if (kernel.starts_with("Memcpy") || kernel.starts_with("Memset")) return kernel;
    std::string name = text::replaced(text::replaced(kernel, "(anonymous namespace)::", ""), "at::native::", "");
    if (name.starts_with("void ")) name.erase(0, 5);
    int depth = 0;
    for (std::size_t at = name.ends_with(')') ? name.size() - 1 : 0; at > 0; --at) {
        depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
        if (depth == 0) return name.substr(0, at);
    }
    return name;
}

class OperatorColumns {
public:
    explicit OperatorColumns(trace::StepTable table)
        : rows_(std::make_shared<const std::vector<Operator>>(std::move(table.operators))),
          // A part of one step says nothing about a whole one.
          steps_(table.steps < 1 ? 0 : table.steps),
          hasDevice_(anyHas(*rows_, &Operator::selfDeviceUs)) {}

    Table build(trace::Grouping grouping) && {
        const bool splits = grouping == trace::Grouping::Shape || grouping == trace::Grouping::Stack;
        addText(splits ? "Operator" : nameOf(grouping).title, "What the row sums over", &Operator::name);
        if (splits) addText(nameOf(grouping).title, "What sets these calls apart", &Operator::group);
        // Beside a GPU, a time that does not say whose it is would be taken for the GPU's.
        addTimes(hasDevice_ ? "CPU " : "", &Operator::selfCpuUs, &Operator::cpuTotalUs, "CPU time");
        add(Column::ofCounts, "Calls", "In all recorded steps", [](const Operator& row) { return callsOf(row); });
        addMeans(hasDevice_ ? "CPU " : "", &Operator::selfCpuUs, &Operator::cpuTotalUs);
        if (steps_ > 0)
            add(Column::ofCounts, "Calls/step", "The mean",
                [steps = steps_](const Operator& row) { return callsOf(row) / steps; });
        if (hasDevice_) {
            addTimes("GPU ", &Operator::selfDeviceUs, &Operator::deviceTotalUs, "Time of the kernels launched,");
            addMeans("GPU ", &Operator::selfDeviceUs, &Operator::deviceTotalUs);
        }
        addMemory("CPU", &Operator::selfCpuBytes, &Operator::cpuBytes);
        addMemory("GPU", &Operator::selfDeviceBytes, &Operator::deviceBytes);
        const bool merges = !splits && grouping != trace::Grouping::Name;
        if (anyHas(*rows_, &Operator::flops)) addArithmetic();
        std::erase_if(columns_, [&](const Column& column) {
            return merges && (text::lower(column.title).find("total") != std::string::npos ||
                              column.title.ends_with("/call") || column.title == "GFLOP/s");
        });
        return Table::of(rows_->size(), std::move(columns_));
    }

private:
    static double callsOf(const Operator& row) { return static_cast<double>(row.calls); }

    template <typename Value>
    void add(decltype(Column::ofNumbers) make, std::string title, std::string help, Value value) {
        columns_.push_back(make(std::move(title), std::move(help),
                                [rows = rows_, value](std::size_t index) { return value((*rows)[index]); }));
    }
    void addScaled(decltype(Column::ofNumbers) make, std::string title, std::string help, Field field, double unit) {
        add(make, std::move(title), std::move(help), [field, unit](const Operator& row) { return row.*field / unit; });
    }
    void addText(const char* title, const char* help, std::string Operator::* field) {
        columns_.push_back(
            Column::ofText(title, help, [rows = rows_, field](std::size_t index) { return (*rows)[index].*field; }));
    }

    void addTimes(const std::string& whose, Field self, Field total, const std::string& what) {
        double all = 0;
        for (const Operator& row : *rows_) all += row.*self;
        const std::string alone = what + " without the operators that it calls";
        const std::string whole = what + " with the operators that it calls";
        const std::string totalTitle = whose.empty() ? "Total " : whose + "total ";
        addScaled(Column::ofShares, "Self " + whose + "%", alone + ", as a share of all self time", self, all / 100);
        addScaled(Column::ofNumbers, "Self " + whose + "ms", alone + ", in all recorded steps", self, 1000);
        addScaled(Column::ofShares, totalTitle + "%", whole + ", as a share of all self time", total, all / 100);
        addScaled(Column::ofNumbers, totalTitle + "ms", whole + ", in all recorded steps", total, 1000);
    }

    void addMeans(const std::string& whose, Field self, Field total) {
        add(Column::ofNumbers, whose + "µs/call", "Total time over calls",
            [total](const Operator& row) { return row.*total / callsOf(row); });
        if (steps_ > 0) addScaled(Column::ofNumbers, "Self " + whose + "ms/step", "The mean", self, 1000 * steps_);
    }

    void addMemory(const std::string& whose, Field self, Field total) {
        if (!anyHas(*rows_, self)) return;
        const std::string what = "Tensor memory allocated less that freed, in all recorded steps, with";
        addScaled(Column::ofNumbers, "Self " + whose + " MB", what + "out the operators that it calls", self, 1e6);
        addScaled(Column::ofNumbers, whose + " total MB", what + " the operators that it calls", total, 1e6);
    }

    void addArithmetic() {
        const auto counted = [](const Operator& row) { return row.flops > 0 ? row.flops : kNaN; };
        add(Column::ofNumbers, "MFLOPs", "Of matrix products, conv2d, add and mul, by their shapes",
            [counted](const Operator& row) { return counted(row) / 1e6; });
        add(Column::ofNumbers, "GFLOP/s", "FLOPs over total time, on the GPU where there is any",
            [counted](const Operator& row) {
                return counted(row) / 1000 / (row.deviceTotalUs > 0 ? row.deviceTotalUs : row.cpuTotalUs);
            });
    }

    std::shared_ptr<const std::vector<Operator>> rows_;
    double steps_;
    bool hasDevice_;
    std::vector<Column> columns_;
};

}  // namespace

Table operatorTable(trace::StepTable operators, trace::Grouping grouping) {
    return OperatorColumns(std::move(operators)).build(grouping);
}

std::string groupingAdvice(const std::vector<Operator>& operators, trace::Grouping grouping) {
    const auto isGrouped = [&](const Operator& row) {
        const bool merges = grouping == trace::Grouping::Module || grouping == trace::Grouping::Phase;
        return merges ? !row.isRest : !row.group.empty();
    };
    if (grouping == trace::Grouping::Name || std::ranges::any_of(operators, isGrouped)) return {};
    if (grouping == trace::Grouping::Phase) return "This profile has no phases. Name them with record_function.";
    const std::string option = nameOf(grouping).option;
    return "This profile has no " + std::string(nameOf(grouping).name) + "s. Record it with " + option +
           (grouping == trace::Grouping::Module ? ", and in Python also with_stack." : ".");
}

Table operatorTablePerStep(trace::StepTable table) {
    const double steps = table.steps;
    std::ranges::stable_sort(table.operators, std::greater(), &Operator::selfCpuUs);
    Table sums = mainColumns(operatorTable(std::move(table)));
    std::erase_if(sums.columns, [](const Column& column) { return column.title.ends_with("/step"); });
    for (Column& column : sums.columns) {
        const bool isCalls = column.title == "Calls";
        if (!isCalls && !column.title.ends_with(" ms") && !column.title.ends_with(" MB") && column.title != "MFLOPs")
            continue;
        const auto each = [sum = column.value, steps](std::size_t record) { return sum(record) / steps; };
        column = (isCalls ? Column::ofCounts : Column::ofNumbers)(column.title + "/step", column.help, each);
    }
    return sums;
}

Table mainColumns(const Table& operators) {
    Table table = operators;
    if (!table.columns.empty() && table.columns.front().title == "Kernel") {
        auto& name = table.columns.front().text;
        name = [whole = name](std::size_t record) { return withoutSignature(whole(record)); };
    }
    const bool hasDevice = std::ranges::count(table.columns, "GPU total ms", &Column::title) > 0;
    std::erase_if(table.columns, [&](const Column& column) {
        const std::string& title = column.title;
        return title.ends_with("total MB") || title == "MFLOPs" ||
               (title == "Calls/step" && operators.columns.size() > 9) ||
               (hasDevice && (title.ends_with("total %") || title.ends_with("/call") || title.ends_with("/step")));
    });
    return table;
}

Table diffTable(std::vector<trace::Difference> differences, bool deviceTime) {
    using trace::Difference;
    const auto rows = std::make_shared<const std::vector<Difference>>(std::move(differences));
    const auto scaled = [rows](double Difference::* field, double unit) {
        return [rows, field, unit](std::size_t index) { return (*rows)[index].*field / unit; };
    };
    const std::string what = deviceTime ? "Self GPU time per step" : "Self CPU time per step";
    return Table::of(
        rows->size(),
        {Column::ofText("Operator", "", [rows](std::size_t index) { return (*rows)[index].name; }),
         Column::ofShares("Share %", "Of the whole difference; negative where the operator goes against it",
                          scaled(&Difference::share, 0.01)),
         Column::ofWords("Change", "Of the other profile against the base",
                         [rows](std::size_t index) { return std::string((*rows)[index].change); }),
         Column::ofNumbers("Difference ms", what + ", less the base's",
                           [rows](std::size_t index) { return (*rows)[index].deltaUs() / 1000; }),
         Column::ofNumbers("Base ms", what, scaled(&Difference::baseUs, 1000)),
         Column::ofNumbers("Other ms", what, scaled(&Difference::otherUs, 1000)),
         Column::ofCounts("Base calls", "Per step", scaled(&Difference::baseCalls, 1)),
         Column::ofCounts("Other calls", "Per step", scaled(&Difference::otherCalls, 1))});
}

Table kernelDiffTable(std::vector<trace::Difference> differences) {
    Table table = diffTable(std::move(differences), true);
    table.columns.front().title = "Kernel";
    return table;
}

Table partsDiffTable(std::vector<trace::Difference> differences, const std::string& what) {
    Table table =
        diffTable(std::move(differences), false).only({"Operator", "Share %", "Difference ms", "Base ms", "Other ms"});
    table.columns.front().title = what;
    for (Column& column : table.columns)
        column.help = text::replaced(column.help, "Self CPU time per step", "Time an iteration");
    return table;
}

std::string describeDiff(const std::vector<trace::Difference>& differences, bool deviceTime, double baseSteps,
                         double otherSteps) {
    double base = 0;
    double other = 0;
    for (const trace::Difference& row : differences) {
        base += row.baseUs / 1e6;
        other += row.otherUs / 1e6;
    }
    std::string sentence = std::string("Self ") + (deviceTime ? "GPU" : "CPU") + " time per step goes from " +
                           text::duration(base) + " to " + text::duration(other) + ", with the profiler's overhead.";
    if (baseSteps > 0 && otherSteps > 0) return sentence;
    if (baseSteps <= 0 && otherSteps <= 0) return sentence + " Neither marks its steps, so each counts as one.";
    return sentence + (baseSteps > 0 ? " The other" : " The base") + " marks no steps, so all of it counts as one.";
}

std::string describeProfile(const Profile& profile, const Run& run) {
    if (profile.steps <= 0) return {};
    const std::string steps =
        profile.traces.size() > 1
            ? text::counted(profile.steps, "step") + " in " + text::counted(std::ssize(profile.traces), "cycle")
            : (profile.steps == 1 ? "step " : "steps ") + text::span(profile.firstStep, profile.steps);
    // A run that lacks the setting was made when every pass started from the seed.
    const bool startsFromSeed = run.settings.textOr(opt::profileFrom, "seed") == "seed";
    const bool wasStartedAgain = std::ranges::count(run.remarks, kProfileOfNewStart, &Remark::text) > 0;
    return "Sums over " + steps +
           (run.isForeign() || wasStartedAgain ? "" : " of " + config::describePass(startsFromSeed)) +
           ", with the profiler's overhead.";
}

std::string describeSteps(double steps) {
    if (steps <= 0) return "Sums over the whole trace, which marks no steps.";
    return "Sums over " + text::meanCount(steps) + (steps == 1 ? " step" : " steps") +
           ", with the profiler's overhead.";
}

std::vector<std::string> describeRepairs(const trace::Repairs& repairs) {
    std::vector<std::string> lines;
    repairs.forEach([&](const trace::DamageName& name, const trace::Repairs::Entry& entry) {
        const std::string sources = text::join({entry.sources.begin(), entry.sources.end()}, ", ");
        lines.push_back(std::string(name.remedy) + ": " + text::grouped(entry.count) +
                        (sources.empty() ? "" : " (" + sources + ")"));
    });
    return lines;
}

std::string topTables(const Profile& profile, std::size_t rows) {
    const Table whole = mainColumns(operatorTable({profile.operators, static_cast<double>(profile.steps)}));
    std::string result;
    for (const auto& [title, field] :
         std::initializer_list<std::pair<const char*, Field>>{{"self CPU time", &Operator::selfCpuUs},
                                                              {"total CPU time", &Operator::cpuTotalUs},
                                                              {"self CPU memory", &Operator::selfCpuBytes},
                                                              {"self GPU time", &Operator::selfDeviceUs},
                                                              {"self GPU memory", &Operator::selfDeviceBytes}}) {
        if (!anyHas(profile.operators, field)) continue;
        Table table = whole;
        std::ranges::stable_sort(table.rows, std::greater{},
                                 [&, by = field](std::size_t row) { return profile.operators[row].*by; });
        result += "\nBy " + std::string(title) + ":\n" + toPlainText(table.top(rows));
    }
    return result;
}

}  // namespace gfnprof::report
