"""The commands, flags and JSON that scripts rely on."""

import json
import os
import pty
import re
import struct
import subprocess
import sys

import numpy as np
import pytest

SHORT = "run --device cpu --warmup-iters 2 --n-iterations 6"
needs_qt = pytest.mark.skipif(os.environ.get("GFNPROF_GUI") == "0", reason="this build draws no figures")


def test_version_and_help(gfnprof):
    assert re.fullmatch(r"gfnprof \d+\.\d+\.\d+\n", gfnprof.call("--version")[0])
    assert all(command in gfnprof.call("--help")[0] for command in ("run", "list", "export"))
    assert "--hypergrid-height" in gfnprof.call("run --help")[0]


def test_an_option_that_would_change_nothing_is_not_taken_in_silence(gfnprof):
    assert "--replay-batch-size" in gfnprof.call(f"{SHORT} --replay-capacity 9 --replay-batch-size 0", status=2)[1]
    assert (
        "--hypergrid-shared-trunk has no effect" in gfnprof.call(f"{SHORT} --loss fm --hypergrid-shared-trunk off")[1]
    )
    alone, replayed = gfnprof.runs(f"{SHORT} --loss log_variance --batch-size 1 --replay-capacity 0 4")
    assert (alone["status"], replayed["status"]) == ("skipped", "completed")
    assert "always 0 for one trajectory" in alone["reason"]


def test_a_record_explains_itself(gfnprof):
    out, _ = gfnprof.call(f"{SHORT} --compile eager step --json -")
    document = json.loads(out)
    assert (document["format"], document["version"]) == ("gfnprof", 1)
    eager, step = document["runs"]
    expected = {"backend": "native", "env": "hypergrid", "loss": "tb", "compile": "step", "device": "cpu"}
    assert (expected | {"debug": False, "batch_size": 32, "seed": 0, "threads": 1}).items() <= step["config"].items()
    assert {"cpu", "torch", "gfnprof", "build_type", "load_1min", "simd", "cores"} <= step["machine"].keys()
    described = subprocess.check_output(
        [sys.executable, "-c", "import torch; print(torch.__config__.show())"], text=True
    )
    assert f"BLAS_INFO={step['machine']['blas']}," in described
    assert (step["status"], step["reason"], step["parameters"]) == ("completed", None, 149510)
    assert len(step["warmup"]["ms"]) == 2
    assert step["timed"]["transitions"] == eager["timed"]["transitions"]
    assert step["timed"]["loss"] == pytest.approx(eager["timed"]["loss"], rel=1e-4)

    ms = np.array(step["timed"]["ms"])
    assert list(step["timed"]["phases"]) == ["sample", "loss", "backward", "optimizer"]
    assert np.sum(list(step["timed"]["phases"].values()), 0) == pytest.approx(ms)
    figures = {
        "median_ms": np.median(ms),
        "mean_ms": ms.mean(),
        "std_ms": ms.std(ddof=1),
        "p95_ms": np.percentile(ms, 95),
    }
    assert {key: step["summary"][key] for key in figures} == pytest.approx(figures)
    assert step["summary"]["elapsed_s"] == pytest.approx(ms.sum() / 1000)
    assert step["summary"]["peak_rss_mb"] > 10
    assert step["turns"][0]["counts"] == [1] * len(ms)
    assert step["versus_eager"]["speedup"] == pytest.approx(
        np.exp(np.median(np.log(np.divide(eager["timed"]["ms"], ms))))
    )


def test_each_mode_says_what_it_compiled(gfnprof):
    runs = gfnprof.runs(f"{SHORT} --env line --compile all")
    parts = [[part for part in ("estimators", "loss", "step") if run["compiled"][part]] for run in runs]
    assert parts == [[], ["loss"], ["estimators"], ["estimators", "loss"], ["estimators", "loss", "step"]]
    assert (runs[0]["compiled"]["seconds"], runs[0]["compiled"]["max_relative_error"]) == (0, None)
    assert all(run["compiled"]["seconds"] > 0 and run["compiled"]["max_relative_error"] < 1e-4 for run in runs[1:])


