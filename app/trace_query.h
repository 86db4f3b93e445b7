#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/job_report.h"

namespace gfnprof::app {

struct TraceFlags {
    std::vector<std::string> files;
    std::string other;
    std::string jsonFile;
    std::string out;
    std::string view;
    std::string groupBy = "name";
    std::string time = "cpu";
    std::string top = "20";
    std::string step;
    std::string rank;
    bool allCode = false;
};

enum class TraceView : std::uint8_t { Operators, Kernels, Products, Gpus, Idle, Ranks };

/// The flags of `gfnprof trace`, checked before any file is read. Throws config::UsageError.
struct TraceQuery : report::JobQuery {
    explicit TraceQuery(const TraceFlags& flags);

    TraceView view = TraceView::Operators;
    bool deviceTime;
    std::int64_t top;
    std::string extension;
    std::optional<trace::CodeUnit> codeUnit;  ///< Is set if the table is of code, and not of operators.
};

}  // namespace gfnprof::app
