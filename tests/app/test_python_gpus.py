"""What the client and the launcher make of a GPU, with the real profiler and a stand-in for the GPU."""

import inspect
import json
import textwrap

import pytest
import torch

from support import fake_cuda
from support.client import python, read, record
from support.scripts import LOOP, PRELUDE, line_of, remarks_of, run_script, write

# Tensors have taken 7 MB on the second of two GPUs, and more on the first, which is another process's.
MOCK_GPU = """
import torch
peaks = [90e6, 7e6]
vars(torch.cuda).update(
    is_initialized=lambda: True, device_count=lambda: 2, synchronize=lambda *_: None, get_device_name=lambda: "a mock",
    max_memory_allocated=peaks.__getitem__, _lazy_init=lambda: None)
torch._C._cuda_hasPrimaryContext = lambda index: index == 1
"""
# As if CUPTI worked.
WITH_KERNELS = """
import json, types
export, averages = torch.profiler.profile.export_chrome_trace, torch.profiler.profile.key_averages
def export_with_kernel(self, path):
    export(self, path)
    trace = json.load(open(path))
    start = min(event["ts"] for event in trace["traceEvents"] if event.get("cat") == "cpu_op")
    trace["traceEvents"].append(dict(ph="X", cat="kernel", name="gemm", pid=0, tid=7, ts=start, dur=1))
    json.dump(trace, open(path, "w"))
kernel = types.SimpleNamespace(device_type=torch.autograd.DeviceType.CUDA)
torch.profiler.profile.export_chrome_trace = export_with_kernel
torch.profiler.profile.key_averages = lambda self: [*averages(self), kernel]
"""
CLIENT_LOOP = """
def train(name, **options):
    with gfnprof.Run(name, **options) as run:
        for _ in range(6):
            with run.iteration():
                torch.ones(2) + 1
SCHEDULE = torch.profiler.schedule(wait=2, warmup=1, active=1, repeat=1)
"""
MARK = "It was timed after a profile of the GPU, from iteration {} on."


@pytest.fixture
def with_gpu(gfnprof):
    fake_cuda.install_unusable_gpu(gfnprof)
    return gfnprof


def client_runs(gfnprof, code):
    process = python(gfnprof, code)
    assert process.returncode == 0, process.stderr
    return {run["config"]["name"]: gfnprof.runs(f"export {run['id']}")[0] for run in gfnprof.runs("list")}


def test_the_client_marks_what_it_times_after_a_gpu_profile(with_gpu):
    code = "train('before'); train('profiled', profile=SCHEDULE); train('after', warmup=2)"
    runs = client_runs(with_gpu, MOCK_GPU + WITH_KERNELS + CLIENT_LOOP + code)
    marks = {name: run["machine"].get("after_gpu_profile") for name, run in runs.items()}
    assert marks == {"before": None, "profiled": 5, "after": 3}
    assert (runs["before"]["remarks"], runs["profiled"]["profile"]["steps"]) == ([], 1)
    (remark,) = runs["profiled"]["remarks"]
    assert (remark["warning"], remark["text"].startswith(MARK.format(5))) == (True, True)
    out, _ = with_gpu.call(f"compare {runs['before']['id']} {runs['after']['id']} --json -")
    assert any(MARK.format(3) in warning for warning in json.loads(out)["comparisons"][0]["warnings"])


def test_the_client_notices_the_script_s_own_profile_but_not_one_of_the_cpu(with_gpu):
    code = """
with gfnprof.Run("own") as run:
    for index in range(6):
        with run.iteration():
            pass
        if index in (1, 3):
            kinds = torch.profiler.ProfilerActivity
            with torch.profiler.profile(activities=[kinds.CPU, kinds.CUDA][: 1 if index == 1 else 2]):
                pass
"""
    assert client_runs(with_gpu, MOCK_GPU + code)["own"]["machine"]["after_gpu_profile"] == 5


def test_a_loop_on_the_cpu_beside_a_gpu_keeps_its_profile_and_is_not_marked(with_gpu):
    run = client_runs(with_gpu, MOCK_GPU + CLIENT_LOOP + "peaks[1] = 0; train('cpu', profile=SCHEDULE)")["cpu"]
    assert (run["remarks"], run["profile"]["steps"], run["summary"]["peak_gpu_mb"]) == ([], 1, None)


def test_the_client_keeps_no_gpu_profile_without_kernels(with_gpu):
    run = client_runs(with_gpu, MOCK_GPU + CLIENT_LOOP + "train('a', profile=SCHEDULE)")["a"]
    assert (run["status"], run["profile"]) == ("completed", None)
    assert "the profile of the GPU has no kernels" in remarks_of(run)


