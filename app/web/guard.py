"""What applies to every request: bounds on bodies and slow clients, safe headers, and metrics."""

import asyncio
import time

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..scenario import limits
from . import metrics
from .errors import busy

PATIENCE_SECONDS = 20
"""For a whole body to arrive, and for a client to take each piece of its reply."""
HELD_BYTES = 128 * 2**20
"""How much of large bodies and replies one worker holds for its clients at once."""
_LARGE = 256 * 2**10
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors "
)
_COMMON = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]
_HEADERS = {
    embedded: [
        *_COMMON,
        (b"content-security-policy", (_POLICY + ("*" if embedded else "'self'")).encode()),
    ]
    for embedded in (False, True)
}


def _too_large() -> HTTPException:
    return HTTPException(413, f"The body is over the limit of {limits.BODY_BYTES:,} bytes.")


def _length(headers: list[tuple[bytes, bytes]]) -> int:
    return next((int(value) for name, value in headers if name == b"content-length"), 0)


class _Exchange:
    """One request and its reply."""

    def __init__(self, guard: "Guard", scope: Scope, receive: Receive, send: Send) -> None:
        self._guard, self._scope, self._receive, self._send = guard, scope, receive, send
        self.began = time.perf_counter()
        self.status, self.held = 500, 0
        self._received, self._whole, self._large_reply = 0, False, False

    def _hold(self, size: int, queue: str) -> None:
        if self._guard.held > HELD_BYTES:
            raise busy(queue)
        self.held += size
        self._guard.held += size

    async def receive(self) -> Message:
        if self._whole:
            return await self._receive()
        if _length(self._scope["headers"]) > limits.BODY_BYTES:
            raise _too_large()
        try:
            async with asyncio.timeout(self.began + PATIENCE_SECONDS - time.perf_counter()):
                message = await self._receive()
        except TimeoutError:
            raise HTTPException(
                408, "The body arrived too slowly.", {"Connection": "close"}
            ) from None
        size = len(message.get("body", b""))
        self._received += size
        self._whole = not message.get("more_body")
        if self._received > limits.BODY_BYTES:
            raise _too_large()
        if self._received > _LARGE:
            self._hold(size, "bodies")
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            size = _length(message["headers"])
            self._large_reply = size > _LARGE and self._scope["method"] == "POST"
            if self._large_reply:
                self._hold(size, "replies")
            self.status = message["status"]
            message["headers"] = [
                *message["headers"],
                *_HEADERS[self._scope["path"].endswith("/embed")],
            ]
        if not self._large_reply or message["type"] != "http.response.body":
            await self._send(message)
            return
        # Piece by piece, so that a client that stops reading is noticed and let go.
        body = message.get("body", b"")
        for begin in range(0, len(body) or 1, _LARGE):
            more = begin + _LARGE < len(body) or message.get("more_body", False)
            async with asyncio.timeout(PATIENCE_SECONDS):
                await self._send(
                    {**message, "body": body[begin : begin + _LARGE], "more_body": more}
                )


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self.held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        exchange = _Exchange(self, scope, receive, send)
        try:
            await self._app(scope, exchange.receive, exchange.send)
        except TimeoutError:
            exchange.status = 499
        finally:
            self.held -= exchange.held
            route = getattr(scope.get("route"), "path", "other")
            metrics.REQUESTS.labels(route, exchange.status).inc()
            metrics.SECONDS.labels(route).observe(time.perf_counter() - exchange.began)
