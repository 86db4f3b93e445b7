"""When rollout workers pay, and what a tracker costs."""

from bench.harness import Bench, Run, heading, median_ms, number, quiet_ms, row

SETUPS = ["0", "1", "2", "2 --proxy-max-batch 1", "4"]


def workers(bench: Bench) -> None:
    columns = ["inline ms", "1 worker", "2 workers", "2, unbatched", "4 workers", "utilisation of 2"]
    heading("Rollout workers: speed-up of eager over sampling inline", ["HyperGrid, tb; simulated µs", *columns])
    for cost in (0, 20, 100, 500):
        case = f"--warmup-iters 5 --n-iterations 30 --env-cost-us {cost} --rollout-workers"
        runs: dict[str, list[Run]] = {setup: [] for setup in SETUPS}
        for _ in range(bench.repeats):
            for setup in SETUPS:
                runs[setup].append(bench.run(f"{case} {setup}"))
        if len({tuple(run["timed"]["transitions"]) for each in runs.values() for run in each}) != 1:
            raise RuntimeError("the workers did not sample the inline trajectories")
        inline, *others = (median_ms([run["timed"] for run in each]) for each in runs.values())
        cells = [number(inline / ms) + "×" for ms in others]
        if cost == 500:
            cells[1] = bench.against("two workers at 500 µs", inline / others[1], "×", least=1.5)
        row(str(cost), inline, *cells, f"{runs['2'][0]['workers']['utilisation']:.0%}")


def trackers(bench: Bench) -> None:
    heading("Sending live to both trackers, W&B offline", ["HyperGrid, tb", "alone ms", "tracked ms", "slower by"])
    for mode, count in (("eager", 300), ("step", 3000)):
        case = f"--compile {mode} --n-iterations {count}"
        tracked = f"{case} --wandb --wandb-mode offline --tensorboard {bench.scratch}/board"
        pairs = [[bench.run(flags)["timed"] for flags in (case, tracked)] for _ in range(bench.repeats)]
        alone, sending = (quiet_ms(side) for side in zip(*pairs, strict=True))
        row(mode, alone, sending, bench.against(f"trackers with {mode}", 100 * (sending / alone - 1), "%", most=5))
