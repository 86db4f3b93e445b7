"""Cases that take turns, in real processes."""

import json
import os
import signal
import statistics
import sys

import pytest

from support.waiting import wait_until

PAIR = "run --device cpu --env line --compile eager step --warmup-iters 3 --n-iterations 40"
# Stands in for Python. With loss tb, a grandchild that has left the session writes down the time without a pause.
FAKE = """#!{python}
import json, os, subprocess, sys, time
config = json.loads(sys.stdin.readline())["config"]
def send(**event):
    os.write(3, json.dumps(event).encode() + b"\\n")
if config["loss"] == "tb":
    spin = "import time\\nwith open('ticks', 'w', buffering=1) as f:\\n while True: print(time.monotonic(), file=f)"
    subprocess.Popen([sys.executable, "-c", spin], start_new_session=True)
    while not os.path.exists("ticks"):
        time.sleep(0.01)
send(event="done")
for order in map(json.loads, sys.stdin):
    for index in range(order.get("count", 0)):
        time.sleep(0.03)
        start = time.monotonic()
        time.sleep(0.02)
        print(start, time.monotonic(), *os.sched_getaffinity(0), file=open(config["loss"], "a"))
        send(event="iteration", ms=20, loss=1)
    send(event="done")
"""
# Finishes loading only once the other child has begun to.
LOADING = """#!{python}
import json, os, sys, time
def note(word):
    with open("steps", "a") as steps:
        steps.write(word + " ")
for order in map(json.loads, sys.stdin):
    note(order["command"])
    while open("steps").read().split().count("load") < 2:
        time.sleep(0.01)
    time.sleep(0.1)
    note(order["command"] + "ed")
    os.write(3, b'{{"event": "iteration", "ms": 1, "loss": 1}}\\n' * order.get("count", 0) + b'{{"event": "done"}}\\n')
"""


def training_of(run):
    return [run[part][key] for part in ("warmup", "timed") for key in ("loss", "transitions")], run["quality"]["l1"]


def comparisons(gfnprof, runs):
    out, _ = gfnprof.call("compare --json - " + " ".join(run["id"] for run in runs))
    return json.loads(out)["comparisons"]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_children_load_side_by_side_and_are_set_up_one_at_a_time(gfnprof):
    python = gfnprof.home / "python"
    python.write_text(LOADING.format(python=sys.executable))
    python.chmod(0o755)
    flags = f"--backend torchgfn --loss tb db --warmup-iters 0 --n-iterations 1 --python {python}"
    gfnprof.call(f"run {flags} --child-timeout 20")
    steps = (gfnprof.home / "steps").read_text().split()
    assert steps[:8] == ["load", "load", "loaded", "loaded", "open", "opened", "open", "opened"]


def test_each_case_of_a_group_names_the_module_that_its_python_lacks(gfnprof):
    python = gfnprof.home / "python"
    python.write_text(f'#!/bin/sh\nexec {sys.executable} -S "$@"\n')
    python.chmod(0o755)
    runs = gfnprof.runs(f"run --backend torchgfn --loss tb db --python {python}", status=1)
    assert ["has no module torch" in run["reason"] for run in runs] == [True, True]


def iterations_in(gfnprof, run_id):
    return sum(event["event"] == "iteration" for event in gfnprof.events(run_id))


@pytest.mark.parametrize(
    "cases",
    [
        "--env all --loss tb subtb --compile eager both step --batch-size 6 --hidden-dim 32 --bitseq-dropout 0.3",
        "--env hypergrid --hypergrid-height 8 --rollout-workers 0 2",
        f"--env line --backend native torchgfn --python {sys.executable}",
    ],
)
def test_losses_are_the_same_with_turns_on_and_off(gfnprof, cases):
    command = f"run --device cpu --warmup-iters 2 --n-iterations 6 {cases}"
    in_turns, apart = gfnprof.runs(command), gfnprof.runs(command + " --turns off")
    assert list(map(training_of, in_turns)) == list(map(training_of, apart))
    for runs, paired in ((in_turns, True), (apart, False)):
        assert {row["paired"] for row in comparisons(gfnprof, runs)} == {paired}


