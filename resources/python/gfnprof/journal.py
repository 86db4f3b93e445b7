"""Events as lines of JSON, and the files that hold them."""

from __future__ import annotations

import contextlib
import json
import logging
import math
import os
import secrets
import sys
import time
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

LOG = logging.getLogger("gfnprof")
FLUSH_SECONDS = 0.05


def default_library() -> Path:
    if chosen := os.environ.get("GFNPROF_LIBRARY"):
        return Path(chosen)
    data = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (data if data.is_absolute() else Path.home() / ".local/share") / "gfnprof/library"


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
        # A forked worker has a copy of this object, but the run is not its own.
        if self._descriptor is None or os.getpid() != self._owner:
            return
        try:
            while data:
                data = data[os.write(self._descriptor, data) :]
        except OSError as error:
            LOG.warning("gfnprof stops recording, and training goes on: %s", error)
            self.close()


def lock(descriptor: int) -> bool:
    """The system drops the lock however the process ends, which tells a reader that the run was interrupted."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def begin(library: str | os.PathLike[str] | None, **started: Any) -> tuple[Journal, Path | None]:
    """Adds a run to the library. Gives no folder, and a journal that drops everything, if that is impossible."""
    now = datetime.now(timezone.utc)
    try:
        parent = Path(library).expanduser() if library is not None else default_library()
        folder = parent.absolute() / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        folder.mkdir(parents=True)
        descriptor = os.open(folder / "events.jsonl", os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o666)
    except (OSError, RuntimeError, ValueError) as error:
        LOG.warning("gfnprof cannot record this run, and training goes on: %s", error)
        return Journal(None), None
    journal = Journal(descriptor)
    identity = {"id": folder.name, "started": f"{now:%Y-%m-%dT%H:%M:%S.%f}Z", "locked": lock(descriptor)}
    journal.write("started", format="gfnprof-events", version=1, **identity, **started)
    return journal, folder
