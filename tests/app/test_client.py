"""The Python client, read back by the program."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

import gfnprof as client
from support.client import PACKAGE, python, read, record


def test_a_torch_with_cuda_and_no_mkl_is_not_taken_to_have_mkl(gfnprof, monkeypatch):
    monkeypatch.setattr(torch.backends.mkl, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: False)
    with record(gfnprof) as run, run.iteration():
        pass
    assert read(gfnprof, run)["machine"]["blas"] == "other"


def test_iterations_and_phases_have_their_times(gfnprof, clock):
    options = {"batch_size": 8, "path": Path("a b"), "rate": 0.5, "big": 2**70, "none": None}
    with record(gfnprof, 'é "x"', options=options, warmup=1, parameters=7) as run:
        for index in range(3):
            clock(1000)
            with run.iteration():
                with run.phase("outer"):
                    clock(1)
                    with run.phase('in"ner'):
                        clock(2)
                    clock(4)
                if index == 2:
                    with run.phase("rare"):
                        clock(8)
                clock(0.5)
                run.log(loss=[torch.tensor(3.0, requires_grad=True), float("nan"), 0.25][index], transitions=10)
        run.evaluate(log_z=torch.tensor(1.5), l1=0.125)
    result = read(gfnprof, run)
    assert (result["status"], result["parameters"]) == ("completed", 7)
    assert result["warmup"]["loss"] == [3]
    assert result["timed"]["ms"] == [7.5, 15.5]
    assert result["timed"]["loss"] == [None, 0.25]
    assert result["timed"]["transitions"] == [10, 10]
    assert result["timed"]["phases"] == {"outer": [5, 5], 'in"ner': [2, 2], "rare": [None, 8]}
    assert [result["quality"][key] for key in ("log_z", "l1", "iteration", "seconds")] == [1.5, 0.125, 3, 0.0305]
    wanted = {"name": 'é "x"', "backend": "script", "batch_size": 8, "path": "a b", "rate": 0.5, "big": str(2**70)}
    assert result["config"].items() >= wanted.items()


def test_the_gpu_is_waited_for_only_when_asked(gfnprof, clock, monkeypatch):
    queued = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch._C, "_cuda_hasPrimaryContext", lambda index: index == 1, raising=False)
    monkeypatch.setattr(torch.cuda, "synchronize", lambda index=0: clock(queued.pop()) if queued and index else None)
    for sync_cuda, ms in ((True, 5), (False, 0)):
        with record(gfnprof, sync_cuda=sync_cuda) as run:
            queued[:] = [100]
            with run.iteration(), run.phase("launch"):
                queued.append(5)
        timed = read(gfnprof, run)["timed"]
        assert (timed["ms"], timed["phases"]) == ([ms], {"launch": [ms]})


@pytest.mark.parametrize(
    ("ending", "status", "reason"),
    [
        ("pass", "completed", None),
        ("raise ValueError('boom')", "failed", "ValueError: boom"),
        ("raise KeyboardInterrupt", "stopped", "interrupted after 1 iterations"),
        ("os.kill(os.getpid(), 9)", "interrupted", "its process ended before the run did"),
        (
            "os.fork() == 0 and sys.exit(); os.wait(); os._exit(0)",
            "interrupted",
            "its process ended before the run did",
        ),
    ],
)
def test_a_run_ends_as_its_script_does(gfnprof, ending, status, reason):
    # Without site-packages, which shows that the client needs none.
    python(gfnprof, f"run = gfnprof.Run()\nimport time; time.sleep(0.1)\nwith run.iteration(): pass\n{ending}", "-S")
    (run,) = gfnprof.runs("list")
    assert (run["status"], run["reason"], run["summary"]["iterations"]) == (status, reason, 1)
    assert (run["config"]["name"], run["parameters"]) == ("train", None)


def test_an_edited_script_is_another_case(gfnprof):
    for code in ("gfnprof.Run()", "gfnprof.Run()", "gfnprof.Run() # edited"):
        python(gfnprof, code)
    first, same, edited = (run["config"] for run in gfnprof.runs("list"))
    assert first == same != edited


@pytest.mark.parametrize(
    "harm",
    [
        "os.environ['GFNPROF_LIBRARY'] = 'train.py/library'",
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))",
    ],
)
def test_a_library_that_cannot_be_written_does_not_end_the_training(gfnprof, harm):
    loop = "with gfnprof.Run() as run:\n for _ in range(50000):\n  with run.iteration(): run.log(loss=1)\nprint('done')"
    result = python(gfnprof, f"{harm}\n{loop}", "-B")
    assert (result.returncode, result.stdout) == (0, "done\n")
    assert result.stderr.count("training goes on") == 1
    assert all(run["status"] == "interrupted" for run in gfnprof.runs("list"))


def test_a_value_that_is_no_number_is_left_out_with_a_warning(gfnprof, caplog):
    with record(gfnprof) as run:
        for _ in range(2):
            with run.iteration():
                run.log(loss=torch.ones(2), transitions=4)
    assert read(gfnprof, run)["timed"]["loss"] == [None, None]
    assert caplog.messages == ["gfnprof: loss is not a single number, and is left out"]


def test_profiled_iterations_stay_out_of_the_timings(gfnprof):
    schedule = torch.profiler.schedule(wait=2, warmup=1, active=2, repeat=1)
    with record(gfnprof, profile=schedule, profile_options={"with_flops": True}) as run:
        for index in range(7):
            with run.iteration(), run.phase("product"):
                torch.ones(2, 3).mm(torch.ones(3, 4))
                run.log(loss=index)
    result = read(gfnprof, run)
    assert result["timed"]["loss"] == [0, 1, 5, 6]
    assert result["profiled_iterations"] == [{"first": 3, "count": 3}]
    assert result["profile"]["traces"] == [{"file": "trace-1.json.gz", "first_step": 3, "steps": 2}]
    rows = {row["name"]: row for row in result["profile"]["operators"]}
    assert (rows["product"]["calls"], rows["aten::mm"]["flops"]) == (2, 2 * 2 * 2 * 3 * 4)


def test_the_heap_is_tidied_after_each_cycle_of_the_profiler_and_off_the_clock(gfnprof, clock, monkeypatch):
    tidied = []
    monkeypatch.setattr("gfnprof.profiling.tidy_heap", lambda: (tidied.append(index), clock(1000)))
    with record(gfnprof, profile=torch.profiler.schedule(wait=1, warmup=1, active=1, repeat=2)) as run:
        for index in range(7):
            with run.iteration():
                clock(index + 1)
    assert (tidied, read(gfnprof, run)["timed"]["ms"]) == ([2, 5], [1, 4, 7])


def test_the_memory_of_the_profiler_is_not_the_scripts(gfnprof):
    loop = """import torch