def test_the_profile_names_kernels_and_disturbs_nothing(gfnprof):
    _, errors = gfnprof.call(f"{SHORT} --env line --compile eager both step --profile --json out.json")
    assert errors == ""
    runs = json.loads((gfnprof.home / "out.json").read_text())["runs"]
    eager, both, step = ({row["name"]: row for row in run["profile"]["operators"]} for run in runs)
    # Ten iterations of six sampling steps and two networks in the loss, each with four linear layers.
    assert eager["aten::linear"]["calls"] == 10 * (6 + 2) * 4
    assert both["FusedNetworkBackward"]["calls"] == 20
    assert both["FusedLossBackward"]["calls"] == step["fused::adam"]["calls"] == 10
    assert not any(name.startswith("aten::") for name in step)
    for table in (eager, both, step):
        assert sum(row["self_cpu_us"] for row in table.values()) == pytest.approx(
            table["ProfilerStep*"]["cpu_total_us"]
        )
    assert gfnprof.runs(f"{SHORT} --env line --compile step")[0]["timed"]["loss"] == runs[2]["timed"]["loss"]


def test_reference_command_lines_can_be_pasted(gfnprof):
    flags = "--environments HyperGrid graph_ring --gflownets modified_dbg --compile-modes both --large-models"
    runs = gfnprof.runs(f"{SHORT} {flags} --batch-size=4 --lr-logz 0.1 --debug --ring-directed --ring-use-gnn")
    assert [(run["config"]["env"], run["config"]["loss"], run["config"]["debug"]) for run in runs] == [
        ("hypergrid", "modified_db", True),
        ("graph_ring", "modified_db", True),
    ]
    assert runs[0]["config"]["hidden_dim"] == 512


@pytest.mark.parametrize(("preset", "completed", "skipped"), [("compile-study", 56, 16), ("tuning", 36, 0)])
def test_a_preset_runs_its_whole_matrix(gfnprof, preset, completed, skipped):
    runs = gfnprof.runs(f"run --preset {preset} --device cpu --threads 1 --warmup-iters 0 --n-iterations 1")
    statuses = [run["status"] for run in runs]
    assert (statuses.count("completed"), statuses.count("skipped"), len(runs)) == (
        completed,
        skipped,
        completed + skipped,
    )
    assert all("modified_db needs an exit" in run["reason"] for run in runs if run["status"] == "skipped")


def test_deterministic_runs_repeat_bit_for_bit(gfnprof):
    command = (
        f"{SHORT} --env all --loss subtb --compile eager both step --deterministic --threads 2 --bitseq-dropout 0.2"
    )
    first, second = ([run["timed"]["loss"] for run in gfnprof.runs(command)] for _ in range(2))
    assert first == second
    assert gfnprof.runs(f"{SHORT} --loss subtb --seed 1")[0]["timed"]["loss"] != first[0]


@pytest.mark.parametrize("mode", ["eager", "estimators", "step"])
def test_evaluation_leaves_training_alone(gfnprof, mode):
    (plain,) = gfnprof.runs(f"{SHORT} --compile {mode}")
    (watched,) = gfnprof.runs(
        f"{SHORT} --compile {mode} --eval-period 1 --rollout-sample-period 3 --num-rollout-samples 4"
    )
    assert watched["timed"]["loss"] == plain["timed"]["loss"]
    assert [entry["iteration"] for entry in watched["quality"]["history"]] == list(range(9))
    assert [(entry["iteration"], len(entry["rollouts"])) for entry in watched["samples"]] == [
        (0, 4),
        (3, 4),
        (6, 4),
        (8, 4),
    ]
    for rollout in watched["samples"][-1]["rollouts"]:
        assert rollout["terminal_state"] == [rollout["actions"].count(0), rollout["actions"].count(1)]


def test_no_number_is_made_up_where_states_cannot_be_enumerated(gfnprof):
    line, grid, bits = gfnprof.runs(f"{SHORT} --env line hypergrid bitseq_mlp --hypergrid-ndim 8 --bitseq-seq-size 60")
    assert [run["quality"]["l1"] for run in (line, grid, bits)] == [None] * 3
    assert grid["quality"]["log_z_true"] == pytest.approx(np.log(0.1 * 32**8 + 0.5 * 16**8 + 2 * 6**8))
    assert bits["quality"]["log_z_true"] is None
    assert bits["samples"][-1]["distribution"]["target"] == []


