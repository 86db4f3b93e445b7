"""Builds gfnprof from the offline pack, runs the CUDA tests and benchmarks the GPU against torchgfn.

It needs no network and no root. The status is 1 if there is no usable GPU, or if a stage fails.
"""

import argparse
import importlib.util
import os
import shutil
import signal
import site
import sys
import tarfile
import time
from pathlib import Path
from xml.etree import ElementTree

import machine
from contents import PACK, ROOT, OfflineError, why_pack_is_unusable
from stages import Report, run_until

WORK = ROOT / "build/offline"
UNPACKED = WORK / "pack"
# The share of the time that the tests must leave to the benchmark, and the seconds that are kept for ending in order.
BENCHMARK_SHARE = 0.25
SECONDS_TO_END = 10
# Each test has several processes on the GPU, and each of those about half a gigabyte of its memory.
MOST_TEST_PROCESSES = 16
LOAD_MODULE = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1], os.RTLD_NOW)"


def unpack(pack: Path, folder: Path) -> None:
    """Files that are already there keep their times, so that a second build has nothing to compile again."""
    receipt, manifest = folder / "manifest.json", (pack / "manifest.json").read_text()
    if receipt.exists() and receipt.read_text() == manifest:
        return
    # The objects of another pack may be newer than the files of this one.
    for stale in (folder, folder.with_name("build")):
        shutil.rmtree(stale, ignore_errors=True)
    with tarfile.open(pack / "pack.tar.xz", "r|xz") as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(folder)
    receipt.write_text(manifest)


def use_packages(folder: Path) -> None:
    """The machine's own NumPy is kept, since its other packages were built for that."""
    paths = [ROOT / "tests", ROOT / "resources/python", folder / "packages"]
    if importlib.util.find_spec("numpy") is None:
        paths.append(folder / "numpy")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*map(str, paths), os.environ.get("PYTHONPATH")]))
    # The tests give their children another home folder, and torch may be installed in this one.
    os.environ["PYTHONUSERBASE"] = site.getuserbase()
    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUNBUFFERED": "1"}


def judge_tests(results: Path, is_rehearsal: bool) -> str:
    """pytest is content when every test is skipped. This reads its JUnit file, and is not."""
    cases = list(ElementTree.parse(results).iter("testcase"))
    failed = sum(case.find("failure") is not None or case.find("error") is not None for case in cases)
    reasons = [skip.get("message", "") for case in cases for skip in case.findall("skipped")]
    passed = len(cases) - failed - len(reasons)
    counts = f"{passed} passed, {failed} failed, {len(reasons)} skipped"
    if failed or not cases:
        raise OfflineError(f"{counts}.")
    if is_rehearsal:
        return f"On the CPU: {counts}. Nothing was tested on a GPU."
    if passed == 0 or any("needs a CUDA device" in reason for reason in reasons):
        raise OfflineError(f"gfnprof could not use the GPU that torch sees: {counts}; {reasons[0]}")
    return counts


