"""Which runs of the client are repeats: their options, their code, and their ranks."""

import argparse
import dataclasses
import functools
import json
import types
import typing

import numpy as np
import pytest
import torch
from omegaconf import OmegaConf

from support.client import interpret, python, read, record
from support.scripts import remarks_of


@dataclasses.dataclass
class Settings:
    size: int = 8
    rate: float = 0.1


class Named(typing.NamedTuple):
    size: int = 8
    rate: float = 0.1


class Attributes:
    size = 8

    def __init__(self):
        self.rate = 0.1

    def method(self):
        pass


@dataclasses.dataclass
class Partly:
    size: int = 8
    unset: int = dataclasses.field(init=False)
    rate = 0.1


def config_of(gfnprof, options):
    with record(gfnprof, options=options) as run:
        pass
    config = read(gfnprof, run)["config"]
    return {key: config[key] for key in config.keys() - {"name", "source", "backend", "warmup_iters"}}


@pytest.mark.parametrize(
    "options",
    [
        Settings(),
        Settings,
        Partly(),
        Named(),
        Attributes(),
        argparse.Namespace(size=8, rate=0.1),
        types.SimpleNamespace(size=8, rate=0.1),
        OmegaConf.create({"size": 8, "rate": 0.1}),
        {"size": np.int64(8), "rate": np.float32(0.1)},
        {"size": np.array(8), "rate": torch.tensor(0.1)},
        {"size": torch.tensor(8), "rate": np.float16(0.1)},
    ],
)
def test_options_come_in_any_usual_form(gfnprof, options):
    assert config_of(gfnprof, options) == {"size": 8, "rate": 0.1}


def test_numpy_numbers_can_be_scaled_over(gfnprof, clock):
    for size in np.array([8, 16]):
        with record(gfnprof, options={"size": size, "flag": np.True_}) as run, run.iteration():
            clock(size)
    runs = gfnprof.runs("list")
    assert runs[0]["config"]["flag"] is True
    gfnprof.call(f"export {runs[0]['id']} {runs[1]['id']} --figure scaling --data scaling.csv")
    assert ",16,16," in (gfnprof.home / "scaling.csv").read_text()


def test_options_that_cannot_be_read_do_not_raise(gfnprof):
    class Unprintable:
        def __repr__(self):
            raise RuntimeError("no")

    assert config_of(gfnprof, 5) == {"options": 5}
    with record(gfnprof, options={"size": 8, "odd": Unprintable()}) as run:
        pass
    result = read(gfnprof, run)
    assert (result["config"]["size"], result["config"]["odd"]) == (8, "<Unprintable>")
    assert "Of the option odd" in remarks_of(result)


def test_equal_launches_have_equal_options(gfnprof):
    code = """import argparse, functools
class Reward:
    def __init__(self): self.names, self.itself = set("abcdefgh"), self
    def method(self): pass
def schedule(step): pass
things = [schedule, lambda: 1, Reward(), Reward().method, functools.partial(schedule, Reward()), object(), iter([])]
things += [set("abcdefgh"), {key: 1 for key in set("abcdefgh")}, argparse.Namespace(reward=Reward())]
gfnprof.Run(options={"all": things, **dict(enumerate(things))})
"""
    for seed in "12":
        gfnprof.env["PYTHONHASHSEED"] = seed
        assert python(gfnprof, code).stderr == ""
    first, second = (run["config"] for run in gfnprof.runs("list"))
    assert first == second
    assert (first["0"], first["7"]) == ("schedule", "{'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'}")


def test_what_differs_stays_apart(gfnprof):
    class Reward:
        def __init__(self, scale):
            self.scale = scale

    class Slotted:
        __slots__ = ("scale",)
        __init__ = Reward.__init__

    def scaled(scale):
        return lambda x: scale * x

    middle = np.zeros(5000)
    middle[2500] = 1
    things = [lambda x: x, lambda x: -x, scaled(1), scaled(2), Reward(1), Reward(2), np.zeros(5000), middle]
    things += [functools.partial(max, 1), functools.partial(max, 2), np.float64(0.1), np.float64(np.float32(0.1))]
    things += [torch.tensor([0.12341, 1]), torch.tensor([0.12344, 1]), Slotted(1), Slotted(2)]
    things += [torch.distributions.Normal(torch.zeros(2), scale) for scale in (1, 5)]
    things += [functools.wraps(max)(scaled(scale)) for scale in (1, 2)]
    assert len(set(config_of(gfnprof, dict(enumerate(things))).values())) == len(things)


def sources(gfnprof):
    """Numbers the runs' digests in the order of their first appearance."""
    digests = [run["config"].get("source") for run in gfnprof.runs("list")]
    return [list(dict.fromkeys(digests)).index(digest) for digest in digests]


@pytest.mark.parametrize("how", ["-c", "-"])
def test_edited_code_without_a_file_is_another_case(gfnprof, how):
    for ms in (2, 2, 8):
        code = f"import gfnprof\ndef step(): return {ms}\ngfnprof.Run()"
        interpret(gfnprof, *([how, code] if how == "-c" else [how]), stdin=code)
    assert sources(gfnprof) == [0, 0, 1]


