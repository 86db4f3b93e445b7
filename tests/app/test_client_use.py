"""Ways of using a `Run` other than one `with` block around a plain loop."""

import copy
import shutil
import threading

import pytest
import torch

from support.client import python, read, record
from support.scripts import remarks_of, run_script, write


def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def test_a_run_that_is_entered_for_each_epoch_has_them_all(gfnprof, clock):
    run = record(gfnprof, warmup=2)
    for epoch in range(3):
        with run:
            for index in range(5):
                with run.iteration():
                    clock(5 * epoch + index + 1)
            assert gfnprof.runs("list")[0]["status"] == "running"
        run.evaluate(l1=1 / (epoch + 1))
        assert gfnprof.runs("list")[0]["status"] == "completed"
    result = read(gfnprof, run)
    assert (result["warmup"]["ms"], result["timed"]["ms"]) == ([1, 2], list(range(3, 16)))
    assert [each["iteration"] for each in result["quality"]["history"]] == [5, 10, 15]
    assert (result["resumes"], result["remarks"], result["unread_lines"]) == ([], [], None)


def test_the_profiler_keeps_its_schedule_over_epochs(gfnprof):
    run = record(gfnprof, profile=torch.profiler.schedule(wait=3, warmup=1, active=2, repeat=1))
    for _ in range(2):
        with run:
            for _ in range(4):
                with run.iteration():
                    torch.ones(2, 2).mm(torch.ones(2, 2))
    result = read(gfnprof, run)
    assert result["profiled_iterations"] == [{"first": 4, "count": 3}]
    assert [row["calls"] for row in result["profile"]["operators"] if row["name"] == "aten::mm"] == [2]


def test_a_run_that_goes_on_after_an_error_says_so(gfnprof):
    run = record(gfnprof)
    with pytest.raises(MemoryError), run:
        raise MemoryError("too large")
    with run, run, run.iteration():
        pass
    result = read(gfnprof, run)
    assert (result["status"], result["reason"], result["summary"]["iterations"]) == ("completed", None, 1)
    assert "MemoryError: too large" in remarks_of(result)


def test_an_iteration_inside_another_is_part_of_that(gfnprof, clock, caplog):
    with record(gfnprof) as run:
        for _ in range(2):
            with run.iteration():
                with run.phase("sample"):
                    clock(20)
                with run.iteration(), run.phase("update"):
                    clock(1)
                    run.log(transitions=3)
                    run.log(transitions=4)
    result = read(gfnprof, run)
    assert (result["timed"]["ms"], result["timed"]["phases"]) == ([21, 21], {"sample": [20, 20], "update": [1, 1]})
    assert result["timed"]["transitions"] == [7, 7]
    assert [remark["warning"] for remark in result["remarks"]] == [True]
    assert caplog.text.count("inside another") == 1


def test_another_thread_changes_no_time(gfnprof, clock):
    def load():
        with run.iteration(), run.phase("load"):
            clock(2)
            run.log(transitions=1000)

    with record(gfnprof) as run, run.iteration(), run.phase("learn"):
        clock(1)
        copy.deepcopy(run).log(transitions=10)
        in_thread(load)
    result = read(gfnprof, run)
    assert (result["timed"]["ms"], result["timed"]["phases"]) == ([3], {"learn": [3]})
    assert result["timed"]["transitions"] == [10]
    assert "'load' is left out" in remarks_of(result)
    assert "during one of another thread" in remarks_of(result)


def test_threads_may_make_the_iterations_in_turn(gfnprof, clock):
    def step():
        with run.iteration(), run.phase("learn"):
            clock(2)

    with record(gfnprof) as run:
        step()
        in_thread(step)
    result = read(gfnprof, run)
    assert (result["timed"]["phases"], result["remarks"]) == ({"learn": [2, 2]}, [])


def test_a_phase_around_the_iterations_is_in_none(gfnprof, clock):
    with record(gfnprof) as run, run.phase("epoch"):
        for _ in range(2):
            clock(100)
            with run.iteration(), run.phase("learn"):
                clock(2)
    result = read(gfnprof, run)
    assert result["timed"]["phases"] == {"learn": [2, 2]}
    assert "'epoch' is left out" in remarks_of(result)


def test_names_beyond_the_limit_are_added_up_with_one_warning(gfnprof, clock, caplog):
    with record(gfnprof) as run:
        for index in range(600):
            with run.iteration(), run.phase(f"step {index}"):
                clock(2)
    phases = read(gfnprof, run)["timed"]["phases"]
    assert list(phases) == [f"step {index}" for index in range(500)] + ["[the rest]"]
    assert phases["[the rest]"] == [None] * 500 + [2] * 100
    assert caplog.text.count("more than 500 phase names") == 1


