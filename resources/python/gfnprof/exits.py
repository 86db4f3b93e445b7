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

# The SystemExit that a watched function has raised, unless the program has caught and dropped it.
raised_last: list[SystemExit] = []


class UnseenExitError(Exception):
    """The program has raised a SystemExit whose status is not known."""


class Tag:
    """Lives as long as the exception that holds it. The one that ends the program outlives all frames."""

    def __del__(self) -> None:
        if sys._getframe().f_back is not None:
            raised_last.clear()


def watched(function: Callable[..., NoReturn]) -> Callable[..., NoReturn]:
    @functools.wraps(function)
    def watched_exit(*arguments: Any, **keywords: Any) -> NoReturn:
        try:
            function(*arguments, **keywords)
        except SystemExit as error:
            raised_last[:] = [SystemExit(error.code)]  # Its traceback would keep the frames alive.
            error.gfnprof_tag = Tag()  # type: ignore[attr-defined]
            raise

    return watched_exit


# `sys.exit(main())` looks the function up before any run begins.
PLAIN_EXITS = (sys.exit, getattr(builtins, "exit", sys.exit), getattr(builtins, "quit", sys.exit))
sys.exit = watched(sys.exit)


def exit_raised_by(frame: FrameType, line_of_run: int) -> BaseException | None:
    """Reads the status from the last instructions of a main script that no watched function has ended."""
    steps = [step for step in dis.get_instructions(frame.f_code) if step.offset <= frame.f_lasti]
    steps = [step for step in steps if step.opname not in ("PRECALL", "PUSH_NULL", "EXTENDED_ARG")]
    if steps[-1].opname == "RAISE_VARARGS":
        # What follows `from` is taken to be one name.
        del steps[-2 if steps[-1].arg == 2 else -1 :]
    start = max(index for index, step in enumerate(steps) if step.argval in ("SystemExit", "exit", "quit"))
    given = steps[start + 1 : -1]
    if len(given) > 1:
        # With `raise SystemExit(main())`, the training has returned, as it would have from a `with` block.
        is_of_main = given[-1].opname.startswith("CALL") and frame.f_lineno == line_of_run
        is_one_statement = not any(step.opname.startswith(("POP_", "STORE_", "RAISE_")) for step in given)
        return None if is_of_main and is_one_statement else UnseenExitError()
    if given and given[0].opname not in ("LOAD_CONST", "LOAD_SMALL_INT"):
        return UnseenExitError()
    return SystemExit(given[0].argval) if given else None


class ProgramEnd:
    """Is made while the program runs, and asked at its end."""

    def __init__(self) -> None:
        self._earlier_error = getattr(sys, "last_value", None)
        # The frame of a function would keep its variables alive, a model among them.
        frames = [frame for frame in main_frames()[:1] if frame.f_code.co_name == "<module>"]
        self._script = frames[0] if frames and not is_at_prompt() else None
        self._line = self._script.f_lineno if self._script else 0
        for namespace in (vars(builtins), self._script.f_globals) if self._script else ():
            for name in ("exit", "quit"):
                if any(namespace.get(name) is plain for plain in PLAIN_EXITS):
                    namespace[name] = watched(namespace[name])

    def error(self) -> BaseException | None:
        """Gives the exception that has ended it, if one has."""
        error: BaseException | None = getattr(sys, "last_value", None)
        if error is not self._earlier_error:
            return error
        if raised_last and not is_at_prompt():
            return raised_last[0]
        script = self._script
        # A worker of `multiprocessing` ends while its parent's script is still on the stack.
        if script is None or script in main_frames():
            return None
        has_returned = dis.opname[script.f_code.co_code[script.f_lasti]].startswith("RETURN")
        try:
            return None if has_returned else exit_raised_by(script, self._line)
        except (IndexError, ValueError):  # It has no such statement, so a function has raised it.
            return UnseenExitError()
