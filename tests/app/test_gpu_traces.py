"""The GPU's split, its kernels and its findings, against published values and traces that are worked out by hand."""

import csv
import json
import os
from types import SimpleNamespace

import pytest
from torch.autograd import DeviceType
from torch.autograd.profiler_util import FunctionEvent

from gfnprof.profiling import kernel_table
from support import made_runs
from support.made_traces import by_name, call, findings_of, launched, report, save, scope, step

SPLIT = [
    "span_us",
    "compute_us",
    "communication_us",
    "exposed_communication_us",
    "exposed_copy_us",
    "idle_us",
    "idle_host_us",
    "idle_between_kernels_us",
    "idle_other_us",
]
PUBLISHED = {
    "gpu/bert_h100.json.gz": [[3907.825, 307.198, 0, 0, 2.240, 3598.387, 3598.388, 0, 0]],
    "gpu/graph_replay.json.gz": [[10743.182, 10674.507, 0, 0, 43.190, 25.484, 0, 25.473, 0]],
    "gpu/two_ranks": [
        [1222847, 210348, 396199, 336981, 327, 675191, 362945, 2708, 309538],
        [1231186, 272004, 379053, 303520, 4526, 651136, 341109, 2301, 307726],
    ],
    "real/kineto2021_workers0.json.gz": [[996477, 592066, 0, 0, 11492, 392919, 382676, 10243, 0]],
}
MM = {"Input Dims": [[100, 200], [200, 300]], "Input type": ["c10::Half", "c10::Half"]}
# The GPU works from 100 to 1000: compute 100–200, 210–300 and 900–1000, communication 250–400 and a copy 450–500.
MIXED = [
    step(1, 0, 1000),
    call("aten::mm", 10, 30, **MM),
    *launched("gemm", 12, 100, 100, 1, **{"blocks per SM": 2, "est. achieved occupancy %": 50}),
    *launched("add parts", 20, 210, 90, 2),
    *launched("ncclDevKernel_AllReduce", 50, 250, 150, 3, stream=8),
    *launched("Memcpy HtoD", 60, 450, 50, 4, "gpu_memcpy"),
    scope("reward", 550, 250),
    call("aten::sum", 820, 70),
    *launched("gemm", 880, 900, 100, 5, **{"blocks per SM": 4, "est. achieved occupancy %": 100}),
]


def splits_of(result):
    return [[gpu[key] for key in SPLIT] for gpu in result["gpus"]]


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_split_has_its_published_values(gfnprof, published, name):
    assert splits_of(report(gfnprof, published / name)) == [pytest.approx(row, abs=0.1) for row in PUBLISHED[name]]


def test_the_kernels_have_their_published_values(gfnprof, published):
    bert = report(gfnprof, published / "gpu/bert_h100.json.gz")
    assert bert["gpus"][0]["name"] == "NVIDIA H100 80GB HBM3"
    theirs = {}
    for row in csv.DictReader((published / "gpu/bert_h100.kernel_summary.csv").read_text().splitlines()):
        calls, total = theirs.get(row["Kernel name"], (0, 0))
        theirs[row["Kernel name"]] = (
            calls + int(row["Kernel duration (µs)_count"]),
            total + float(row["Kernel duration (µs)_sum"]),
        )
    computing = [row for row in bert["kernels"] if row["kind"] == "compute"]
    assert by_name(computing, "calls", "total_us") == {name: pytest.approx(row) for name, row in theirs.items()}
    product = bert["products"][0]
    assert [product[key] for key in ("name", "m", "n", "k", "calls")] == ["aten::addmm", 141, 512, 512, 17]
    assert (product["total_us"], product["mean_tflops_per_s"]) == pytest.approx((98.718, 12.747), abs=5e-4)

    replay = report(gfnprof, published / "gpu/graph_replay.json.gz")
    largest = replay["kernels"][:2]
    assert [(row["calls"], round(row["total_us"], 3)) for row in largest] == [(24, 3761.878), (24, 3272.717)]
    assert all(row["name"][:100] in findings_of(replay) and row["operator"] == "hipGraphLaunch" for row in largest)

    resnet = report(gfnprof, published / "real/kineto2021_workers0.json.gz")
    figures = [resnet["kernels"][0][key] for key in ("calls", "total_us", "blocks_per_sm", "occupancy_percent")]
    assert figures == pytest.approx([162, 80756, 42.25, 29.97], abs=0.005)
    assert "most of all for the DataLoader" in findings_of(resnet)


