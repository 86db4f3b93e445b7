"""Runs commands against a deadline, times the stages, and keeps the report."""

import os
import resource
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from contents import OfflineError

GRACE_SECONDS = 4


def processor_seconds() -> float:
    usages = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def end_group(process: "subprocess.Popen[str]") -> None:
    """As Ctrl+C does, so that pytest reports its failures so far, and Ninja and gfnprof end their own children."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def run_until(deadline: float, command: Sequence[str | Path], on_line: Callable[[str], object]) -> int | None:
    """Returns the exit status, or None if the command was stopped at the deadline, a time.monotonic()."""
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:

        def read() -> None:
            for line in process.stdout or ():
                on_line(line.rstrip("\n"))

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        try:
            return process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            return None
        finally:
            end_group(process)
            reader.join(GRACE_SECONDS)


class Report:
    """Every line goes to stdout and to the file at once, so a command that is cut short leaves what it had."""

    def __init__(self, file: TextIO, is_rehearsal: bool) -> None:
        self.file = file
        self.label = " (CPU rehearsal)" if is_rehearsal else ""
        self.start = time.monotonic()
        self.rows: list[str] = []
        self.failures: list[str] = []

    def say(self, line: str = "") -> None:
        print(line, file=self.file, flush=True)
        print(line, flush=True)

    def stage(self, name: str, work: Callable[[], object]) -> bool:
        """Returns whether the stage succeeded."""
        self.say(f"\n## {name}{self.label}\n")
        start, used = time.monotonic(), processor_seconds()
        succeeded = True
        try:
            work()
        except OfflineError as error:
            succeeded = False
            self.failures.append(name)
            self.say(f"FAILED: {error}")
        seconds, used = time.monotonic() - start, processor_seconds() - used
        self.say(f"\n{name} took {seconds:.0f} s{self.label}.")
        self.rows.append(f"| {name}{self.label} | {seconds:.0f} | {used:.0f} | {'done' if succeeded else 'FAILED'} |")
        return succeeded

    def summarise(self) -> None:
        self.say("\n## Stages\n\n| Stage | seconds | processor seconds | outcome |\n| --- | ---: | ---: | --- |")
        for row in self.rows:
            self.say(row)
        self.say(f"| All{self.label} | {time.monotonic() - self.start:.0f} | {processor_seconds():.0f} | |\n")
