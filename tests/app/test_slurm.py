"""Sweeps as job arrays: the script, its tasks, and a real Slurm where there is one."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from support.one_node_slurm import one_node_slurm, why_impossible
from support.waiting import wait_until

SWEEP = "run --device cpu --env line bitseq_mlp --compile eager step --warmup-iters 1 --n-iterations 3 --repeats 2"
ODD_FOLDER = """Ann's "lab" #1 $HOME 100%j `id`/runs é"""


@pytest.fixture(scope="module")
def cluster():
    if reason := why_impossible():
        pytest.skip(reason)
    with one_node_slurm() as running:
        yield running


@pytest.fixture
def on_cluster(gfnprof, cluster):
    gfnprof.library = gfnprof.home / ODD_FOLDER
    gfnprof.env["GFNPROF_LIBRARY"] = str(gfnprof.library)
    gfnprof.prefix = cluster.prefix
    return gfnprof


def wait_for_queue(cluster):
    wait_until(lambda: not cluster.call("squeue", "--noheader"), 300)


def tasks_of(script):
    command = shlex.split(script.split("\nexec ")[1])
    return [[case["id"] for case in task["cases"]] for task in json.loads(Path(command[2]).read_text())["tasks"]]


def test_a_dry_run_prints_a_script_whose_tasks_run_without_qt(gfnprof):
    script, _ = gfnprof.call(
        f"{SWEEP} --run-id s --slurm --dry-run --sbatch='--time 5' -- -p 'big ones' --hint=compute_bound"
    )
    directives = [line.removeprefix("#SBATCH ") for line in script.splitlines() if line.startswith("#SBATCH")]
    assert {"--array=0-1", "--exclusive", "--requeue", "--open-mode=append", "--signal=B:USR1@120"} < set(directives)
    assert directives[-3:] == ["--time 5", '-p "big ones"', "--hint=compute_bound"]
    assert "--hint=nomultithread" not in directives
    assert tasks_of(script) == [["s-1", "s-2", "s-5", "s-6"], ["s-3", "s-4", "s-7", "s-8"]]
    assert gfnprof.runs("list") == []
    assert "#SBATCH -p gpu\n" in gfnprof.call("run --slurm --dry-run --device cuda -- -p gpu")[0]

    assert "Qt" not in subprocess.check_output(["ldd", shlex.split(script.split("\nexec ")[1])[0]], text=True)
    for index, status in (("1", 0), ("2", 2)):
        task = subprocess.run(
            ["sh"], input=script.encode(), env=gfnprof.env | {"SLURM_ARRAY_TASK_ID": index}, check=False
        )
        assert task.returncode == status
    assert [run["id"] for run in gfnprof.runs("list")] == ["s-3", "s-4", "s-7", "s-8"]


def test_a_large_sweep_has_several_cases_a_task(gfnprof):
    seeds = " ".join(map(str, range(1500)))
    tasks = tasks_of(gfnprof.call(f"run --compile eager step --seed {seeds} --run-id s --slurm --dry-run")[0])
    assert len(tasks) == 1000
    assert tasks[0] == ["s-1", "s-2", "s-2001", "s-2002"]
    assert sorted(run for task in tasks for run in task) == sorted(f"s-{number}" for number in range(1, 3001))
    assert len(tasks_of(gfnprof.call(f"{SWEEP} --slurm --dry-run --slurm-split env repeat")[0])) == 4


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--dry-run", "need --slurm"),
        ("--slurm --json out.json", "has no result to write"),
        ("--slurm --sbatch='--comment=a\nrm x'", "has a line break"),
        ("--slurm --slurm-split sead", "Did you mean 'seed'"),
    ],
)
def test_flags_that_cannot_work_are_refused(gfnprof, flags, cause):
    assert cause in gfnprof.call(f"{SWEEP} {flags}", status=2)[1]