def test_a_notebook_makes_a_new_case_when_any_cell_is_edited(gfnprof):
    train = "with gfnprof.Run(): pass"
    cells = ["import gfnprof", "ms = 2", train, train, "ms *= 2", train, "ms *= 2", train]
    shell = "from IPython import InteractiveShell\nshell = InteractiveShell.instance()\n"
    for _ in range(2):
        code = f"{shell}for cell in {cells}: shell.run_cell(cell, store_history=True).raise_error()"
        assert interpret(gfnprof, "-c", code).returncode == 0
    assert sources(gfnprof) == [0, 0, 1, 2] * 2


def test_edits_are_seen_under_other_runners(gfnprof):
    for ms in (2, 8):
        python(gfnprof, f"ms = {ms}\ngfnprof.Run().finish()", "-m", "cProfile")
        interpret(gfnprof, "-m", "IPython", "-c", f"import gfnprof\nms = {ms}\ngfnprof.Run().finish()")
    assert sources(gfnprof) == [0, 1, 2, 3]


def test_at_a_plain_prompt_only_one_statement_makes_repeats(gfnprof):
    interpret(gfnprof, "-i", stdin="import gfnprof\n" + "for _ in 'ab': gfnprof.Run().finish()\n\n" * 2)
    assert sources(gfnprof) == [0, 0, 1, 1]


def test_an_edited_module_is_another_case_and_a_later_import_is_not(gfnprof):
    (gfnprof.home / "later.py").write_text("")
    for ms in (2, 8):
        (gfnprof.home / "model.py").write_text(f"ms = {ms}")
        python(gfnprof, "import model\ngfnprof.Run()\nimport later\ngfnprof.Run()", "-B")
    assert sources(gfnprof) == [0, 0, 1, 1]


def launch(gfnprof, monkeypatch, clock, name, ms):
    for rank in range(4):
        for key, value in {"RANK": rank, "WORLD_SIZE": 4, "TORCHELASTIC_RUN_ID": "none"}.items():
            monkeypatch.setenv(key, str(value))
        with record(gfnprof, name, options={"local_rank": rank} if name == "b" else None) as run, run.iteration():
            clock(ms)


def test_the_ranks_of_a_launch_count_once(gfnprof, monkeypatch, clock):
    def comparison():
        ids = " ".join(run["id"] for run in gfnprof.runs("list"))
        out, errors = gfnprof.call(f"compare {ids} --json -")
        assert "A launch counts once" in errors
        return json.loads(out)

    launch(gfnprof, monkeypatch, clock, "a", 21)
    launch(gfnprof, monkeypatch, clock, "b", 20)
    (row,) = comparison()["comparisons"]
    assert (row["speedup"], row["ci_low"], row["verdict"]) == (pytest.approx(1.05), None, "inconclusive")
    assert "world-size 4 · rank 3" in gfnprof.call("list")[0]

    launch(gfnprof, monkeypatch, clock, "a", 22)
    result = comparison()
    assert ([len(case["runs"]) for case in result["cases"]], len(result["other_ranks"])) == ([2, 1], 9)


def test_tasks_that_do_different_work_stay_cases_of_their_own(gfnprof, monkeypatch, clock):
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "4")
    for rank, size in enumerate([16, 32, 64, 64]):
        monkeypatch.setenv("SLURM_PROCID", str(rank))
        with record(gfnprof, options={"lora_rank": size}) as run, run.iteration():
            clock(size)
    ids = " ".join(run["id"] for run in gfnprof.runs("list"))
    assert "leaves out 1 run of other ranks" in gfnprof.call(f"export {ids} --out t.csv")[1]
    assert (gfnprof.home / "t.csv").read_text().count("\n") == 1 + 3


def test_torchrun_and_a_group_that_is_joined_later_give_their_ranks(gfnprof):
    code = """import torch.distributed as distributed, torch.multiprocessing
def train(rank):
    with gfnprof.Run() as run:
        distributed.init_process_group("gloo", f"file://{os.getcwd()}/store", rank=rank, world_size=2)
        for _ in range(2):
            with run.iteration():
                distributed.barrier()
        distributed.destroy_process_group()
if __name__ == "__main__":
    gfnprof.Run().finish() if "RANK" in os.environ else torch.multiprocessing.spawn(train, nprocs=2)
"""
    gfnprof.env["GLOO_SOCKET_IFNAME"] = "lo"
    assert python(gfnprof, code).returncode == 0
    torchrun = "-m torch.distributed.run --rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1"
    assert python(gfnprof, code, *torchrun.split(), "--rdzv-id=job", "--nproc-per-node=2").returncode == 0
    runs = gfnprof.runs("list")
    assert all(run["config"] == runs[0]["config"] and run["config"]["world_size"] == 2 for run in runs)
    places = sorted((run["settings"].get("launch", ""), run["settings"]["rank"]) for run in runs)
    assert places == [("", 0), ("", 1), ("job", 0), ("job", 1)]
