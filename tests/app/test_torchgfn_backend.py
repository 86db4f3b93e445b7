"""The real torchgfn, and the real torch.compile, through the backend."""

import gzip
import json
import sys

import pytest

RUN = f"run --backend torchgfn --python {sys.executable} --warmup-iters 1 --n-iterations 3"


def test_every_workload_has_the_native_one_s_parameters(gfnprof):
    native = gfnprof.runs("run --env all --device cpu --batch-size 4 --warmup-iters 0 --n-iterations 1")
    runs = gfnprof.runs(f"{RUN} --env all --batch-size 4 --debug on --device cpu")
    transformer = [run["config"]["env"] for run in runs].index("bitseq_transformer")
    assert runs.pop(transformer)["reason"] == "only the native backend has bitseq_transformer"
    native.pop(transformer)
    assert [run["parameters"] for run in runs] == [run["parameters"] for run in native]
    fixed_lengths = {"discrete_ebm": 7, "line": 6, "bitseq_mlp": 4, "bitseq_recurrent": 4, "diffusion": 32}
    fixed_lengths |= {"ising": 37, "bitseq_any_order": 4}
    for run in runs:
        assert run["status"] == "completed"
        assert not any(run["compiled"][part] for part in ("estimators", "loss", "step"))
        assert (run["machine"]["torchgfn"], run["machine"]["blas"]) == ("2.4.1", "mkl")
        timed = run["timed"]
        assert list(timed["phases"]) == ["sample", "loss", "backward", "optimizer"]
        assert all(sum(parts) <= ms for ms, *parts in zip(timed["ms"], *timed["phases"].values(), strict=True))
        if length := fixed_lengths.get(run["config"]["env"]):
            assert timed["transitions"] == [4 * length] * 3


def test_replay_is_a_phase_and_resumes_bit_for_bit(gfnprof):
    case = f"run --backend torchgfn --python {sys.executable} --device cpu --env line --loss log_variance"
    case += (
        " --batch-size 4 --replay-capacity 10 --replay-batch-size 3 --grad-clip off --warmup-iters 2 --n-iterations 8"
    )
    command = f"{case} --run-id cut --checkpoint-period 6"
    (whole,) = gfnprof.runs(command)
    assert list(whole["timed"]["phases"]) == ["sample", "replay", "loss", "backward", "optimizer"]
    assert whole["timed"]["transitions"] == [(4 + 3) * 6] * 8

    journal = gfnprof.library / "cut/events.jsonl"
    lines = journal.read_text().splitlines(keepends=True)
    last = [number for number, line in enumerate(lines) if '"event":"iteration"' in line][8]
    journal.write_text("".join(lines[:last]))
    (resumed,) = gfnprof.runs(command)
    assert [resume["iteration"] for resume in resumed["resumes"]] == [6]
    assert resumed["timed"]["loss"] == whole["timed"]["loss"]
    assert resumed["quality"]["log_z"] == whole["quality"]["log_z"]


def test_open_options_are_resolved_and_the_profile_has_its_trace(gfnprof):
    schedule = "--profile-skip-first-steps 1 --profile-wait-steps 0 --profile-warmup-steps 1 --profile-active-steps 2"
    (run,) = gfnprof.runs(f"{RUN} --env line --loss db --threads 0 {schedule} --profile-repeat-steps 2")
    assert run["config"]["device"] != "auto"
    assert run["config"]["threads"] >= 1
    assert run["quality"]["iteration"] == 4
    assert [(trace["first_step"], trace["steps"]) for trace in run["profile"]["traces"]] == [(2, 2), (5, 2)]
    calls = {row["name"]: row["calls"] for row in run["profile"]["operators"]}
    assert [calls[name] for name in ("ProfilerStep*", "sample", "zero gradients", "clip")] == [4] * 4
    assert calls["environment step"] == 4 * 6
    with gzip.open(gfnprof.library / run["id"] / run["profile"]["traces"][1]["file"]) as file:
        assert "ProfilerStep#6" in {event["name"] for event in json.load(file)["traceEvents"]}


def test_torch_compile_is_reported_and_trains_as_eager_does(gfnprof):
    eager, compiled = gfnprof.runs(f"{RUN} --device cpu --env line --compile eager estimators")
    report = compiled["compiled"]
    assert (report["estimators"], report["loss"], report["step"]) == (True, False, False)
    assert report["graphs"] >= 2
    assert (report["graph_breaks"], report["recompilations"], report["fallbacks"]) == (0, 0, 0)
    assert [each["iteration"] for each in compiled["compilations"]] == [1]
    first = compiled["warmup"]["ms"][0] / 1000
    assert first / 2 < report["seconds"] < first
    assert compiled["timed"]["loss"] == pytest.approx(eager["timed"]["loss"], rel=1e-3)
    assert compiled["versus_eager"]["baseline"] == eager["id"]


@pytest.mark.parametrize("mode", ["loss", "step"])
def test_the_loss_and_the_whole_step_compile_too(gfnprof, mode):
    case = "--device cpu --env line --line-n-steps 2 --line-n-hidden 1"
    eager, compiled = gfnprof.runs(f"{RUN} {case} --compile eager {mode}")
    report = compiled["compiled"]
    assert (report["estimators"], report["loss"], report["step"]) == (mode == "step", True, mode == "step")
    assert report["graphs"] >= 1
    assert compiled["compilations"][0]["iteration"] == 1
    assert compiled["warmup"]["ms"][0] > 1000 * compiled["compilations"][0]["seconds"] > eager["warmup"]["ms"][0]
    assert compiled["timed"]["loss"] == pytest.approx(eager["timed"]["loss"], rel=1e-3)


def test_a_compilation_that_fails_or_does_nothing_is_no_result(gfnprof):
    (run,) = gfnprof.runs(f"{RUN} --device cpu --env line --compile step --compile-fullgraph", status=1)
    assert run["reason"].startswith(("Unsupported: ", "UserError: "))
    assert "torch._dynamo.exc." in run["stderr"]
    assert run["timed"]["ms"] == []

    gfnprof.env["TORCHDYNAMO_DISABLE"] = "1"
    (run,) = gfnprof.runs(f"{RUN} --device cpu --env line --compile loss", status=1)
    assert "captured no graph" in run["reason"]


def test_what_the_library_cannot_run_has_its_reason(gfnprof):
    (run,) = gfnprof.runs(f"{RUN} --env bitseq_recurrent --loss subtb")
    assert run["status"] == "skipped"
    assert "refuses a recurrent policy" in run["reason"]
    (run,) = gfnprof.runs(f"{RUN} --device cuda:99", status=1)
    assert "'cuda:99' is not available" in run["reason"]
