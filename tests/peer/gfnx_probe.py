"""Says what the gfnx backend's trainer sees and computes, for the tests. It runs in gfnx's own Python.

Reads a list of configs as JSON from stdin, and writes what it found of each to stdout.
"""

import json
import sys
from typing import Any

import jax
import numpy as np

from gfnprof_gfnx.trainer import Trainer


def examine(config: dict[str, Any]) -> dict[str, Any]:
    """Gives the first batch, which is drawn with the key that the first iteration uses, and that iteration."""
    trainer = Trainer(config)
    workload, policy = trainer.workload, trainer.carry["weights"]["policy"]
    if "exit_bias" in config:
        ((matrix, bias),) = policy["pf"]
        policy["pf"] = [(matrix, bias.at[-1].set(config["exit_bias"]))]

    def first_batch(layers: Any, params: Any, key: Any) -> dict[str, Any]:
        batch, facts = trainer.sample(layers, params, jax.random.split(key)[1])
        return {
            "inputs": workload.encode(batch.obs),
            "actions": batch.action,
            "lengths": facts["trajectory_length"],
            "log_rewards": facts["log_gfn_reward"],
            "forbidden": jax.vmap(workload.env.get_invalid_mask, (0, None))(batch.state, params),
        }

    found = jax.jit(first_batch)(policy, trainer.params, trainer.carry["key"]) | {"before": trainer.state()}
    if config.get("trains", True):
        trainer.compile()
        found["loss"], found["transitions"] = trainer.iterate()
        found["after"] = trainer.state()
    return dict(jax.tree.map(lambda array: np.asarray(array).tolist(), found))


if __name__ == "__main__":
    json.dump([examine(config) for config in json.load(sys.stdin)], sys.stdout)
