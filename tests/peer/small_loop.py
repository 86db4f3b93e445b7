"""A loop of many small torch calls, as a GFlowNet's is. Its argument is the length of a rollout."""

import sys

import torch

policy = torch.nn.Sequential(torch.nn.Linear(16, 64), torch.nn.ReLU(), torch.nn.Linear(64, 16))
optimizer = torch.optim.Adam(policy.parameters())
data = iter(torch.utils.data.DataLoader(range(10**9), batch_size=4))  # type: ignore[arg-type]


def iterate() -> None:
    next(data)
    state, total = torch.zeros(16, 16), torch.zeros(16)
    for _ in range(int(sys.argv[1])):
        log_p = policy(state).log_softmax(-1)
        action = log_p.exp().multinomial(1)
        total = total + log_p.gather(1, action).squeeze(1)
        state = state.scatter(1, action, 1)
    optimizer.zero_grad()
    (total - total.mean()).square().mean().backward()
    optimizer.step()


if __name__ == "__main__":
    while True:
        iterate()