def test_an_array_fills_the_library(on_cluster, cluster):
    job = on_cluster.call(f'{SWEEP} --run-id "it\'s mine" --slurm -- --time=10')[0].strip()
    wait_for_queue(cluster)
    runs = on_cluster.runs("list")
    assert [run["status"] for run in runs] == ["completed"] * 8
    facts = {tuple(run["machine"][f"slurm_{key}"] for key in ("node", "array_job_id", "restart_count")) for run in runs}
    assert facts == {("localhost", int(job), 0)}
    assert {(run["config"]["env"], run["machine"]["slurm_array_task_id"]) for run in runs} == {
        ("line", 0),
        ("bitseq_mlp", 1),
    }
    assert "Completed Line" in (on_cluster.library / ".sweeps/it's mine" / f"slurm-{job}_0.log").read_text()
    assert "invalid partition" in on_cluster.call(f"{SWEEP} --slurm -- -p nowhere", status=1)[1]


def test_a_group_resumes_after_a_requeue_and_before_its_time_limit(on_cluster, cluster):
    case = "run --device cpu --env line --compile step --deterministic --warmup-iters 5 --n-iterations 1500"
    (whole,) = on_cluster.runs(case)
    task = on_cluster.call(f"{case} --env-cost-us 25 30 --run-id a --slurm")[0].strip() + "_0"
    for restarts, ending in enumerate((["scontrol", "requeue"], ["scancel", "--batch", "--signal=USR1"])):

        def is_training(restarts=restarts):
            kinds = [event["event"] for event in on_cluster.events("a-1") if event["event"] != "turn"]
            return kinds.count("resumed") == restarts and kinds[-20:] == ["iteration"] * 20

        wait_until(is_training, 300)
        cluster.call(*ending, task)
    wait_for_queue(cluster)
    for name in ("a-1", "a-2"):
        (run,) = on_cluster.runs(f"export {name}")
        assert (run["status"], run["machine"]["slurm_restart_count"]) == ("completed", 2)
        assert 0 < run["resumes"][0]["iteration"] < run["resumes"][1]["iteration"]
        assert run["timed"]["loss"] == whole["timed"]["loss"]
    assert json.loads(on_cluster.call("compare a-1 a-2 --json -")[0])["comparisons"][0]["paired"]


def test_a_library_with_a_backslash_gets_one_log(on_cluster, cluster):
    on_cluster.call(r"run --env line --n-iterations 2 --run-id a --slurm --library 'a\b %j'")
    wait_for_queue(cluster)
    assert "Completed Line" in (on_cluster.home / r"a\b %j/.sweeps/a/slurm.log").read_text()


@pytest.mark.parametrize(
    ("devices", "flags", "variables", "expected"),
    [
        ("cuda", "", {}, ["--gres=gpu:1"]),
        ("cpu cuda:2", "", {}, ["--gres=gpu:3"]),
        ("auto cpu", "", {}, []),
        ("cuda", "-- --gres-flags=enforce-binding -p gpu", {}, ["--gres=gpu:1"]),
        ("cuda", "-- --gres tmpfs:10G -p gpu", {}, ["--gpus-per-node=1"]),
        ("cuda", "", {"SBATCH_GRES": "tmpfs:10G"}, ["--gpus-per-node=1"]),
        ("cuda", "-- --gres=tmpfs:10G,gpu:a100:2", {}, []),
        ("cuda", "--sbatch='--gres gpu'", {}, []),
        ("cuda", "-- -G1", {}, []),
        ("cuda", "-- --gpus-per-task 1", {}, []),
        ("cuda", "", {"SBATCH_GRES": "gpu:2"}, []),
        ("cuda", "", {"SBATCH_GPUS": "2"}, []),
    ],
)
def test_a_gpu_is_asked_for_unless_the_user_has(gfnprof, devices, flags, variables, expected):
    gfnprof.env |= variables
    script, _ = gfnprof.call(f"run --device {devices} --slurm --dry-run {flags}")
    ours = script.partition("--hint=nomultithread")[0].split()
    assert [word for word in ours if word.startswith(("--gres", "--gpus"))] == expected


def test_a_cluster_without_gpus_refuses_a_case_that_needs_one(on_cluster):
    assert "generic resource" in on_cluster.call("run --device cuda --slurm", status=1)[1]


def test_an_ordinary_job_shares_nodes_and_no_cores(gfnprof):
    script, errors = gfnprof.call(f"{SWEEP} --slurm --dry-run --slurm-exclusive off")
    assert ("--exclusive" in script, "--oversubscribe" in script, errors) == (False, False, "")
    assert "--hint=nomultithread" in script
    assert "a task's own cores" in gfnprof.call(f"{SWEEP} --slurm --dry-run -- --oversubscribe")[1]