def test_the_split_and_the_kernels_of_a_small_trace(gfnprof):
    result = report(gfnprof, save(gfnprof, MIXED, deviceProperties=[{"id": 1, "name": "B"}, {"id": 0, "name": "A"}]))
    assert splits_of(result) == [[900, 290, 150, 100, 50, 460, 400, 10, 50]]
    (gpu,) = result["gpus"]
    assert (gpu["rank"], gpu["device"], gpu["name"]) == (None, 0, "A")
    causes = {"reward": 250, "code between operators": 70, "aten::sum": 60, "launching with cudaLaunchKernel": 20}
    assert by_name(gpu["idle_host_causes"], "us") == causes
    assert "It waits for the CPU for 44%, most of all for reward (28%, 250 µs a step)." in findings_of(result)
    gemm = result["kernels"][0]
    keys = ("name", "calls", "total_us", "blocks_per_sm", "occupancy_percent")
    assert [gemm[key] for key in keys] == ["gemm", 2, 200, 3, 75]
    # The product has two kernels, of 190 µs together. It moves 110,000 numbers of two bytes.
    (product,) = result["products"]
    rates = pytest.approx((2 * 100 * 200 * 300 / 190e6, 220_000 / 190e3))
    assert (product["tflops_per_s"], product["gb_per_s"]) == rates
    assert (gemm["tflops_per_s"], gemm["gb_per_s"]) == rates
    assert by_name(result["kernels"], "tflops_per_s")["add parts"] is None


def test_a_gap_goes_to_the_users_function_and_to_the_main_thread(gfnprof):
    frames = [("train.py(3): score", 100, 500), ("torch/nn/functional.py(9): relu", 200, 100)]
    events = [step(1, 0, 1000), scope("reward", 90, 600), *launched("a", 1, 10, 90, 1)]
    events += [call(*frame, "python_function") for frame in frames]
    launch, kernel = launched("b", 700, 700, 50, 2)
    (gpu,) = report(gfnprof, save(gfnprof, [*events, launch | {"tid": 2}, kernel]))["gpus"]
    causes = {"score (train.py:3) in reward": 500, "reward": 90, "code between operators": 10}
    assert by_name(gpu["idle_host_causes"], "us") == causes


def test_a_gpu_that_runs_behind_is_busy_and_a_step_has_the_kernels_that_it_launched(gfnprof):
    events = [
        step(0, 0, 100),
        *launched("first", 50, 130, 5000, 1),
        step(1, 100, 100),
        *launched("second", 150, 5130, 4000, 2),
    ]
    findings = findings_of(report(gfnprof, save(gfnprof, events)))
    assert "is idle for 0%" in findings
    assert "The GPU runs behind the CPU: its work lasts 4.50 ms a step" in findings
    assert "waits for the CPU" not in findings
    assert by_name(report(gfnprof, "trace.json --step 1")["kernels"], "total_us") == {"second": 4000}


def test_a_gpu_that_works_on_other_steps_is_not_idle_in_this_one(gfnprof):
    events = [step(0, 0, 100), *launched("first", 50, 60, 900, 1), step(1, 100, 100)]
    events += launched("Memcpy HtoD", 110, 120, 10, 2, "gpu_memcpy", stream=8) + launched("second", 150, 960, 40, 3)
    (gpu,) = report(gfnprof, save(gfnprof, events) + " --step 1")["gpus"]
    assert (gpu["span_us"], gpu["idle_us"]) == (880, 0)


def test_the_cpu_waits_in_a_blocking_copy_but_not_in_the_profilers_last_synchronisation(gfnprof):
    events = [
        step(0, 0, 1000),
        *launched("k", 10, 20, 700, 1),
        call("cudaDeviceSynchronize", 1010, 500, "cuda_runtime"),
    ]
    assert "The CPU waits" not in findings_of(report(gfnprof, save(gfnprof, events)))
    launch, copy = launched("Memcpy DtoH", 100, 720, 10, 2, "gpu_memcpy", by="cudaMemcpyAsync")
    findings = findings_of(report(gfnprof, save(gfnprof, [*events, launch | {"dur": 640}, copy])))
    assert "The CPU waits for the GPU 640 µs a step, in 1 synchronisation" in findings


def test_each_device_has_its_own_split(gfnprof):
    events = [*launched("k", 0, 10, 100, 1, device=10), *launched("k", 10, 500, 30, 2, device=2)]
    gpus = report(gfnprof, save(gfnprof, events))["gpus"]
    assert [(gpu["device"], gpu["span_us"], gpu["idle_us"]) for gpu in gpus] == [(2, 30, 0), (10, 100, 0)]


