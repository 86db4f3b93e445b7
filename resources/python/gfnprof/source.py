"""A digest of the code that is running, so that runs from before and after an edit are not taken for repeats."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import secrets
import sys
import sysconfig
import threading
import traceback
from pathlib import Path
from types import CodeType, FrameType

from gfnprof.options import Describer, digest

PACKAGES = ("/site-packages/", "/dist-packages/")
# Installed packages, and the modules that torch generates.
LIBRARY_MARKS = (*PACKAGES, "/torchinductor_", "/_remote_module_")

# What was typed last at a prompt that keeps no history, with the digest that it was given.
typed_last: list[tuple[CodeType, str]] = []


def main_frames() -> list[FrameType]:
    """Gives the main thread's frames that run code of the main module, outermost first."""
    namespace = getattr(sys.modules.get("__main__"), "__dict__", None)
    frames = []
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame is not None:
        if frame.f_globals is namespace:
            frames.append(frame)
        frame = frame.f_back
    return frames[::-1]


def is_at_prompt() -> bool:
    return hasattr(sys, "ps1")


def own_modules(main_file: Path | None) -> list[bytes]:
    """Gives a digest of each imported Python file that is not installed, apart from the main script."""
    roots = (sysconfig.get_path("stdlib") + "/", f"{Path(__file__).parent}/")
    files = set()
    for module in list(sys.modules.values()):
        with contextlib.suppress(Exception):
            # Asking a lazy module for an attribute would import it.
            files.add(str(object.__getattribute__(module, "__dict__").get("__file__")))
    # Under a tool such as cProfile, the script is no module.
    files.update(frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()) if main_file)
    digests = set()
    for file in files:
        is_library = file.startswith(roots) or any(mark in file for mark in LIBRARY_MARKS)
        if file.endswith(".py") and not is_library and Path(file) != main_file:
            with contextlib.suppress(OSError):
                digests.add(hashlib.sha256(Path(file).read_bytes()).digest())
    return sorted(digests)


def code_without_file() -> str:
    history = getattr(sys.modules.get("__main__"), "In", None)
    if isinstance(history, list) and any(history):
        # Any of IPython's cells may have changed what the last one does, except that one itself.
        cells = list(history)
        while len(cells) > 1 and cells[-1] == cells[-2]:
            cells.pop()
        return repr(cells)
    codes = [frame.f_code for frame in main_frames()]
    if codes and history is None and not is_at_prompt() and sys.argv[:1] in (["-c"], ["-"], [""]):
        return Describer().text(codes)
    # Earlier statements cannot be seen, so only the runs that one statement makes are repeats.
    if not (codes and typed_last and typed_last[0][0] is codes[0]):
        typed_last[:] = [(codes[0], secrets.token_hex())] if codes else []
    return typed_last[0][1] if typed_last else secrets.token_hex()


def describe_script() -> dict[str, str]:
    """Gives the script's `name`, and the digest as `source`."""
    # A program's code stays the same while it runs, whatever is edited or imported later.
    is_program = not is_at_prompt() and hasattr(sys.modules.get("__main__"), "__file__")
    return describe_program() if is_program else describe_code()


@functools.cache
def describe_program() -> dict[str, str]:
    return describe_code()


def describe_code() -> dict[str, str]:
    with contextlib.suppress(OSError, AttributeError, TypeError):
        path = Path(sys.modules["__main__"].__file__)  # type: ignore[arg-type]
        # After `python -i train.py`, the file is no longer all of the code.
        if not is_at_prompt() or any(Path(frame.f_code.co_filename) == path for frame in main_frames()[:1]):
            return {"name": path.stem, "source": digest(path.read_bytes(), *own_modules(path))}
    return {"name": "interactive", "source": digest(code_without_file(), *own_modules(None))}
