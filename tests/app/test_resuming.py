"""Run ids and checkpoints."""

import json
import os
import random
import signal
import sys
import time

import pytest
from safetensors import safe_open

from support.waiting import wait_until

SMALL = "--batch-size 6 --diffusion-num-steps 5 --bitseq-dropout 0.3 --ring-embedding-dim 16 --hidden-dim 32"
LINE = "run --device cpu --env line --deterministic --warmup-iters 3 --n-iterations 17 --checkpoint-period 8"


def training_of(run):
    """All that must not depend on whether it was resumed."""
    series = [run[part][key] for part in ("warmup", "timed") for key in ("loss", "transitions")]
    history = [(each["iteration"], each["log_z"], each["l1"]) for each in run["quality"].get("history", [])]
    return run["status"], series, history, run["samples"]


def cut_off(gfnprof, run_id, iterations):
    """Leaves the journal as a kill after so many iterations would, in the middle of a line."""
    journal = gfnprof.library / run_id / "events.jsonl"
    lines = journal.read_bytes().splitlines(keepends=True)
    last = [index for index, line in enumerate(lines) if line.startswith(b'{"event":"iteration"')][iterations - 1]
    journal.write_bytes(b"".join(lines[: last + 1]) + b'{"event":"itera')


def checkpoints(gfnprof, run_id):
    return sorted(path.name.split(".")[0] for path in (gfnprof.library / run_id).glob("checkpoint-*.safetensors"))


def test_every_workload_and_mode_resumes_bit_for_bit(gfnprof):
    command = f"{LINE.replace('line', 'all')} {SMALL} --loss tb subtb --compile eager both step --run-id a"
    whole = gfnprof.runs(command)
    made = [run["id"] for run in whole if run["status"] == "completed"]
    assert len(made) == 56
    for run_id in made:
        cut_off(gfnprof, run_id, 18)
    resumed = gfnprof.runs(command)
    assert list(map(training_of, resumed)) == list(map(training_of, whole))
    assert {run["resumes"][0]["iteration"] for run in resumed if run["id"] in made} == {16}
    assert gfnprof.runs("export " + " ".join(run["id"] for run in resumed)) == resumed


def test_replay_resumes_bit_for_bit_and_is_a_phase(gfnprof):
    cases = "--env hypergrid bitseq_recurrent diffusion --loss log_variance fm --compile all --turns off"
    command = f"{LINE.replace('--env line', cases)} {SMALL} --replay-capacity 40 --replay-batch-size 5 --run-id a"
    whole = gfnprof.runs(command)
    made = [run for run in whole if run["status"] == "completed"]
    assert len(made) == 20
    for run in made:
        assert list(run["timed"]["phases"]) == ["sample", "replay", "loss", "backward", "optimizer"]
        cut_off(gfnprof, run["id"], 18)
    resumed = gfnprof.runs(command)
    assert list(map(training_of, resumed)) == list(map(training_of, whole))
    assert {run["resumes"][0]["iteration"] for run in resumed if run["status"] == "completed"} == {16}


def test_priming_a_turn_leaves_the_replay_buffer_alone(gfnprof):
    command = f"run --device cpu {SMALL} --compile eager step --replay-capacity 20 --warmup-iters 2 --n-iterations 40"
    alone, in_turns = (gfnprof.runs(f"{command} --turns {turns}") for turns in ("off", "on"))
    assert [run["timed"]["loss"] for run in in_turns] == [run["timed"]["loss"] for run in alone]


@pytest.mark.parametrize("how", ["--isolate", "--rollout-workers 2", f"--backend torchgfn --python {sys.executable}"])
def test_the_warm_up_after_a_resume_stays_out_of_the_summary(gfnprof, how):
    (whole,) = gfnprof.runs(f"{LINE} {how} --run-id a")
    cut_off(gfnprof, "a", 18)
    (run,) = gfnprof.runs(f"{LINE} {how} --run-id a")
    assert training_of(run) == training_of(whole)
    (resume,) = run["resumes"]
    assert (resume["iteration"], len(resume["warmup_ms"])) == (16, 3)
    assert run["timed"]["ms"][:13] == whole["timed"]["ms"][:13]
    assert run["summary"]["iterations"] == 17
    assert run["summary"]["elapsed_s"] == pytest.approx(sum(run["timed"]["ms"]) / 1000)
    assert run["quality"]["seconds"] == pytest.approx(sum(run["warmup"]["ms"] + run["timed"]["ms"]) / 1000)


