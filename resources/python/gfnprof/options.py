"""A script's options as values that are equal whenever it is launched alike."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import functools
import hashlib
import math
import re
import struct
from collections.abc import Callable, Mapping
from types import CodeType, FunctionType, MethodType
from typing import Any

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
NARROW_FLOATS = {"float32": "f", "float16": "e"}  # With their codes in `struct`.
# Beyond this many levels, an object is known by its class alone.
MOST_LEVELS = 8
MOST_LETTERS_OF_OBJECT = 200


def digest(*parts: bytes | str) -> str:
    whole = b"".join(part.encode(errors="backslashreplace") if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(whole).hexdigest()[:7]


def inherits(value: object, method: str) -> bool:
    """Whether its class has no method of that name but `object`'s."""
    return getattr(type(value), method) is getattr(object, method)


def attributes_of(value: object) -> dict[str, Any]:
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()) if name[:2] != "__"]
    own = {name: getattr(value, name, None) for name in slots}
    return dict(sorted({**own, **getattr(value, "__dict__", {})}.items()))


def members_of(holder: Any) -> dict[Any, Any]:
    """Takes a mapping, a dataclass, a named tuple, or an object with attributes such as argparse's."""
    if callable(getattr(holder, "items", None)):
        return dict(holder.items())
    if isinstance(holder, tuple) and hasattr(holder, "_asdict"):
        return dict(holder._asdict())
    is_dataclass = dataclasses.is_dataclass(holder)
    own = [field.name for field in dataclasses.fields(holder)] if is_dataclass else []
    own += [name for name in getattr(holder, "__dict__", ()) if not name.startswith("_")]
    # Settings are often written as the attributes of a class.
    takes_class = is_dataclass or isinstance(holder, type) or inherits(holder, "__repr__")
    if not (takes_class or hasattr(holder, "__dict__")):
        raise TypeError(f"a {type(holder).__name__} has no named values")
    members = {}
    for name in [*own, *(name for name in dir(holder) if takes_class and not name.startswith("_"))]:
        with contextlib.suppress(AttributeError):  # It is declared, and has not been set.
            value = getattr(holder, name)
            function = getattr(value, "__func__", None) if isinstance(value, MethodType) else value
            is_method = isinstance(function, FunctionType) and function.__qualname__.endswith(f".{name}")
            if not is_method or (name in own and not isinstance(holder, type)):
                members[name] = value if name in own else function
    return members


def plain_scalar(value: Any) -> Any:
    """Turns a scalar of NumPy, torch or JAX into Python's. A float32 of 0.1 becomes 0.1, as it is printed."""
    if not hasattr(type(value), "item") or getattr(value, "shape", None) != ():
        return value
    scalar = value.item()
    code = NARROW_FLOATS.get(str(value.dtype).removeprefix("torch."), "")
    for digits in range(1, 10) if code else ():
        with contextlib.suppress(OverflowError):
            if struct.pack(code, short := float(f"{scalar:.{digits}g}")) == struct.pack(code, scalar):
                return short
    return scalar


class Describer:
    """Writes a value as `repr` does, but without addresses, and with sets and dictionaries in order."""

    def __init__(self) -> None:
        self._open: list[int] = []
        self._objects: dict[int, tuple[object, str]] = {}

    def text(self, value: Any, printer: Callable[[Any], str] = repr) -> str:
        value = plain_scalar(value)
        if isinstance(value, (str, bytes, int, float, enum.Enum)) or value is None:
            return printer(value)
        if id(value) in self._objects:
            return self._objects[id(value)][1]
        if id(value) in self._open or len(self._open) > MOST_LEVELS:
            return f"<{type(value).__name__}>"
        self._open.append(id(value))
        text = self._of_container(value) or self._of_callable(value) or self._of_object(value, printer)
        self._open.pop()
        self._objects[id(value)] = (value, text)  # Keeping the value keeps its id from being used again.
        return text

    def _arguments(self, members: Mapping[Any, Any]) -> str:
        return ", ".join(f"{name}={self.text(member)}" for name, member in members.items())

    def _of_container(self, value: Any) -> str | None:
        if isinstance(value, Mapping):
            return "{" + ", ".join(sorted(f"{self.text(key)}: {self.text(value[key])}" for key in value)) + "}"
        if isinstance(value, (set, frozenset)) and value:
            return "{" + ", ".join(sorted(map(self.text, value))) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(self.text, value)) + "]"
        if isinstance(value, type):
            return repr(value).replace("__mp_main__", "__main__")
        if dataclasses.is_dataclass(value) or (isinstance(value, tuple) and hasattr(value, "_asdict")):
            return f"{type(value).__qualname__}({self._arguments(members_of(value))})"
        if isinstance(value, tuple):
            return "(" + ", ".join(map(self.text, value)) + "," * (len(value) == 1) + ")"
        return None

    def _of_callable(self, value: Any) -> str | None:
        if isinstance(value, CodeType):
            return digest(value.co_code, self.text((value.co_consts, value.co_names)))
        if isinstance(value, functools.partial):
            return f"partial{self.text((value.func, *value.args, *filter(None, [value.keywords])))}"
        if isinstance(value, MethodType):
            return f"{self.text(value.__self__)}.{value.__name__}"
        if not isinstance(value, FunctionType):
            return None
        # A spawned process imports the main script under another name.
        name = f"{value.__module__}.{value.__qualname__}".removeprefix("__main__.").removeprefix("__mp_main__.")
        if "<" not in value.__qualname__ and not value.__closure__:
            return name
        # Lambdas share their name, and so do all the functions that one other function makes.
        captured = []
        for cell in value.__closure__ or ():
            with contextlib.suppress(ValueError):  # The cell is empty.
                captured.append(cell.cell_contents)
        return f"{name} {digest(self.text((value.__code__, value.__defaults__, value.__kwdefaults__, captured)))}"

    def _of_object(self, value: Any, printer: Callable[[Any], str]) -> str:
        kind = type(value)
        if inherits(value, "__repr__") and (printer is repr or inherits(value, "__str__")):
            members = self._arguments(attributes_of(value))
            return f"{kind.__qualname__}({members if len(members) <= MOST_LETTERS_OF_OBJECT else digest(members)})"
        if kind.__name__.endswith("Namespace"):
            return f"{kind.__name__}({self._arguments(dict(sorted(vars(value).items())))})"
        text = ADDRESS.sub("", printer(value)).replace("__mp_main__", "__main__")
        # An array is printed with few digits and without its middle, and a distribution without its parameters.
        arrays = [part for part in (value, *attributes_of(value).values()) if hasattr(type(part), "tolist")]
        return f"{text} {digest(repr([array.tolist() for array in arrays]))}" if arrays else text


def as_option(value: object) -> object:
    """Whatever JSON would not keep exactly becomes text."""
    value = plain_scalar(value)
    exact = (isinstance(value, int) and abs(value) < 2**52) or (isinstance(value, float) and math.isfinite(value))
    return value if exact or value is None else Describer().text(value, str)


def read_options(options: object, complain: Callable[[str], None]) -> dict[str, object]:
    """Raises nothing, whatever the objects do when they are asked."""
    try:
        members = members_of(options) if options is not None else {}
    except Exception as error:
        complain(f"The options have no names that can be read, and are kept as one: {error!r}.")
        members = {"options": options}
    converted = {}
    for key, value in members.items():
        try:
            converted[str(key)] = as_option(value)
        except Exception as error:
            complain(f"Of the option {key!s}, only the type is kept: {error!r}.")
            converted[str(key)] = f"<{type(value).__name__}>"
    return converted
