"""Traces of ordinary loops that are easy to misread, and the ways in which people keep them."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import os
import subprocess
import sys
import tarfile
import zipfile

import pytest
import torch
from torch.profiler import profile, record_function, schedule

from support.made_traces import by_name, call, document, findings_of, launched, repairs_of, report, save, scope, step

FIRST = [step(2, 1000, 500), call("aten::mm", 1100, 300)]
SECOND = [step(6, 9000, 900), call("aten::mm", 9100, 300), call("aten::exp", 9500, 200)]
BOTH = {"aten::mm": (2, 600), "aten::exp": (1, 200), "ProfilerStep*": (2, 600)}


def table_of(result):
    return by_name(result["operators"], "calls", "self_cpu_us")


def test_the_reported_traces_have_their_expected_values(gfnprof, published):
    folder = published / "reported"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if name.endswith(".py"):
            continue
        result = report(gfnprof, folder / name)
        found = {row["name"]: row for row in result["operators"]}
        for operator, values in expected.get("operators", {}).items():
            ours = {key: found[operator][key] for key in values}
            assert ours == pytest.approx(values, abs=expected.get("tolerance_us", 1e-9)), (name, operator)
        if "steps" in expected:
            assert result["steps"] == expected["steps"], name
        if "sum_self_cpu_us" in expected:
            assert sum(row["self_cpu_us"] for row in found.values()) == expected["sum_self_cpu_us"], name
        assert all(part in findings_of(result) for part in expected.get("findings", [])), name
        assert not any(part in findings_of(result) for part in expected.get("not_findings", [])), name


@pytest.mark.parametrize(
    "empty",
    [
        [step(3, 2000, 10)],
        [step(0, -20, 10)],
        [step(3, 2000, 5000), call("cudaDeviceSynchronize", 2010, 4900, "cuda_runtime")],
        [step(3, 2000, 700), scope("enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__", 2010, 600)],
    ],
)
def test_an_empty_mark_is_no_step_and_stays_in_the_sums(gfnprof, empty):
    whole = [step(1, 0, 1000), call("aten::mm", 100, 800), step(2, 1000, 1000), call("aten::mm", 1100, 800)]
    result = report(gfnprof, f"{save(gfnprof, whole + empty)} --diff {save(gfnprof, whole, 'whole.json')}")
    assert (result["steps"], table_of(result)["ProfilerStep*"][0]) == (2, 3)
    assert "A step takes 1.00 ms" in findings_of(result)
    assert by_name(result["diff"]["operators"], "change")["aten::mm"] == "same"


def test_steps_without_operators_are_steps(gfnprof):
    asleep = [step(number, 1000 * number, 1000) for number in range(4)]
    assert report(gfnprof, save(gfnprof, [*asleep, step(4, 4000, 10)]))["steps"] == 4
    assert report(gfnprof, save(gfnprof, [*asleep, call("aten::mm", 1100, 10)]))["steps"] == 4
    replays = [
        event for k in range(4) for event in launched("k", 1000 * k + 1, 1000 * k + 9, 5, k + 1, by="cudaGraphLaunch")
    ]
    assert report(gfnprof, save(gfnprof, [*asleep, *replays, step(4, 4000, 900)]))["steps"] == 4


@pytest.mark.parametrize("shape", ["shuffled", "step first", "wrapped"])
def test_starting_or_exhausting_a_loader_is_no_step(gfnprof, shape):
    model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.ReLU(), torch.nn.Linear(4, 1))
    loader = torch.utils.data.DataLoader(torch.ones(8, 4), batch_size=2, shuffle=shape != "wrapped")
    with profile(schedule=lambda _: torch.profiler.ProfilerAction.RECORD) as profiler:
        batches = iter(loader)
        while True:
            with record_function("data") if shape == "wrapped" else contextlib.nullcontext():
                batch = next(batches, None)
            if batch is None:
                break
            if shape == "step first":
                profiler.step()
            model(batch).sum().backward()
            if shape != "step first":
                profiler.step()
    profiler.export_chrome_trace(str(gfnprof.home / "trace.json"))
    result = report(gfnprof, "trace.json")
    assert (result["steps"], table_of(result)["ProfilerStep*"][0]) == (4, 5)


def test_each_process_of_a_merged_file_has_its_own_steps(gfnprof):
    events = []
    for pid, clock in ((101, 0), (102, 30)):
        events += [step(0, clock, 100, pid=pid), call("aten::mm", clock + 80, 15, pid=pid)]
        events += [call("train.py(1): main", clock, 100, "python_function", pid)]
    for arguments in ("", " --step 0"):
        result = report(gfnprof, save(gfnprof, events) + arguments)
        assert (result["steps"], table_of(result)["aten::mm"], result["functions"][0]["ms"]) == (2, (2, 30), 0.1)


def test_the_clients_loop_may_end_while_it_records(gfnprof):
    (gfnprof.home / "loop.py").write_text("""import time, gfnprof, torch
