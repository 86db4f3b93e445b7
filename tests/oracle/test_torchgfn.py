"""gfnprof against torchgfn 2.4.1, on the same weights and trajectories."""

import itertools

import pytest
import torch
from probe import load_weights, parameters_by_name, replay, run_probe, with_prefix

from gfnprof_bridge.workloads import build_gflownet, build_workload

torch.set_num_threads(1)
TOLERANCE = 1e-4
WEIGHTINGS = ["DB", "ModifiedDB", "TB", "equal", "equal_within", "geometric", "geometric_within"]
BITS = {"bitseq_word_size": 2, "bitseq_seq_size": 10, "bitseq_n_modes": 3, "bitseq_temperature": 0.7, "seed": 5}
ODD_SIZES = {
    "hypergrid": {"hypergrid_ndim": 3, "hypergrid_height": 3, "hidden_dim": 37, "hypergrid_shared_trunk": "off"},
    "discrete_ebm": {"ebm_ndim": 5},
    "line": {"line_n_steps": 3, "line_hidden_dim": 19, "line_n_hidden": 1, "line_std_min": 0.3, "line_std_max": 2},
    "bitseq_mlp": BITS | {"bitseq_mlp_hidden_dim": 21, "bitseq_mlp_n_hidden": 2},
    "bitseq_recurrent": BITS | {"bitseq_embedding_dim": 7, "bitseq_hidden_size": 13, "bitseq_num_layers": 3},
    "diffusion": {
        "diffusion_num_steps": 7,
        "diffusion_sigma": 2,
        "diffusion_dim": 3,
        "diffusion_num_components": 5,
        "diffusion_target_seed": 11,
        "diffusion_hidden_dim": 23,
        "diffusion_joint_layers": 3,
        "diffusion_harmonics_dim": 5,
        "diffusion_t_emb_dim": 9,
        "diffusion_s_emb_dim": 9,
        "diffusion_keep_logprobs": "off",
    },
    "graph_ring": {"ring_n_nodes": 3, "ring_embedding_dim": 22, "ring_num_conv_layers": 2, "ring_reward": 7},
    "ising": {"ising_size": 3, "ising_coupling": -0.3, "hidden_dim": 29, "n_hidden": 1},
    "bitseq_any_order": {
        "bitseq_word_size": 2,
        "bitseq_seq_size": 16,
        "bitseq_n_modes": 7,
        "hidden_dim": 31,
        "seed": 3,
    },
}
VALID_ONLY_ON = {
    "modified_db": ("hypergrid", "graph_ring"),
    "fm": ("hypergrid", "discrete_ebm", "bitseq_mlp", "ising", "bitseq_any_order"),
}
PAIRS = [
    (env, loss)
    for env, loss in itertools.product(ODD_SIZES, ["tb", "db", "modified_db", "subtb", "log_variance", "fm"])
    if env in VALID_ONLY_ON.get(loss, ODD_SIZES)
]


def assert_close(actual, expected, what, floor=0.0):
    scale = max(expected.double().norm().item(), floor)
    assert (actual.double() - expected.reshape(actual.shape).double()).norm().item() <= TOLERANCE * scale, what


def assert_same_gradients(ours, parameters, loss):
    assert_close(ours["loss"], loss.detach(), "loss")
    loss.backward()
    gradients = with_prefix(ours, "gradient:")
    expected = {name: torch.zeros_like(p) if p.grad is None else p.grad for name, p in parameters.items()}
    # A gradient below a hundredth of the whole is what cancellation left, and is held to the tolerance of that share.
    floor = 0.01 * torch.cat([gradient.flatten() for gradient in expected.values()]).norm().item()
    assert floor > 0
    for name, gradient in expected.items():
        assert_close(gradients.get(name, torch.zeros_like(gradient)), gradient, name, floor)


def assert_same_masks(config, ours, batch):
    states = batch.states[:-1]
    visited = ~states.is_sink_state
    forward, backward = states[visited].forward_masks, states[visited].backward_masks
    if config["env"] == "graph_ring":
        forward = torch.cat([forward["edge_index"], forward["action_type"][:, 2:]], 1)
        backward = backward["edge_index"]
    assert torch.equal(ours["forward_mask"].transpose(0, 1)[visited].bool(), forward)
    assert torch.equal(ours["backward_mask"].transpose(0, 1)[visited].bool(), backward)


