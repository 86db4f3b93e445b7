"""Checks the direction of includes, and which folders may see Qt and LibTorch."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A folder may include those of the rows above its own, and those before a semicolon in its own row.
LAYOUT = """
base
config stats trace process
record
library
report
gfn; fused workers
backends
native
compare; figure
trackers; sweep; runner
models; charts; pages; app
"""
LEVELS = {folder: level for level, group in enumerate(re.split(r"[;\n]", LAYOUT)) for folder in group.split()}
# These make the module that is loaded only to train, so no other folder may include them.
WITH_LIBTORCH = {"gfn", "fused", "workers", "native"}
WITH_QT = {"runner", "models", "charts", "pages", "app"}


def may_include(folder: str, owner: str) -> bool:
    if owner == "Qt":
        return folder in WITH_QT
    if owner in WITH_LIBTORCH | {"LibTorch"} and folder not in WITH_LIBTORCH:
        return False
    return owner in (folder, "LibTorch") or LEVELS.get(owner, len(LAYOUT)) < LEVELS[folder]


def owner_of(bracket: str, header: str) -> str | None:
    if bracket == '"':
        return header.split("/", maxsplit=1)[0]
    if re.match(r"(ATen|c10|torch)/", header):
        return "LibTorch"
    return "Qt" if re.match(r"Q[A-Zt]|qcustomplot", header) else None


def faults(root: Path) -> Iterator[str]:
    for top in ("app", "engine", "ui"):
        for path in sorted(each for each in (root / top).rglob("*") if each.suffix in (".cpp", ".h")):
            folder = top if top == "app" else path.relative_to(root).parts[1]
            if folder not in LEVELS:
                yield f"{path.relative_to(root)}: {folder} has no place in the layout"
                continue
            for number, line in enumerate(path.read_text().splitlines(), 1):
                match = re.match(r'\s*#\s*include\s*(["<])(.+?)[">]', line)
                owner = owner_of(match[1], match[2]) if match else None
                if owner is not None and not may_include(folder, owner):
                    yield f"{path.relative_to(root)}:{number}: {folder} may not include {owner}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else ROOT)) or None)
