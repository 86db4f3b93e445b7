"""bitseq_transformer, which torchgfn lacks, against torch.nn's own transformer on the same weights."""

import pytest
import torch
from probe import load_weights, replay, run_probe
from test_torchgfn import BITS, assert_close, assert_same_gradients, summed_directly

from gfnprof_bridge.workloads import build_workload


def reference_network(config):
    """The layers, and all parameters by gfnprof's names."""
    width, words = config["bitseq_embedding_dim"], 2 ** config["bitseq_word_size"]
    length = config["bitseq_seq_size"] // config["bitseq_word_size"] + 1
    shape = (width, config["bitseq_num_heads"], config["bitseq_hidden_size"])
    layers = [
        torch.nn.TransformerEncoderLayer(*shape, dropout=0, activation="gelu", batch_first=True, norm_first=True)
        for _ in range(config["bitseq_num_layers"])
    ]
    ends = {"pf.norm": torch.nn.LayerNorm(width), "pf.forward": torch.nn.Linear(width, words + 1)}
    parameters = {
        "pf.embedding": torch.zeros(words + 2, width, requires_grad=True),
        "pf.positions": torch.zeros(length, width, requires_grad=True),
    }
    if config["loss"] == "tb":
        parameters["log_z"] = torch.zeros(1, requires_grad=True)
    else:
        ends["pf.flow"] = torch.nn.Linear(width, 1)
    modules = dict(ends)
    for index, layer in enumerate(layers):
        name, attention = f"pf.layer.{index}", layer.self_attn
        modules |= {f"{name}.attention.norm": layer.norm1, f"{name}.attention.out": attention.out_proj}
        modules |= {f"{name}.feed.norm": layer.norm2, f"{name}.feed.0": layer.linear1, f"{name}.feed.1": layer.linear2}
        parameters[f"{name}.attention.in.weight"] = attention.in_proj_weight
        parameters[f"{name}.attention.in.bias"] = attention.in_proj_bias
    for name, module in modules.items():
        parameters |= {f"{name}.{part}": value for part, value in module.named_parameters()}
    return layers, ends, parameters


@pytest.mark.parametrize("loss", ["tb", "db", "subtb"])
@pytest.mark.parametrize(
    "options",
    [{}, BITS | {"bitseq_embedding_dim": 15, "bitseq_num_heads": 3, "efficient_attention": "off", "compile": "loss"}],
)
def test_transformer_agrees(build, tmp_path, loss, options):
    config, (*_, ours) = run_probe(build, tmp_path, {"env": "bitseq_transformer", "loss": loss} | options)
    layers, ends, parameters = reference_network(config)
    load_weights(parameters, ours)
    lookalike = config | {"env": "bitseq_recurrent", "bitseq_dropout": 0}
    batch = replay(config, build_workload(lookalike).env, ours)
    assert_close(ours["log_reward"], batch.log_rewards, "log R")

    # One causal pass over each finished sequence, where gfnprof makes one pass per prefix.
    actions = ours["actions"].long()
    tokens = torch.cat([torch.full((len(actions), 1), len(parameters["pf.embedding"]) - 1), actions[:, :-1]], 1)
    x = parameters["pf.embedding"][tokens] + parameters["pf.positions"]
    for layer in layers:
        x = layer(x, torch.nn.Transformer.generate_square_subsequent_mask(tokens.shape[1]))
    features = ends["pf.norm"](x)
    allowed = batch.states[:-1].forward_masks.transpose(0, 1)
    logits = ends["pf.forward"](features).masked_fill(~allowed, -torch.inf)
    log_pf = logits.log_softmax(2).gather(2, actions.unsqueeze(2))[..., 0]
    assert_close(ours["log_pf"], log_pf.detach(), "log P_F")
    if loss == "tb":
        expected = (parameters["log_z"] + log_pf.sum(1) - batch.log_rewards).square().mean()
    else:
        log_f, lengths = ends["pf.flow"](features)[..., 0], batch.terminating_idx.tolist()
        expected = summed_directly(config, log_pf, torch.zeros_like(log_pf), log_f, batch.log_rewards, lengths)
    assert_same_gradients(ours, parameters, expected)
