"""gfnprof against torchgfn on one GPU, by the method of the `torchgfn` part."""

import importlib.util
import json
import statistics
import subprocess
import time
from dataclasses import replace
from importlib import metadata

from bench.harness import Bench, Run, RunError, heading, number, row
from bench.peers import COLUMNS, STUDY, WORKLOADS, Sides, per_transition, time_and_work

# Every workload at the default batch comes first, in case the time runs out. A GPU is far from busy at that size.
CASES = [(env, 32) for env in WORKLOADS] + [("hypergrid", 1024), ("diffusion", 1024)]
# torchgfn's module for the workload imports these.
EXTRA_MODULES = {"diffusion": ["scipy", "matplotlib"]}


def first_run(bench: Bench, device: str) -> Run:
    """Its record names the device, or says why there is none."""
    flags = f"run --device {device} --env line --warmup-iters 0 --n-iterations 1 --json -"
    runs: list[Run] = json.loads(bench.call(bench.build / "gfnprof", *flags.split(), statuses=(0, 1)))["runs"]
    return runs[0]


def require_device(runs: list[Run], device: str) -> None:
    for run in runs:
        if run["config"]["device"] != device:
            raise RunError(f"{run['config']['backend']} ran on {run['config']['device']}, and not on {device}")


def measure(bench: Bench, env: str, batch: int, device: str) -> Sides:
    sides = Sides()
    for seed in range(bench.repeats):
        require_device(sides.add(bench, f"{STUDY} --env {env} --batch-size {batch} --seed {seed}", device), device)
    return sides


def cells_of(sides: Sides) -> list[str]:
    of_eager, of_step = statistics.median(sides.of_eager), statistics.median(sides.of_step)
    times = map(time_and_work, (sides.theirs, sides.eager, sides.step))
    return [*times, number(of_eager) + "×", number(of_step) + "×", per_transition(of_step, sides.theirs, sides.step)]


def against_torchgfn(bench: Bench) -> None:
    deadline = None if bench.gpu_seconds is None else time.monotonic() + bench.gpu_seconds
    first = first_run(bench, bench.gpu_device)
    if why_unavailable := (first["reason"] or "").partition("is not available: ")[2]:
        print(f"\nThe gpu part is skipped, since there is no GPU: {why_unavailable}")
        return
    if first["status"] != "completed":
        raise RunError(first["reason"])
    device = first["config"]["device"]
    is_rehearsal = device == "cpu"
    name = f"the CPU ({first['machine']['cpu']}), as a rehearsal" if is_rehearsal else first["machine"]["gpu"]
    label = " CPU" if is_rehearsal else ""

    heading(f"Against torchgfn eager, all on {name}: median ms (transitions)", ["Workload, tb; batch", *COLUMNS])
    speedups, notes, has_figures = [], [], False
    for env, batch in CASES:
        case = f"{env}; {batch}"
        if lacking := [module for module in EXTRA_MODULES.get(env, []) if importlib.util.find_spec(module) is None]:
            notes.append(f"{case} is left out: torchgfn needs {' and '.join(lacking)} for it.")
            continue
        try:
            sides = measure(replace(bench, deadline=deadline), env, batch, device)
        except subprocess.TimeoutExpired:
            notes.append(f"{case} is left out: the time ran out.")
        except RunError as error:
            notes.append(f"{case} FAILED: {error}")
            bench.missed.append(f"{case} on {device} failed")
        else:
            has_figures = True
            row(case, *(cell + label for cell in cells_of(sides)))
            if batch == 32:
                speedups.append(statistics.median(sides.of_step))
    if speedups:
        mean = number(statistics.geometric_mean(speedups)) + "×" + label
        row(f"geometric mean of {len(speedups)} of the {len(WORKLOADS)} workloads; 32", "", "", "", "", mean, "")
    if not has_figures:
        bench.missed.append(f"nothing was measured on {device}")

    versions = ", ".join(f"{package} {metadata.version(package)}" for package in ("torchgfn", "torch", "numpy"))
    seeds = "one seed" if bench.repeats == 1 else f"the median over {bench.repeats} seeds"
    step = "the fused CPU kernels, and not a CUDA graph" if is_rehearsal else "one CUDA graph"
    print(f"\nOn {device}, with `{STUDY}` and {seeds}. `step` is {step}. Python has {versions}.")
    for note in notes:
        print(f"- {note}")
