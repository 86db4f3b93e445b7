"""tidy.py BUILD CACHE: runs clang-tidy on every file of a build, except those that have passed as they are now.

A file is known by its command, the settings, clang-tidy's version and the contents of all that it includes. The
checkout's own place is left out, so a fresh clone shares the cache.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).digest()


@cache
def tidy_version() -> bytes:
    return subprocess.check_output(["clang-tidy", "--version"]).split(b"Host CPU")[0]


@cache
def openmp_headers() -> str:
    """The clang-tidy wheel has no omp.h, so it gets GCC's."""
    return subprocess.check_output(["g++", "-print-file-name=include"], text=True).strip()


def fingerprint(entry: dict[str, str]) -> str:
    command = shlex.split(entry["command"])
    output = command.index("-o")
    del command[output : output + 2]
    rule = subprocess.check_output([*command, "-M"], cwd=entry["directory"], text=True)
    included = [name.replace("\\ ", " ") for name in re.findall(r"(?:\\ |[^\s\\])+", rule)[1:]]
    settings = [folder / ".clang-tidy" for folder in Path(entry["file"]).parents if folder.is_relative_to(ROOT)]

    summary = hashlib.sha256(tidy_version() + " ".join(command).replace(str(ROOT), "").encode())
    for path in [Path(entry["directory"], name) for name in included] + [path for path in settings if path.exists()]:
        summary.update(digest(path))
    return summary.hexdigest()


def main(build: Path, passed: Path) -> int:
    def check(entry: dict[str, str]) -> bool:
        stamp = passed / fingerprint(entry)
        if stamp.exists():
            return True
        command = [
            "clang-tidy",
            "--quiet",
            "-p",
            str(build),
            f"--extra-arg=-idirafter{openmp_headers()}",
            entry["file"],
        ]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
            return False
        stamp.touch()
        return True

    passed.mkdir(parents=True, exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    ours = [entry for entry in entries if not Path(entry["file"]).is_relative_to(build)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, reversed(ours)))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
