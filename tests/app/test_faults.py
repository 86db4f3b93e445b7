"""Nothing is lost, whatever ends a run or a write."""

import json
import resource
import signal
import time

import pytest

from support.waiting import wait_until

ENDLESS = "run --device cpu --env line --loss tb db --warmup-iters 0 --n-iterations 1000000"
SHORT = "run --device cpu --env line --warmup-iters 0 --n-iterations 5"


def wait_for_iterations(gfnprof, count):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        runs = gfnprof.runs("list")
        if runs and runs[0]["summary"]["iterations"] >= count:
            return runs[0]
    raise TimeoutError


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def test_a_killed_run_is_interrupted_and_keeps_its_iterations(gfnprof):
    with gfnprof.start(ENDLESS) as process:
        try:
            live = wait_for_iterations(gfnprof, 20)
        finally:
            process.kill()
    assert live["status"] == "running"
    (run,) = gfnprof.runs(f"export {live['id']}")
    assert run["status"] == "interrupted"
    assert len(run["timed"]["ms"]) >= live["summary"]["iterations"]
    assert gfnprof.runs("list")[0]["status"] == "interrupted"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_and_keeps_it(gfnprof, number):
    with gfnprof.start(ENDLESS + " --turns off --json -") as process:
        try:
            wait_for_iterations(gfnprof, 5)
            process.send_signal(number)
            out, _ = process.communicate(timeout=30)
        finally:
            process.kill()
    assert process.returncode == 130
    (run,) = json.loads(out)["runs"]
    assert run["status"] == "stopped"
    assert run["quality"]["iteration"] == len(run["timed"]["ms"])
    assert gfnprof.runs(f"export {run['id']}") == [run]


@pytest.mark.parametrize("mode", ["eager", "step"])
def test_a_loss_that_is_not_finite_fails_only_its_case(gfnprof, mode):
    failed, completed = gfnprof.runs(f"{SHORT} --loss tb db --lr-logz 1e30 --compile {mode}", status=1)
    assert (failed["status"], completed["status"]) == ("failed", "completed")
    assert "the loss is infinite at iteration 2" in failed["reason"]
    assert failed["timed"]["loss"][1:] == [None]
    assert failed["quality"]["log_z"] is None


def test_an_absent_device_is_an_error(gfnprof):
    absent, present = gfnprof.runs(f"{SHORT.replace('cpu', 'cuda:99 cpu')}", status=1)
    assert (absent["status"], present["status"]) == ("failed", "completed")
    assert absent["config"]["device"] == "cuda:99"
    assert "'cuda:99' is not available" in absent["reason"]


@pytest.mark.parametrize(
    ("size", "cause"),
    [
        ("--batch-size 1000000", "--batch-size 1000000"),
        ("--hidden-dim 65536 --batch-size 1", "parameters"),
        ("--hypergrid-ndim 1024 --hypergrid-height 100000 --compile step", "--batch-size 32"),
        ("--n-iterations 1000000000", "--n-iterations 1000000000"),
        ("--env line --line-n-steps 50000 --loss subtb --batch-size 1", "SubTB"),
    ],
)
def test_what_cannot_fit_is_refused_before_it_is_allocated(gfnprof, size, cause):
    (run,) = gfnprof.runs(f"run --device cpu {size}", status=1, preexec_fn=limit(resource.RLIMIT_DATA, 2 * 10**9))
    assert run["status"] == "failed"
    assert "may need" in run["reason"]
    assert cause in run["reason"]


def test_a_failed_export_leaves_the_old_file_whole(gfnprof):
    (run,) = gfnprof.runs(SHORT)
    old = gfnprof.home / "out" / "old.json"
    old.parent.mkdir()
    old.write_text("old")
    _, errors = gfnprof.call(f"export {run['id']} --out {old}", status=1, preexec_fn=limit(resource.RLIMIT_FSIZE, 500))
    assert f"Cannot write {old}: File too large" in errors
    assert list(old.parent.iterdir()) == [old]
    assert old.read_text() == "old"


