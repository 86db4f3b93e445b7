"""What the window costs a run, and how long it ever holds up its own thread."""

import json
from pathlib import Path

from bench.harness import Bench, heading, median_ms, percent_slower, row

XVFB = ("xvfb-run", "--auto-servernum", "--server-args", "-screen 0 1280x720x24")
SHAPES = {
    "pairs": "500 groups of two cases",
    "cases": "one group of 1,000 cases",
    "repeats": "two cases of 500 repeats",
    "sweeps": "500 sweeps",
}


def result_file(bench: Bench, models: list[dict[str, object]], count: int, shape: str) -> Path:
    """Copies an eager and a compiled run into one of the `SHAPES`."""
    runs = json.loads(json.dumps((models[-1:] * 2 if shape == "cases" else models) * (count // 2)))
    for index, run in enumerate(runs):
        run["id"], run["turns"] = f"run-{index}", []
        run["config"]["seed"] = {"pairs": index // 2, "cases": index}.get(shape, 0)
        if shape == "sweeps":
            run["settings"]["sweep"] = f"sweep-{index // 2}"
    path = bench.scratch / f"{shape}-{count}.json"
    path.write_text(json.dumps({"format": "gfnprof", "version": 1, "runs": runs}))
    return path


def window(bench: Bench) -> None:
    program = bench.build / "window_bench"
    headless, windowed = [], []
    for repeat in range(2 * bench.repeats + 1):
        headless.append(bench.run("--compile step --n-iterations 1000")["timed"])
        library = bench.scratch / f"window-{repeat}"
        bench.call(*XVFB, program, library, "compile=step n_iterations=1000")
        (listed,) = bench.gfnprof("list", "--library", library)
        windowed.append(bench.gfnprof("export", listed["id"], "--library", library)[0]["timed"])
    pauses = map(float, bench.call(*XVFB, program, bench.scratch / "points").split())

    heading("The window", ["Figure", "Value"])
    row("hypergrid tb step, median ms headless", median_ms(headless))
    row("the same under the window", median_ms(windowed))
    row(
        "difference",
        bench.against("window", abs(percent_slower(list(zip(headless, windowed, strict=True)))), "%", most=5),
    )
    for activity, pause in zip(("as they arrive", "zooming, dragging, resizing", "loading them"), pauses, strict=True):
        row(f"longest pause with 1,000,000 points, {activity}", bench.against(activity, pause, " ms", most=50))
    models = bench.gfnprof("run", "--device", "cpu", "--compile", "eager", "step", "--profile")
    for shape, words in SHAPES.items():
        file = result_file(bench, models, 1000, shape)
        pause = float(bench.call(*XVFB, program, bench.scratch / "none", "--open", file).split()[1])
        row(f"longest pause with 1,000 runs ticked, as {words}", bench.against(words, pause, " ms", most=50))
