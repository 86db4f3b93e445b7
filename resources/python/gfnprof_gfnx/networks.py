"""P_F and P_B as MLPs, with PyTorch's initialisation."""

from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from gfnprof_gfnx.workloads import Config, Workload

# Each is a matrix and a bias.
Layers = list[tuple[Any, Any]]


def initial_layers(random: np.random.Generator, widths: list[int]) -> Layers:
    def uniform(inputs: int, *shape: int) -> Any:
        return jnp.asarray(random.uniform(-(inputs**-0.5), inputs**-0.5, shape).astype(np.float32))

    return [(uniform(inputs, inputs, outputs), uniform(inputs, outputs)) for inputs, outputs in pairwise(widths)]


def initial_policy(config: Config, workload: Workload) -> dict[str, Layers]:
    random = np.random.default_rng(config["seed"])
    width = config["hidden_dim"]
    trunk = [workload.inputs, *[width] * config["n_hidden"]]
    policy = {
        "trunk": initial_layers(random, trunk),
        "pf": initial_layers(random, [width, workload.env.action_space.n]),
        "pb": initial_layers(random, [width, workload.env.backward_action_space.n]),
    }
    if not config.get("hypergrid_shared_trunk", True):
        policy["pb_trunk"] = initial_layers(random, trunk)
    return policy


def features(trunk: Layers, inputs: Any) -> Any:
    for matrix, bias in trunk:
        inputs = jax.nn.relu(inputs @ matrix + bias)
    return inputs


def head(layers: Layers, hidden: Any) -> Any:
    ((matrix, bias),) = layers
    return hidden @ matrix + bias


def forward_logits(policy: dict[str, Layers], inputs: Any) -> Any:
    return head(policy["pf"], features(policy["trunk"], inputs))


def both_logits(policy: dict[str, Layers], inputs: Any) -> tuple[Any, Any]:
    """Those of P_F and of P_B. A shared trunk runs once."""
    hidden = features(policy["trunk"], inputs)
    for_pb = features(policy["pb_trunk"], inputs) if "pb_trunk" in policy else hidden
    return head(policy["pf"], hidden), head(policy["pb"], for_pb)
