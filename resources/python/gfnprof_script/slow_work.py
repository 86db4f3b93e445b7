"""Names what a slow iteration spent its extra time in."""

from __future__ import annotations

from collections import Counter, deque
from typing import Any, NamedTuple

from gfnprof_script.clock import Stretch
from gfnprof_script.code_profile import as_written
from gfnprof_script.own_code import OwnCode, Stack

SLOW_FACTOR = 1.5
MOST_REPORTS = 1000
# These say nothing of what a library call does.
PLUMBING = ("wrap", "decorate", "inner", "_call_impl", "__call__", "<")


class Site(NamedTuple):
    """A function of the user's, at its first line, or a line of the loop with the library function that it calls."""

    function: str
    file: str
    line: int


class SlowWork:
    def __init__(self, own: OwnCode) -> None:
        self._own = own
        self._recent_ns: deque[int] = deque(maxlen=15)
        self._usual_ns: Counter[Site] = Counter()
        self._usual_iterations = 0
        self._reports = 0

    def examine(self, iteration: Stretch, loop: Stack) -> dict[str, Any] | None:
        """Gives the fields of a `slow_work` event, if it was slow. `loop` is the stack at which it ended."""
        recent = sorted(self._recent_ns)
        self._recent_ns.append(iteration.nanoseconds)
        if len(recent) < 3:
            return None
        spent: Counter[Site] = Counter()
        samples: Counter[Site] = Counter()
        for weight, stack in iteration.samples:
            if (site := self._site_of(stack, loop)) is not None:
                spent[site] += weight
                samples[site] += 1
        median = recent[len(recent) // 2]
        if iteration.nanoseconds <= SLOW_FACTOR * median:
            self._usual_ns.update(spent)
            self._usual_iterations += 1
            return None
        if not spent or self._reports == MOST_REPORTS:
            return None
        self._reports += 1
        extra = {site: ns - self._usual_ns[site] / max(1, self._usual_iterations) for site, ns in spent.items()}
        site = max(extra, key=lambda site: extra[site])
        return {
            "function": site.function,
            "file": self._own.name_of(site.file),
            "line": site.line,
            "ms": extra[site] / 1e6,
            "extra_ms": (iteration.nanoseconds - median) / 1e6,
            "samples": samples[site],
            "usual": self._usual_ns[site] > 0,
        }

    def _site_of(self, sampled: Stack, loop: Stack) -> Site | None:
        """Gives what the loop itself called, since `validate` says more than the `forward` below it."""
        shared = 0
        while shared < min(len(sampled), len(loop)) and sampled[shared][:3] == loop[shared][:3]:
            shared += 1
        above = sampled[:shared]
        below = as_written(sampled[max(0, shared - 1) :], self._own)[min(1, shared) :]
        for file, function, first_line, _ in below:
            if self._own.is_own(file):
                return Site(function, file, first_line)
        called = (name for _, name, _, _ in below if not any(part in name.rpartition(".")[2] for part in PLUMBING))
        for file, _, _, line in reversed(above):
            if self._own.is_own(file):
                return Site(next(called, ""), file, line)
        return None
