"""The life of a backend's child process. It reads commands from stdin, and writes events to descriptor 3."""

import faulthandler
import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gfnprof.journal import Journal

EVENTS = 3


def cause_of(error: BaseException, other_python: str) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"{sys.executable} has no module {error.name}. Install it there, or {other_python}"
    # The rest of a compiler's message is in the stderr that the run keeps.
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return f"{type(error).__name__}: {' '.join(lines[:2])}"[:500]


def next_command() -> Any:
    if not (line := sys.stdin.readline()):
        os._exit(0)
    return json.loads(line)


def run_child(module: str, set_variables: Callable[[dict[str, Any]], None], other_python: str) -> None:
    """Has the module's `serve` run the case. `other_python` says how to get one that has the backend's libraries."""
    os.set_inheritable(EVENTS, False)
    journal = Journal(EVENTS)
    case = next_command()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    faulthandler.enable()
    set_variables(case["config"])
    try:
        try:
            serve = importlib.import_module(module).serve
        finally:
            if case["command"] == "load":  # A failure is reported in answer to `open`.
                journal.write("done")
                case = next_command()
        serve(case["config"], case["settings"], bool(case["group"]), Path(sys.argv[1]), journal)
    except Exception as error:
        traceback.print_exc()
        sys.stderr.flush()
        journal.write("finished", status="failed", reason=cause_of(error, other_python))
    os._exit(0)  # Taking the libraries down in order would hold up the next case.
