"""A case that trains, evaluates, saves and profiles when gfnprof tells it to."""

import json
import math
import signal
import sys
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.profiler import record_function

from gfnprof.gpus import HISTORY
from gfnprof.journal import Journal
from gfnprof.machine import describe_machine, peak_rss_mb
from gfnprof.profiling import capture_for, steps_of
from gfnprof.recorder import Recorder
from gfnprof_bridge.devices import resolve_device, select_device, use_deterministic_algorithms
from gfnprof_bridge.trainer import Trainer
from gfnprof_bridge.workloads import Config

# A cold start costs about a millisecond, which counts for little in a turn of this length.
LONG_TURN_SECONDS = 0.08


def set_up_torch(config: Config, journal: Journal) -> Config:
    """Reports the machine, and returns the options that were left open."""
    if config["deterministic"]:
        use_deterministic_algorithms()
    device, passed_over = resolve_device(config["device"])
    select_device(device)
    if config["threads"] > 0:
        torch.set_num_threads(config["threads"])
    resolved = {"device": device, "threads": torch.get_num_threads()}

    machine = describe_machine() | {"torchgfn": metadata.version("torchgfn")}
    machine.pop("load_1min", None)  # The parent's is from before this process added to it.
    if device == "cpu":
        machine.pop("gpu", None)  # One that was only tried has no part in the case.
    if passed_over:
        machine["gpu_problem"] = passed_over
    journal.write("described", config=resolved, machine=machine)
    return resolved


class Session(Recorder):
    def __init__(self, config: Config, journal: Journal, takes_turns: bool) -> None:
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
        # Priming a compiled case could compile what a timed iteration should have paid for.
        self.primes_turns = takes_turns and config["compile"] == "eager"
        self._seconds_each = math.inf

    def advance(self, first: int, count: int, warmup: bool) -> None:
        self._done, self._warmup = first, first + count if warmup else 0
        if self.primes_turns and not warmup and count * self._seconds_each < LONG_TURN_SECONDS:
            self.trainer.prime(first)
        start = time.perf_counter()
        for _ in range(count):
            self.iterate()
        self._seconds_each = (time.perf_counter() - start) / count

    def iterate(self) -> None:
        with self.iteration():
            loss, batch = self.trainer.iterate(self.phase)
            self.log(loss=loss, transitions=Transitions(batch))
        if self.trainer.config["compile"] != "eager" and not any(self._compiled_parts().values()):
            raise RuntimeError("torch.compile captured no graph, so this case would have been eager")

    def peaks(self) -> dict[str, float | None]:
        is_on_gpu = self.trainer.config["device"].startswith("cuda")
        return {"peak_rss_mb": peak_rss_mb(), "peak_gpu_mb": HISTORY.peak_mb() if is_on_gpu else None}

    def report_quality(self, iteration: int, seconds: float) -> None:
        if (log_z := self.trainer.log_z()) is not None:
            self._journal.write("evaluation", iteration=iteration, seconds=seconds, log_z=log_z)

    def save(self, path: Path) -> list[dict[str, Any]]:
        """Writes the state as bare float32 numbers, and returns their names and shapes. gfnprof does the rest."""
        state = self.trainer.state()
        path.parent.mkdir(parents=True, exist_ok=True)  # It may have been deleted meanwhile.
        with path.open("wb") as file:
            file.writelines(tensor.detach().to("cpu", torch.float32).numpy().tobytes() for tensor in state.values())
        return [{"name": name, "shape": list(tensor.shape)} for name, tensor in state.items()]

    def restore(self, path: Path, arrays: list[dict[str, Any]]) -> None:
        parts = torch.from_numpy(np.fromfile(path, np.float32)).split([math.prod(array["shape"]) for array in arrays])
        path.unlink()
        self.trainer.restore(
            {array["name"]: part.view(array["shape"]) for array, part in zip(arrays, parts, strict=True)}
        )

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
    """Trains under the profiler, on from the timed state or again from the seed."""
    if trainer.config["compile"] == "eager":  # Elsewhere a changed method would be compiled anew.
        name_calls(trainer.workload.env, "_step", "environment step")
        name_calls(trainer.workload.env, "log_reward", "reward")
        name_calls(trainer.workload.pf, "compute_dist", "policy")
        for name in ("pf", "pb", "logF"):
            if (estimator := getattr(trainer.model, name, None)) is not None:
                name_calls(estimator.module, "forward", "forward")

    if settings.get("profile_from") == "seed":
        trainer.restart()
    capture = capture_for(settings, trainer.config["device"].startswith("cuda"), folder, journal)
    for _ in range(steps_of(settings)):
        capture.begin_step()
        trainer.iterate(record_function, record_function)
        capture.end_step()
        journal.write("alive")
    capture.close()
    if capture.cycles == 0:
        raise RuntimeError("torch's profiler recorded nothing")


def serve(asked: Config, settings: Config, takes_turns: bool, folder: Path, journal: Journal) -> None:
    """Opens the case, and then obeys the commands on stdin until it ends."""
    session = Session(asked | set_up_torch(asked, journal), journal, takes_turns)

    # A signal, such as a cluster sends, stops the training. gfnprof then asks for a last checkpoint.
    signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _frame: signals.append(number))
    journal.write("done", **session.peaks(), primes_turns=session.primes_turns)
    for order in map(json.loads, sys.stdin):
        command, arrays = order["command"], None
        match command:
            case "advance" | "profile" if signals:
                journal.write("finished", status="stopped")
                continue
            case "advance":
                session.advance(order["first"], order["count"], order["warmup"])
            case "evaluate":
                session.report_quality(order["iteration"], order["seconds"])
            case "save":
                arrays = session.save(folder / "state.tmp")
            case "restore":
                session.restore(folder / "state.tmp", order["arrays"])
            case "profile":
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                profile(session.trainer, settings, folder, journal)
        journal.write("done", **session.peaks(), arrays=arrays)
