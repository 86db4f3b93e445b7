"""The commands that gfnprof gives an open session, whichever library trains."""

import json
import math
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gfnprof.journal import Journal
from gfnprof.recorder import Recorder

# A cold start costs about a millisecond, which counts for little in a turn of this length.
LONG_TURN_SECONDS = 0.08

# NumPy arrays by name.
State = dict[str, Any]


class CommandedSession(Recorder):
    primes_turns = False
    _seconds_each = math.inf

    def advance(self, first: int, count: int, warmup: bool) -> None:
        self._done, self._warmup = first, first + count if warmup else 0
        if self.primes_turns and not warmup and count * self._seconds_each < LONG_TURN_SECONDS:
            self.prime(first)
        start = time.perf_counter()
        for _ in range(count):
            self.iterate()
        self._seconds_each = (time.perf_counter() - start) / count

    def report_quality(self, iteration: int, seconds: float) -> None:
        if (log_z := self.log_z()) is not None:
            self._journal.write("evaluation", iteration=iteration, seconds=seconds, log_z=log_z)

    def iterate(self) -> None:
        raise NotImplementedError

    def prime(self, first: int) -> None:
        """Refills the caches before a turn, and changes nothing that is saved."""
        raise NotImplementedError

    def log_z(self) -> float | None:
        raise NotImplementedError

    def peaks(self) -> dict[str, float | None]:
        raise NotImplementedError

    def state(self) -> State:
        raise NotImplementedError

    def restore(self, state: State) -> None:
        raise NotImplementedError


def write_state(path: Path, state: State) -> list[dict[str, Any]]:
    """Writes bare float32 numbers, and returns their names and shapes. gfnprof does the rest."""
    path.parent.mkdir(parents=True, exist_ok=True)  # It may have been deleted meanwhile.
    with path.open("wb") as file:
        file.writelines(array.astype(np.float32, copy=False).tobytes() for array in state.values())
    return [{"name": name, "shape": list(array.shape)} for name, array in state.items()]


def take_state(path: Path, arrays: list[dict[str, Any]]) -> State:
    ends = np.cumsum([math.prod(array["shape"]) for array in arrays])
    parts = np.split(np.fromfile(path, np.float32), ends[:-1])
    path.unlink()
    return {array["name"]: part.reshape(array["shape"]) for array, part in zip(arrays, parts, strict=True)}


def obey(session: CommandedSession, profile: Callable[[], None], folder: Path, journal: Journal) -> None:
    """Answers `open`, and then the commands on stdin until it ends."""
    # A signal, such as a cluster sends, stops the training. gfnprof then asks for a last checkpoint.
    signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _frame: signals.append(number))
    journal.write("done", **session.peaks(), primes_turns=session.primes_turns)
    for order in map(json.loads, sys.stdin):
        command, arrays = order["command"], None
        match command:
            case "advance" | "profile" if signals:
                journal.write("finished", status="stopped")
                continue
            case "advance":
                session.advance(order["first"], order["count"], order["warmup"])
            case "evaluate":
                session.report_quality(order["iteration"], order["seconds"])
            case "save":
                arrays = write_state(folder / "state.tmp", session.state())
            case "restore":
                session.restore(take_state(folder / "state.tmp", order["arrays"]))
            case "profile":
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                profile()
        journal.write("done", **session.peaks(), arrays=arrays)
