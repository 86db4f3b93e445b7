"""Whatever a child process does, only its own case is affected, and it does not outlive gfnprof."""

import contextlib
import json
import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

from support.waiting import wait_until

# Stands in for Python. It makes three iterations, and with loss tb then goes wrong in the way that a test gives.
FAKE = """#!{python}
import json, os, signal, subprocess, sys, time
config = json.loads(sys.stdin.readline())["config"]
def send(**event):
    os.write(3, json.dumps(event).encode() + b"\\n")
send(event="done")
for order in map(json.loads, sys.stdin):
    for index in range(order.get("first", 0), order.get("first", 0) + order.get("count", 0)):
        if index == 3 and config["loss"] == "tb":
            print("x" * 100_000, "the last thing said", sep="\\n", file=sys.stderr, flush=True)
            {fault}
        send(event="iteration", ms=index + 1, loss=1)
    if order["command"] == "save":
        open(sys.argv[-1] + "/state.tmp", "w").close()
    send(event="done")
"""
# Both processes ignore SIGTERM, and the inner one leaves the session.
STUBBORN = (
    "signal.signal(signal.SIGTERM, signal.SIG_IGN); "
    "inner = subprocess.Popen(['sleep', '600'], start_new_session=True); "
    "open('pids.tmp', 'w').write(f'{os.getpid()} {inner.pid}'); os.rename('pids.tmp', 'pids'); time.sleep(600)"
)


def run_with(gfnprof, fault, name="python"):
    path = gfnprof.home / name
    path.write_text(FAKE.format(python=sys.executable, fault=fault))
    path.chmod(0o755)
    return f"run --backend torchgfn --python {shlex.quote(str(path))} --loss tb db --warmup-iters 0 --n-iterations 4"


def are_gone(gfnprof):
    return not any(Path("/proc", pid).exists() for pid in (gfnprof.home / "pids").read_text().split())


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("os.kill(os.getpid(), signal.SIGSEGV)", "was killed by SIGSEGV after 3 of 4 iterations"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "was killed by SIGKILL, as happens when memory runs out"),
        ("os.kill(os.getppid(), signal.SIGKILL); time.sleep(600)", "was killed by SIGKILL"),
        ("sys.exit(3)", "exited with status 3"),
        ("sys.exit(0)", "exited with status 0 after 3 of 4 iterations"),
        ("time.sleep(600)", "was silent for 3 s"),
        ("[print('busy ' * 1000) for _ in iter(int, 1)]", "was silent for 3 s"),
        ("os.write(3, b'\\xff noise\\n'); time.sleep(600)", "noise' in place of an event"),
        ('os.write(3, b\'{"event": "iter\'); sys.exit(1)', "exited with status 1 in the middle of an event"),
        ("send(event='iteration', ms=-1)", "ms should be a time of 0 or more"),
        ("send(event='finished', status='completed')", "claimed to have completed after 3 of 4"),
        ("send(event='done')", "left out iterations after 3 of 4"),
    ],
)
def test_a_fault_fails_only_its_own_case(gfnprof, fault, reason):
    failed, completed = gfnprof.runs(run_with(gfnprof, fault) + " --child-timeout 3", status=1)
    assert (failed["status"], completed["status"]) == ("failed", "completed")
    assert reason in failed["reason"]
    assert failed["timed"]["ms"] == [1, 2, 3]
    assert ("busy" if "busy" in fault else "the last thing said") in failed["stderr"]
    assert len(failed["stderr"]) <= 8192
    assert gfnprof.runs(f"export {failed['id']}") == [failed]


def test_what_a_child_prints_cannot_spoil_its_events(gfnprof):
    runs = gfnprof.runs(run_with(gfnprof, """print('{"event": "iteration", "ms": 99}\\nhalf a li', end='')"""))
    assert [run["timed"]["ms"] for run in runs] == [[1, 2, 3, 4]] * 2


def test_a_path_passes_through_no_shell(gfnprof):
    runs = gfnprof.runs(run_with(gfnprof, "pass", name="My Python; $(touch pwned) 'é'"))
    assert [run["status"] for run in runs] == ["completed"] * 2
    assert not (gfnprof.home / "pwned").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("turns", ["on", "off"])
