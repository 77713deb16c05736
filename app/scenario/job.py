"""How long work is paid for, spread over the cores, watched and stopped."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .inputs import ScenarioError

T = TypeVar("T")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
SLICE_WORK = 80_000_000
"""A task's size: a few milliseconds, so that a stop is prompt and the cores finish together."""
TASK_WORK = 3_000_000
"""What Python adds to each task."""
VALUE_WORK = 800
"""What it takes to write one number of a reply."""


class TooMuchWorkError(ScenarioError):
    """The job needs more than its limit."""


class StoppedError(Exception):
    """The job's client has gone."""


class Job:
    """`limit` caps the work; `progress` receives the share of it that is done, from 0 to 1."""

    def __init__(
        self,
        limit: int | None = None,
        progress: Callable[[float], None] | None = None,
        cores: int = CORES,
    ) -> None:
        self.limit, self._progress, self._cores = limit, progress, cores
        self.stopped = False
        self._charged = self._planned = self._done = 0

    def charge(self, work: int, cure: str, overhead: int = 0) -> None:
        """Declare work before starting it, so that a refusal is quick. `overhead` is in no task."""
        self._charged += work + overhead
        self._planned += work
        if self.limit is not None and self._charged > self.limit:
            raise TooMuchWorkError(
                (),
                f"This needs at least {self._charged / self.limit:.1f} times the work allowed for "
                f"one request. {cure}",
            )

    def check(self) -> None:
        if self.stopped:
            raise StoppedError

    def map(self, tasks: Sequence[tuple[int, Callable[[], T]]]) -> list[T]:
        """Run (work, task) pairs, on all cores when that pays."""
        results: dict[int, T] = {}
        queue, lock = iter(enumerate(tasks)), threading.Lock()

        def drain() -> None:
            for index, (work, task) in queue:
                self.check()
                results[index] = task()
                if self._progress:
                    with lock:
                        self._done += work
                        self._progress(min(1, self._done / max(self._planned, 1)))

        helpers = min(self._cores, len(tasks)) - 1
        if helpers < 1 or sum(work for work, _ in tasks) < SLICE_WORK:
            drain()
        else:
            with ThreadPoolExecutor(helpers) as pool:
                others = [pool.submit(drain) for _ in range(helpers)]
                try:
                    drain()
                except BaseException:
                    self.stopped = True
                    raise
                for other in others:
                    other.result()
        return [results[index] for index in range(len(tasks))]
