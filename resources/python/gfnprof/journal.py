"""Events as lines of JSON."""

from __future__ import annotations

import contextlib
import json
import logging
import math
import os
import time
from typing import Any

LOG = logging.getLogger("gfnprof")
FLUSH_SECONDS = 0.05


def strict(value: Any) -> Any:
    """JSON has no NaN, no infinity, and no use for half a surrogate pair, which a file name can hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {strict(key): strict(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [strict(entry) for entry in value]
    return value


class Journal:
    """Appends lines to a file descriptor. After a failure it warns once and drops the rest."""

    def __init__(self, descriptor: int | None) -> None:
        self._descriptor = descriptor
        self._owner = os.getpid()
        self._lines: list[str] = []
        self._due = 0.0
        self._has_failed = False

    def write(self, event: str, **fields: Any) -> None:
        self._lines.append(json.dumps(strict({"event": event, **fields}), separators=(",", ":")) + "\n")
        self._flush()

    def write_soon(self, line: str) -> None:
        """For a line that is encoded already. Those of a fast loop share a system call."""
        self._lines.append(line)
        if time.monotonic() >= self._due:
            self._flush()

    def close(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            for finish in (os.fsync, os.close):
                with contextlib.suppress(OSError):
                    finish(descriptor)

    def _flush(self) -> None:
        lines = self._lines[:]  # Another thread may be adding one.
        del self._lines[: len(lines)]
        data = "".join(lines).encode()
        self._due = time.monotonic() + FLUSH_SECONDS
        try:
            self._send(data)
        except OSError as error:
            self._fail(error)

    def _send(self, data: bytes) -> None:
        # A forked worker has a copy of this object, but the run is not its own.
        while data and self._descriptor is not None and os.getpid() == self._owner:
            data = data[os.write(self._descriptor, data) :]

    def _fail(self, error: OSError) -> None:
        LOG.warning("gfnprof stops recording, and training goes on: %s", error)
        self._has_failed = True
        self.close()
