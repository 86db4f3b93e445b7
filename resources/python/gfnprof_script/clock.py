"""The script's time, divided into phases. It stands still while the launcher works or waits."""

from __future__ import annotations

import contextlib
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import perf_counter_ns
from typing import Any

from gfnprof.recorder import to_float
from gfnprof_script.own_code import Stack

OTHER = "other"


@dataclass
class Stretch:
    """All that happened between two optimiser steps. An iteration is one or more of these."""

    phase_ns: dict[str, int]
    values: dict[str, float] = field(default_factory=dict)
    samples: list[tuple[int, Stack]] = field(default_factory=list)
    compilations: list[dict[str, Any]] = field(default_factory=list)

    @property
    def nanoseconds(self) -> int:
        return sum(self.phase_ns.values())


def joined(stretches: Sequence[Stretch]) -> Stretch:
    whole = stretches[0]
    for other in stretches[1:]:
        for name, spent in other.phase_ns.items():
            whole.phase_ns[name] = whole.phase_ns.get(name, 0) + spent
        for key, value in other.values.items():
            whole.values[key] = whole.values.get(key, 0) + value
        whole.samples += other.samples
        whole.compilations += other.compilations
    return whole


class Clock:
    def __init__(self) -> None:
        #: Only this thread is timed. A forked worker has none.
        self.thread: int | None = threading.get_ident()
        #: The phases that every iteration has, even with no time.
        self.usual_phases = ["data", "backward", "optimizer", OTHER]
        #: Is off for a script that marks its own phases.
        self.finds_phases = True
        self.synchronize: Callable[[], None] | None = None
        #: Names a phase in the profiler's trace, while there is one.
        self.scope: Callable[[str], Any] | None = None
        self.phase = OTHER
        self.is_running = False
        #: Losses and counts of transitions, which are read and added up once the clock has stopped.
        self.values: list[tuple[str, Any]] = []
        self.samples: list[tuple[int, Stack]] = []
        self._phase_ns: dict[str, int] = {}
        self._earlier_ns = 0
        self._started = self._since = 0

    def start(self) -> None:
        self._phase_ns = dict.fromkeys(self.usual_phases, 0)
        self.values = []
        self._started = self._since = perf_counter_ns()
        self.is_running = True

    def switch(self, phase: str) -> str:
        """Gives the phase that it leaves."""
        if self.synchronize is not None:
            self.synchronize()
        now, left = perf_counter_ns(), self.phase
        self._phase_ns[left] = self._phase_ns.get(left, 0) + now - self._since
        self.phase, self._since = phase, now
        return left

    def stop(self) -> Stretch:
        self.switch(self.phase)
        self.is_running = False
        self._earlier_ns += self._since - self._started
        stretch = Stretch(self._phase_ns)
        stretch.samples, self.samples = self.samples, []
        for key, value in self.values:
            number = math.nan
            with contextlib.suppress(TypeError, ValueError, RuntimeError):  # It is no single number.
                number = to_float(value.sum() if key == "transitions" and hasattr(value, "sum") else value)
            stretch.values[key] = stretch.values.get(key, 0) + number
        self.values = []
        self._phase_ns = {}
        return stretch

    def running_ns(self) -> int:
        """Gives all the time for which it has run."""
        return self._earlier_ns + (perf_counter_ns() - self._started if self.is_running else 0)
