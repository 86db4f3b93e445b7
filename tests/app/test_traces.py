"""`gfnprof trace` against torch's own table and published values, and the profiler's options."""

import csv
import gzip
import json

import pytest
import torch
from torch.profiler import ProfilerActivity, profile, record_function, schedule

from support.made_traces import report

SHORT = "run --device cpu --warmup-iters 0 --n-iterations 1 --batch-size 4"
STEPS = "--profile-skip-first-steps 1 --profile-wait-steps 2 --profile-warmup-steps 1 --profile-active-steps 2"


def rows(gfnprof, arguments):
    return {row["name"]: row for row in report(gfnprof, arguments)["operators"]}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Python's profiler with all its options, and the file that it exported."""
    layers = [torch.nn.Conv2d(4, 6, 3, 2, 1, groups=2), torch.nn.Flatten(), torch.nn.Linear(150, 8), torch.nn.ReLU()]
    model = torch.nn.Sequential(*layers)
    optimizer = torch.optim.Adam(model.parameters())
    options = dict.fromkeys(["record_shapes", "profile_memory", "with_stack", "with_flops", "with_modules"], True)
    steps = schedule(wait=0, warmup=1, active=3, repeat=1)
    with profile(activities=[ProfilerActivity.CPU], schedule=steps, **options) as profiler:
        for _ in range(4):
            with record_function("forward"):
                output = model(torch.randn(2, 4, 9, 9))
                loss = (output[:, None] @ output[:, :, None] / 2 + 1).mul(3).sum()
            loss.backward()
            optimizer.step()
            profiler.step()
    path = tmp_path_factory.mktemp("trace") / "trace.json"
    profiler.export_chrome_trace(str(path))
    return profiler, path


@pytest.mark.parametrize("by_shape", [False, True])
def test_the_table_equals_key_averages(gfnprof, recorded, by_shape):
    profiler, path = recorded
    result = report(gfnprof, f"{path} --group-by {'shape' if by_shape else 'name'}")
    assert (result["steps"], result["repairs"]) == (3, [])
    ours = {(row["name"], row.get("group", "")): row for row in result["operators"]}
    theirs = {(row.key, str(row.input_shapes or "")): row for row in profiler.key_averages(by_shape)}
    assert ours.keys() == theirs.keys()
    assert sum(row["flops"] for row in ours.values()) > 0
    for key, row in theirs.items():
        assert (ours[key]["calls"], ours[key]["flops"]) == (row.count, row.flops), key
        assert ours[key]["self_cpu_us"] == pytest.approx(row.self_cpu_time_total, abs=1e-6), key
        assert ours[key]["cpu_total_us"] == pytest.approx(row.cpu_time_total, abs=1e-6), key
    # torch compares an allocation's time as a double, to 256 ns, so only calls well around it are the same each time.
    for key in [key for key in theirs if key[0] in ("forward", "ProfilerStep*", "Optimizer.step#Adam.step")]:
        assert ours[key]["cpu_bytes"] == theirs[key].cpu_memory_usage


def test_python_s_frames_give_modules_and_stacks(gfnprof, recorded):
    _, path = recorded
    # Three steps of one product forward and two backward, each 2 × 2 × 150 × 8.
    assert rows(gfnprof, f"{path} --group-by module")["Sequential_0/Linear_0"]["flops"] == 3 * 3 * 4800
    backward = rows(gfnprof, f"{path} --group-by stack")["AddmmBackward0"]
    assert backward["group"].startswith("torch/nn/modules/linear.py(")


def test_odd_traces_have_their_expected_values(gfnprof, published):
    for name, expected in json.loads((published / "odd/expected.json").read_text()).items():
        if expected.get("refused"):
            assert "execution trace" in gfnprof.call(f"trace {published}/odd/{name}", status=1)[1]
            continue
        result = report(gfnprof, published / "odd" / name)
        found = {row["name"]: {key: row[key] for key in ("calls", "self_cpu_us")} for row in result["operators"]}
        assert (found, bool(result["repairs"])) == (expected["operators"], expected["repaired"]), name


def test_real_traces_have_their_publishers_values(gfnprof, published):
    real = published / "real"
    for path in real.glob("*.json*"):
        assert report(gfnprof, path)["repairs"] == [], path
    ours = rows(gfnprof, real / "kineto2021_workers0.json.gz")
    keys = ("calls", "self_cpu_us", "cpu_total_us", "self_device_us", "device_total_us")
    for name, *values in csv.reader((real / "kineto2021_workers0.ops.csv").read_text().splitlines()[1:]):
        assert [ours[name][key] for key in keys] == [float(value) for value in values], name

    ours = rows(gfnprof, real / "tracelens_compile.json.gz")
    assert sum(row["self_device_us"] for row in ours.values()) == pytest.approx(12549.021, abs=0.01)
    for row in csv.DictReader((real / "tracelens_compile.ops_summary.csv").read_text().splitlines()):
        assert ours[row["name"]]["self_device_us"] == pytest.approx(
            float(row["total_direct_kernel_time_sum"]), abs=0.01
        )

    diff = report(gfnprof, f"{real}/hta_diff_base.json.gz --diff {real}/hta_diff_test.json.gz --step 1010")["diff"]
    changes = {row["name"]: row["change"] for row in diff["operators"] if row["change"] in ("added", "removed")}
    added = dict.fromkeys(["AddmmBackward0", "All2All_Pooled_Req", "CatBackward0"], "added")
    assert changes == added | {"nccl:all_reduce": "removed"}


