"""Stands in for `gfnprof.Run` in a script that has one, so that its iterations are recorded once."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, ClassVar

from gfnprof_script.session import Session


class MarkedRun:
    """Its arguments have no effect, since the case's options say how the script is timed and profiled."""

    session: ClassVar[Session]
    id = None

    def __init__(self, *_name: Any, **_arguments: Any) -> None:
        self._counts = self.session.take_marks()

    def __enter__(self) -> MarkedRun:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def finish(self, error: BaseException | None = None) -> None:
        pass

    @contextlib.contextmanager
    def iteration(self) -> Iterator[None]:
        if self._counts:
            self.session.begin_marked_iteration()
        yield
        if self._counts:
            self.session.end_marked_iteration()

    @contextlib.contextmanager
    def phase(self, name: str) -> Iterator[None]:
        clock = self.session.clock
        outer = clock.switch(str(name) if self._counts else clock.phase)
        try:
            with clock.scope(str(name)) if clock.scope is not None else contextlib.nullcontext():
                yield
        finally:
            clock.switch(outer)

    def log(self, *, loss: Any = None, transitions: Any = None) -> None:
        clock = self.session.clock
        given = {key: value for key, value in {"loss": loss, "transitions": transitions}.items() if value is not None}
        if self._counts:
            clock.values = list((dict(clock.values) | given).items())

    def evaluate(self, *, log_z: Any = None, log_z_true: Any = None, l1: Any = None) -> None:
        self.session.evaluate({"log_z": log_z, "log_z_true": log_z_true, "l1": l1})
