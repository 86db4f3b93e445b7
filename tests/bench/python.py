"""What gfnprof adds to a Python loop, and what torch.compile does for torchgfn."""

import json
import statistics
import sys
import time

import gfnprof
from bench.harness import Bench, heading, number, one_core, quiet_ms, row
from bench.peers import STUDY, TORCHGFN

PHASES = ("sample", "loss", "backward", "optimizer")


def client_microseconds(bench: Bench) -> float:
    """For an empty iteration with four phases, a loss and transitions. The writes to the library are included."""
    count = 50_000
    with gfnprof.Run(library=bench.scratch / "client") as run:
        start = time.perf_counter()
        for index in range(count):
            with run.iteration():
                for name in PHASES:
                    with run.phase(name):
                        pass
                run.log(loss=1 / (index + 1), transitions=300)
        return 1e6 * (time.perf_counter() - start) / count


def overhead(bench: Bench) -> None:
    heading(
        "The torchgfn backend against the same loop alone", ["Workload, tb", "alone ms", "backend ms", "difference"]
    )
    for env in ("hypergrid", "line"):
        alone, through = [], []
        with one_core():
            for _ in range(2 * bench.repeats - 1):
                run = bench.run(f"{STUDY} {TORCHGFN} --env {env}")
                through.append(run["timed"])
                output = bench.call(sys.executable, "-m", "peer.torchgfn_alone", stdin=json.dumps(run["config"]))
                alone.append(json.loads(output))
                if alone[-1]["loss"] != through[-1]["loss"]:
                    raise RuntimeError("the two loops did not do the same work")
        difference = 100 * abs(quiet_ms(through) / quiet_ms(alone) - 1)
        row(env, quiet_ms(alone), quiet_ms(through), bench.against(f"{env} backend", difference, "%", most=5))

    heading("The Python client", ["Figure", "Value"])
    with one_core():
        cost = statistics.median(client_microseconds(bench) for _ in range(bench.repeats))
    row("overhead of an iteration with four phases", bench.against("client", cost, " µs", most=20))


def torch_compile(bench: Bench) -> None:
    columns = ["median ms", "speed-up", "compile s", "graphs", "graph breaks", "recompilations", "fallbacks"]
    heading("torchgfn under torch.compile, from a cold cache", ["HyperGrid, tb", *columns])
    with one_core():
        runs = bench.gfnprof("run", *f"--device cpu {STUDY} {TORCHGFN} --compile all".split())
    for run in runs:
        median, compiled = run["summary"]["median_ms"], run["compiled"]
        counts = (str(compiled[key] or 0) for key in ("graphs", "graph_breaks", "recompilations", "fallbacks"))
        speedup = number(runs[0]["summary"]["median_ms"] / median) + "×"
        row(run["config"]["compile"], median, speedup, f"{compiled['seconds']:.0f}", *counts)
