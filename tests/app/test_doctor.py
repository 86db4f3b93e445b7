"""`gfnprof doctor` on a sound installation, and with faults planted in each thing that it checks."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support import fake_cuda

QUICK = "doctor --skip-torch-compile"


@pytest.fixture(autouse=True)
def _without_pythons_or_gpus(gfnprof):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        gfnprof.env.pop(name, None)
    gfnprof.env["CUDA_VISIBLE_DEVICES"] = ""
    gfnprof.path = gfnprof.path.with_name("gfnprof-headless")


def examine(gfnprof, command=QUICK, status=0):
    """Gives the checks by subject and part."""
    report = json.loads(gfnprof.call(f"{command} --json -", status)[0])
    assert (report["format"], report["complete"]) == ("gfnprof-doctor", True)
    return {(check["subject"], check["part"]): check for check in report["checks"]}


def failures(checks):
    return {key: check["detail"] for key, check in checks.items() if check["result"] == "fails"}


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_a_sound_installation_works_and_what_is_absent_is_no_failure(gfnprof):
    gfnprof.env["GFNPROF_PYTHON"] = sys.executable
    bare = gfnprof.home / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    checks = examine(gfnprof, f"doctor --python {bare} {sys.executable}")
    results = {key: check["result"] for key, check in checks.items()}
    assert [results["cpu", "eager"], results["cpu", "profiler"], results["cuda", "eager"]] == ["works"] * 2 + ["absent"]
    flags = Path("/proc/cpuinfo").read_text().split()
    for name, flag in (("AVX-512", "avx512bw"), ("AVX2", "avx2"), ("SSE4", "sse4_2")):
        assert results[name, "fused kernels"] == ("works" if flag in flags else "absent")
    of_pythons = [(check["part"], check["result"]) for check in checks.values() if check["kind"] == "python"]
    assert of_pythons == [
        *((part, "works") for part in ("start", "torch on cpu", "torch.compile on cpu", "torchgfn on cpu")),
        ("torch on cuda", "absent"),
        ("start", "works"),
        ("torch", "absent"),
        ("start", "absent"),
    ]
    assert "`gfnprof setup-python --backend gfnx`" in checks["for gfnx", "start"]["detail"]
    assert results["~/bare/bin/python", "torch"] == "absent"
    assert not gfnprof.library.exists()


def test_the_python_of_gfnx_is_checked_by_training(gfnprof, gfnx_python):
    gfnprof.env["GFNPROF_GFNX_PYTHON"] = str(gfnx_python)
    (check,) = (check for (_, part), check in examine(gfnprof).items() if part == "gfnx on cpu")
    assert check["result"] == "works"
    assert "JAX 0.6.2, gfnx 0.0.1" in check["detail"]


def test_an_instruction_set_that_crashes_or_is_wrong_fails_alone(gfnprof, build):
    folder = gfnprof.home / "installed"
    folder.mkdir()
    gfnprof.path = Path(shutil.copy(gfnprof.path, folder / "gfnprof"))
    (folder / "gfnprof-guard").symlink_to(build / "gfnprof-guard")
    # Its child is the real one, except that one set has an illegal instruction and another a loss with a 1 before it.
    child = f"""#!/bin/bash
case "$*" in
    *AVX2*) kill -ILL $$;;
    *SCALAR*|*EMU128*) exec '{build}/gfnprof-headless' "$@" 3> >(while read -r line; do
        echo "$line" >> '{folder}/plain.jsonl'; echo "$line"; done >&3);;
    *SSE4*) exec '{build}/gfnprof-headless' "$@" 3> >(sed -u 's/"loss":\\([0-9]\\)/"loss":1\\1/' >&3);;
esac
exec '{build}/gfnprof-headless' "$@"
"""
    write_program(folder / "gfnprof-headless", child)
    checks = examine(gfnprof, status=1)
    if checks["AVX2", "fused kernels"]["result"] == "absent":
        pytest.skip("needs a processor with AVX2")
    failed = failures(checks)
    assert set(failed) == {("AVX2", "fused kernels"), ("SSE4", "fused kernels")}
    assert "was killed by SIGILL" in failed["AVX2", "fused kernels"]
    assert "the loss of iteration 1 is 1" in failed["SSE4", "fused kernels"]

    # The set without vectors was really used, since it rounds otherwise than this machine's best.
    events = map(json.loads, (folder / "plain.jsonl").read_text().splitlines())
    plain = [event["loss"] for event in events if event["event"] == "iteration"]
    gfnprof.path = build / "gfnprof"
    cases = "--env hypergrid bitseq_recurrent graph_ring line --compile step --batch-size 8 --device cpu --turns off"
    runs = gfnprof.runs(f"run {cases} --warmup-iters 0 --n-iterations 3")
    best = [loss for run in runs for loss in run["timed"]["loss"]]
    assert plain == pytest.approx(best, rel=1e-4)
    assert plain != best


def test_a_gpu_that_is_there_and_runs_no_kernel_fails(gfnprof):
    fake_cuda.install_unusable_gpu(gfnprof)
    del gfnprof.env["CUDA_VISIBLE_DEVICES"]
    out, _ = gfnprof.call(f"{QUICK} --python {sys.executable} --json report.json", status=1)
    assert "FAILS   device cuda:0, eager: --device: 'cuda:0' is not available: it cannot run a kernel" in out
    report = json.loads((gfnprof.home / "report.json").read_text())
    assert (report["machine"]["cuda:0"], report["machine"]["cuda_driver"]) == ("Test GPU", "11.4")
    failed = [check for check in report["checks"] if check["result"] == "fails"]
    assert [check["part"] for check in failed] == ["eager", "torch on cuda:0"]
    assert all("no kernel image" in check["detail"] for check in failed)


def test_a_driver_that_crashes_does_not_take_the_report_down(gfnprof):
    fake_cuda.install_driver(gfnprof, "int cuInit(unsigned flags) { __builtin_abort(); }")
    out, _ = gfnprof.call(QUICK, status=1)
    assert "loading LibTorch and the driver: its process was killed by SIGABRT" in out
    assert gfnprof.call("--version")[0].split() in [line.split() for line in out.splitlines()]
    assert out.endswith("Failing: 1.\n")


def test_a_python_with_wrong_gradients_fails_and_the_report_names_nobody(gfnprof):
    gfnprof.env["USER"] = "annlee"
    wrong = """
import runpy, sys, torch
torch.optim.SGD.step = lambda self: None
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""
    wrong = write_program(gfnprof.home / "annlee-env/python", f"#!{sys.executable}{wrong}")
    broken = write_program(gfnprof.home / "broken", '#!/bin/sh\necho "no $HOME/lib for $USER on $(uname -n)"; exit 3')
    command = f"{QUICK} --python {wrong} {broken} /nowhere/annlee/python --json report.json"
    out, _ = gfnprof.call(command, status=1)
    text = (gfnprof.home / "report.json").read_text()
    failed = failures({(check["subject"], check["part"]): check for check in json.loads(text)["checks"]})
    assert "the loss of iteration 2 is" in failed.pop(("~/<user>-env/python", "torch on cpu"))
    assert failed.pop(("~/broken", "start")) == "its process exited with status 3: no ~/lib for <user> on <host>"
    assert list(failed) == [("/nowhere/<user>/python", "start")]
    for private in ("annlee", str(gfnprof.home), f" {socket.gethostname()}\n", '"host"'):
        assert private not in out + text
