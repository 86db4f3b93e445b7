import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest


def refuse_constant(name):
    raise ValueError(f"{name} is not strict JSON")


class Program:
    """gfnprof with a home folder of its own and no display."""

    def __init__(self, path, home):
        self.path = path
        self.home = home
        self.prefix = []
        self.library = home / ".local/share/gfnprof/library"
        hidden = ("XDG_", "GFNPROF_", "DISPLAY", "WAYLAND_", "QT_", "WANDB_", "SLURM_", "SBATCH_")
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(hidden)} | {"HOME": str(home)}
        self.env["WANDB_MODE"] = "offline"

    def start(self, arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [*self.prefix, self.path, *shlex.split(arguments)]
        return subprocess.Popen(command, env=self.env, cwd=self.home, text=True, **pipes)

    def call(self, arguments, status=0, **options):
        with self.start(arguments, **options) as process:
            out, errors = process.communicate()
        assert process.returncode == status, errors
        return out, errors

    def runs(self, arguments, status=0, **options):
        out, _ = self.call(arguments + " --json -", status, **options)
        return json.loads(out, parse_constant=refuse_constant)["runs"]

    def events(self, run_id):
        """The whole lines of a run's journal, which may not be there yet."""
        journal = self.library / run_id / "events.jsonl"
        return [json.loads(line) for line in journal.read_bytes().split(b"\n")[:-1]] if journal.exists() else []


@pytest.fixture
def gfnprof(build, tmp_path):
    return Program(build / "gfnprof", tmp_path)


@pytest.fixture(scope="session")
def gfnx_python():
    """`./dev test` makes it beside the environment that runs the tests."""
    python = Path(os.environ.get("GFNPROF_GFNX_PYTHON", f"{sys.prefix}-gfnx/bin/python"))
    if not python.exists():
        pytest.skip("GFNPROF_GFNX_PYTHON does not name a Python with gfnx")
    return python


@pytest.fixture
def published():
    if "GFNPROF_TRACES" not in os.environ:
        pytest.skip("GFNPROF_TRACES does not name a folder with the published traces")
    return Path(os.environ["GFNPROF_TRACES"])


@pytest.fixture
def clock(monkeypatch):
    """The client's clock, which moves only when it is told to, in ms."""
    now = [0]
    monkeypatch.setattr("gfnprof.recorder.perf_counter_ns", lambda: now[0])
    return lambda ms: now.__setitem__(0, now[0] + round(ms * 1e6))
