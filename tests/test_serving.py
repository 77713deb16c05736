import asyncio
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import httpx
import pytest
from descent_lab.web import addresses
from descent_lab.web.dispatch import Dispatcher
from descent_lab.web.settings import Settings

from .harness import COMMAND, Server, answers, wait_until

LONG_MAP = {
    "optimizers": ["adam"],
    "steps": 1500,
    "fields": ["final_loss"],
    "axes": [{"over": f"start.{name}", "from": -2, "to": 2, "count": 1024} for name in "xy"],
}


def begin(server, route, body, length=None):
    """Send a request, and leave the connection with the caller."""
    content = json.dumps(body).encode()
    connection = socket.create_connection(("127.0.0.1", server.port))
    head = (
        f"POST {route} HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: "
        f"{length or len(content)}\r\n\r\n"
    )
    connection.sendall(head.encode() + content)
    return connection


def metric(server, name):
    return sum(
        float(value)
        for value in re.findall(
            rf"^descent_lab_{name}\S* (\S+)$", server.client.get("/metrics").text, re.M
        )
    )


def test_overload_sheds_heavy_work_serves_races_and_stops_when_clients_leave():
    with Server("--workers", 1) as server:
        with ExitStack() as clients:
            for _ in range(34):
                clients.enter_context(begin(server, "/api/v1/sweeps", LONG_MAP))
            wait_until(lambda: metric(server, "shed_total") >= 2)
            refused = server.client.post("/api/v1/tune", json={})
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
            assert server.client.post("/api/v1/trajectories", json={}).status_code == 200
            assert (
                server.client.post("/api/v1/trajectories", json={"steps": 20_000}).status_code
                == 200
            )
        wait_until(lambda: metric(server, "abandoned_total") == 32)
        # Were the maps still running, this would wait out the queue and be refused.
        assert server.client.post("/api/v1/tune", json={}).status_code == 200


def test_a_backlog_of_races_turns_heavy_work_away():
    async def crowd():
        dispatcher, request = Dispatcher(), SimpleNamespace(receive=asyncio.Event().wait)
        heavy = dispatcher.run(request, lambda _: "map", heavy=True)
        races = [dispatcher.run(request, lambda _: "race", small=True) for _ in range(150)]
        served = await asyncio.gather(heavy, *races, return_exceptions=True)
        return served, await dispatcher.run(request, lambda _: "map", heavy=True)

    with ThreadPoolExecutor(1) as pool:  # The browser tests hold this thread's event loop.
        (refusal, *races), afterwards = pool.submit(asyncio.run, crowd()).result()
    assert (refusal.status_code, set(races), afterwards) == (503, {"race"}, "map")


def test_slow_clients_hold_up_no_one(server):
    with ExitStack() as clients:
        for _ in range(100):
            clients.enter_context(begin(server, "/api/v1/trajectories", {}, length=1000))
        for _ in range(3):
            clients.enter_context(begin(server, "/api/v1/trajectories", {"steps": 100_000}))
        assert server.client.post("/api/v1/trajectories", json={}).status_code == 200
        assert server.client.post("/api/v1/tune", json={}).status_code == 200


def test_a_head_that_never_ends_is_let_go(server):
    def connect(head):
        connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
        with suppress(ConnectionError):
            connection.sendall(head)
        return connection

    with connect(b"") as silent, connect(b"GET / HT") as stalled:
        with connect(b"GET / HTTP/1.1\r\nCookie: " + b"a" * 300_000) as endless:
            assert b" 400 " in endless.recv(64)
        assert (silent.recv(1), stalled.recv(1)) == (b"", b"")


def test_a_room_fits_under_a_low_allowance_of_sockets():
    command = ("sh", "-c", 'ulimit -Sn 128; exec "$@"', "sh", COMMAND, "serve")
    with Server("--workers", 1, command=command) as server, ExitStack() as stack:
        clients = [stack.enter_context(begin(server, "/page/race", {})) for _ in range(200)]
        assert all(b" 200 " in client.recv(64) for client in clients)


def test_concurrent_requests_do_not_mix(server):
    def race(seed):
        body = {
            "surface": {"name": "linear_regression", "params": {"rows": 3000}},
            "batch_size": 9,
            "seed": seed % 3,
        }
        return server.client.post("/api/v1/trajectories", json=body).json()

    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(race, range(12)))
    assert replies == replies[:3] * 4


def test_a_killed_worker_is_replaced_and_sigterm_stops_cleanly():
    with Server() as server:
        victim, *others = workers = server.workers()
        assert others
        victim.kill()
        wait_until(lambda: len(now := server.workers()) == len(workers) and victim not in now)
        wait_until(lambda: answers(server.port))
        for _ in range(10):
            httpx.post(
                f"{server.url}/api/v1/trajectories", json={}, trust_env=False
            ).raise_for_status()
        wait_until(lambda: metric(server, 'requests_total{route="/api/v1/trajectories"') == 10)
    assert server.process.returncode == 0


def test_headers_are_strict_and_cors_is_off(server):
    page = server.client.get("/", headers={"Origin": "http://other.test"})
    assert "default-src 'self';" in page.headers["Content-Security-Policy"]
    assert "frame-ancestors 'self'" in page.headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in page.headers
    assert "frame-ancestors *" in server.client.get("/embed").headers["Content-Security-Policy"]
    static = re.search(r'src="\.(/static/\w+)/', page.text)[1]
    script = server.client.get(f"{static}/vendor/plotly.min.js")
    assert (script.headers["Content-Encoding"], script.headers["Cache-Control"][-9:]) == (
        "gzip",
        "immutable",
    )
    assert server.client.get("/static/x/%2e%2e/pyproject.toml").status_code == 404


def test_a_lesson_asks_for_all_its_scripts_at_once(server):
    page = server.client.get("/lessons/momentum").text
    preloaded = re.findall(r'modulepreload" href="\.\./static/\w+/([^"]+)"', page)
    assert {"js/pages/lesson-flow.js", "js/playground.js", "boot.js"} <= set(preloaded)


def test_settings_come_from_the_environment():
    env = {
        "CORS_ORIGINS": "http://a.test, http://b.test/",
        "ROOT_PATH": "lab/",
        "PUBLIC_URL": "https://uni.test/lab",
        "WORKERS": "1",
    }
    with Server(env={f"DESCENT_LAB_{name}": value for name, value in env.items()}) as server:
        for origin, allowed in (("http://b.test", "http://b.test"), ("http://c.test", None)):
            reply = server.client.post(
                "/lab/api/v1/trajectories", json={}, headers={"Origin": origin}
            )
            assert (reply.status_code, reply.headers.get("Access-Control-Allow-Origin")) == (
                200,
                allowed,
            )
        assert server.client.get("/lab/page/addresses").json()["urls"] == ["https://uni.test/lab/"]


@pytest.mark.parametrize(
    ("host", "asked_as", "contained", "source", "urls"),
    [
        ("127.0.0.1", "localhost", False, "loopback", []),
        ("0.0.0.0", "127.0.0.1", False, "network", ["http://192.0.2.7:8000/"]),
        ("0.0.0.0", "localhost", True, "container", []),
        ("0.0.0.0", "uni.test", True, "browser", []),
    ],
)
def test_the_room_is_never_given_a_wrong_address(
    monkeypatch, host, asked_as, contained, source, urls
):
    monkeypatch.setattr(addresses, "lan_addresses", lambda: ["192.0.2.7"])
    monkeypatch.setattr(addresses, "_in_container", lambda: contained)
    assert addresses.addresses(Settings(host=host), asked_as) == {"source": source, "urls": urls}
