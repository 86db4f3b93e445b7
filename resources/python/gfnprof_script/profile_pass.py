"""The pass after the timed iterations: torch's profiler on its schedule, and then samples of the stack.

On a GPU the samples come first, since the profiler slows all that follows it.
"""

from __future__ import annotations

import contextlib
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gfnprof_script.channel import Channel
from gfnprof_script.clock import Clock, Stretch
from gfnprof_script.code_profile import CodeProfile
from gfnprof_script.sampler import DENSE_SECONDS, Sampler

if TYPE_CHECKING:
    from gfnprof.profiling import Capture

# A recorded step takes about this many times as long, with the saving of its trace.
PROFILER_SLOWDOWN = 3
# As many iterations are sampled as were timed. If they give too few samples, up to five times as many are.
ENOUGH_SAMPLES = 1000
MOST_LENGTHS = 5


class ProfilePass:
    """`seconds` is the time that it has, and `seconds_each` what an iteration takes."""

    def __init__(
        self, case: dict[str, Any], seconds: float | None, seconds_each: float, clock: Clock, sampler: Sampler
    ) -> None:
        self._settings = dict(case["settings"])
        self._wanted = case["config"]["n_iterations"]
        self._seconds = math.inf if seconds is None else seconds
        self._seconds_each = seconds_each
        self._deadline = time.monotonic() + self._seconds
        self._clock = clock
        self._sampler = sampler
        self._capture: Capture | None = None
        self._steps_left = 0
        self._waits_for_samples = self._has_profiled_gpu = False
        #: Whether the iteration under way has its usual speed.
        self.is_sampled = False
        # The steps that the profiler lets pass are sampled too, in case the script ends soon.
        self._early = CodeProfile()
        self._late = CodeProfile()
        self.has_trace = False

    def begin(self, folder: Path, channel: Channel, is_fresh_start: bool) -> None:
        self._folder, self._channel = folder, channel
        self._is_on_gpu = self._clock.synchronize is not None
        # The steps of a fresh start count from the seed, so nothing may come before them.
        self._waits_for_samples = self._is_on_gpu and not is_fresh_start
        if not self._waits_for_samples:
            self._open_profiler()
        self._begin_step()

    def take(self, iteration: Stretch) -> bool:
        """Says whether the pass is over."""
        if self.is_sampled:
            (self._late if self._capture is None else self._early).add(iteration)
        self._try_profiler(lambda capture: capture.end_step())
        self._steps_left -= 1
        if self._steps_left == 0:
            self._close_profiler()
        seconds_left = self._deadline - time.monotonic() - self._seconds_each
        lengths = 1 if self._late.samples >= ENOUGH_SAMPLES else MOST_LENGTHS
        has_samples = self._late.iterations >= lengths * self._wanted
        if self._waits_for_samples and (has_samples or seconds_left < self._seconds / 2):
            self._waits_for_samples = False
            self._open_profiler()
        if seconds_left < 0 or (self._capture is None and (has_samples or self._has_profiled_gpu)):
            return True
        self._begin_step()
        return False

    def finish(self) -> CodeProfile:
        self._close_profiler()
        self._sampler.sample_every(None)
        return max(self._late, self._early, key=lambda profile: profile.iterations)

    def _open_profiler(self) -> None:
        if "torch" in sys.modules:
            from gfnprof import profiling

            if self._fit_schedule(profiling.steps_of(self._settings)):
                self._capture = profiling.capture_for(self._settings, self._is_on_gpu, self._folder, self._channel)
                self._steps_left = profiling.steps_of(self._settings)

    def _fit_schedule(self, steps: int) -> bool:
        """The profiler gets at most half of the time. Says whether that is enough for any step."""
        affordable = self._seconds / 2 / (PROFILER_SLOWDOWN * self._seconds_each)
        if affordable >= steps:
            return True
        active = min(int(affordable) - 1, self._settings["profile_active_steps"])
        for name, count in {"skip_first": 0, "wait": 0, "warmup": 1, "active": active, "repeat": 1}.items():
            self._settings[f"profile_{name}_steps"] = count
        outcome = "its schedule was shortened" if active > 0 else "only the stack was sampled"
        self._channel.remark(f"--max-seconds left too little time for torch's profiler, so {outcome}.")
        return active > 0

    def _begin_step(self) -> None:
        is_slowed = bool(self._try_profiler(lambda capture: capture.begin_step()))
        self._has_profiled_gpu |= is_slowed and self._is_on_gpu
        self.is_sampled = not is_slowed and not self._has_profiled_gpu
        self._clock.scope = sys.modules["torch"].profiler.record_function if is_slowed else None
        self._sampler.sample_every(DENSE_SECONDS if self.is_sampled else None)

    def _close_profiler(self) -> None:
        self._try_profiler(lambda capture: capture.abandon())
        self._capture = self._clock.scope = None
        if self.has_trace:
            sys.modules["gfnprof.profiling"].tidy_heap()

    def _try_profiler(self, action: Callable[[Capture], object]) -> object:
        capture = self._capture
        if capture is None:
            return None
        try:
            return action(capture)
        except Exception as error:
            self._capture = None
            self._channel.remark(f"torch's profiler failed, so operators are missing from the profile: {error!r}")
            with contextlib.suppress(Exception):
                capture.close()
            return None
        finally:
            self.has_trace = capture.cycles > 0
