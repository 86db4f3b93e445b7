"""Needs a GPU. Without one, every test here is skipped with the reason."""

import json
import sys

import pytest

SHORT = "run --warmup-iters 2 --n-iterations 3"


@pytest.fixture(autouse=True)
def _require_gpu(gfnprof):
    with gfnprof.start("run --device cuda --env line --warmup-iters 0 --n-iterations 1") as process:
        out, _ = process.communicate()
    if "'cuda' is not available" in out:
        pytest.skip("needs a CUDA device: " + out.split("is not available: ")[1].strip())


@pytest.mark.parametrize("mode", ["eager", "loss", "estimators", "both", "step"])
def test_every_pair_trains_as_on_the_cpu(gfnprof, mode):
    matrix = f"{SHORT} --env all --loss all --debug off on --turns off"
    on_gpu = gfnprof.runs(f"{matrix} --device cuda --compile {mode}")
    on_cpu = gfnprof.runs(f"{matrix} --device cpu --compile {mode}")
    assert [run["status"] for run in on_gpu] == [run["status"] for run in on_cpu]
    for gpu, cpu in zip(on_gpu, on_cpu, strict=True):
        assert gpu["machine"]["gpu"]
        assert gpu["warmup"]["transitions"] == cpu["warmup"]["transitions"]
        assert gpu["warmup"]["loss"] == pytest.approx(cpu["warmup"]["loss"], rel=1e-3)


@pytest.mark.parametrize("mode", ["eager", "step"])
def test_the_profile_has_device_time(gfnprof, mode):
    (run,) = gfnprof.runs(f"{SHORT} --device cuda --compile {mode} --profile")
    kernels_us = sum(row["total_us"] for row in run["profile"]["kernels"])
    assert sum(row["self_device_us"] for row in run["profile"]["operators"]) == pytest.approx(kernels_us)
    (gpu,) = json.loads(gfnprof.call(f"trace {run['id']} --json -")[0])["gpus"]
    assert (gpu["name"], gpu["compute_us"] > 0) == (run["machine"]["gpu"], True)


@pytest.mark.parametrize("backend", ["native", f"torchgfn --python {sys.executable}"], ids=["native", "torchgfn"])
def test_the_peak_on_the_gpu_holds_the_weights_and_grows_with_the_batch(gfnprof, backend):
    small, large = gfnprof.runs(f"{SHORT} --backend {backend} --device cuda --batch-size 8 8192")
    # Each weight has four bytes, a gradient and two moments.
    assert 16e-6 * small["parameters"] < small["summary"]["peak_gpu_mb"] < large["summary"]["peak_gpu_mb"]


def test_reduce_overhead_records_graphs_that_are_counted(gfnprof):
    case = f"--backend torchgfn --python {sys.executable} --device cuda --compile estimators"
    (run,) = gfnprof.runs(f"run {case} --warmup-iters 0 --n-iterations 5")
    assert run["compiled"]["timed_cuda_graphs"] == sum(each["cuda_graphs"] for each in run["compilations"]) > 0


def test_auto_takes_the_gpu_and_the_doctor_finds_it_sound(gfnprof):
    assert gfnprof.runs(SHORT)[0]["config"]["device"] == "cuda:0"
    checks = json.loads(gfnprof.call(f"doctor --python {sys.executable} --json -")[0])["checks"]
    works = {check["part"] for check in checks if check["result"] == "works" and "cuda:0" in str(check.values())}
    assert works >= {"eager", "CUDA graphs", "profiler", "torch on cuda:0", "torchgfn on cuda:0"}


def test_deterministic_runs_repeat_bit_for_bit(gfnprof):
    command = f"{SHORT} --device cuda --env all --loss subtb --compile eager step --deterministic"
    first, second = ([run["timed"]["loss"] for run in gfnprof.runs(command)] for _ in range(2))
    assert first == second


@pytest.mark.parametrize("pinned", ["off", "on"])
def test_workers_sample_what_the_cpu_does(gfnprof, pinned):
    matrix = f"{SHORT} --env all --compile eager both --rollout-workers 2 --pin-memory {pinned} --dataset-on-device"
    for gpu, cpu in zip(*(gfnprof.runs(f"{matrix} --device {device}") for device in ("cuda", "cpu")), strict=True):
        assert (gpu["settings"]["pin_memory"], cpu["settings"]["pin_memory"]) == (pinned == "on", False)
        assert gpu["warmup"]["loss"] == pytest.approx(cpu["warmup"]["loss"], rel=1e-3)
