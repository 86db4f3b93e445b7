"""Keeps XLA to the threads that a case asks for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def thread_count(asked: int) -> int:
    return asked or len(os.sched_getaffinity(0))


def limit_pools(asked: int) -> None:
    """Must come before JAX is imported. XLA sizes its pools by this variable, and otherwise by the machine's cores."""
    os.environ["PJRT_NPROC"] = str(thread_count(asked))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy has no part in an iteration.


def current_core() -> int:
    # It is field 39. The second, which may hold spaces, ends at the last bracket.
    return int(Path("/proc/thread-self/stat").read_text().rpartition(")")[2].split()[36])


@contextmanager
def on_one_core() -> Iterator[None]:
    """A pool of one thread still works beside the calling thread, so all threads are kept to the core of that."""
    allowed, core = os.sched_getaffinity(0), current_core()
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
