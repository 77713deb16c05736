"""Where work runs, by its cost, so that heavy work never holds up a race.

Work declares its cost before it starts. It is first tried under a small limit, and moves to the
next queue if that is too small.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from fastapi import HTTPException, Request

from ..scenario import limits
from ..scenario.job import Job, TooMuchWorkError
from . import metrics
from .errors import busy

T = TypeVar("T")
AT_ONCE_WORK = 80_000_000
"""A few milliseconds: less than handing it to a thread and back costs under load."""
MOST_BACKLOG = 100
"""Races that together take about a tenth of a second."""
_HEAVY_NICENESS = 10


def _yield_to_others() -> None:
    # Only on Linux is a priority a thread's own. The threads that this one starts inherit it.
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _HEAVY_NICENESS)


class Queue:
    def __init__(
        self,
        name: str,
        limit: int,
        threads: int,
        places: int,
        patience: float,
        yields: bool = False,
    ) -> None:
        self.name, self.limit, self._places, self._patience = name, limit, places, patience
        self._pool = ThreadPoolExecutor(threads, name, _yield_to_others if yields else None)
        self.length = 0

    async def run(self, work: Callable[[Job], T], client_left: asyncio.Future[None]) -> T:
        if self.length >= self._places:
            raise busy(self.name)
        job = Job(self.limit)
        task = self._pool.submit(work, job)
        result = asyncio.wrap_future(task)
        self.length += 1
        try:
            watched = (result, client_left)
            await asyncio.wait(watched, timeout=self._patience, return_when=asyncio.FIRST_COMPLETED)
            if not client_left.done() and task.cancel():
                raise busy(self.name)
            await asyncio.wait(watched, return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                metrics.ABANDONED.inc()
                raise HTTPException(499, "The client has gone.")
            return result.result()
        finally:
            self.length -= 1
            job.stopped = True
            result.cancel()


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class Dispatcher:
    def __init__(self) -> None:
        self.light = Queue("light", 1_000_000_000, threads=2, places=512, patience=10)
        self.heavy = Queue("heavy", limits.WORK, threads=2, places=32, patience=8, yields=True)
        self._run_at_once = 0

    async def _backlog(self) -> int:
        """The races that wait in the light queue, or in the event loop's own."""
        before = self._run_at_once
        # The loop polls its sockets in one turn, and serves them in the next.
        for _ in range(2):
            await asyncio.sleep(0)
        return self.light.length + self._run_at_once - before

    async def run(
        self, request: Request, work: Callable[[Job], T], small: bool = False, heavy: bool = False
    ) -> T:
        """`small` promises that even preparing the work is quick; `heavy` skips the light queue."""
        if small:
            self._run_at_once += 1
            with suppress(TooMuchWorkError):
                return work(Job(AT_ONCE_WORK, cores=1))
        client_left = asyncio.ensure_future(_until_gone(request))
        try:
            if not heavy:
                with suppress(TooMuchWorkError):
                    return await self.light.run(work, client_left)
            # A backlog of races is the sign of overload, and heavy work gives way first.
            if await self._backlog() > MOST_BACKLOG:
                raise busy("heavy")
            return await self.heavy.run(work, client_left)
        finally:
            client_left.cancel()
