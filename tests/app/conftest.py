import json
import os
import shlex
import subprocess

import pytest


def refuse_constant(name):
    raise ValueError(f"{name} is not strict JSON")


class Program:
    """gfnprof with a home folder of its own and no display."""

    def __init__(self, path, home):
        self.path = path
        self.home = home
        self.library = home / ".local/share/gfnprof/library"
        hidden = ("XDG_", "GFNPROF_", "DISPLAY", "WAYLAND_", "QT_")
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(hidden)} | {"HOME": str(home)}

    def start(self, arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen([self.path, *shlex.split(arguments)], env=self.env, cwd=self.home, text=True, **pipes)

    def call(self, arguments, status=0, **options):
        with self.start(arguments, **options) as process:
            out, errors = process.communicate()
        assert process.returncode == status, errors
        return out, errors

    def runs(self, arguments, status=0, **options):
        out, _ = self.call(arguments + " --json -", status, **options)
        return json.loads(out, parse_constant=refuse_constant)["runs"]


@pytest.fixture
def gfnprof(build, tmp_path):
    return Program(build / "gfnprof", tmp_path)
