"""gfnprof against torchgfn and gfnx, on one core."""

import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path

import peer
from bench.harness import Bench, Run, RunError, Timed, heading, mean_transitions, median_ms, number, one_core, row

WORKLOADS = ["hypergrid", "discrete_ebm", "line", "bitseq_mlp", "bitseq_recurrent", "diffusion", "graph_ring"]
STUDY = "--warmup-iters 5 --n-iterations 50"
TORCHGFN = "--backend torchgfn"
COLUMNS = ["torchgfn", "eager", "step", "eager speed-up", "step speed-up", "step, per transition"]


@dataclass
class Sides:
    """One workload's times and its speed-ups over torchgfn, with an entry for each seed."""

    theirs: list[Timed] = field(default_factory=list)
    eager: list[Timed] = field(default_factory=list)
    step: list[Timed] = field(default_factory=list)
    of_eager: list[float] = field(default_factory=list)
    of_step: list[float] = field(default_factory=list)

    def add(self, bench: Bench, case: str, device: str = "cpu") -> list[Run]:
        """A group of all three would compile torchgfn too, so step's speed-up is the product of two that took turns."""
        backends = bench.compare(f"{case} {TORCHGFN} native", "--baseline torchgfn", device)
        modes = bench.compare(f"{case} --compile eager step", device=device)
        for run in backends.runs + modes.runs:
            if run["status"] != "completed":
                config = run["config"]
                raise RunError(f"{config['backend']} {config['compile']} was {run['status']}: {run['reason']}")
        self.theirs += backends.timed(backend="torchgfn")
        self.eager += backends.timed(backend="native")
        self.step += modes.timed(compile="step")
        self.of_eager.append(backends.speedup(backend="native"))
        self.of_step.append(self.of_eager[-1] * modes.speedup(compile="step"))
        return backends.runs + modes.runs


def time_and_work(repeats: list[Timed]) -> str:
    return f"{number(median_ms(repeats))} ({number(mean_transitions(repeats))})"


def per_transition(speedup: float, theirs: list[Timed], ours: list[Timed]) -> str:
    """Each side draws its own trajectories, so their lengths differ. This takes that out."""
    return number(speedup * mean_transitions(ours) / mean_transitions(theirs)) + "×"


def against_torchgfn(bench: Bench) -> None:
    heading("Against torchgfn eager: median ms (transitions)", ["Workload", *COLUMNS])
    speedups = []
    for env, loss in [(env, "tb") for env in WORKLOADS] + [
        ("hypergrid", loss) for loss in ("db", "modified_db", "subtb")
    ]:
        sides = Sides()
        for seed in range(bench.repeats):
            sides.add(bench, f"{STUDY} --env {env} --loss {loss} --seed {seed}")
        name = f"{env} {loss}"
        speedup = statistics.median(sides.of_step)
        if loss == "tb":
            speedups.append(speedup)
        row(
            name,
            *map(time_and_work, (sides.theirs, sides.eager, sides.step)),
            bench.against(
                f"{name} eager", statistics.median(sides.of_eager), "×", least=2.5 if name == "hypergrid tb" else 1
            ),
            bench.against(f"{name} step", speedup, "×", least=30 if env == "hypergrid" else 15),
            per_transition(speedup, sides.theirs, sides.step),
        )
    mean = bench.against("geometric mean", statistics.geometric_mean(speedups), "×", least=40)
    row("geometric mean, tb", "", "", "", "", mean, "")


def against_gfnx(bench: Bench) -> None:
    if bench.gfnx_python is None:
        raise RunError("the gfnx part needs --gfnx-python, which ./dev bench gives")
    heading("Against gfnx: median ms (transitions)", ["HyperGrid, tb", "gfnx", "step", "speed-up", "per transition"])
    script = Path(peer.__file__).with_name("gfnx_timing.py")
    for dims, height in [(2, 8), (2, 32), (4, 16)]:
        case = f"--hypergrid-ndim {dims} --hypergrid-height {height} --n-hidden 2 --epsilon 0"
        theirs, step = [], []
        with one_core():
            for seed in range(bench.repeats):
                run = bench.run(f"{case} --warmup-iters 50 --n-iterations 60 --compile step --seed {seed}")
                step.append(run["timed"])
                theirs.append(json.loads(bench.call(bench.gfnx_python, script, stdin=json.dumps(run["config"]))))
        name = f"{dims}×{height}"
        speedup = median_ms(theirs) / median_ms(step)
        cell = bench.against(f"gfnx {name}", speedup, "×", least=6)
        row(name, time_and_work(theirs), time_and_work(step), cell, per_transition(speedup, theirs, step))
