"""Running gfnprof, and reporting figures against their bars."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Run = dict[str, Any]
Timed = dict[str, list[float]]


@dataclass
class Bench:
    build: Path
    scratch: Path
    gfnx_python: Path
    repeats: int
    missed: list[str] = field(default_factory=list)

    def call(self, *command: str | Path, stdin: str = "") -> str:
        environment = os.environ | {"XDG_STATE_HOME": str(self.scratch), "GFNPROF_LIBRARY": str(self.scratch / "runs")}
        environment |= {"GFNPROF_PYTHON": sys.executable, "WANDB_DIR": str(self.scratch)}
        result = subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment, check=False)
        if result.returncode != 0:
            raise RuntimeError(f"{command} failed:\n{result.stderr}")
        return result.stdout

    def gfnprof(self, *arguments: str | Path) -> list[Run]:
        runs: list[Run] = json.loads(self.call(self.build / "gfnprof", *arguments, "--json", "-"))["runs"]
        return runs

    def run(self, flags: str) -> Run:
        """One case, in a process of its own."""
        (run,) = self.gfnprof("run", "--device", "cpu", *flags.split())
        return run

    def against(
        self, what: str, value: float, unit: str, *, least: float | None = None, most: float | None = None
    ) -> str:
        """The figure with its bar, which is noted if it is missed."""
        met = (least is None or value >= least) and (most is None or value <= most)
        if not met:
            self.missed.append(what)
        bar = f"≥ {least:g}" if least is not None else f"≤ {most:g}"
        return f"{number(value)}{unit} ({bar}{'' if met else ', MISSED'})"


@contextmanager
def one_core() -> Iterator[None]:
    """Pins this process and its children."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def median_ms(repeats: Sequence[Timed]) -> float:
    """The median over repeats of each one's median."""
    return statistics.median(statistics.median(timed["ms"]) for timed in repeats)


def quiet_ms(repeats: Sequence[Timed]) -> float:
    """For repeats of the very same work: the median over iterations of each one's least time, since noise only adds."""
    least: list[float] = [min(times) for times in zip(*(timed["ms"] for timed in repeats), strict=True)]
    return statistics.median(least)


def mean_transitions(repeats: Sequence[Timed]) -> float:
    return statistics.fmean(statistics.fmean(timed["transitions"]) for timed in repeats)


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["---:"] * (len(columns) - 1))


def row(*cells: str | float) -> None:
    print("| " + " | ".join(cell if isinstance(cell, str) else number(cell) for cell in cells) + " |", flush=True)
