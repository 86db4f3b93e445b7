"""What gfnprof adds to a Python loop, and what torch.compile does for torchgfn."""

import statistics
import time

import gfnprof
from bench.harness import Bench, heading, number, one_core, row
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
        case = f"{STUDY} {TORCHGFN} --python {bench.changed_python('bare')} --env {env} --repeats {bench.repeats}"
        made = bench.compare(f"{case} --seed 1 0")
        if len({tuple(run["timed"]["loss"]) for run in made.runs}) != 1:
            raise RuntimeError("the two loops did not do the same work")
        difference = bench.against(f"{env} backend", 100 * abs(1 / made.speedup(seed=0) - 1), "%", most=5)
        row(env, made.case(seed=1)["median_ms"], made.case(seed=0)["median_ms"], difference)

    heading("The Python client", ["Figure", "Value"])
    with one_core():
        cost = statistics.median(client_microseconds(bench) for _ in range(bench.repeats))
    row("overhead of an iteration with four phases", bench.against("client", cost, " µs", most=20))


def torch_compile(bench: Bench) -> None:
    columns = ["median ms", "speed-up", "compile s", "graphs", "graph breaks", "recompilations", "fallbacks"]
    heading("torchgfn under torch.compile, from a cold cache", ["HyperGrid, tb", *columns])
    with one_core():
        made = bench.compare(f"{STUDY} {TORCHGFN} --compile all")
    for run in made.runs:
        mode, compiled = run["config"]["compile"], run["compiled"]
        counts = (str(compiled[key] or 0) for key in ("graphs", "graph_breaks", "recompilations", "fallbacks"))
        speedup = number(1 if mode == "eager" else made.speedup(compile=mode)) + "×"
        row(mode, run["summary"]["median_ms"], speedup, f"{compiled['seconds']:.0f}", *counts)
