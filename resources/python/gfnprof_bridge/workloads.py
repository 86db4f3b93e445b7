"""A gfnprof case, given as the `config` of its record, built from torchgfn."""

import importlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import torch
from gfn.gym.bitSequenceNonAutoregressive import NonAutoregressiveBitSequence
from gfn.gym.discrete_ebm import IsingModel
from gfn.preprocessors import IdentityPreprocessor, KHotPreprocessor
from gfn.utils import modules
from gfn.utils.modules import MLP

from gfn import estimators, gflownet, gym
from gfnprof_bridge.missing_parts import AdjacencyFlow, BitSequenceWithParents, LinePolicy, LogVariance, ring_reward

# Only diffusion needs this module's SciPy and Matplotlib. It is imported here too, so that set-up time leaves that out.
with suppress(ModuleNotFoundError):
    importlib.import_module("gfn.gym.diffusion_sampling")

Config = dict[str, Any]


@dataclass
class Workload:
    env: Any
    pf: Any
    pb: Any
    log_f: Any
    keeps_log_probs: bool = False
    policy_options: dict[str, Any] = field(default_factory=dict)


def placed(config: Config) -> dict[str, Any]:
    """The arguments that most environments take."""
    return {"device": torch.device(config["device"]), "debug": config["debug"]}


def discrete(config: Config, env: Any, encode: Any, pf: Any, pb: Any, log_f: Any) -> Workload:
    return Workload(
        env,
        estimators.DiscretePolicyEstimator(pf, env.n_actions, encode),
        estimators.DiscretePolicyEstimator(pb, env.n_actions, encode, is_backward=True),
        estimators.ScalarEstimator(log_f, encode),
        policy_options={"epsilon": config["epsilon"]},
    )


def hypergrid(config: Config) -> Workload:
    dims, height = config["hypergrid_ndim"], config["hypergrid_height"]
    size = (config["hidden_dim"], config["n_hidden"])
    pf = MLP(dims * height, dims + 1, *size)
    pb = MLP(dims * height, dims, *size, trunk=pf.trunk if config.get("hypergrid_shared_trunk", True) else None)
    env = gym.HyperGrid(dims, height, validate_modes=False, **placed(config))
    return discrete(config, env, KHotPreprocessor(height, dims), pf, pb, MLP(dims * height, 1, *size))


def discrete_ebm(config: Config) -> Workload:
    spins = config["ebm_ndim"]
    networks = [MLP(spins, outputs, 256, 2) for outputs in (2 * spins + 1, 2 * spins, 1)]
    return discrete(config, gym.DiscreteEBM(spins, **placed(config)), IdentityPreprocessor(spins), *networks)


def with_shared_trunk(config: Config, env: Any, inputs: int) -> Workload:
    """P_B is a head on P_F's trunk, and the input is the state as floats."""
    size = (config["hidden_dim"], config["n_hidden"])
    pf = MLP(inputs, env.n_actions, *size)
    pb = MLP(inputs, env.n_actions - 1, *size, trunk=pf.trunk)
    return discrete(config, env, IdentityPreprocessor(inputs), pf, pb, MLP(inputs, 1, *size))


def ising(config: Config) -> Workload:
    side = config["ising_size"]
    identity = torch.eye(side)
    ring = identity.roll(1, 0) + identity.roll(-1, 0)
    couplings = config["ising_coupling"] * (torch.kron(ring, identity) + torch.kron(identity, ring))
    energy = IsingModel(couplings.to(config["device"])).requires_grad_(False)
    return with_shared_trunk(config, gym.DiscreteEBM(side**2, energy, **placed(config)), side**2)


def line(config: Config) -> Workload:
    size = (config["line_hidden_dim"], config["line_n_hidden"])
    pf, pb = (LinePolicy(MLP(2, 2, *size, activation_fn="elu"), config, backward) for backward in (False, True))
    env = gym.Line([2, 5], [0.5, 0.5], init_value=0, n_steps_per_trajectory=config["line_n_steps"], **placed(config))
    return Workload(env, pf, pb, estimators.ScalarEstimator(MLP(2, 1, *size), IdentityPreprocessor(2)))


def random_modes(config: Config) -> torch.Tensor:
    shape = (config["bitseq_n_modes"], config["bitseq_seq_size"])
    return torch.randint(0, 2, shape, generator=torch.Generator().manual_seed(config["seed"])).to(config["device"])


def bit_sequence(config: Config) -> Any:
    sizes = [config[f"bitseq_{key}"] for key in ("word_size", "seq_size", "n_modes", "temperature")]
    return BitSequenceWithParents(*sizes, random_modes(config), config["device"], debug=config["debug"])


