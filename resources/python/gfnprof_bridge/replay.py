"""Replay for the torchgfn backend, on the library's own buffer."""

from typing import Any

import torch
from gfn.containers import ReplayBuffer, Trajectories
from gfn.utils.prob_calculations import get_trajectory_pfs

from gfnprof_bridge.workloads import Config, Workload


class Replay:
    def __init__(self, config: Config, workload: Workload) -> None:
        self._workload = workload
        self._draws = config["replay_batch_size"]
        self._buffer = ReplayBuffer(workload.env, config["replay_capacity"])

    def clear(self) -> None:
        self._buffer.training_container = None

    def add(self, batch: Any) -> None:
        """The buffer gets a copy, since it pads what it is given, and keeps no log-probs."""
        copy = batch[:]
        copy.log_probs = None
        self._buffer.add(copy)

    def extend(self, batch: Any) -> None:
        """Appends trajectories from the buffer. The library's `sample` would draw them without replacement."""
        if len(self._buffer) == 0:
            return
        drawn = self._buffer.training_container[torch.randint(len(self._buffer), (self._draws,)).to(batch.device)]
        if self._workload.keeps_log_probs:
            drawn.log_probs = get_trajectory_pfs(self._workload.pf, drawn)
        batch.extend(drawn)

    def state(self) -> dict[str, torch.Tensor]:
        """The states are left out, since they follow from the actions, and a graph is no tensor."""
        if (kept := self._buffer.training_container) is None:
            return {}
        return {
            "replay.actions": kept.actions.tensor,
            "replay.lengths": kept.terminating_idx,
            "replay.log_rewards": kept.log_rewards,
        }

    def restore(self, state: dict[str, torch.Tensor]) -> None:
        self.clear()
        if "replay.actions" not in state:
            return
        env = self._workload.env
        actions = env.actions_from_tensor(state["replay.actions"].to(env.device, env.Actions.dummy_action.dtype))
        steps, count = actions.batch_shape
        states = [env.reset(count)]
        for step in range(steps):
            states.append(env._step(states[-1], actions[step]))
        self._buffer.training_container = Trajectories(
            env,
            env.States.stack(states),
            actions,
            state["replay.lengths"].to(env.device, torch.long),
            log_rewards=state["replay.log_rewards"].to(env.device, copy=True),
        )
