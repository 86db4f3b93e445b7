"""What is asked of Weights & Biases, seen by a stand-in for its client that keeps a run's steps as the service does."""

import json
import sys

import pytest

from gfnprof_bridge import thinning
from support.journals import iteration, write_run

STAND_IN = """
import json, os, time, types
Settings = dict
def note(**fields):
    with open("calls.jsonl", "a") as file:
        print(json.dumps(fields), file=file)
class init:
    offline, url = False, "somewhere"
    config = summary = types.SimpleNamespace(update=lambda *values, **flags: None)
    def __init__(self, id=None, resume=None, **rest):
        self.id = id or os.urandom(4).hex()
        note(run=self.id)
        calls = [json.loads(line) for line in open("calls.jsonl")]
        steps = [call["step"] for call in calls if call["run"] == self.id and "step" in call]
        self.step = max(steps) + 1 if steps and resume == "allow" else 0
    def log(self, values, step):
        if step == int(os.environ.get("FAIL_AT", -1)) and self.step == 0:
            raise OSError("the network went away")
        note(run=self.id, step=step, values=values)
    def finish(self, exit_code):
        time.sleep(float(os.environ.get("FINISH_SECONDS", 0)))
"""
SEND = f"send a --wandb --python {sys.executable}"


@pytest.fixture
def calls(gfnprof):
    (gfnprof.home / "wandb.py").write_text(STAND_IN)
    gfnprof.env["PYTHONPATH"] = str(gfnprof.home)
    return lambda: [json.loads(line) for line in (gfnprof.home / "calls.jsonl").read_text().splitlines()]


def test_a_retry_and_a_second_sending_go_on_with_the_same_run(gfnprof, calls):
    write_run(gfnprof, "a", [iteration()] * 5)
    gfnprof.env["FAIL_AT"] = "3"
    for _ in range(2):
        gfnprof.call(SEND)
    assert len({call["run"] for call in calls()}) == 1
    assert [call["step"] for call in calls() if "step" in call] == [1, 2, 3, 4, 5]

    gfnprof.call(f"{SEND} --wandb-resume off")
    assert len({call["run"] for call in calls()}) == 2
    gfnprof.call("delete a")
    write_run(gfnprof, "a", [iteration()], started="2026-02-01T00:00:00.000000Z")
    gfnprof.call(SEND)
    assert len({call["run"] for call in calls()}) == 3


def test_a_long_run_is_sent_as_means_that_keep_its_total(gfnprof, calls):
    events = [iteration(index) for index in range(20_000)]
    write_run(gfnprof, "a", [*events, {"event": "evaluation", "iteration": 777, "l1": 0.5}])
    gfnprof.call(SEND)
    logged = {call["step"]: call["values"] for call in calls() if "step" in call}
    assert (len(logged) <= 500, max(logged), logged[777]["quality/l1"]) == (True, 20_000, 0.5)
    total = sum(
        values["timed/ms"] * values["iterations_averaged"] for values in logged.values() if "timed/ms" in values
    )
    assert total == pytest.approx(sum(range(20_000)))


def test_a_live_run_makes_fewer_than_1000_calls_a_minute():
    now = 0
    throttle = thinning.Throttle(lambda: now)
    sent = []
    for batch in range(120):
        now = batch / 2
        steps = range(400 * batch + 1, 400 * batch + 401)
        points = [(step, values) for step in steps for values in ({"timed/ms": 1}, {"quality/l1": 1})]
        sent += throttle.admit(points, is_last=batch == 119)
    assert 500 < len(sent) < 1000
    assert sum(values.get("iterations_averaged", "timed/ms" in values) for _, values in sent) == 48_000
    assert [step for step, _ in sent] == sorted({step for step, _ in sent})


def test_a_slow_finish_is_no_silence(gfnprof, calls):
    write_run(gfnprof, "a", [iteration()])
    gfnprof.env["FINISH_SECONDS"] = "8"
    gfnprof.call(f"{SEND} --tracker-timeout 5")
    assert len(calls()) == 2
