"""tidy.py BUILD CACHE: runs clang-tidy on every file of a build, except those that have passed as they are now.

Parsing the headers of LibTorch and Qt is most of the work, so the files of each batch of the unity build are checked
together. They are joined into one text, since some checks skip a file that is only included.

A batch is known by its command, the settings, clang-tidy's version and the contents of all that it includes. The
checkout's own place is left out, so a fresh clone shares the cache.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Batch:
    entry: dict[str, str]
    """Its entry in compile_commands.json."""
    files: list[Path]

    def joined(self) -> tuple[str, list[str]]:
        """The text of all the files, and for each of its lines, where that came from."""
        lines: list[str] = []
        places: list[str] = []
        for path in self.files:
            earlier = {line for line in lines if line.startswith("#include")}
            for number, line in enumerate(path.read_text().split("\n"), 1):
                lines.append("" if line in earlier else line)
                places.append(f"{path}:{number}")
        return "\n".join(lines), places


def batches_of(build: Path) -> list[Batch]:
    batches = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        files = [Path(entry["file"])]
        if files[0].parent.name == "Unity":
            files = [Path(name) for name in re.findall(r'#include "(.+)"', files[0].read_text())]
        if ours := [path for path in files if not path.is_relative_to(build)]:
            batches.append(Batch(entry, ours))
    return batches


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


def flags_of(entry: dict[str, str]) -> list[str]:
    """The command without its compiler, its output and its file, which CMake puts first and last."""
    command = shlex.split(entry["command"])
    return command[1 : command.index("-o")]


def fingerprint(batch: Batch) -> str:
    entry, flags = batch.entry, flags_of(batch.entry)
    rule = subprocess.check_output(["g++", *flags, "-M", entry["file"]], cwd=entry["directory"], text=True)
    included = [name.replace("\\ ", " ") for name in re.findall(r"(?:\\ |[^\s\\])+", rule)[1:]]
    settings = [folder / ".clang-tidy" for folder in batch.files[0].parents if folder.is_relative_to(ROOT)]

    summary = hashlib.sha256(tidy_version() + " ".join(flags).replace(str(ROOT), "").encode() + digest(Path(__file__)))
    for path in [Path(entry["directory"], name) for name in included] + [path for path in settings if path.exists()]:
        summary.update(digest(path))
    return summary.hexdigest()


def findings(batch: Batch) -> str:
    """Empty if the batch is clean."""
    text, places = batch.joined()
    with tempfile.TemporaryDirectory() as folder:
        # The joined text stands in for the first file, whose folder decides the settings.
        first, joined, overlay = batch.files[0], Path(folder, "joined.cpp"), Path(folder, "overlay.json")
        joined.write_text(text)
        stand_in = {"name": str(first), "type": "file", "external-contents": str(joined)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [stand_in]}))
        command = ["clang-tidy", "--quiet", f"--vfsoverlay={overlay}", str(first), "--", *flags_of(batch.entry)]
        command.append(f"-idirafter{openmp_headers()}")
        result = subprocess.run(command, cwd=batch.entry["directory"], capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    output = result.stdout + result.stderr + f"clang-tidy exited with status {result.returncode}"
    return re.sub(rf"{re.escape(str(first))}:(\d+)", lambda match: places[int(match[1]) - 1], output)


def main(build: Path, passed: Path) -> int:
    def count_clean(batch: Batch) -> int:
        stamp = passed / fingerprint(batch)
        if not stamp.exists() and (found := findings(batch)):
            print(found, flush=True)
            return 0
        stamp.touch()
        return len(batch.files)

    passed.mkdir(parents=True, exist_ok=True)
    batches = batches_of(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(count_clean, reversed(batches)))
    total = sum(len(batch.files) for batch in batches)
    print(f"clang-tidy: {clean} of {total} files are in clean batches")
    return 0 if 0 < clean == total else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