class Job:
    def __init__(self, arguments: argparse.Namespace, report: Report) -> None:
        self.is_rehearsal: bool = arguments.cpu
        self.jobs: int = arguments.jobs
        self.report = report
        self.deadline = report.start + 60 * arguments.minutes - SECONDS_TO_END
        self.benchmark_seconds = 0 if arguments.only == "tests" else 60 * arguments.minutes * BENCHMARK_SHARE
        self.python = UNPACKED / "python" / machine.python_version()
        self.build = WORK / "build"

    def call_quietly(self, name: str, *command: str | Path) -> None:
        """The output goes to a log, whose errors are shown if the command fails."""
        path = WORK / f"{name}.log"
        with path.open("w", buffering=1) as log:
            status = run_until(self.deadline, command, lambda line: print(line, file=log))
        if status is None:
            raise OfflineError(f"The time ran out. A second call goes on from here. The log is {path}.")
        if status != 0:
            lines = path.read_text().splitlines()
            errors = [line for line in lines if " error: " in line or "undefined reference" in line]
            shown = "\n".join(line[:400] for line in errors[:15] or lines[-20:])
            raise OfflineError(f"{Path(command[0]).name} ended with status {status}. The log is {path}.\n{shown}")

    def check(self) -> None:
        found, unmet = machine.examine(needs_gpu=not self.is_rehearsal)
        if problem := why_pack_is_unusable(PACK):
            unmet.append(f"The pack cannot be used: {problem}. Run ./dev offline-pack where there is a network.")
        for fact in [*found, f"{self.jobs} jobs at a time"]:
            self.report.say(f"- {fact}")
        if unmet:
            raise OfflineError("\n".join(["Nothing was built.", *(f"- {problem}" for problem in unmet)]))

    def configure(self) -> None:
        unpack(PACK, UNPACKED)
        use_packages(self.python)
        options = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_MAKE_PROGRAM": self.python / "packages/bin/ninja",
            "GFNPROF_GUI": "OFF",
            "GFNPROF_OFFLINE_LIBRARIES": UNPACKED / "libraries",
            "GFNPROF_PYTHON": sys.executable,
        }
        flags = (f"-D{name}={value}" for name, value in options.items())
        self.call_quietly("configure", "cmake", "-S", ROOT, "-B", self.build, "-G", "Ninja", *flags)

    def compile(self) -> None:
        self.call_quietly("build", "cmake", "--build", self.build, "--parallel", str(self.jobs), "--target", "gfnprof")

    def check_graph_module(self) -> None:
        module = self.build / "libgfnprof_cuda_graphs.so"
        if module.exists():
            self.call_quietly("graphs", sys.executable, "-c", LOAD_MODULE, module)
            self.report.say(f"{module.name} was built, and loads.")
            return
        message = (
            f"{module.name} was NOT built, so the compiled modes cannot run on a GPU. It needs a torch with CUDA, "
            "and the CUDA runtime's headers. Set CUDA_HOME to a folder that has include/crt/host_config.h."
        )
        if not self.is_rehearsal:
            raise OfflineError(message)
        self.report.say(message)

    def call_aloud(self, deadline: float, *command: str | Path) -> int:
        status = run_until(deadline, command, self.report.say)
        if status is None:
            raise OfflineError("The time ran out. Give more with --minutes, or give one stage all of it with --only.")
        return status

    def doctor(self) -> None:
        """The CUDA tests cover torch.compile, which takes too long to be checked twice."""
        flags = ["--python", sys.executable, "--skip-torch-compile"]
        if status := self.call_aloud(self.deadline - self.benchmark_seconds, self.build / "gfnprof", "doctor", *flags):
            raise OfflineError(f"gfnprof doctor ended with status {status}.")

    def test(self) -> None:
        results = WORK / "tests.xml"
        results.unlink(missing_ok=True)
        os.environ["GFNPROF_BUILD"] = str(self.build)
        flags = ["-p", "xdist.plugin", "-n", str(min(self.jobs, MOST_TEST_PROCESSES)), "--maxschedchunk=1"]
        flags += ["--verbose", "--no-header", "--tb=short", f"--junitxml={results}"]
        command = [sys.executable, "-m", "pytest", *flags, "tests/app/test_cuda.py"]
        status = self.call_aloud(self.deadline - self.benchmark_seconds, *command)
        if status not in (0, 1) or not results.exists():
            raise OfflineError(f"pytest ended with status {status}.")
        self.report.say(judge_tests(results, self.is_rehearsal))

    def benchmark(self) -> None:
        seconds = max(0, self.deadline - time.monotonic() - SECONDS_TO_END)
        flags = ["--build", str(self.build), "--only", "gpu", "--repeats", "1", "--gpu-seconds", f"{seconds:.0f}"]
        flags += ["--gpu-device", "cpu" if self.is_rehearsal else "cuda"]
        if status := self.call_aloud(self.deadline, sys.executable, "-m", "bench", *flags):
            raise OfflineError(f"The benchmark ended with status {status}.")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev offline-run", description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="rehearse on the CPU, which says nothing about a GPU")
    parser.add_argument("--minutes", type=positive, default=10, metavar="N", help="end within this time [10]")
    parser.add_argument("--only", choices=["tests", "benchmark"], help="after the build, run only this")
    parser.add_argument("--jobs", type=positive, default=machine.default_jobs(), metavar="N", help="[%(default)s]")
    parser.add_argument("--report", type=Path, default=WORK / "report.md", metavar="FILE", help="[%(default)s]")
    return parser.parse_args()


def run_stages(job: Job, only: str | None) -> None:
    """Once there is a program, a stage that fails does not keep the others from running."""
    stage = job.report.stage
    if stage("Checks", job.check) and stage("Unpack and configure", job.configure) and stage("Build", job.compile):
        stage("Doctor", job.doctor)
        stage("CUDA graph module", job.check_graph_module)
        if only != "benchmark":
            stage("CUDA tests", job.test)
        if only != "tests":
            stage("Benchmark", job.benchmark)


def main() -> int:
    arguments = parse_arguments()
    path = arguments.report.absolute()
    try:
        for folder in (WORK, path.parent):
            folder.mkdir(parents=True, exist_ok=True)
        file = path.open("w", encoding="utf-8")
    except OSError as error:
        sys.exit(f"dev: cannot write to {error.filename}: {error.strerror}.")
    os.chdir(ROOT)
    # As an exception, so that the running command is ended too.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))
    if arguments.cpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with file:
        report = Report(file, arguments.cpu)
        report.say(
            "# A rehearsal on the CPU: no figure here is a GPU's" if arguments.cpu else "# GPU tests and benchmark"
        )
        run_stages(Job(arguments, report), arguments.only)
        report.summarise()
        if report.failures:
            report.say(f"FAILED{report.label}: {', '.join(report.failures)}.")
        else:
            report.say("The rehearsal on the CPU passed. No GPU was used." if arguments.cpu else "Every stage passed.")
    print(f"The report is {path}.")
    return 1 if report.failures else 0


if __name__ == "__main__":
    sys.exit(main())
