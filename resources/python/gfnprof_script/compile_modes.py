"""Applies torch.compile to the parts of a script that can be found from its optimisers."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from typing import Any

from gfnprof.compiling import graph_count
from gfnprof_script.hooks import Hooks


def is_torchgfn_shell(module: Any) -> bool:
    """An estimator takes torchgfn's containers, which break every graph. Its `module` takes tensors."""
    shell = getattr(sys.modules.get("gfn.estimators"), "Estimator", None)
    return shell is not None and isinstance(module, shell)


def call_of(module: Any) -> Callable[..., Any]:
    """Dynamo skips torch's own `_call_impl`, and limits the recompilations of a code object, so each gets its own."""

    def call_module(*arguments: Any, **keywords: Any) -> Any:
        return module._call_impl(*arguments, **keywords)

    call_module.__code__ = call_module.__code__.replace(co_name=type(module).__name__)
    return call_module


class CompileModes:
    def __init__(self, config: dict[str, Any], hooks: Hooks) -> None:
        mode = config["compile"]
        self._wanted = [part for part in ("estimators", "loss") if mode in (part, "both")]
        self._options = {"mode": config.get("torch_compile_mode"), "fullgraph": config.get("compile_fullgraph")}
        self._hooks = hooks
        self._optimizers: set[int] = set()
        self._gflownets: set[type] = set()
        self._uncalled: set[int] = set()
        self._called = 0
        self._graphs_before: int | None = None

    def apply(self, optimizer: Any) -> None:
        """Is called after each step, and compiles what is new. The script's first iteration is thus eager."""
        if not self._wanted:
            return
        if self._graphs_before is None:
            self._graphs_before = graph_count()
        if "estimators" in self._wanted and id(optimizer) not in self._optimizers:
            self._optimizers.add(id(optimizer))
            self._compile_owners({id(weight) for group in optimizer.param_groups for weight in group["params"]})
        for family in self._hooks.gflownets - self._gflownets if "loss" in self._wanted else ():
            self._gflownets.add(family)
            loss: Any = vars(family).get("loss") or family.loss  # type: ignore[attr-defined]
            compiled = sys.modules["torch"].compile(loss.__wrapped__, **self._options)
            family.loss = self._hooks.timed(compiled, "loss")  # type: ignore[attr-defined]

    def parts(self) -> dict[str, bool]:
        return {part: part in self._wanted for part in ("estimators", "loss")}

    def why_not_compiled(self) -> str | None:
        if "loss" in self._wanted and not self._gflownets:
            return "compile mode loss compiles the loss of a torchgfn GFlowNet, and this script calls none"
        if "estimators" in self._wanted and not self._called:
            return "compile mode estimators found no uncompiled module that the script calls and optimises"
        if self._wanted and graph_count() == self._graphs_before:
            return "torch.compile captured no graph, so this case would have been eager"
        return None

    def _compile_owners(self, weights: set[int]) -> None:
        """Only a call shows which modules are the outermost in use, so each is compiled when it is first called."""
        base = sys.modules["torch"].nn.Module
        for module in gc.get_objects():
            if not issubclass(type(module), base) or "_parameters" not in vars(module) or is_torchgfn_shell(module):
                continue
            if module._compiled_call_impl is None and any(id(weight) in weights for weight in module.parameters()):
                self._uncalled.add(id(module))
                module._compiled_call_impl = self._compiling_first(module)

    def _compiling_first(self, module: Any) -> Callable[..., Any]:
        def prepare() -> None:
            for inner in module.modules():
                if id(inner) in self._uncalled:
                    self._uncalled.remove(id(inner))
                    inner._compiled_call_impl = None
            # This is where Module.compile() puts it. A copy or a pickle of the module leaves it out.
            module._compiled_call_impl = sys.modules["torch"].compile(call_of(module), **self._options)
            self._called += 1

        return self._hooks.preceded_by(module, prepare, module._call_impl)