def bitseq_any_order(config: Config) -> Workload:
    word, bits, count = (config[f"bitseq_{key}"] for key in ("word_size", "seq_size", "n_modes"))
    # The library makes its modes of whole bytes, each one of five.
    modes = None if bits % 8 == 0 and count <= 5 ** (bits // 8) else random_modes(config)
    env = NonAutoregressiveBitSequence(
        word, bits, count, H=modes, device_str=config["device"], seed=config["seed"], debug=config["debug"]
    )
    return with_shared_trunk(config, env, bits // word)


def bitseq_mlp(config: Config) -> Workload:
    env = bit_sequence(config)
    slots = config["bitseq_seq_size"] // config["bitseq_word_size"]
    pf = MLP(slots, env.n_actions, config["bitseq_mlp_hidden_dim"], config["bitseq_mlp_n_hidden"])
    heads = [MLP(slots, outputs, trunk=pf.trunk) for outputs in (env.n_actions - 1, 1)]
    return discrete(config, env, IdentityPreprocessor(slots), pf, *heads)


def bitseq_recurrent(config: Config) -> Workload:
    env = bit_sequence(config)
    sizes = [config[f"bitseq_{key}"] for key in ("embedding_dim", "hidden_size", "num_layers")]
    lstm = modules.RecurrentDiscreteSequenceModel(env.n_actions, *sizes, dropout=config["bitseq_dropout"])
    pf = estimators.RecurrentDiscretePolicyEstimator(lstm, env.n_actions)
    return Workload(env, pf, None, None, keeps_log_probs=True, policy_options={"epsilon": config["epsilon"]})


def diffusion(config: Config) -> Workload:
    from gfn.gym.diffusion_sampling import DiffusionSampling

    knob = {key.removeprefix("diffusion_"): value for key, value in config.items() if key.startswith("diffusion_")}
    dim, steps = knob["dim"], knob["num_steps"]
    target = {"dim": dim}
    if "num_components" in knob:
        target |= {"num_components": knob["num_components"], "seed": knob["target_seed"]}
    names = ("harmonics_dim", "t_emb_dim", "s_emb_dim", "hidden_dim", "joint_layers", "zero_init")
    drift = modules.DiffusionPISGradNetForward(dim, **{name: knob[name] for name in names})
    log_f = MLP(dim + 1, 1, knob.get("logf_hidden_dim", 1), knob.get("logf_n_hidden", 1))
    return Workload(
        DiffusionSampling(knob["target"], target, steps, **placed(config)),
        estimators.PinnedBrownianMotionForward(dim, drift, knob["sigma"], steps),
        estimators.PinnedBrownianMotionBackward(dim, modules.DiffusionFixedBackwardModule(dim), knob["sigma"], steps),
        estimators.ScalarEstimator(log_f, IdentityPreprocessor(dim + 1)),
        keeps_log_probs=knob["keep_logprobs"],
    )


def graph_ring(config: Config) -> Workload:
    nodes, width = config["ring_n_nodes"], config["ring_embedding_dim"]
    pf, pb = (
        estimators.DiscreteGraphPolicyEstimator(
            modules.GraphActionGNN(nodes, 1, True, width, config["ring_num_conv_layers"], backward),
            is_backward=backward,
        )
        for backward in (False, True)
    )
    log_f = estimators.ScalarEstimator(AdjacencyFlow(nodes, True, width, 3), IdentityPreprocessor(None))
    env = gym.GraphBuildingOnEdges(nodes, ring_reward(config), True, **placed(config))
    return Workload(env, pf, pb, log_f, policy_options={"epsilon": defaultdict(lambda: config["epsilon"])})


def build_workload(config: Config) -> Workload:
    builders = (
        hypergrid,
        discrete_ebm,
        ising,
        line,
        bitseq_mlp,
        bitseq_recurrent,
        bitseq_any_order,
        diffusion,
        graph_ring,
    )
    return {builder.__name__: builder for builder in builders}[config["env"]](config)


def build_gflownet(config: Config, workload: Workload) -> Any:
    pf, pb = workload.pf, workload.pb
    # The GFlowNet passes its debug switch on to the estimators.
    shared = {"debug": config["debug"], "log_reward_clip_min": config.get("log_reward_clip_min", -torch.inf)}
    match config["loss"]:
        case "tb":
            return gflownet.TBGFlowNet(pf, pb, constant_pb=pb is None, **shared)
        case "log_variance":
            return LogVariance(pf, pb, constant_pb=pb is None, **shared)
        case "fm":
            return gflownet.FMGFlowNet(pf, alpha=1.0, debug=config["debug"])
        case "db":
            return gflownet.DBGFlowNet(pf, pb, workload.log_f, **shared)
        case "modified_db":
            return gflownet.ModifiedDBGFlowNet(pf, pb, debug=config["debug"])
    weighting = (config["subtb_weighting"], config.get("subtb_lambda", 0.9))
    return gflownet.SubTBGFlowNet(pf, pb, workload.log_f, *weighting, **shared)
