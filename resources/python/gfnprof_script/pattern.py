"""Finds the iterations in a sequence of optimiser steps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gfnprof_script.clock import Stretch, joined

# An optimiser that has not stepped yet is waited for this long.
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


def cycle_at_end(places: Sequence[Place], least_span: int) -> list[Place]:
    """Gives the shortest cycle that the last steps have gone through twice, if there is one."""
    for length in range(1, (len(places) + 1) // 2):
        tail = places[-max(2 * length + 1, least_span) :]
        if tail[length:] == tail[:-length]:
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

    def add(self, place: Place, stretch: Stretch, some_optimizer_is_idle: bool) -> list[Stretch]:
        """Gives the iterations that are now complete."""
        self._places.append(Place() if self._is_fixed else place)
        self._stretches.append(stretch)
        iterations = self._complete_iterations()
        if not self.cycle or len(self._places) >= max(LEAST_STEPS_OF_A_CHANGE, 3 * len(self.cycle)):
            self._adopt(self._look_for_cycle(some_optimizer_is_idle))
            iterations += self._complete_iterations()
        return iterations

    def finish(self) -> list[Stretch]:
        """The script has ended, so what has been seen must do."""
        if not self.cycle and self._places:
            self._adopt(cycle_at_end(self._places, 0) or list(dict.fromkeys(self._places)))
        return self._complete_iterations()

    def _look_for_cycle(self, some_optimizer_is_idle: bool) -> list[Place]:
        places = self._places
        if len(places) >= MOST_STEPS:
            return [Counter(places).most_common(1)[0][0]]
        if len(places) >= PATIENT_STEPS:
            return cycle_at_end(places, len(places) // 2)
        if some_optimizer_is_idle:
            return []
        optimizers = {place.optimizer for place in places}
        cycles = (cycle_at_end(places, span) for span in (0, len(places)))
        return next((cycle for cycle in cycles if {place.optimizer for place in cycle} == optimizers), [])

    def _adopt(self, cycle: list[Place]) -> None:
        """An iteration ends at the rarest place of the cycle, and of several at the one that was reached last."""
        if cycle:
            closing = min(cycle, key=lambda place: (cycle.count(place), -self._places.index(place)))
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
