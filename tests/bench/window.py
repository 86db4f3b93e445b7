"""What the window costs a run, and how long it ever holds up its own thread."""

from bench.harness import Bench, heading, median_ms, percent_slower, row

XVFB = ("xvfb-run", "--auto-servernum", "--server-args", "-screen 0 1280x720x24")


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
