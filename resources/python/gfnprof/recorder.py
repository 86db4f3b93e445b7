"""The clock around iterations and their phases."""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Callable
from threading import Lock, get_ident
from time import perf_counter_ns
from typing import Any, SupportsFloat

from gfnprof.compiling import CompileWatch
from gfnprof.journal import LOG, Journal, strict

MOST_PHASES = 500
MOST_REMARKS = 20
THE_REST = "[the rest]"
NESTED = "Some iterations began inside another. Only the outer ones are recorded."
OVERLAPPING = "Some iterations began during one of another thread, and are left out. Give each thread a Run of its own."


def stray_phase(name: str) -> str:
    return f"The phase {name!r} is left out where it began outside an iteration, or on another thread than that."


def to_float(value: Any) -> float:
    # A tensor that needs a gradient warns of float(), but not of item().
    return float(value.item() if hasattr(value, "item") else value)


@functools.cache
def phase_key(name: str) -> str:
    return json.dumps(strict(name))


def iteration_line(nanoseconds: int, warmup: bool, values: dict[str, float], phase_ns: dict[str, int]) -> str:
    """Encodes an `iteration` event faster than `json` does. The keys of `phase_ns` come from `phase_key`."""
    line = f'{{"event":"iteration","ms":{nanoseconds}e-6'
    if warmup:
        line += ',"warmup":true'
    for key, number in values.items():
        if math.isfinite(number):
            line += f',"{key}":{number!r}'
        elif key == "loss" and math.isinf(number):
            line += ',"loss_is_infinite":true'
    phases = ",".join([f"{key}:{spent}e-6" for key, spent in phase_ns.items()])
    return f'{line},"phases":{{{phases}}}}}\n'


class PhaseNames:
    """Keeps the names of a run within the limit, which one such as f"step {i}" soon exceeds."""

    def __init__(self, remark: Callable[[str], None]) -> None:
        self._remark = remark
        self._known: set[str] = set()

    def admit(self, name: str) -> str:
        """Gives the name under which the phase is recorded."""
        if len(self._known) < MOST_PHASES:
            self._known.add(name)
        if name in self._known:
            return name
        self._remark(f"It has more than {MOST_PHASES} phase names, the limit. The others are added up as {THE_REST}.")
        return THE_REST


class Phase:
    """Adds the time of its `with` block to the iteration's phase of that name. A phase inside it counts apart."""

    __slots__ = ("_key", "_name", "_recorder", "_scopes")

    def __init__(self, recorder: Recorder, name: str) -> None:
        self._recorder = recorder
        self._name = name
        self._key = phase_key(name)
        self._scopes: list[Any] = []

    def __enter__(self) -> None:
        recorder = self._recorder
        if recorder._thread != get_ident():
            recorder._remark(stray_phase(self._name))
            return
        if recorder._open:
            recorder._lap()
        recorder._open.append(self._key)
        if recorder._scope is not None:
            self._scopes.append(recorder._scope(self._name))
            self._scopes[-1].__enter__()
        if recorder._synchronize is not None:
            recorder._synchronize()
        recorder._lap_start = perf_counter_ns()

    def __exit__(self, *_: object) -> None:
        recorder = self._recorder
        if recorder._thread != get_ident() or self._key not in recorder._open:
            return
        recorder._lap()
        if recorder._open[-1] is self._key:
            recorder._open.pop()
        else:  # Generators and coroutines can leave phases in another order than they entered them.
            recorder._open.remove(self._key)
        if self._scopes:
            self._scopes.pop().__exit__(None, None, None)


class Iteration:
    """Times its `with` block. One that ends in an exception is not recorded, nor one that begins during another."""

    __slots__ = ("_depth", "_lock", "_recorder", "_start")

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._lock = Lock()
        self._depth = 0
        self._start = 0

    def __enter__(self) -> None:
        recorder = self._recorder
        if self._lock.acquire(blocking=False):
            try:
                recorder._before_iteration()
            except BaseException:
                self._lock.release()
                raise
            recorder._thread = get_ident()
            self._start = perf_counter_ns()
        elif recorder._thread == get_ident():
            self._depth += 1
            recorder._remark(NESTED, is_warning=True)
        else:
            recorder._remark(OVERLAPPING, is_warning=True)

    def __exit__(self, error: object, *_: object) -> None:
        recorder = self._recorder
        if recorder._thread != get_ident():
            return
        if self._depth:
            self._depth -= 1
            return
        try:
            if error is None:
                if recorder._open:
                    recorder._lap()
                if recorder._synchronize is not None:
                    recorder._synchronize()
                recorder._after_iteration(perf_counter_ns() - self._start)
        finally:
            recorder._thread = None
            self._lock.release()


