"""Sets the process up as the case asks, runs the script, and says why it failed if it does."""

from __future__ import annotations

import faulthandler
import functools
import os
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

import gfnprof
from gfnprof.gpus import HISTORY
from gfnprof_script import facts
from gfnprof_script.channel import Channel, flush_output
from gfnprof_script.imports import ImportWatch
from gfnprof_script.marks import MarkedRun
from gfnprof_script.own_code import LAUNCHER, OwnCode
from gfnprof_script.program import Program
from gfnprof_script.revision import Revision, RevisionError
from gfnprof_script.session import Session


def forget_shadowed_modules(preloaded: set[str], folder: Path) -> None:
    """A `secrets.py` beside the script must win over the standard library's, which the launcher has imported."""
    for name in set(sys.modules) - preloaded:
        if not name.startswith("gfnprof") and (
            (folder / f"{name}.py").exists() or (folder / name / "__init__.py").exists()
        ):
            del sys.modules[name]


def mark_iteration_end(target: str, program: Program, session: Session, imports: ImportWatch, channel: Channel) -> None:
    """Never imports the module, since the name may have come from a file."""
    module_name, _, function = target.rpartition(":")

    def refuse() -> NoReturn:
        channel.end("failed", f"--iteration-end: {module_name} has no function {function}")

    def wrap(module: Any) -> None:
        *owners, name = function.split(".")
        owner = functools.reduce(lambda outer, inner: getattr(outer, inner, None), owners, module)
        if not callable(getattr(owner, name, None)):
            refuse()
        setattr(owner, name, session.ending_iterations(getattr(owner, name)))

    if not program.is_called(module_name):
        imports.after(module_name, wrap)
    elif not program.decorate(function, session.ending_iterations):
        refuse()


def cause_of(error: BaseException, own: OwnCode) -> str:
    """Also prints the traceback, as Python would have without the launcher."""
    if isinstance(error, SystemExit):
        return (
            f"the script exited with status {error.code}"
            if isinstance(error.code, int)
            else f"the script exited: {error}"
        )
    if isinstance(error, RevisionError):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(LAUNCHER)]
    print("".join(report.format()), end="", file=sys.stderr)
    stack = tuple((frame.filename, frame.name, 0, frame.lineno or 0) for frame in report.stack)
    place = f" at {own.place_of(stack)}" if any(own.is_own(frame[0]) for frame in stack) else ""
    if isinstance(error, ModuleNotFoundError):
        return f"{sys.executable} has no module {error.name}, which is imported{place}. --python names another Python"
    if isinstance(error, EOFError) and "when reading a line" in str(error):
        return f"the script asks for input{place}, and gets none under gfnprof. Give the answer as an argument"
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return f"{type(error).__name__}{place}: {' '.join(lines[:2])}"[:500]


class Launch:
    def __init__(self, channel: Channel, preloaded: set[str]) -> None:
        self._channel = channel
        self._preloaded = preloaded
        self._case = channel.read()
        self._folder = Path(self._case["settings"]["script_folder"])
        self.own = OwnCode(self._folder)

    def prepare(self) -> tuple[Program, Session]:
        config, words, folder = self._case["config"], self._case["words"], self._folder
        run_folder = Path(sys.argv[1])
        file = None if words[0] == "-m" else (folder / words[0]).absolute()
        del sys.path[: not getattr(sys.flags, "safe_path", False)]
        os.chdir(folder)
        revision = None
        if "revision" in config:
            revision = Revision(config["revision"], file.resolve().parent if file else folder)
            self.own = OwnCode(folder, revision.in_working_tree)
            revision.redirect_imports()
            folder, file = revision.working_folder(folder), file and revision.script(file)
            os.chdir(folder)
        os.environ["PWD"] = str(folder)
        sys.path.insert(0, str(file.resolve().parent if file else folder))
        forget_shadowed_modules(self._preloaded, Path(sys.path[0]))

        imports = ImportWatch()
        facts.apply_options(config, imports)
        imports.after("torch", lambda _torch: HISTORY.watch_profiler())
        session = MarkedRun.session = Session(self._case, run_folder, self._channel, self.own, revision)
        gfnprof.Run = gfnprof.run.Run = MarkedRun  # type: ignore[misc,assignment]
        session.hooks.install(imports)
        os.register_at_fork(after_in_child=lambda: setattr(session.clock, "thread", None))
        if file is None:
            program = Program.of_module(words[1], words[2:])
        else:
            program = Program(file, [words[0] if revision is None else str(file), *words[1:]])
        if "iteration_end" in config:
            mark_iteration_end(config["iteration_end"], program, session, imports, self._channel)
        return program, session


def launch(preloaded: set[str]) -> NoReturn:
    channel, process = Channel(), os.getpid()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    faulthandler.enable()
    launching = Launch(channel, preloaded)
    session = None
    try:
        program, session = launching.prepare()
        session.begin()
        program.run()
    except BaseException as error:
        if os.getpid() != process:  # A process that the script forked ends as it would have.
            raise
        if session is None:
            channel.end("failed", cause_of(error, launching.own))
        if not isinstance(error, SystemExit) or error.code:
            session.fail(cause_of(error, launching.own))
    if os.getpid() != process:
        flush_output()
        os._exit(0)
    session.end()