def test_a_waiting_case_and_all_its_descendants_are_frozen(gfnprof):
    python = gfnprof.home / "python"
    python.write_text(FAKE.format(python=sys.executable))
    python.chmod(0o755)
    flags = "--device cpu --loss tb db --warmup-iters 1 --n-iterations 8 --checkpoint-period 0"
    gfnprof.runs(f"run --backend torchgfn --python {python} {flags}")
    ticks = list(map(float, (gfnprof.home / "ticks").read_text().split("\n")[:-1]))
    turns = {loss: [line.split() for line in (gfnprof.home / loss).read_text().splitlines()] for loss in ("tb", "db")}

    def ticks_in(loss):
        return sum(float(start) < tick < float(end) for start, end, *_ in turns[loss] for tick in ticks)

    assert ticks_in("tb") > 0
    assert ticks_in("db") == 0
    (cores,) = {tuple(turn[2:]) for timed in turns.values() for turn in timed[1:]}
    assert len(cores) == 1


def test_one_repeat_gives_a_verdict_that_the_list_and_an_export_agree_with(gfnprof):
    out, _ = gfnprof.call(f"{PAIR} --json runs.json")
    runs = json.loads((gfnprof.home / "runs.json").read_text())["runs"]
    (row,) = comparisons(gfnprof, runs)
    assert row["ci_low"] < row["speedup"] < row["ci_high"]
    assert row["total_ci_low"] < row["total_speedup"] < row["total_ci_high"]
    assert row["total_speedup"] == pytest.approx(sum(runs[0]["timed"]["ms"]) / sum(runs[1]["timed"]["ms"]))
    assert row["sentence"] in out
    assert json.loads(gfnprof.call("compare runs.json --json -")[0])["comparisons"] == [row]
    gfnprof.runs(PAIR)
    for _ in range(2):  # The second list comes from the index.
        assert gfnprof.runs("list")[1]["versus_eager"]["speedup"] == pytest.approx(row["speedup"])


def test_automatic_repeats_have_ids_and_are_not_run_twice(gfnprof):
    command = f"{PAIR} --repeats auto --precision 1000 --run-id a"
    runs = gfnprof.runs(command)
    assert [run["id"] for run in runs] == ["a-1", "a-2", "a-1-r2", "a-2-r2", "a-1-r3", "a-2-r3"]
    assert [run["timed"] for run in gfnprof.runs(command)] == [run["timed"] for run in runs]


def test_automatic_repeats_say_so_when_time_is_up(gfnprof):
    _, errors = gfnprof.call(f"{PAIR} --repeats auto --precision 0.001 --max-seconds 8")
    assert "--max-seconds gives more" in errors


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_group_resumes_as_a_group(gfnprof, number):
    command = f"{PAIR.replace('40', '1500')} --deterministic --checkpoint-period 100"
    whole = gfnprof.runs(command + " --turns off")
    with gfnprof.start(command + " --run-id a") as process:
        try:
            wait_until(lambda: iterations_in(gfnprof, "a-1") > 250, 120)
            process.send_signal(number)
            process.communicate(timeout=60)
        finally:
            process.kill()
    ended = gfnprof.runs("export a-1 a-2")
    assert [run["status"] for run in ended] == ["stopped" if number == signal.SIGINT else "interrupted"] * 2
    resumed = gfnprof.runs(command + " --run-id a")
    assert list(map(training_of, resumed)) == list(map(training_of, whole))
    assert [len(run["resumes"]) for run in resumed] == [1, 1]
    assert comparisons(gfnprof, resumed)[0]["paired"]


