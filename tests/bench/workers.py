"""When rollout workers pay, and what a tracker costs."""

from bench.harness import Bench, heading, median_ms, number, percent_slower, row

# The numbers of workers, each with the most requests in a batch.
SETUPS = [(1, 256), (2, 256), (2, 1), (4, 256)]


def workers(bench: Bench) -> None:
    columns = ["inline ms", "1 worker", "2 workers", "2, unbatched", "4 workers", "utilisation of 2"]
    heading("Rollout workers: speed-up of eager over sampling inline", ["HyperGrid, tb; simulated µs", *columns])
    for cost in (0, 20, 100, 500):
        case = f"--warmup-iters 5 --n-iterations 30 --env-cost-us {cost} --repeats {bench.repeats}"
        made = bench.compare(f"{case} --rollout-workers 0 1 2 4 --proxy-max-batch 256 1")
        if len({tuple(run["timed"]["transitions"]) for run in made.runs}) != 1:
            raise RuntimeError("the workers did not sample the inline trajectories")
        speedups = [made.speedup(rollout_workers=count, proxy_max_batch=batch) for count, batch in SETUPS]
        cells = [number(speedup) + "×" for speedup in speedups]
        if cost == 500:
            cells[1] = bench.against("two workers at 500 µs", speedups[1], "×", least=1.5)
        two = next(run for run in made.runs if run["config"].get("rollout_workers") == 2)
        row(str(cost), made.cases[0]["median_ms"], *cells, f"{two['workers']['utilisation']:.0%}")


def trackers(bench: Bench) -> None:
    heading("Sending live to both trackers, W&B offline", ["HyperGrid, tb", "alone ms", "tracked ms", "slower by"])
    for mode, count in (("eager", 300), ("step", 3000)):
        case = f"--compile {mode} --n-iterations {count}"
        tracked = f"{case} --wandb --wandb-mode offline --tensorboard {bench.scratch}/board"
        pairs = [[bench.run(flags)["timed"] for flags in (case, tracked)] for _ in range(2 * bench.repeats + 1)]
        slower = bench.against(f"trackers with {mode}", percent_slower(pairs), "%", most=5)
        row(mode, *map(median_ms, zip(*pairs, strict=True)), slower)
