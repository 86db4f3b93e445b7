"""How the fused step uses the machine: threads, arithmetic, batch size and memory."""

from bench.harness import Bench, Timed, heading, mean_transitions, median_ms, number, one_core, quiet_ms, row
from bench.peers import STUDY, WORKLOADS


def modes(bench: Bench) -> None:
    compiled = ["loss", "estimators", "both", "step"]
    heading("Compile modes: speed-up over native eager", ["Workload, subtb", "eager ms", *compiled])
    for env in WORKLOADS:
        times: dict[str, list[Timed]] = {mode: [] for mode in ["eager", *compiled]}
        with one_core():
            for _ in range(bench.repeats):
                for run in bench.gfnprof(
                    "run", *f"{STUDY} --device cpu --env {env} --loss subtb --compile all".split()
                ):
                    times[run["config"]["compile"]].append(run["timed"])
        eager = median_ms(times["eager"])
        row(env, eager, *(number(eager / median_ms(times[mode])) + "×" for mode in compiled))


def threads(bench: Bench) -> None:
    heading("Two threads against one: speed-up of step", ["Workload, tb", "batch 32", "batch 1024"])
    for env in WORKLOADS:
        cells = []
        for batch, least in ((32, 0.91), (1024, 1.5)):
            case = f"{STUDY} --env {env} --compile step --batch-size {batch} --threads"
            # A run at batch 32 is over in less time than a disturbance of the machine lasts.
            repeats = bench.repeats * (4 if batch == 32 else 1)
            pairs = [[bench.run(f"{case} {count}")["timed"] for count in (1, 2)] for _ in range(repeats)]
            one, two = zip(*pairs, strict=True)
            cells.append(bench.against(f"{env} threads at {batch}", quiet_ms(one) / quiet_ms(two), "×", least=least))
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
        before = None
        for batch in (32, 320, 3200):
            with one_core():
                runs = [
                    bench.run(f"{STUDY} --env {env} --compile step --batch-size {batch}") for _ in range(bench.repeats)
                ]
            timed = [run["timed"] for run in runs]
            now = (mean_transitions(timed), quiet_ms(timed), runs[0]["summary"]["peak_rss_mb"])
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
