"""The shipped nginx configuration, in front of two real servers and under a path prefix."""

import shutil
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from ..browser.screen import Screen
from ..harness import LAN_NAME, ROOT, Server, chromium, free_port, wait_until


def adapted(folder, port, replicas):
    text = (ROOT / "deploy" / "nginx.conf").read_text()
    changes = {
        "/tmp/": f"{folder}/",
        "listen 8080": f"listen 127.0.0.1:{port}",
        "location / ": "location /lab/ ",
        **{f"replica-{n}:8000": f"127.0.0.1:{each.port}" for n, each in enumerate(replicas, 1)},
    }
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.fixture
def deployed():
    with (
        Server("--workers", 1) as first,
        Server("--workers", 1) as second,
        tempfile.TemporaryDirectory() as folder,
    ):
        port, config = free_port(), Path(folder, "nginx.conf")
        # Started by root, nginx's workers run as another user.
        Path(folder).chmod(0o755)
        config.write_text(adapted(folder, port, (first, second)))
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        nginx = subprocess.Popen([program, "-e", "stderr", "-c", config, "-g", "daemon off;"])
        with httpx.Client(base_url=f"http://127.0.0.1:{port}/lab", trust_env=False) as client:

            def is_up():
                with suppress(httpx.ConnectError):
                    return client.get("/healthz").is_success

            try:
                wait_until(is_up)
                yield client, first, second
            finally:
                nginx.terminate()
                nginx.wait()


def test_races_go_on_when_a_replica_is_killed_under_load(deployed):
    client, victim, survivor = deployed
    expected = survivor.client.post("/api/v1/trajectories", json={"noise": 1}).content
    replies, done = [], threading.Event()

    def student():
        for _ in range(2000):
            if done.is_set():
                return
            try:
                replies.append(client.post("/api/v1/trajectories", json={"noise": 1}).content)
            except httpx.TransportError:
                replies.append(None)

    with ThreadPoolExecutor(8) as pool:
        students = [pool.submit(student) for _ in range(8)]
        try:
            wait_until(lambda: len(replies) > 200)
            assert "/api/v1/trajectories" in victim.client.get("/metrics").text
            victim.kill()
            before = len(replies)
            wait_until(lambda: len(replies) > before + 300)
        finally:
            done.set()
    assert [each.result() for each in students] == [None] * 8
    assert set(replies) - {None} == {expected}
    # Nginx cannot send again the one reply that the victim may have been part way through.
    assert replies.count(None) <= 1


def test_the_servers_own_limits_speak_through_the_proxy(deployed):
    client, *_ = deployed
    reply = client.post("/api/v1/trajectories", json={"surface": " " * 5_000_000})
    assert (reply.status_code, "limit" in reply.json()["detail"]) == (413, True)
    assert client.post("/api/v1/trajectories", json={"steps": 50_000}).is_success


def test_every_page_works_under_the_prefix(deployed):
    address = f"{LAN_NAME}:{deployed[0].base_url.port}/lab"
    with chromium() as browser:
        screen = Screen(page := browser.new_page(), f"http://{address}")
        page.goto(f"http://{address}")
        screen.ready()
        page.get_by_role("link", name="Lessons", exact=True).click()
        page.locator("a[href$=momentum]").click()
        page.locator(".option").first.click()
        expect(page.locator("[data-holds=true]").first).to_be_visible()
        page.goto(f"http://{address}/docs")
        page.locator(".opblock-summary", has_text="/api/v1/catalog").click()
        screen.click("Execute")
        expect(page.locator(".live-responses-table tbody .response-col_status")).to_have_text("200")
        page.goto(f"http://{address}/join")
        expect(page.locator("#address")).to_have_text(address)
        assert (screen.faults, screen.failed) == ([], [])
