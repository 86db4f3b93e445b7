"""Journals that are damaged, odd or very wide, and writers on other hosts."""

import json
import math
import os
import resource
import shutil
import signal
import time

import pytest

from support.client import record
from support.journals import FINISHED, iteration, lines_of, write_run
from support.waiting import wait_until

LINE = "run --device cpu --env line --deterministic --warmup-iters 3 --n-iterations 17 --checkpoint-period 8"


def within_200_mb():
    resource.setrlimit(resource.RLIMIT_DATA, (200_000_000,) * 2)


def test_numbers_that_only_python_writes_are_unknown(gfnprof):
    events = [iteration(loss=loss) for loss in (1, math.nan, math.inf, -math.inf, 2)]
    write_run(gfnprof, "a", events, config={"name": 'NaN "NaN\\', "clip": math.inf})
    (run,) = gfnprof.runs("export a")
    assert (run["timed"]["loss"], run["unread_lines"]) == ([1, None, None, None, 2], None)
    assert run["config"] == {"name": 'NaN "NaN\\', "clip": "Infinity"}
    run["timed"]["loss"][1] = math.nan
    (gfnprof.home / "a.json").write_text(json.dumps({"format": "gfnprof", "version": 1, "runs": [run]}))
    assert gfnprof.runs("export a.json --library none")[0]["timed"]["loss"] == [1, None, None, None, 2]


@pytest.mark.parametrize(
    ("damage", "kept", "cause"),
    [
        (b"Epoch 3: loss 0.1\n", [], "not valid JSON"),
        (lines_of([iteration(math.nan)]), [], "ms should be a time"),
        (lines_of([iteration(loss="high")]), [], "loss should be a number"),
        (b'{"event":"itera' + bytes(4096) + b's":2}\n', [], "zero bytes"),
        (lines_of([iteration(2)])[:-1] + bytes(4096) + lines_of([iteration(3)]), [2, 3], "zero bytes"),
    ],
)
def test_all_that_is_sound_is_kept_and_the_rest_is_named(gfnprof, damage, kept, cause):
    write_run(gfnprof, "a", [iteration(1), damage, iteration(4)])
    write_run(gfnprof, "b", [iteration(1)])
    (run,) = gfnprof.runs("export a")
    assert (run["status"], run["timed"]["ms"]) == ("completed", [1, *kept, 4])
    assert (run["unread_lines"]["count"], run["unread_lines"]["line"]) == (1, 3)
    gfnprof.call("export a --out a.zip")
    gfnprof.call("import a.zip --library other")
    for command in ("list", "list", "compare a b", "export a --out a.csv", "list --library other"):
        said = "".join(gfnprof.call(command))
        assert "Left out line 3 of its journal" in said
        assert cause in said


def test_the_end_of_a_journal(gfnprof):
    write_run(gfnprof, "a", [iteration()], [lines_of([FINISHED])[:-1]])
    write_run(gfnprof, "b", [iteration()], [FINISHED, iteration(), iteration()])
    write_run(gfnprof, "c", [iteration()], [bytes(100)], locked=True)
    runs = gfnprof.runs("export a b c")
    assert [(run["status"], run["timed"]["ms"]) for run in runs] == [("completed", [1])] * 2 + [("interrupted", [1])]
    assert [run["unread_lines"] and run["unread_lines"]["count"] for run in runs] == [None, 2, 1]


@pytest.mark.parametrize(("zeroed", "back_to"), [(19, 16), (10, 0)])
def test_a_run_with_zero_bytes_resumes_from_before_them(gfnprof, zeroed, back_to):
    (whole,) = gfnprof.runs(f"{LINE} --run-id a")
    journal = gfnprof.library / "a/events.jsonl"
    lines = journal.read_bytes().splitlines(keepends=True)
    places = [index for index, line in enumerate(lines) if line.startswith(b'{"event":"iteration"')]
    lines[places[zeroed - 1]] = bytes(len(lines[places[zeroed - 1]]))
    journal.write_bytes(b"".join(lines[:-1]))
    out, errors = gfnprof.call(f"{LINE} --run-id a --json -")
    assert "zero bytes" in errors
    (run,) = json.loads(out)["runs"]
    assert (run["resumes"][0]["iteration"], run["unread_lines"]) == (back_to, None)
    assert run["timed"]["loss"] == whole["timed"]["loss"]
    assert gfnprof.runs("export a") == [run]


def test_a_new_phase_name_in_each_iteration_takes_little_memory_and_is_kept(gfnprof):
    events = [iteration(2, phases={"all": 1, f"step {index}": index / 15_000}) for index in range(15_000)]
    write_run(gfnprof, "a", events)
    assert gfnprof.runs("list", preexec_fn=within_200_mb)[0]["summary"]["iterations"] == 15_000
    gfnprof.call("export a --out a.json")
    gfnprof.call("import a.json --library other")
    imported = map(json.loads, (gfnprof.home / "other/a/events.jsonl").read_text().splitlines())
    assert [event["phases"] for event in imported if "phases" in event] == [event["phases"] for event in events]
    gfnprof.call("export a --figure phases --data phases.csv")
    assert (gfnprof.home / "phases.csv").read_text().count("\n") == 1 + 12


