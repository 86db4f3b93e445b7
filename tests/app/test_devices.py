"""Choosing a device and profiling it, with stand-ins for the driver and the GPU."""

import json
import sys
from pathlib import Path

import pytest

from support import fake_cuda

SHORT = "run --env line --warmup-iters 0 --n-iterations 2"
TORCHGFN = f"{SHORT} --backend torchgfn --python {sys.executable}"
NO_KERNEL = "it cannot run a kernel: CUDA error: no kernel image is available"


def fake_python(gfnprof, body):
    path = gfnprof.home / "python"
    path.write_text(f"#!{sys.executable}\nimport json, os, sys\n{body}")
    path.chmod(0o755)
    return path


def test_loading_cuda_sets_no_cublas_workspace_for_later_cases(gfnprof):
    fake_cuda.install_driver(gfnprof, fake_cuda.ONLY_STARTS)
    gfnprof.env.pop("CUBLAS_WORKSPACE_CONFIG", None)
    python = fake_python(gfnprof, "sys.exit('it has ' + os.environ.get('CUBLAS_WORKSPACE_CONFIG', 'no variable'))")
    flags = f"--backend native torchgfn --python {python} --turns off --deterministic"
    native, child = gfnprof.runs(f"{SHORT} {flags}", status=1)
    assert "LibTorch sees no GPU" in native["machine"]["gpu_problem"]
    assert child["reason"].endswith("it has no variable")


@pytest.mark.parametrize(("version", "expected"), [("2.9.1+cu128", ":4096:8"), ("2.10.0a0+git1", "unset")])
def test_only_an_older_torch_gets_a_cublas_workspace_to_be_deterministic(gfnprof, version, expected):
    gfnprof.env.pop("CUBLAS_WORKSPACE_CONFIG", None)
    body = f"""
import runpy, torch
sys.argv.pop(0)
sys.path.insert(0, os.path.dirname(sys.argv[0]))
from gfnprof_bridge import session
torch.__version__ = {version!r}
def tell(name):
    raise ValueError(os.environ.get("CUBLAS_WORKSPACE_CONFIG", "unset"))
session.resolve_device = tell
runpy.run_path(sys.argv[0], run_name="__main__")
"""
    (run,) = gfnprof.runs(f"{SHORT} --backend torchgfn --python {fake_python(gfnprof, body)} --deterministic", status=1)
    assert run["reason"] == f"ValueError: {expected}"


@pytest.mark.parametrize("command", [SHORT, TORCHGFN], ids=["native", "torchgfn"])
def test_auto_passes_over_a_gpu_that_runs_no_kernel_and_says_so(gfnprof, command):
    fake_cuda.install_unusable_gpu(gfnprof)
    out, errors = gfnprof.call(f"{command} --device auto --json -")
    (run,) = json.loads(out)["runs"]
    assert (run["status"], run["config"]["device"], run["summary"]["peak_gpu_mb"]) == ("completed", "cpu", None)
    assert "gpu" not in run["machine"]
    assert run["machine"]["gpu_problem"].startswith(f"cuda:0: {NO_KERNEL}")
    assert f"warning: --device auto passes over cuda:0: {NO_KERNEL}" in errors

    (run,) = gfnprof.runs(f"{command} --device cuda", status=1)
    assert "is not available" in run["reason"]
    assert NO_KERNEL in run["reason"]


def test_a_machine_without_a_gpu_has_no_problem_with_one(gfnprof):
    fake_cuda.install_driver(gfnprof, "int cuInit(unsigned flags) { return 100; }")
    out, errors = gfnprof.call(f"{SHORT} --device auto --json -")
    assert ("warning" in errors, "gpu_problem" in json.loads(out)["runs"][0]["machine"]) == (False, False)


def test_gfnprof_s_own_process_never_uses_a_gpu(gfnprof):
    fake_cuda.install_unusable_gpu(gfnprof)
    with gfnprof.start(f"{SHORT} --device auto cuda --repeats 2 --turns off") as process:
        process.communicate()
    # One process makes the trial, and each of the two repeats has its own.
    assert len(fake_cuda.users_of_gpu(gfnprof) - {process.pid}) == 3
    assert process.pid not in fake_cuda.users_of_gpu(gfnprof)


def test_a_case_must_fit_in_what_is_free_on_the_gpu(gfnprof):
    fake_cuda.install_unusable_gpu(gfnprof)
    gfnprof.env["FREE_BYTES"] = "2e6"
    case = f"{SHORT} --device cuda --batch-size 10000"
    (run,) = gfnprof.runs(case, status=1)
    assert "cuda:0 has 2.00 MB available" in run["reason"]
    assert (run["machine"]["gpu"], run["machine"]["cuda_driver"]) == ("Test GPU", "11.4")
    assert NO_KERNEL in gfnprof.runs(f"{case} --no-memory-check", status=1)[0]["reason"]
    gfnprof.env["FREE_BYTES"] = "70e9"
    assert NO_KERNEL in gfnprof.runs(case, status=1)[0]["reason"]


