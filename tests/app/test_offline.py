"""The offline pack's checks and verdicts, and the benchmark's gpu part. `./dev try-offline` tries a whole build."""

import argparse
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

import contents
import pack
import run
from bench import gpu
from bench.harness import Bench, RunError
from contents import ROOT, OfflineError
from stages import Report, run_until


def offline_run(tmp_path, *flags, **variables):
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "CUDA_VISIBLE_DEVICES": ""} | variables
    command = [ROOT / "dev", "offline-run", "--report", tmp_path / "report.md", *flags]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def make_pack(folder, text="int main;"):
    (folder / "a.c").write_text(text)
    with tarfile.open(folder / "pack.tar.xz", "w:xz") as archive:
        archive.add(folder / "a.c", "libraries/a.c")
    digest = hashlib.sha256((folder / "pack.tar.xz").read_bytes()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps({"sha256": digest, "holds": contents.needs()}))


def test_without_a_gpu_the_command_fails_before_it_builds(tmp_path):
    result = offline_run(tmp_path)
    assert result.returncode == 1
    assert "There is no usable GPU" in result.stdout
    assert "## Build" not in result.stdout
    assert result.stdout == (tmp_path / "report.md").read_text() + f"The report is {tmp_path}/report.md.\n"


def test_every_unmet_assumption_is_named_at_once(tmp_path):
    (tmp_path / "cmake").write_text("#!/bin/sh\necho cmake version 3.16.3\n")
    (tmp_path / "cmake").chmod(0o755)
    result = offline_run(tmp_path, "--cpu", CC="no-such-cc", CXX="g++ -U__GNUC__ -D__GNUC__=9")
    assert result.returncode == 1
    for cause in ("this is cmake version 3.16.3", "no-such-cc was not found", "GCC is older than"):
        assert cause in result.stdout
    assert "no usable GPU" not in result.stdout
    timings = [line for line in result.stdout.splitlines() if re.search(r"took \d|\| \d", line)]
    assert len(timings) == 3
    assert all("CPU" in line for line in timings)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("--minutes 0", "'0' is not a whole number above 0"), ("--report /dev/null/a/b", "cannot write to /dev/null/a")],
)
def test_bad_flags_are_refused(tmp_path, flags, cause):
    result = offline_run(tmp_path, *flags.split())
    assert result.returncode != 0
    assert cause in result.stderr


def test_a_missing_stale_or_damaged_pack_is_told_from_a_good_one(tmp_path, monkeypatch):
    assert "manifest.json is missing" in contents.why_pack_is_unusable(tmp_path)
    make_pack(tmp_path)
    assert contents.why_pack_is_unusable(tmp_path) is None
    monkeypatch.setattr(contents, "boost_includes", lambda: ["boost/new.hpp"])
    assert contents.why_pack_is_unusable(tmp_path).endswith("lacks boost/new.hpp")
    os.truncate(tmp_path / "pack.tar.xz", 20)
    assert "cut off" in contents.why_pack_is_unusable(tmp_path)
    (tmp_path / "manifest.json").write_text("[]")
    assert "manifest.json is damaged" in contents.why_pack_is_unusable(tmp_path)


def test_a_build_is_kept_until_the_pack_changes(tmp_path):
    make_pack(tmp_path)
    run.unpack(tmp_path, tmp_path / "work/pack")
    (tmp_path / "work/build").mkdir()
    run.unpack(tmp_path, tmp_path / "work/pack")
    assert (tmp_path / "work/build").exists()
    make_pack(tmp_path, "int other;")
    run.unpack(tmp_path, tmp_path / "work/pack")
    assert (tmp_path / "work/pack/libraries/a.c").read_text() == "int other;"
    assert not (tmp_path / "work/build").exists()


def test_the_pack_has_every_library_that_a_headless_build_links():
    files = [*ROOT.glob("engine/*/CMakeLists.txt"), ROOT / "app/CMakeLists.txt"]
    linked = {target for file in files for target in re.findall(r"\w+::\w+", file.read_text())}
    needed = {target for target in linked if not target.startswith(("gfnprof::", "LibTorch::", "Qt6::", "Threads::"))}
    assert "LibArchive::LibArchive" in needed
    assert needed <= set(re.findall(r"\w+::\w+", (ROOT / "packaging/offline/CMakeLists.txt").read_text()))


def test_boost_headers_are_taken_for_every_compiler(tmp_path):
    (tmp_path / "boost").mkdir()
    (tmp_path / "boost/a.hpp").write_text('#if X\n#include <boost/b.hpp>\n#else\n#define H "boost/c.ipp"\n#endif\n')
    for name in ("b.hpp", "c.ipp", "unused.hpp"):
        (tmp_path / "boost" / name).write_text("#include <boost/a.hpp>\n")
    assert pack.boost_headers(["boost/a.hpp"], tmp_path) == {"boost/a.hpp", "boost/b.hpp", "boost/c.ipp"}