class Recorder:
    """Turns a loop into events. All its own work lies between iterations, apart from reading the clock."""

    def __init__(self, journal: Journal, warmup: int, synchronize: Callable[[], None] | None = None) -> None:
        self._journal = journal
        self._warmup = warmup
        self._synchronize = synchronize
        self._prepared: dict[str, Any] = {}
        self._complaints: set[str] = set()
        self._watch = CompileWatch(self._complain)
        self._scope: Callable[[str], Any] | None = None
        self._iteration = Iteration(self)
        self._phases: dict[str, Phase] = {}
        self._phase_names = PhaseNames(self._remark)
        #: The thread whose iteration is under way.
        self._thread: int | None = None
        self._open: list[str] = []
        self._lap_start = 0
        self._phase_ns: dict[str, int] = {}
        self._values: dict[str, Any] = {}
        self._inner_transitions: list[Any] = []
        self._done = 0
        self._total_ns = 0

    def iteration(self) -> Iteration:
        """Use as `with run.iteration():` around each training step."""
        return self._iteration

    def phase(self, name: str) -> Phase:
        """Use as `with run.phase("backward"):` inside an iteration."""
        phase = self._phases.get(name)
        if phase is None:
            kept = self._phase_names.admit(str(name))
            phase = self._phases[kept] = self._phases.get(kept) or Phase(self, kept)
        return phase

    def log(self, *, loss: SupportsFloat | None = None, transitions: SupportsFloat | None = None) -> None:
        """Call inside an iteration. A tensor is read only once the clock has stopped."""
        if self._thread not in (None, get_ident()):
            self._remark("What another thread logged during an iteration is left out.")
            return
        if loss is not None:
            self._values["loss"] = loss
        if transitions is not None and self._iteration._depth:
            self._inner_transitions.append(transitions)
        elif transitions is not None:
            self._values["transitions"] = transitions

    def evaluate(
        self,
        *,
        log_z: SupportsFloat | None = None,
        log_z_true: SupportsFloat | None = None,
        l1: SupportsFloat | None = None,
    ) -> None:
        """Call between iterations, to say how well the model has learned."""
        given = {"log_z": log_z, "log_z_true": log_z_true, "l1": l1}
        numbers = {key: self._number(key, value) for key, value in given.items() if value is not None}
        self._journal.write("evaluation", iteration=self._done, seconds=self._total_ns / 1e9, **numbers)

    def _complain(self, message: str) -> None:
        if message not in self._complaints:
            self._complaints.add(message)
            LOG.warning("gfnprof: %s", message)

    def _remark(self, text: str, is_warning: bool = False) -> None:
        """Complains, and keeps the sentence with the run."""
        if text not in self._complaints and (is_warning or len(self._complaints) < MOST_REMARKS):
            self._journal.write("remark", text=text, warning=is_warning)
            self._complain(text)

    def _number(self, key: str, value: Any) -> float:
        try:
            return to_float(value)
        except (TypeError, ValueError, OverflowError, RuntimeError):
            self._complain(f"{key} is not a single number, and is left out")
            return math.nan

    def _lap(self) -> None:
        if self._synchronize is not None:
            self._synchronize()
        now = perf_counter_ns()
        key = self._open[-1]
        self._phase_ns[key] = self._phase_ns.get(key, 0) + now - self._lap_start
        self._lap_start = now

    def _before_iteration(self) -> None:
        if self._values:
            self._complain("log() was called outside an iteration, and its values are left out")
            self._values.clear()
        self._phase_ns.clear()
        self._open.clear()
        self._inner_transitions.clear()
        # What was compiled between iterations is in the totals, but slowed no iteration.
        self._notice_compilation(inside=False)
        if self._synchronize is not None:
            self._synchronize()

    def _after_iteration(self, nanoseconds: int) -> None:
        logged, self._values = self._values, {}
        values = {key: self._number(key, value) for key, value in logged.items()}
        if self._inner_transitions:
            values.setdefault("transitions", sum(self._number("transitions", part) for part in self._inner_transitions))
        self._journal.write_soon(iteration_line(nanoseconds, self._done < self._warmup, values, self._phase_ns))
        self._done += 1
        self._total_ns += nanoseconds
        self._notice_compilation(inside=True)

    def _notice_compilation(self, inside: bool) -> None:
        news = self._watch.news(timed=inside and self._done > self._warmup)
        if news is None:
            return
        if inside and news["seconds"] > 0:
            self._journal.write("compilation", iteration=self._done, **news)
        totals = self._watch.totals() or {}
        self._journal.write("prepared", **self._prepared, compiled=totals | self._compiled_parts())

    def _compiled_parts(self) -> dict[str, bool]:
        return {}
