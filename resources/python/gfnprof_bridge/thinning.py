"""Fewer points, for a tracker that limits how often it may be called."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable

from gfnprof_bridge.following import Point, is_evaluation

# Together these keep any minute below 1,000 calls.
CALLS_AT_ONCE = 500
CALLS_PER_SECOND = 8
# A batch needs room for both kinds of point.
LEAST_CALLS = 2


def averaged(block: list[Point]) -> Point:
    """Gives the means at the block's last step, with its number of iterations."""
    if len(block) == 1:
        return block[0]
    columns = defaultdict(list)
    for _, values in block:
        for key, value in values.items():
            columns[key].append(value)
    means = {key: statistics.fmean(column) for key, column in columns.items()}
    return block[-1][0], means | {"iterations_averaged": len(block)}


def thinned(points: list[Point], calls: int) -> list[Point]:
    """Gives no more points than calls, and one for each step. Evaluations are picked, and keep their own steps."""
    evaluations = [point for point in points if is_evaluation(point)]
    iterations = [point for point in points if not is_evaluation(point)]
    if len({step for step, _ in points}) > calls:
        evaluations = evaluations[:: -math.ceil(max(1, len(evaluations)) / (calls // 2))]
        size = math.ceil(max(1, len(iterations)) / (calls - len(evaluations)))
        iterations = [averaged(iterations[first : first + size]) for first in range(0, len(iterations), size)]
    by_step: dict[int, dict[str, float]] = defaultdict(dict)
    for step, values in iterations + evaluations:
        by_step[step] |= values
    return sorted(by_step.items())


class Throttle:
    """Holds points back until calls are allowed again."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._since = clock()
        self._calls: float = CALLS_AT_ONCE
        self._waiting: list[Point] = []

    def admit(self, points: list[Point], is_last: bool) -> list[Point]:
        now = self._clock()
        self._calls = min(CALLS_AT_ONCE, self._calls + CALLS_PER_SECOND * (now - self._since))
        self._since = now
        self._waiting += points
        if self._calls < LEAST_CALLS and not is_last:
            return []
        admitted, self._waiting = thinned(self._waiting, max(LEAST_CALLS, int(self._calls))), []
        self._calls -= len(admitted)
        return admitted
