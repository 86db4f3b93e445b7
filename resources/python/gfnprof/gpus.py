"""Waits for the work that this process has given to its GPUs."""

import sys


def wait_for_gpus() -> None:
    """`torch.cuda.synchronize()` waits only for the current one, and `model.to("cuda:1")` leaves that at 0."""
    torch = sys.modules["torch"]
    for index in range(torch.cuda.device_count()):
        # Waiting for a GPU that is not in use would start it, and take memory on it.
        if torch._C._cuda_hasPrimaryContext(index):
            torch.cuda.synchronize(index)
