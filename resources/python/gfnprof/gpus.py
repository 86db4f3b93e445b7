"""The GPUs that this process uses: waiting for them, their memory, and whether they have been profiled."""

from __future__ import annotations

import contextlib
import functools
import sys
from typing import Any


def gpus_in_use() -> list[int]:
    """Asking anything of a GPU that is not in use would start it, and take memory on it."""
    torch = sys.modules["torch"]
    return [index for index in range(torch.cuda.device_count()) if torch._C._cuda_hasPrimaryContext(index)]


def wait_for_gpus() -> None:
    """`torch.cuda.synchronize()` waits only for the current one, and `model.to("cuda:1")` leaves that at 0."""
    for index in gpus_in_use():
        sys.modules["torch"].cuda.synchronize(index)


class GpuHistory:
    """What has happened on the GPUs since this process began."""

    def __init__(self) -> None:
        #: Whether torch's profiler has attached CUPTI, which slows every launch until the process ends.
        self.was_profiled = False
        self._is_watching = False
        self._peak_bytes = 0

    def peak_mb(self) -> float | None:
        """Gives the most that tensors have taken on one GPU. It remembers that, since a script may reset torch's."""
        cuda = getattr(sys.modules.get("torch"), "cuda", None)
        with contextlib.suppress(RuntimeError, AttributeError):  # A GPU that has failed answers nothing more.
            if cuda is not None and cuda.is_initialized():
                self._peak_bytes = max([self._peak_bytes, *map(cuda.max_memory_allocated, gpus_in_use())])
        return self._peak_bytes / 1e6 or None

    def watch_profiler(self) -> None:
        """Sets `was_profiled` for any profile from now on, the script's own too. It does nothing before torch is there.

        torch keeps no record of a profile that has ended, so the function by which each one begins is wrapped.
        """
        module: Any = sys.modules.get("torch.autograd.profiler")
        if self._is_watching or not hasattr(module, "_prepare_profiler"):
            return
        self._is_watching = True
        prepare = module._prepare_profiler

        @functools.wraps(prepare)
        def prepare_and_note(config: Any, activities: Any, *others: Any, **keywords: Any) -> Any:
            self.was_profiled |= module.ProfilerActivity.CUDA in activities
            return prepare(config, activities, *others, **keywords)

        module._prepare_profiler = prepare_and_note


HISTORY = GpuHistory()


def after_gpu_profile(iteration: int) -> str:
    """Is the warning of a run. gfnprof knows it by its first words."""
    return (
        f"It was timed after a profile of the GPU, from iteration {iteration:,} on. "
        "The profiler stays attached, and slows every kernel launch. Profile last, or in a process of its own."
    )
