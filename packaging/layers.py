"""Checks the direction of includes, and which folders may see Qt and LibTorch."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BASE = {"config", "stats", "trace"}
RECORDS = BASE | {"record", "report"}
RESULTS = RECORDS | {"compare", "figure"}
RUNNING = {"backends", "log", "process", "sweep", "trackers"}

# What each folder may include, besides itself.
MAY_INCLUDE: dict[str, set[str]] = {
    "config": set(),
    "log": set(),
    "process": set(),
    "stats": set(),
    "trace": set(),
    "record": BASE,
    "report": BASE | {"record"},
    "compare": RECORDS | {"log"},
    "figure": RECORDS | {"compare"},
    "gfn": {"config", "trace", "LibTorch"},
    "fused": {"config", "gfn", "LibTorch"},
    "workers": {"config", "gfn", "LibTorch"},
    "backends": BASE | {"record", "log", "process", "gfn", "fused", "workers", "LibTorch"},
    "trackers": {"config", "record", "log", "process", "backends"},
    "sweep": RECORDS | RUNNING,
    "runner": {"sweep", "Qt"},
    "models": RESULTS | {"Qt"},
    "charts": RESULTS | {"models", "Qt"},
    "pages": RESULTS | RUNNING | {"runner", "models", "charts", "Qt"},
    "app": RESULTS | RUNNING | {"charts", "pages", "Qt"},
}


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
            for number, line in enumerate(path.read_text().splitlines(), 1):
                match = re.match(r'\s*#\s*include\s*(["<])(.+?)[">]', line)
                owner = owner_of(match[1], match[2]) if match else None
                if owner not in {None, folder} | MAY_INCLUDE.get(folder, set()):
                    yield f"{path.relative_to(root)}:{number}: {folder} may not include {owner}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else ROOT)) or None)
