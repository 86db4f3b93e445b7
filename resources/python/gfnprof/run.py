"""A run of the user's own script in the library."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, SupportsFloat

from gfnprof.exits import ProgramEnd, UnseenExitError
from gfnprof.gpus import HISTORY, after_gpu_profile, wait_for_gpus
from gfnprof.machine import PeakMemory, describe_frameworks, describe_machine
from gfnprof.options import read_options
from gfnprof.ranks import describe_rank
from gfnprof.recorder import Recorder
from gfnprof.run_file import RunFile
from gfnprof.source import describe_script

if TYPE_CHECKING:
    from gfnprof.profiling import Capture

# The GPUs' peak memory is read after this much training, since a script may reset it.
GPU_READING_NS = 250_000_000

ended_last: list[Run] = []


def with_options(ours: Mapping[str, object], theirs: Mapping[str, object]) -> dict[str, object]:
    """A key of the script's that has another meaning here gets a prefix."""
    config = dict(ours)
    for key, value in theirs.items():
        free = key
        # `launched` marks the runs that gfnprof started itself.
        while config.get(free, value) != value or (free != key and free in theirs) or free == "launched":
            free = "option_" + free
        config[free] = value
    return config


def ending_of(error: BaseException | None, iterations: int) -> tuple[str, str | None]:
    """Gives a status and its reason."""
    if isinstance(error, KeyboardInterrupt):
        return "stopped", f"interrupted after {iterations:,} iterations"
    if isinstance(error, UnseenExitError):
        return "stopped", "the script raised SystemExit, whose status only a `with` block around the run can see"
    if error is None or (isinstance(error, SystemExit) and error.code in (None, 0)):
        return "completed", None
    return "failed", f"{type(error).__name__}: {error}"[:1000]


def cuda_synchronizer() -> Callable[[], None] | None:
    with contextlib.suppress(ImportError):
        import torch

        if torch.cuda.is_available():
            return wait_for_gpus
    return None


