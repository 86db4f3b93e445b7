"""Takes libraries and other files from a conda environment, and keeps account of whose they are."""

import json
import re
import shutil
import subprocess
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

OLDEST_GLIBC = (2, 28)
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|pthread|resolv|rt|util))\.so\.\d")
NOT_FREE = re.compile(r"proprietary|nvidia|intel|eula", re.IGNORECASE)


class PackagingError(Exception):
    pass


def patchelf(*arguments: str | Path) -> str:
    return subprocess.check_output(["patchelf", *arguments], text=True)


def check_glibc(binary: Path) -> None:
    needs = subprocess.check_output(["readelf", "--version-info", "--wide", binary], text=True)
    for major, minor in re.findall(r"Name: GLIBC_(\d+)\.(\d+)", needs):
        if (int(major), int(minor)) > OLDEST_GLIBC:
            raise PackagingError(f"{binary} needs glibc {major}.{minor}.")


def relocate(data: bytes, prefix: Path) -> bytes:
    """Has a library look for its data, such as keyboard layouts, under /usr. Its strings keep their room."""
    old = bytes(prefix)
    return re.sub(
        re.escape(old) + b"[^\0]*", lambda found: found[0].replace(old, b"/usr").ljust(len(found[0]), b"\0"), data
    )


class Environment:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.resolve()
        records = [json.loads(file.read_bytes()) for file in self.prefix.glob("conda-meta/*.json")]
        self._records: dict[str, dict[str, Any]] = {record["name"]: record for record in records}
        self._owners = {self.prefix / file: record["name"] for record in records for file in record["files"]}
        self._used: set[str] = set()

    def use(self, *packages: str) -> None:
        for name in packages:
            if NOT_FREE.search(licence := self._records[name]["license"]):
                raise PackagingError(f"{name} is under {licence}, and may not be packed beside GPL code.")
            self._used.add(name)

    def copy(self, name: str, target: Path) -> Path:
        source = (self.prefix / name).resolve()
        if source not in self._owners:
            raise PackagingError(f"{self.prefix} has no {name}.")
        self.use(self._owners[source])
        target.parent.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copy(source, target))

    def copy_binary(self, name: str, target: Path, search_path: str) -> Path:
        self.copy(name, target)
        patchelf("--force-rpath", "--set-rpath", search_path, target)
        target.write_bytes(relocate(target.read_bytes(), self.prefix))
        return target

    def copy_libraries(self, binaries: Iterable[Path], folder: Path, left_out: Collection[str] = ()) -> None:
        """Copies all that the binaries need, directly or not, apart from glibc."""
        waiting = list(binaries)
        copies: dict[Path, str] = {}
        while waiting:
            check_glibc(binary := waiting.pop())
            for name in patchelf("--print-needed", binary).split():
                if GLIBC.fullmatch(name) or name in left_out or (folder / name).exists():
                    continue
                source = (self.prefix / "lib" / name).resolve()
                if source in copies:
                    # Two copies of one library would both be loaded, which an OpenMP runtime does not survive.
                    (folder / name).symlink_to(copies[source])
                else:
                    copies[source] = name
                    waiting.append(self.copy_binary(f"lib/{name}", folder / name, "$ORIGIN"))

    def write_licences(self, folder: Path) -> None:
        """Gives each package that was used a folder with its licence, and the recipe that names its source."""
        for name in sorted(self._used):
            record = self._records[name]
            target = folder / f"{name}-{record['version']}"
            info = Path(record["link"]["source"]) / "info"
            if not info.is_dir():
                raise PackagingError(
                    f"The licence of {name} has left conda's cache. Remove {self.prefix} to get it back."
                )
            target.mkdir(parents=True, exist_ok=True)
            (target / "README").write_text(
                f"{name} {record['version']}, conda-forge's build {record['build']}\nLicence: {record['license']}\n"
            )
            if (info / "licenses").is_dir():
                shutil.copytree(info / "licenses", target, dirs_exist_ok=True)
            shutil.make_archive(str(target / "recipe"), "gztar", info, "recipe")
            for file in record["files"]:
                if file.startswith("share/licenses/"):
                    shutil.copy(self.prefix / file, target)
