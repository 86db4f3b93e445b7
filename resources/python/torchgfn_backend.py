"""The child process of the torchgfn backend. It reads commands from stdin, and writes events to descriptor 3."""

import faulthandler
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from gfnprof.journal import Journal

EVENTS = 3


def cause_of(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return (
            f"{sys.executable} has no module {error.name}. Install it there, or leave out --python and use the "
            "environment that `gfnprof setup-python` makes"
        )
    # The rest of a compiler's message is in the stderr that the run keeps.
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return f"{type(error).__name__}: {' '.join(lines[:2])}"[:500]


def next_command() -> Any:
    if not (line := sys.stdin.readline()):
        os._exit(0)
    return json.loads(line)


def main() -> None:
    os.set_inheritable(EVENTS, False)
    journal = Journal(EVENTS)
    case = next_command()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    faulthandler.enable()
    if case["config"].get("compile_cache") is False:  # The caches then go to this case's own temporary folder.
        for variable in ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
            os.environ.pop(variable, None)
    try:
        try:
            from gfnprof_bridge.session import serve
        finally:
            if case["command"] == "load":  # A failure is reported in answer to `open`.
                journal.write("done")
                case = next_command()
        serve(case["config"], case["settings"], bool(case["group"]), Path(sys.argv[1]), journal)
    except Exception as error:
        traceback.print_exc()
        sys.stderr.flush()
        journal.write("finished", status="failed", reason=cause_of(error))
    os._exit(0)  # Taking torch down in order would hold up the next case.


if __name__ == "__main__":
    main()
