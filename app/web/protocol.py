"""Uvicorn's HTTP, with the bounds on a request's head that it lacks."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEAD_SECONDS = 10
HEAD_BYTES = 256 * 2**10


class BoundedProtocol(HttpToolsProtocol):
    """A phone that leaves the wifi before it has asked would otherwise hold its socket for good."""

    _deadline: asyncio.TimerHandle | None = None
    _head_bytes = 0

    def _await_head(self) -> None:
        self._deadline = self._deadline or self.loop.call_later(HEAD_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline, self._head_bytes = None, 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._await_head()

    def data_received(self, data: bytes) -> None:
        waited = self._deadline
        super().data_received(data)
        if waited and waited is self._deadline:
            self._head_bytes += len(data)
            if self._head_bytes > HEAD_BYTES:
                self.send_400_response(f"The headers are over the limit of {HEAD_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._stop_waiting()
        super().on_headers_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)
