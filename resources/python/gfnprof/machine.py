"""Facts about this machine and process, under the keys that gfnprof's own runs have."""

from __future__ import annotations

import contextlib
import os
import platform
import sys
from pathlib import Path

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


def describe_frameworks() -> dict[str, object]:
    """Only of those that the program has imported, and without starting a GPU that it does not use."""
    facts: dict[str, object] = {}
    for name in ("torch", "jax"):
        if version := getattr(sys.modules.get(name), "__version__", None):
            facts[name] = str(version).partition("+")[0]
    if "torch" in facts and (cuda := sys.modules["torch"].cuda).is_initialized():
        with contextlib.suppress(RuntimeError):
            facts["gpu"] = cuda.get_device_name()
    return facts
