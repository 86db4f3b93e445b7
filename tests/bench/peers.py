"""gfnprof against torchgfn and gfnx, on one core."""

import statistics
from dataclasses import dataclass, field

from bench.harness import Bench, Run, RunError, Timed, heading, mean_transitions, median_ms, number, row

WORKLOADS = ["hypergrid", "discrete_ebm", "line", "bitseq_mlp", "bitseq_recurrent", "diffusion", "graph_ring"]
# The first iterations are the cheapest, so the aims of step are measured over the default 50 + 200 instead.
STUDY = "--warmup-iters 5 --n-iterations 50"
TORCHGFN = "--backend torchgfn"
COLUMNS = ["torchgfn", "eager", "step", "eager speed-up", "step speed-up", "step, per transition"]
# Its trajectories share hardly a state, as in real problems.
LARGE_EBM = "discrete_ebm --ebm-ndim 36"
# torchgfn's ring has longer trajectories, so the two sides do unequal work.
IN_MEAN = [env for env in WORKLOADS if env != "graph_ring"]
STEP_AIMS = {"hypergrid": 48, "hypergrid --loss db": 30, "hypergrid --loss subtb": 32, LARGE_EBM: 10}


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
    heading("Against torchgfn eager: median ms (transitions)", ["--env", *COLUMNS])
    speedups = {}
    for case in [*WORKLOADS, "hypergrid --loss db", "hypergrid --loss subtb", LARGE_EBM]:
        sides = Sides()
        for seed in range(bench.repeats):
            sides.add(bench, f"--env {case} --seed {seed}")
        speedup = speedups[case] = statistics.median(sides.of_step)
        of_step = bench.against(f"{case} step", speedup, "×", least=STEP_AIMS.get(case, 15))
        row(
            case,
            *map(time_and_work, (sides.theirs, sides.eager, sides.step)),
            bench.against(
                f"{case} eager", statistics.median(sides.of_eager), "×", least=2.5 if case == "hypergrid" else 1
            ),
            of_step,
            per_transition(speedup, sides.theirs, sides.step),
        )
        if case in STEP_AIMS:
            bench.headlines[f"{case}, against torchgfn"] = of_step
    mean = bench.against("geometric mean", statistics.geometric_mean(speedups[env] for env in IN_MEAN), "×", least=65)
    row("geometric mean of the first six", "", "", "", "", mean, "")
    bench.headlines["geometric mean without graph_ring, against torchgfn"] = mean


def against_gfnx(bench: Bench) -> None:
    if bench.gfnx_python is None:
        raise RunError("the gfnx part needs --gfnx-python, which ./dev bench gives")
    heading("Against gfnx: median ms (transitions)", ["Workload, tb", "gfnx", "step", "speed-up", "per transition"])
    grid = "--env hypergrid --hypergrid-ndim {} --hypergrid-height {}"
    cases = [
        (f"hypergrid {dims}×{height}", grid.format(dims, height), 6) for dims, height in [(2, 8), (2, 32), (4, 16)]
    ]
    cases += [(f"ising {side}×{side}", f"--env ising --ising-size {side}", 2) for side in (6, 10)]
    for name, case, aim in cases:
        theirs: list[Timed] = []
        step: list[Timed] = []
        speedups = []
        for seed in range(bench.repeats):
            pair = bench.compare(f"--preset libraries --backend gfnx native {case} --seed {seed}", "--baseline gfnx")
            theirs += pair.timed(backend="gfnx")
            step += pair.timed(backend="native")
            speedups.append(pair.speedup(backend="native"))
        speedup = statistics.median(speedups)
        cell = bench.against(f"gfnx {name}", speedup, "×", least=aim)
        row(name, time_and_work(theirs), time_and_work(step), cell, per_transition(speedup, theirs, step))
        if name.startswith("ising"):
            bench.headlines[f"{name}, against gfnx"] = cell