def test_a_sweep_that_is_killed_again_and_again_ends_as_if_it_never_was(gfnprof):
    command = "run --device cpu --env line bitseq_mlp --compile step --deterministic --n-iterations 4000"
    whole = gfnprof.runs(command)
    command += " --run-id sweep --checkpoint-period 100"
    draws = random.Random(0)

    def iterations():
        return sum(path.read_bytes().count(b'"event":"iteration"') for path in gfnprof.library.glob("sweep-*/*.jsonl"))

    kills = 0
    while True:
        before = iterations()
        with gfnprof.start(command) as process:
            wait_until(lambda: iterations() != before or process.poll() is not None)  # noqa: B023
            time.sleep(draws.uniform(0, 0.25))
            process.kill()
        if process.returncode == 0:
            break
        assert process.returncode == -signal.SIGKILL
        kills += 1
    resumed = gfnprof.runs(command)
    assert kills > 2
    assert any(each["iteration"] > 0 for run in resumed for each in run["resumes"])
    assert list(map(training_of, resumed)) == list(map(training_of, whole))


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-1], lambda data: b"", lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]]
)
def test_a_damaged_checkpoint_falls_back_to_the_one_before(gfnprof, damage):
    command = f"{LINE} --run-id a"
    (whole,) = gfnprof.runs(command)
    assert checkpoints(gfnprof, "a") == ["checkpoint-16", "checkpoint-20"]
    for damaged, back_to in (([20], 16), ([20, 16], 0)):
        cut_off(gfnprof, "a", len([event for event in gfnprof.events("a") if event["event"] == "iteration"]))
        for iteration in damaged:
            path = gfnprof.library / "a" / f"checkpoint-{iteration}.safetensors"
            path.write_bytes(damage(path.read_bytes()))
        out, errors = gfnprof.call(f"{command} --json -")
        assert "checkpoint-20.safetensors: it is cut off or damaged" in errors
        (run,) = json.loads(out)["runs"]
        assert run["resumes"][-1]["iteration"] == back_to
        assert training_of(run) == training_of(whole)


def test_a_checkpoint_is_a_safetensors_file_with_weights_and_optimiser(gfnprof):
    (run,) = gfnprof.runs(f"{LINE} --compile step --run-id a")
    with safe_open(gfnprof.library / "a/checkpoint-20.safetensors", "np") as file:
        assert json.loads(file.metadata()["config"]) == run["config"]
        assert file.get_tensor("log_z") == pytest.approx([run["quality"]["log_z"]])
        assert file.get_tensor("adam.step.log_z") == 20
        assert file.get_tensor("adam.exp_avg.pf.trunk.0.weight").shape == (64, 2)


def test_a_stopped_run_loses_no_iteration_and_resumes_by_its_id_alone(gfnprof):
    command = "run --device cpu --env line --deterministic --warmup-iters 2 --n-iterations 400"
    with gfnprof.start(f"{command} --json -") as process:
        journal = wait_until(lambda: next(gfnprof.library.glob("*/events.jsonl"), None))
        run_id = journal.parent.name
        wait_until(lambda: len(gfnprof.events(run_id)) > 20)
        process.send_signal(signal.SIGSTOP)
        _, errors = gfnprof.call(f"run --run-id {run_id}", status=2)
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        (stopped,) = json.loads(process.communicate()[0])["runs"]
    assert "is running in another process" in errors
    (run,) = gfnprof.runs(f"run --run-id {run_id}")
    assert run["resumes"][0]["iteration"] == 2 + len(stopped["timed"]["ms"]) < 402
    (whole,) = gfnprof.runs(command)
    assert training_of(run) == training_of(whole)
    assert [each["status"] for each in gfnprof.runs("list")] == ["completed"] * 2


