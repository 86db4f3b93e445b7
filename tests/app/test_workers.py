"""Rollout workers and the model proxy."""

import gzip
import json
import resource

import pytest

SHORT = "run --device cpu --warmup-iters 1 --n-iterations 5"
SMALL = "--batch-size 7 --diffusion-num-steps 6 --bitseq-dropout 0.3 --ring-embedding-dim 16 --hidden-dim 32"


def by_case(runs):
    """Lists of runs that differ only in how they sample, the inline one first."""
    groups = {}
    for run in runs:
        groups.setdefault(tuple(run["config"][key] for key in ("env", "loss", "compile")), []).append(run)
    return groups.values()


def test_every_workload_trains_bit_for_bit_the_same_with_any_number_of_workers(gfnprof):
    sampling = "--rollout-workers 0 1 3 9 --proxy-max-batch 1 256 --deterministic --debug on"
    groups = by_case(gfnprof.runs(f"{SHORT} {SMALL} --env all --loss tb subtb {sampling}"))
    assert len(groups) == 20
    for inline, *others in groups:
        assert len(inline["timed"]["loss"]) == 5
        assert len(others) == 6
        for run in others:
            assert run["timed"]["loss"] == inline["timed"]["loss"], run["config"]
            assert run["timed"]["transitions"] == inline["timed"]["transitions"]


def test_each_mode_samples_the_inline_trajectories_or_says_why_it_cannot(gfnprof):
    runs = gfnprof.runs(f"{SHORT} {SMALL} --env all --loss db --compile all --rollout-workers 0 3")
    for inline, run in by_case(runs):
        env, mode = run["config"]["env"], run["config"]["compile"]
        if env == "bitseq_transformer" and mode not in ("eager", "loss"):
            assert "has no fused transformer" in run["reason"]
        elif mode == "step" or (env == "bitseq_recurrent" and mode in ("estimators", "both")):
            assert (run["status"], inline["status"]) == ("skipped", "completed")
            assert f"compile mode {mode} cannot use rollout workers" in run["reason"]
        else:
            assert run["timed"]["transitions"] == inline["timed"]["transitions"]
            assert run["timed"]["loss"] == pytest.approx(inline["timed"]["loss"], rel=1e-3)
    (run,) = gfnprof.runs(f"{SHORT} --backend torchgfn --rollout-workers 2")
    assert run["reason"] == "only the native backend can use rollout workers"


def test_batches_wait_and_utilisation_are_recorded(gfnprof):
    # Each of 4 workers asks once at each of 6 steps, in 5 timed iterations.
    command = f"{SHORT} --env line --rollout-workers 4 --proxy-max-batch 1 4 --proxy-max-wait-us 1000000"
    out, _ = gfnprof.call(f"{command} --json runs.json")
    single, batched = runs = json.loads((gfnprof.home / "runs.json").read_text())["runs"]
    assert single["workers"]["batch_sizes"] == [120]
    assert batched["workers"]["batch_sizes"] == [0, 0, 0, 30]
    assert "Proxy batches had 4.00 requests (4: 100%) and 32.0 states" in out
    for run in runs:
        workers = run["workers"]
        assert workers["rows"] == sum(run["timed"]["transitions"])
        assert 0 < workers["busy_ms"] < workers["available_ms"] < 4 * sum(run["timed"]["phases"]["sample"])
        assert 0 < workers["wait_ms"] < workers["available_ms"]
    gfnprof.call("import runs.json --library other")
    assert gfnprof.runs(f"export {batched['id']} --library other") == [batched]


@pytest.mark.parametrize("how", ["--compile eager", "--compile step", "--rollout-workers 8"])
def test_the_simulated_cost_is_processor_time_and_is_labelled(gfnprof, how):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    out, _ = gfnprof.call(f"{SHORT} --env line {how} --env-cost-us 2000 --json runs.json")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime > 6 * 192 * 0.002
    assert "simulated cost 2000 µs" in out
    (plain,) = gfnprof.runs(f"{SHORT} --env line {how}")
    assert gfnprof.runs("export runs.json")[0]["timed"]["loss"] == pytest.approx(plain["timed"]["loss"], rel=1e-3)


def test_the_trace_has_a_thread_for_each_worker(gfnprof):
    (run,) = gfnprof.runs(f"{SHORT} --env line --rollout-workers 2 --profile --profile-active-steps 3")
    with gzip.open(gfnprof.library / run["id"] / "trace-1.json.gz") as file:
        events = json.load(file)["traceEvents"]

    def threads_of(name):
        return {event["tid"] for event in events if event["name"] == name}

    assert len(threads_of("environment step")) == 2
    assert threads_of("wait for the proxy") == threads_of("environment step")
    assert len(threads_of("aten::linear")) == 1
    assert threads_of("aten::linear") == threads_of("proxy batch") == threads_of("sample")
    assert not threads_of("proxy batch") & threads_of("environment step")


def test_a_workers_exception_or_a_time_out_fails_only_its_case(gfnprof):
    (failed,) = gfnprof.runs(f"{SHORT} --env line --rollout-workers 2 --lr 1e30 --debug on", status=1)
    assert "debug check: P_F's output is not finite at step" in failed["reason"]

    limits = "--batch-size 8 --env-cost-us 100000 0 --proxy-timeout 0.2 --proxy-retries 1"
    failed, completed = gfnprof.runs(f"{SHORT} --env line --rollout-workers 1 {limits}", status=1)
    assert "the model proxy gave up on the rollout workers after 2 waits of 200 ms" in failed["reason"]
    assert completed["status"] == "completed"


def test_pinning_is_off_on_the_cpu_and_recorded_so(gfnprof):
    (run,) = gfnprof.runs(f"{SHORT} --env line --rollout-workers 1 --pin-memory")
    assert run["settings"]["pin_memory"] is False
    assert "pin_memory" not in run["config"]