def processes_with(gfnprof, word):
    """Those of this test's gfnprof, which has a home of its own, that have the word in their command line."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            if os.readlink(f"/proc/{pid}/cwd") == str(gfnprof.home):  # noqa: PTH115
                with open(f"/proc/{pid}/cmdline") as file:  # noqa: PTH123
                    found += [int(pid)] * (word in file.read())
        except OSError:
            continue
    return found


def test_no_frozen_case_outlives_a_killed_gfnprof(gfnprof):
    with gfnprof.start(f"{PAIR.replace('40', '1000000')} --run-id a") as process:
        try:
            wait_until(lambda: iterations_in(gfnprof, "a-2") > 20, 120)
            assert len(processes_with(gfnprof, "serve-case")) >= 2
        finally:
            process.kill()
    wait_until(lambda: not processes_with(gfnprof, "serve-case"), 5)


def test_a_signal_to_every_process_of_a_group_leaves_checkpoints(gfnprof):
    """A cluster ends a job so, and a frozen process gets its signal only once it is thawed."""
    with gfnprof.start(f"{PAIR.replace('40', '1000000')} --run-id a") as process:
        try:
            wait_until(lambda: iterations_in(gfnprof, "a-2") > 20, 120)
            for pid in [process.pid, *processes_with(gfnprof, "serve-case")]:
                os.kill(pid, signal.SIGTERM)
            process.communicate(timeout=60)
        finally:
            process.kill()
    for run in gfnprof.runs("export a-1 a-2"):
        made = len(run["warmup"]["ms"]) + len(run["timed"]["ms"])
        assert run["status"] == "stopped"
        assert (gfnprof.library / run["id"] / f"checkpoint-{made}.safetensors").exists()


@pytest.mark.parametrize("how", ["", f"--backend torchgfn --python {sys.executable}"])
def test_the_profile_goes_on_from_the_timed_state_and_changes_no_result(gfnprof, how):
    """Trajectories lengthen as the policy learns, and each step of one calls the same operators again."""
    case = f"run --device cpu --hypergrid-height 16 --hidden-dim 32 --warmup-iters 0 --n-iterations 150 {how}"
    schedule = "--profile --profile-skip-first-steps 0 --profile-wait-steps 0 --profile-warmup-steps 1"
    (plain,) = gfnprof.runs(f"{case} --run-id plain")
    (timed,) = gfnprof.runs(f"{case} {schedule} --run-id timed")
    (seeded,) = gfnprof.runs(f"{case} {schedule} --profile-from seed")
    assert training_of(timed) == training_of(seeded) == training_of(plain)
    assert [len(list((gfnprof.library / name).glob("checkpoint-150.*"))) for name in ("plain", "timed")] == [1, 1]

    def calls(run):
        return sum(row["calls"] for row in run["profile"]["operators"])

    transitions = plain["timed"]["transitions"]
    assert sum(transitions[-10:]) > 2 * sum(transitions[1:11])
    assert calls(timed) > 1.2 * calls(seeded)


def test_cases_that_were_cut_short_never_pass_for_checked(gfnprof):
    for name, seconds in (("old", 5), ("new", 6)):
        gfnprof.call(f"{PAIR.replace('40', '1000000')} --max-seconds {seconds} --json {name}.json")
    gfnprof.call("compare new.json --fail-if-slower 5")
    assert "could not be checked" in gfnprof.call("compare old.json new.json --fail-if-slower 5", status=1)[1]


def test_cases_that_run_one_after_another_are_not_cut_short(gfnprof):
    out, errors = gfnprof.call(f"{PAIR} --turns off --max-seconds 0.001 --json -")
    assert [len(run["timed"]["ms"]) for run in json.loads(out)["runs"]] == [40, 40]
    assert "--max-seconds was exceeded" in errors


def test_turns_are_shorter_where_a_cold_start_counts_for_less(gfnprof):
    def usual_count(flags):
        counts = gfnprof.runs(f"run --device cpu --compile step --seed 0 1 {flags}")[0]["turns"][0]["counts"]
        return statistics.mode(counts)

    assert usual_count("--env bitseq_mlp") == 4
    # Its 128 transitions then take at least 2.5 ms.
    assert usual_count("--env bitseq_mlp --env-cost-us 20") == 2
