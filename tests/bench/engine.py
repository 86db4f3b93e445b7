"""How the fused step uses the machine: threads, arithmetic, batch size and memory."""

from bench.harness import Bench, heading, mean_transitions, number, one_core, row
from bench.peers import LARGE_EBM, STUDY, WORKLOADS


def modes(bench: Bench) -> None:
    compiled = ["loss", "estimators", "both", "step"]
    heading("Compile modes: speed-up over native eager", ["Workload, subtb", "eager ms", *compiled])
    for env in WORKLOADS:
        made = bench.compare(f"{STUDY} --env {env} --loss subtb --compile all --repeats {bench.repeats}")
        speedups = (number(made.speedup(compile=mode)) + "×" for mode in compiled)
        row(env, made.case(compile="eager")["median_ms"], *speedups)


def threads(bench: Bench) -> None:
    heading("Two threads against one: speed-up of step", ["Workload, tb", "batch 32", "batch 1024"])

    def pair(env: str, batch: int) -> tuple[float, bool]:
        made = bench.compare(f"--env {env} --compile step --batch-size {batch} --repeats {bench.repeats} --threads 1 2")
        return made.speedup(threads=2), any(run["compiled"]["kernel_threads"] > 1 for run in made.runs)

    shared = []
    for env in WORKLOADS:
        small, _ = pair(env, 32)
        large, is_shared = pair(env, 1024)
        row(
            env,
            bench.against(f"{env} threads at 32", small, "×", least=0.91),
            bench.against(f"{env} threads at 1024", large, "×", least=1.7 if is_shared else 0.91)
            + ("" if is_shared else ", on one thread"),
        )
        if is_shared:
            shared.append(large)
    bench.headlines["two threads at batch 1024, where step uses them"] = span(shared, "×", least=1.7)


def arithmetic(bench: Bench) -> None:
    columns = ["rows", "GFLOP/s", "this core's best", "share"]
    heading("Matrix products over the whole iteration", ["--env", *columns])
    cases = [*WORKLOADS, "hypergrid --loss db", LARGE_EBM]
    with one_core():
        outputs = [bench.call(bench.build / "flop_bench", as_keys(f"--env {case}")).split() for case in cases]
    peak = max(float(output[2]) for output in outputs)
    shares = []
    for case, output in zip(cases, outputs, strict=True):
        rows, rate = float(output[0]), float(output[1])
        share = 100 * rate / peak
        row(case, rows, rate, peak, bench.against(f"{case} share", share, "%", least=60 if rows >= 200 else None))
        if rows >= 200:
            shares.append(share)
    bench.headlines["share of the core's product rate, with 200 rows or more"] = span(shares, "%", least=60)


def as_keys(flags: str) -> str:
    """Turns `--ebm-ndim 36` into `ebm_ndim=36`."""
    words = flags.split()
    return " ".join(
        f"{flag[2:].replace('-', '_')}={value}" for flag, value in zip(words[::2], words[1::2], strict=True)
    )


def span(values: list[float], unit: str, least: float) -> str:
    if not values:
        return "no such case"
    met = sum(value >= least for value in values)
    return f"{number(min(values))}{unit} to {number(max(values))}{unit} (≥ {least:g}, met by {met} of {len(values)})"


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
