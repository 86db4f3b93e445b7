"""A run's journal in the library, which shows readers that its writer lives."""

from __future__ import annotations

import contextlib
import os
import secrets
import struct
import sys
import threading
import weakref
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from gfnprof.journal import LOG, Journal

HEARTBEAT_SECONDS = 10
FLAGS = os.O_RDWR | os.O_APPEND | getattr(os, "O_BINARY", 0)
FLOCK = "hhqqi4x"  # C's struct flock

open_files: weakref.WeakSet[RunFile] = weakref.WeakSet()


def default_library() -> Path:
    if chosen := os.environ.get("GFNPROF_LIBRARY"):
        return Path(chosen)
    data = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (data if data.is_absolute() else Path.home() / ".local/share") / "gfnprof/library"


def timestamp() -> str:
    return f"{datetime.now(timezone.utc):%Y-%m-%dT%H:%M:%S.%f}Z"


def lock(descriptor: int) -> bool:
    """The system drops the lock however the process ends, which tells a reader that the run was interrupted."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        # The lock of `lockf` would go as soon as the script closed any descriptor of the file, as a copy of it does.
        fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, struct.pack(FLOCK, fcntl.F_WRLCK, 0, 0, 0, 0))
    except (OSError, AttributeError):
        return False
    return True


def leave_files_to_parent() -> None:
    """A forked worker would hold their locks after its parent's death."""
    for file in list(open_files):
        descriptor, file._descriptor = file._descriptor, None
        if descriptor is not None:
            os.close(descriptor)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=leave_files_to_parent)


class RunFile(Journal):
    """Adds a run to the library. If that is impossible, it has no folder and drops everything."""

    def __init__(self, library: str | os.PathLike[str] | None, **started: Any) -> None:
        super().__init__(None)
        self.folder: Path | None = None
        self._closed = threading.Event()
        try:
            parent = Path(library).expanduser() if library is not None else default_library()
            folder = parent.absolute() / f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
            folder.mkdir(parents=True)
            self._path = folder / "events.jsonl"
            signs_of_life = self._open(os.O_CREAT | os.O_EXCL)
        except (OSError, RuntimeError, ValueError) as error:
            LOG.warning("gfnprof cannot record this run, and training goes on: %s", error)
            return
        self.folder = folder
        self._started = {"format": "gfnprof-events", "version": 1, "id": folder.name, "started": timestamp(), **started}
        self.write("started", **self._started, **signs_of_life)

    def exists(self) -> bool:
        return self.folder is not None and os.path.exists(self._path)  # noqa: PTH110  # This one never raises.

    def reopen(self, iterations: int) -> None:
        """Goes on with a run that has finished, and tells open windows to read it again."""
        if self.folder is None or self._has_failed or os.getpid() != self._owner:
            return
        try:
            if self.exists():
                self.write("resumed", iteration=iterations, started=timestamp(), continues=True, **self._open())
            else:
                self.folder.mkdir(parents=True, exist_ok=True)
                self.write("started", **self._started, **self._open(os.O_CREAT | os.O_EXCL))
                self.write("remark", text=f"Its first {iterations:,} iterations were deleted with its folder.")
            notices = self.folder.parent / ".notices"
            notices.mkdir(exist_ok=True)
            (notices / f"{secrets.token_hex(6)}-{self.folder.name}").touch()
        except OSError as error:
            self._fail(error)

    def restore_if_deleted(self) -> None:
        """The open file can still be read after its folder has gone."""
        old = self._descriptor
        try:
            if old is None or self._path.exists():
                return
            LOG.warning("gfnprof: The folder of this run was deleted while it ran. Writing the run again.")
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._open(os.O_CREAT | os.O_EXCL)
            with os.fdopen(old, "rb") as earlier:
                earlier.seek(0)
                for line in earlier:
                    self._send(line)
        except OSError as error:
            self._fail(error)

    def close(self) -> None:
        self._closed.set()
        super().close()

    def _open(self, flags: int = 0) -> dict[str, bool]:
        self._descriptor = os.open(self._path, FLAGS | flags, 0o666)
        open_files.add(self)
        self._closed.set()
        self._closed = threading.Event()
        with contextlib.suppress(RuntimeError):  # No more threads can be started.
            threading.Thread(target=self._beat, args=(self._closed,), name="gfnprof", daemon=True).start()
        return {"locked": lock(self._descriptor), "heartbeat": True}

    def _beat(self, closed: threading.Event) -> None:
        """Other hosts may not see the lock, so the file's time shows that a long iteration is not the end."""
        while not closed.wait(HEARTBEAT_SECONDS):
            with contextlib.suppress(OSError):
                os.utime(self._path)
