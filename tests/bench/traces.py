"""Large traces: from file to table against Python's json.load, and the timeline's frames."""

import gzip
import re
import statistics
import sys
from pathlib import Path

from bench.harness import Bench, heading, one_core, row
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


def make_gpu_trace(path: Path, megabytes: int, rank: int = 0) -> Path:
    """Steps of 200 products and a collective, with the events and arguments that Kineto writes for CUDA."""

    def complete(category: str, name: str, place: tuple[int, int], start: float, length: float, args: str) -> str:
        return (
            f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", "pid": {place[0]}, "tid": {place[1]},\n'
            f'    "ts": {1419247332972 + start:.3f}, "dur": {length:.3f},\n'
            f'    "args": {{\n      {args}\n    }}\n  }},\n'
        )

    def arrow(phase: str, link: int, place: tuple[int, int], start: float) -> str:
        return (
            f'  {{\n    "ph": "{phase}", "id": {link}, "pid": {place[0]}, "tid": {place[1]}, '
            f'"ts": {1419247332972 + start:.3f},\n    "cat": "ac2g", "name": "ac2g"\n  }},\n'
        )

    thread, stream = (4000 + rank, 4000 + rank), (0, 7)
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        file.write(f'{{"schemaVersion": 1, "distributedInfo": {{"rank": {rank}, "world_size": 8}}, "traceEvents": [\n')
        for step in range(megabytes * 4):
            file.write(complete("user_annotation", f"ProfilerStep#{step}", thread, 9000 * step, 8990, '"Ev Idx": 0'))
            for index in range(200):
                start, link, size = 9000 * step + 40 * index + 5, 200 * step + index + 1, 64 * (1 + index % 9)
                ids = f'"External id": {link}, "correlation": {link + 7}'
                inputs = f'"Input type": ["float", "float"], "Input Dims": [[141, 512], [512, {size}]]'
                file.write(complete("cpu_op", "aten::mm", thread, start, 25, f'"External id": {link}, {inputs}'))
                file.write(complete("cuda_runtime", "cudaLaunchKernel", thread, start + 12, 8, f'{ids}, "cbid": 211'))
                launch = (
                    f'{ids}, "queued": 0, "device": 0, "context": 1, "stream": 7, "registers per thread": 32, '
                    f'"shared memory": 0, "blocks per SM": {size / 132:.6f}, "warps per SM": {size / 33:.6f}, '
                    f'"grid": [{size}, 1, 1], "block": [128, 1, 1], "est. achieved occupancy %": {size // 8}'
                )
                name = f"void cutlass::Kernel2<cutlass_80_simt_sgemm_{size}x128_8x4_nn_align1>(Params)"
                name, length = (name, 15) if index < 199 else ("ncclDevKernel_AllReduce_Sum_f32", 100 + 50 * rank)
                file.write(complete("kernel", name, stream, start + 24, length, launch))
                file.write(arrow("s", link + 7, thread, start + 12) + arrow("f", link + 7, stream, start + 24))
        file.write('  {"ph": "i", "name": "Record Window End", "pid": "", "tid": "", "ts": 0}\n]}')
    return path


def cost_of(bench: Bench, path: Path) -> tuple[float, float]:
    """Gives the seconds and the peak bytes of `gfnprof trace`."""
    seconds, peak = bench.call(sys.executable, "-c", MEASURE, bench.build / "gfnprof", "trace", path).split()
    return float(seconds), float(peak)


def against_json(bench: Bench, kind: str, small: Path, large: Path) -> list[float | str]:
    with one_core():
        rounds = [
            (float(bench.call(sys.executable, "-c", LOAD, large)), cost_of(bench, large), cost_of(bench, small))
            for _ in range(bench.repeats)
        ]
    python = statistics.median(each[0] for each in rounds)
    ours, ours_small = (
        statistics.median(each[1][0] for each in rounds),
        statistics.median(each[2][0] for each in rounds),
    )
    size, peak = large.stat().st_size, max(each[1][1] for each in rounds)
    spans, median, longest = map(float, bench.call(*XVFB, bench.build / "timeline_bench", large).split())
    return [
        size / 1e6,
        spans,
        python,
        ours,
        bench.against(f"{kind} trace speed", python / ours, "×", least=8),
        bench.against(f"{kind} trace memory", peak / size, "", most=0.5),
        bench.against(f"{kind} trace growth", ours / ours_small, "×", most=12),
        median,
        bench.against(f"{kind} timeline", longest, " ms", most=33),
    ]


def traces(bench: Bench) -> None:
    ranks = [make_gpu_trace(bench.scratch / f"ranks/{rank}.json", 30, rank) for rank in range(8)]
    on_cpu = against_json(bench, "CPU", make_trace(bench, 30), make_trace(bench, 300))
    on_gpu = against_json(bench, "GPU", ranks[0], make_gpu_trace(bench.scratch / "gpu.json", 300))
    with one_core():
        rounds = [(cost_of(bench, ranks[0]), cost_of(bench, ranks[0].parent)) for _ in range(3 * bench.repeats)]

    heading("Large traces", ["Figure", "CPU", "GPU"])
    titles = ["MB", "calls and kernels", "json.load alone, s", "gfnprof trace, from start to exit, s", "speed-up"]
    titles += ["peak memory over the file's size", "time over that of a tenth"]
    titles += ["median frame of the timeline, ms", "longest frame"]
    for title, *values in zip(titles, on_cpu, on_gpu, strict=True):
        row(title, *values)
    for index, cost in enumerate(("time", "memory")):
        ratio = statistics.median(eight[index] / one[index] for one, eight in rounds)
        row(f"{cost} of eight ranks over that of one", "", bench.against(f"{cost} of ranks", ratio, "×", most=8))
