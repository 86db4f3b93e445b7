"""Stands in for the Python of a script, so that a loop without the launcher can take turns with one under it.

The case with seed 1 gets the change that the first argument names: `bare` or `sampled`.
"""

import runpy
import sys
import time
from typing import Any, NoReturn

from gfnprof_script import launch, sampler
from gfnprof_script.channel import Channel


def serve_bare(words: list[str], channel: Channel) -> NoReturn:
    """Times the script's `iterate` with no hook and no sampler."""
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
    sys.argv = words
    iterate = runpy.run_path(words[0])["iterate"]
    iterate()
    while True:
        channel.reply()
        for _ in range(channel.read().get("count", 0)):
            start = time.perf_counter()
            iterate()
            channel.write("iteration", ms=1000 * (time.perf_counter() - start))


def main() -> None:
    change, *sys.argv = sys.argv[1:]
    prepare = launch.Launch.prepare

    def prepare_changed(self: launch.Launch) -> Any:
        is_changed = self._case["config"]["seed"] == 1
        self._case["config"]["seed"] = 0
        if is_changed and change == "bare":
            serve_bare(self._case["words"], self._channel)
        program, session = prepare(self)
        if is_changed:
            session._sampler.sample_every(sampler.DENSE_SECONDS)
        return program, session

    launch.Launch.prepare = prepare_changed  # type: ignore[method-assign]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
