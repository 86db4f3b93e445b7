"""How soon the window appears, and how soon what is beyond a limit is refused."""

import json
import statistics
import subprocess
import time

from bench.harness import Bench, heading, row
from bench.window import XVFB

# Prints the nanoseconds from the program's start until its window is on the screen.
APPEARANCE = """start=$(date +%s%N); "$0" &
until xdotool search --onlyvisible --name '^gfnprof$' >&2; do sleep 0.01; done
echo $(($(date +%s%N) - start)); kill $!; wait"""


def startup(bench: Bench) -> None:
    command = (*XVFB, "env", f"XDG_CONFIG_HOME={bench.scratch}", "sh", "-c", APPEARANCE, bench.build / "gfnprof")
    seconds = [int(bench.call(*command)) / 1e9 for _ in range(bench.repeats + 1)]
    heading("Starting", ["Figure", "Value"])
    row("until the window appears, warm", bench.against("start", statistics.median(seconds[1:]), " s", most=1.5))


def limits(bench: Bench) -> None:
    with (bench.scratch / "huge.json").open("w") as file:
        file.truncate(5_000_000_000)
    (bench.scratch / "deep.json").write_text("[" * 10**7)
    (bench.scratch / "wide.json").write_text(json.dumps({"seed": list(range(50_000)), "repeats": 3}))
    heading("Refusing, under a memory cap of 1 GB", ["Input", "Time"])
    for what, arguments, cause in [
        ("a result file of 5 GB", "compare huge.json", "limit"),
        ("JSON nested 10,000,000 deep", "compare deep.json", "limit"),
        ("a sweep of 150,000 runs", "run --config wide.json", "limit"),
        ("a model of 8.6 billion parameters", "run --device cpu --hidden-dim 65536", "may need"),
    ]:
        command = ["prlimit", "--data=1000000000", str(bench.build / "gfnprof"), *arguments.split()]
        start = time.perf_counter()
        result = subprocess.run(
            command, cwd=bench.scratch, env={"HOME": bench.scratch}, capture_output=True, check=False
        )
        seconds = time.perf_counter() - start
        if cause not in result.stderr.decode():
            raise RuntimeError(f"{what} was not refused: {result}")
        row(what, bench.against(what, seconds, " s", most=1))