def test_the_client_s_gpu_peak_outlasts_a_reset_by_the_script(gfnprof):
    code = """
with gfnprof.Run("a") as run:
    for _ in range(2):
        with run.iteration():
            pass
        peaks[1] = 1e6
"""
    assert client_runs(gfnprof, MOCK_GPU + code)["a"]["summary"]["peak_gpu_mb"] == 7


def test_a_script_s_gpu_profile_fails_with_what_kineto_said(with_gpu):
    write(with_gpu, MOCK_GPU + LOOP)
    reason = run_script(with_gpu, "--profile", status=1)["reason"]
    assert "has no kernels" in reason
    assert "CUPTI initialization failed" in reason


def test_a_script_s_own_gpu_profile_marks_its_run(with_gpu):
    write(with_gpu, MOCK_GPU + LOOP + "    if index == 4:\n        with torch.profiler.profile(): pass\n")
    run = run_script(with_gpu)
    # An iteration ends with its step, so the profile lies in the one whose loss is 5.
    assert (run["machine"]["after_gpu_profile"], run["summary"]["peak_gpu_mb"]) == (5, 7)
    assert MARK.format(5) in remarks_of(run)


@pytest.mark.parametrize("start", ["timed", "seed"])
def test_a_script_on_a_gpu_is_sampled_only_before_it_is_profiled(with_gpu, start):
    body = """
    was_profiled = False
    for index in itertools.count():
        if was_profiled:
            time.sleep(0.02)  # after
        else:
            time.sleep(0.02)  # before
        was_profiled |= torch.autograd.profiler._is_profiler_enabled
        learn(index)
    """
    path = write(with_gpu, MOCK_GPU + WITH_KERNELS + textwrap.dedent(body))
    run = run_script(with_gpu, f"--profile --profile-from {start} --profile-repeat-steps 2 --profile-active-steps 2")
    lines = {entry["line"] for entry in run["profile"]["lines"]}
    assert (line_of(path, "# before") in lines, line_of(path, "# after") in lines) == (True, False)
    assert run["profile"]["steps"] == 4
    assert "after_gpu_profile" not in run["machine"]


# torch's own account of a recording, without the GPU that the recording needs.
RECORD = """
from torch._inductor.cudagraph_trees import dynamo_timed_cudagraph
def record_graphs(count):
    for _ in range(count):
        with dynamo_timed_cudagraph("CUDAGraphNode.record", None, None):
            time.sleep(0.01)
"""


def test_torch_accounts_for_each_recording_as_these_tests_do():
    from torch._inductor.cudagraph_trees import CUDAGraphNode

    assert 'dynamo_timed_cudagraph("CUDAGraphNode.record"' in inspect.getsource(CUDAGraphNode.__init__)


def test_cuda_graphs_that_are_recorded_while_timed_are_counted_marked_and_warned_of(gfnprof):
    write(gfnprof, RECORD + LOOP + "    record_graphs({0: 3, 3: 2, 4: 1}.get(index, 0))\n")
    launched = run_script(gfnprof)
    code = """
with gfnprof.Run("client", warmup=2) as run:
    for count in (3, 0, 0, 2, 1, 0):
        with run.iteration():
            record_graphs(count)
"""
    for run in (launched, client_runs(gfnprof, PRELUDE + RECORD + code)["client"]):
        marks = [(each["iteration"], each["cuda_graphs"], each["reason"]) for each in run["compilations"]]
        assert marks == [
            (1, 3, "recorded 3 CUDA graphs"),
            (4, 2, "recorded 2 CUDA graphs"),
            (5, 1, "recorded 1 CUDA graph"),
        ]
        assert run["compilations"][1]["seconds"] >= 0.02
        assert [run["compiled"][key] for key in ("cuda_graphs", "timed_cuda_graphs", "recompilations")] == [6, 3, 0]
    out, _ = gfnprof.call(f"compare {launched['id']} {run['id']} --json -")
    warnings = json.loads(out)["comparisons"][0]["warnings"]
    assert sum(warning.startswith("CUDA graphs were recorded in timed iterations") for warning in warnings) == 2


def test_a_torch_without_that_account_leaves_the_count_unknown(gfnprof, monkeypatch, caplog):
    from torch._inductor import cudagraph_trees

    monkeypatch.delattr(cudagraph_trees, "dynamo_timed_cudagraph")
    monkeypatch.setitem(cudagraph_trees.local.tree_manager_containers, 0, None)
    with record(gfnprof) as run, run.iteration():
        torch.compile(lambda x: x + 1, backend="eager")(torch.ones(2))
    assert [read(gfnprof, run)["compiled"][key] for key in ("graphs", "cuda_graphs")] == [1, None]
    assert "does not say when it records CUDA graphs" in caplog.text