def summed_directly(config, log_pf, log_pb, log_f, log_reward, lengths):
    """db, and subtb with geometric weights, term by term from their definitions."""
    weighting, decay, longest = config.get("subtb_weighting", "DB"), config.get("subtb_lambda"), max(lengths)
    total = 0
    for b, length in enumerate(lengths):
        flow = [*log_f[b, :length], log_reward[b]]
        for i, j in itertools.combinations(range(length + 1), 2):
            k = j - i
            if weighting == "DB":
                weight = (k == 1) / sum(lengths)
            elif weighting == "geometric":
                share = decay ** (k - 1) / sum(decay**m for m in range(longest))
                weight = share / sum(max(other - k + 1, 0) for other in lengths)
            else:
                within = sum((length - m + 1) * decay ** (m - 1) for m in range(1, length + 1))
                weight = decay ** (k - 1) / (len(lengths) * within)
            total = total + weight * (flow[i] + (log_pf[b, i:j] - log_pb[b, i:j]).sum() - flow[j]) ** 2
    return total


def recurrent_loss(config, workload, extras, ours, batch):
    """The library's estimator feeds its LSTM repeated prefixes, so this gives the LSTM the whole sequence itself."""
    lstm = workload.pf.module
    words = ours["actions"][:, :-1].long()
    tokens = torch.cat([torch.full((len(words), 1), lstm.vocab_size), words], 1)
    features, _ = lstm.lstm(lstm.embedding(tokens))
    logits, _ = lstm(tokens, lstm.init_carry(len(words), tokens.device))
    allowed = batch.states[:-1].forward_masks.transpose(0, 1)
    log_pf = (
        logits.masked_fill(~allowed, -torch.inf).log_softmax(2).gather(2, ours["actions"].long().unsqueeze(2))[..., 0]
    )
    assert_close(ours["log_pf"], log_pf.detach(), "log P_F")
    assert not ours["log_pb"].any()
    if config["loss"] == "tb":
        return (extras["log_z"] + log_pf.sum(1) - batch.log_rewards).square().mean()
    if config["loss"] == "log_variance":
        return (log_pf.sum(1) - batch.log_rewards).var(correction=0)
    log_f = extras["pf.flow"](features)[..., 0]
    return summed_directly(config, log_pf, ours["log_pb"], log_f, batch.log_rewards, batch.terminating_idx.tolist())


def set_up(build, folder, options):
    # The third iteration, where no weight is at its initial 0 or 1 any more.
    config, (*_, ours) = run_probe(build, folder, options)
    workload = build_workload(config)
    recurrent = config["env"] == "bitseq_recurrent"
    model = None if recurrent and config["loss"] in ("db", "subtb") else build_gflownet(config, workload)
    extras = {"log_z": model.logZ} if config["loss"] == "tb" else {}
    if model is None:
        extras = {"pf.flow": torch.nn.Linear(config["bitseq_hidden_size"], 1)}
    parameters = parameters_by_name(config, workload, extras)
    load_weights(parameters, ours)
    return config, ours, workload, model, extras, parameters