def test_no_descendant_outlives_gfnprof(gfnprof, number, turns):
    with gfnprof.start(run_with(gfnprof, STUBBORN) + " --turns " + turns) as process:
        try:
            wait_until((gfnprof.home / "pids").exists, 30)
            wait_until(lambda: gfnprof.runs("list")[0]["summary"]["iterations"] == 3, 30)
            assert not are_gone(gfnprof)
            process.send_signal(number)
            wait_until(lambda: are_gone(gfnprof), 2)
            process.communicate(timeout=30)
        finally:
            process.kill()
    runs = gfnprof.runs("list")
    status = "interrupted" if number == signal.SIGKILL else "stopped"
    assert [run["status"] for run in runs] == [status] * (2 if turns == "on" else 1)
    assert runs[0]["summary"]["iterations"] == 3


def test_what_a_finished_child_leaves_running_is_ended(gfnprof):
    leave = "open('pids', 'w').write(str(subprocess.Popen(['sleep', '600'], start_new_session=True).pid))"
    assert gfnprof.runs(run_with(gfnprof, leave))[0]["status"] == "completed"
    assert are_gone(gfnprof)


def test_a_cold_compilation_has_a_temporary_folder_of_its_own(gfnprof):
    note = "open('folder', 'w').write(os.environ['TMPDIR']); open(os.environ['TMPDIR'] + '/cache', 'w')"
    gfnprof.runs(run_with(gfnprof, note) + " --compile loss")
    assert not Path((gfnprof.home / "folder").read_text()).exists()


def test_an_absent_python_is_named(gfnprof):
    (run,) = gfnprof.runs("run --backend torchgfn --python /no/such/python", status=1)
    assert run["reason"] == "Cannot start /no/such/python: No such file or directory"
    torchgfn, native = gfnprof.runs("run --backend torchgfn native --device cpu --compile step", status=1)
    assert "gfnprof setup-python" in torchgfn["reason"]
    assert native["status"] == "completed"


def test_an_isolated_case_gives_the_same_run(gfnprof):
    case = "run --device cpu --env line --compile step --warmup-iters 2 --n-iterations 20 --profile"
    (inside,), (outside,) = gfnprof.runs(case), gfnprof.runs(case + " --isolate")
    assert outside["settings"]["isolate"]
    for key in ("config", "parameters", "samples"):
        assert outside[key] == inside[key]
    assert outside["timed"]["loss"] == inside["timed"]["loss"]
    assert {row["name"] for row in outside["profile"]["operators"]} >= {"fused::adam", "backward"}


@pytest.mark.parametrize("how", ["--isolate", f"--backend torchgfn --python {sys.executable}"])
def test_a_loss_that_is_not_finite_ends_a_child_s_case_there(gfnprof, how):
    (run,) = gfnprof.runs(f"run --device cpu --env line --warmup-iters 0 --lr-logz 1e30 {how}", status=1)
    assert "the loss is infinite at iteration 2" in run["reason"]
    assert run["timed"]["loss"][1:] == [None]


@pytest.mark.parametrize("how", ["--isolate", f"--backend torchgfn --python {sys.executable}"])
@pytest.mark.parametrize("to_all", [True, False])
def test_a_signal_to_a_child_still_leaves_a_checkpoint(gfnprof, how, to_all):
    """A cluster ends a job by signalling all its processes."""
    with gfnprof.start(f"run --device cpu --env line --n-iterations 100000 --run-id a {how}") as process:
        try:
            wait_until(lambda: len(gfnprof.events("a")) > 20, 120)
            (guard,) = children_of(process.pid)
            for pid in [process.pid, guard] * to_all + children_of(guard):
                os.kill(pid, signal.SIGTERM)
            process.communicate(timeout=30)
        finally:
            process.kill()
    assert process.returncode == (130 if to_all else 1)
    (run,) = gfnprof.runs("export a")
    assert run["status"] == "stopped"
    made = len(run["warmup"]["ms"]) + len(run["timed"]["ms"])
    assert (gfnprof.library / f"a/checkpoint-{made}.safetensors").exists()


def test_an_iteration_that_ends_just_after_the_time_limit_fails_its_case(gfnprof):
    late = "signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(3.3)"
    failed, _ = gfnprof.runs(run_with(gfnprof, late) + " --child-timeout 3", status=1)
    assert "was silent for 3 s" in failed["reason"]


