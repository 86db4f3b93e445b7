#pragma once

#include <array>

#include "record/run.h"
#include "report/table.h"
#include "trace/diff.h"

namespace gfnprof::report {

struct GroupingName {
    trace::Grouping grouping;
    const char* name;    ///< On the command line.
    const char* title;   ///< Of its column.
    const char* option;  ///< That of torch.profiler which records it, if it needs one.
};

inline constexpr std::array<GroupingName, 5> kGroupings{
    {{trace::Grouping::Name, "name", "Operator", ""},
     {trace::Grouping::Shape, "shape", "Input shapes", "record_shapes"},
     {trace::Grouping::Module, "module", "Module", "with_modules"},
     {trace::Grouping::Stack, "stack", "Stack", "with_stack"},
     {trace::Grouping::Phase, "phase", "Phase", ""}}};

/// Columns for the device, memory and arithmetic are there only if some row has any.
Table operatorTable(trace::StepTable operators, trace::Grouping grouping = trace::Grouping::Name);
/// Says what to record if the grouping found nothing to go by. Otherwise empty.
std::string groupingAdvice(const std::vector<trace::Operator>& operators, trace::Grouping grouping);
/// The columns that fit a terminal or a page, where a kernel's name also loses its signature.
Table mainColumns(const Table& operators);

Table diffTable(std::vector<trace::Difference> differences, bool deviceTime);
Table kernelDiffTable(std::vector<trace::Difference> differences);
/// The same for parts that have no calls, such as phases or functions. `what` is the title of their column.
Table partsDiffTable(std::vector<trace::Difference> differences, const std::string& what);
/// "Self CPU time per step goes from 12.0 ms to 9.00 ms (−3.00 ms). ..."
std::string describeDiff(const std::vector<trace::Difference>& differences, bool deviceTime, double baseSteps,
                         double otherSteps);

/// Which steps a run's profile covers, as a sentence.
std::string describeProfile(const Profile& profile, const Run& run);
std::string describeSteps(double steps);
/// "3 keys without a quote, read anyway", one for each kind.
std::vector<std::string> describeRepairs(const trace::Repairs& repairs);
/// The top rows by self time, total time, memory and device time, where there is any of each.
std::string topTables(const Profile& profile, std::size_t rows);

/// An operator table with each figure divided by the steps, so that sums over any number of repeats can be compared.
Table operatorTablePerStep(trace::StepTable table);

}  // namespace gfnprof::report