def test_what_is_exported_can_be_opened_however_wide(gfnprof):
    names = {f"key {index}": index for index in range(10_050)}
    halves = [dict(list(names.items())[start::2]) for start in (0, 1)]
    described = [{"event": "described", "config": half} for half in halves]
    write_run(gfnprof, "a", described + [iteration(1e9, phases=half) for half in halves])
    for file in ("a.json", "a.zip"):
        gfnprof.call(f"export a --out {file}")
        (run,) = gfnprof.runs(f"export {file} --library none")
        assert run["config"].items() > names.items()
        assert run["timed"]["phases"]["key 10049"] == [None, 10_049]


def test_a_saved_sweep_can_be_opened_however_long(gfnprof):
    seeds = " ".join(str(10**7 + index) for index in range(70_000))
    gfnprof.call(f"run --seed {seeds} --save-config a.json")
    assert "70,000 runs" in gfnprof.call("run --config a.json --save-config b.json")[1]


def test_a_run_that_does_not_fit_in_memory_hides_no_other(gfnprof):
    write_run(gfnprof, "a", [lines_of([{"event": "remark", "text": "x" * 50_000}]) * 5000])
    write_run(gfnprof, "b", [iteration()])
    large, small = gfnprof.runs("list", status=1, preexec_fn=within_200_mb)
    assert (large["damaged"], small["status"]) == (True, "completed")
    assert "not enough memory" in large["reason"]


def test_a_run_on_a_host_whose_locks_are_unseen_is_left_alone(gfnprof):
    gfnprof.call(f"{LINE} --run-id a")
    journal = gfnprof.library / "a/events.jsonl"
    started, *events, _ = gfnprof.events("a")
    started["machine"]["host"] = "another-node"
    journal.write_bytes(lines_of([started, *events]))
    script, _ = gfnprof.call(f"{LINE} --run-id a --slurm --dry-run", status=2)
    assert (script, gfnprof.runs("list")[0]["status"]) == ("", "running")
    assert "running in another process" in gfnprof.call(f"{LINE} --run-id a", status=2)[1]
    assert "while it is running" in gfnprof.call("delete a", status=1)[1]
    assert journal.read_bytes() == lines_of([started, *events])

    os.utime(journal, (time.time() - 61,) * 2)
    assert gfnprof.runs("list")[0]["status"] == "interrupted"
    assert gfnprof.runs(f"{LINE} --run-id a")[0]["status"] == "completed"


def test_both_writers_show_that_they_live_during_a_long_iteration(gfnprof):
    with (
        gfnprof.start("run --device cpu --env line --env-cost-us 100000 --batch-size 320 --run-id a") as process,
        record(gfnprof),
    ):
        try:
            wait_until(lambda: any(event["event"] == "evaluation" for event in gfnprof.events("a")))
            journals = list(gfnprof.library.glob("*/events.jsonl"))
            for journal in journals:
                os.utime(journal, (0, 0))
            wait_until(lambda: sum(journal.stat().st_mtime > 0 for journal in journals) == 2, 30)
        finally:
            process.kill()


def test_a_writer_whose_run_was_taken_over_appends_nothing(gfnprof):
    with gfnprof.start(f"{LINE.replace('17', '20000')} --run-id a") as process:
        wait_until(lambda: len(gfnprof.events("a")) > 10)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        with (gfnprof.library / "a/events.jsonl").open("ab") as journal:
            journal.write(lines_of([{"event": "resumed", "iteration": 0}]))
        process.send_signal(signal.SIGCONT)
        assert "Another process has written to" in process.communicate()[1]
    assert gfnprof.events("a")[-1]["event"] == "resumed"


@pytest.mark.parametrize("top", ["runs", "été 実験"])
def test_a_bundle_that_was_unpacked_and_zipped_again_is_the_same(gfnprof, top):
    (run,) = gfnprof.runs(f"{LINE} --profile --run-id a")
    gfnprof.call("export a --out a.zip")
    unpacked = gfnprof.home / "unpacked"
    shutil.unpack_archive(gfnprof.home / "a.zip", unpacked / top)
    (unpacked / "__MACOSX" / top).mkdir(parents=True)
    for extra in (f"__MACOSX/{top}/._runs.json", f"{top}/.DS_Store"):
        (unpacked / extra).write_bytes(b"\0\5\26\7")
    shutil.make_archive(gfnprof.home / "b", "zip", unpacked)
    gfnprof.call("import b.zip --library other")
    assert gfnprof.runs("export a --library other") == [run]
    trace = "a/" + run["profile"]["traces"][0]["file"]
    assert (gfnprof.home / "other" / trace).read_bytes() == (gfnprof.library / trace).read_bytes()

    shutil.copytree(unpacked / top, unpacked / "second")
    shutil.make_archive(gfnprof.home / "c", "zip", unpacked)
    assert "several bundles" in gfnprof.call("import c.zip", status=1)[1]
