"""A gfnx case that trains, evaluates and saves when gfnprof tells it to."""

import math
import time
from contextlib import nullcontext
from importlib import metadata
from pathlib import Path

import jax

from gfnprof.journal import Journal
from gfnprof.machine import describe_machine, peak_rss_mb
from gfnprof_bridge.commands import CommandedSession, State, obey
from gfnprof_gfnx.threads import on_one_core, thread_count
from gfnprof_gfnx.trainer import Trainer
from gfnprof_gfnx.workloads import Config

NO_PROFILE = "It has no profile, since the profiler records PyTorch's operators and gfnx runs one XLA program."


class Session(CommandedSession):
    def __init__(self, config: Config, journal: Journal, takes_turns: bool) -> None:
        super().__init__(journal, config["warmup_iters"])
        self.primes_turns = takes_turns
        start = time.perf_counter()
        self.trainer = Trainer(config)
        built = time.perf_counter()
        self.trainer.compile()
        compiled = {"estimators": True, "loss": True, "step": True, "seconds": time.perf_counter() - built}
        journal.write("prepared", parameters=self.trainer.parameters, setup_s=built - start, compiled=compiled)
        self._rows = self.trainer.rows()

    def advance(self, first: int, count: int, warmup: bool) -> None:
        with on_one_core() if self.trainer.config["threads"] == 1 else nullcontext():
            super().advance(first, count, warmup)

    def iterate(self) -> None:
        with self.iteration():
            loss, transitions = self.trainer.iterate()
            self.log(loss=loss, transitions=transitions)
            self._values["rows"] = self._rows

    def prime(self, first: int) -> None:
        self.trainer.prime()

    def log_z(self) -> float | None:
        estimate = self.trainer.log_z()
        return None if math.isnan(estimate) else estimate

    def peaks(self) -> dict[str, float | None]:
        return {"peak_rss_mb": peak_rss_mb()}

    def state(self) -> State:
        return self.trainer.state()

    def restore(self, state: State) -> None:
        self.trainer.restore(state)


def serve(asked: Config, _settings: Config, takes_turns: bool, folder: Path, journal: Journal) -> None:
    # Each iteration is waited for, so handing it to another thread would only add a delay.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    resolved = {"device": "cpu", "threads": thread_count(asked["threads"])}
    machine = describe_machine() | {"gfnx": metadata.version("gfnx")}
    machine.pop("load_1min", None)  # The parent's is from before this process added to it.
    journal.write("described", config=resolved, machine=machine)
    session = Session(asked | resolved, journal, takes_turns)
    obey(session, lambda: journal.write("remark", text=NO_PROFILE, warning=False), folder, journal)
