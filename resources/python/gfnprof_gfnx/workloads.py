"""A gfnprof case, given as the `config` of its record, built from gfnx's environments and rewards."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gfnx
import jax
import jax.numpy as jnp
import numpy as np
from gfnx.reward.hypergrid import GeneralHypergridRewardModule
from gfnx.utils.ising import get_true_ising_J

Config = dict[str, Any]

# The bytes of Malkin et al. (2022), "Trajectory balance".
MODE_BYTES = np.array([0x00, 0xFF, 0xF0, 0x0F, 0x3C], np.uint8)


@dataclass
class Workload:
    env: Any
    params: Any
    inputs: int
    #: Turns gfnx's observations into the network's input.
    encode: Callable[[Any], Any]
    #: Without an exit action, a trajectory ends as soon as its state is full.
    has_exit: bool = False


def initial_params(env: Any) -> Any:
    """All that gfnx draws here is replaced, so the key does not matter."""
    return env.init(jax.random.PRNGKey(0))


def hypergrid(config: Config) -> Workload:
    dims, height = config["hypergrid_ndim"], config["hypergrid_height"]
    env = gfnx.HypergridEnvironment(GeneralHypergridRewardModule(R0=0.1), dims, height)
    return Workload(env, initial_params(env), dims * height, lambda one_hot: one_hot, has_exit=True)


def ising(config: Config) -> Workload:
    side = config["ising_size"]
    env = gfnx.IsingEnvironment(gfnx.IsingRewardModule(), side**2)
    params = initial_params(env)
    couplings = params.reward_params.replace(J=get_true_ising_J(side, config["ising_coupling"]).astype(jnp.float32))
    return Workload(env, params.replace(reward_params=couplings), side**2, lambda spins: spins.astype(jnp.float32))


def modes_of(config: Config) -> Any:
    """Those of the other backends. torch draws a small number as a word of MT19937 modulo the range."""
    bits, count = config["bitseq_seq_size"], config["bitseq_n_modes"]
    twister = np.random.RandomState(config["seed"])

    def draw(size: int, limit: int) -> Any:
        return twister.randint(0, 2**32, size, np.uint32) % limit

    if bits % 8 != 0 or count > len(MODE_BYTES) ** (bits // 8):
        return draw(count * bits, 2).reshape(count, bits)
    distinct: dict[bytes, Any] = {}
    while len(distinct) < count:
        mode = MODE_BYTES[draw(bits // 8, len(MODE_BYTES))]
        distinct[mode.tobytes()] = np.unpackbits(mode)
    return np.stack(list(distinct.values()))


def bitseq_any_order(config: Config) -> Workload:
    word, bits = config["bitseq_word_size"], config["bitseq_seq_size"]
    # The reward's own length is only that of the modes which it draws, and must be of whole bytes.
    reward = gfnx.BitseqRewardModule(sentence_len=8, k=word, mode_set_size=1, reward_exponent=2.0)
    env = gfnx.BitseqEnvironment(reward, bits, word)
    params = initial_params(env).replace(reward_params={"mode_set": jnp.asarray(modes_of(config), bool)})

    def encode(tokens: Any) -> Any:
        """gfnx puts a start token first, and has a token for an empty position."""
        return jnp.where(tokens[..., 1:] == env.pad_token, -1, tokens[..., 1:]).astype(jnp.float32)

    return Workload(env, params, bits // word, encode)


def build_workload(config: Config) -> Workload:
    return {builder.__name__: builder for builder in (hypergrid, ising, bitseq_any_order)}[config["env"]](config)
