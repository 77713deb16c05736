"""The browsers' only way out: it leads the LAN name to one server, and refuses the rest.

It also puts watch.js first in each page, since WebKit's driver reports no errors.
"""

from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

WATCH = Path(__file__).with_name("watch.js").read_bytes()
NOT_PASSED_ON = {"connection", "content-encoding", "content-length", "transfer-encoding"}


class Relay(BaseHTTPRequestHandler):
    def relay(self):
        lab = self.server.lab
        path = self.path.removeprefix(lab.lan_url)
        if not path.startswith("/"):
            return self.answer(403, {}, b"")
        if path == "/watch.js":
            return self.answer(200, {"content-type": "text/javascript"}, WATCH)
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        reply = lab.client.request(self.command, path, headers=self.headers.items(), content=sent)
        body = reply.content
        if reply.headers.get("content-type", "").startswith("text/html"):
            body = body.replace(b"<head>", b'<head><script src="/watch.js"></script>', 1)
        return self.answer(reply.status_code, reply.headers, body)

    do_GET = do_POST = do_CONNECT = relay  # noqa: N815

    def answer(self, status, headers, body):
        # The page drops a request that a newer one has overtaken.
        with suppress(ConnectionError):
            self.send_response_only(status)
            for name, value in headers.items():
                if name not in NOT_PASSED_ON:
                    self.send_header(name, value)
            self.send_header("content-length", len(body))
            self.end_headers()
            self.wfile.write(body)


class Proxy(ThreadingHTTPServer):
    # A page asks for all its modules at once.
    request_queue_size = 128


@contextmanager
def proxy_to(lab):
    """Gives the proxy's host and port."""
    with Proxy(("127.0.0.1", 0), Relay) as proxy:
        proxy.lab = lab
        Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()
