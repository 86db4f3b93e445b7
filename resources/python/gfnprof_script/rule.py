"""Says in words what an iteration is taken to be, and when that changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from gfnprof_script.own_code import OwnCode
from gfnprof_script.pattern import Place

OWN_MARKS = "An iteration is what the script marks with gfnprof.Run."


def describe_steps(cycle: Sequence[Place], own: OwnCode) -> str:
    names = Counter(
        place.kind + (f" at {own.name_of(place.lines[-1][0])}:{place.lines[-1][1]}" if place.lines else "")
        for place in cycle
    )
    return ", ".join(name if count == 1 else f"{count} × {name}" for name, count in names.items())


def describe_rule(cycle: Sequence[Place], function: str | None, own: OwnCode) -> str:
    count = len(cycle)
    if function is not None:
        return f"An iteration is {'one call' if count == 1 else f'{count} calls'} of {function}, from return to return."
    if cycle[0] == Place():
        return f"An iteration is {count} optimiser step{'s' * (count > 1)}, as --steps-per-iteration says."
    if count == 1:
        return f"An iteration runs from one optimiser step to the next: {describe_steps(cycle, own)}."
    return f"An iteration is a cycle of {count} optimiser steps: {describe_steps(cycle, own)}."


def describe_idle(optimizer: str) -> str:
    return (
        f"The script has made an optimiser ({optimizer}) that had not stepped by the last timed iteration. If that is "
        "for a later part of the training, raise --warmup-iters to time it."
    )


def describe_change(iteration: int, before: str, after: str) -> str:
    return (
        f"The pattern changed after iteration {iteration:,}, from {before} to {after}. To time only the second part, "
        f"set --warmup-iters above {iteration:,}; for only the first, lower --n-iterations. --iteration-end names the "
        "function of either."
    )
