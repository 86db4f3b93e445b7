"""A library that fills up, turns read-only or vanishes, and a writer that is killed at any moment."""

import json
import os
import random
import shutil
import signal
import subprocess

import pytest

from support.waiting import wait_until

CASE = "run --device cpu --env line --compile step --warmup-iters 0"


@pytest.fixture
def mount(gfnprof):
    """Puts the library on a real file system of 300 kB, which only gfnprof sees. Gives a function that changes it."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], check=False).returncode != 0:
        pytest.skip("needs mount namespaces")
    gfnprof.library.mkdir(parents=True)
    script = 'mount -t tmpfs -o size=300k tmpfs "$0" && echo && read -r never'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*unshare, "sh", "-c", script, gfnprof.library], **pipes) as holder:
        assert holder.stdout.readline()
        gfnprof.prefix = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials", "--wd=."]
        command = [*gfnprof.prefix, "mount", "--options-mode=ignore", gfnprof.library, "-o"]
        yield lambda options: subprocess.run([*command, f"remount,{options}"], check=True)


def test_a_full_disk_fails_the_case_and_the_run_resumes_once_there_is_room(gfnprof, mount):
    (earlier,) = gfnprof.runs(f"{CASE} --n-iterations 5")
    command = f"{CASE} --deterministic --n-iterations 2000 --checkpoint-period 100"
    (run,) = gfnprof.runs(f"{command} --run-id long", status=1)
    assert "No space left on device" in run["reason"]
    assert len(run["timed"]["ms"]) >= 100
    assert gfnprof.runs(f"export {earlier['id']}") == [earlier]
    assert "No space left on device" in gfnprof.call(f"edit {earlier['id']} --note {'x' * 120_000}", status=1)[1]

    mount("size=20m")
    (resumed,) = gfnprof.runs("run --run-id long")
    assert resumed["resumes"][0]["iteration"] >= 100
    assert resumed["timed"]["loss"] == gfnprof.runs(command)[0]["timed"]["loss"]


def test_a_read_only_library_is_read_and_refuses_changes(gfnprof, mount):
    (run,) = gfnprof.runs(f"{CASE} --n-iterations 5")
    mount("ro")
    assert [each["id"] for each in gfnprof.runs("list")] == [run["id"]]
    assert gfnprof.runs(f"export {run['id']}") == [run]
    for command in (CASE, f"edit {run['id']} --name x", f"delete {run['id']}"):
        assert "Read-only file system" in gfnprof.call(command, status=1)[1]


@pytest.mark.parametrize(
    "flags", ["--checkpoint-period 0", "--checkpoint-period 300", "--profile", "--isolate --profile"]
)
def test_a_run_outlives_its_library(gfnprof, flags):
    command = f"{CASE} --n-iterations 1000 --env-cost-us 5 {flags} --run-id a --json -"
    with gfnprof.start(command) as process:
        wait_until(lambda: len(gfnprof.events("a")) > 10)
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        shutil.rmtree(gfnprof.library)
        process.send_signal(signal.SIGCONT)
        out, errors = process.communicate()
    assert "was deleted while it ran" in errors
    (run,) = json.loads(out)["runs"]
    assert (run["status"], len(run["timed"]["ms"])) == ("completed", 1000)
    assert (run["profile"] is not None) == ("--profile" in flags)
    assert gfnprof.runs("export a") == [run]


def test_every_finished_run_is_whole_after_100_kills(gfnprof):
    moments = random.Random(0)
    command = f"{CASE} --deterministic --n-iterations 6 --checkpoint-period 3 --repeats 1000 --log-level info"
    (model,) = gfnprof.runs(f"{CASE} --deterministic --n-iterations 6")
    announced = {model["id"]}
    for _ in range(100):
        with gfnprof.start(command) as process:
            assert "Started" in process.stderr.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(moments.uniform(0, 0.08))
            process.kill()
            announced |= {line.split("(")[1].split(")")[0] for line in process.stderr if "Completed" in line}

    listed = gfnprof.runs("list")
    assert {run["status"] for run in listed} == {"completed", "interrupted"}
    runs = gfnprof.runs("export " + " ".join(run["id"] for run in listed))
    assert len(announced) > 1
    assert announced <= {run["id"] for run in runs if run["status"] == "completed"}
    for run in runs:
        made = 6 if run["status"] == "completed" else len(run["timed"]["ms"])
        assert run["timed"]["loss"] == model["timed"]["loss"][:made]
