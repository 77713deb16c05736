"""A room of students on one server with default settings. The load shares its cores."""

import asyncio
import json
import os
import random
import re
import statistics
import subprocess
import time
from collections import Counter

import aiohttp
import uvloop
from descent_lab.web.server import allow_many_sockets

from tests.harness import Server, chromium

from .measure import p95, report, starts
from .memory import PeakMemory
from .page import blank

SOAK_SECONDS = int(os.environ.get("SOAK_SECONDS", "300"))
SURFACES = ("bowl", "saddle", "plateau", "rosenbrock", "himmelblau", "rastrigin")


def _session(server):
    headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
    connector = aiohttp.TCPConnector(limit=6)
    return aiohttp.ClientSession(
        server.url, headers=headers, connector=connector, auto_decompress=False
    )


async def _ask(session, path, body=None):
    async with session.request("POST" if body else "GET", path, data=body) as reply:
        await reply.read()
        return reply.status


class Load:
    def __init__(self, server, seconds):
        self._server, self._end = server, time.perf_counter() + seconds
        self.delays, self.races, self.maps = [], Counter(), Counter()

    async def student(self, seed):
        choose = random.Random(seed)
        due = time.perf_counter() + choose.uniform(0, 0.5)
        async with _session(self._server) as session:
            while due < self._end:
                await asyncio.sleep(due - time.perf_counter())
                start = [choose.uniform(-2, 2), choose.uniform(-1, 2)]
                body = json.dumps({"surface": choose.choice(SURFACES), "start": start})
                self.races[await _ask(session, "/api/v1/trajectories", body)] += 1
                # From when it was due, so that a stall counts against every race it delays.
                self.delays.append(1000 * (time.perf_counter() - due))
                due += 0.5

    async def mapper(self, surface):
        body = json.dumps({"surface": surface, "optimizers": ["adam"], "axes": starts(256)})
        async with _session(self._server) as session:
            while time.perf_counter() < self._end:
                status = await _ask(session, "/api/v1/sweeps", body)
                self.maps[status] += 1
                await asyncio.sleep(2 * (status != 200))

    async def run(self, students):
        mappers = map(self.mapper, ("himmelblau", "rastrigin"))
        await asyncio.gather(*map(self.student, range(students)), *mappers)


def hold(server, students, seconds):
    load = Load(server, seconds)
    uvloop.run(load.run(students))
    delay, refused = p95(load.delays), load.races.total() - load.races[200]
    figure = (
        f"p95 {delay:.0f} ms, {refused} of {load.races.total():,} refused, {load.maps[200]} maps"
    )
    held = delay < 100 and not refused
    report(f"{students} students for {seconds} s", figure, "100 ms, none refused", held)
    return held


def cold_loads(server):
    with chromium() as browser:
        screen = blank(browser, server)
        screen.page.goto(server.lan_url)
        screen.ready()
        asked = [
            (re.sub("^http://[^/]+", "", each.url), each.post_data) for each in screen.requests
        ]

    async def load_page():
        async with _session(server) as session:
            return await asyncio.gather(*(_ask(session, *each) for each in asked))

    async def everyone():
        return await asyncio.gather(*(load_page() for _ in range(200)))

    began = time.perf_counter()
    failed = sum(status != 200 for page in uvloop.run(everyone()) for status in page)
    figure = f"{time.perf_counter() - began:.1f} s for all, {failed} of {200 * len(asked):,} failed"
    report("200 cold page loads at once", figure, "none failed", not failed)


def main():
    allow_many_sockets()
    with Server(stderr=subprocess.DEVNULL) as server:
        cold_loads(server)
        with PeakMemory(server.workers(), every=0.5) as memory:
            hold(server, 200, SOAK_SECONDS)
        fifth = len(memory.samples) // 5
        early, late = (statistics.median(memory.samples[at * fifth :][:fifth]) for at in (1, 4))
        figure = f"{early:.0f} MB early, {late:.0f} MB late, {memory.peak:.0f} MB at most"
        report("The larger worker meanwhile", figure, "500 MB", memory.peak < 500)
        for students in (350, 500, 650, 800, 1000):
            if not hold(server, students, 20):
                break
