"""The torchgfn backend's trainer, in this process: its newer workloads and losses, and replay."""

import math

import pytest
import torch

from gfnprof_bridge.trainer import Trainer
from gfnprof_bridge.workloads import build_workload

COMMON = {"device": "cpu", "debug": False, "seed": 0, "compile": "eager", "batch_size": 4, "epsilon": 0.05}
COMMON |= {"lr": 1e-3, "lr_logz": 0.1, "lr_logf": 1e-3, "grad_clip": 1.0, "subtb_weighting": "geometric_within"}
MLP = {"hidden_dim": 16, "n_hidden": 2}
BITS = {"bitseq_word_size": 2, "bitseq_seq_size": 6, "bitseq_n_modes": 3, "bitseq_temperature": 1.0}
DIFFUSION = {"target": "gmm2", "dim": 2, "num_steps": 4, "sigma": 5.0, "zero_init": False, "keep_logprobs": True}
DIFFUSION |= {"harmonics_dim": 4, "t_emb_dim": 8, "s_emb_dim": 8, "hidden_dim": 8, "joint_layers": 1}
KNOBS = {
    "hypergrid": MLP | {"hypergrid_ndim": 2, "hypergrid_height": 6, "hypergrid_shared_trunk": True},
    "discrete_ebm": {"ebm_ndim": 3},
    "ising": MLP | {"ising_size": 3, "ising_coupling": 0.44},
    "line": {"line_n_steps": 3, "line_hidden_dim": 8, "line_n_hidden": 1, "line_std_min": 0.1, "line_std_max": 1.0},
    "bitseq_mlp": BITS | {"bitseq_mlp_hidden_dim": 16, "bitseq_mlp_n_hidden": 1},
    "bitseq_recurrent": BITS
    | {"bitseq_embedding_dim": 4, "bitseq_hidden_size": 8, "bitseq_num_layers": 1, "bitseq_dropout": 0.0},
    "bitseq_any_order": BITS | MLP,
    "diffusion": {f"diffusion_{key}": value for key, value in DIFFUSION.items()},
    "graph_ring": {"ring_n_nodes": 3, "ring_embedding_dim": 8, "ring_num_conv_layers": 1}
    | {"ring_reward": 100.0, "ring_reward_eps": 1e-6},
}
REPLAY = {"replay_capacity": 10, "replay_batch_size": 6}
VECTORS = ["hypergrid", "discrete_ebm", "ising", "bitseq_mlp", "bitseq_any_order"]
PAIRS = [(env, "log_variance") for env in KNOBS] + [(env, "fm") for env in VECTORS]
PAIRS += [(env, loss) for env in ("hypergrid", "ising", "diffusion") for loss in ("tb", "db", "subtb")]
PAIRS += [("hypergrid", "modified_db"), ("graph_ring", "db")]


def config_of(env, loss="tb", **options):
    return COMMON | KNOBS[env] | {"env": env, "loss": loss} | options


def saved(trainer):
    """As a checkpoint has it."""
    return {name: tensor.detach().to(torch.float32, copy=True) for name, tensor in trainer.state().items()}


def losses(trainer, count):
    return [trainer.iterate()[0] for _ in range(count)]


def sequences(batch):
    actions = batch.actions.tensor[..., 0].T
    return [tuple(row[:length].tolist()) for row, length in zip(actions, batch.terminating_idx, strict=True)]


@pytest.mark.parametrize(("side", "log_z"), [(3, 16.541696), (4, 28.868068)])
def test_the_ising_lattice_has_the_published_log_z(side, log_z):
    assert build_workload(config_of("ising", ising_size=side)).env.log_partition() == pytest.approx(log_z, rel=1e-6)


def test_each_bit_sequence_of_a_batch_has_its_own_parent():
    env = build_workload(config_of("bitseq_mlp")).env
    states = env.states_from_tensor(torch.tensor([[1, -1, -1], [3, 0, -1], [2, 1, 3]]))
    parents = env._backward_step(states, env.actions_from_tensor(torch.tensor([[1], [0], [3]])))
    assert parents.tensor.tolist() == [[-1, -1, -1], [3, -1, -1], [2, 1, -1]]


@pytest.mark.parametrize(("env", "loss"), PAIRS)
def test_replay_goes_on_bit_for_bit_after_a_restore_a_priming_and_a_restart(env, loss):
    config = config_of(env, loss, **REPLAY)
    whole = Trainer(config)
    first = losses(whole, 3)
    checkpoint, log_z = saved(whole), whole.log_z()
    rest = losses(whole, 2)
    assert all(map(math.isfinite, first + rest))

    resumed = Trainer(config)
    resumed.restore(checkpoint)
    resumed.prime(99)
    assert resumed.log_z() == log_z
    assert losses(resumed, 2) == rest
    torch.testing.assert_close(saved(resumed), saved(whole), rtol=0, atol=0)
    resumed.restart()
    assert losses(resumed, 3) == first


def test_replay_draws_with_replacement_from_the_newest_trajectories():
    trainer = Trainer(config_of("ising", replay_capacity=6, replay_batch_size=200))
    sampled = []
    for _ in range(3):
        batch = sequences(trainer.iterate()[1])
        sampled += batch[:4]
        assert len(batch) == 204
        assert set(batch[4:]) == set(sampled[-6:])


@pytest.mark.parametrize("env", ["bitseq_recurrent", "diffusion"])
def test_a_replayed_trajectory_gets_the_log_probs_that_sampling_kept(env):
    trainer = Trainer(config_of(env, batch_size=2, epsilon=0, replay_capacity=1, replay_batch_size=2))
    log_probs = trainer.iterate()[1].log_probs
    assert log_probs.requires_grad
    torch.testing.assert_close(log_probs[:, 2:], log_probs[:, [1, 1]])


@pytest.mark.parametrize("loss", ["log_variance", "fm"])
def test_the_estimate_of_log_z_reaches_the_sum_of_the_rewards(loss):
    # Both cells of each side of a 2×2 grid are in the outer band, so R is 0.6 everywhere.
    trainer = Trainer(config_of("hypergrid", loss, hypergrid_height=2, lr=0.01, batch_size=16, grad_clip="off"))
    losses(trainer, 150)
    assert trainer.log_z() == pytest.approx(math.log(4 * 0.6), abs=0.02)


def test_gradients_are_clipped_unless_that_is_off():
    norms = []
    for limit in (0.5, "off"):
        trainer = Trainer(config_of("ising", grad_clip=limit))
        trainer.iterate()
        norms.append(torch.cat([parameter.grad.flatten() for parameter in trainer.parameters]).norm().item())
    assert norms[0] == pytest.approx(0.5, rel=1e-4)
    assert norms[1] > 5