class Run(Recorder):
    """Records one training loop. No failure to record is raised: it is logged, and training goes on.

    Args:
        name: Its label in gfnprof. The default is the script's name.
        options: What sets it apart: a mapping, a dataclass or a `Namespace`. Runs that agree in all are repeats.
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
        options: object = None,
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
        self._rank = describe_rank()
        if self._rank:
            config["world_size"] = self._rank["world_size"]
        problems: list[str] = []
        self._config = with_options(config, read_options(options, problems.append))
        settings = {"interface": "python", "profile": profile is not None, **self._rank}
        self._file = RunFile(library, config=self._config, settings=settings, machine=describe_machine())
        super().__init__(self._file, warmup, synchronize)
        for problem in problems:
            self._remark(problem)

        folder = self._file.folder
        #: Its name in the library, or None if that cannot be written.
        self.id = folder.name if folder else None
        self._ending: tuple[str, str | None] | None = None
        self._blocks = 0
        self._peak = PeakMemory()
        self._gpu_reading_due_ns = 0
        self._uses_gpu = self._is_marked = False
        HISTORY.watch_profiler()
        self._program = ProgramEnd()
        if parameters is not None:
            self._prepared["parameters"] = int(parameters)
            self._file.write("prepared", **self._prepared)
        self._capture: Capture | None = None
        if profile is not None and folder is not None:
            from gfnprof import profiling

            self._capture = profiling.Capture(profile, profile_options or {}, folder, self._file)
            if self._capture.slows_next_step():
                self._peak.pause()
        atexit.register(self._finish_at_exit)

    def __deepcopy__(self, _memo: object) -> Run:
        """A copy of what holds a run, such as a target network, records into the same one."""
        return self

    def __enter__(self) -> Run:
        self._go_on()
        self._blocks += 1
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._blocks -= 1
        if self._blocks == 0:
            self.finish(error)

    def finish(self, error: BaseException | None = None) -> None:
        """Ends the run. Leaving its `with` block does that, and so does the end of the program.

        A run that is entered again, or that makes another iteration, goes on where it was.
        """
        if self._ending is None:
            self._end(*ending_of(error, self._done))

    def evaluate(
        self,
        *,
        log_z: SupportsFloat | None = None,
        log_z_true: SupportsFloat | None = None,
        l1: SupportsFloat | None = None,
    ) -> None:
        """Call between iterations or after them, to say how well the model has learned."""
        ending = self._ending
        self._go_on(is_training=False)
        super().evaluate(log_z=log_z, log_z_true=log_z_true, l1=l1)
        if ending is not None:
            self._end(*ending)

    def _end(self, status: str, reason: str | None) -> None:
        self._ending = (status, reason)
        # Only the run that has ended last is kept, to be told of a later failure.
        for earlier in ended_last:
            if earlier._ending is not None and earlier is not self:
                atexit.unregister(earlier._finish_at_exit)
        ended_last[:] = [self]
        self._try_profiler(lambda capture: capture.close())
        self._notice_rank()
        self._file.write("described", machine=describe_frameworks())
        self._file.restore_if_deleted()
        peaks = {"peak_rss_mb": self._peak.megabytes(), "peak_gpu_mb": HISTORY.peak_mb()}
        self._file.write("finished", status=status, reason=reason, **peaks)
        self._file.close()

    def _go_on(self, is_training: bool = True) -> None:
        ending, self._ending = self._ending, None
        if ending is None:
            return
        self._file.reopen(self._done)
        if self not in ended_last:
            atexit.register(self._finish_at_exit)
        if is_training and ending[1] is not None:
            self._remark(f"It went on after it had ended with: {ending[1]}")

    def _notice_rank(self) -> None:
        """A script may join its process group after it has made its run, and leave it before the run ends."""
        if not self._rank and (rank := describe_rank()):
            self._rank = rank
            config = with_options({"world_size": rank["world_size"]}, self._config)
            self._file.write("described", config=config, settings=rank)

    def _finish_at_exit(self) -> None:
        error = self._program.error()
        ending = self._ending
        if ending is None:
            self.finish(error)
            return
        status, reason = ending_of(error, self._done)
        # It may have been meant to go on in another epoch.
        if ending[0] == "completed" and status == "failed" and self._file.exists():
            self._go_on(is_training=False)
            self._file.write("remark", text=f"Its script failed after its last block, with {reason}")
            self._end(*ending)

    def _try_profiler(self, action: Callable[[Capture], object]) -> object:
        if self._capture is None:
            return None
        try:
            return action(self._capture)
        except Exception as error:
            capture, self._capture = self._capture, None
            self._remark(f"Its profiling stops, and training goes on: {error!r}")
            with contextlib.suppress(Exception):
                capture.close()
            return None

    def _before_iteration(self) -> None:
        if self._ending is not None:
            self._go_on()
        if self._done == 1:
            self._notice_rank()
        slowed = self._capture is not None and self._try_profiler(lambda capture: capture.begin_step())
        self._scope = sys.modules["torch"].profiler.record_function if slowed else None
        super()._before_iteration()

    def _after_iteration(self, nanoseconds: int) -> None:
        if self._scope is None:
            super()._after_iteration(nanoseconds)
            self._notice_gpus()
        else:
            self._values.clear()
            self._done += 1
            self._journal.write("profiled_iterations", first=self._done, count=1)
        if self._capture is not None:
            self._try_profiler(self._step_profiler)

    def _notice_gpus(self) -> None:
        if self._total_ns >= self._gpu_reading_due_ns or self._done == self._warmup + 1:
            self._gpu_reading_due_ns = self._total_ns + GPU_READING_NS
            HISTORY.watch_profiler()
            self._uses_gpu = HISTORY.peak_mb() is not None
        # By default torch profiles a GPU that is there, even for a loop that makes no launch to be slowed.
        if HISTORY.was_profiled and self._uses_gpu and not self._is_marked and self._done > self._warmup:
            self._is_marked = True
            self._file.write("described", machine={"after_gpu_profile": self._done})
            self._remark(after_gpu_profile(self._done), is_warning=True)

    def _step_profiler(self, capture: Capture) -> None:
        if capture.works_after_this_step():
            self._peak.pause()
        capture.end_step()
        if not capture.slows_next_step():
            self._peak.resume()
