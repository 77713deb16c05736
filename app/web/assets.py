"""Static files: held gzipped in memory, under one digest, and cached by browsers for good."""

import asyncio
import gzip
import hashlib
import mimetypes
import posixpath
import re
from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from fastapi import HTTPException, Request, Response

from ..export.encoding import to_json
from ..export.sources import PLOTLY, STATIC, folder_of, page_style
from ..runs.plan import prepare
from ..scenario.models import Scenario
from ..scenario.reference import catalog
from .gallery import EXAMPLES
from .stated import stated

FOR_GOOD = "public, max-age=31536000, immutable"
# Not the system's table, which on Windows can call a script plain text.
_TYPES = mimetypes.MimeTypes()
_SUFFIXES = (".js", ".css", ".svg")
_IMPORT = re.compile(r'^(?:import|\}).*"(\.[^"]+)"(?:;$|\))', re.MULTILINE)
_CODE = Path(__file__).parent.parent


def compressed(
    request: Request, content: bytes, media_type: str, cache: str, zipped: bytes | None = None
) -> Response:
    headers = {"Cache-Control": cache, "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("accept-encoding", ""):
        content, headers["Content-Encoding"] = zipped or gzip.compress(content, 4), "gzip"
    return Response(content, media_type=media_type, headers=headers)


def _boot() -> bytes:
    examples = [
        vars(each) | {"scenario": stated(prepare(Scenario.read(each.scenario)))}
        for each in EXAMPLES
    ]
    return b"export default " + to_json(
        {"catalog": catalog(), "style": page_style(), "examples": examples}
    )


def _pack(read: Callable[[], bytes]) -> tuple[bytes, bytes]:
    content = read()
    return content, gzip.compress(content, 7)


class Assets:
    def __init__(self) -> None:
        swagger = folder_of("fastapi_offline") / "static"
        self._own = {
            path.relative_to(STATIC).as_posix(): path
            for path in sorted(STATIC.rglob("*"))
            if path.suffix in _SUFFIXES
        }
        files = self._own | {
            "vendor/plotly.min.js": PLOTLY,
            "vendor/swagger-ui-bundle.js": swagger / "swagger-ui-bundle.js",
            "vendor/swagger-ui.css": swagger / "swagger-ui.css",
        }
        self._readers: dict[str, Callable[[], bytes]] = {
            name: path.read_bytes for name, path in files.items()
        }
        self._readers["boot.js"] = _boot
        self._packed: dict[str, asyncio.Future[tuple[bytes, bytes]]] = {}

    @cached_property
    def digest(self) -> str:
        """Covers the Python too, since the catalogue and sampled surfaces are cached under it."""
        digest = hashlib.sha256(f"{version('plotly')} {version('fastapi-offline')}".encode())
        for path in [*self._own.values(), *sorted(_CODE.rglob("*.py"))]:
            digest.update(path.read_bytes())
        return digest.hexdigest()[:12]

    @cached_property
    def _imports(self) -> dict[str, list[str]]:
        return {
            name: [
                posixpath.normpath(posixpath.join(name, "..", each))
                for each in _IMPORT.findall(path.read_text("utf-8"))
            ]
            for name, path in self._own.items()
        }

    def modules(self, entry: str) -> list[str]:
        """All that a script imports, so that a page asks for it at once and not level by level."""
        found = [entry]
        for name in found:
            found += [each for each in self._imports.get(name, ()) if each not in found]
        return found[1:]

    def load(self, name: str) -> asyncio.Future[tuple[bytes, bytes]]:
        if name not in self._packed:
            self._packed[name] = asyncio.get_running_loop().run_in_executor(
                None, _pack, self._readers[name]
            )
        return self._packed[name]

    def cache_policy(self, digest: str) -> str:
        # During a rolling upgrade a replica may be asked for another release's file.
        return FOR_GOOD if digest == self.digest else "no-store"

    async def respond(self, request: Request, digest: str, name: str) -> Response:
        if name not in self._readers:
            raise HTTPException(404, "There is no such file.")
        content, zipped = await asyncio.shield(self.load(name))
        media_type = "text/javascript" if name.endswith(".js") else _TYPES.guess_type(name)[0] or ""
        return compressed(request, content, media_type, self.cache_policy(digest), zipped)
