#pragma once

#include <optional>
#include <vector>

#include "trace/builder.h"

namespace gfnprof::trace {

/// The traces of one program: that of its only process, or one for each rank.
struct Job {
    std::vector<Trace> ranks;    ///< In the order of their numbers. There is at least one.
    std::int64_t worldSize = 0;  ///< Is 0 if no file says it.
    Repairs repairs;             ///< Of all its files.
};

/// Documents of different ranks stand side by side, and those of one rank are its successive cycles.
class JobBuilder : public DocumentSink {
public:
    Repairs& repairs() override { return builder_.repairs(); }
    void add(const RawEvent& event) override { builder_.add(event); }
    void endDocument(const Header& header) override;
    /// Lists a file that turned out to hold no trace.
    void passOver(const std::string& file);
    /// Notes that an archive ends early, and so may lack files.
    void addCutOff() { job_.repairs.add(Damage::CutOff); }
    /// How many documents had something in them.
    std::size_t documents() const { return cycles_.size(); }

    /// Throws TraceError if there is nothing to show.
    Job finish() &&;

private:
    struct Cycle {
        Trace trace;
        std::int64_t baseTimeNs = 0;
    };

    TraceBuilder builder_;
    std::vector<Cycle> cycles_;
    Job job_;
};

}  // namespace gfnprof::trace
