"""Acts on a module when the script imports it. Importing torch any sooner would miss the variables that it sets."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def spec_from_later_finders(finder: Any, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
    for other in sys.meta_path[sys.meta_path.index(finder) + 1 :]:
        if hasattr(other, "find_spec") and (spec := other.find_spec(name, path)) is not None:
            return spec
    return None


class ImportWatch:
    def __init__(self) -> None:
        self._actions: dict[str, list[Callable[[Any], object]]] = {}
        sys.meta_path.insert(0, self)

    def after(self, name: str, action: Callable[[Any], object]) -> None:
        if name in sys.modules:
            action(sys.modules[name])
        else:
            self._actions.setdefault(name, []).append(action)

    def find_spec(self, name: str, path: Sequence[str] | None, _target: ModuleType | None = None) -> ModuleSpec | None:
        spec = spec_from_later_finders(self, name, path) if name in self._actions else None
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_act(module: ModuleType) -> None:
            execute(module)
            for action in self._actions.pop(module.__name__, []):
                action(module)

        spec.loader.exec_module = execute_and_act  # type: ignore[method-assign]
        return spec
