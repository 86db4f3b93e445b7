"""Trains a tiny GFlowNet with trajectory balance, and records it. Open gfnprof first to watch.

A trajectory sets eight bits from left to right, and its reward is exp(number of ones).
"""

import argparse
import math

import torch

import gfnprof

BITS = 8

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--batch-size", type=int, default=32)
parser.add_argument("--iterations", type=int, default=1000)
args = parser.parse_args()

torch.manual_seed(0)
policy = torch.nn.Sequential(torch.nn.Linear(BITS, 64), torch.nn.ReLU(), torch.nn.Linear(64, 2))
log_z = torch.zeros((), requires_grad=True)
optimizer = torch.optim.Adam(policy.parameters())
optimizer.add_param_group({"params": [log_z], "lr": 0.1})


def sample() -> tuple[torch.Tensor, torch.Tensor]:
    """The terminal states, as −1 and 1, and log P_F of their trajectories."""
    states = torch.zeros(args.batch_size, BITS)
    log_pf = torch.zeros(args.batch_size)
    for position in range(BITS):
        log_probs = policy(states).log_softmax(-1)
        bits = log_probs.exp().multinomial(1)
        log_pf = log_pf + log_probs.gather(1, bits).squeeze(1)
        states = states.clone()
        states[:, position] = 2 * bits.squeeze(1) - 1
    return states, log_pf


schedule = torch.profiler.schedule(wait=50, warmup=5, active=10, repeat=1)
with gfnprof.Run(options=vars(args), warmup=20, profile=schedule) as run:
    for iteration in range(1, args.iterations + 1):
        with run.iteration():
            with run.phase("sample"):
                states, log_pf = sample()
            with run.phase("loss"):
                loss = (log_z + log_pf - (states > 0).sum(1)).square().mean()
            with run.phase("backward"):
                optimizer.zero_grad()
                loss.backward()
            with run.phase("optimizer"):
                optimizer.step()
            run.log(loss=loss, transitions=args.batch_size * BITS)
        if iteration % 50 == 0:
            run.evaluate(log_z=log_z, log_z_true=BITS * math.log(1 + math.e))
print(run.id)