def test_a_journal_that_cannot_grow_fails_the_case_and_loses_no_number(gfnprof):
    command = "run --device cpu --env line --compile step --warmup-iters 0 --n-iterations 10000"
    (run,) = gfnprof.runs(command, status=1, preexec_fn=limit(resource.RLIMIT_FSIZE, 40_000))
    assert "File too large" in run["reason"]
    (kept,) = gfnprof.runs(f"export {run['id']}")
    assert len(kept["timed"]["ms"]) > 50
    assert kept["timed"]["ms"] == run["timed"]["ms"][: len(kept["timed"]["ms"])]


def test_a_result_that_cannot_be_written_is_refused_before_running(gfnprof):
    _, errors = gfnprof.call(f"{SHORT} --json missing/out.json", status=1)
    assert "Cannot write missing/out.json: No such file or directory" in errors
    assert gfnprof.runs("list") == []


def test_a_library_that_cannot_be_made_fails_with_the_cause(gfnprof):
    (gfnprof.home / "file").touch()
    (run,) = gfnprof.runs(f"{SHORT} --library file/library", status=1)
    assert "Cannot write to the library file/library: Not a directory" in run["reason"]


def test_an_unknown_run_or_foreign_file_is_named(gfnprof):
    assert "'nothing' is neither a file nor a run" in gfnprof.call("export nothing --out x.json", status=1)[1]
    (gfnprof.home / "new.json").write_text('{"format": "gfnprof", "version": 2, "runs": []}')
    assert "new.json: it has format version 2" in gfnprof.call("export new.json --out x.json", status=1)[1]


def test_a_loss_that_is_infinite_from_the_start_is_not_blamed_on_the_rates(gfnprof):
    (run,) = gfnprof.runs("run --device cpu --env line --line-n-steps 1000", status=1)
    assert "at iteration 1, before any update" in run["reason"]
    assert "learning rates" not in run["reason"]


def test_step_is_estimated_by_the_states_that_it_can_meet(gfnprof):
    command = "run --device cpu --hypergrid-height 100 --batch-size 2500 --test-run --compile"
    within_2_gb = limit(resource.RLIMIT_DATA, 2 * 10**9)
    assert gfnprof.runs(f"{command} step", preexec_fn=within_2_gb)[0]["status"] == "completed"
    assert "--no-memory-check" in gfnprof.runs(f"{command} eager", status=1, preexec_fn=within_2_gb)[0]["reason"]
    assert gfnprof.runs(f"{command} eager --no-memory-check", preexec_fn=within_2_gb)[0]["status"] == "completed"


def test_the_check_against_eager_has_an_estimate_of_its_own(gfnprof):
    command = "run --device cpu --env bitseq_mlp --compile step --batch-size 1000000 --test-run"
    (run,) = gfnprof.runs(command, status=1, preexec_fn=limit(resource.RLIMIT_DATA, 10**9))
    assert "for the check against eager" in run["reason"]


def test_an_evaluation_with_wide_outputs_fits_or_is_refused_plainly(gfnprof):
    command = "run --device cpu --env bitseq_mlp --bitseq-word-size 16 --bitseq-seq-size 32 --bitseq-mlp-hidden-dim 8"
    within_500_mb = limit(resource.RLIMIT_DATA, 5 * 10**8)
    assert gfnprof.runs(f"{command} --batch-size 2 --test-run", preexec_fn=within_500_mb)[0]["status"] == "completed"
    (run,) = gfnprof.runs(f"{command} --batch-size 9999 --no-memory-check", status=1, preexec_fn=within_500_mb)
    assert run["reason"].startswith("out of memory; lower the batch size")


def test_an_enumeration_that_cannot_fit_is_refused(gfnprof):
    command = "run --device cpu --env discrete_ebm --ebm-ndim 12 --eval-batch-size 1000000"
    (run,) = gfnprof.runs(command, status=1, preexec_fn=limit(resource.RLIMIT_DATA, 5 * 10**8))
    assert "may need" in run["reason"]
    assert "--eval-batch-size 1000000" in run["reason"]


def test_ctrl_c_ends_a_long_evaluation(gfnprof):
    with gfnprof.start("run --device cpu --hypergrid-height 1000 --run-id a --json -") as process:
        wait_until(lambda: any(event["event"] == "prepared" for event in gfnprof.events("a")))
        process.send_signal(signal.SIGINT)
        (run,) = json.loads(process.communicate()[0])["runs"]
    assert (process.returncode, run["status"], run["quality"]["l1"]) == (130, "stopped", None)
