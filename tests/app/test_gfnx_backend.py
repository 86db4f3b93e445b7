"""The real gfnx through the backend, and the preset that sets it beside the other two."""

import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

SMALL = "--hidden-dim 32 --n-hidden 1 --batch-size 16"


@pytest.fixture
def with_gfnx(gfnprof, gfnx_python):
    gfnprof.env |= {"GFNPROF_GFNX_PYTHON": str(gfnx_python), "GFNPROF_PYTHON": sys.executable}
    return gfnprof


def test_the_preset_has_the_three_libraries_take_turns_on_each_scenario(with_gfnx):
    flags = "--env bitseq_any_order --warmup-iters 2 --n-iterations 16 --json runs.json"
    with_gfnx.call(f"run --preset libraries {flags}")
    runs = json.loads((with_gfnx.home / "runs.json").read_text())["runs"]
    cases = [tuple(run["config"][key] for key in ("backend", "compile", "bitseq_n_modes")) for run in runs]
    libraries = [("native", "step"), ("torchgfn", "eager"), ("gfnx", "step")]
    assert cases == [(*library, modes) for library in libraries for modes in (2, 4)]
    assert [set(run["timed"]["transitions"]) for run in runs] == [{32 * 9}, {32 * 5}] * 3

    # Eight positions of two words: the others' heads have 17 and 16 outputs, and gfnx's 16 and 8.
    trunk = (8 + 1) * 256 + (256 + 1) * 256
    assert [run["parameters"] for run in runs[::2]] == [1 + trunk + 257 * outputs for outputs in (33, 33, 24)]
    run = runs[4]
    assert (run["machine"]["gfnx"], run["machine"]["jax"]) == ("0.0.1", "0.6.2")
    assert "torch" not in run["machine"]
    assert set(run["timed"]["rows"]) == {2 * 32 * 9}
    assert run["compiled"]["step"]
    assert run["compiled"]["seconds"] > 0
    events = [event["event"] for event in with_gfnx.events(run["id"])]
    assert events.index("prepared") < events.index("iteration")
    assert "compilation" not in events

    rows = json.loads(with_gfnx.call("compare runs.json --json -")[0])["comparisons"]
    assert len(rows) == 4
    for row in rows:
        assert row["paired"]
        assert "torchgfn" in row["baseline"]
        assert not any("modes" in option for option in row["options"])
        assert any("gfnx has no exit action" in warning for warning in row["warnings"]) == ("gfnx" in row["candidate"])


def test_it_learns_log_z_and_neither_resuming_nor_turns_change_a_bit(with_gfnx):
    case = f"run --backend gfnx {SMALL} --hypergrid-height 2 --warmup-iters 2 --n-iterations 300"
    whole, other = with_gfnx.runs(f"{case} --loss tb --seed 0 1 --lr 0.01 --profile")
    assert whole["turns"]
    assert whole["timed"]["loss"] != other["timed"]["loss"]
    # Both cells of each side of a 2×2 grid are in the outer band, so R is 0.6 everywhere.
    assert whole["quality"]["log_z"] == pytest.approx(math.log(4 * 0.6), abs=0.02)
    assert any("has no profile" in event.get("text", "") for event in with_gfnx.events(whole["id"]))

    # The run loses all that follows its checkpoint at iteration 200, as in a crash.
    command = f"{case} --lr 0.01 --run-id cut --checkpoint-period 200"
    with_gfnx.call(command)
    folder = with_gfnx.library / "cut"
    lines = (folder / "events.jsonl").read_text().splitlines(keepends=True)
    last = [number for number, line in enumerate(lines) if '"event":"iteration"' in line][250]
    (folder / "events.jsonl").write_text("".join(lines[:last]))
    (resumed,) = with_gfnx.runs(command)
    assert [resume["iteration"] for resume in resumed["resumes"]] == [200]
    assert resumed["timed"]["loss"] == whole["timed"]["loss"]


def test_one_thread_trains_on_no_more_than_one_core(build, gfnx_python, tmp_path):
    """The child is driven by hand, so that loading and compiling, which may use every core, stay out of the ratio."""
    config = {"env": "ising", "ising_size": 6, "ising_coupling": 0.44, "hidden_dim": 256, "n_hidden": 2, "threads": 1}
    config |= {"loss": "tb", "lr": 1e-3, "lr_logz": 0.1, "grad_clip": "off", "epsilon": 0, "seed": 0}
    config |= {"batch_size": 128, "warmup_iters": 0}
    command = ["sh", "-c", 'exec "$@" 3>&1 1>&2', "sh", gfnx_python, build / "python/gfnx_backend.py", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def seconds_after(**order):
            """Gives the child's processor time and the wall clock, once it has obeyed."""
            print(json.dumps(order), file=child.stdin, flush=True)
            assert any(json.loads(line)["event"] == "done" for line in child.stdout)
            fields = Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), time.monotonic()

        before = seconds_after(command="open", config=config, settings={}, group="")
        after = seconds_after(command="advance", first=0, count=15, warmup=False)
        cores = {frozenset(os.sched_getaffinity(int(task.name))) for task in Path(f"/proc/{child.pid}/task").iterdir()}
    assert 0 < after[0] - before[0] < after[1] - before[1] + 0.05
    # Only the calling thread is set free again after a turn.
    assert min(map(len, cores)) == 1


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--compile eager", "which is compile mode step"),
        ("--loss db", "only tb and log_variance"),
        ("--env line", "only hypergrid, ising and bitseq_any_order"),
        ("--device cuda", "only on the CPU"),
        ("--debug on", "no checks"),
        ("--replay-capacity 8", "no replay buffer"),
        ("--rollout-workers 2", "only the native backend"),
    ],
)
def test_what_it_lacks_is_skipped_with_the_reason(gfnprof, flags, reason):
    (run,) = gfnprof.runs(f"run --backend gfnx {flags}")
    assert run["status"] == "skipped"
    assert reason in run["reason"]


def test_without_its_python_it_says_how_to_get_one(gfnprof):
    command = f"run --backend gfnx --python {sys.executable}"
    said = "".join(gfnprof.call(command, status=1))
    assert "--python has no effect" in said
    assert "pads" not in said
    (run,) = gfnprof.runs(command, status=1)
    assert "there is no Python for gfnx" in run["reason"]
    assert "`gfnprof setup-python --backend gfnx`" in run["reason"]
    gfnprof.env["GFNPROF_GFNX_PYTHON"] = sys.executable
    (run,) = gfnprof.runs("run --backend gfnx", status=1)
    assert "has no module jax" in run["reason"]
    assert "`gfnprof setup-python --backend gfnx`" in run["reason"]
