"""Several traces as one job: who waits for whom."""

import csv
import json
import subprocess
import sys

import pytest

from support.made_traces import by_name, call, findings_of, launched, report, save, scope, step

JOB = """import os, sys, time, torch, torch.distributed as dist
from torch.profiler import profile, record_function, schedule, tensorboard_trace_handler
rank, slow = map(int, sys.argv[1:])
torch.set_num_threads(1)
dist.init_process_group("gloo", init_method="file://" + os.path.abspath("meet"), rank=rank, world_size=2)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(16, 1))
steps = schedule(wait=1, warmup=1, active=3, repeat=2)
with profile(schedule=steps, on_trace_ready=tensorboard_trace_handler("log")) as profiler:
    for _ in range(10):
        with record_function("reward"):
            time.sleep(0.2 if rank == slow else 0)
        model(torch.ones(4, 16)).sum().backward()
        profiler.step()
dist.destroy_process_group()
"""


def rank_events(waits, clock=0, group="0", first=1):
    """A step of 1 ms for each wait, with a collective that takes 100 µs and that wait."""
    events = []
    for index, wait in enumerate(waits):
        start = clock + 1000 * index
        events += [step(first + index, start, 1000), call("aten::mm", start + 10, 20)]
        if wait is not None:
            details = {"Process Group Name": group}
            events += launched("ncclDevKernel_AllReduce", start + 50, start + 100, 100 + wait, index + 1, **details)
    return events


def waits_of(result):
    return {row["rank"]: row["wait_us"] for row in result["ranks"]}


@pytest.mark.parametrize("slow", [0, 1])
def test_a_real_gloo_job_has_its_slow_rank_named(gfnprof, slow):
    (gfnprof.home / "job.py").write_text(JOB)
    options = {"cwd": gfnprof.home, "env": gfnprof.env | {"GLOO_SOCKET_IFNAME": "lo"}}
    ranks = [subprocess.Popen([sys.executable, "job.py", str(rank), str(slow)], **options) for rank in (0, 1)]
    try:
        assert [process.wait(600) for process in ranks] == [0, 0]
    finally:
        for process in ranks:
            process.kill()
    result = report(gfnprof, "log")
    assert (result["straggler"], result["repairs"]) == (slow, [])
    assert [(row["rank"], row["steps"], row["unmatched_collectives"]) for row in result["ranks"]] == [
        (0, 6, 0),
        (1, 6, 0),
    ]
    assert result["findings"][0].startswith(f"The straggler is rank {slow}:")
    assert "more in reward." in result["findings"][0]
    assert result["ranks"][slow]["step_ms"] >= 200


def test_waits_come_from_durations_whatever_the_clocks_say(gfnprof):
    save(gfnprof, rank_events([300, 0]), "log/b.json", rank=0, world_size=4)
    save(gfnprof, rank_events([0, 20], clock=7e9), "log/a.json", rank=2, world_size=4)
    save(gfnprof, rank_events([100, 500], clock=-40), "log/c.json", rank=3, world_size=4)
    result = report(gfnprof, "log")
    assert (waits_of(result), result["straggler"]) == ({0: 300, 2: 20, 3: 600}, 2)
    assert [row["step_ms"] for row in result["ranks"]] == [1, 1, 1]
    assert [gpu["rank"] for gpu in result["gpus"]] == [0, 2, 3]
    assert "only 3 of the job's 4 ranks" in findings_of(result)
    assert (result["steps"], by_name(result["kernels"], "calls")) == (6, {"ncclDevKernel_AllReduce": 6})
    assert report(gfnprof, "log/c.json log/a.json log/b.json") == result

    assert waits_of(report(gfnprof, "log --step 2")) == {0: 0, 2: 20, 3: 500}
    one = report(gfnprof, "log --rank 3")
    assert (one["rank"], one["steps"], by_name(one["kernels"], "total_us")) == (3, 2, {"ncclDevKernel_AllReduce": 800})
    assert "It has ranks 0, 2 to 3." in gfnprof.call("trace log --rank 1", status=1)[1]

    gfnprof.call("trace log --view ranks --rank 2 --out t.csv")
    rows = list(csv.DictReader((gfnprof.home / "t.csv").read_text().splitlines()))
    assert [float(row["Exposed comm. ms"]) for row in rows] == [0.25, 0.11, 0.4]
    assert [(row["Rank"], float(row["Wait ms"])) for row in rows] == [("0", 0.15), ("2 (straggler)", 0.01), ("3", 0.3)]


