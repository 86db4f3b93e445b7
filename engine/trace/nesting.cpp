#include "trace/nesting.h"

namespace gfnprof::trace {
namespace {

/// Old traces have whole microseconds, and an epoch time that went through a double has quarters.
constexpr std::int64_t kRoundingNs = 1000;
/// A range is split once in a pass. Those that cross more often than this are shortened.
constexpr int kMostPasses = 16;

void sortByStart(std::vector<Span>& spans) {
    const auto comesFirst = [](const Span& a, const Span& b) {
        return a.startNs != b.startNs ? a.startNs < b.startNs : a.durationNs > b.durationNs;
    };
    if (!std::ranges::is_sorted(spans, comesFirst)) std::ranges::stable_sort(spans, comesFirst);
}

/// Unlike an operator, it is opened and closed by calls, which need not be in the same block.
bool isNamedRange(const Span& span) {
    return span.kind == Kind::Annotation || span.kind == Kind::Step;
}

/// One pass over the sorted calls of a thread.
class ThreadNester {
public:
    ThreadNester(std::vector<Span>& spans, Repairs& repairs, bool maySplit)
        : spans_(&spans), repairs_(&repairs), maySplit_(maySplit) {}

    /// Gives the later pieces of the ranges that it has split, which are yet to be nested.
    std::vector<Span> run() && {
        std::vector<Span>& spans = *spans_;
        std::int32_t open = -1;
        for (std::size_t index = 0; index < spans.size(); ++index) {
            Span& span = spans[index];
            while (open >= 0 && (span.startNs >= spans[open].endNs() || span.endNs() > spans[open].endNs())) {
                if (span.startNs >= spans[open].endNs()) {
                    open = spans[open].parent;
                } else {
                    part(spans[open], span);
                }
            }
            span.parent = open;
            if (open < 0) root_ = index;
            open = static_cast<std::int32_t>(index);
        }
        return std::move(pieces_);
    }

private:
    /// `later` begins inside `earlier` and ends after it. One of them is ended sooner.
    void part(Span& earlier, Span& later) {
        const std::int64_t insideNs = earlier.endNs() - later.startNs;
        const std::int64_t beyondNs = later.endNs() - earlier.endNs();
        const bool isChild = beyondNs <= kRoundingNs && beyondNs <= insideNs && later.kind != Kind::Step;
        if (isChild && later.endNs() <= (*spans_)[root_].endNs()) {
            repairs_->add(Damage::RoundedClock);
            later.durationNs = insideNs;
        } else if (isChild && maySplit_) {
            split(later, earlier.endNs(), Damage::RoundedClock);
        } else if (insideNs <= kRoundingNs || !maySplit_ || !(isNamedRange(later) || endsWithRange(earlier)) ||
                   (earlier.kind == Kind::Step && later.kind == Kind::Step)) {
            if (!earlier.continues) repairs_->add(insideNs <= kRoundingNs ? Damage::RoundedClock : Damage::Overlap);
            earlier.durationNs -= insideNs;
        } else if (later.kind == Kind::Step) {
            split(earlier, later.startNs, Damage::Crossing);
        } else {
            split(later, earlier.endNs(), Damage::Crossing);
        }
    }

    /// Whether it is a named range, or a call that has been split where one ends.
    bool endsWithRange(const Span& span) const {
        const Span* outer = &span;
        for (int depth = 0; depth < 64 && outer->endNs() == span.endNs(); ++depth) {
            if (isNamedRange(*outer)) return true;
            if (outer->parent < 0) break;
            outer = &(*spans_)[outer->parent];
        }
        return false;
    }

    void split(Span& span, std::int64_t atNs, Damage damage) {
        if (!span.continues) repairs_->add(damage);
        Span& piece = pieces_.emplace_back(span);
        piece.startNs = atNs;
        piece.durationNs = span.endNs() - atNs;
        piece.continues = true;
        span.durationNs -= piece.durationNs;
    }

    std::vector<Span>* spans_;
    Repairs* repairs_;
    bool maySplit_;
    std::size_t root_ = 0;  ///< The outermost call that is open.
    std::vector<Span> pieces_;
};

}  // namespace

void nest(Track& track, Repairs& repairs) {
    std::vector<Span>& spans = track.spans;
    sortByStart(spans);
    if (track.type == Track::Type::Thread) {
        for (int pass = 1;; ++pass) {
            const std::vector<Span> pieces = ThreadNester(spans, repairs, pass < kMostPasses).run();
            if (pieces.empty()) return;
            spans.insert(spans.end(), pieces.begin(), pieces.end());
            sortByStart(spans);
        }
    }
    // Kernels and asynchronous ranges call nothing.
    if (track.type == Track::Type::Stream || track.type == Track::Type::Async) return;
    std::int32_t open = -1;
    for (std::size_t index = 0; index < spans.size(); ++index) {
        Span& span = spans[index];
        while (open >= 0 && (span.startNs >= spans[open].endNs() || span.endNs() > spans[open].endNs())) {
            const std::int64_t beyondNs = span.endNs() - spans[open].endNs();
            if (beyondNs <= kRoundingNs && beyondNs <= spans[open].endNs() - span.startNs && beyondNs > 0) {
                span.durationNs -= beyondNs;
            } else {
                open = spans[open].parent;
            }
        }
        span.parent = open;
        open = static_cast<std::int32_t>(index);
    }
}

}  // namespace gfnprof::trace
