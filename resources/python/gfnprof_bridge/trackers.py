"""Weights & Biases and TensorBoard, through their own clients, which are imported only when they are asked for."""

import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from gfnprof_bridge.following import Batch, Event
from gfnprof_bridge.thinning import Throttle


class Tracker(Protocol):
    def log(self, batch: Batch, say_alive: Callable[[], None]) -> None: ...

    def finish(self, summary: dict[str, Any]) -> str:
        """Says where the run went."""


class WeightsAndBiases:
    def __init__(self, folder: Path, start: Event, settings: dict[str, Any]) -> None:
        silent = settings["wandb_silent"]
        os.environ["WANDB_SILENT"] = str(silent).lower()
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        import wandb

        # What W&B finds out by itself would describe this process, and not the run.
        own = wandb.Settings(
            silent=silent, console="off", disable_git=True, disable_code=True, x_disable_meta=True, x_disable_stats=True
        )
        files = Path(os.environ.get("WANDB_DIR") or settings["wandb_files"])
        files.mkdir(parents=True, exist_ok=True)
        # A run that is begun afresh under its name has another start, and so becomes another run there.
        identity = json.dumps([folder.name, start.get("started"), settings.get("wandb_sending")])
        self._run = wandb.init(
            id=hashlib.sha256(identity.encode()).hexdigest()[:16],
            resume="allow",
            project=settings.get("wandb_project") or os.environ.get("WANDB_PROJECT") or "gfnprof",
            entity=settings.get("wandb_entity"),
            mode=settings.get("wandb_mode"),
            name=folder.name,
            group=start["settings"].get("sweep"),
            config=start["config"],
            dir=files,
            settings=own,
        )
        self._start = start
        self._throttle = Throttle()
        # W&B keeps the steps that it has, and drops any that is logged again.
        self._first_step = self._run.step

    def log(self, batch: Batch, say_alive: Callable[[], None]) -> None:
        new = [point for point in batch.points if point[0] >= self._first_step]
        for step, values in self._throttle.admit(new, is_last=batch.summary is not None):
            self._run.log(values, step=step)
            say_alive()

    def finish(self, summary: dict[str, Any]) -> str:
        self._run.config.update(self._start["config"] | {"machine": self._start["machine"]}, allow_val_change=True)
        self._run.summary.update(summary)
        place = str(Path(self._run.dir).parent) if self._run.offline else str(self._run.url)
        self._run.finish(exit_code=int(summary["status"] != "completed"))
        return place


class TensorBoard:
    def __init__(self, folder: Path, start: Event, settings: dict[str, Any]) -> None:
        from tensorboard.compat.proto import event_pb2, summary_pb2
        from tensorboard.summary.writer.event_file_writer import EventFileWriter

        self._folder = Path(settings["tensorboard"]).expanduser().absolute() / folder.name
        self._folder.mkdir(parents=True, exist_ok=True)
        # An earlier sending of this run, whose points would be drawn twice.
        for earlier in self._folder.glob("events.out.tfevents.*.gfnprof"):
            earlier.unlink()
        self._writer = EventFileWriter(str(self._folder), max_queue_size=1000, filename_suffix=".gfnprof")
        self._event, self._summary = event_pb2.Event, summary_pb2.Summary
        self._start = start
        self._step = 0

    def log(self, batch: Batch, say_alive: Callable[[], None]) -> None:
        for index, (step, values) in enumerate(batch.points):
            self._step = step
            self._write_numbers(values)
            if index % 1000 == 0:
                say_alive()
        self._writer.flush()

    def finish(self, summary: dict[str, Any]) -> str:
        self._write_numbers({f"summary/{key}": value for key, value in summary.items() if key != "status"})
        facts = {"status": summary["status"], "config": self._start["config"], "machine": self._start["machine"]}
        text = self._summary.Value(tag="run")
        text.metadata.plugin_data.plugin_name = "text"
        text.tensor.dtype = "DT_STRING"
        # Indented, it is a block of code, in which nothing is Markdown.
        text.tensor.string_val.append(("    " + json.dumps(facts, indent=1).replace("\n", "\n    ")).encode())
        self._write([text])
        self._writer.close()
        return str(self._folder)

    def _write_numbers(self, values: dict[str, float]) -> None:
        self._write([self._summary.Value(tag=tag, simple_value=value) for tag, value in values.items()])

    def _write(self, values: list[Any]) -> None:
        self._writer.add_event(self._event(wall_time=time.time(), step=self._step, summary=self._summary(value=values)))


TRACKERS: dict[str, Callable[[Path, Event, dict[str, Any]], Tracker]] = {
    "wandb": WeightsAndBiases,
    "tensorboard": TensorBoard,
}