def test_the_packed_part_of_boost_has_all_that_the_compiler_reads():
    wanted = contents.boost_includes()
    source = "".join(f"#include <{name}>\n" for name in wanted)
    listed = subprocess.check_output(["c++", "-std=c++20", "-M", "-x", "c++", "-"], input=source, text=True)
    read = set(re.findall(r"/usr/include/(boost/\S+)", listed))
    if not read:
        pytest.skip("needs Boost in /usr/include")
    assert read - pack.boost_headers(wanted, pack.SYSTEM_HEADERS) == set()


@pytest.mark.parametrize(
    ("bodies", "passes_on_gpu", "passes_rehearsal"),
    [
        (["pass", "skip('needs two GPUs')"], True, True),
        (["pass", "skip('needs a CUDA device: none')"], False, True),
        (["skip('another reason')"], False, True),
        (["pass", "assert False"], False, False),
        ([], False, False),
    ],
)
def test_skipped_tests_are_no_success_on_a_gpu(tmp_path, bodies, passes_on_gpu, passes_rehearsal):
    tests = (f"def test_{index}(): {body}\n" for index, body in enumerate(bodies))
    (tmp_path / "test_a.py").write_text("from pytest import skip\n" + "".join(tests))
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=a.xml"], cwd=tmp_path, capture_output=True, check=False)
    for is_rehearsal, passes in ((False, passes_on_gpu), (True, passes_rehearsal)):
        if passes:
            assert ("On the CPU" in run.judge_tests(tmp_path / "a.xml", is_rehearsal)) == is_rehearsal
        else:
            with pytest.raises(OfflineError, match=r"\d passed, \d failed"):
                run.judge_tests(tmp_path / "a.xml", is_rehearsal)


def test_a_graph_module_that_is_missing_or_broken_fails_on_a_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "WORK", tmp_path)
    job = run.Job(argparse.Namespace(cpu=False, jobs=1, minutes=60, only=None), Report(io.StringIO(), False))
    with pytest.raises(OfflineError, match=r"libgfnprof_cuda_graphs\.so was NOT built"):
        job.check_graph_module()
    job.build.mkdir()
    (job.build / "libgfnprof_cuda_graphs.so").touch()
    with pytest.raises(OfflineError, match="file too short"):
        job.check_graph_module()


def test_a_command_is_stopped_at_the_deadline():
    lines = []
    assert run_until(time.monotonic() + 600, ["sh", "-c", "echo a; echo b >&2; exit 3"], lines.append) == 3
    assert lines == ["a", "b"]
    assert run_until(time.monotonic() + 0.2, ["sh", "-c", "trap '' INT; sleep 3600"], lines.append) is None


def test_a_failed_stage_is_in_the_report(tmp_path):
    def fail():
        raise OfflineError("The cause.")

    with (tmp_path / "report.md").open("w") as file:
        report = Report(file, is_rehearsal=False)
        assert [report.stage("First", fail), report.stage("Second", lambda: None)] == [False, True]
        assert "FAILED: The cause." in (tmp_path / "report.md").read_text()
    assert report.failures == ["First"]


@pytest.fixture
def bench(build, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(gpu, "CASES", [("line", 32)])
    return Bench(build, tmp_path, None, repeats=1, gpu_device="cpu")


def test_the_gpu_part_is_skipped_without_a_gpu(bench, capsys):
    bench.gpu_device = "cuda"
    gpu.against_torchgfn(bench)
    assert capsys.readouterr().out.strip().startswith("The gpu part is skipped, since there is no GPU: ")
    assert bench.missed == []


def test_a_rehearsal_says_cpu_on_every_figure_and_names_what_it_lacks(bench, capsys, monkeypatch):
    monkeypatch.setattr(gpu, "CASES", [("line", 32), ("diffusion", 32), ("no_such_env", 32)])
    monkeypatch.setattr(gpu, "EXTRA_MODULES", {"diffusion": ["no_such_module"]})
    gpu.against_torchgfn(bench)
    out = capsys.readouterr().out
    rows = [line.strip("| ").split(" | ") for line in out.splitlines() if line.startswith("|")][2:]
    assert [row[0] for row in rows] == ["line; 32", "geometric mean of 1 of the 7 workloads; 32"]
    assert [cell.endswith(" CPU") for row in rows for cell in row[1:] if cell] == [True] * 7
    assert "diffusion; 32 is left out: torchgfn needs no_such_module" in out
    assert bench.missed == ["no_such_env; 32 on cpu failed"]


def test_a_benchmark_without_time_for_any_figure_fails(bench, capsys):
    bench.gpu_seconds = 0
    gpu.against_torchgfn(bench)
    assert "line; 32 is left out: the time ran out." in capsys.readouterr().out
    assert bench.missed == ["nothing was measured on cpu"]


def test_a_run_on_another_device_is_refused():
    with pytest.raises(RunError, match="torchgfn ran on cpu, and not on cuda:0"):
        gpu.require_device([{"config": {"backend": "torchgfn", "device": "cpu"}}], "cuda:0")


def test_only_diffusion_needs_scipy_and_matplotlib():
    script = "import sys; sys.modules.update(scipy=None, matplotlib=None); import gfnprof_bridge.session"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT / "resources/python", check=True)
