"""A large library."""

import statistics
import time

from bench.harness import Bench, heading, row
from bench.window import XVFB

RUNS = 10_000


def library(bench: Bench) -> None:
    flags = "--device cpu --compile eager step --warmup-iters 1 --n-iterations 9 --num-rollout-samples 0"
    models = bench.gfnprof("run", *flags.split())
    journals = [(bench.scratch / "runs" / run["id"] / "events.jsonl").read_text() for run in models]
    folder = bench.scratch / "large"
    for index in range(RUNS):
        (folder / f"run-{index}").mkdir(parents=True)
        text = journals[index % 2].replace('"seed":0', f'"seed":{index // 2}')
        (folder / f"run-{index}" / "events.jsonl").write_text(text)

    def seconds_to_list() -> float:
        start = time.perf_counter()
        if bench.call(bench.build / "gfnprof", "list", "--library", folder).count("\n") != RUNS + 1:
            raise RuntimeError("the list is incomplete")
        return time.perf_counter() - start

    first = seconds_to_list()
    indexed = statistics.median(seconds_to_list() for _ in range(bench.repeats))
    opening, redraw = map(float, bench.call(*XVFB, bench.build / "window_bench", folder, "--overlay").split())
    heading(f"A library of {RUNS:,} runs", ["Figure", "Value"])
    row("first list, which makes the index, s", first)
    row("gfnprof list, from start to exit", bench.against("listing", indexed, " s", most=1))
    row("until the window's list is filled", bench.against("window's list", opening, " s", most=1))
    row(
        "redrawing 24 overlaid cases, the most in a panel, of 250 iterations",
        bench.against("overlay", redraw, " ms", most=50),
    )
