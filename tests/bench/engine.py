"""How the fused step uses the machine: threads, arithmetic, batch size and memory."""

from bench.harness import Bench, heading, mean_transitions, number, one_core, row
from bench.peers import STUDY, WORKLOADS


def modes(bench: Bench) -> None:
    compiled = ["loss", "estimators", "both", "step"]
    heading("Compile modes: speed-up over native eager", ["Workload, subtb", "eager ms", *compiled])
    for env in WORKLOADS:
        made = bench.compare(f"{STUDY} --env {env} --loss subtb --compile all --repeats {bench.repeats}")
        speedups = (number(made.speedup(compile=mode)) + "×" for mode in compiled)
        row(env, made.case(compile="eager")["median_ms"], *speedups)


def threads(bench: Bench) -> None:
    heading("Two threads against one: speed-up of step", ["Workload, tb", "batch 32", "batch 1024"])
    for env in WORKLOADS:
        cells = []
        for batch, least in ((32, 0.91), (1024, 1.5)):
            case = f"{STUDY} --env {env} --compile step --batch-size {batch} --repeats {bench.repeats}"
            speedup = bench.compare(f"{case} --threads 1 2").speedup(threads=2)
            cells.append(bench.against(f"{env} threads at {batch}", speedup, "×", least=least))
        row(env, *cells)


def arithmetic(bench: Bench) -> None:
    heading("Matrix products over the whole iteration", ["Workload, tb", "GFLOP/s", "this core's best", "share"])
    with one_core():
        outputs = [
            bench.call(bench.build / "flop_bench", f"env={env} warmup_iters=5 n_iterations=50") for env in WORKLOADS
        ]
    rates, peaks = zip(*(map(float, output.split()) for output in outputs), strict=True)
    for env, rate in zip(WORKLOADS, rates, strict=True):
        row(env, rate, max(peaks), f"{rate / max(peaks):.0%}")


def scaling(bench: Bench) -> None:
    columns = ["transitions", "ms", "peak MB", "time growth ÷ transitions'", "memory growth ÷ transitions'"]
    heading("Batch size: step, and its growth from the size before", ["Workload, batch", *columns])
    for env in ("hypergrid", "diffusion", "graph_ring"):
        made = bench.compare(f"{STUDY} --env {env} --compile step --batch-size 32 320 3200 --repeats {bench.repeats}")
        before = None
        for batch in (32, 320, 3200):
            case = made.case(batch_size=batch)
            now = (mean_transitions(made.timed(batch_size=batch)), case["median_ms"], case["peak_rss_mb"])
            growth = ["", ""]
            if before:
                work, *costs = (new / old for new, old in zip(now, before, strict=True))
                growth = [bench.against(f"{env} growth to {batch}", cost / work, "", most=1) for cost in costs]
            row(f"{env}, {batch}", *now, *growth)
            before = now


def memory(bench: Bench) -> None:
    heading("Memory over a long run of step", ["Workload, tb", "MB at 10,000", "MB at 100,000", "bytes per iteration"])
    for name, case in (("hypergrid 2×8", "--hypergrid-height 8 --n-hidden 2"), ("line", "--env line")):
        flags = f"{case} --compile step --warmup-iters 0 --rollout-sample-period 1000000 --n-iterations"
        short, long = (bench.run(f"{flags} {count}")["summary"]["peak_rss_mb"] for count in (10_000, 100_000))
        # The series take 128 bytes an iteration. The peak is known to about a megabyte, or 11 bytes an iteration.
        row(name, short, long, bench.against(f"{name} memory", (long - short) * 1e6 / 90_000, "", most=140))
