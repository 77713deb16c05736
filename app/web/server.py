"""Starting the workers. This module stays light, since their supervisor computes nothing."""

import errno
import os
import socket
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

import click
import uvicorn

from .settings import Settings

_SOCKETS = 10_000
_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def _check_address(settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise click.ClickException(
                f"Port {settings.port} is in use by another program. "
                f"Stop it, or add --port {settings.port % 65535 + 1}."
            ) from None
        raise click.ClickException(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}."
        ) from None


def _announce_when_ready(settings: Settings) -> None:
    host = _EVERYWHERE.get(settings.host, settings.host)
    while True:
        connection = HTTPConnection(host, settings.port, timeout=5)
        with suppress(OSError, HTTPException):
            connection.request("GET", "/healthz")
            connection.getresponse().read()
            connection.close()
            break
        time.sleep(0.05)
    address = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
    click.echo(f"Descent Lab is ready at {address} (Ctrl+C stops it)", err=True)
    if settings.host in _EVERYWHERE or settings.public_url:
        click.echo(f"To invite the room, show {address}/join", err=True)


def allow_many_sockets() -> None:
    """Each browser opens six, and the usual allowance is 1,024 or fewer."""
    if sys.platform != "win32":
        import resource  # noqa: PLC0415 (not on Windows)

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _SOCKETS if hard == resource.RLIM_INFINITY else min(_SOCKETS, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def serve(settings: Settings, workers: int, access_log: bool) -> None:
    _check_address(settings)
    allow_many_sockets()
    settings.publish()
    click.echo(f"Starting {workers} worker{'s' * (workers > 1)}...", err=True)
    threading.Thread(target=_announce_when_ready, args=(settings,), daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="descent-lab-") as folder:
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        # The cores belong to the kernel, not to NumPy's own idle-spinning threads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Otherwise glibc keeps a pool of freed memory for every thread that ever ran a map.
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")
        uvicorn.run(
            f"{__package__}.application:create_app",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=workers,
            log_level="info" if access_log else "warning",
            access_log=access_log,
            server_header=False,
            http=f"{__package__}.protocol:BoundedProtocol",
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
            timeout_worker_healthcheck=60,
        )
