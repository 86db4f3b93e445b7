"""A run of the user's own script in the library."""

from __future__ import annotations

import atexit
import contextlib
import hashlib
import math
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gfnprof import journal
from gfnprof.gpus import wait_for_gpus
from gfnprof.machine import PeakMemory, describe_frameworks, describe_machine
from gfnprof.recorder import Recorder

if TYPE_CHECKING:
    from gfnprof.profiling import Capture


def as_option(value: object) -> object:
    """Whatever JSON would not keep exactly becomes text."""
    exact = (isinstance(value, int) and abs(value) < 2**52) or (isinstance(value, float) and math.isfinite(value))
    return value if exact or value is None else str(value)


def describe_script() -> dict[str, str]:
    """With a digest of its text, so that runs from before and after an edit are not taken for repeats."""
    with contextlib.suppress(OSError, AttributeError, TypeError):
        path = Path(sys.modules["__main__"].__file__)  # type: ignore[arg-type]
        return {"name": path.stem, "source": hashlib.sha256(path.read_bytes()).hexdigest()[:7]}
    return {"name": "interactive"}


def cuda_synchronizer() -> Callable[[], None] | None:
    with contextlib.suppress(ImportError):
        import torch

        if torch.cuda.is_available():
            return wait_for_gpus
    return None


class Run(Recorder):
    """Records one training loop, from one thread. No failure to record is raised: it is logged, and training goes on.

    Args:
        name: Its label in gfnprof. The default is the script's name.
        options: What sets it apart from other runs, such as `vars(args)`. Runs that agree in all are repeats.
        warmup: The number of first iterations that stay out of the summary.
        parameters: The model's number of trainable parameters.
        sync_cuda: Wait for the GPU before each reading of the clock. Without this, a time is only the CPU's.
        profile: A `torch.profiler.schedule`. The iterations that the profiler slows are left out of the timings.
        profile_options: Other arguments of `torch.profiler.profile`, such as `{"record_shapes": True}`.
        library: The default is `$GFNPROF_LIBRARY`, or else `~/.local/share/gfnprof/library`.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        options: Mapping[str, object] | None = None,
        warmup: int = 0,
        parameters: int | None = None,
        sync_cuda: bool = False,
        profile: Callable[[int], Any] | None = None,
        profile_options: Mapping[str, Any] | None = None,
        library: str | os.PathLike[str] | None = None,
    ) -> None:
        if warmup < 0:
            raise ValueError(f"warmup should be 0 or more, but is {warmup}")
        config: dict[str, object] = {**describe_script(), "backend": "script", "warmup_iters": int(warmup)}
        if name is not None:
            config["name"] = str(name)
        synchronize = cuda_synchronizer() if sync_cuda else None
        if synchronize is not None:
            config["sync_cuda"] = True
        theirs = {str(key): as_option(value) for key, value in (options or {}).items()}
        for key, value in theirs.items():
            free = key
            # `launched` marks the runs that gfnprof started itself.
            while config.get(free, value) != value or (free != key and free in theirs) or free == "launched":
                free = "option_" + free
            config[free] = value
        settings = {"interface": "python", "profile": profile is not None}
        events, folder = journal.begin(library, config=config, settings=settings, machine=describe_machine())
        super().__init__(events, warmup, synchronize)

        #: Its name in the library, or None if that cannot be written.
        self.id = folder.name if folder else None
        self._finished = False
        self._peak = PeakMemory()
        self._earlier_error = getattr(sys, "last_value", None)
        if parameters is not None:
            self._prepared["parameters"] = int(parameters)
            events.write("prepared", **self._prepared)
        self._capture: Capture | None = None
        if profile is not None and folder is not None:
            from gfnprof import profiling

            self._capture = profiling.Capture(profile, profile_options or {}, folder, events)
            if self._capture.slows_next_step():
                self._peak.pause()
        atexit.register(self._finish_at_exit)

    def __enter__(self) -> Run:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.finish(error)

    def finish(self, error: BaseException | None = None) -> None:
        """Ends the run. Leaving its `with` block does that, and so does the end of the program."""
        if self._finished:
            return
        self._finished = True
        atexit.unregister(self._finish_at_exit)
        self._try_profiler(lambda capture: capture.close())
        status, reason = "completed", None
        if isinstance(error, KeyboardInterrupt):
            status, reason = "stopped", f"interrupted after {self._done:,} iterations"
        elif error is not None and not (isinstance(error, SystemExit) and not error.code):
            status, reason = "failed", f"{type(error).__name__}: {error}"[:1000]
        self._journal.write("described", machine=describe_frameworks())
        self._journal.write("finished", status=status, reason=reason, peak_rss_mb=self._peak.megabytes())
        self._journal.close()
        self._capture = None

    def _finish_at_exit(self) -> None:
        error = getattr(sys, "last_value", None)
        self.finish(error if error is not self._earlier_error else None)

    def _try_profiler(self, action: Callable[[Capture], object]) -> object:
        if self._capture is None:
            return None
        try:
            return action(self._capture)
        except Exception as error:
            capture, self._capture = self._capture, None
            self._complain(f"profiling stops, and training goes on: {error!r}")
            with contextlib.suppress(Exception):
                capture.close()
            return None

    def _before_iteration(self) -> None:
        slowed = self._capture is not None and self._try_profiler(lambda capture: capture.begin_step())
        self._scope = sys.modules["torch"].profiler.record_function if slowed else None
        super()._before_iteration()

    def _after_iteration(self, nanoseconds: int) -> None:
        if self._scope is None:
            super()._after_iteration(nanoseconds)
        else:
            self._values.clear()
            self._done += 1
            self._journal.write("profiled_iterations", first=self._done, count=1)
        if self._capture is not None:
            self._try_profiler(self._step_profiler)

    def _step_profiler(self, capture: Capture) -> None:
        if capture.works_after_this_step():
            self._peak.pause()
        capture.end_step()
        if not capture.slows_next_step():
            self._peak.resume()
