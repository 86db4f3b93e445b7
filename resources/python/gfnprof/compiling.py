"""What torch.compile has done in this process, from Dynamo's own accounts."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import Any

MAX_PLACES = 20


def dynamo() -> Any:
    """None until the program itself has imported it."""
    return sys.modules.get("torch._dynamo.utils")


def compile_nanoseconds() -> float:
    """Tracing and code generation so far, with backward passes, which are compiled when they first run."""
    spent = getattr(dynamo(), "cumulative_time_spent_ns", None)
    return spent.get("entire_frame_compile", 0) + spent.get("entire_backward_compile", 0) if spent else 0


def activity() -> object:
    """Changes whenever Dynamo has worked, or has declined to."""
    return (compile_nanoseconds(), dynamo().counters["frames"]["total"]) if hasattr(dynamo(), "counters") else None


def graph_count() -> int:
    return int(dynamo().counters["stats"]["unique_graphs"]) if hasattr(dynamo(), "counters") else 0


def first_line(text: object) -> str:
    return str(text).strip().partition("\n")[0][:200]


def function_of(metrics: Any) -> str:
    return str(metrics.compile_id).rpartition("/")[0]


def place_of(file: str, line: int) -> str:
    return f"{'/'.join(Path(file).parts[-2:])}:{line}"


class CompileWatch:
    """Counts from its creation."""

    def __init__(self) -> None:
        self._nanoseconds = self._start = compile_nanoseconds()
        self.seen_activity = activity()
        self._graphs = self._first_graph = graph_count()
        self._first_break = len(getattr(dynamo(), "graph_break_reasons", ()))
        self._recompilations = 0
        self._seen: object = None
        self._functions: dict[str, Any] = {}
        self._fallbacks: dict[str, str] = {}
        if self._start:
            self._look()
            self._fallbacks.clear()

    def prepare(self) -> bool:
        """Has Dynamo keep more than its last 64 compilations. False until there is a Dynamo to ask."""
        keep = getattr(dynamo(), "set_compilation_metrics_limit", None)
        if keep is not None:
            keep(10_000)
        return keep is not None

    def news(self, timed: bool) -> dict[str, Any]:
        """The fields of a `compilation` event, for all that has happened since the last call."""
        before, self._nanoseconds = self._nanoseconds, compile_nanoseconds()
        self.seen_activity = activity()
        graphs, self._graphs = self._graphs, graph_count()
        functions, reason = self._look()
        if timed and self._nanoseconds > before:
            self._recompilations += functions
        return {"seconds": (self._nanoseconds - before) / 1e9, "graphs": self._graphs - graphs, "reason": reason}

    def totals(self) -> dict[str, Any]:
        """The fields of `compiled`."""
        places: Counter[str] = Counter()
        reasons = {}
        for found in dynamo().graph_break_reasons[self._first_break :]:
            frame = found.user_stack[-1] if found.user_stack else None
            place = place_of(frame.filename, frame.lineno) if frame else "unknown"
            places[place] += 1
            reasons[place] = first_line(found.reason)
        causes = [(place, reasons[place]) for place, _ in places.most_common(MAX_PLACES)]
        causes += list(self._fallbacks.items())[:MAX_PLACES]
        return {
            "seconds": (self._nanoseconds - self._start) / 1e9,
            "graphs": self._graphs - self._first_graph,
            "graph_breaks": len(places),
            "break_reasons": [f"{place}: {cause}" for place, cause in causes],
            "recompilations": self._recompilations,
            "fallbacks": len(self._fallbacks),
        }

    def _look(self) -> tuple[int, str]:
        """How many functions were traced since the last look, and why."""
        fresh = []
        for metrics in reversed(dynamo().get_compilation_metrics()):
            if metrics is self._seen:
                break
            fresh.append(metrics)
        self._seen = fresh[0] if fresh else self._seen
        traced = [metrics for metrics in reversed(fresh) if metrics.co_name is not None]
        self._functions.update((function_of(metrics), metrics) for metrics in traced)
        for failed in reversed(fresh):
            # At the limit on recompilations, only the id says which function it was.
            if failed.fail_type and (known := self._functions.get(function_of(failed))):
                place = place_of(known.co_filename, known.co_firstlineno)
                self._fallbacks[place] = f"{known.co_name} runs eagerly: {first_line(failed.fail_reason)}"
        for metrics in traced:
            if reason := getattr(metrics, "recompile_reason", None):
                return len(traced), f"{metrics.co_name}: {first_line(reason)}"
        return len(traced), f"first call of {traced[0].co_name}" if traced else "first backward pass of a graph"
