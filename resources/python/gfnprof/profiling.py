"""Runs torch.profiler on a schedule, and reports each of its cycles as a `profile` event with a Chrome trace."""

from __future__ import annotations

import ctypes
import gc
import gzip
import os
import shutil
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from torch.profiler import ProfilerAction, ProfilerActivity

from gfnprof.gpus import HISTORY
from gfnprof.journal import Journal

SWITCHES = ("record_shapes", "profile_memory", "with_stack", "with_flops", "with_modules")
# Ours, and those of torch's FunctionEventAvg.
COLUMNS = {
    "calls": "count",
    "self_cpu_us": "self_cpu_time_total",
    "cpu_total_us": "cpu_time_total",
    "self_device_us": "self_device_time_total",
    "device_total_us": "device_time_total",
    "self_cpu_bytes": "self_cpu_memory_usage",
    "cpu_bytes": "cpu_memory_usage",
    "self_device_bytes": "self_device_memory_usage",
    "device_bytes": "device_memory_usage",
    "flops": "flops",
}


def operator_table(profiler: Any) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for average in profiler.key_averages():
        # A kernel's time is already in the row of the operator that launched it.
        if average.device_type.name != "CPU":
            continue
        row = rows.setdefault(average.key, {"name": average.key, **dict.fromkeys(COLUMNS, 0)})
        for ours, theirs in COLUMNS.items():
            # Before torch 2.4, a device was called cuda.
            row[ours] += getattr(average, theirs if hasattr(average, theirs) else theirs.replace("device", "cuda")) or 0
    return sorted(rows.values(), key=lambda row: -row["self_cpu_us"])


def kernel_table(profiler: Any) -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    events = profiler.events()
    # An annotation is repeated on the device, where it is no work. Before torch 2.4 only its name says so.
    annotations = {event.name for event in events if event.device_type.name == "CPU"}
    for event in events:
        if event.device_type.name != "CPU" and event.name not in annotations:
            row = rows.setdefault(event.name, {"name": event.name, "calls": 0, "total_us": 0})
            row["calls"] += 1
            row["total_us"] += event.time_range.elapsed_us()
    return sorted(rows.values(), key=lambda row: -row["total_us"])


def tidy_heap() -> None:
    """A trace leaves millions of freed blocks, which glibc would sort during the next iterations, for up to seconds."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Capture:
    """Without `makes_table`, gfnprof checks the trace and makes its table, in a fraction of the time and memory."""

    def __init__(
        self,
        schedule: Callable[[int], Any],
        options: Mapping[str, Any],
        folder: Path,
        journal: Journal,
        makes_table: bool = True,
    ) -> None:
        self._makes_table = makes_table
        # Each cycle is saved as it ends, so the warning that the next one clears it is of no use.
        warnings.filterwarnings("ignore", message=".*Profiler clears events at the end of each cycle")
        self._folder = folder
        self._journal = journal
        self._profiler = torch.profiler.profile(schedule=schedule, on_trace_ready=self._save, **options)
        self._recorded: list[int] = []
        self._started = False
        self.cycles = 0

    def begin_step(self) -> bool:
        """Says whether the profiler slows this step."""
        if not self._started:
            self._started = True
            self._profiler.start()
        return self.slows_next_step()

    def slows_next_step(self) -> bool:
        return self._profiler.current_action != ProfilerAction.NONE

    def works_after_this_step(self) -> bool:
        """If so, `end_step` already prepares it, which imports much of torch's compiler."""
        return bool(self._profiler.schedule(self._profiler.step_num + 1) != ProfilerAction.NONE)

    def end_step(self) -> None:
        if self._profiler.current_action in (ProfilerAction.RECORD, ProfilerAction.RECORD_AND_SAVE):
            self._recorded.append(self._profiler.step_num)
        cycles = self.cycles
        self._profiler.step()
        if self.cycles > cycles:
            tidy_heap()

    def close(self) -> None:
        if self._started:
            self._started = False
            self._profiler.stop()
            self._profiler.profiler = None  # A run that is kept would keep the last cycle's events.

    def abandon(self) -> None:
        """Closes without saving a cycle that is under way."""
        self._recorded.clear()
        self.close()

    def _save(self, profiler: Any) -> None:
        steps, self._recorded = self._recorded, []
        if not steps:
            return
        of_gpu = ProfilerActivity.CUDA in profiler.activities and HISTORY.peak_mb() is not None
        if of_gpu and self._makes_table and all(row.device_type.name == "CPU" for row in profiler.key_averages()):
            raise RuntimeError("the profile of the GPU has no kernels. If CUPTI has failed, torch said why on stderr")
        self.cycles += 1
        self._folder.mkdir(parents=True, exist_ok=True)  # It may have been deleted meanwhile.
        plain = self._folder / f"trace-{self.cycles}.tmp"
        packed = self._folder / f"trace-{self.cycles}.json.gz"
        try:
            profiler.export_chrome_trace(str(plain))
            with plain.open("rb") as source, gzip.open(packed, "wb", compresslevel=3) as target:
                shutil.copyfileobj(source, target)
        finally:
            plain.unlink(missing_ok=True)
        span = {"first_step": steps[0], "steps": len(steps)}
        traces = [{"file": packed.name, **span}]
        operators = operator_table(profiler) if self._makes_table else []
        kernels = kernel_table(profiler) if self._makes_table else []
        self._journal.write("profile", **span, traces=traces, operators=operators, kernels=kernels, of_gpu=of_gpu)


def schedule_of(settings: Mapping[str, Any]) -> dict[str, int]:
    return {name: settings[f"profile_{name}_steps"] for name in ("skip_first", "wait", "warmup", "active", "repeat")}


def steps_of(settings: Mapping[str, Any]) -> int:
    counts = schedule_of(settings)
    return counts["skip_first"] + counts["repeat"] * (counts["wait"] + counts["warmup"] + counts["active"])


def capture_for(settings: Mapping[str, Any], on_gpu: bool, folder: Path, journal: Journal) -> Capture:
    """Profiles as the settings of one of gfnprof's own cases say."""
    options = {name: settings["profile_" + name.removeprefix("profile_")] for name in SWITCHES}
    options["activities"] = [ProfilerActivity.CPU, *[ProfilerActivity.CUDA] * on_gpu]
    if on_gpu:  # Kineto tells of lost kernels in warnings, which are off by default. gfnprof looks for them.
        os.environ.setdefault("KINETO_LOG_LEVEL", "2")
    # In eager mode, torch finds modules only among Python's frames.
    options["with_stack"] |= options["with_modules"]
    return Capture(torch.profiler.schedule(**schedule_of(settings)), options, folder, journal, makes_table=False)
