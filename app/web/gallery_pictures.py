"""The route for the gallery's pictures, each drawn once from its race."""

import asyncio
from collections import defaultdict

from fastapi import APIRouter, HTTPException, Request, Response

from ..pictures.style import Theme
from ..scenario.job import Job
from .dispatch import Dispatcher
from .errors import StrictRoute
from .gallery import EXAMPLES

router = APIRouter(route_class=StrictRoute, include_in_schema=False)
_BY_NAME = {example.name: example for example in EXAMPLES}
_drawn: dict[tuple[str, Theme], bytes] = {}
# A class that opens the gallery together takes one place in the queue for each picture.
_turns: defaultdict[tuple[str, Theme], asyncio.Lock] = defaultdict(asyncio.Lock)


@router.get("/page/gallery/{name}")
async def picture(request: Request, name: str, theme: Theme, release: str) -> Response:
    if name not in _BY_NAME:
        raise HTTPException(404, "There is no such example.")

    def draw(job: Job) -> bytes:
        from ..export.figures.thumbnail import to_thumbnail  # noqa: PLC0415 (slow to import)

        return to_thumbnail(_BY_NAME[name].run(job), theme, job)

    dispatcher: Dispatcher = request.app.state.dispatcher
    async with _turns[name, theme]:
        if (name, theme) not in _drawn:
            _drawn[name, theme] = await dispatcher.run(request, draw, heavy=True)
    headers = {"Cache-Control": request.app.state.assets.cache_policy(release)}
    return Response(_drawn[name, theme], media_type="image/webp", headers=headers)
