"""Whether time and memory grow no faster than the input: ten times the runs, and ten times the phase names."""

import json
import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from bench.harness import Bench, heading, row
from bench.traces import MEASURE
from bench.window import XVFB, result_file

Figures = Sequence[float]


def cost_of(bench: Bench, *command: str | Path) -> Figures:
    """Gives a command's seconds and its peak MB."""
    seconds, peak = map(float, bench.call(sys.executable, "-c", MEASURE, *command).split()[-2:])
    return seconds, peak / 1e6


def report(bench: Bench, names: Sequence[str], measure: Callable[[Path], Figures], inputs: Sequence[Path]) -> None:
    small, large = (
        [statistics.median(column) for column in zip(*(measure(path) for _ in range(bench.repeats)), strict=True)]
        for path in inputs
    )
    for name, before, after in zip(names, small, large, strict=True):
        row(name, before, after, bench.against(f"growth of {name}", after / before, "×", most=10))


def library_with_phases(bench: Bench, names: int, is_one_each: bool) -> Path:
    """Holds two runs of another program, with a new name in each iteration, or all names in each of 50."""
    library = bench.scratch / f"phases-{names}-{is_one_each}"
    for run in ("a", "b"):
        events: list[dict[str, object]] = [
            {"event": "started", "format": "gfnprof-events", "version": 1, "config": {"name": run}}
        ]
        for index in range(names if is_one_each else 50):
            phases = {f"step {number:04}": 0.001 for number in ([index] if is_one_each else range(names))}
            events.append({"event": "iteration", "ms": 10, "phases": phases})
        events.append({"event": "finished", "status": "completed"})
        (library / run).mkdir(parents=True)
        (library / run / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    return library


def growth(bench: Bench) -> None:
    program = bench.build / "gfnprof"
    models = bench.gfnprof("run", "--device", "cpu", "--compile", "eager", "step")
    files = [result_file(bench, models, count, "pairs") for count in (100, 1000)]
    heading("From 100 to 1,000 runs", ["Figure", "100", "1,000", "Growth"])

    def in_window(file: Path) -> Figures:
        words = bench.call(*XVFB, bench.build / "window_bench", bench.scratch / "none", "--open", file).split()
        return list(map(float, words))

    report(
        bench,
        ["window, s of the UI thread's work", "window, longest pause in ms", "window, MB added"],
        in_window,
        files,
    )
    seconds = [
        cost_of(bench, program, "export", files[0], "--out", bench.scratch / f"figure.{kind}")[0]
        for kind in ("png", "pdf")
    ]
    row("the iterations figure of 100 runs as PNG and as PDF, s", *seconds, "")

    heading("From 500 to 5,000 phase names", ["Figure", "500", "5,000", "Growth"])
    for is_one_each, shape in ((True, "one an iteration"), (False, "all in each")):
        libraries = [library_with_phases(bench, names, is_one_each) for names in (500, 5000)]
        for command in (["list"], ["compare", "a", "b"], ["export", "a", "b", "--json", "-"]):

            def measure(library: Path, words: list[str] = command) -> Figures:
                (library / ".index").unlink(missing_ok=True)
                return cost_of(bench, program, *words, "--library", library)

            report(bench, [f"{shape}: {command[0]}, {unit}" for unit in ("s", "MB")], measure, libraries)