schedule = torch.profiler.schedule(wait=1, warmup=1, active=1, repeat=1) if sys.argv[1:] else None
with gfnprof.Run(profile=schedule) as run:
    for _ in range(5):
        with run.iteration():
            for _ in range(20_000):
                torch.ones(1)
"""
    python(gfnprof, loop)
    python(gfnprof, "sys.argv.append('profile')\n" + loop)
    alone, profiled = (run["summary"]["peak_rss_mb"] for run in gfnprof.runs("list"))
    assert profiled == pytest.approx(alone, abs=20)


def test_a_reset_of_dynamo_takes_nothing_from_the_totals(gfnprof):
    with record(gfnprof) as run:
        for _ in range(3):
            torch._dynamo.reset()
            with run.iteration():
                torch.compile(lambda x: x + 1, backend="eager")(torch.ones(2))
    result = read(gfnprof, run)
    assert [(each["iteration"], each["graphs"]) for each in result["compilations"]] == [(1, 1), (2, 1), (3, 1)]
    assert result["compiled"]["graphs"] == 3
    assert result["compiled"]["seconds"] == pytest.approx(sum(each["seconds"] for each in result["compilations"]))


def test_graph_breaks_recompilations_and_fallbacks_are_counted(gfnprof):
    def broken(x):
        y = x + 1
        if y.sum() > 0:
            return y * 2
        return y

    def sized(x):
        return x * 2

    first, second = (torch.compile(function, backend="eager", dynamic=False) for function in (broken, sized))
    with torch._dynamo.config.patch(cache_size_limit=2), record(gfnprof, warmup=1) as run:
        for size in (2, 2, 3, 3, 4):
            with run.iteration():
                first(torch.ones(2))
                second(torch.ones(size))
    result = read(gfnprof, run)
    assert [result["compiled"][key] for key in ("graphs", "graph_breaks", "fallbacks")] == [4, 1, 1]
    assert f"test_client.py:{broken.__code__.co_firstlineno + 2}: " in result["compiled"]["break_reasons"][0]
    assert [(each["iteration"], each["graphs"]) for each in result["compilations"]][:2] == [(1, 3), (3, 1)]
    assert "size mismatch" in result["compilations"][1]["reason"]
    assert result["compiled"]["recompilations"] == 1


def test_a_fallback_that_torch_does_not_name_is_not_counted_as_none(gfnprof, monkeypatch, caplog):
    compiled = torch.compile(lambda x: x - 1, backend="eager")
    with record(gfnprof) as run, run.iteration():
        compiled(torch.ones(2))
        monkeypatch.setitem(torch._dynamo.utils.counters["unimplemented"], "cache_size_limit reached", 1)
    assert [read(gfnprof, run)["compiled"][key] for key in ("graphs", "fallbacks")] == [1, None]
    assert caplog.text.count("does not say which") == 1


def test_any_program_can_write_the_documented_events(gfnprof):
    manual = (PACKAGE.parents[1] / "docs/formats.md").read_text()
    *lines, last = manual.partition("```jsonl\n")[2].partition("```")[0].splitlines(keepends=True)
    journal = gfnprof.library / "my-run/events.jsonl"
    journal.parent.mkdir(parents=True)
    journal.write_text("".join(lines))
    assert gfnprof.runs("list")[0]["status"] == "running"
    os.utime(journal, (time.time() - 100,) * 2)
    assert gfnprof.runs("list")[0]["status"] == "interrupted"
    journal.write_text("".join([*lines, last]))
    (run,) = gfnprof.runs("export my-run")
    assert run["status"] == "completed"
    assert run["timed"]["ms"] == [json.loads(lines[-1])["ms"]]


def test_the_package_installs_and_its_example_learns(gfnprof, tmp_path):
    # From a copy, since building leaves files beside the source.
    subprocess.run(["cp", "-r", PACKAGE, tmp_path / "source"], check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", tmp_path / "source"], check=True)
    assert (tmp_path / "site/gfnprof/py.typed").exists()
    environment = gfnprof.env | {"PYTHONPATH": str(tmp_path / "site"), "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, PACKAGE / "examples/chain.py"], env=environment, check=True)
    (run,) = gfnprof.runs("list")
    assert run["quality"]["log_z"] == pytest.approx(run["quality"]["log_z_true"], abs=0.05)
    assert f"gfnprof {client.__version__}\n" == gfnprof.call("--version")[0]


def test_options_that_share_a_key_with_the_client_are_kept(gfnprof):
    options = {"name": "small", "backend": "nccl", "option_name": 1}
    with client.Run("mine", options=options, library=gfnprof.library):
        pass
    kept = {
        "name": "mine",
        "backend": "script",
        "option_backend": "nccl",
        "option_name": 1,
        "option_option_name": "small",
    }
    assert kept.items() <= gfnprof.runs("list")[0]["config"].items()
