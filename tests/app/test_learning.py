"""Seeded runs learn. The true values are worked out here, not read from the program."""

import itertools
import math

import pytest

TRAIN = "run --device cpu --warmup-iters 0"
# On an 8×8 grid, 4 values of each coordinate are in the outer zone and 2 in the band.
SMALL_GRID_LOG_Z = math.log(0.1 * 8**2 + 0.5 * 4**2 + 2 * 2**2)
# Six spins of ±1 have the log reward (their sum)².
EBM_LOG_Z = math.log(sum(math.exp(sum(spins) ** 2) for spins in itertools.product((-1, 1), repeat=6)))
# Nine bits have the log reward −(their distance to the nearest mode). These are torch.randint's modes at seed 0.
MODES = (0b011011111, 0b110010000, 0b010110011, 0b110101011, 0b011001011)
BITS_LOG_Z = math.log(sum(math.exp(-min((bits ^ mode).bit_count() for mode in MODES)) for bits in range(2**9)))
ANY_ORDER_LOG_Z = math.log(
    sum(math.exp(-2 / 9 * min((bits ^ mode).bit_count() for mode in MODES)) for bits in range(2**9))
)
# On a 3×3 torus with the coupling 0.1, each spin has an edge to the right and one downwards.
EDGES = [(spin, other) for spin in range(9) for other in (spin // 3 * 3 + (spin + 1) % 3, (spin + 3) % 9)]
ISING_LOG_Z = math.log(
    sum(math.exp(0.2 * sum(z[i] * z[j] for i, j in EDGES)) for z in itertools.product((-1, 1), repeat=9))
)
# Of the 2⁶ directed graphs on three nodes, 2! are rings. On four, 600 iterations find a ring with few seeds.
RING_LOG_Z = math.log(100 * math.factorial(2) + 1e-6 * (2**6 - math.factorial(2)))


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize("loss", ["tb", "db", "modified_db", "subtb", "log_variance", "fm"])
def test_each_loss_learns_a_small_hypergrid(gfnprof, loss, mode):
    size = "--hypergrid-height 8 --hidden-dim 64 --n-hidden 2 --batch-size 64 --n-iterations 1000"
    (run,) = gfnprof.runs(f"{TRAIN} {size} --loss {loss} --compile {mode}")
    assert run["quality"]["history"][0]["l1"] > 0.8
    assert run["quality"]["l1"] < 0.1
    assert run["quality"]["log_z"] == pytest.approx(SMALL_GRID_LOG_Z, abs=0.1)


@pytest.mark.parametrize("mode", ["eager", "step"])
@pytest.mark.parametrize(
    ("env", "log_z", "iterations"),
    [
        ("discrete_ebm", EBM_LOG_Z, 600),
        ("bitseq_mlp", BITS_LOG_Z, 300),
        ("bitseq_recurrent", BITS_LOG_Z, 300),
        ("diffusion", 0, 300),  # Its target is a density.
        ("graph_ring --ring-n-nodes 3", RING_LOG_Z, 600),
    ],
)
def test_each_other_workload_moves_toward_its_target(gfnprof, env, log_z, iterations, mode):
    (run,) = gfnprof.runs(f"{TRAIN} --env {env} --n-iterations {iterations} --eval-period 20 --compile {mode}")
    history, losses = run["quality"]["history"], run["timed"]["loss"]
    assert run["quality"]["log_z_true"] == pytest.approx(log_z, abs=1e-6)
    # log Z starts at 0 and first falls to the untrained policy's bound, so progress counts from its worst value.
    errors = [abs(entry["log_z"] - log_z) for entry in history]
    assert errors[-1] < max(errors) / 2
    assert sum(losses[-20:]) < sum(losses[:20]) / 2
    if run["quality"]["l1"] is not None:
        assert run["quality"]["l1"] < history[0]["l1"] - 0.2


@pytest.mark.parametrize("replay", [0, 500])
@pytest.mark.parametrize("loss", ["tb", "log_variance", "fm"])
@pytest.mark.parametrize(
    ("env", "log_z"),
    [("ising --ising-size 3 --ising-coupling 0.1", ISING_LOG_Z), ("bitseq_any_order", ANY_ORDER_LOG_Z)],
)
def test_any_order_workloads_reach_the_exact_log_z(gfnprof, env, log_z, loss, replay):
    """At the default batch size, fm on ising is still 0.05 short after these iterations, and wanders by as much."""
    size = "--hidden-dim 128 --n-hidden 2 --batch-size 128 --n-iterations 6000 --eval-period 6000"
    (run,) = gfnprof.runs(f"{TRAIN} --env {env} {size} --loss {loss} --replay-capacity {replay} --compile step")
    assert run["quality"]["log_z_true"] == pytest.approx(log_z, abs=1e-6)
    assert run["quality"]["log_z"] == pytest.approx(log_z, abs=0.1)
    assert run["quality"]["l1"] < 0.2


@pytest.mark.parametrize("mode", ["eager", "step"])
def test_line_finds_both_modes_with_db(gfnprof, mode):
    """With tb and no exploration it settles on the nearer mode, where log Z is 0."""
    (run,) = gfnprof.runs(f"{TRAIN} --env line --loss db --n-iterations 3000 --compile {mode}")
    histogram = run["samples"][-1]["distribution"]
    far_mode = sum(share for y, share in zip(histogram["x"], histogram["learned"], strict=True) if y > 3.5)
    assert far_mode == pytest.approx(0.5, abs=0.15)
    assert abs(run["quality"]["log_z"] - math.log(2)) < abs(run["quality"]["history"][0]["log_z"] - math.log(2)) / 2
