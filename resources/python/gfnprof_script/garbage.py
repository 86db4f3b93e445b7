"""Keeps Python's garbage collection off the sampler's thread, and out of the reading of a stack.

The interpreter changes threads between bytecodes. What must happen in one piece is therefore a chain of iterators,
which one call of `list` runs through without any.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator
from itertools import chain, compress, starmap, tee
from operator import itemgetter
from threading import Lock
from typing import Any, TypeVar

Item = TypeVar("Item")
# No count of new objects reaches this threshold, and no script chooses it.
PAUSED = 2**30 + 1


def later(function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    """Calls the function when its one item is asked for."""
    return starmap(function, [arguments])


def later_if(condition: Iterator[Any], function: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    return starmap(function, compress([arguments], condition))


def dropped(call: Iterator[Any]) -> Iterator[Any]:
    """Makes the call and gives no item."""
    return compress(call, [False])


def without_collection(items: Iterator[Item]) -> Iterator[Item]:
    first_look, was_enabled = tee(later(gc.isenabled))
    return chain(dropped(first_look), dropped(later(gc.disable)), items, dropped(later_if(was_enabled, gc.enable)))


class CollectionPause:
    """Lets collections start only while one thread waits.

    A collection runs on the thread that happens to start it. On the sampler's, its time is not the script's, and no
    sample is taken meanwhile. If finalizers hand the interpreter over, as a tensor's does, the script can even make
    garbage faster than that thread frees it, for good.

    The script may run during a pause. So this moves the threshold, where it can tell its own value from the script's,
    and leaves `gc.disable` to the script.
    """

    def __init__(self) -> None:
        self._usual = gc.get_threshold()[0]
        os.register_at_fork(after_in_child=self.end)

    def wait_for(self, lock: Lock, timeout: float) -> bool:
        """Ends the pause, acquires the lock if it can, and begins the next pause."""
        pause = without_collection(chain(later(gc.get_threshold), dropped(later(gc.set_threshold, PAUSED))))
        is_acquired, thresholds = list(chain(self._ending(), later(lock.acquire, True, timeout), pause))
        if thresholds[0] != PAUSED:  # A script may have put back what it read during a pause.
            self._usual = thresholds[0]
        return bool(is_acquired)

    def end(self) -> None:
        list(self._ending())

    def _ending(self) -> Iterator[Any]:
        is_paused = map(PAUSED.__eq__, map(itemgetter(0), later(gc.get_threshold)))
        return dropped(later_if(is_paused, gc.set_threshold, self._usual))
