"""What the launcher and its sampler add to a user's script."""

import shlex
from pathlib import Path

from bench.harness import Bench, heading, one_core, row

LOOP = Path(__file__).parents[1] / "peer/small_loop.py"
CASE = "--threads 1 --warmup-iters 20 --n-iterations 200"
TRIAL_LENGTH = 100


def script_of(length: int) -> str:
    return f"--script {shlex.quote(shlex.join([str(LOOP), str(length)]))} {CASE}"


def launcher(bench: Bench) -> None:
    """On one core, the sampler's thread takes its time from the script. Means count it, where medians might not."""
    heading("A script's iteration of about 10 ms", ["Added by", "without, ms", "with, ms", "mean longer by"])
    with one_core():
        length = round(TRIAL_LENGTH * 10 / bench.run(script_of(TRIAL_LENGTH))["summary"]["median_ms"])
        for what, change, seeds, most in (("the launcher", "bare", "1 0", 1), ("sampling", "sampled", "0 1", 5)):
            python = bench.changed_python(change, "peer.changed_launcher")
            made = bench.compare(f"{script_of(length)} --python {python} --seed {seeds} --repeats {5 * bench.repeats}")
            longer = bench.against(what, 100 * (1 / made.rows[0]["total_speedup"] - 1), "%", most=most)
            row(what, *(case["median_ms"] for case in made.cases), longer)
