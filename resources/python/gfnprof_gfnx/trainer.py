"""One iteration of training on gfnx's rollout, as one function that XLA compiles."""

from typing import Any

import gfnx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from gfnx.utils.exploration import apply_epsilon_greedy_vmap
from gfnx.utils.masking import mask_logits

from gfnprof_gfnx.networks import both_logits, forward_logits, initial_policy
from gfnprof_gfnx.workloads import Config, build_workload


def make_optimizer(config: Config, weights: dict[str, Any]) -> Any:
    adam = {name: optax.adam(config["lr_logz" if name == "log_z" else "lr"]) for name in weights}
    by_group = optax.multi_transform(adam, {name: name for name in adam})
    if config["grad_clip"] == "off":
        return by_group
    return optax.chain(optax.clip_by_global_norm(config["grad_clip"]), by_group)


def chosen_log_prob(logits: Any, invalid: Any, actions: Any) -> Any:
    log_probs = jax.nn.log_softmax(mask_logits(logits, invalid))
    return jnp.take_along_axis(log_probs, actions[:, None], axis=1)[:, 0]


def as_rows(tree: Any) -> Any:
    """Joins the axes of trajectories and steps."""
    return jax.tree.map(lambda table: table.reshape(-1, *table.shape[2:]), tree)


class Trainer:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.workload = build_workload(config)
        weights: dict[str, Any] = {"policy": initial_policy(config, self.workload)}
        if config["loss"] == "tb":
            weights["log_z"] = jnp.zeros((), jnp.float32)
        self._optimizer = make_optimizer(config, weights)
        self.parameters = sum(leaf.size for leaf in jax.tree.leaves(weights))
        self.carry = {"weights": weights, "adam": self._optimizer.init(weights)}
        self.carry["key"] = jax.random.PRNGKey(np.uint32(config["seed"]))
        if config["loss"] == "log_variance":
            self.carry["batch_log_z"] = jnp.full((), jnp.nan, jnp.float32)
        # An argument, since XLA divides by a constant through its reciprocal, which moves HyperGrid's bands of reward.
        self.params = jax.device_put(self.workload.params)
        self._compiled: Any = None

    def compile(self) -> None:
        """Ahead of the first iteration, so that none of them includes it."""
        self._compiled = jax.jit(self._update, donate_argnums=0).lower(self.carry, self.params).compile()

    def rows(self) -> int:
        """The states that an iteration passes through a trunk: all steps of all trajectories, padding included."""
        passes = 3 if "pb_trunk" in self.carry["weights"]["policy"] else 2
        return int(passes * self.config["batch_size"] * (self.workload.env.max_steps_in_episode + 1))

    def iterate(self) -> tuple[Any, Any]:
        """Gives the loss and the number of transitions, once the update is done."""
        self.carry, loss, transitions = self._compiled(self.carry, self.params)
        return loss.block_until_ready(), transitions

    def prime(self) -> None:
        """Refills the caches with an iteration on a copy, whose draws are not those of the next one."""
        copy = jax.tree.map(np.array, self.carry)
        copy["key"] = ~copy["key"]
        jax.block_until_ready(self._compiled(copy, self.params))

    def log_z(self) -> float:
        return float(self.carry["weights"]["log_z"] if self.config["loss"] == "tb" else self.carry["batch_log_z"])

    def state(self) -> dict[str, Any]:
        """Whole numbers are given as their bytes, which float32 holds exactly."""
        leaves = {self._name(path): np.array(leaf) for path, leaf in jax.tree.leaves_with_path(self.carry)}
        return {
            name: leaf if leaf.dtype == np.float32 else leaf.ravel().view(np.uint8) for name, leaf in leaves.items()
        }

    def restore(self, state: dict[str, Any]) -> None:
        def restored(path: Any, leaf: Any) -> Any:
            saved = state[self._name(path)]
            values = saved if leaf.dtype == np.float32 else saved.astype(np.uint8).view(leaf.dtype)
            return jnp.array(values.reshape(leaf.shape))

        self.carry = jax.tree.map_with_path(restored, self.carry)

    def sample(self, policy: Any, params: Any, key: Any) -> tuple[Any, dict[str, Any]]:
        workload, epsilon = self.workload, self.config["epsilon"]

        def logits(for_exploring: Any, observations: Any, layers: Any) -> tuple[Any, dict[str, Any]]:
            own = forward_logits(layers, workload.encode(observations))
            return apply_epsilon_greedy_vmap(for_exploring, own, epsilon) if epsilon > 0 else own, {}

        batch, facts = gfnx.utils.forward_rollout(key, self.config["batch_size"], logits, policy, workload.env, params)
        return batch, facts

    def scores(self, policy: Any, params: Any, batch: Any, log_rewards: Any) -> Any:
        """Σ log P_F − Σ log P_B − log R of each trajectory."""
        env = self.workload.env
        pf_logits, pb_logits = (
            logits.reshape(*batch.pad.shape, -1)
            for logits in both_logits(policy, self.workload.encode(as_rows(batch.obs)))
        )
        parents, actions, pf_logits = as_rows(
            jax.tree.map(lambda table: table[:, :-1], (batch.state, batch.action, pf_logits))
        )
        children, pb_logits = as_rows(jax.tree.map(lambda table: table[:, 1:], (batch.state, pb_logits)))
        undoing = env.get_backward_action(parents, actions, children, params)
        log_pf = chosen_log_prob(pf_logits, env.get_invalid_mask(parents, params), actions)
        log_pb = chosen_log_prob(pb_logits, env.get_invalid_backward_mask(children, params), undoing)
        steps = jnp.where(batch.pad[:, :-1], 0, (log_pf - log_pb).reshape(len(log_rewards), -1))
        return steps.sum(1) - jnp.maximum(log_rewards, self.config.get("log_reward_clip_min", -jnp.inf))

    def _loss(self, weights: Any, params: Any, batch: Any, log_rewards: Any) -> tuple[Any, Any]:
        """log_variance is tb with the batch's own estimate in place of the parameter."""
        scores = self.scores(weights["policy"], params, batch, log_rewards)
        log_z = weights["log_z"] if self.config["loss"] == "tb" else -scores.mean()
        return jnp.mean((log_z + scores) ** 2), log_z

    def _update(self, carry: dict[str, Any], params: Any) -> tuple[dict[str, Any], Any, Any]:
        key, for_batch = jax.random.split(carry["key"])
        weights = carry["weights"]
        batch, facts = self.sample(weights["policy"], params, for_batch)
        with_gradients = jax.value_and_grad(self._loss, has_aux=True)
        (loss, log_z), gradients = with_gradients(weights, params, batch, facts["log_gfn_reward"])
        updates, adam = self._optimizer.update(gradients, carry["adam"])
        updated = {"weights": optax.apply_updates(weights, updates), "adam": adam, "key": key}
        if "batch_log_z" in carry:
            updated["batch_log_z"] = log_z
        # The other backends count a forced exit, and gfnx's rollout too evaluates the full state.
        lengths = facts["trajectory_length"] + (0 if self.workload.has_exit else 1)
        return updated, loss, lengths.sum()

    @staticmethod
    def _name(path: Any) -> str:
        return str(jax.tree_util.keystr(path, simple=True, separator="."))
