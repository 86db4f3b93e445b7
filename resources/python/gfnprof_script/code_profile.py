"""Samples added up by stack, as the `code` of a `profile` event."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from gfnprof_script.clock import Stretch
from gfnprof_script.own_code import OwnCode, Stack

COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")
# After a graph break, torch.compile goes on in a function of this name.
RESUMED = re.compile(r"^(?:torch_dynamo_resume_in_|<resume in )+(.*?)(?:_at_\d+|>)+$")


def as_written(stack: Stack, own: OwnCode) -> Stack:
    """Gives the functions as the user knows them. A comprehension is part of the line that holds it."""
    return tuple(
        (file, own.with_class(file, RESUMED.sub(r"\1", function.rpartition("<locals>.")[2]), first), first, line)
        for index, (file, function, first, line) in enumerate(stack)
        if not (function.endswith(COMPREHENSIONS) and index > 0 and stack[index - 1][0] == file)
    )


class CodeProfile:
    def __init__(self) -> None:
        self.iterations = 0
        self._nanoseconds = 0
        self.samples = 0
        self._weights: Counter[Stack] = Counter()

    def add(self, iteration: Stretch) -> None:
        self.iterations += 1
        self._nanoseconds += iteration.nanoseconds
        self.samples += len(iteration.samples)
        for weight, stack in iteration.samples:
            self._weights[stack] += weight

    def fields(self, own: OwnCode, other_files: Iterable[str]) -> dict[str, Any] | None:
        """The stacks add up to the mean iteration. There is nothing without samples."""
        if sum(self._weights.values()) <= 0:
            return None
        ms_per_weight = self._nanoseconds / 1e6 / self.iterations / sum(self._weights.values())
        numbers: dict[tuple[str, str, int, int], int] = {}
        stacks: Counter[tuple[int, ...]] = Counter()
        for stack, weight in self._weights.items():
            stacks[tuple(numbers.setdefault(frame, len(numbers)) for frame in as_written(stack, own))] += weight
        files = {file for file in [*(frame[0] for frame in numbers), *other_files] if own.is_own(file)}
        texts = {own.name_of(file): own.text_of(file) for file in sorted(files)}
        return {
            "iterations": self.iterations,
            "samples": self.samples,
            "frames": [
                {
                    "file": own.name_of(file),
                    "function": name,
                    "first_line": first,
                    "line": line,
                    "own": own.is_own(file),
                }
                for file, name, first, line in numbers
            ],
            "stacks": [{"frames": list(frames), "ms": ms_per_weight * weight} for frames, weight in stacks.items()],
            "sources": [{"file": name, "text": text} for name, text in texts.items() if text is not None],
        }
