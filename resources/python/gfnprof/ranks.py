"""The place of this process in a distributed job, whose ranks are one launch and not repeats of each other."""

from __future__ import annotations

import os
import sys

# Those of torchrun, Open MPI, MPICH and srun. A batch script has SLURM_NTASKS too, though it is one process.
VARIABLES = (
    ("RANK", "WORLD_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
)


def rank_and_world_size() -> tuple[int, int]:
    distributed = sys.modules.get("torch.distributed")
    if distributed is not None and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    for names in VARIABLES:
        rank, size = (os.environ.get(name, "") for name in names)
        if rank.isdecimal() and size.isdecimal():
            return int(rank), int(size)
    return 0, 1


def describe_rank() -> dict[str, object]:
    """Gives `rank`, `world_size` and any `launch`, or nothing for a process that is alone."""
    rank, size = rank_and_world_size()
    # Unless torchrun is given an id or makes one, all its launches are called "none".
    launch = os.environ.get("TORCHELASTIC_RUN_ID", "none")
    return {"rank": rank, "world_size": size, **({"launch": launch} if launch != "none" else {})} if size > 1 else {}
