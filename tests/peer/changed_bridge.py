"""Stands in for the Python of the torchgfn backend, so that a changed loop can take turns with the real one.

The case with seed 1 gets the change that the first argument names, and then trains with seed 0 like the other.
"""

import runpy
import sys
import time
from pathlib import Path
from typing import Any

from gfnprof.journal import Journal
from gfnprof_bridge import session
from gfnprof_bridge.trainer import Trainer


def slow_down(share: float) -> None:
    """Adds busy work of that share to each iteration."""
    iterate = Trainer.iterate

    def slower(*arguments: Any) -> tuple[float, Any]:
        start = time.thread_time()
        result = iterate(*arguments)
        end = start + (1 + share) * (time.thread_time() - start)
        while time.thread_time() < end:
            pass
        return result

    Trainer.iterate = slower  # type: ignore[method-assign, assignment]


def strip_recording(journal: Journal) -> None:
    """Times the loop as a plain script would, without the client and its phases."""

    def iterate(self: session.Session) -> None:
        start = time.perf_counter()
        loss, _ = self.trainer.iterate()
        journal.write("iteration", ms=1000 * (time.perf_counter() - start), loss=loss)

    session.Session.iterate = iterate  # type: ignore[method-assign]


def main() -> None:
    change, *sys.argv = sys.argv[1:]
    serve = session.serve

    def serve_changed(
        config: dict[str, Any], settings: dict[str, Any], takes_turns: bool, folder: Path, journal: Journal
    ) -> None:
        if config["seed"] == 1 and change == "bare":
            strip_recording(journal)
        elif config["seed"] == 1:
            slow_down(float(change))
        serve(config | {"seed": 0}, settings, takes_turns, folder, journal)

    session.serve = serve_changed  # type: ignore[assignment]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
