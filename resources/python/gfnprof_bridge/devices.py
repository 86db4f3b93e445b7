"""Chooses the device of a case, and sets torch up for it."""

import os

import torch


def problem_of(device: str) -> str | None:
    """torch's own kernels and cuBLAS each have code for only some GPUs. [[0, 1], [2, 3]]² is [[2, 3], [6, 11]]."""
    try:
        matrix = torch.arange(4.0, device=device).view(2, 2)
        total = (matrix @ matrix).sum().item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        return "it cannot run a kernel: " + str(error).strip().partition("\n")[0]
    return None if total == 22 else f"a matrix product gave {total} in place of 22"


def resolve_device(name: str) -> tuple[str, str]:
    """Gives the device that is meant, and the GPUs that `auto` has passed over, each with its problem."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())] + ["mps"] * torch.backends.mps.is_available()
    if name == "auto":
        passed_over: list[str] = []
        for gpu in gpus:
            if (problem := problem_of(gpu)) is None:
                return gpu, "; ".join(passed_over)
            passed_over.append(f"{gpu}: {problem}")
        return "cpu", "; ".join(passed_over)
    meant = "cuda:0" if name == "cuda" else name
    refusal = f"--device: '{name}' is not available to this Python's torch"
    if meant not in ("cpu", *gpus):
        raise ValueError(f"{refusal}. Available: {', '.join(['cpu', *gpus])}")
    if meant != "cpu" and (problem := problem_of(meant)):
        raise ValueError(f"{refusal}: {problem}")
    return meant, ""


def select_device(device: str) -> None:
    if device.startswith("cuda"):
        torch.cuda.set_device(device)
    elif torch.cuda.is_available():
        # Adam asks any GPU that is there whether it is recording a graph, and fails with one that does not work.
        torch.cuda.is_available = lambda: False


def use_deterministic_algorithms() -> None:
    """Must come before the first product on a GPU."""
    # Older versions refuse cuBLAS without this. Later ones do not need it, and parse it anew for every product.
    if tuple(int(part) for part in torch.__version__.split(".")[:2]) < (2, 10):
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