with gfnprof.Run("early", profile=torch.profiler.schedule(wait=1, warmup=1, active=5, repeat=1)) as run:
    for _ in range(4):
        with run.iteration(), run.phase("nap"):
            time.sleep(0.02)
print(run.id)""")
    env = gfnprof.env | {"PYTHONPATH": os.pathsep.join(sys.path)}
    run = subprocess.check_output([sys.executable, "loop.py"], cwd=gfnprof.home, env=env, text=True).strip()
    result = report(gfnprof, run)
    calls, microseconds = table_of(result)["nap"]
    assert (result["steps"], calls, microseconds >= 40_000) == (2, 2, True)


def test_a_step_inside_annotations_splits_them_and_counts_no_time_twice(gfnprof):
    with profile(schedule=schedule(wait=0, warmup=1, active=4, repeat=1)) as profiler:
        for _ in range(5):
            with record_function("[pl]batch"), record_function("[pl]optimizer"):
                torch.ones(64, 64).mm(torch.ones(64, 64))
                profiler.step()
                torch.ones(3).exp()
    profiler.export_chrome_trace(str(gfnprof.home / "trace.json"))
    events = json.loads((gfnprof.home / "trace.json").read_text())["traceEvents"]
    ours = [event for event in events if event.get("cat") in ("cpu_op", "user_annotation") and event["dur"] >= 0]
    covered, until = 0, 0
    for event in sorted(ours, key=lambda event: event["ts"]):
        covered += max(0, event["ts"] + event["dur"] - max(until, event["ts"]))
        until = max(until, event["ts"] + event["dur"])
    result = report(gfnprof, "trace.json")
    assert sum(row["self_cpu_us"] for row in result["operators"]) == pytest.approx(covered, abs=0.1)
    assert (result["steps"], repairs_of(result)["crossing"] > 0) == (4, True)
    for name in ("[pl]batch", "[pl]optimizer", "aten::mm"):
        lengths = [event["dur"] for event in ours if event["name"] == name]
        expected = (len(lengths), pytest.approx(sum(lengths), abs=0.01))
        assert by_name(result["operators"], "calls", "cpu_total_us")[name] == expected
    assert "CPU time goes to [pl]batch" in findings_of(result)


def test_our_own_rows_are_known_by_their_flag(gfnprof):
    name = save(gfnprof, [scope("[none]", 0, 60), call("aten::mm", 100, 40)])
    out, errors = gfnprof.call(f"trace {name} --group-by phase --json -")
    assert "no phases" not in errors
    rows = [(row["name"], row["self_cpu_us"], row.get("rest")) for row in json.loads(out)["operators"]]
    assert rows == [("[none]", 60, None), ("[none]", 40, True)]


@pytest.mark.parametrize("name", ["gloo:all_reduce", "nccl:broadcast", "rpc_async#f(a -> b)"])
def test_an_asynchronous_range_has_a_total_and_no_self_time(gfnprof, name):
    events = [call("aten::mm", 0, 100), scope(name, 50, 400), scope(name, 60, 500), call("aten::copy_", 200, 10)]
    result = report(gfnprof, save(gfnprof, events))
    rows = by_name(result["operators"], "calls", "self_cpu_us", "cpu_total_us")
    assert rows == {"aten::mm": (1, 100, 100), "aten::copy_": (1, 10, 10), name: (2, 0, 900)}
    assert result["repairs"] == []


def test_a_rounded_clock_keeps_a_child_in_its_parent_and_a_sibling_out(gfnprof):
    events = [scope("pass", 0, 500), call("to", 100, 50.1), call("copy", 101.25, 49), call("relu", 150, 20)]
    result = report(gfnprof, save(gfnprof, events))
    selves = by_name(result["operators"], "self_cpu_us")
    assert selves == pytest.approx({"pass": 430, "to": 1.25, "copy": 48.85, "relu": 20}, abs=0.25)
    assert list(repairs_of(result)) == ["rounded_clock"]


def test_colliding_ids_are_linked_only_where_the_file_allows_it(gfnprof):
    merged = [call("aten::mm", 0, 50, pid=101), *launched("k", 10, 100, 10, 40, pid=101, device=1)]
    merged += [call("aten::relu", 0, 50, pid=102), *launched("k", 10, 100, 500, 40, pid=102, device=2)]
    result = report(gfnprof, save(gfnprof, merged))
    times = by_name(result["operators"], "self_device_us")
    assert (times["aten::mm"], times["aten::relu"], times["[kernels without an operator]"]) == (0, 0, 510)
    assert repairs_of(result) == {"ambiguous_launch": 2}

    # A kernel with an id of its own shows whose each device is.
    merged += launched("k", 20, 700, 1, 41, pid=101, device=1) + launched("k", 20, 700, 2, 42, pid=102, device=2)
    result = report(gfnprof, save(gfnprof, merged))
    times = by_name(result["operators"], "self_device_us")
    assert (times["aten::mm"], times["aten::relu"], result["repairs"]) == (11, 502, [])


def named(pid, name):
    return {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}


@pytest.mark.parametrize(
    ("other", "source"),
    [
        ([named(2, "Ascend Hardware"), call("aten::mm", 0, 400, None, 2)], "Ascend Hardware"),
        ([call("Conv", 0, 400, "a_new_category", 2)], "process 2"),
        ([call("Activity Buffer Request", 5, 400, "overhead")], "overhead"),
        ([call("range", 5, 400, "cuda_profiler_range", 0, 7)], "cuda_profiler_range"),
        ([call("job", 5, 400, "mtia_ccp_events", 0, 7)], "mtia_ccp_events"),
    ],
)
def test_other_devices_are_no_operators_and_are_named(gfnprof, other, source):
    result = report(gfnprof, save(gfnprof, [call("aten::mm", 0, 100), *other]))
    assert table_of(result) == {"aten::mm": (1, 100)}
    assert result["repairs"] == [{"kind": "other_device", "count": 1, "sources": [source]}]


def test_a_trace_without_any_category_goes_by_its_processes(gfnprof):
    events = [named(1, "/host:CPU"), call("PjitFunction", 0, 100, None, 1), named(2, "/device:GPU:0")]
    result = report(gfnprof, save(gfnprof, [*events, call("fusion", 0, 400, None, 2)]))
    assert table_of(result) == {"PjitFunction": (1, 100)}


@pytest.mark.parametrize(
    "word", ["N/A", "<unknown>", "1/2", "0x7f3a", "torch.Size([2, 3])", "a<b", "two words", "[N/A, 1]"]
)
@pytest.mark.parametrize("rest", ["", ', "Input Dims": [[7]]'])
def test_a_bare_word_costs_only_its_value(gfnprof, word, rest):
    text = document([call("aten::sum", 10, 9, kind="?"), call("aten::abs", 30, 2)]).replace('"?"', word + rest)
    (gfnprof.home / "trace.json").write_text(text)
    result = report(gfnprof, "trace.json --group-by shape")
    assert (table_of(result), repairs_of(result)) == ({"aten::sum": (1, 9), "aten::abs": (1, 2)}, {"syntax": 1})
    assert result["operators"][0].get("group") == ("[[7]]" if rest else None)


def zstd(data):
    """One frame of one stored block, by RFC 8878."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def tar(*members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for index, data in enumerate(members):
            entry = tarfile.TarInfo(f"log/{index}.json")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def zipped(*members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("log/", "")
        for index, data in enumerate(members):
            archive.writestr(f"log/é{index}.json", data)
    return packed.getvalue()


PACKINGS = {
    "cat": lambda a, b: a + b,
    "cat with marks": lambda a, b: b"\xef\xbb\xbf" + a + b"\r\n\xef\xbb\xbf" + b,
    "arrays": lambda *both: b"\n".join(json.dumps(json.loads(each)["traceEvents"]).encode() for each in both),
    "cat of gzips": lambda a, b: gzip.compress(a) + gzip.compress(b),
    "zstd": lambda a, b: zstd(a) + zstd(b),
    "xz": lambda a, b: lzma.compress(a + b),
    "bzip2": lambda a, b: bz2.compress(a + b),
    "tar, later first": lambda a, b: tar(b, a),
    "tar.gz": lambda a, b: gzip.compress(tar(a, b)),
    "tar.zst of gzips": lambda a, b: zstd(tar(gzip.compress(a), gzip.compress(b))),
    "zip": zipped,
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_packing_gives_all_of_its_documents(gfnprof, packing):
    (gfnprof.home / "packed").write_bytes(PACKINGS[packing](document(FIRST).encode(), document(SECOND).encode()))
    result = report(gfnprof, "packed")
    assert (table_of(result), result["steps"], result["repairs"], result["ranks"]) == (BOTH, 2, [], [])


def test_what_is_lost_of_a_packing_is_said(gfnprof):
    first, second = document(FIRST).encode(), document(SECOND).encode()

    def outcome(data):
        (gfnprof.home / "packed").write_bytes(data)
        result = report(gfnprof, "packed")
        return table_of(result)["aten::mm"][0], repairs_of(result)

    assert outcome(tar(first, b"notes", second)) == (2, {"other_file": 1})
    assert outcome(first + b"\nSegmentation fault") == (1, {"syntax": 1})
    assert outcome(first[:-2] + b",\n" + second.replace(b"[{", b"[\n{")) == (2, {"unreadable_event": 1})
    whole = tar(first, second)
    assert outcome(whole[: whole.rindex(b"log/1") + 20]) == (1, {"cut_off": 1})
    damaged = bytearray(gzip.compress(whole))
    damaged[-6] ^= 1
    (gfnprof.home / "packed").write_bytes(damaged)
    assert "its compression is damaged" in gfnprof.call("trace packed", status=1)[1]
    (gfnprof.home / "packed").write_bytes(zipped(b"notes"))
    assert "packed: it holds no trace" in gfnprof.call("trace packed", status=1)[1]


def test_a_folder_is_read_whole_and_names_its_other_files(gfnprof):
    save(gfnprof, FIRST, "log/node.1.pt.trace.json")
    save(gfnprof, SECOND, "log/later/node.2.pt.trace.json")
    (gfnprof.home / "log/events.out").write_bytes(b"\x18\0\0\0")
    result = report(gfnprof, "log")
    assert (table_of(result), result["steps"]) == (BOTH, 2)
    assert result["repairs"] == [{"kind": "other_file", "count": 1, "sources": ["events.out"]}]
    assert "events.out: it is not JSON" in gfnprof.call("trace log/node.1.pt.trace.json log/events.out", status=1)[1]
    (gfnprof.home / "empty").mkdir()
    assert "empty: it holds no trace" in gfnprof.call("trace empty", status=1)[1]


def test_cycles_keep_their_own_ids_and_clocks(gfnprof):
    for index, (name, length) in enumerate([("aten::mm", 10), ("aten::relu", 500)]):
        events = [step(index, 0, 100), call(name, 5, 50), *launched("k", 10, 100, length, 40)]
        save(gfnprof, events, f"log/{index}.json", baseTimeNanoseconds=10**18 + index * 10**9)
    result = report(gfnprof, "log")
    times = by_name(result["operators"], "self_device_us")
    assert (times["aten::mm"], times["aten::relu"], result["repairs"]) == (10, 500, [])
    # The second between the cycles was not recorded, and so is no idleness.
    assert [(gpu["span_us"], gpu["idle_us"]) for gpu in result["gpus"]] == [(510, 0)]


def test_traces_that_are_not_of_one_program_are_said_to_be(gfnprof):
    other = save(gfnprof, [step(2, 1000, 500, pid=7), call("aten::mm", 1100, 300, pid=7)], "other.json")
    result = report(gfnprof, f"{save(gfnprof, FIRST)} {other}")
    assert (table_of(result)["aten::mm"], repairs_of(result)) == ((2, 600), {"other_process": 1, "cycles_overlap": 1})
    ranked = save(gfnprof, FIRST, "ranked.json", rank=1)
    assert "not of one job" in gfnprof.call(f"trace {other} {ranked}", status=1)[1]
