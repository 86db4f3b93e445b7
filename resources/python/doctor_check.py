"""The child of `gfnprof doctor` in a Python that it checks. It answers with one line of JSON on descriptor 3.

`describe` says what this Python has, and `eager DEVICE` or `compile DEVICE` trains a linear policy with trajectory
balance on a fixed batch of one-step trajectories.
"""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("gfnprof needs Python 3.9 or later, and this is " + sys.version.split()[0])

import json
import math
import os
import platform
import shutil
import sysconfig
from importlib import metadata, util
from pathlib import Path
from typing import Any

ANSWER = 3
ITERATIONS = 3
LEARNING_RATE = 0.1
BATCH, FEATURES, ACTIONS = 8, 5, 4
STATES = [[math.sin(1 + FEATURES * row + column) for column in range(FEATURES)] for row in range(BATCH)]
WEIGHTS = [[math.cos(FEATURES * action + column) for column in range(FEATURES)] for action in range(ACTIONS)]
CHOSEN = [row % ACTIONS for row in range(BATCH)]
LOG_REWARDS = [row / BATCH for row in range(BATCH)]


def losses_in_plain_python() -> list[float]:
    weights, log_z, losses = [row[:] for row in WEIGHTS], 0.0, []
    for _ in range(ITERATIONS):
        exponentials = [
            [math.exp(sum(row[column] * state[column] for column in range(FEATURES))) for row in weights]
            for state in STATES
        ]
        policy = [[value / sum(row) for value in row] for row in exponentials]
        residuals = [log_z + math.log(policy[row][CHOSEN[row]]) - LOG_REWARDS[row] for row in range(BATCH)]
        losses.append(sum(residual**2 for residual in residuals) / BATCH)
        for row, residual in enumerate(residuals):
            step = LEARNING_RATE * 2 * residual / BATCH
            log_z -= step
            for action in range(ACTIONS):
                for column in range(FEATURES):
                    slope = ((action == CHOSEN[row]) - policy[row][action]) * STATES[row][column]
                    weights[action][column] -= step * slope
    return losses


def losses_in_torch(device: str, is_compiled: bool) -> list[float]:
    import torch

    states, chosen, log_rewards = (torch.tensor(values, device=device) for values in (STATES, CHOSEN, LOG_REWARDS))
    weights, log_z = (torch.tensor(values, device=device, requires_grad=True) for values in (WEIGHTS, 0.0))

    def trajectory_balance() -> Any:
        log_pf = (states @ weights.T).log_softmax(1).gather(1, chosen[:, None])[:, 0]
        return (log_z + log_pf - log_rewards).square().mean()

    loss_of = torch.compile(trajectory_balance, fullgraph=True) if is_compiled else trajectory_balance
    optimizer = torch.optim.SGD([weights, log_z], lr=LEARNING_RATE)
    losses = []
    for _ in range(ITERATIONS):
        optimizer.zero_grad()
        loss = loss_of()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def why_no_compiler(device: str) -> str:
    if not Path(sysconfig.get_paths()["include"], "Python.h").exists():
        return "Python's headers are not installed"
    if device == "cpu":
        return "" if shutil.which(os.environ.get("CXX", "g++")) else "there is no C++ compiler"
    return "" if util.find_spec("triton") else "Triton is not installed"


def describe() -> dict[str, Any]:
    versions = ["Python " + platform.python_version()]
    if util.find_spec("torch") is None:
        return {"versions": versions, "missing": {"torch": "it is not installed"}}
    import torch

    versions.append(f"torch {torch.__version__}")
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    missing = {f"compiler for {device}": why_no_compiler(device) for device in ("cpu", *gpus)}
    if not gpus:
        missing["cuda"] = "this torch sees no GPU" if torch.version.cuda else "this torch has no CUDA"
    try:
        versions.append("torchgfn " + metadata.version("torchgfn"))
    except metadata.PackageNotFoundError:
        missing["torchgfn"] = "it is not installed"
    return {"versions": versions, "devices": ["cpu", *gpus], "missing": missing, "losses": losses_in_plain_python()}


def main(task: str, device: str = "cpu") -> None:
    os.set_inheritable(ANSWER, False)
    # A kernel from a cache would not show whether the compiler works.
    for variable in ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
        os.environ.pop(variable, None)
    try:
        answer = describe() if task == "describe" else {"losses": losses_in_torch(device, task == "compile")}
    except Exception as error:
        # gfnprof reports the last line, and torch's messages end in general advice.
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        sys.exit(type(error).__name__ + ": " + " ".join(lines[:2]))
    os.write(ANSWER, json.dumps(answer).encode() + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
