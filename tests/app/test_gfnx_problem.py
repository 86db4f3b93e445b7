"""gfnx poses the problem that torchgfn does: its trajectories are walked again in torchgfn's environments."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import torch

from gfnprof_bridge.workloads import build_workload

ROOT = Path(__file__).parents[2]
COMMON = {"device": "cpu", "debug": False, "seed": 7, "batch_size": 12, "epsilon": 0, "hidden_dim": 16, "n_hidden": 2}
COMMON |= {"loss": "tb", "lr": 1e-3, "lr_logz": 0.1, "grad_clip": "off"}


def grid(dims, height, shared=True):
    return {"env": "hypergrid", "hypergrid_ndim": dims, "hypergrid_height": height, "hypergrid_shared_trunk": shared}


def bits(word, size, modes):
    return {"env": "bitseq_any_order", "bitseq_word_size": word, "bitseq_seq_size": size, "bitseq_n_modes": modes}


TRAINED = {
    "grid": grid(2, 4, shared=False) | {"epsilon": 0.3, "grad_clip": 0.5, "log_reward_clip_min": -1.0},
    "ising": {"env": "ising", "ising_size": 3, "ising_coupling": 0.44},
    "bytes": bits(2, 16, 4) | {"loss": "log_variance"},
    # Cells 3 and 12 of 16 lie on the edge of a band, where the rounding of a division decides their reward.
    "edges": grid(1, 16) | {"batch_size": 80, "exit_bias": -2.0},
}
SAMPLED = {
    "random modes": bits(3, 9, 5),
    "exploring": grid(1, 4) | {"batch_size": 2000, "exit_bias": -30.0, "epsilon": 0.4},
}
CASES = {name: COMMON | case | {"trains": name in TRAINED} for name, case in (TRAINED | SAMPLED).items()}


@pytest.fixture(scope="module")
def probed(gfnx_python):
    result = subprocess.run(
        [gfnx_python, ROOT / "tests/peer/gfnx_probe.py"],
        input=json.dumps(list(CASES.values())),
        env=os.environ | {"PYTHONPATH": str(ROOT / "resources/python"), "JAX_PLATFORMS": "cpu"},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return dict(zip(CASES, json.loads(result.stdout), strict=True))


def walk(workload, actions):
    """Gives the states before each of the actions, and the one after the last unless that is the exit."""
    env = workload.env
    states = [env.reset(1)]
    for action in actions:
        if action != env.n_actions - 1:
            states.append(env._step(states[-1], env.actions_from_tensor(torch.tensor([[action]]))))
    return states


def trajectories(name, found):
    workload = build_workload(CASES[name])
    taken = [actions[:length] for actions, length in zip(found["actions"], found["lengths"], strict=True)]
    return workload, [(actions, walk(workload, actions)) for actions in taken]


@pytest.mark.parametrize("name", [name for name in CASES if name != "exploring"])
def test_inputs_masks_and_rewards_are_torchgfn_s(probed, name):
    found = probed[name]
    workload, walked = trajectories(name, found)
    for index, (actions, states) in enumerate(walked):
        assert states[-1].forward_masks[0, -1]
        assert found["log_rewards"][index] == pytest.approx(workload.env.log_reward(states[-1]).item(), abs=1e-5)
        for step, state in enumerate(states):
            assert found["inputs"][index][step] == workload.pf.preprocessor(state)[0].tolist()
        for step in range(len(actions)):
            allowed = [not each for each in found["forbidden"][index][step]]
            # Where gfnx has no exit action, that is forbidden until the state is full.
            assert allowed + [False] * (workload.env.n_actions - len(allowed)) == states[step].forward_masks[0].tolist()
    if name == "edges":
        assert {states[-1].tensor.item() for _, states in walked} >= {3, 12}


def test_exploration_mixes_in_a_uniform_choice(probed):
    # The policy never exits at once, and a uniform choice does so half the time. The deviation is 0.009.
    assert probed["exploring"]["lengths"].count(1) / 2000 == pytest.approx(0.4 / 2, abs=0.04)


def logits(weights, trunk, head, inputs):
    for layer in range(COMMON["n_hidden"]):
        inputs = (inputs @ weights[f"policy.{trunk}.{layer}.0"] + weights[f"policy.{trunk}.{layer}.1"]).relu()
    return (inputs @ weights[f"policy.{head}.0.0"] + weights[f"policy.{head}.0.1"])[0]


def score(weights, workload, actions, states):
    """Σ log P_F − Σ log P_B. gfnx's P_B chooses a position: the one in which a state differs from its parent."""
    inputs = [workload.pf.preprocessor(state).float() for state in states]
    total = 0
    for step, action in enumerate(actions):
        pf = logits(weights, "trunk", "pf", inputs[step])
        total += pf[action] - pf[states[step].forward_masks[0, : len(pf)]].logsumexp(0)
    for step in range(1, len(states)):
        pb = logits(weights, "pb_trunk" if "policy.pb_trunk.0.0" in weights else "trunk", "pb", inputs[step])
        child = states[step].tensor[0]
        total -= pb[child != states[step - 1].tensor[0]].sum() - pb[child != states[0].tensor[0]].logsumexp(0)
    return total


@pytest.mark.parametrize("name", TRAINED)
def test_the_loss_the_gradients_and_the_update_are_torch_s(probed, name):
    config, found = CASES[name], probed[name]
    workload, walked = trajectories(name, found)
    weights = {
        key.removeprefix("weights."): torch.tensor(values, requires_grad=True)
        for key, values in found["before"].items()
        if key.startswith("weights.")
    }
    log_rewards = torch.cat([workload.env.log_reward(states[-1]) for _, states in walked])
    scores = torch.stack([score(weights, workload, *each) for each in walked])
    scores = scores - log_rewards.clamp_min(config.get("log_reward_clip_min", -torch.inf))
    loss = (weights["log_z"] + scores).square().mean() if config["loss"] == "tb" else scores.var(correction=0)
    assert found["loss"] == pytest.approx(loss.item(), rel=1e-4)
    assert found["transitions"] == sum(len(states) for _, states in walked)
    if config["loss"] == "log_variance":
        assert found["after"]["batch_log_z"] == pytest.approx(-scores.mean().item(), rel=1e-4)

    loss.backward()
    if config["grad_clip"] != "off":
        assert torch.nn.utils.clip_grad_norm_(weights.values(), config["grad_clip"]) > config["grad_clip"]
    groups = [
        {"params": [tensor], "lr": config["lr_logz" if key == "log_z" else "lr"]} for key, tensor in weights.items()
    ]
    torch.optim.Adam(groups).step()
    for key, tensor in weights.items():
        (moment,) = (values for saved, values in found["after"].items() if saved.endswith(f".mu.{key}"))
        torch.testing.assert_close(torch.tensor(moment), 0.1 * tensor.grad, rtol=1e-3, atol=1e-5)
        # Adam's first step is as long for a gradient that is only rounding as for any other.
        is_clear = tensor.grad.abs() > 1e-4
        torch.testing.assert_close(torch.tensor(found["after"][f"weights.{key}"])[is_clear], tensor[is_clear])
