"""What an offline pack holds, and whether a pack still suits this source."""

import hashlib
import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACK = ROOT / "offline-pack"
LIMIT_BYTES = 50_000_000

# Debian's source packages: the files that are compiled there, and the headers that gfnprof may include.
COMPILED = {
    "highway": ["hwy/aligned_allocator.cc", "hwy/per_target.cc", "hwy/print.cc", "hwy/targets.cc"],
    "icu": ["source/common/**/*.h", "source/common/*.cpp", "source/stubdata/stubdata.*"],
    "libarchive": ["**/CMakeLists.txt", "build/**/*", "libarchive/*.[ch]"],
    "libzstd": ["lib/*.h", "lib/common/*.[ch]", "lib/compress/*.[ch]", "lib/decompress/*.[ch]"],
    "utf8proc": ["utf8proc*.[ch]"],
    "zlib": ["*.[ch]"],
}
PUBLIC_HEADERS = {
    "highway": (".", ["hwy/**/*.h"]),
    "icu": ("source/common", ["unicode/*.h"]),
    "libarchive": ("libarchive", ["archive.h", "archive_entry.h"]),
    "libzstd": ("lib", ["zstd.h", "zstd_errors.h"]),
    "utf8proc": (".", ["utf8proc.h"]),
    "zlib": (".", ["zlib.h", "zconf.h"]),
}
# Debian's packages that are used as headers alone, with their folders in /usr/include. Of Boost, only a part is taken.
HEADERS_ONLY = {
    "libcereal-dev": "cereal",
    "libcli11-dev": "CLI",
    "libfmt-dev": "fmt",
    "libspdlog-dev": "spdlog",
    "nlohmann-json3-dev": "nlohmann",
}

# The Pythons that a pack serves, each with the NumPy for a machine that has none. torchgfn's own has no wheel for 3.13.
NUMPY = {"3.10": "numpy", "3.11": "numpy", "3.12": "numpy", "3.13": "numpy==2.3.5", "3.14": "numpy==2.3.5"}
PYTHONS = list(NUMPY)


class OfflineError(Exception):
    """A failure whose message is all that the user needs."""


def lines_of(file: Path) -> list[str]:
    return [line for line in file.read_text().splitlines() if line and not line.startswith(("#", "-"))]


def pinned(requirement: str) -> str:
    """A bare name has the version that the tests use."""
    if "==" in requirement:
        return requirement
    for file in ("packaging/requirements-dev.txt", "resources/python/requirements-torchgfn.txt"):
        for line in lines_of(ROOT / file):
            if line.startswith(requirement + "=="):
                return line
    raise OfflineError(f"no requirements file gives a version of {requirement}.")


def requirements() -> list[str]:
    return [pinned(line) for line in lines_of(Path(__file__).with_name("requirements.txt"))]


def boost_includes() -> list[str]:
    files = (file for folder in ("app", "engine", "tests/tools") for file in (ROOT / folder).rglob("*"))
    text = "".join(file.read_text() for file in files if file.suffix in (".h", ".cpp"))
    return sorted(set(re.findall(r"#include <(boost/[^>]+)>", text)))


def needs() -> list[str]:
    """All that this source takes from a pack. A pack lists what it has in the same words."""
    numpy = [f"{pinned(requirement)} for Python {python}" for python, requirement in NUMPY.items()]
    return [*COMPILED, *HEADERS_ONLY, *boost_includes(), *requirements(), *numpy]


def why_pack_is_unusable(pack: Path) -> str | None:
    try:
        manifest = json.loads((pack / "manifest.json").read_text())
        expected, held = manifest["sha256"], set(manifest["holds"])
        digest = hashlib.sha256((pack / "pack.tar.xz").read_bytes()).hexdigest()
    except FileNotFoundError as error:
        return f"{error.filename} is missing"
    except (ValueError, KeyError, TypeError):
        return f"{pack / 'manifest.json'} is damaged"
    if digest != expected:
        return f"{pack / 'pack.tar.xz'} is cut off or damaged"
    lacking = [need for need in needs() if need not in held]
    return f"the pack is older than the source, and lacks {', '.join(lacking)}" if lacking else None
