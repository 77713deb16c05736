"""Timing, a lean HTTP client, and the report's lines."""

import json
import statistics
import time
from http.client import HTTPConnection


def report(what, figure, goal="", met=True):
    verdict = f"  [{'met' if met else 'MISSED'}: {goal}]" if goal else ""
    print(f"{what:<58}{figure}{verdict}", flush=True)


def timed(work):
    """Milliseconds."""
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def medians(*works, rounds=15, burst=1):
    """Milliseconds for each. They take turns of `burst` calls, so all meet the same noise."""
    for work in works:
        work()
    times = [[] for _ in works]
    for _ in range(rounds):
        for work, own in zip(works, times, strict=True):
            own += [timed(work) for _ in range(burst)]
    return [statistics.median(own) for own in times]


def p95(values):
    return statistics.quantiles(values, n=20)[-1]


def axis(over, first, to, count, scale="linear"):
    return {"over": over, "from": first, "to": to, "count": count, "scale": scale}


def starts(count, reach=2):
    return [axis(f"start.{name}", -reach, reach, count) for name in "xy"]


class Client:
    """One kept-alive connection. A reply is read to its last byte, and not parsed."""

    def __init__(self, server):
        self._connection = HTTPConnection("127.0.0.1", server.port, timeout=300)

    def post(self, route, body, status=200):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        self._connection.request("POST", f"/api/v1/{route}", content, headers)
        reply = self._connection.getresponse()
        received = reply.read()
        assert reply.status == status, received[:300]
        return received
