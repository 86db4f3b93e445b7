"""Checkpoints as the engine keeps them: float32 arrays in the safetensors layout, with a checksum."""

import json
import os
import zlib
from pathlib import Path

import numpy as np
import torch

from gfnprof_bridge.workloads import Config

State = dict[str, torch.Tensor]
BLANK_CHECKSUM = "0" * 10


def path_of(folder: Path, iteration: int) -> Path:
    return folder / f"checkpoint-{iteration}.safetensors"


def write(folder: Path, iteration: int, seconds: float, config: Config, state: State) -> None:
    """Atomically. Only the checkpoint before it is kept."""
    metadata = {"crc32": BLANK_CHECKSUM, "format": "gfnprof-checkpoint", "version": "1", "iteration": str(iteration)}
    header: dict[str, object] = {"__metadata__": metadata | {"seconds": repr(seconds), "config": json.dumps(config)}}
    data = bytearray()
    for name, tensor in state.items():
        start = len(data)
        data += tensor.detach().to("cpu", torch.float32).contiguous().numpy().tobytes()
        header[name] = {"dtype": "F32", "shape": list(tensor.shape), "data_offsets": [start, len(data)]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    length = len(text).to_bytes(8, "little")
    text = text.replace(BLANK_CHECKSUM.encode(), b"%010d" % zlib.crc32(data, zlib.crc32(length + text)), 1)

    pending = folder / "checkpoint.tmp"
    with pending.open("wb") as stream:
        stream.writelines([length, text, data])
        stream.flush()
        os.fsync(stream.fileno())
    pending.replace(path_of(folder, iteration))
    numbers = (path.stem.removeprefix("checkpoint-") for path in folder.glob("checkpoint-*.safetensors"))
    for old in sorted(int(number) for number in numbers if number.isdecimal())[:-2]:
        path_of(folder, old).unlink()


def read(folder: Path, iteration: int) -> tuple[State, float]:
    """The state, and the seconds of training until then. The parent has checked the file."""
    content = path_of(folder, iteration).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    seconds = float(header.pop("__metadata__")["seconds"])
    state = {}
    for name, entry in header.items():
        first, last = entry["data_offsets"]
        state[name] = torch.tensor(np.frombuffer(content[start + first : start + last], "<f4")).reshape(entry["shape"])
    return state, seconds