def test_mps_is_understood_but_not_offered(gfnprof):
    for offer in ("run --help", "--man-page", "--complete run --device ''"):
        out = gfnprof.call(offer)[0].lower()
        assert ("cuda" in out, "mps" in out) == (True, False)
    (run,) = gfnprof.runs(f"{SHORT} --device mps --run-id a", status=1)
    assert "'mps' is not available: MPS needs an Apple GPU" in run["reason"]
    assert gfnprof.runs(f"run --from-run {run['id']}", status=1)[0]["reason"] == run["reason"]


# Stands in for the child of a case on a GPU, with a peak and a trace that the test chooses.
GPU_CHILD = """
def send(**event):
    os.write(3, json.dumps(event).encode() + b"\\n")
for order in map(json.loads, sys.stdin):
    seed = order["config"]["seed"] if "config" in order else seed
    for _ in range(order.get("count", 0)):
        send(event="iteration", ms=1, loss=1)
    if order["command"] == "profile":
        print({said!r}, "chatter\\n" * 10_000, sep="\\n", file=sys.stderr, flush=True)
        trace = json.load(open({seed!r}))
        trace["traceEvents"] = [each for each in trace["traceEvents"] if {kernels} or each.get("cat") != "kernel"]
        json.dump(trace, open(sys.argv[-1] + "/trace-1.json", "w"))
        send(event="profile", steps=1, traces=[dict(file="trace-1.json", steps=1)])
    send(event="done", peak_rss_mb=50, peak_gpu_mb=999 if order["command"] == "profile" else 120 + seed)
"""
KINETO = "WARNING:2026-01-31 12:00:00 71:71 CuptiActivityApi.cpp:116] "


def on_fake_gpu(gfnprof, said="", kernels=True):
    seed = str(Path(__file__).parents[1] / "trace/seeds/cuda.json")
    python = fake_python(gfnprof, GPU_CHILD.format(said=said, kernels=kernels, seed=seed))
    return f"{SHORT} --backend torchgfn --python {python} --device cuda --profile"


@pytest.mark.parametrize(
    ("said", "kernels", "reason"),
    [
        (KINETO + "CUPTI initialization failed", False, "no kernels. The profiler said: CUPTI initialization failed"),
        ("", False, "no kernels. The profiler gave no cause"),
        (KINETO + "Exceeded max GPU buffer count (33 > 33)", True, "lacks some of its kernels"),
        (KINETO + "Dropped 12 activity records", True, "lacks some of its kernels"),
    ],
)
def test_a_gpu_profile_without_all_its_kernels_fails_with_the_cause(gfnprof, said, kernels, reason):
    (run,) = gfnprof.runs(on_fake_gpu(gfnprof, said, kernels), status=1)
    assert reason in run["reason"]
    assert run["profile"] is None


def test_the_peak_on_the_gpu_is_that_before_the_profile_and_is_shown_beside_the_other(gfnprof):
    runs = gfnprof.runs(f"{on_fake_gpu(gfnprof)} --seed 0 1 --turns off --run-id a --checkpoint-period 0")
    assert [run["summary"]["peak_gpu_mb"] for run in runs] == [120, 121]
    assert sum(row["self_device_us"] for row in runs[0]["profile"]["operators"]) == 30 + 14
    for _ in ("writes the index", "reads it"):
        assert [run["summary"]["peak_gpu_mb"] for run in gfnprof.runs("list")] == [120, 121]
    gfnprof.call("export a-2 --out b.json")
    cases = json.loads(gfnprof.call("compare a-1 b.json --json -")[0])["cases"]
    assert [case["peak_gpu_mb"] for case in cases] == [120, 121]

    gfnprof.call(f"{SHORT} --device cpu --run-id c")
    for name, has_column in (("a-2", True), ("c", False)):
        gfnprof.call(f"export {name} --out table.csv")
        header, row = (line.split(",") for line in (gfnprof.home / "table.csv").read_text().splitlines()[:2])
        assert dict(zip(header, row, strict=True)).get("Peak GPU MB") == ("121" if has_column else None)


# Another thread complains for as long as stderr is not what it was, and so while the profiler records.
COMPLAINER = """
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
static struct stat first;
static void* complain(void* unused) {
    for (struct stat now = first; now.st_ino == first.st_ino; fstat(2, &now)) usleep(100);
    fputs("ERROR: another thread has failed\\n", stderr);
    return unused;
}
__attribute__((constructor)) static void start(void) {
    pthread_t thread;
    fstat(2, &first);
    pthread_create(&thread, NULL, complain, NULL);
}
"""


def test_the_profiler_hides_only_its_harmless_lines(gfnprof):
    fake_cuda.preload(gfnprof, COMPLAINER)
    command = f"{SHORT} --device cpu --profile --profile-memory --profile-active-steps 100"
    assert gfnprof.call(command)[1] == "ERROR: another thread has failed\n"
    gfnprof.env["KINETO_LOG_LEVEL"] = "2"
    assert "Completed Stage: Collection" in gfnprof.call(command)[1]
