"""A case that trains, evaluates, saves and profiles when gfnprof tells it to."""

import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import torch
from torch.profiler import record_function

from gfnprof.gpus import HISTORY
from gfnprof.journal import Journal
from gfnprof.machine import describe_machine, peak_rss_mb
from gfnprof.profiling import capture_for, steps_of
from gfnprof_bridge.commands import CommandedSession, State, obey
from gfnprof_bridge.devices import resolve_device, select_device, use_deterministic_algorithms
from gfnprof_bridge.trainer import Trainer
from gfnprof_bridge.workloads import Config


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


class Session(CommandedSession):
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

    def iterate(self) -> None:
        with self.iteration():
            loss, batch = self.trainer.iterate(self.phase)
            self.log(loss=loss, transitions=Transitions(batch))
        if self.trainer.config["compile"] != "eager" and not any(self._compiled_parts().values()):
            raise RuntimeError("torch.compile captured no graph, so this case would have been eager")

    def peaks(self) -> dict[str, float | None]:
        is_on_gpu = self.trainer.config["device"].startswith("cuda")
        return {"peak_rss_mb": peak_rss_mb(), "peak_gpu_mb": HISTORY.peak_mb() if is_on_gpu else None}

    def prime(self, first: int) -> None:
        self.trainer.prime(first)

    def log_z(self) -> float | None:
        return self.trainer.log_z()

    def state(self) -> State:
        return {name: tensor.detach().to("cpu", torch.float32).numpy() for name, tensor in self.trainer.state().items()}

    def restore(self, state: State) -> None:
        self.trainer.restore({name: torch.from_numpy(array) for name, array in state.items()})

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
    obey(session, lambda: profile(session.trainer, settings, folder, journal), folder, journal)
