"""The launcher's line to gfnprof: commands in, events out."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
import threading
import time
from typing import Any, NoReturn

from gfnprof.gpus import HISTORY
from gfnprof.journal import Journal
from gfnprof.machine import peak_rss_mb

EVENTS = 3
LATE_SECONDS = 0.5


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError, AttributeError):
            stream.flush()


class Channel(Journal):
    """Takes stdin for itself. The script gets an empty one, so `input()` fails and does not wait."""

    def __init__(self) -> None:
        os.set_inheritable(EVENTS, False)
        super().__init__(EVENTS)
        self._commands = os.fdopen(os.dup(0), "rb")
        empty = os.open(os.devnull, os.O_RDONLY)
        os.dup2(empty, 0)
        os.close(empty)
        self._said: set[str] = set()
        self._writing = threading.Lock()

    def read(self) -> dict[str, Any]:
        """Gives the next command. Without one, the process ends where it is, so the script saves nothing more."""
        line = self._commands.readline()
        if not line:
            os._exit(0)
        order: dict[str, Any] = json.loads(line)
        return order

    def reply(self, script_has_ended: bool = False) -> None:
        # A handler of the script's own would take gfnprof's SIGTERM for a reason to save its model.
        with contextlib.suppress(ValueError):  # Only the main thread may set it.
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        flush_output()
        self.write("done", peak_rss_mb=peak_rss_mb(), peak_gpu_mb=HISTORY.peak_mb(), ended=script_has_ended)

    def send_late_lines(self) -> None:
        """Is for another thread. A script that hangs would otherwise keep its last iterations to itself."""
        if self._lines and time.monotonic() > self._due + LATE_SECONDS:
            self._flush()

    def remark(self, text: str, is_warning: bool = False) -> None:
        """Keeps a sentence with the run, once."""
        if text not in self._said:
            self._said.add(text)
            self.write("remark", text=text, warning=is_warning)

    def end(self, status: str, reason: str) -> NoReturn:
        """Raises nothing, since the script could catch it."""
        flush_output()
        self.write("finished", status=status, reason=reason)
        os._exit(0)

    def _flush(self) -> None:
        with self._writing:
            super()._flush()
