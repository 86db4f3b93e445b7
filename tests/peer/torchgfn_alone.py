"""The torchgfn backend's loop with nothing around it but a clock. Reads a case's `config`, and prints its `timed`."""

import json
import sys
import time

import torch

from gfnprof_bridge.trainer import Trainer


def main() -> None:
    config = json.load(sys.stdin)
    torch.set_num_threads(config["threads"])
    trainer = Trainer(config)
    timed: dict[str, list[float]] = {"ms": [], "loss": []}
    for index in range(config["warmup_iters"] + config["n_iterations"]):
        start = time.perf_counter()
        loss, _ = trainer.iterate()
        elapsed = time.perf_counter() - start
        if index >= config["warmup_iters"]:
            timed["ms"].append(1000 * elapsed)
            timed["loss"].append(loss)
    json.dump(timed, sys.stdout)


if __name__ == "__main__":
    main()