def test_one_rank_alone_has_no_waits_and_says_what_is_missing(gfnprof):
    result = report(gfnprof, save(gfnprof, rank_events([5]), rank=1, world_size=8))
    assert (result["ranks"], result["gpus"][0]["rank"]) == ([], 1)
    assert "only 1 of the job's 8 ranks" in findings_of(result)
    path = gfnprof.home / "trace.json"
    path.write_text(json.dumps(json.loads(path.read_text(), parse_int=float)))
    assert report(gfnprof, "trace.json") == result


def test_collectives_are_matched_only_with_their_own(gfnprof):
    for rank, (wait, group) in enumerate([(0, "a"), (50, "a"), (700, "b"), (710, "b"), (1, "c")]):
        save(gfnprof, rank_events([wait], group=group), f"groups/{rank}.json", rank=rank, world_size=5)
    assert waits_of(report(gfnprof, "groups")) == {0: 0, 1: 50, 2: 0, 3: 10, 4: None}
    # Rank 0 waits no longer than rank 2, but has nothing to do with the rank that waits longest.
    save(gfnprof, rank_events([800], group="b"), "groups/3.json", rank=3, world_size=5)
    assert report(gfnprof, "groups")["straggler"] == 2

    # One rank lacks the collective of a step, and has one that was launched before the recording.
    early = call("ncclDevKernel_AllReduce", 0, 90, "kernel", 0, 7, **{"correlation": 99, "Process Group Name": "0"})
    save(gfnprof, [early, *rank_events([None, 0, 0])], "gaps/0.json", rank=0)
    save(gfnprof, rank_events([800, 30, 40]), "gaps/1.json", rank=1)
    result = report(gfnprof, "gaps")
    assert waits_of(result) == {0: 0, 1: 70}
    assert "leave out 2 collectives" in findings_of(result)
    assert "rank 1 waits 35.0 µs" in findings_of(result)

    # One rank lacks the file of the first cycle.
    save(gfnprof, rank_events([800]), "cycles/0.json", rank=0)
    save(gfnprof, rank_events([30], clock=5000, first=9), "cycles/1.json", rank=0)
    save(gfnprof, rank_events([0], clock=5000, first=9), "cycles/2.json", rank=1)
    assert waits_of(report(gfnprof, "cycles")) == {0: 30, 1: 0}
    assert "rank 0 waits 30.0 µs" in findings_of(report(gfnprof, "cycles"))


def test_a_small_lag_is_called_small_without_steps_too(gfnprof):
    for rank in (0, 1):
        events = [call("aten::mm", 0, 20_000), scope("gloo:all_reduce", 20_000, 100 + 3 * rank, tid=2)]
        save(gfnprof, events, f"log/{rank}.json", rank=rank)
    assert "The straggler is rank 0, but only just" in findings_of(report(gfnprof, "log"))


def test_no_straggler_is_named_without_evidence(gfnprof):
    for rank in (0, 1):
        save(gfnprof, [step(1, 0, 100), scope("work", 1, 50 + rank)], f"none/{rank}.json", rank=rank)
        save(gfnprof, rank_events([5]), f"equal/{rank}.json", rank=rank)
    for folder, words in (("none", "No collective could be matched"), ("equal", "there is no straggler")):
        result = report(gfnprof, folder)
        assert (result["straggler"], words in result["findings"][0]) == (None, True)
