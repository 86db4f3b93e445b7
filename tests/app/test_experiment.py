"""Test runs, the log, the cache of exact targets, and the transformer's attention."""

import json
from unittest.mock import ANY

import pytest

SHORT = "run --device cpu --warmup-iters 0 --n-iterations 2"


def kept_files(gfnprof):
    return [path for path in gfnprof.home.rglob("*") if path.is_file() and path.name != "gfnprof.log"]


def test_a_test_run_makes_one_iteration_and_keeps_nothing(gfnprof):
    gfnprof.env["TMPDIR"] = str(gfnprof.home)
    runs = gfnprof.runs("run --compile eager step --repeats 3 --profile --run-id a --tensorboard board --test-run")
    assert [(run["status"], run["warmup"]["ms"], len(run["timed"]["ms"])) for run in runs] == [("completed", [], 1)] * 2
    assert runs[0]["profile"]["steps"] == 1
    assert kept_files(gfnprof) == []


def test_the_log_level_and_quiet_choose_what_is_shown(gfnprof):
    assert gfnprof.call(SHORT)[1] == ""
    assert "gfnprof: Completed HyperGrid" in gfnprof.call(f"{SHORT} --log-level INFO")[1]
    assert gfnprof.call(f"{SHORT} --quiet --line-n-steps 3") == ("", "")
    out, errors = gfnprof.call(f"{SHORT} --quiet --lr-logz 1e30 --json -", status=1)
    assert json.loads(out)["runs"][0]["status"] == "failed"
    assert errors.count("\n") == 1
    assert "the loss is infinite" in errors


def test_a_run_from_another_has_its_options_but_not_its_name_or_trackers(gfnprof):
    (first,) = gfnprof.runs(f"{SHORT} --run-id a --rollout-workers 1 --tensorboard board --python missing")
    (second,) = gfnprof.runs("run --from-run a")
    assert second["config"] == first["config"]
    assert second["id"] != "a"
    assert not {"run_id", "tensorboard", "python"} & second["settings"].keys()


def test_exact_targets_are_cached_by_what_their_rewards_depend_on(gfnprof):
    def source(flags):
        out, log = gfnprof.call(f"{SHORT} {flags} --log-level info --json -")
        assert ("Read the exact target" in log) != ("Enumerated the exact target" in log)
        return "cache" if "Read the exact" in log else "enumerated", json.loads(out)["runs"][0]["quality"]

    where, quality = source("--env bitseq_mlp")
    assert where == "enumerated"
    assert quality["log_z_true"] == pytest.approx(3.934183, abs=1e-6)
    (cached,) = (gfnprof.home / ".cache/gfnprof/targets").iterdir()
    for flags, expected in (
        ("--dataset-on-device", "cache"),
        ("--ignore-cache --dataset-threads 3 --eval-batch-size 7", "enumerated"),
        ("--compile step", "cache"),
    ):
        where, again = source(f"--env bitseq_mlp {flags}")
        assert where == expected
        assert (again["log_z_true"], again["l1"]) == (quality["log_z_true"], pytest.approx(quality["l1"], abs=1e-5))
    assert source("--env bitseq_mlp --bitseq-mlp-hidden-dim 8")[0] == "cache"
    assert source("--env bitseq_mlp --log-reward-clip-min 0")[1]["log_z_true"] == pytest.approx(6.238325, abs=1e-6)
    for other in ("--seed 1", "--bitseq-temperature 2"):
        assert source(f"--env bitseq_mlp {other}")[0] == "enumerated"

    cached.write_bytes(cached.read_bytes()[:-4] + b"\0\0\x80\x47")
    assert source("--env bitseq_mlp") == ("enumerated", quality | {"seconds": ANY, "history": ANY})
    assert source("--env bitseq_mlp")[0] == "cache"


def test_a_cache_that_cannot_be_written_is_done_without(gfnprof):
    (gfnprof.home / ".cache").touch()
    assert gfnprof.runs(SHORT)[0]["quality"]["log_z_true"] == pytest.approx(5.711751, abs=1e-6)


def test_efficient_attention_switches_the_kernel_and_not_the_result(gfnprof):
    on, off = gfnprof.runs(f"{SHORT} --env bitseq_transformer --efficient-attention on off --profile")
    kernels = [
        {row["name"] for row in run["profile"]["operators"] if "_scaled_dot" in row["name"]} for run in (on, off)
    ]
    assert "aten::_scaled_dot_product_flash_attention_for_cpu" in kernels[0]
    assert kernels[1] == {"aten::_scaled_dot_product_attention_math"}
    assert not kernels[0] & kernels[1]
    assert on["timed"]["loss"] == pytest.approx(off["timed"]["loss"], rel=1e-4)
