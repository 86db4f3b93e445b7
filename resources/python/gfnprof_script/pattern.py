"""Finds the iterations in a sequence of optimiser steps."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gfnprof_script.clock import Stretch, joined

# An optimiser that has not stepped yet, or a place that has not come again, is waited for this long.
PATIENT_STEPS = 32
# Steps that show no cycle by now are irregular.
MOST_STEPS = 96
# The pattern has changed if no iteration ends in this many steps, or in three cycles.
LEAST_STEPS_OF_A_CHANGE = 8


class Place(NamedTuple):
    """An optimiser, and the lines of the user's code that led to its step."""

    optimizer: int = 0
    kind: str = ""
    lines: tuple[tuple[str, int], ...] = ()


def cycle_at_end(places: Sequence[Place], least_span: int = 0, through: Iterable[Place] = ()) -> list[Place]:
    """Gives the shortest cycle that the last steps have gone through twice, if there is one."""
    needed = set(through)
    for length in range(1, (len(places) + 1) // 2):
        tail = places[-max(2 * length + 1, least_span) :]
        if tail[length:] == tail[:-length] and needed <= set(tail):
            return list(places[-length:])
    return []


class Pattern:
    """Holds steps back until their cycle is known, so that none is lost. The first cycle is the script's set-up."""

    def __init__(self, fixed_steps: int | None) -> None:
        self._is_fixed = fixed_steps is not None
        #: In the order in which an iteration passes them.
        self.cycle = [Place()] * (fixed_steps or 0)
        self.setup: Stretch | None = None
        self._places: list[Place] = []
        self._stretches: list[Stretch] = []
        self._history: deque[Place] = deque(maxlen=MOST_STEPS)

    def add(self, place: Place, stretch: Stretch, some_optimizer_is_idle: bool, is_warmup: bool) -> list[Stretch]:
        """Gives the iterations that are now complete."""
        place = Place() if self._is_fixed else place
        self._places.append(place)
        self._history.append(place)
        self._stretches.append(stretch)
        # An inner loop looks like the whole cycle until the place after it has come again.
        if is_warmup and self.cycle and place not in self.cycle:
            self._adopt(cycle_at_end(list(self._history), through=[*self.cycle, place]), list(self._history))
        iterations = self._complete_iterations()
        if not self.cycle or len(self._places) >= max(LEAST_STEPS_OF_A_CHANGE, 3 * len(self.cycle)):
            self._adopt(self._look_for_cycle(some_optimizer_is_idle), self._places)
            iterations += self._complete_iterations()
        return iterations

    def finish(self) -> list[Stretch]:
        """The script has ended, so what has been seen must do."""
        if not self.cycle and self._places:
            self._adopt(cycle_at_end(self._places) or list(dict.fromkeys(self._places)), self._places)
        return self._complete_iterations()

    def _look_for_cycle(self, some_optimizer_is_idle: bool) -> list[Place]:
        places = self._places
        if len(places) >= MOST_STEPS:
            return [Counter(places).most_common(1)[0][0]]
        if len(places) >= PATIENT_STEPS:
            return cycle_at_end(places, len(places) // 2)
        return [] if some_optimizer_is_idle else cycle_at_end(places, through=places)

    def _adopt(self, cycle: list[Place], seen: list[Place]) -> None:
        """An iteration ends at the rarest place of the cycle, and of several at the one that was reached last."""
        if cycle:
            closing = min(cycle, key=lambda place: (cycle.count(place), -seen.index(place)))
            after = cycle.index(closing) + 1
            self.cycle = cycle[after:] + cycle[:after]

    def _complete_iterations(self) -> list[Stretch]:
        if not self.cycle:
            return []
        closings = [index + 1 for index, place in enumerate(self._places) if place == self.cycle[-1]]
        each = self.cycle.count(self.cycle[-1])
        ends = [0, *closings[each - 1 :: each]]
        iterations = [joined(self._stretches[begin:end]) for begin, end in zip(ends, ends[1:])]
        del self._places[: ends[-1]], self._stretches[: ends[-1]]
        if iterations and self.setup is None:
            self.setup = iterations.pop(0)
        return iterations
