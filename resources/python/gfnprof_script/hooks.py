"""Wraps the calls of torch and torchgfn that make the phases, and the optimisers' steps.

torch's own step hooks do not serve: torch.compile removes them in 2.1, and they cannot tell a closure from its step.
"""

from __future__ import annotations

import functools
import inspect
import sys
import weakref
from collections.abc import Callable
from threading import get_ident
from types import CodeType
from typing import Any

from gfnprof_script.clock import OTHER, Clock
from gfnprof_script.imports import ImportWatch

Function = Callable[..., Any]
# Is given the arguments of a call and its result.
Observer = Callable[[tuple[Any, ...], Any], None]
MARK = "_gfnprof_wrapper"


def not_tracing() -> bool:
    return False


def call(function: Function, *arguments: Any) -> Any:
    return function(*arguments)


class Hooks:
    """While torch.compile traces a wrapper, it only calls what it wraps, and so breaks no graph."""

    def __init__(self, clock: Clock, on_step: Callable[[Any], None], on_backward: Callable[[], None]) -> None:
        self._clock = clock
        self._on_step = on_step
        self._on_backward = on_backward
        self._is_tracing: Callable[[], bool] = not_tracing
        #: Calls a function of the launcher's, out of torch.compile's sight.
        self.untraced: Function = call
        #: Says of each optimiser whether it has stepped.
        self.optimizers: weakref.WeakKeyDictionary[Any, bool] = weakref.WeakKeyDictionary()
        #: The classes of the torchgfn GFlowNets whose loss has been called.
        self.gflownets: set[type] = set()
        self._is_in_step = False
        self._scaled: tuple[Any, Any] = (None, None)

    def install(self, imports: ImportWatch) -> None:
        imports.after("torch", self._hook_torch)
        imports.after("torch._dynamo", self._hide_from_dynamo)
        for module, base, method, phase, observer in (
            ("gfn.env", "Env", "log_reward", "reward", None),
            ("gfn.samplers", "Sampler", "sample_trajectories", "sample", self._note_trajectories),
            ("gfn.gflownet.base", "GFlowNet", "loss", "loss", self._note_gflownet),
        ):
            imports.after(module, functools.partial(self._hook_family, base, method, phase, observer))

    def timed(self, inner: Function, phase: str, observer: Observer | None = None) -> Function:
        clock, is_tracing = self._clock, self._is_tracing

        @functools.wraps(inner)
        def timed_call(*arguments: Any, **keywords: Any) -> Any:
            if is_tracing() or clock.phase == phase or clock.thread != get_ident():
                return inner(*arguments, **keywords)
            if not clock.finds_phases:
                result = inner(*arguments, **keywords)
            else:
                outer = clock.switch(phase)
                try:
                    if clock.scope is None:
                        result = inner(*arguments, **keywords)
                    else:
                        with clock.scope(phase):
                            result = inner(*arguments, **keywords)
                finally:
                    clock.switch(outer)
            if observer is not None:
                observer(arguments, result)
            return result

        setattr(timed_call, MARK, True)
        return timed_call

    def followed_by(self, inner: Function, action: Function) -> Function:
        """`action` is given the result."""

        @functools.wraps(inner)
        def followed_call(*arguments: Any, **keywords: Any) -> Any:
            result = inner(*arguments, **keywords)
            self.untraced(action, result)
            return result

        return followed_call

    def preceded_by(self, inner: Function, action: Callable[[], None], while_tracing: Function) -> Function:
        def preceded_call(*arguments: Any, **keywords: Any) -> Any:
            if self._is_tracing():
                return while_tracing(*arguments, **keywords)
            self.untraced(action)
            return inner(*arguments, **keywords)

        return preceded_call

    def _hook_torch(self, torch: Any) -> None:
        self._is_tracing = getattr(torch.compiler, "is_dynamo_compiling", None) or torch._utils.is_compiling
        torch.autograd.backward = self.timed(torch.autograd.backward, "backward", self._note_loss)
        loader = torch.utils.data.dataloader
        loader._BaseDataLoaderIter.__next__ = self.timed(loader._BaseDataLoaderIter.__next__, "data")
        loader.DataLoader.__iter__ = self.timed(loader.DataLoader.__iter__, "data")
        scaler = getattr(torch.amp, "GradScaler", None) or torch.cuda.amp.GradScaler
        scaler.scale = self.timed(scaler.scale, "backward", self._note_scaling)
        construct = torch.optim.Optimizer.__init__

        @functools.wraps(construct)
        def construct_and_hook(optimizer: Any, *arguments: Any, **keywords: Any) -> None:
            construct(optimizer, *arguments, **keywords)
            self.optimizers[optimizer] = False
            if not hasattr(type(optimizer).step, MARK):
                type(optimizer).step = self._stepping(type(optimizer).step)

        torch.optim.Optimizer.__init__ = construct_and_hook

    def _stepping(self, inner: Function) -> Function:
        clock, is_tracing, timed_step = self._clock, self._is_tracing, self.timed(inner, "optimizer")

        @functools.wraps(inner)
        def step(optimizer: Any, *arguments: Any, **keywords: Any) -> Any:
            if is_tracing() or clock.thread is None:
                return inner(optimizer, *arguments, **keywords)
            self.optimizers[optimizer] = True
            if self._is_in_step:  # One optimiser wraps another.
                return inner(optimizer, *arguments, **keywords)
            # Lightning and L-BFGS compute the loss inside the step.
            if callable(keywords.get("closure")):
                keywords["closure"] = self.timed(keywords["closure"], OTHER)
            elif arguments and inspect.isroutine(arguments[0]):
                arguments = (self.timed(arguments[0], OTHER), *arguments[1:])
            self._is_in_step = True
            try:
                result = timed_step(optimizer, *arguments, **keywords)
            finally:
                self._is_in_step = False
            self.untraced(self._on_step, optimizer)
            return result

        # torch 2.1 would take this wrapper off by its `__wrapped__`, and GradScaler reads the signature.
        vars(step).update({MARK: True, "__signature__": inspect.signature(inner)})
        del step.__wrapped__
        return step

    def _hook_family(self, base_name: str, method: str, phase: str, observer: Observer | None, module: Any) -> None:
        """Wraps a method in a class and in all its subclasses, the script's own included."""
        base = getattr(module, base_name, None)
        if base is None:  # Another package is also called gfn.
            return
        self._clock.usual_phases = ["sample", "reward", "loss", "data", "backward", "optimizer", OTHER]

        def hook(family: Any) -> None:
            if not hasattr(getattr(family, method), MARK):
                setattr(family, method, self.timed(getattr(family, method), phase, observer))
            for subclass in family.__subclasses__():
                hook(subclass)

        def hook_new_subclass(subclass: Any, /, **keywords: Any) -> None:
            super(base, subclass).__init_subclass__(**keywords)
            hook(subclass)

        hook(base)
        base.__init_subclass__ = classmethod(hook_new_subclass)

    def _hide_from_dynamo(self, dynamo: Any) -> None:
        """Below a graph break, Dynamo would compile each of our functions as a frame of its own."""
        self.untraced = dynamo.disable(call)
        functions = [
            member for owner in (Hooks, Clock) for member in vars(owner).values() if inspect.isfunction(member)
        ]
        codes = [function.__code__ for function in functions]
        while codes:
            code = codes.pop()
            sys.modules["torch._dynamo.eval_frame"].skip_code(code)
            codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]

    def _note_loss(self, arguments: tuple[Any, ...], _result: Any) -> None:
        scaled, loss = self._scaled
        self._scaled = (None, None)
        if arguments and self._clock.finds_phases:
            self._clock.values.append(("loss", loss if arguments[0] is scaled else arguments[0]))
        if not self.optimizers:
            self.untraced(self._on_backward)

    def _note_scaling(self, arguments: tuple[Any, ...], result: Any) -> None:
        self._scaled = (result, arguments[-1])

    def _note_trajectories(self, _arguments: tuple[Any, ...], result: Any) -> None:
        if self._clock.finds_phases and hasattr(result, "terminating_idx"):
            self._clock.values.append(("transitions", result.terminating_idx))

    def _note_gflownet(self, arguments: tuple[Any, ...], _result: Any) -> None:
        self.gflownets.add(type(arguments[0]))
