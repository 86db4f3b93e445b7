"""A user's script as a case: how it is started, how it fails, and what may start it."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.scripts import LOOP, command, line_of, losses_of, run_script, write
from support.waiting import wait_until

# Needs no torch, and so starts at once.
PLAIN = "import os, sys, time\ndef step():\n    time.sleep(0.002)\n"
STEPS = "\nwhile True:\n    step()\n"
BY_STEP = "--iteration-end __main__:step"
SURROUNDINGS = """
import json
facts = [sys.argv, sys.path, os.getcwd(), __name__, __file__, __package__, __spec__ and __spec__.name]
json.dump([*facts, sys.modules["__main__"].__dict__ is globals()], open(os.environ["FACTS"], "w"))
for _ in range(10):
    step()
"""


def output_of(gfnprof, run):
    return (gfnprof.library / run["id"] / "output.txt").read_text()


def is_alive(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and ") Z " not in status.read_text()


@pytest.mark.parametrize(
    "words",
    [
        ["my runs/Ann's é.py", "--name", "a b", "$HOME", "*", "", "; touch x", "{unset}"],
        ["-m", "lab.train", "--lr", "1e-3"],
        ["-m", "lab"],
    ],
)
def test_a_script_sees_what_it_would_under_python_alone(gfnprof, words):
    for name in ("my runs/Ann's é.py", "lab/train.py", "lab/__main__.py"):
        write(gfnprof, SURROUNDINGS, name, PLAIN)
    facts = gfnprof.home / "facts.json"
    gfnprof.env["FACTS"] = str(facts)
    subprocess.run([sys.executable, *words], cwd=gfnprof.home, env=gfnprof.env, check=True)
    alone = json.loads(facts.read_text())
    facts.unlink()
    assert run_script(gfnprof, BY_STEP, script=shlex.join(words))["status"] == "completed"
    assert json.loads(facts.read_text()) == alone


def test_a_module_beside_the_script_wins_over_one_that_the_launcher_uses(gfnprof):
    write(gfnprof, "MINE = True", "random.py", "")
    write(gfnprof, "import random\nassert random.MINE" + STEPS, prelude=PLAIN)
    assert run_script(gfnprof, BY_STEP)["status"] == "completed"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_the_workers_of_a_data_loader_run_and_are_ended(gfnprof, method):
    body = f"""
    class Numbers(torch.utils.data.Dataset):
        def __len__(self): return 1000
        def __getitem__(self, index):
            open(f"{{os.getpid()}}.pid", "w").close()
            return index
    if __name__ == "__main__":
        for (index,) in torch.utils.data.DataLoader(Numbers(), num_workers=2, multiprocessing_context={method!r}):
            learn(index)
    """
    write(gfnprof, body)
    run = run_script(gfnprof, "--profile")
    assert losses_of(run) == [1, 2, 3, 4, 5, 6]
    assert min(run["timed"]["phases"]["data"]) > 0
    workers = [file.stem for file in gfnprof.home.glob("*.pid")]
    assert (len(workers), any(map(is_alive, workers))) == (2, False)


def test_hydra_finds_its_configuration_and_may_change_the_folder(gfnprof):
    write(gfnprof, "start: 0\nscale: 10\n", "conf/config.yaml", "")
    body = """
    import hydra
    @hydra.main(config_path="conf", config_name="config", version_base=None)
    def main(config):
        for index in itertools.count(config.start):
            time.sleep(0.01)
            learn(config.scale * index)
    main()
    """
    script = write(gfnprof, body)
    run = run_script(gfnprof, "--profile", script="train.py start=4 hydra.job.chdir=true")
    assert losses_of(run) == [50, 60, 70, 80, 90, 100]
    hottest = run["profile"]["lines"][0]
    assert (hottest["file"], hottest["line"]) == ("train.py", line_of(script, "sleep"))


def test_a_crash_names_its_line_and_shows_its_own_traceback(gfnprof):
    script = write(gfnprof, "for index in range(5):\n    step()\nprint('so far')\n{}['key']", prelude=PLAIN)
    out, errors = gfnprof.call(command(f"{BY_STEP} --json -"), status=1)
    (run,) = json.loads(out)["runs"]
    assert run["reason"] == f"KeyError at train.py:{line_of(script, 'key')}: 'key'"
    assert len(losses_of(run)) == 4
    alone = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert alone.stderr in errors
    assert output_of(gfnprof, run) == "so far\n" + alone.stderr


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("import no_such_module", f"{sys.executable} has no module no_such_module, which is imported at train.py:4"),
        ("input('Overwrite? ')", "the script asks for input at train.py:4"),
        ("sys.exit(3)", "the script exited with status 3"),
        ("import ctypes; ctypes.string_at(0)", "SIGSEGV"),
        ("def (", "SyntaxError"),
    ],
)
def test_a_failure_says_its_cause(gfnprof, fault, cause):
    write(gfnprof, fault + STEPS, prelude=PLAIN)
    assert cause in run_script(gfnprof, BY_STEP, status=1)["reason"]


def test_a_hang_is_named_by_its_line_and_ended(gfnprof):
    write(gfnprof, "for _ in range(5): step()\ntime.sleep(1000)", prelude=PLAIN)
    out, errors = gfnprof.call(command(f"{BY_STEP} --child-timeout 2 --json -"), status=1)
    assert "no iteration has ended for 1 s. The script is at train.py:5." in errors
    assert "--child-timeout" in json.loads(out)["runs"][0]["reason"]


def test_max_seconds_ends_a_script_within_an_iteration(gfnprof):
    write(gfnprof, "for _ in range(5): step()\ntime.sleep(1000)", prelude=PLAIN)
    run = run_script(gfnprof, f"{BY_STEP} --max-seconds 1", timed=100)
    assert (run["status"], run["config"]["n_iterations"]) == ("completed", 2)
    assert "--max-seconds" in run["reason"]


def test_stop_keeps_the_iterations_and_runs_no_handler_of_the_script(gfnprof):
    handlers = """
    import atexit, signal
    def save(*_): open("model.pt", "w")
    atexit.register(save)
    signal.signal(signal.SIGTERM, save)
    signal.signal(signal.SIGINT, save)
    while True: step()
    """
    write(gfnprof, handlers, prelude=PLAIN)
    with gfnprof.start(command(f"{BY_STEP} --run-id a", timed=10**6)) as process:
        wait_until(lambda: len(gfnprof.events("a")) > 20)
        process.send_signal(signal.SIGINT)
        process.communicate()
    (run,) = gfnprof.runs("list")
    assert (run["status"], run["summary"]["iterations"] > 10) == ("stopped", True)
    assert not (gfnprof.home / "model.pt").exists()


def test_parameters_make_cases_that_take_turns(gfnprof):
    write(gfnprof, "print(sys.argv[1:])\nwhile True:\n    time.sleep(float(sys.argv[1]))\n    step()", prelude=PLAIN)
    flags = f"{BY_STEP} --param pause=0.001,0.02 --param 'tag=a b' --repeats 2 --json all.json"
    gfnprof.call(command(flags, "train.py {pause} --tag={tag}", timed=40))
    runs = json.loads((gfnprof.home / "all.json").read_text())["runs"]
    assert [output_of(gfnprof, run) for run in runs] == ["['0.001', '--tag=a b']\n", "['0.02', '--tag=a b']\n"] * 2
    (row,) = json.loads(gfnprof.call("compare all.json --json -")[0])["comparisons"]
    assert (row["verdict"], row["paired"], "pause 0.02" in row["candidate"]) == ("slower", True, True)


def test_the_generators_are_seeded_and_the_rest_is_left_alone(gfnprof):
    body = """
    import numpy, random
    torch.set_num_threads(3)
    print(os.environ["WANDB_MODE"], random.random(), numpy.random.rand(), torch.initial_seed())
    """
    write(gfnprof, body + LOOP.replace("\n", "\n    "))
    del gfnprof.env["WANDB_MODE"]
    run = run_script(gfnprof, "--seed 1")
    # The first numbers of the two Mersenne Twisters from the seed 1.
    assert output_of(gfnprof, run) == "offline 0.13436424411240122 0.417022004702574 1\n"
    assert (run["config"]["threads"], run["machine"]["python_executable"]) == (3, sys.executable)
    gfnprof.env["WANDB_MODE"] = "disabled"
    run = run_script(gfnprof, "--threads 1", status=1)
    assert (run["reason"], output_of(gfnprof, run)[:8]) == ("--threads is 1, but the script sets 3 itself", "disabled")


def test_the_active_environment_is_used_unless_a_python_is_named(gfnprof):
    write(gfnprof, STEPS, prelude=PLAIN)
    flags = f"run --script train.py {BY_STEP} --warmup-iters 0 --n-iterations 1"
    assert "--python" in gfnprof.runs(flags, status=1)[0]["reason"]
    for variable in ("CONDA_PREFIX", "VIRTUAL_ENV", "GFNPROF_PYTHON"):
        folder = gfnprof.env[variable] = str(gfnprof.home / variable)
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        assert gfnprof.runs(flags)[0]["machine"]["python_executable"] == f"{folder}/bin/python"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--script missing.py", "there is no file"),
        ("--script 'my run.py'", "needs quotes of its own"),
        ("--script 'python train.py'", "Begin with the file"),
        ('--script "train.py \'a"', "not closed"),
        ("--script train.py --learning-rate 1", "inside the quotes of --script"),
        ("--script train.py --param b=1,2", "no script has {b}"),
        ("--script 'train.py {b}' --param b", "NAME=A,B,C"),
        ("--script train.py --iteration-end update", "MODULE:FUNCTION"),
        ("--script train.py --backend torchgfn", "no use with"),
        ("--script train.py --against HEAD", "Cannot find the revision"),
        ("--script train.py --against=--output=x", "does not begin with a dash"),
        ("--backend script", "Name the script"),
    ],
)
def test_flags_that_cannot_work_are_refused(gfnprof, flags, cause):
    for name in ("train.py", "my run.py"):
        write(gfnprof, "", name)
    assert cause in gfnprof.call(f"run {flags}", status=2)[1]
    assert gfnprof.runs("list") == []


def test_only_the_command_line_starts_a_script(gfnprof):
    write(gfnprof, "open('ran', 'w')" + STEPS, prelude=PLAIN)
    gfnprof.call(command(f"{BY_STEP} --run-id a --save-config sweep.json", "train.py 'a b'"))
    gfnprof.call(command(f"{BY_STEP} --run-id a", "train.py 'a b'"))
    (gfnprof.home / "ran").unlink()
    for flags in ("--config sweep.json", "--from-run a", "--run-id a"):
        advice = gfnprof.call(f"run {flags}", status=2)[1].partition("To run it, add: ")[2].splitlines()[0]
        assert not (gfnprof.home / "ran").exists()
    (again,) = gfnprof.runs(f"run --from-run a --python {sys.executable} {advice}")
    assert (again["config"], (gfnprof.home / "ran").exists()) == (gfnprof.runs("export a")[0]["config"], True)


def test_a_slurm_task_runs_the_submitted_script_and_no_other(gfnprof):
    write(gfnprof, STEPS, prelude=PLAIN)
    write(gfnprof, "open('ran', 'w')", "other.py")
    job, _ = gfnprof.call(command(f"{BY_STEP} --slurm --dry-run", "train.py '$HOME'"))

    def run_task():
        environment = gfnprof.env | {"SLURM_ARRAY_TASK_ID": "0"}
        return subprocess.run(["sh"], input=job, env=environment, cwd="/", text=True, capture_output=True, check=False)

    assert run_task().returncode == 0
    assert [run["status"] for run in gfnprof.runs("list")] == ["completed"]
    manifest = Path(shlex.split(job.split("\nexec ")[1])[2])
    manifest.write_text(manifest.read_text().replace("train.py", "other.py"))
    assert "not submitted for" in run_task().stderr
    assert not (gfnprof.home / "ran").exists()
