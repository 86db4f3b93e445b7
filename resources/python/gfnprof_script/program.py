"""The script as `__main__`, as `python FILE` or `python -m MODULE` would make it."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

DECORATOR = "__gfnprof_iteration_end__"


class Program:
    def __init__(self, file: Path, arguments: list[str], spec: ModuleSpec | None = None) -> None:
        self._file = file
        self._arguments = arguments
        self._spec = spec
        self._tree = ast.parse(file.read_bytes(), str(file))
        self._module = ModuleType("__main__")

    @classmethod
    def of_module(cls, name: str, arguments: list[str]) -> Program:
        sys.argv = ["-m", *arguments]
        spec = importlib.util.find_spec(name)
        if spec is not None and spec.submodule_search_locations is not None:
            name += ".__main__"
            spec = importlib.util.find_spec(name)
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(f"No module named '{name}'", name=name)
        return cls(Path(spec.origin), [spec.origin, *arguments], spec)

    def is_called(self, module: str) -> bool:
        return module in ("__main__", self._file.name, self._spec.name if self._spec else self._file.stem)

    def decorate(self, function: str, decorator: Callable[[Any], Any]) -> bool:
        """The script never ends, so its own functions are wrapped as they are defined. Says whether there is one."""
        scopes: list[Any] = [self._tree]
        for name in function.split("."):
            kinds = (ast.FunctionDef, ast.ClassDef)
            scopes = [node for top in scopes for node in ast.walk(top) if isinstance(node, kinds) and node.name == name]
        found = [node for node in scopes if isinstance(node, ast.FunctionDef)]
        for node in found:
            node.decorator_list.insert(0, ast.copy_location(ast.Name(DECORATOR, ast.Load()), node))
        setattr(self._module, DECORATOR, decorator)
        return bool(found)

    def run(self) -> None:
        spec = self._spec
        vars(self._module).update(
            __file__=str(self._file),
            __spec__=spec,
            __package__=spec.parent if spec else None,
            __loader__=spec.loader if spec else SourceFileLoader("__main__", str(self._file)),
            __cached__=None,
            __builtins__=builtins,
        )
        sys.argv = self._arguments
        sys.modules["__main__"] = self._module
        exec(compile(self._tree, str(self._file), "exec", dont_inherit=True), vars(self._module))
