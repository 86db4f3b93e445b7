"""Stands in for `gfnprof.Run` in a script that has one, so that its iterations are recorded once."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, ClassVar

from gfnprof.recorder import MOST_REMARKS, NESTED, OVERLAPPING, PhaseNames, stray_phase
from gfnprof_script.session import Session


class MarkedRun:
    """Its arguments have no effect, since the case's options say how the script is timed and profiled."""

    session: ClassVar[Session]
    id = None

    def __init__(self, *_name: Any, **_arguments: Any) -> None:
        self._counts = self.session.take_marks()
        self._names = PhaseNames(self.session.remark)
        self._strays: set[str] = set()
        self._lock = threading.Lock()
        self._depth = 0
        #: The thread whose iteration is under way.
        self._thread: int | None = None

    def __deepcopy__(self, _memo: object) -> MarkedRun:
        return self

    def __enter__(self) -> MarkedRun:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def finish(self, error: BaseException | None = None) -> None:
        pass

    @contextlib.contextmanager
    def iteration(self) -> Iterator[None]:
        if not self._counts:
            yield
        elif not self._lock.acquire(blocking=False):
            is_nested = self._thread == threading.get_ident()
            self.session.remark(NESTED if is_nested else OVERLAPPING, is_warning=True)
            self._depth += is_nested
            try:
                yield
            finally:
                self._depth -= is_nested
        else:
            try:
                self._thread = threading.get_ident()
                self.session.begin_marked_iteration()
                yield
                self.session.end_marked_iteration()
            finally:
                self._thread = None
                self._lock.release()

    @contextlib.contextmanager
    def phase(self, name: str) -> Iterator[None]:
        clock = self.session.clock
        counts = self._thread == threading.get_ident()
        if self._counts and not counts and len(self._strays) < MOST_REMARKS:
            self._strays.add(str(name))
            self.session.remark(stray_phase(str(name)))
        outer = clock.switch(self._names.admit(str(name))) if counts else None
        try:
            with clock.scope(str(name)) if clock.scope is not None else contextlib.nullcontext():
                yield
        finally:
            if outer is not None:
                clock.switch(outer)

    def log(self, *, loss: Any = None, transitions: Any = None) -> None:
        clock = self.session.clock
        given = {key: value for key, value in {"loss": loss, "transitions": transitions}.items() if value is not None}
        if self._thread != threading.get_ident():
            return
        if self._depth and "transitions" in given:  # Those of inner iterations add up.
            clock.values.append(("transitions", given.pop("transitions")))
        clock.values = [entry for entry in clock.values if entry[0] not in given] + list(given.items())

    def evaluate(self, *, log_z: Any = None, log_z_true: Any = None, l1: Any = None) -> None:
        self.session.evaluate({"log_z": log_z, "log_z_true": log_z_true, "l1": l1})