def test_kernels_are_diffed_per_step(gfnprof):
    other = [step(1, 0, 500), *launched("gemm", 1, 10, 50, 1), step(2, 500, 500), *launched("gemm", 501, 510, 50, 2)]
    arguments = f"{save(gfnprof, MIXED)} --diff {save(gfnprof, other, 'other.json')} --view kernels"
    rows = by_name(report(gfnprof, arguments)["diff"]["kernels"], "change", "base_us", "other_us")
    assert (rows["gemm"], rows["add parts"]) == (("faster", 200, 50), ("removed", 90, 0))
    assert gfnprof.call(f"trace {arguments}")[0].startswith("Kernel")


@pytest.mark.parametrize(
    ("view", "column", "value"),
    [("kernels", "Total ms", 0.2), ("products", "K", 200), ("gpus", "Idle ms", 0.46), ("idle", "Idle ms", 0.25)],
)
def test_each_view_is_exported(gfnprof, view, column, value):
    name = save(gfnprof, MIXED)
    for extension in ("csv", "md", "tex", *["png", "svg"] * (os.environ.get("GFNPROF_GUI") != "0")):
        gfnprof.call(f"trace {name} --view {view} --out t.{extension}")
        assert (gfnprof.home / f"t.{extension}").stat().st_size > 50
    assert float(next(csv.DictReader((gfnprof.home / "t.csv").read_text().splitlines()))[column]) == value


def test_a_page_has_a_kernels_name_without_its_signature_and_a_spreadsheet_all_of_it(gfnprof):
    name = "void at::native::(anonymous namespace)::fill<f(int)>(float*, void (*)(int))"
    save(gfnprof, launched(name, 0, 10, 5, 1) + launched("Memcpy DtoH (Device -> Pinned)", 6, 20, 1, 2, "gpu_memcpy"))
    out = gfnprof.call("trace trace.json --view kernels --out t.csv")[0]
    assert ("\nfill<f(int)>  " in out, "\nMemcpy DtoH (Device -> Pinned)" in out) == (True, True)
    assert name in (gfnprof.home / "t.csv").read_text()


def test_a_view_without_its_data_says_so(gfnprof):
    name = save(gfnprof, [call("aten::mm", 0, 9)])
    assert "has no GPU time" in gfnprof.call(f"trace {name} --view kernels", status=1)[1]
    assert "is of one process" in gfnprof.call(f"trace {name} --view ranks", status=1)[1]
    assert "has no rank 1" in gfnprof.call(f"trace {name} --rank 1", status=1)[1]
    assert "--group-by is for the operators" in gfnprof.call(f"trace {name} --view idle --group-by phase", status=2)[1]
    assert "compares operators or kernels" in gfnprof.call(f"trace {name} --view idle --diff {name}", status=2)[1]
    name = save(gfnprof, launched("k", 0, 10, 5, 1))
    assert "record_shapes" in gfnprof.call(f"trace {name} --view products", status=1)[1]


def test_kernels_are_among_the_reasons_of_a_comparison(gfnprof):
    def case(ms, mode):
        kernels = [{"name": "gemm", "calls": 2, "total_us": 1000 * ms}, {"name": "copy", "calls": 2, "total_us": 600}]
        return made_runs.repeats(ms, compile=mode, extra={"profile": {"steps": 2, "operators": [], "kernels": kernels}})

    name = made_runs.save(gfnprof, case(10, "eager"), case(4, "step"))
    assert "Kernels, adding up to the −3.00 ms between the GPU's work" in gfnprof.call(f"compare {name}")[0]
    (comparison,) = json.loads(gfnprof.call(f"compare {name} --json -")[0])["comparisons"]
    reasons = by_name(comparison["kernels"], "baseline_ms", "candidate_ms", "beyond_noise")
    assert reasons == {"gemm": (5, 2, True), "copy": (0.3, 0.3, False)}
    if os.environ.get("GFNPROF_GUI") != "0":
        gfnprof.call(f"export {name} --figure reasons --by kernels --out why.svg")
        assert ">gemm<" in (gfnprof.home / "why.svg").read_text()


def test_the_client_adds_up_kernels_without_the_annotations_on_the_device():
    def event(name, device, length):
        return FunctionEvent(id=1, name=name, thread=0, start_us=5, end_us=5 + length, device_type=device)

    events = [event("loss", DeviceType.CPU, 9), event("loss", DeviceType.CUDA, 90), event("Memset", DeviceType.CUDA, 1)]
    events += [event("gemm", DeviceType.CUDA, length) for length in (20, 30)]
    rows = kernel_table(SimpleNamespace(events=lambda: events))
    assert rows == [{"name": "gemm", "calls": 2, "total_us": 50}, {"name": "Memset", "calls": 1, "total_us": 1}]
