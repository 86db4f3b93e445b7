"""Finds out how the program has ended. Python tells an `atexit` function of every exception but SystemExit."""

from __future__ import annotations

import builtins
import dis
import functools
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from gfnprof.source import is_at_prompt, main_frames

# What the functions that exit have raised last. The program may have caught it.
raised_last: list[SystemExit] = []


class UnseenExitError(Exception):
    """The program has raised a SystemExit whose status is not known."""


def watched(function: Callable[..., NoReturn]) -> Callable[..., NoReturn]:
    @functools.wraps(function)
    def watched_exit(*arguments: Any, **keywords: Any) -> NoReturn:
        try:
            function(*arguments, **keywords)
        except SystemExit as error:
            raised_last[:] = [SystemExit(error.code)]  # Its traceback would keep the frames alive.
            raise

    return watched_exit


# `sys.exit(main())` looks the function up before any run begins.
PLAIN_EXITS = (sys.exit, getattr(builtins, "exit", sys.exit), getattr(builtins, "quit", sys.exit))
sys.exit = watched(sys.exit)


def exit_raised_by(frame: FrameType) -> BaseException | None:
    """Reads the status from the last instructions of a main script that no watched function has ended."""
    steps = [step for step in dis.get_instructions(frame.f_code) if step.offset <= frame.f_lasti]
    *before, last = (step for step in steps if step.opname not in ("PRECALL", "PUSH_NULL"))
    if last.opname == "RAISE_VARARGS":
        *before, last = before
    elif not any(step.argval in ("exit", "quit") for step in before[-8:]):
        return UnseenExitError()
    argument = before[-1]
    # With `raise SystemExit(main())`, the training has returned, as it would have from a `with` block.
    if "SystemExit" in (last.argval, argument.argval) or argument.opname.startswith("CALL"):
        return None
    is_constant = argument.opname in ("LOAD_CONST", "LOAD_SMALL_INT")
    return SystemExit(argument.argval) if is_constant else UnseenExitError()


class ProgramEnd:
    """Is made while the program runs, and asked at its end."""

    def __init__(self) -> None:
        self._earlier_error = getattr(sys, "last_value", None)
        # The frame of a function would keep its variables alive, a model among them.
        frames = [frame for frame in main_frames()[:1] if frame.f_code.co_name == "<module>"]
        self._script = frames[0] if frames and not is_at_prompt() else None
        for namespace in (vars(builtins), self._script.f_globals) if self._script else ():
            for name in ("exit", "quit"):
                if any(namespace.get(name) is plain for plain in PLAIN_EXITS):
                    namespace[name] = watched(namespace[name])

    def error(self) -> BaseException | None:
        """Gives the exception that has ended it, if one has."""
        error: BaseException | None = getattr(sys, "last_value", None)
        if error is not self._earlier_error:
            return error
        script = self._script
        if script is None or dis.opname[script.f_code.co_code[script.f_lasti]].startswith("RETURN"):
            return None
        is_raise = dis.opname[script.f_code.co_code[script.f_lasti]] == "RAISE_VARARGS"
        return raised_last[0] if raised_last and not is_raise else exit_raised_by(script)
