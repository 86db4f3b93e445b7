"""What torch.compile has done in this process, from Dynamo's own accounts.

Each version of torch keeps other ones, and `torch._dynamo.reset()` clears some, so they are added up as they appear.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

MAX_PLACES = 20
# The keys of `compilation_time_metrics` under which each traced function has its seconds.
TRACING_KEYS = ("_compile.compile_inner", "_compile.<locals>.compile_inner")
# The key under which each CUDA graph has the seconds of its recording.
RECORDING_KEY = "CUDAGraphNode.record"

# A file and a line.
Place = tuple[str, int]


def dynamo() -> Any:
    """None until the program itself has imported it."""
    return sys.modules.get("torch._dynamo.utils")


def backward_key() -> str:
    """A backward pass is compiled when it first runs. From torch 2.6 on, all of that has a key."""
    is_recent = hasattr(dynamo(), "cumulative_time_spent_ns")
    return "backward._backward_impl" if is_recent else "compile_fx.<locals>.bw_compiler"


def graph_count() -> int:
    return int(dynamo().counters["stats"]["unique_graphs"]) if hasattr(dynamo(), "counters") else 0


def hides_cuda_graphs() -> bool:
    """Says whether torch may be recording CUDA graphs without an account of them, as its older versions do."""
    trees = sys.modules.get("torch._inductor.cudagraph_trees")
    return (
        trees is not None and not hasattr(trees, "dynamo_timed_cudagraph") and bool(trees.local.tree_manager_containers)
    )


def first_line(text: object) -> str:
    return str(text).strip().partition("\n")[0][:200]


def function_of(metrics: Any) -> str:
    return str(getattr(metrics, "compile_id", "")).rpartition("/")[0]


def short_name(file: str) -> str:
    return "/".join(Path(file).parts[-2:])


def since(items: Any, last_seen: object) -> list[Any]:
    """Gives the items after one, or all if the list has been cleared meanwhile."""
    fresh = []
    for item in reversed(items):
        if item is last_seen:
            break
        fresh.append(item)
    return fresh[::-1]


class CompileWatch:
    """Counts from its creation. `complain` is told once what cannot be counted, and `is_own` picks a break's line."""

    def __init__(self, complain: Callable[[str], None], is_own: Callable[[str], bool] = lambda _file: True) -> None:
        self._complain = complain
        self._is_own = is_own
        self._is_broken = False
        self._knows_fallbacks = self._knows_cuda_graphs = True
        self._activity: object = None
        self._timings: dict[str, tuple[list[float], int]] = {}
        self._last_graphs = 0
        self._last_break: object = None
        self._last_metrics: object = None
        self._functions: dict[str, Any] = {}
        self._start_counting()
        if self._current_activity() is not None:
            self._complain = lambda _text: None
            self.news(timed=False)
            self._complain = complain
            self._start_counting()

    def _start_counting(self) -> None:
        self._seconds = 0.0
        self._graphs = self._recompilations = self._cuda_graphs = self._timed_cuda_graphs = 0
        self._break_counts: Counter[Place] = Counter()
        self._reasons: dict[str, dict[Place, str]] = {"graph break": {}, "fallback": {}, "recompilation": {}}

    def news(self, timed: bool) -> dict[str, Any] | None:
        """The fields of a `compilation` event, for all that has happened since the last call, if anything has."""
        if self._is_broken:
            return None
        try:
            before, self._activity = self._activity, self._current_activity()
            if before is None and hasattr(dynamo(), "set_compilation_metrics_limit"):
                dynamo().set_compilation_metrics_limit(10_000)  # It keeps the last 64 otherwise.
            return None if before == self._activity else self._look(timed)
        except (AttributeError, KeyError, TypeError) as error:
            self._is_broken = True
            self._complain(f"The compilations of this version of torch cannot be counted: {error!r}")
            return None

    def totals(self, name_of: Callable[[str], str] = short_name) -> dict[str, Any] | None:
        """The fields of `compiled`, if anything has been compiled."""
        if self._seconds == 0:
            return None
        breaks = self._reasons["graph break"]
        ranked = self._reasons | {
            "graph break": {place: breaks[place] for place, _ in self._break_counts.most_common()}
        }
        places = [
            {"kind": kind, "file": name_of(file), "line": line, "reason": reason}
            for kind, reasons in ranked.items()
            for (file, line), reason in list(reasons.items())[:MAX_PLACES]
        ]
        causes = (place for place in places if place["kind"] != "recompilation")
        return {
            "seconds": self._seconds,
            "graphs": self._graphs,
            "graph_breaks": len(breaks),
            "break_reasons": ["{file}:{line}: {reason}".format(**place) for place in causes],
            "recompilations": self._recompilations,
            "fallbacks": len(self._reasons["fallback"]) if self._knows_fallbacks else None,
            "places": places,
            "cuda_graphs": self._cuda_graphs if self._knows_cuda_graphs else None,
            "timed_cuda_graphs": self._timed_cuda_graphs if self._knows_cuda_graphs else None,
        }

    def files(self) -> set[str]:
        return {file for reasons in self._reasons.values() for file, _ in reasons}

    def _current_activity(self) -> object:
        """Changes whenever Dynamo has worked, or has declined to."""
        timings = getattr(dynamo(), "compilation_time_metrics", None)
        if timings is None or not hasattr(dynamo(), "graph_break_reasons"):
            return None
        lengths = [len(timings.get(key, ())) for key in (*TRACING_KEYS, backward_key(), RECORDING_KEY)]
        return (lengths, dynamo().counters["frames"]["total"], graph_count())

    def _look(self, timed: bool) -> dict[str, Any] | None:
        traced = [seconds for key in TRACING_KEYS for seconds in self._new_timings(key)]
        seconds = sum(traced) + sum(self._new_timings(backward_key()))
        recordings = self._note_cuda_graphs(timed)
        usual_reason = "a function was compiled" if traced else "first backward pass of a graph" if seconds else ""
        seconds += sum(recordings)
        before, self._last_graphs = self._last_graphs, graph_count()
        graphs = self._last_graphs - (before if before <= self._last_graphs else 0)
        self._seconds += seconds
        self._graphs += graphs
        self._note_breaks()
        functions, reason = self._note_functions() or (len(traced), "")
        self._recompilations += functions if timed else 0
        if self._seconds == 0:
            return None
        recorded = f"recorded {len(recordings)} CUDA graph{'s' * (len(recordings) > 1)}" if recordings else ""
        reason = "; ".join(filter(None, [reason or usual_reason, recorded]))
        return {"seconds": seconds, "graphs": graphs, "reason": reason, "cuda_graphs": len(recordings)}

    def _note_cuda_graphs(self, timed: bool) -> list[float]:
        """Gives the seconds of each new one. `reduce-overhead` records a function anew for each size of its inputs."""
        if hides_cuda_graphs():
            self._knows_cuda_graphs = False
            self._complain("This version of torch does not say when it records CUDA graphs, which slows an iteration")
        recordings = self._new_timings(RECORDING_KEY)
        self._cuda_graphs += len(recordings)
        self._timed_cuda_graphs += len(recordings) if timed else 0
        return recordings

    def _new_timings(self, key: str) -> list[float]:
        """A reset drops the list, and a new one takes its place."""
        known, taken = self._timings.get(key, ([], 0))
        current = dynamo().compilation_time_metrics.get(key, known)
        self._timings[key] = (current, len(current))
        return [*known[taken:], *(() if current is known else current)]

    def _note_breaks(self) -> None:
        for found in since(dynamo().graph_break_reasons, self._last_break):
            self._last_break = found
            frames = [frame for frame in found.user_stack if self._is_own(frame.filename)] or found.user_stack
            place = (frames[-1].filename, frames[-1].lineno) if frames else ("unknown", 0)
            self._break_counts[place] += 1
            self._reasons["graph break"][place] = first_line(found.reason)

    def _note_functions(self) -> tuple[int, str] | None:
        """Gives the number of functions that were traced, and why the first was, if this version of torch says."""
        if not hasattr(dynamo(), "get_compilation_metrics"):
            self._knows_fallbacks = False
            if self._seconds > 0:
                self._complain("This version of torch does not say why it compiles, or which functions it gives up on")
            return None
        fresh = since(dynamo().get_compilation_metrics(), self._last_metrics)
        self._last_metrics = fresh[-1] if fresh else self._last_metrics
        traced = [metrics for metrics in fresh if getattr(metrics, "co_name", None) is not None]
        self._functions.update((function_of(metrics), metrics) for metrics in traced)
        for failed in fresh:
            # At the limit on recompilations, only the id says which function it was.
            known = failed if getattr(failed, "co_name", None) else self._functions.get(function_of(failed))
            if getattr(failed, "fail_type", None) and known is not None:
                reason = f"{known.co_name} runs eagerly: {first_line(failed.fail_reason)}"
                self._reasons["fallback"][known.co_filename, known.co_firstlineno] = reason
        # Up to torch 2.5, reaching that limit leaves only a count.
        if dynamo().counters["unimplemented"]["cache_size_limit reached"] and not self._reasons["fallback"]:
            self._knows_fallbacks = False
            self._complain(
                "A function reached the limit on recompilations, and this version of torch does not say which"
            )
        causes = []
        for metrics in traced:
            guard = getattr(metrics, "recompile_reason", None)
            if guard or getattr(metrics, "cache_size", 0):
                causes.append(f"{metrics.co_name}: {first_line(guard or 'this version of torch does not say why')}")
                self._reasons["recompilation"][metrics.co_filename, metrics.co_firstlineno] = causes[-1]
        return len(traced), next(iter(causes), f"first call of {traced[0].co_name}" if traced else "")
