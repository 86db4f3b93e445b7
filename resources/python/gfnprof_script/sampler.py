"""A thread that looks at where the script is.

A signal's handler would run only after `a @ b` has returned, at some later line. This thread gets the interpreter while
such a call runs, and so sees its own line.
"""

from __future__ import annotations

import itertools
import operator
import random
import sys
import threading
from collections.abc import Callable

from gfnprof_script.clock import Clock
from gfnprof_script.garbage import CollectionPause, later, without_collection
from gfnprof_script.own_code import Stack, stack_from

# Timed iterations are sampled only often enough to name what makes a slow one slow.
SPARSE_SECONDS = 0.05
# A sample costs the script up to 0.15 ms, most of it for handing the interpreter over and back.
DENSE_SECONDS = 0.005
# Python code keeps the interpreter for 5 ms by default, which would give its time to the next torch call.
DENSE_SWITCH_SECONDS = 0.00005


def stack_of_thread(thread: int) -> Stack:
    """Reads all frames within one call of `list`, which runs no Python code, so that the thread cannot move meanwhile.

    Up to Python 3.11, making a frame's object may start a collection. Its finalizers hand the interpreter over, which
    deadlocks `_current_frames` (CPython's issue gh-106883) or leaves the object pointing at a call that has returned.
    """
    innermost = map(operator.methodcaller("get", thread), later(sys._current_frames))
    frames = itertools.takewhile(
        bool, itertools.accumulate(itertools.chain(innermost, itertools.repeat("f_back")), getattr)
    )
    places = map(operator.attrgetter("f_code", "f_lineno"), frames)
    return stack_from(list(without_collection(places)))


class Sampler(threading.Thread):
    """`on_sample` is called on this thread.

    A call that keeps the interpreter delays a sample until it returns. Counting on from there would put the samples
    into step with the loop, so they keep to a schedule of their own, and a late one weighs all that have fallen due.
    """

    def __init__(self, clock: Clock, on_sample: Callable[[Stack], None]) -> None:
        super().__init__(name="gfnprof sampler", daemon=True)
        self._clock = clock
        self._on_sample = on_sample
        self._seconds: float | None = SPARSE_SECONDS
        self._usual_switch_seconds = sys.getswitchinterval()
        # A fixed pace could fall into step with the loop too. The script's own generator is left alone.
        self._jitter = random.Random(0)
        self._schedule_after(0)
        self._alarm = threading.Lock()
        self._alarm.acquire()
        self._pause = CollectionPause()

    def sample_every(self, seconds: float | None) -> None:
        """Call this while the clock stands still. None takes no samples."""
        if seconds == self._seconds:
            return
        self._seconds = seconds
        self._schedule_after(self._clock.running_ns())
        sys.setswitchinterval(DENSE_SWITCH_SECONDS if seconds == DENSE_SECONDS else self._usual_switch_seconds)
        if self._alarm.locked():
            self._alarm.release()

    def run(self) -> None:
        try:
            self._sample_forever()
        finally:
            self._pause.end()

    def _sample_forever(self) -> None:
        clock = self._clock
        while True:
            seconds = self._seconds
            if seconds is not None and clock.is_running:
                seconds = max(0, self._due_ns - clock.running_ns()) / 1e9
            was_woken = self._pause.wait_for(self._alarm, -1 if seconds is None else seconds)
            if was_woken or self._seconds is None or not clock.is_running or clock.thread is None:
                continue
            now, samples, weight = clock.running_ns(), clock.samples, 0
            while self._due_ns <= now:
                weight += self._gap_ns
                self._schedule_after(self._due_ns)
            if weight > 0:
                stack = stack_of_thread(clock.thread)
                samples.append((weight, stack))
                self._on_sample(stack)

    def _schedule_after(self, moment_ns: int) -> None:
        self._gap_ns = round(1e9 * (self._seconds or SPARSE_SECONDS) * self._jitter.uniform(0.75, 1.25))
        self._due_ns = moment_ns + self._gap_ns