def test_marks_follow_the_same_rules_in_a_script_that_gfnprof_starts(gfnprof):
    body = """
    import gfnprof, threading
    def load():
        with run.phase("load"):
            time.sleep(0.02)
    with gfnprof.Run() as run:
        for index in itertools.count():
            with run.iteration(), run.phase("learn"):
                thread = threading.Thread(target=load)
                thread.start()
                thread.join()
                with run.iteration():
                    learn(0)
    """
    write(gfnprof, body)
    run = run_script(gfnprof)
    assert min(run["timed"]["phases"]["learn"]) >= 20
    assert "load" not in run["timed"]["phases"]
    assert "inside another" in remarks_of(run)


LOOP = "run = gfnprof.Run()\nwith run.iteration(): pass\n"
MAIN = "def main():\n  run = gfnprof.Run()\n  with run.iteration(): pass\n"


@pytest.mark.parametrize(
    ("code", "status", "reason"),
    [
        (LOOP + "sys.exit('diverged')", "failed", "SystemExit: diverged"),
        (LOOP + "sys.exit(3)", "failed", "SystemExit: 3"),
        (LOOP + "sys.exit()", "completed", None),
        (LOOP + "code = 2; exit(code)", "failed", "SystemExit: 2"),
        (LOOP + "raise SystemExit('diverged')", "failed", "SystemExit: diverged"),
        (LOOP + "raise SystemExit", "completed", None),
        (LOOP + "raise SystemExit(0)", "completed", None),
        (LOOP + "try: sys.exit(1)\nexcept SystemExit: pass", "completed", None),
        (MAIN + "  sys.exit('diverged')\nmain()", "failed", "SystemExit: diverged"),
        (MAIN + "  return 1\nsys.exit(main())", "failed", "SystemExit: 1"),
        (MAIN + "sys.exit(main())", "completed", None),
        (LOOP + "try: 1 / 0\nexcept Exception as error: raise SystemExit(1) from error", "failed", "SystemExit: 1"),
        (LOOP + "ok = False; raise SystemExit(1 if not ok else 0)", "stopped", "the script raised SystemExit"),
        (LOOP + "raise SystemExit('at {}'.format(1))", "stopped", "the script raised SystemExit"),
        (MAIN + "  try: sys.exit(2)\n  except SystemExit: pass\nraise SystemExit(main())", "completed", None),
        (MAIN + "raise SystemExit(main())", "completed", None),
        (MAIN + "  raise SystemExit('diverged')\nmain()", "stopped", "the script raised SystemExit"),
    ],
)
def test_a_run_without_a_with_block_ends_as_its_script_exits(gfnprof, code, status, reason):
    result = python(gfnprof, code)
    assert "Traceback" not in result.stderr
    assert (result.returncode == 0) == (status == "completed")
    (run,) = gfnprof.runs("list")
    assert (run["status"], run["reason"] and run["reason"].partition(",")[0]) == (status, reason)


def test_a_script_that_copies_its_folder_is_still_running(gfnprof):
    with record(gfnprof) as run:
        shutil.copytree(gfnprof.library / run.id, gfnprof.home / "copy")
        assert gfnprof.runs("list")[0]["status"] == "running"


def test_a_forked_worker_does_not_keep_a_dead_run_alive(gfnprof):
    worker = f"""
parent = os.getpid()
if os.fork() == 0:
    while os.getppid() == parent:
        os.sched_yield()
    print(os.popen("{gfnprof.path} list").read())
    os._exit(0)
os._exit(0)
"""
    assert " interrupted " in python(gfnprof, LOOP + worker).stdout


def test_a_run_outlives_its_folder(gfnprof, caplog):
    with record(gfnprof, profile=torch.profiler.schedule(wait=2, warmup=1, active=1, repeat=1)) as run:
        for index in range(6):
            with run.iteration():
                run.log(loss=index)
            if index == 1:
                shutil.rmtree(gfnprof.library)
    result = read(gfnprof, run)
    assert (result["status"], result["timed"]["loss"]) == ("completed", [0, 1, 4, 5])
    assert (gfnprof.library / run.id / result["profile"]["traces"][0]["file"]).exists()
    assert "was deleted while it ran" in caplog.text


def test_a_failure_between_two_epochs_is_kept_with_the_run(gfnprof):
    python(gfnprof, "with gfnprof.Run() as run, run.iteration(): pass\nraise ValueError('in validation')")
    (run,) = gfnprof.runs("export " + gfnprof.runs("list")[0]["id"])
    assert (run["status"], run["summary"]["iterations"]) == ("completed", 1)
    assert "ValueError: in validation" in remarks_of(run)


def test_the_epochs_after_a_deletion_are_kept(gfnprof):
    run = record(gfnprof)
    for loss in (1, 2):
        shutil.rmtree(gfnprof.library)
        with run, run.iteration():
            run.log(loss=loss)
    result = read(gfnprof, run)
    assert (result["timed"]["loss"], remarks_of(result)) == (
        [2],
        "Its first 1 iterations were deleted with its folder.",
    )
