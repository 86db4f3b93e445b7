"""Large traces: from file to table against Python's json.load, and the timeline's frames."""

import gzip
import re
import statistics
import sys
from pathlib import Path

from bench.harness import Bench, heading, number, one_core, row
from bench.window import XVFB

LOAD = (
    "import json, sys, time; t = time.perf_counter(); d = json.load(open(sys.argv[1])); print(time.perf_counter() - t)"
)
# Run from a small process of its own, since a child's peak memory starts at its parent's.
MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"""


def make_trace(bench: Bench, megabytes: int) -> Path:
    """One of LibTorch's own traces, with its events repeated at later times."""
    path = bench.scratch / f"{megabytes}.json"
    run = bench.run("--warmup-iters 0 --n-iterations 1 --profile-active-steps 3")
    text = gzip.decompress((bench.scratch / "runs" / run["id"] / "trace-1.json.gz").read_bytes()).decode()
    header, opening, rest = text.partition('"traceEvents": [')
    pieces = re.split(r'(?<="ts": )(\d+)', rest[: rest.rindex("\n  ]")])
    stamps = [int(stamp) for stamp in pieces[1::2]]
    period = max(stamps) - min(stamps)
    with path.open("w") as file:
        file.write(header + opening)
        copy = 0
        while file.tell() < megabytes * 1e6:
            pieces[1::2] = [str(stamp + copy * period) for stamp in stamps]
            file.write("," * (copy > 0) + "".join(pieces).replace("ProfilerStep#", f"ProfilerStep#{copy}"))
            copy += 1
        file.write("]}")
    return path


def traces(bench: Bench) -> None:
    small, large = make_trace(bench, 30), make_trace(bench, 300)
    python, seconds, peaks = [], {small: list[float](), large: list[float]()}, []
    with one_core():
        for _ in range(bench.repeats):
            python.append(float(bench.call(sys.executable, "-c", LOAD, large)))
            for path in (small, large):
                output = bench.call(sys.executable, "-c", MEASURE, bench.build / "gfnprof", "trace", path).split()
                seconds[path].append(float(output[0]))
                peaks.append(float(output[1]))
    ours, size = statistics.median(seconds[large]), large.stat().st_size
    growth = ours / statistics.median(seconds[small])
    spans, median, longest = map(float, bench.call(*XVFB, bench.build / "timeline_bench", large).split())

    heading(f"A trace of {size / 1e6:.0f} MB with {number(spans)} calls", ["Figure", "Value"])
    row("json.load alone, s", statistics.median(python))
    row("gfnprof trace, from start to exit, s", ours)
    row("speed-up", bench.against("trace speed", statistics.median(python) / ours, "×", least=5))
    row("peak memory over the file's size", bench.against("trace memory", max(peaks) / size, "", most=1))
    row(f"time over that of {small.stat().st_size / 1e6:.0f} MB", bench.against("trace growth", growth, "×", most=12))
    row("median frame of the timeline, ms", median)
    row("longest frame", bench.against("timeline", longest, " ms", most=33))
