"""Which code is the user's own, what its files are called, and what they held when they ran."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import inspect
import os
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import CodeType

from gfnprof.source import LIBRARY_MARKS, PACKAGES

# A frame is its file, its function, that function's first line, and the line that is running.
Frame = tuple[str, str, int, int]
Stack = tuple[Frame, ...]

LAUNCHER = tuple(f"{Path(__file__).parents[1]}/{name}" for name in ("gfnprof/", "gfnprof_script/", "script_backend.py"))
NAME_OF_CODE = "co_qualname" if sys.version_info >= (3, 11) else "co_name"
MAX_SOURCE_BYTES = 1_000_000


def stack_from(places: Sequence[tuple[CodeType, int | None]]) -> Stack:
    """Takes each frame's code and line, innermost first. Gives the outermost first, without the launcher's."""
    return tuple(
        (code.co_filename, getattr(code, NAME_OF_CODE), code.co_firstlineno, line or code.co_firstlineno)
        for code, line in reversed(places)
        if not code.co_filename.startswith(LAUNCHER)
    )


def methods_in(code: CodeType, classes: str = "") -> Iterator[tuple[tuple[str, int], str]]:
    """Gives the name and first line of each function in some code, with its name after those of its classes."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            name = classes + inner.co_name
            yield (inner.co_name, inner.co_firstlineno), name
            yield from methods_in(inner, "" if inner.co_flags & inspect.CO_NEWLOCALS else name + ".")


class OwnCode:
    """`in_working_tree` gives the path that a file of another revision has today."""

    def __init__(self, folder: Path, in_working_tree: Callable[[Path], Path] = lambda path: path) -> None:
        self._folder = folder.resolve()
        self._in_working_tree = in_working_tree
        roots = [sysconfig.get_path("stdlib"), os.environ.get("TORCHINDUCTOR_CACHE_DIR")]
        self._library_roots = tuple(f"{Path(root).resolve()}/" for root in roots if root)
        self._is_own: dict[str, bool] = {}
        self._texts: dict[str, bytes] = {}
        self._methods: dict[str, dict[tuple[str, int], str]] = {}

    def is_library(self, path: Path) -> bool:
        whole = f"{path}/"
        return whole.startswith(self._library_roots + LAUNCHER) or any(mark in whole for mark in LIBRARY_MARKS)

    def is_own(self, file: str) -> bool:
        if file not in self._is_own:
            is_file = os.path.isfile(file)  # noqa: PTH113  # The name of generated code may be too long for a path.
            self._is_own[file] = is_file and not self.is_library(Path(file).resolve())
        return self._is_own[file]

    def name_of(self, file: str) -> str:
        """Is relative to the working folder, or to a library's, and the same at every revision."""
        if self.is_own(file):
            path = self._in_working_tree(Path(file).resolve())
            return str(path.relative_to(self._folder) if path.is_relative_to(self._folder) else path)
        for mark in (*PACKAGES, *self._library_roots):
            if mark in file:
                return file.rpartition(mark)[2]
        return file

    def with_class(self, file: str, function: str, first_line: int) -> str:
        """Before Python 3.11 a frame does not name its class, and two `forward` of one file would count as one."""
        if NAME_OF_CODE == "co_qualname" or not self.is_own(file):
            return function
        if file not in self._methods:
            self._methods[file] = {}
            with contextlib.suppress(SyntaxError, ValueError):
                self._methods[file].update(methods_in(compile(self._bytes_of(file), file, "exec", dont_inherit=True)))
        return self._methods[file].get((function, first_line), function)

    def place_of(self, stack: Stack) -> str:
        """Names the innermost line of the user's own code, or else of any."""
        frames = [frame for frame in stack if self.is_own(frame[0])] or stack
        return f"{self.name_of(frames[-1][0])}:{frames[-1][3]}" if frames else "an unknown place"

    def imported_files(self) -> Iterator[str]:
        for name, module in list(sys.modules.items()):
            # Asking a lazy module for an attribute would import it.
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and not name.startswith("torch.") and self.is_own(file):
                yield file

    def digest(self) -> str:
        """Covers all own modules that are imported. Their texts are kept, since the user is about to edit them."""
        parts = sorted({hashlib.sha256(self._bytes_of(file)).digest() for file in self.imported_files()})
        return hashlib.sha256(b"".join(parts)).hexdigest()[:7]

    def text_of(self, file: str) -> str | None:
        with contextlib.suppress(SyntaxError, UnicodeError):
            if 0 < len(self._bytes_of(file)) <= MAX_SOURCE_BYTES:
                return importlib.util.decode_source(self._bytes_of(file))
        return None

    def _bytes_of(self, file: str) -> bytes:
        if file not in self._texts:
            self._texts[file] = b""
            with contextlib.suppress(OSError):
                self._texts[file] = Path(file).read_bytes()
        return self._texts[file]
