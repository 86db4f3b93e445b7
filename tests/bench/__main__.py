"""Prints the benchmark as Markdown. Run it with nothing else running. The status is 1 if a bar is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench import engine, gpu, growth, library, peers, python, responses, scripts, traces, verdicts, window, workers
from bench.harness import Bench, heading, row

PARTS = {
    "torchgfn": peers.against_torchgfn,
    "gfnx": peers.against_gfnx,
    "gpu": gpu.against_torchgfn,
    "modes": engine.modes,
    "threads": engine.threads,
    "arithmetic": engine.arithmetic,
    "scaling": engine.scaling,
    "memory": engine.memory,
    "workers": workers.workers,
    "trackers": workers.trackers,
    "window": window.window,
    "python": python.overhead,
    "scripts": scripts.launcher,
    "torch-compile": python.torch_compile,
    "traces": traces.traces,
    "library": library.library,
    "growth": growth.growth,
    "equal": verdicts.equal,
    "planted": verdicts.planted,
    "planted-small": verdicts.planted_small,
    "planted-torchgfn": verdicts.planted_torchgfn,
    "coverage": verdicts.coverage,
    "cold-start": verdicts.cold_start,
    "first-launch": verdicts.first_launch,
    "startup": responses.startup,
    "limits": responses.limits,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument("--repeats", type=int, choices=range(1, 100), default=3, metavar="N", help="of each side [3]")
    parser.add_argument("--gpu-device", choices=["cuda", "cpu"], default="cuda", help="cpu rehearses the gpu part")
    parser.add_argument("--gpu-seconds", type=float, metavar="S", help="the gpu part leaves out what takes longer")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--gfnx-python", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build, Path(scratch), arguments.gfnx_python, arguments.repeats)
        bench.gpu_device, bench.gpu_seconds = arguments.gpu_device, arguments.gpu_seconds
        machine = bench.run("--env line --warmup-iters 0 --n-iterations 1")["machine"]
        print(", ".join(f"{key} {machine[key]}" for key in ("cpu", "cores", "simd", "torch", "compiler", "load_1min")))
        for name in arguments.only:
            PARTS[name](bench)
    if bench.headlines:
        heading("The aims of step", ["Work", "Figure (aim)"])
        for work, figure in bench.headlines.items():
            row(work, figure)
    if bench.missed:
        print("\nMissed: " + "; ".join(bench.missed))
    elif bench.bars:
        print("\nEvery bar is met.")
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
