"""Weights & Biases, always offline, and TensorBoard: the values are read back from their files."""

import json
import signal
import struct
import sys

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from wandb.proto.wandb_internal_pb2 import Record

from support.scripts import LOOP, run_script, write
from support.waiting import wait_until

SHORT = "run --device cpu --env bitseq_mlp --compile step --warmup-iters 2 --n-iterations 10 --eval-period 4"
BOTH = f"--wandb --wandb-mode offline --tensorboard 'my board' --python {sys.executable}"
# Stands in for Python, and counts its starts.
FAKE = """#!{python}
import os, sys, time
with open("tries", "a") as file:
    file.write("x")
tries = os.path.getsize("tries")
{fault}
os.execv({python!r}, [{python!r}, *sys.argv[1:]])
"""


def from_tensorboard(folder):
    events = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    return {tag: {each.step: each.value for each in events.Scalars(tag)} for tag in events.Tags()["scalars"]}


def wandb_records(path):
    """A LevelDB log after a header of 7 bytes: blocks of 32 KiB, whose pieces have a checksum, a length and a type."""
    data, position, record = path.read_bytes(), 7, b""
    while position < len(data):
        length, kind = struct.unpack_from("<4xHB", data, position)
        record += data[position + 7 : position + 7 + length]
        position += 7 + length
        if -position % 32768 < 7:
            position += -position % 32768
        if kind in (1, 4):  # Whole, or the last piece.
            yield Record.FromString(record)
            record = b""


def from_wandb(gfnprof):
    """Each run's first record and its series, by name."""
    found = {}
    for path in gfnprof.home.glob(".local/share/gfnprof/wandb/offline-run-*/*.wandb"):
        series = {}
        for record in wandb_records(path):
            if record.HasField("run"):
                found.setdefault(record.run.display_name, (record.run, series))
            for item in record.history.item:
                key = item.key or "/".join(item.nested_key)
                series.setdefault(key, {})[record.history.step.num] = json.loads(item.value_json)
    return found


def assert_has(series, run):
    warmup = len(run["warmup"]["ms"])
    expected = {
        "loss": dict(enumerate(run["warmup"]["loss"] + run["timed"]["loss"], 1)),
        "warmup/ms": dict(enumerate(run["warmup"]["ms"], 1)),
        "timed/ms": dict(enumerate(run["timed"]["ms"], warmup + 1)),
        "timed/backward_ms": dict(enumerate(run["timed"]["phases"]["backward"], warmup + 1)),
        "quality/l1": {each["iteration"]: each["l1"] for each in run["quality"]["history"]},
    }
    for tag, values in expected.items():
        assert values
        assert series[tag] == pytest.approx(values, rel=1e-6), tag


def with_fault(gfnprof, fault):
    path = gfnprof.home / "python"
    path.write_text(FAKE.format(python=sys.executable, fault=fault))
    path.chmod(0o755)
    return f"{SHORT} --tensorboard board --python {path} --json -"


def test_a_sweep_reaches_both_trackers_silently(gfnprof):
    out, errors = gfnprof.call(f"{SHORT} --loss tb modified_db db {BOTH} --wandb-project study --json runs.json")
    assert errors == ""
    assert "wandb" not in out
    runs = [run for run in gfnprof.runs("export runs.json") if run["status"] == "completed"]
    sent = from_wandb(gfnprof)
    assert sent.keys() == {run["id"] for run in runs}
    assert runs[0]["turns"] == runs[1]["turns"] != []
    for run in runs:
        start, series = sent[run["id"]]
        assert (start.project, start.run_group) == ("study", run["settings"]["sweep"])
        assert {item.key: json.loads(item.value_json) for item in start.config.update}.items() >= run["config"].items()
        assert_has(series, run)
        board = from_tensorboard(gfnprof.home / "my board" / run["id"])
        assert_has(board, run)
        assert board["summary/median_ms"] == {12: pytest.approx(run["summary"]["median_ms"])}


def test_a_script_is_tracked_like_any_case(gfnprof):
    write(gfnprof, LOOP)
    run = run_script(gfnprof, "--tensorboard board")
    board = from_tensorboard(gfnprof.home / "board" / run["id"])
    assert board["loss"] == {number: number for number in range(1, 7)}
    assert list(board["timed/other_ms"].values()) == pytest.approx(run["timed"]["phases"]["other"])


def test_nothing_is_sent_unless_asked_for_and_a_result_file_can_be_sent_later(gfnprof):
    gfnprof.call(f"{SHORT} --python {sys.executable} --json runs.json")
    assert from_wandb(gfnprof) == {}
    (run,) = gfnprof.runs("export runs.json")
    assert "send needs --wandb or --tensorboard" in gfnprof.call("send runs.json", status=2)[1]
    assert "to Weights & Biases: " in gfnprof.call(f"send runs.json {BOTH} --library elsewhere")[1]
    gfnprof.call(f"send {run['id']} --tensorboard 'my board' --python {sys.executable}")
    assert_has(from_wandb(gfnprof)[run["id"]][1], run)
    assert_has(from_tensorboard(gfnprof.home / "my board" / run["id"]), run)
    assert len(list((gfnprof.home / "my board" / run["id"]).iterdir())) == 1


def test_values_arrive_while_the_run_goes_on_and_match_it_after_a_resume(gfnprof):
    command = f"{SHORT.replace('iterations 10', 'iterations 300')} --env-cost-us 100"
    command += f" --run-id a --tensorboard board --python {sys.executable}"
    with gfnprof.start(f"{command} --checkpoint-period 40") as process:
        try:
            wait_until(lambda: len(gfnprof.events("a")) > 70)
            process.send_signal(signal.SIGSTOP)
            wait_until(
                lambda: (gfnprof.home / "board/a").exists() and "loss" in from_tensorboard(gfnprof.home / "board/a")
            )
            assert gfnprof.runs("list")[0]["status"] == "running"
        finally:
            process.kill()
    (run,) = gfnprof.runs(command)
    assert run["resumes"]
    assert_has(from_tensorboard(gfnprof.home / "board/a"), run)


def test_a_failure_is_tried_again(gfnprof):
    out, errors = gfnprof.call(with_fault(gfnprof, "if tries < 3: sys.exit('the disk hiccuped')"))
    (run,) = json.loads(out)["runs"]
    assert "warning" not in errors
    assert (gfnprof.home / "tries").read_text() == "xxx"
    assert_has(from_tensorboard(gfnprof.home / "board" / run["id"]), run)


@pytest.mark.parametrize(
    ("fault", "flags", "cause", "tries"),
    [
        ("sys.exit('the server said no')", "", "the server said no", 4),
        ("time.sleep(600)", "--tracker-timeout 1", "it was silent for 1 s", 4),
        ("sys.argv.insert(1, '-S')", "", "has no module tensorboard", 1),
    ],
)
def test_a_tracker_that_keeps_failing_is_given_up_and_the_run_is_whole(gfnprof, fault, flags, cause, tries):
    out, errors = gfnprof.call(f"{with_fault(gfnprof, fault)} {flags}")
    (run,) = json.loads(out)["runs"]
    assert run["status"] == "completed"
    assert gfnprof.runs(f"export {run['id']}") == [run]
    assert f"warning: Could not send all of {run['id']} to TensorBoard" in errors
    assert cause in errors
    assert len((gfnprof.home / "tries").read_text()) == tries
