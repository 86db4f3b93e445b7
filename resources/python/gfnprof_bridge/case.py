"""A case from start to finish: resolving its options, the timed pass and the profiling pass."""

import math
import signal
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import torch
from torch.profiler import ProfilerActivity, record_function

from gfnprof.journal import Journal
from gfnprof.machine import describe_machine, peak_rss_mb
from gfnprof.profiling import Capture
from gfnprof.recorder import Recorder
from gfnprof_bridge import checkpoints
from gfnprof_bridge.trainer import Trainer
from gfnprof_bridge.workloads import Config

PROFILER_SWITCHES = ("record_shapes", "profile_memory", "with_stack", "with_flops", "with_modules")


def resolve_device(name: str) -> str:
    usable = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count() * torch.cuda.is_available()))]
    usable += ["mps"] * torch.backends.mps.is_available()
    meant = {"auto": usable[min(1, len(usable) - 1)], "cuda": "cuda:0"}.get(name, name)
    if meant not in usable:
        raise ValueError(f"--device: '{name}' is not available to this Python's torch. Available: {', '.join(usable)}")
    return meant


def apply_options(config: Config) -> Config:
    """Sets up torch, and returns the options that were left open."""
    device = resolve_device(config["device"])
    if device.startswith("cuda"):
        torch.cuda.set_device(device)
        torch.cuda.init()
    if config["threads"] > 0:
        torch.set_num_threads(config["threads"])
    if config["deterministic"]:
        torch.use_deterministic_algorithms(True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    return {"device": device, "threads": torch.get_num_threads()}


class TimedPass(Recorder):
    def __init__(self, config: Config, journal: Journal) -> None:
        backend = {"cuda": torch.cuda, "mps": torch.mps}.get(config["device"].partition(":")[0])
        super().__init__(journal, config["warmup_iters"], backend.synchronize if backend else None)
        start = time.perf_counter()
        self.trainer = Trainer(config)
        self._prepared = {
            "parameters": sum(parameter.numel() for parameter in self.trainer.parameters),
            "setup_s": time.perf_counter() - start,
        }
        journal.write("prepared", **self._prepared, compiled={"seconds": 0})
        self.trainer.compile()

    def run(self, settings: Config, folder: Path) -> None:
        config = self.trainer.config
        total = config["warmup_iters"] + config["n_iterations"]
        period = settings.get("eval_period") or max(50, total // 50)
        first, checkpoint_period = settings["resume_at"], settings["checkpoint_period"]
        if first > 0:
            self._resume(folder, first, min(first, config["warmup_iters"]) if first < total else 0)
        stops: list[int] = []
        signal.signal(signal.SIGTERM, lambda number, _frame: stops.append(number))
        for index in range(first, total):
            stopping = bool(stops)
            if checkpoint_period > 0 and index > first and (stopping or index % checkpoint_period == 0):
                self._checkpoint(folder)
            if stopping:
                break
            if index % period == 0:
                self._evaluate()
            with self.iteration():
                loss, batch = self.trainer.iterate(self.phase)
                self.log(loss=loss, transitions=Transitions(batch))
            if not math.isfinite(loss):
                raise FloatingPointError(f"the loss is {loss} at iteration {index + 1}; lower the learning rates")
            if config["compile"] != "eager" and not any(self._compiled_parts().values()):
                raise RuntimeError("torch.compile captured no graph, so this case would have been eager")
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if stops:
            signal.raise_signal(signal.SIGTERM)
        if checkpoint_period > 0 and "run_id" in settings:
            self._checkpoint(folder)
        self._evaluate()

    def _checkpoint(self, folder: Path) -> None:
        self._journal.write("alive")  # Sends the iterations that wait, without which the checkpoint is of no use.
        checkpoints.write(folder, self._done, self._total_ns / 1e9, self.trainer.config, self.trainer.state())

    def _resume(self, folder: Path, iteration: int, warmup: int) -> None:
        """A new process is as cold as the first was, so it makes the warm-up that it has missed, and then undoes it."""
        state, seconds = checkpoints.read(folder, iteration)
        self._done, self._total_ns = iteration, round(seconds * 1e9)
        self.trainer.restore(state)
        times = []
        for _ in range(warmup):
            self._before_iteration()
            start = time.perf_counter()
            self.trainer.iterate()
            times.append(1000 * (time.perf_counter() - start))
            self._journal.write("alive")
        self.trainer.restore(state)
        self._journal.write("rehearsal", ms=times)

    def _evaluate(self) -> None:
        if (log_z := self.trainer.log_z()) is not None:
            self.evaluate(log_z=log_z)

    def _compiled_parts(self) -> dict[str, bool]:
        return self.trainer.compiled_parts()


class Transitions:
    """Counts them when it is read, which is after the clock has stopped."""

    def __init__(self, batch: Any) -> None:
        self._batch = batch

    def __float__(self) -> float:
        return float(self._batch.terminating_idx.sum())


def name_calls(owner: Any, method: str, name: str) -> None:
    inner: Callable[..., Any] = getattr(owner, method)

    def scoped(*arguments: Any, **keywords: Any) -> Any:
        with record_function(name):
            return inner(*arguments, **keywords)

    setattr(owner, method, scoped)


def profile(trainer: Trainer, settings: Config, folder: Path, journal: Journal) -> None:
    """Trains again from the seed, under the profiler."""
    skip, wait, warmup, active, repeat = (
        settings[f"profile_{name}_steps"] for name in ("skip_first", "wait", "warmup", "active", "repeat")
    )
    options: dict[str, Any] = {name: settings["profile_" + name.removeprefix("profile_")] for name in PROFILER_SWITCHES}
    on_gpu = trainer.config["device"].startswith("cuda")
    options["activities"] = [ProfilerActivity.CPU, *[ProfilerActivity.CUDA] * on_gpu]
    # In eager mode, torch finds modules only among Python's frames.
    options["with_stack"] |= options["with_modules"]
    if trainer.config["compile"] == "eager":  # Elsewhere a changed method would be compiled anew.
        name_calls(trainer.workload.env, "_step", "environment step")
        name_calls(trainer.workload.env, "log_reward", "reward")
        name_calls(trainer.model.pf, "compute_dist", "policy")
        for name in ("pf", "pb", "logF"):
            if (estimator := getattr(trainer.model, name, None)) is not None:
                name_calls(estimator.module, "forward", "forward")

    trainer.restart()
    schedule = torch.profiler.schedule(skip_first=skip, wait=wait, warmup=warmup, active=active, repeat=repeat)
    capture = Capture(schedule, options, folder, journal)
    for _ in range(skip + repeat * (wait + warmup + active)):
        capture.begin_step()
        trainer.iterate(record_function, record_function)
        capture.end_step()
        journal.write("alive")
    capture.close()
    if capture.cycles == 0:
        raise RuntimeError("torch's profiler recorded nothing")


def run_case(asked: Config, settings: Config, folder: Path, journal: Journal) -> None:
    resolved = apply_options(asked)
    machine = describe_machine() | {"torchgfn": metadata.version("torchgfn")}
    machine.pop("load_1min", None)  # The parent's is from before this process added to it.
    journal.write("described", config=resolved, machine=machine)
    timed = TimedPass(asked | resolved, journal)
    timed.run(settings, folder)
    peak = peak_rss_mb()
    if settings["profile"]:
        profile(timed.trainer, settings, folder, journal)
    journal.write("finished", status="completed", peak_rss_mb=peak)