def test_the_target_of_a_clipped_reward_is_the_clipped_one(gfnprof):
    line, grid = gfnprof.runs(f"{SHORT} --env line hypergrid --log-reward-clip-min 0")
    assert line["quality"]["log_z_true"] is None
    assert grid["quality"]["log_z_true"] == pytest.approx(np.log(1024 - 36 + 36 * 2.6))


@pytest.mark.parametrize("mode", ["eager", "step"])
def test_subtb_needs_little_more_memory_than_db_at_1000_steps(gfnprof, mode):
    size = "--env line --line-n-steps 999 --line-hidden-dim 8 --warmup-iters 0 --n-iterations 1"
    db, subtb = (gfnprof.runs(f"run --device cpu {size} --compile {mode} --loss {loss}")[0] for loss in ("db", "subtb"))
    assert subtb["timed"]["transitions"] == [32_000]
    # One float for each pair of steps in each trajectory would be 128 MB.
    assert subtb["summary"]["peak_rss_mb"] - db["summary"]["peak_rss_mb"] < 50


def test_list_and_export_give_back_what_was_run(gfnprof):
    assert gfnprof.runs("list") == []
    runs = gfnprof.runs(f"{SHORT} --env line --compile eager step --repeats 2")
    assert [run["config"]["compile"] for run in runs] == ["eager", "step", "eager", "step"]
    assert runs[3]["versus_eager"]["baseline"] == runs[2]["id"]
    listed = gfnprof.runs("list")
    assert [(run["id"], run["summary"]) for run in listed] == [(run["id"], run["summary"]) for run in runs]
    assert all(run["id"] in gfnprof.call("list")[0] for run in runs)

    gfnprof.call(f"export {' '.join(run['id'] for run in runs)} --out 'all runs.json'")
    assert gfnprof.runs("export 'all runs.json' --library elsewhere") == runs
    gfnprof.call("list --json listed.json")
    assert gfnprof.runs("export listed.json") == runs


def test_the_library_can_be_moved(gfnprof):
    gfnprof.call(f"{SHORT} --env line --library 'a b'")
    assert gfnprof.runs("list") == []
    gfnprof.env["GFNPROF_LIBRARY"] = "a b"
    assert len(gfnprof.runs("list")) == 1
    assert "Completed Line" in (gfnprof.home / ".local/state/gfnprof/gfnprof.log").read_text()


@needs_qt
@pytest.mark.parametrize("kind", ["iterations", "operators"])
def test_a_figure_needs_no_display(gfnprof, kind):
    gfnprof.call(f"{SHORT} --env line --compile eager step --profile --json runs.json")
    gfnprof.call(f"export runs.json --figure {kind} --width 3.25 --out figure.PNG")
    png = (gfnprof.home / "figure.PNG").read_bytes()
    assert struct.unpack(">I", png[16:20]) == (975,)
    assert struct.unpack_from(">II", png, png.index(b"pHYs") + 4) == (11811, 11811)


def test_a_terminal_gets_a_progress_bar(gfnprof):
    ours, theirs = pty.openpty()
    gfnprof.call(f"{SHORT} --env line", stderr=theirs)
    assert "case 1 of 1 ░" in os.read(ours, 65536).decode()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --batch-size -3", "--batch-size: '-3' is not allowed. Allowed: a whole number from 1"),
        ("run --batch-size", "--batch-size"),
        ("run --batch-size ''", "--batch-size"),
        ("run --env hypergird", "Did you mean 'hypergrid'?"),
        ("run --n-iteration 5", "Did you mean --n-iterations?"),
        ("run --lr 0,01", "--lr: '0,01' is not allowed"),
        ("run --ring-num-edge-classes 2", "--ring-num-edge-classes: '2' is not allowed"),
        ("rnu", "Did you mean 'run'?"),
        ("export x --out x.bmp", "--out: 'x.bmp' is not allowed"),
        ("export x --out x.png --figure pie", "Allowed: iterations, speedup"),
    ],
)
def test_bad_usage_is_explained_and_runs_nothing(gfnprof, arguments, message):
    out, errors = gfnprof.call(arguments, status=2)
    assert message in errors
    assert out == ""
    assert not gfnprof.library.exists()
