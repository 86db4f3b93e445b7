"""Checks what an offline pack assumes of the machine that builds it."""

import importlib.util
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from contents import PYTHONS

OLDEST_CMAKE = (3, 22)
OLDEST_GCC = 12
OLDEST_GLIBC = (2, 28)
OLDEST_TORCH = (2, 10)
BYTES_PER_JOB = 2e9

# In a process of its own, so that this one holds no GPU, and a crash of the driver becomes a message.
ASK_TORCH = """
import pathlib, sys, torch
if not (pathlib.Path(torch.__file__).parent / "include/ATen/ATen.h").exists():
    sys.exit(f"{torch.__file__} comes without its C++ headers")
if not torch.compiled_with_cxx11_abi():
    sys.exit("it was built with the C++ ABI from before C++11")
print(torch.__version__)
"""
ASK_GPU = """
import sys, torch
if torch.version.cuda is None:
    sys.exit(f"torch {torch.__version__} was built without CUDA")
torch.ones(8, device="cuda").sum().item()
print(torch.cuda.get_device_name(0))
"""
CXX_PROGRAM = f"""
#if !defined(__clang__) && __GNUC__ < {OLDEST_GCC}
#error GCC is older than {OLDEST_GCC}
#endif
#include <omp.h>
#include <ranges>
int main() {{ return omp_get_thread_num(); }}
"""


class UnmetError(Exception):
    """An assumption does not hold."""


def python_version() -> str:
    return f"{sys.version_info.major}.{sys.version_info.minor}"


def version_in(text: str) -> tuple[int, ...]:
    match = re.search(r"(\d+)\.(\d+)", text)
    return tuple(map(int, match.groups())) if match else ()


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def output_of(command: list[str], failure: str, stdin: str = "") -> str:
    """`failure` is the message, with {} for the cause."""
    if shutil.which(command[0]) is None:
        raise UnmetError(failure.format(f"{command[0]} was not found"))
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        lines = result.stderr.strip().splitlines() or [f"it ended with status {result.returncode}"]
        errors = [line for line in lines if re.search(r"(\w+Error|error): ", line)]
        raise UnmetError(failure.format((errors[0] if errors else lines[-1]).strip().rstrip(".")))
    return result.stdout.strip()


def system() -> str:
    library, version = platform.libc_ver()
    found = f"{platform.system()} on {platform.machine()} with {library or 'no glibc'} {version}".strip()
    if platform.machine() != "x86_64" or library != "glibc" or version_in(version) < OLDEST_GLIBC:
        raise UnmetError(f"Linux on x86_64 with glibc {dotted(OLDEST_GLIBC)} or later is needed, and this is {found}.")
    return found


def python() -> str:
    found = f"Python {platform.python_version()} at {sys.executable}"
    is_ordinary = platform.python_implementation() == "CPython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
    if python_version() not in PYTHONS or not is_ordinary:
        raise UnmetError(f"The pack serves CPython {PYTHONS[0]} to {PYTHONS[-1]} with the GIL, and this is {found}.")
    if importlib.util.find_spec("_lzma") is None:
        raise UnmetError(f"{found} was built without the lzma module, which opens the pack.")
    return found


def cmake() -> str:
    needed = f"CMake {dotted(OLDEST_CMAKE)} or later is needed"
    found = output_of(["cmake", "--version"], needed + ": {}.").partition("\n")[0]
    if version_in(found) < OLDEST_CMAKE:
        raise UnmetError(f"{needed}, and this is {found}.")
    return found


def compiler(variable: str, default: str, flags: str, program: str, needed: str) -> str:
    command = shlex.split(os.environ.get(variable) or default)
    failure = f"{needed} is needed: {{}}. Set {variable} to name another than {command[0]}."
    with tempfile.TemporaryDirectory() as folder:
        output_of([*command, *flags.split(), "-", "-o", f"{folder}/program"], failure, program)
    return output_of([*command, "--version"], failure).partition("\n")[0]


def c_compiler() -> str:
    return compiler("CC", "cc", "-x c", "#include <stdio.h>\nint main(void) { return 0; }\n", "A C compiler")


def cxx_compiler() -> str:
    return compiler("CXX", "c++", "-std=c++20 -fopenmp -x c++", CXX_PROGRAM, "A C++20 compiler with OpenMP")


def torch() -> str:
    needed = f"torch {dotted(OLDEST_TORCH)} or later is needed in the python3 of the PATH"
    version = output_of([sys.executable, "-c", ASK_TORCH], needed + ": {}.").splitlines()[-1]
    if version_in(version) < OLDEST_TORCH:
        raise UnmetError(f"{needed}, and that has {version}.")
    return f"torch {version}"


def gpu() -> str:
    failure = "There is no usable GPU: {}. With --cpu, the command is rehearsed without one."
    return output_of([sys.executable, "-c", ASK_GPU], failure).splitlines()[-1]


def examine(needs_gpu: bool) -> tuple[list[str], list[str]]:
    """What was found, and every assumption that does not hold."""
    found, unmet = [], []
    for check in [system, python, cmake, c_compiler, cxx_compiler, torch, *([gpu] if needs_gpu else [])]:
        try:
            found.append(check())
        except UnmetError as error:
            unmet.append(str(error))
    return found, unmet


def default_jobs() -> int:
    """One for each core, as far as the memory goes."""
    match = re.search(r"MemAvailable: +(\d+) kB", Path("/proc/meminfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return max(1, min(cores, int(int(match[1]) * 1024 / BYTES_PER_JOB))) if match else cores