def compare(build, folder, options):
    config, ours, workload, model, extras, parameters = set_up(build, folder, options)
    batch = replay(config, workload.env, ours)
    assert_close(ours["log_reward"], batch.log_rewards, "log R")
    if "forward_mask" in ours:
        assert_same_masks(config, ours, batch)
    if config["env"] == "bitseq_recurrent":
        loss = recurrent_loss(config, workload, extras, ours, batch)
    elif config["loss"] == "fm":
        start = workload.env.reset(1)
        assert_close(ours["log_z"], model.logF(start)[start.forward_masks].logsumexp(0).detach(), "log Z")
        loss = model.loss(workload.env, model.to_training_samples(batch), recalculate_all_logprobs=False)
    else:
        log_pf, log_pb = build_gflownet(config | {"loss": "tb"}, workload).get_pfs_and_pbs(batch)
        assert_close(ours["log_pf"], log_pf.detach().T, "log P_F")
        assert_close(ours["log_pb"], log_pb.detach().T, "log P_B")
        if config["loss"] == "log_variance":
            assert_close(ours["log_z"], -model.get_scores(batch).mean().detach(), "log Z", floor=1)
        loss = model.loss(workload.env, model.to_training_samples(batch), recalculate_all_logprobs=True)
    assert_same_gradients(ours, parameters, loss)


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize("size", ["default", "odd"])
@pytest.mark.parametrize(("env", "loss"), PAIRS)
def test_pair_agrees(build, tmp_path, env, loss, size, mode):
    sizes = ODD_SIZES[env] | {"batch_size": 13} if size == "odd" else {}
    compare(build, tmp_path, {"env": env, "loss": loss, "compile": mode} | sizes)


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize(
    ("env", "loss"),
    [("hypergrid", "subtb"), ("ising", "fm"), ("bitseq_recurrent", "tb"), ("diffusion", "log_variance")],
)
def test_a_batch_with_replayed_trajectories_agrees(build, tmp_path, env, loss, mode):
    replay = {"batch_size": 7, "replay_capacity": 16, "replay_batch_size": 10}
    compare(build, tmp_path, {"env": env, "loss": loss, "compile": mode} | ODD_SIZES[env] | replay)


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_subtb_weighting_agrees(build, tmp_path, weighting, mode):
    options = {"loss": "subtb", "subtb_weighting": weighting, "subtb_lambda": 0.7, "hidden_dim": 16, "compile": mode}
    compare(build, tmp_path, options)


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize("weighting", ["geometric", "geometric_within"])
@pytest.mark.parametrize("decay", [0, 1])
def test_subtb_at_the_ends_of_lambda_equals_direct_sum(build, tmp_path, weighting, decay, mode):
    options = {"loss": "subtb", "subtb_weighting": weighting, "subtb_lambda": decay, "hidden_dim": 16, "compile": mode}
    config, ours, workload, model, _, parameters = set_up(build, tmp_path, options)
    batch = replay(config, workload.env, ours)
    log_pf, log_pb = model.get_pfs_and_pbs(batch)
    log_f = model.calculate_log_state_flows(workload.env, batch, log_pf)
    loss = summed_directly(config, log_pf.T, log_pb.T, log_f.T, batch.log_rewards, batch.terminating_idx.tolist())
    assert_same_gradients(ours, parameters, loss)


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize("target", ["gmm4", "gmm8", "gmm25_prior", "easy_funnel", "hard_funnel", "many_well"])
def test_diffusion_target_agrees(build, tmp_path, target, mode):
    options = {"env": "diffusion", "diffusion_target": target, "diffusion_sigma": 1, "diffusion_num_steps": 8}
    compare(build, tmp_path, options | {"diffusion_zero_init": "on", "compile": mode})


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize("loss", ["tb", "db", "subtb", "log_variance"])
def test_reward_clipping_agrees(build, tmp_path, loss, mode):
    compare(build, tmp_path, {"env": "bitseq_mlp", "loss": loss, "log_reward_clip_min": -2.5, "compile": mode})


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize("height", [11, 21, 31])
def test_hypergrid_rewards_round_as_float32(build, tmp_path, height, mode):
    options = {"hypergrid_ndim": 1, "hypergrid_height": height, "hidden_dim": 8, "batch_size": 2000}
    compare(build, tmp_path, options | {"compile": mode})


@pytest.mark.parametrize("mode", ["eager", "both", "step"])
@pytest.mark.parametrize(("env", "loss", "limit"), [("hypergrid", "tb", 0.5), ("bitseq_mlp", "db", 1e3)])
def test_update_is_torch_clipping_and_adam(build, tmp_path, env, loss, limit, mode):
    rates = {"lr": 0.002, "lr_logz": 0.3, "lr_logf": 0.05}
    options = {"env": env, "loss": loss, "grad_clip": limit, "compile": mode} | rates | ODD_SIZES[env]
    _, iterations = run_probe(build, tmp_path, options, 6)
    start = with_prefix(iterations[0], "weight:")
    weights = {name: value.clone().requires_grad_() for name, value in start.items()}

    def rate(name):
        return rates["lr_logz" if name == "log_z" else "lr_logf" if "flow" in name else "lr"]

    optimizer = torch.optim.Adam([{"params": [value], "lr": rate(name)} for name, value in weights.items()])
    for tensors in iterations[:-1]:
        for name, gradient in with_prefix(tensors, "gradient:").items():
            weights[name].grad = gradient
        torch.nn.utils.clip_grad_norm_(weights.values(), limit)
        optimizer.step()
    for name, value in with_prefix(iterations[-1], "weight:").items():
        assert_close(value - start[name], weights[name].detach() - start[name], name)
