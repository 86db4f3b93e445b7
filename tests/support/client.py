"""Recording with the Python client, in this process or in a script."""

import subprocess
import sys
from pathlib import Path

import gfnprof as client

PACKAGE = Path(client.__file__).parents[1]


def record(gfnprof, *name, **options):
    return client.Run(*name, library=gfnprof.library, **options)


def read(gfnprof, run):
    return gfnprof.runs(f"export {run.id}")[0]


def interpret(gfnprof, *words, stdin=None):
    environment = gfnprof.env | {"PYTHONPATH": str(PACKAGE)}
    command = [sys.executable, *words]
    return subprocess.run(
        command, cwd=gfnprof.home, env=environment, input=stdin, capture_output=True, text=True, check=False
    )


def python(gfnprof, code, *flags):
    (gfnprof.home / "train.py").write_text("import gfnprof, os, sys\n" + code)
    return interpret(gfnprof, *flags, "train.py")
