"""A large library, and how often equal cases are called different."""

import json
import statistics
import time

from bench.harness import Bench, heading, row
from bench.window import XVFB

RUNS = 10_000
PAIRS = 60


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
    row("redrawing 50 overlaid runs of 250 iterations", bench.against("overlay", redraw, " ms", most=50))


def verdicts(bench: Bench) -> None:
    """Successive repeats of one real case are dealt to two sides in turn, as those of two cases are interleaved."""
    flags = "run --device cpu --env line --compile step --warmup-iters 20 --n-iterations 100"
    heading("Verdicts on equal cases", ["Repeats", "pairs", "same", "inconclusive", "called different"])
    for repeats in (3, 10):
        found = []
        for _ in range(PAIRS):
            runs = bench.gfnprof(*f"{flags} --repeats {2 * repeats}".split())
            for index, run in enumerate(runs):
                run["config"]["side"] = index % 2
            file = bench.scratch / "pair.json"
            file.write_text(json.dumps({"format": "gfnprof", "version": 1, "runs": runs}))
            result = json.loads(bench.call(bench.build / "gfnprof", "compare", file, "--json", "-"))
            found.append(result["comparisons"][0]["verdict"])
        false = 100 * (found.count("faster") + found.count("slower")) / PAIRS
        counts = (str(count) for count in (PAIRS, found.count("same"), found.count("inconclusive")))
        row(str(repeats), *counts, bench.against(f"false verdicts at {repeats}", false, "%", most=5))
