"""Keeps Python's garbage collection off the sampler's thread, and out of the reading of a stack.

The interpreter changes threads between bytecodes. What must happen in one piece is therefore a chain of iterators,
which one call of `list` runs through without running any bytecode.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator
from itertools import chain, compress, starmap, tee
from threading import Lock
from typing import Any, TypeVar

Item = TypeVar("Item")
# These are the largest thresholds that Python takes.
NEVER = (2**31 - 1,) * 3


def later(function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    """Calls the function when its one item is asked for."""
    return starmap(function, [arguments])


def dropped(call: Iterator[Any]) -> Iterator[Any]:
    """Makes the call and gives no item."""
    return compress(call, [False])


def without_collection(items: Iterator[Item]) -> Iterator[Item]:
    first_look, was_enabled = tee(later(gc.isenabled))
    restore = starmap(gc.enable, compress([()], was_enabled))
    return chain(dropped(first_look), dropped(later(gc.disable)), items, dropped(restore))


class CollectionPause:
    """Lets collections start only while one thread waits.

    A collection runs on the thread that happens to start it. On the sampler's, its time is not the script's, and no
    sample is taken meanwhile. If finalizers hand the interpreter over, as a tensor's does, the script can even make
    garbage faster than that thread frees it, for good.

    A pause raises the thresholds of all generations, since Python 3.12 lets any thread run a collection that another
    has made due. The script may run meanwhile, so it gets and sets its own thresholds through this object.
    """

    def __init__(self) -> None:
        self._thresholds = list(gc.get_threshold())
        self._apply = gc.set_threshold
        gc.get_threshold, gc.set_threshold = self._get_threshold, self._set_threshold  # type: ignore[assignment]
        os.register_at_fork(after_in_child=self.end)

    def wait_for(self, lock: Lock, timeout: float) -> bool:
        """Ends the pause, acquires the lock if it can, and begins the next pause."""
        # Unlike `later`, this reads the thresholds only at the call, so it cannot undo a change of the script's.
        end = starmap(self._apply, [self._thresholds])
        _, is_acquired, _ = list(chain(end, later(lock.acquire, True, timeout), later(self._apply, *NEVER)))
        return bool(is_acquired)

    def end(self) -> None:
        self._apply(*self._thresholds)

    def _get_threshold(self) -> tuple[int, ...]:
        return tuple(self._thresholds)

    def _set_threshold(self, *thresholds: int) -> None:
        """Also ends a pause."""
        self._apply(*thresholds)  # It refuses wrong arguments before they are kept.
        self._thresholds[: len(thresholds)] = thresholds
        self.end()
