"""How often the verdict is right on real runs, how well intervals cover, and what turns do to a time."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

from bench.harness import Bench, Compared, heading, median_ms, number, row
from bench.window import XVFB

# Native trials take these in turn, at their defaults.
NATIVE = ["--env hypergrid --compile step", "--env line --compile eager"]
# Two costs that add nothing make two cases that do the very same work.
NO_COST = 1e-9
# Copies 64 MB over and over, which empties the shared cache, in bursts and pauses of 0.05 to 1 s.
NEIGHBOUR = """import random, time
random.seed(0)
block = bytearray(64 << 20)
while True:
    end = time.monotonic() + random.uniform(0.05, 1)
    while time.monotonic() < end:
        bytes(block)
    time.sleep(random.uniform(0.05, 1))"""

# Makes the trial of a number, with more flags for `run`.
Trial = Callable[[int, str], Compared]


@contextmanager
def bursty_neighbour() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) as process:
        try:
            yield
        finally:
            process.kill()


@dataclass
class Outcome:
    verdict: str
    seconds: float
    slowdown: float


def trials_of(trial: Trial, in_turns: int, apart: int, seconds: float) -> Iterator[tuple[str, bool, list[Outcome]]]:
    """For each machine, in turns and without: its name, whether they took turns, and the outcomes."""
    for machine, disturbance in (("quiet", nullcontext), ("neighbour", bursty_neighbour)):
        for turns, count in (("on", in_turns), ("off", apart)):
            with disturbance():
                # The rest of the time is for starting and comparing, and for a last repeat that is slower.
                flags = f"--repeats auto --max-seconds {0.9 * seconds} --turns {turns}"
                made = [trial(index, flags) for index in range(count)]
            outcomes = [
                Outcome(each.rows[0]["verdict"], each.seconds, 100 * (1 / each.rows[0]["speedup"] - 1)) for each in made
            ]
            yield f"{machine}, turns {turns}", turns == "on", outcomes


def percent_called(outcomes: list[Outcome], verdicts: tuple[str, ...], within: float = float("inf")) -> float:
    return 100 * statistics.fmean(each.verdict in verdicts and each.seconds <= within for each in outcomes)


def spread_and_time(outcomes: list[Outcome]) -> list[str]:
    slowdowns = [each.slowdown for each in outcomes]
    return [
        f"{statistics.fmean(slowdowns):.1f}% ± {statistics.stdev(slowdowns):.1f}",
        number(statistics.median(each.seconds for each in outcomes)),
    ]


def equal(bench: Bench) -> None:
    def trial(index: int, flags: str) -> Compared:
        return bench.compare(f"{NATIVE[index % 2]} --env-cost-us {NO_COST} {2 * NO_COST} {flags}")

    columns = ["pairs", "called different", "same within 30 s", "slowdown ± SD", "median s"]
    heading("Verdicts on equal cases", ["Machine", *columns])
    for name, in_turns, outcomes in trials_of(trial, 60, 6, 30):
        false, same = percent_called(outcomes, ("faster", "slower")), percent_called(outcomes, ("same",), 30)
        row(
            name,
            str(len(outcomes)),
            bench.against(f"false verdicts, {name}", false, "%", most=5 if in_turns else None),
            bench.against(f"same, {name}", same, "%", least=80 if in_turns and "quiet" in name else None),
            *spread_and_time(outcomes),
        )


def report_planted(
    bench: Bench, what: str, trial: Trial, counts: tuple[int, int], seconds: float, least: float
) -> None:
    heading(what, ["Machine", "trials", f"slower within {seconds:g} s", "slowdown ± SD", "median s"])
    for name, in_turns, outcomes in trials_of(trial, *counts, seconds):
        found = percent_called(outcomes, ("slower",), seconds)
        called = bench.against(f"{what}, {name}", found, "%", least=least if in_turns else None)
        row(name, str(len(outcomes)), called, *spread_and_time(outcomes))


def planted_natively(bench: Bench, percent: float, noise: float) -> Trial:
    """The busy work is a fixed time a transition, so a run just before the trial says how much makes `percent`."""

    def trial(index: int, flags: str) -> Compared:
        case = NATIVE[index % 2]
        timed = bench.run(case)["timed"]
        usual = statistics.median(
            1000 * ms / count for ms, count in zip(timed["ms"], timed["transitions"], strict=True)
        )
        return bench.compare(f"{case} --env-cost-us {NO_COST} {usual * percent / 100} {flags}", f"--noise {noise}")

    return trial


def planted(bench: Bench) -> None:
    report_planted(bench, "A planted 5%, native", planted_natively(bench, 5, 2), (20, 4), 20, 95)


def planted_small(bench: Bench) -> None:
    report_planted(bench, "A planted 2% at --noise 0.5, native", planted_natively(bench, 2, 0.5), (10, 2), 60, 80)


def planted_torchgfn(bench: Bench) -> None:
    case = f"--env line --backend torchgfn --python {bench.changed_python('0.05')} --seed 0 1"
    report_planted(
        bench, "A planted 5%, torchgfn", lambda _index, flags: bench.compare(f"{case} {flags}"), (10, 2), 90, 95
    )


def coverage(bench: Bench) -> None:
    heading("Coverage of simulated intervals", ["Machine", "repeats", "typical", "total", "mean repeats"])
    for line in bench.call(bench.build / "coverage_bench").splitlines():
        machine, repeats, typical, total, mean = line.split("\t")
        covered = partial(bench.against, f"coverage, {machine}, {repeats}", unit="%", least=93)
        row(machine, repeats, covered(100 * float(typical)), covered(100 * float(total)), float(mean))


def cold_start(bench: Bench) -> None:
    """A case alone cannot take turns with itself, so many short runs alternate, and each gives one ratio."""
    heading("step in turns with eager, against step alone", ["Workload, tb", "alone ms", "in turns ms", "difference"])
    for env in ("bitseq_mlp", "line"):
        alone, in_turns = [], []
        for _ in range(10 * bench.repeats):
            alone.append(bench.run(f"--env {env} --compile step")["timed"])
            in_turns.append(bench.compare(f"--env {env} --compile eager step").runs[1]["timed"])
        ratio = statistics.median(median_ms([b]) / median_ms([a]) for a, b in zip(alone, in_turns, strict=True))
        difference = bench.against(f"{env} in turns", 100 * abs(ratio - 1), "%", most=5)
        row(env, median_ms(alone), median_ms(in_turns), difference)


def first_launch(bench: Bench) -> None:
    heading("The first launch: from Run to a verdict with an interval", ["Machine", "turns on", "turns off"])
    for machine, disturbance in (("quiet", nullcontext), ("neighbour", bursty_neighbour)):
        cells = []
        for turns in ("on", "off"):
            command = (*XVFB, bench.build / "window_bench", bench.scratch / f"first-{time.time_ns()}", "--first", turns)
            with disturbance():
                seconds = float(bench.call(*command))
            cells.append(bench.against(f"first launch, {machine}", seconds, " s", most=30 if turns == "on" else None))
        row(machine, *cells)
