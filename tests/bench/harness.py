"""Running gfnprof, and reporting figures against their bars."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Run = dict[str, Any]
Timed = dict[str, list[float]]


class RunError(RuntimeError):
    """A command failed, or a case did not run as it was asked to."""


@dataclass
class Compared:
    """A sweep's runs, the entries of its comparison, and the seconds that both took."""

    runs: list[Run]
    cases: list[Run]
    rows: list[Run]
    seconds: float

    def case(self, **options: object) -> Run:
        (found,) = (case for case in self.cases if options.items() <= case["config"].items())
        return found

    def speedup(self, **options: object) -> float:
        (found,) = (row for row in self.rows if row["candidate"] == self.case(**options)["label"])
        return float(found["speedup"])

    def timed(self, **options: object) -> list[Timed]:
        return [run["timed"] for run in self.runs if options.items() <= run["config"].items()]


@dataclass
class Bench:
    build: Path
    scratch: Path
    gfnx_python: Path | None
    repeats: int
    gpu_device: str = "cuda"
    gpu_seconds: float | None = None
    deadline: float | None = None  # A time.monotonic(), after which a call raises subprocess.TimeoutExpired.
    bars: int = 0
    missed: list[str] = field(default_factory=list)
    headlines: dict[str, str] = field(default_factory=dict)  # The main figures of step, which end the output.

    def call(self, *command: str | Path, stdin: str = "", statuses: Sequence[int] = (0,)) -> str:
        environment = os.environ | {"XDG_STATE_HOME": str(self.scratch), "GFNPROF_LIBRARY": str(self.scratch / "runs")}
        environment |= {"GFNPROF_PYTHON": sys.executable, "WANDB_DIR": str(self.scratch)}
        if self.gfnx_python is not None:
            environment["GFNPROF_GFNX_PYTHON"] = str(self.gfnx_python)
        timeout = None if self.deadline is None else max(0, self.deadline - time.monotonic())
        result = subprocess.run(
            command, input=stdin, capture_output=True, text=True, env=environment, check=False, timeout=timeout
        )
        if result.returncode not in statuses:
            raise RunError(f"`{shlex.join(map(str, command))}` failed:\n{result.stderr}")
        return result.stdout

    def gfnprof(self, *arguments: str | Path) -> list[Run]:
        runs: list[Run] = json.loads(self.call(self.build / "gfnprof", *arguments, "--json", "-"))["runs"]
        return runs

    def run(self, flags: str) -> Run:
        """One case, in a process of its own."""
        (run,) = self.gfnprof("run", "--device", "cpu", *shlex.split(flags))
        return run

    def compare(self, flags: str, compare_flags: str = "", device: str = "cpu") -> Compared:
        """Cases that take turns, against the first of them."""
        program, file = self.build / "gfnprof", self.scratch / "compared.json"
        start = time.perf_counter()
        self.call(program, "run", "--device", device, *shlex.split(flags), "--json", file)
        result = json.loads(self.call(program, "compare", file, *compare_flags.split(), "--json", "-"))
        seconds = time.perf_counter() - start
        return Compared(json.loads(file.read_text())["runs"], result["cases"], result["comparisons"], seconds)

    def changed_python(self, change: str, module: str = "peer.changed_bridge") -> Path:
        """A Python that gives the case with seed 1 one of that module's changes."""
        path = self.scratch / f"{module}-{change}"
        variable = "PYTHONPATH=" + os.environ["PYTHONPATH"]
        words = shlex.join(["env", variable, sys.executable, "-m", module, change])
        path.write_text(f'#!/bin/sh\nexec {words} "$@"\n')
        path.chmod(0o755)
        return path

    def against(
        self, what: str, value: float, unit: str, *, least: float | None = None, most: float | None = None
    ) -> str:
        """The figure with its bar, if it has one, which is noted if it is missed."""
        if least is None and most is None:
            return number(value) + unit
        self.bars += 1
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


def percent_slower(pairs: Sequence[Sequence[Timed]]) -> float:
    """For what cannot take turns: the median over pairs of successive runs of how much longer the second took."""
    return 100 * (statistics.median(median_ms([second]) / median_ms([first]) for first, second in pairs) - 1)


def mean_transitions(repeats: Sequence[Timed]) -> float:
    return statistics.fmean(statistics.fmean(timed["transitions"]) for timed in repeats)


def heading(title: str, columns: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["---:"] * (len(columns) - 1))


def row(*cells: str | float) -> None:
    print("| " + " | ".join(cell if isinstance(cell, str) else number(cell) for cell in cells) + " |", flush=True)
