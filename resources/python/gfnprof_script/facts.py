"""The device, the threads and the seed: what the case asks of the script, and what the script then uses."""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Iterable
from importlib import metadata
from typing import Any

from gfnprof.machine import describe_machine
from gfnprof_script.imports import ImportWatch


def apply_options(config: dict[str, Any], imports: ImportWatch) -> None:
    device, threads, seed = config["device"], config["threads"], config["seed"]
    os.environ.setdefault("WANDB_MODE", "offline")
    if config.get("compile_cache") is False:  # The caches then go to this case's own temporary folder.
        for variable in ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
            os.environ.pop(variable, None)
    if device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    if threads > 0:
        os.environ.update(OMP_NUM_THREADS=str(threads), MKL_NUM_THREADS=str(threads))

    def prepare_torch(torch: Any) -> None:
        torch.manual_seed(seed)
        if threads > 0:
            torch.set_num_threads(threads)
        if device.startswith("cuda:") and int(device[5:]) < torch.cuda.device_count():
            torch.cuda.set_device(device)

    random.seed(seed)
    imports.after("numpy.random", lambda module: module.seed(seed))
    imports.after("torch", prepare_torch)


def weights_of(optimizers: Iterable[Any]) -> list[Any]:
    weights = (weight for optimizer in optimizers for group in optimizer.param_groups for weight in group["params"])
    return list({id(weight): weight for weight in weights}.values())


def options_in_use(weights: list[Any]) -> dict[str, Any]:
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    if weights and torch is not None:
        return {"device": str(max(weights, key=torch.numel).device), "threads": torch.get_num_threads()}
    if torch is not None and torch.cuda.is_initialized():
        return {"device": f"cuda:{torch.cuda.current_device()}", "threads": torch.get_num_threads()}
    if jax is not None:
        return {"device": {"gpu": "cuda:0"}.get(jax.default_backend(), jax.default_backend())}
    return {"device": "cpu"} | ({} if torch is None else {"threads": torch.get_num_threads()})


def why_not_as_asked(config: dict[str, Any], used: dict[str, Any]) -> str | None:
    device, threads = config["device"], config["threads"]
    if device not in ("auto", used["device"], used["device"].partition(":")[0]):
        return f"--device is {device}, but the script trains on {used['device']}. Choose it by the script's arguments"
    if threads not in (0, used.get("threads", threads)):
        return f"--threads is {threads}, but the script sets {used['threads']} itself"
    return None


def machine_facts() -> dict[str, object]:
    facts = describe_machine() | {"python_executable": sys.executable}
    facts.pop("load_1min", None)  # The parent's is from before this process added to it.
    if "gfn" in sys.modules:
        for found in metadata.distributions(name="torchgfn"):
            facts.setdefault("torchgfn", found.version)
    return facts
