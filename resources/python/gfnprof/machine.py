"""Facts about this machine and process, under the keys that gfnprof's own runs have."""

from __future__ import annotations

import contextlib
import os
import platform
import re
import sys
from pathlib import Path
from typing import Any

from gfnprof.version import VERSION


def proc_field(file: str, key: str) -> str:
    with contextlib.suppress(OSError), Path("/proc", file).open(errors="replace") as lines:
        for line in lines:
            if line.startswith(key):
                return line.partition(":")[2].strip()
    return ""


def megabytes(file: str, key: str) -> float | None:
    kibibytes = proc_field(file, key).removesuffix(" kB")
    return int(kibibytes) * 1024 / 1e6 if kibibytes.isdigit() else None


def peak_rss_mb() -> float | None:
    return megabytes("self/status", "VmHWM")


class PeakMemory:
    """The process's greatest resident memory, without what it takes between `pause` and `resume`."""

    def __init__(self) -> None:
        self._earlier_mb = 0.0
        self._kept_mb = 0.0
        self._resident_at_pause: float | None = None

    def pause(self) -> None:
        if self._resident_at_pause is None:
            self._earlier_mb = self.megabytes() or 0
            self._resident_at_pause = megabytes("self/status", "VmRSS")

    def resume(self) -> None:
        # Where the system's peak cannot be reset, the one from before the pause stands.
        with contextlib.suppress(OSError):
            if self._resident_at_pause is not None:
                Path("/proc/self/clear_refs").write_text("5")
                self._kept_mb += max(0, (megabytes("self/status", "VmRSS") or 0) - self._resident_at_pause)
                self._resident_at_pause = None

    def megabytes(self) -> float | None:
        if self._resident_at_pause is not None or (peak := peak_rss_mb()) is None:
            return self._earlier_mb or None
        return max(self._earlier_mb, peak - self._kept_mb)


def describe_machine() -> dict[str, object]:
    memory = megabytes("meminfo", "MemTotal")
    facts: dict[str, object] = {
        "cpu": proc_field("cpuinfo", "model name") or platform.machine(),
        "cores": len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count(),
        "memory_mb": memory and float(round(memory)),
        "host": platform.node(),
        "os": f"{platform.system()} {platform.release()}",
        "python": platform.python_version(),
        "gfnprof": VERSION,
    }
    with contextlib.suppress(OSError, AttributeError):
        facts["load_1min"] = round(os.getloadavg()[0], 2)
    return facts | describe_frameworks()


def blas_of(torch: Any) -> str:
    """It is `other` where all that is known is that it is not MKL."""
    if torch.backends.mkl.is_available():
        return "mkl"
    # The description of the build starts the GPU's driver, after which a forked child cannot use it.
    if torch.backends.cuda.is_built() and not torch.cuda.is_initialized():
        return "other"
    found = re.search(r"BLAS_INFO=(\w+)", torch.__config__.show())
    return found[1] if found else "other"


def describe_frameworks() -> dict[str, object]:
    """Only of those that the program has imported, and without starting a GPU that it does not use."""
    facts: dict[str, object] = {}
    for name in ("torch", "jax"):
        if version := getattr(sys.modules.get(name), "__version__", None):
            facts[name] = str(version).partition("+")[0]
    if "torch" in facts:
        facts["blas"] = blas_of(sys.modules["torch"])
    if "torch" in facts and (cuda := sys.modules["torch"].cuda).is_initialized():
        with contextlib.suppress(RuntimeError):
            facts["gpu"] = cuda.get_device_name()
    return facts
