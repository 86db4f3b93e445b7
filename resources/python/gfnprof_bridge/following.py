"""Reads a run's journal as it grows, as numbers by step. A step is the number of iterations made."""

import contextlib
import fcntl
import json
import math
import statistics
import struct
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

Event = dict[str, Any]
Point = tuple[int, dict[str, float]]
POLL_SECONDS = 0.5
FLOCK = "hhqqi4x"  # C's struct flock


@dataclass
class Batch:
    points: list[Point]
    summary: dict[str, Any] | None = None
    """Only the last has it."""


def numbers(values: dict[str, Any]) -> dict[str, float]:
    return {key: value for key, value in values.items() if isinstance(value, int | float) and math.isfinite(value)}


def is_evaluation(point: Point) -> bool:
    return any(key.startswith("quality/") for key in point[1])


class Reader:
    def __init__(self, stream: BinaryIO) -> None:
        self.start: Event = {"config": {}, "settings": {}, "machine": {}}
        self.points: list[Point] = []
        self.status: str | None = None
        self._stream = stream
        self._timed: list[float | None] = []

    def read(self) -> None:
        # Asked first, so that a run that ends meanwhile is not taken for dead.
        alive = self._is_being_written()
        while (line := self._stream.readline()).endswith(b"\n"):
            # gfnprof reports a damaged line, and a resume takes back all that follows it.
            with contextlib.suppress(ValueError, KeyError, TypeError):
                self._take(json.loads(line))
        self._stream.seek(-len(line), 1)
        if self.status is None and not alive:
            self.status = "interrupted"

    def summary(self) -> dict[str, Any]:
        timed = [ms for ms in self._timed if ms is not None]
        figures = {"median_ms": statistics.median(timed), "mean_ms": statistics.fmean(timed)} if timed else {}
        return {"status": self.status, **figures}

    def _is_being_written(self) -> bool:
        # Only asks about the lock. Holding it for even a moment could turn a resume away.
        with contextlib.suppress(OSError):
            answer = fcntl.fcntl(self._stream, fcntl.F_GETLK, struct.pack(FLOCK, fcntl.F_WRLCK, 0, 0, 0, 0))
            if struct.unpack(FLOCK, answer)[0] != fcntl.F_UNLCK:
                return True
        return not self.start.get("locked") and Path(self._stream.name).stat().st_mtime > time.time() - 60

    def _take(self, event: Event) -> None:
        kind = event["event"]
        if kind in ("started", "described", "resumed"):
            for part in ("config", "settings", "machine"):
                self.start[part] |= event.get(part) or {}
            self.start["locked"] = event.get("locked", self.start.get("locked"))
            self.start.setdefault("started", event.get("started"))
        if kind == "iteration":
            self._timed.append(None if event.get("warmup") else event["ms"])
            prefix = "warmup" if event.get("warmup") else "timed"
            values = {f"{prefix}/{name}_ms": ms for name, ms in (event.get("phases") or {}).items()}
            values |= {f"{prefix}/ms": event["ms"], "loss": event.get("loss"), "transitions": event.get("transitions")}
            self.points.append((len(self._timed), numbers(values)))
        elif kind == "profiled_iterations":
            self._timed += [None] * event["count"]
        elif kind == "evaluation":
            values = {f"quality/{name}": event.get(name) for name in ("log_z", "log_z_true", "l1")}
            if known := numbers(values):
                self.points.append((event.get("iteration", 0), known))
        elif kind == "resumed":
            kept = event["iteration"]
            del self._timed[kept:]
            self.points = [point for point in self.points if point[0] < kept + (not is_evaluation(point))]
            self.status = None
        elif kind == "finished":
            self.status = event["status"]


def batches_of(reader: Reader, stream: BinaryIO) -> Iterator[Batch]:
    with stream:
        while True:
            # An imported run has its evaluations after all its iterations.
            points, reader.points = sorted(reader.points, key=lambda point: point[0]), []
            if reader.status is not None:
                yield Batch(points, reader.summary())
                return
            yield Batch(points)
            time.sleep(POLL_SECONDS)
            reader.read()


def follow(journal: Path) -> tuple[Event, Iterator[Batch]]:
    """The run's `started`, `config`, `settings` and `machine`, and its numbers until it has ended."""
    stream = journal.open("rb")
    reader = Reader(stream)
    reader.read()
    return reader.start, batches_of(reader, stream)