def test_the_table_is_written_in_each_format(gfnprof, recorded):
    _, path = recorded
    ours = rows(gfnprof, path)
    for extension in ("csv", "md", "tex", "json"):
        gfnprof.call(f"trace {path} --top 3 --out t.{extension}")
    read = {row["Operator"]: row for row in csv.DictReader((gfnprof.home / "t.csv").read_text().splitlines())}
    assert read.keys() == ours.keys()
    assert float(read["aten::addmm"]["Self ms/step"]) == pytest.approx(ours["aten::addmm"]["self_cpu_us"] / 3000)
    assert (gfnprof.home / "t.md").read_text().count("|\n") == 5
    assert (gfnprof.home / "t.tex").read_text().count("\\\\\n") == 4
    assert json.loads((gfnprof.home / "t.json").read_text()) == report(gfnprof, path)
    assert ".csv, .md or .tex" in gfnprof.call(f"trace {path} --out t.xls", status=2)[1]
    assert "It has steps 1 to 3." in gfnprof.call(f"trace {path} --step 9", status=1)[1]


def test_a_file_that_expands_without_end_is_refused(gfnprof):
    event = b'{"ph": "i", "name": "' + b"x" * 100_000 + b'"},'
    (gfnprof.home / "bomb").write_bytes(gzip.compress(b"[") + gzip.compress(event * 100) * 2000)
    assert "expands to more than 200 times" in gfnprof.call("trace bomb", status=1)[1]


@pytest.mark.parametrize("mode", ["eager", "step"])
def test_each_cycle_saves_a_trace_and_logs_its_tables(gfnprof, mode):
    (run,) = gfnprof.runs(f"{SHORT} --compile {mode} {STEPS} --profile-repeat-steps 2 --profile-table-size 3")
    recorded_steps = []
    for trace in run["profile"]["traces"]:
        with gzip.open(gfnprof.library / run["id"] / trace["file"]) as file:
            names = [event["name"] for event in json.load(file)["traceEvents"]]
        recorded_steps.append([int(name[13:]) for name in names if name.startswith("ProfilerStep#")])
    assert recorded_steps == [[4, 5], [9, 10]]
    stored = {row["name"]: row for row in run["profile"]["operators"]}
    assert {name: row["calls"] for name, row in stored.items()} == {
        name: row["calls"] for name, row in rows(gfnprof, run["id"]).items()
    }
    scopes = {
        "sample",
        "policy",
        "environment step",
        "reward",
        "forward",
        "loss",
        "backward",
        "clip",
        "adam",
        "logging",
    }
    assert stored.keys() >= scopes | {"optimizer"} | ({"zero gradients"} if mode == "eager" else set())
    assert not any(row["flops"] or row["cpu_bytes"] for row in stored.values())
    for grouping in ("shape", "module", "stack"):
        assert f"has no {grouping}s" in gfnprof.call(f"trace {run['id']} --group-by {grouping}")[1]
    log = (gfnprof.home / ".local/state/gfnprof/gfnprof.log").read_text()
    assert log.count("By total CPU time:") == 2
    assert log.partition("By self CPU time:\n")[2].partition("\n\n")[0].count("\n") == 3


@pytest.mark.parametrize(("mode", "product"), [("eager", "aten::addmm"), ("step", "fused::linear")])
def test_each_option_has_its_effect(gfnprof, mode, product):
    def profiled(option):
        return gfnprof.runs(f"{SHORT} --env line --compile {mode} {STEPS} --profile-{option}")[0]["id"]

    shapes = report(gfnprof, profiled("record-shapes") + " --group-by shape")["operators"]
    assert any(row["name"] == product and "[4, 64], [64, 64]" in row["group"] for row in shapes)
    # Of four trajectories of six states, eager runs P_F twice and P_B once on each. `step` shares the first state,
    # and skips P_F in the last.
    states = 2 * (4 * 18 if mode == "eager" else 17 + 21)
    assert rows(gfnprof, profiled("with-flops"))[product]["flops"] == states * 2 * (2 * 64 + 2 * 64 * 64 + 64 * 2)
    assert {"pf.trunk.1", "pb.trunk.2"} <= rows(gfnprof, profiled("with-modules") + " --group-by module").keys()
    stacks = report(gfnprof, profiled("with-stack") + " --group-by stack")["operators"]
    backward = "AddmmBackward0" if mode == "eager" else "fused::linear_input_gradient"
    source = "gfn/nets/layers.cpp(" if mode == "eager" else "fused/nets/linear.cpp("
    assert {row["name"] for row in stacks if source in row["group"]} >= {product, backward}
    assert all(source in row["group"] for row in stacks if row["name"] in (product, backward))
    assert backward in {row["name"] for row in stacks}
    memory = rows(gfnprof, profiled("memory"))
    assert any(row["self_cpu_bytes"] > 0 for row in memory.values()) == (mode == "eager")