def children_of(pid):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(path.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(path.parent.name))
    return found


@pytest.mark.parametrize("how", ["--isolate --turns off", "--turns on"])
def test_a_case_in_a_child_that_is_killed_fails_alone(gfnprof, how):
    def made():
        return [*(run["summary"]["iterations"] for run in gfnprof.runs("list")), 0, 0]

    flags = f"run --device cpu --env line {how} --warmup-iters 0 --n-iterations 1000000 --seed 0 1 --json -"
    with gfnprof.start(flags) as process:
        try:
            wait_until(lambda: made()[0] > 2, 60)
            (child,) = children_of(min(children_of(process.pid)))
            os.kill(child, signal.SIGKILL)
            wait_until(lambda: gfnprof.runs("list")[0]["status"] == "failed", 60)
            before = made()[1]
            wait_until(lambda: made()[1] > before + 2, 60)
            process.send_signal(signal.SIGINT)
            out, _ = process.communicate(timeout=30)
        finally:
            process.kill()
    killed, stopped = json.loads(out)["runs"]
    assert (killed["status"], stopped["status"]) == ("failed", "stopped")
    assert stopped["quality"]["iteration"] == len(stopped["timed"]["ms"])


# Stands in for the base Python and for the one that it makes, so that nothing is downloaded.
FAKE_BASE = """#!{python}
import os, shutil, sys
open("calls", "a").write(" ".join(sys.argv[1:4]) + "\\n")
if "venv" in sys.argv:
    os.makedirs(sys.argv[-1] + "/bin", exist_ok=True)
    shutil.copy(sys.argv[0], sys.argv[-1] + "/bin/python")
elif "pip" in sys.argv:
    assert "-I" in sys.argv, "pip would count the packages on PYTHONPATH as installed"
    print("Collecting", [line for line in open(sys.argv[-1]) if line.startswith(("torchgfn==", "gfnx=="))][0])
    sys.exit("No space left on device" if os.path.exists("full") else None)
elif "-c" not in sys.argv:
    sys.exit("the private Python ran")
"""


def test_setup_python_makes_the_environment_that_runs_then_use(gfnprof):
    base = gfnprof.home / "base"
    base.write_text(FAKE_BASE.format(python=sys.executable))
    base.chmod(0o755)
    (gfnprof.home / "full").touch()
    _, errors = gfnprof.call(f"setup-python --python {base}", status=1)
    assert "failed: Python exited with status 1: No space left on device" in errors
    assert "there is no Python" in gfnprof.runs("run --backend torchgfn", status=1)[0]["reason"]

    (gfnprof.home / "full").unlink()
    out, errors = gfnprof.call(f"setup-python --python {base}")
    assert out == f"{gfnprof.home}/.local/share/gfnprof/python/bin/python\n"
    assert "[3/4] Installing" in errors
    assert "Collecting torchgfn==2.4.1" in errors
    calls = (gfnprof.home / "calls").read_text()
    assert gfnprof.call(f"setup-python --python {base}") == (out, "")
    assert (gfnprof.home / "calls").read_text() == calls
    assert "the private Python ran" in gfnprof.runs("run --backend torchgfn", status=1)[0]["reason"]


def test_setup_python_makes_gfnx_an_environment_of_its_own(gfnprof):
    base = gfnprof.home / "base"
    base.write_text(FAKE_BASE.format(python=sys.executable))
    base.chmod(0o755)
    out, errors = gfnprof.call(f"setup-python --backend gfnx --python {base}")
    assert out == f"{gfnprof.home}/.local/share/gfnprof/python-gfnx/bin/python\n"
    assert "Collecting gfnx==0.0.1" in errors
    torchgfn, gfnx = gfnprof.runs("run --backend torchgfn gfnx", status=1)
    assert "there is no Python for torchgfn" in torchgfn["reason"]
    assert "the private Python ran" in gfnx["reason"]
    both, _ = gfnprof.call(f"setup-python --backend torchgfn gfnx --python {base}")
    assert both == f"{gfnprof.home}/.local/share/gfnprof/python/bin/python\n{out}"
