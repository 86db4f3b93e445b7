"""Runs the probe program, and puts its weights and actions into torchgfn's objects."""

import json
import math
import re
import subprocess

import numpy as np
import torch
from gfn.containers import Trajectories


def read_tensors(path):
    tensors = {}
    with path.open("rb") as stream:
        while header := stream.readline().decode().split():
            shape = [int(size) for size in header[1:]]
            numbers = np.frombuffer(stream.read(4 * math.prod(shape)), np.float32)
            tensors[header[0]] = torch.tensor(numbers).reshape(shape)
    return tensors


def run_probe(build, folder, options, iterations=3):
    """The resolved config, and the tensors of each iteration."""
    arguments = " ".join(f"{key}={value}" for key, value in options.items())
    subprocess.run([build / "probe", folder, str(iterations), arguments], check=True)
    config = json.loads((folder / "case.json").read_text())["config"]
    return config, [read_tensors(folder / str(index)) for index in range(iterations)]


def with_prefix(tensors, prefix):
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}


def layers_of(name, module):
    """A module's Linear layers in order, each with the LayerNorm that follows it, by gfnprof's names."""
    found, index = {}, -1
    for layer in module.modules():
        if isinstance(layer, torch.nn.Linear):
            index += 1
            found[f"{name}.{index}"] = layer
        elif isinstance(layer, torch.nn.LayerNorm):
            found[f"{name}.{index}.norm"] = layer
    return found


def graph_modules(name, gnn):
    found = {f"{name}.embedding": gnn.embedding.weight, f"{name}.norm": gnn.norm}
    for index, (conv, halves) in enumerate(zip(gnn.conv_blks[::2], gnn.conv_blks[1::2], strict=True)):
        prefix = f"{name}.conv.{index}"
        for side, part in (("in", conv.conv_in), ("out", conv.conv_out)):
            found |= {f"{prefix}.{side}.weight": part.lin.weight, f"{prefix}.{side}.bias": part.bias}
        found[f"{prefix}.root"] = conv.lin
        found |= layers_of(f"{prefix}.first", halves[0]) | layers_of(f"{prefix}.second", halves[1])
    for head in ("node_class", "edge_class", "node_index"):
        found |= layers_of(f"{name}.{head}", getattr(gnn, f"{head}_mlp"))
    return found | layers_of(f"{name}.type", gnn.action_type_mlp)


def policy_modules(env, loss, workload):
    pf = workload.pf.module
    if env == "graph_ring":
        return graph_modules("pf", pf) | graph_modules("pb", workload.pb.module)
    if env == "diffusion":
        joint = layers_of("pf.joint", pf.joint_model)
        ends = {"pf.forward": joint.popitem()[1], "pf.phase": pf.t_model.timestep_phase, "pf.state": pf.s_model.s_model}
        return joint | ends | layers_of("pf.time", pf.t_model)
    if env == "bitseq_recurrent":
        sides = {"ih": "input", "hh": "hidden"}
        found = {"pf.embedding": pf.embedding.weight, "pf.forward": pf.output_projection}
        for name, parameter in pf.lstm.named_parameters():
            kind, side, layer = re.fullmatch(r"(\w+)_(ih|hh)_l(\d+)", name).groups()
            found[f"pf.lstm.{layer}.{sides[side]}.{kind}"] = parameter
        return found
    found = layers_of("pf.trunk", pf.trunk) | {"pf.forward": pf.last_layer}
    if loss == "fm":
        return found
    pb = workload.pb.module
    if pb.trunk is pf.trunk:
        return found | {"pf.backward": pb.last_layer}
    return found | layers_of("pb.trunk", pb.trunk) | {"pb.backward": pb.last_layer}


def flow_modules(env, module):
    if env == "bitseq_mlp":
        return {"pf.flow": module.last_layer}
    layers = layers_of("logf.trunk", module)
    head = layers.popitem()[1]
    return layers | {"logf.flow": head}


def parameters_by_name(config, workload, extras):
    """torchgfn's parameters under the names that gfnprof gives them."""
    found = policy_modules(config["env"], config["loss"], workload) | extras
    if config["loss"] in ("db", "subtb") and workload.log_f is not None:
        found |= flow_modules(config["env"], workload.log_f.module)
    parameters = {}
    for name, item in found.items():
        if isinstance(item, torch.nn.Module):
            parameters |= {f"{name}.{part}": value for part, value in item.named_parameters()}
        else:
            parameters[name] = item
    return parameters


def load_weights(parameters, tensors):
    weights = with_prefix(tensors, "weight:")
    assert weights.keys() == parameters.keys()
    for name, parameter in parameters.items():
        parameter.data = weights[name].reshape(parameter.shape)


def library_actions(config, env, actions, exits):
    if config["env"] == "graph_ring":
        # The type (1 adds an edge, 2 exits), three unused parts, and the edge.
        moves = torch.zeros(len(actions), 5, dtype=torch.long)
        moves[:, 0] = 1 + exits
        moves[:, 4] = actions.masked_fill(exits, 0)
        return moves
    moves = actions if actions.dim() == 2 else actions.long().unsqueeze(1)
    return torch.where(exits.unsqueeze(1), env.Actions.exit_action, moves)


def replay(config, env, tensors):
    """The trajectories that torchgfn's environment makes of gfnprof's actions."""
    lengths = tensors["lengths"].long()
    states, actions = [env.reset(batch_shape=(len(lengths),))], []
    for step in range(lengths.max()):
        taken = library_actions(config, env, tensors["actions"][:, step], lengths == step + 1)
        actions.append(env.Actions(torch.where((lengths > step).unsqueeze(1), taken, env.Actions.dummy_action)))
        states.append(env._step(states[-1], actions[-1]))
    return Trajectories(env, env.States.stack(states), env.Actions.stack(actions), lengths)
