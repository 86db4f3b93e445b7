"""Times gfnx on hypergrid with tb, with the whole iteration jitted. It runs in gfnx's own environment.

Reads a gfnprof config as JSON from stdin, and writes the `ms` and `transitions` of each timed iteration to stdout.
"""

import json
import sys
import time
from functools import partial
from itertools import pairwise
from typing import Any

import gfnx
import jax
import jax.numpy as jnp
import optax
from gfnx.reward.hypergrid import GeneralHypergridRewardModule


def initial_weights(key: Any, widths: list[int]) -> list[Any]:
    layers = []
    for inputs, outputs in pairwise(widths):
        key, for_matrix, for_bias = jax.random.split(key, 3)
        uniform = partial(jax.random.uniform, minval=-(inputs**-0.5), maxval=inputs**-0.5)
        layers.append((uniform(for_matrix, (inputs, outputs)), uniform(for_bias, (outputs,))))
    return layers


def logits(layers: list[Any], x: Any) -> Any:
    """Those of P_F and then those of P_B, from one trunk."""
    for matrix, bias in layers[:-1]:
        x = jax.nn.relu(x @ matrix + bias)
    return x @ layers[-1][0] + layers[-1][1]


def chosen_log_prob(scores: Any, invalid: Any, action: Any) -> Any:
    log_probs = jax.nn.log_softmax(jnp.where(invalid, -1e30, scores))
    return jnp.take_along_axis(log_probs, action[..., None], axis=-1)[..., 0]


def time_gfnx(config: dict[str, Any]) -> dict[str, list[float]]:
    dims, height = config["hypergrid_ndim"], config["hypergrid_height"]
    env = gfnx.HypergridEnvironment(GeneralHypergridRewardModule(R0=0.1), dims, height)
    key, for_env, for_weights = jax.random.split(jax.random.PRNGKey(config["seed"]), 3)
    env_params = env.init(for_env)
    widths = [dims * height, *[config["hidden_dim"]] * config["n_hidden"], 2 * dims + 1]
    weights = {"policy": initial_weights(for_weights, widths), "log_z": jnp.zeros(())}
    adam = {"policy": optax.adam(config["lr"]), "log_z": optax.adam(config["lr_logz"])}
    optimizer = optax.chain(
        optax.clip_by_global_norm(config["grad_clip"]), optax.multi_transform(adam, {name: name for name in adam})
    )

    def policy(_key: Any, observations: Any, layers: list[Any]) -> tuple[Any, dict[str, Any]]:
        return logits(layers, observations)[..., : dims + 1], {}

    def trajectory_balance(current: Any, batch: Any, log_reward: Any) -> Any:
        scores = logits(current["policy"], batch.obs)
        cells = batch.state.state
        at_edge = jnp.pad(cells == height - 1, ((0, 0), (0, 0), (0, 1)))
        log_pf = jnp.where(batch.pad, 0, chosen_log_prob(scores[..., : dims + 1], at_edge, batch.action))
        moves = ~batch.pad[:, :-1] & (batch.action[:, :-1] < dims)
        undone = jnp.where(moves, batch.action[:, :-1], 0)
        log_pb = jnp.where(moves, chosen_log_prob(scores[:, 1:, dims + 1 :], cells[:, 1:] == 0, undone), 0)
        return jnp.mean((current["log_z"] + log_pf.sum(1) - log_pb.sum(1) - log_reward) ** 2)

    @partial(jax.jit, donate_argnums=(0, 1, 2))
    def iterate(current: Any, moments: Any, rng: Any) -> Any:
        rng, for_batch = jax.random.split(rng)
        batch, info = gfnx.utils.forward_rollout(
            for_batch, config["batch_size"], policy, current["policy"], env, env_params
        )
        loss, gradients = jax.value_and_grad(trajectory_balance)(current, batch, info["log_gfn_reward"])
        updates, moments = optimizer.update(gradients, moments)
        return optax.apply_updates(current, updates), moments, rng, loss, info["trajectory_length"].sum()

    state = optimizer.init(weights)
    timed: dict[str, list[float]] = {"ms": [], "transitions": []}
    for index in range(config["warmup_iters"] + config["n_iterations"]):
        start = time.perf_counter()
        weights, state, key, loss, transitions = jax.block_until_ready(iterate(weights, state, key))
        elapsed = time.perf_counter() - start
        if not jnp.isfinite(loss):
            raise FloatingPointError(f"gfnx's loss is {loss} at iteration {index}")
        if index >= config["warmup_iters"]:
            timed["ms"].append(1000 * elapsed)
            timed["transitions"].append(float(transitions))
    return timed


if __name__ == "__main__":
    json.dump(time_gfnx(json.load(sys.stdin)), sys.stdout)