def test_a_sweep_resumes_at_its_unfinished_cases_and_refuses_other_options(gfnprof):
    command = f"{LINE} --loss tb db subtb --run-id 'my sweep'"
    first = gfnprof.runs(command)
    assert [run["id"] for run in first] == ["my sweep-1", "my sweep-2", "my sweep-3"]
    cut_off(gfnprof, "my sweep-2", 17)
    gfnprof.call("delete 'my sweep-3'")
    for other, cause in (
        (" --seed 1", "--seed 0, not 1"),
        (" --repeats 2", "3 runs, not 6"),
        (" --lr-logf 1", "0.001"),
    ):
        assert cause in gfnprof.call(command + other, status=2)[1]
    assert "--loss subtb, not modified_db" in gfnprof.call(command.replace("subtb", "modified_db"), status=2)[1]
    second = gfnprof.runs("run --run-id 'my sweep'")
    assert second[0] == first[0]
    assert [len(run["resumes"]) for run in second] == [0, 1, 0]
    assert list(map(training_of, second)) == list(map(training_of, first))


def test_starting_afresh_keeps_the_earlier_run_in_the_bin(gfnprof):
    (first,) = gfnprof.runs(f"{LINE} --run-id a")
    (second,) = gfnprof.runs(f"{LINE} --run-id a --do-not-load-checkpoint")
    assert second["timed"]["ms"] != first["timed"]["ms"]
    assert training_of(second) == training_of(first)
    assert gfnprof.runs("run --run-id a") == [second]
    assert gfnprof.runs(f"export a --library {gfnprof.library}/.deleted") == [first]


def test_timings_from_two_machines_are_labelled(gfnprof):
    gfnprof.runs(f"{LINE} --run-id a --compile eager step")
    cut_off(gfnprof, "a-2", 18)
    journal = gfnprof.library / "a-2/events.jsonl"
    journal.write_text(journal.read_text().replace('"host":"', '"host":"other-', 1))
    assert "is running in another process" in gfnprof.call("run --run-id a", status=2)[1]
    os.utime(journal, (time.time() - 120,) * 2)
    _, run = gfnprof.runs("run --run-id a")
    assert run["machine"]["partly_timed_on"] == "host other-" + run["machine"]["host"]
    assert run["versus_eager"] is None
    assert "partly timed with host other-" in gfnprof.call("compare a-1 a-2")[0]


@pytest.mark.parametrize("name", ["../x", ".hidden", "a/b", "x" * 121])
def test_an_id_that_cannot_name_a_folder_is_refused(gfnprof, name):
    assert "It names a folder" in gfnprof.call(f"{LINE} --run-id {name}", status=2)[1]


def test_torchgfn_resumes_where_it_was_stopped_and_loses_nothing_if_it_cannot_start(gfnprof):
    command = f"run --run-id a --python {sys.executable}"
    with gfnprof.start(f"{command} --backend torchgfn --env line --warmup-iters 0 --n-iterations 300") as process:
        wait_until(lambda: len(gfnprof.events("a")) > 15, 120)
        process.terminate()
    (stopped,) = gfnprof.runs("export a")
    assert "there is no Python" in gfnprof.call("run --run-id a", status=1)[1]
    assert gfnprof.runs("export a") == [stopped]
    (run,) = gfnprof.runs(command)
    assert 10 < run["resumes"][0]["iteration"] == len(stopped["timed"]["ms"]) < 300


def test_a_finished_id_says_so_and_can_be_test_run(gfnprof):
    gfnprof.call("run --run-id a --env line --compile step --n-iterations 2")
    assert "had already finished" in gfnprof.call("run --run-id a --profile")[1]
    assert gfnprof.runs("run --run-id a --test-run")[0]["config"]["env"] == "line"


def test_the_peak_memory_is_that_of_all_processes(gfnprof):
    events = [
        {"event": "started", "format": "gfnprof-events", "version": 1},
        {"event": "iteration", "ms": 1},
        {"event": "finished", "status": "stopped", "peak_rss_mb": 200},
        {"event": "resumed", "iteration": 1},
        {"event": "finished", "status": "completed", "peak_rss_mb": 100},
    ]
    (gfnprof.library / "a").mkdir(parents=True)
    (gfnprof.library / "a/events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    assert gfnprof.runs("export a")[0]["summary"]["peak_rss_mb"] == 200
