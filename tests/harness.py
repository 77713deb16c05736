"""A real server and a real browser, for the tests, the benchmarks and the screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("descent-lab"))
# Not localhost, so the page has no secure context, as in a workshop.
LAN_NAME = "lab.test"
# Only WebGL goes through the software GPU, which would otherwise take most of the time.
WEBGL = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-accelerated-2d-canvas",
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=2) as connection:
        connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        return b" 200 " in connection.recv(64)
    return False


class Server:
    def __init__(self, *options, command=(COMMAND, "serve"), port=None, env=None, **popen):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.lan_url = f"http://{LAN_NAME}:{self.port}"
        arguments = [*command, "--port", str(self.port), *map(str, options)]
        self.process = subprocess.Popen(arguments, env=os.environ | (env or {}), **popen)
        try:
            wait_until(lambda: self.process.poll() is not None or answers(self.port), 180)
            assert self.process.poll() is None, "the server did not start"
        except BaseException:
            self.kill()
            raise
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def workers(self):
        parent = psutil.Process(self.process.pid)
        alive = [child for child in parent.children() if child.status() != psutil.STATUS_ZOMBIE]
        return [child for child in alive if "spawn_main" in " ".join(child.cmdline())] or [parent]

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self.process.pid)
            for process in [parent, *parent.children()]:
                process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.terminate()
        self.process.wait(30)


@contextmanager
def chromium(*flags):
    """The browser on PATH, or else the one that Playwright installed."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    quiet = [
        f"--host-resolver-rules=MAP {LAN_NAME} 127.0.0.1",
        "--no-proxy-server",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*quiet, *flags])
        yield browser
        browser.close()
