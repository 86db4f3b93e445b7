"""send_runs.py TRACKER FOLDER...: the child process that sends runs to a tracker, with its settings on stdin.

On file descriptor 3 it says "sent WHERE" after each run, "hopeless WHY" if another try cannot help, and "alive".
"""

import contextlib
import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from gfnprof_bridge.following import follow
from gfnprof_bridge.trackers import TRACKERS

REPORTS = 3
# Finishing uploads all that is still queued, which takes minutes once the service throttles.
FINISH_SECONDS = 3600


def report(line: str) -> None:
    os.write(REPORTS, line.replace("\n", " ").encode(errors="replace") + b"\n")


@contextlib.contextmanager
def alive_for(seconds: float, period: float) -> Iterator[None]:
    """Says so for a call that cannot."""
    has_ended = threading.Event()
    deadline = time.monotonic() + seconds

    def beat() -> None:
        while not has_ended.wait(period) and time.monotonic() < deadline:
            report("alive")

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        has_ended.set()


def main() -> None:
    os.set_inheritable(REPORTS, False)
    # Only processor time that training does not want. The tracker's own processes inherit this.
    with contextlib.suppress(OSError):
        os.nice(19)
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    settings = json.loads(sys.stdin.readline())["settings"]
    for folder in map(Path, sys.argv[2:]):
        start, batches = follow(folder / "events.jsonl")
        try:
            tracker = TRACKERS[sys.argv[1]](folder, start, settings)
        except ModuleNotFoundError as error:
            report(f"hopeless {sys.executable} has no module {error.name}. Install it there, or name another --python")
            return
        for batch in batches:
            tracker.log(batch, lambda: report("alive"))
            report("alive")
            if batch.summary is not None:
                with alive_for(FINISH_SECONDS, settings["tracker_timeout"] / 4):
                    report(f"sent {tracker.finish(batch.summary)}")


if __name__ == "__main__":
    main()
