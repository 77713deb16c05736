"""The pages, and the compact routes that only the page's own scripts call."""

import io
from collections.abc import Callable
from typing import Annotated, Any

import segno
from fastapi import APIRouter, Request, Response
from pydantic import Field

from ..experiments.race import race, race_by_data
from ..export.formats import to_curl
from ..export.packing import packed_grid, packed_race
from ..export.sources import TEMPLATES
from ..runs.plan import prepare
from ..scenario.inputs import Input, ScenarioError, read_json
from ..scenario.job import Job
from ..scenario.models import Scenario
from ..scenario.reference import catalog
from ..surfaces.grid import SurfaceRequest, surface_grid
from .addresses import addresses
from .api import is_small, respond
from .assets import Assets, compressed
from .errors import StrictRoute
from .stated import defaults_of, stated

router = APIRouter(route_class=StrictRoute, include_in_schema=False)
_QR_CAPACITY = 2900


def page(
    request: Request, template: str, depth: int = 0, status: int = 200, **context: Any
) -> Response:
    """Every address in a page is relative, so it works under any path prefix."""
    root = "../" * depth or "./"
    assets: Assets = request.app.state.assets
    html = TEMPLATES.get_template(template).render(
        root=root, static=f"{root}static/{assets.digest}/", modules=assets.modules, **context
    )
    response = compressed(request, html.encode(), "text/html", "no-cache")
    response.status_code = status
    return response


@router.get("/static/{digest}/{name:path}")
async def static_file(request: Request) -> Response:
    assets: Assets = request.app.state.assets
    return await assets.respond(request, **request.path_params)


async def _packed(request: Request, work: Callable[[Job], bytes], small: bool) -> Response:
    content = await request.app.state.dispatcher.run(request, work, small)
    return Response(content, media_type="application/octet-stream")


def _kept(request: Request, response: Response, release: str) -> Response:
    response.headers["Cache-Control"] = request.app.state.assets.cache_policy(release)
    return response


@router.post("/page/race")
async def race_for_page(scenario: Scenario, request: Request, by_data: bool = False) -> Response:
    run = race_by_data if by_data else race
    return await _packed(
        request,
        lambda job: packed_race(run(prepare(scenario), job), by_data),
        is_small(scenario.surface, scenario),
    )


@router.get("/page/race")
async def cacheable_race(
    request: Request, body: str, release: str, by_data: bool = False
) -> Response:
    scenario = Scenario.read(read_json(body.encode()))
    return _kept(request, await race_for_page(scenario, request, by_data), release)


@router.post("/page/surface")
async def surface_for_page(body: SurfaceRequest, request: Request) -> Response:
    return await _packed(
        request, lambda job: packed_grid(surface_grid(body, job)), is_small(body.surface)
    )


@router.get("/page/surface")
async def cacheable_surface(request: Request, body: str, release: str) -> Response:
    asked = SurfaceRequest.read(read_json(body.encode()))
    return _kept(request, await surface_for_page(asked, request), release)


@router.post("/page/scenario")
async def checked_scenario(scenario: Scenario, request: Request) -> Response:
    """A link's or a file's scenario in one spelling, and the defaults to hold it against."""

    def check(_: Job) -> dict[str, Scenario]:
        plan = prepare(scenario)
        return {"scenario": stated(plan), "defaults": defaults_of(plan)}

    return await respond(request, check, is_small(scenario.surface, scenario))


class CurlRequest(Input):
    scenario: Scenario
    server: Annotated[str, Field(max_length=500, pattern=r"^https?://\S+$")]


@router.post("/page/curl")
async def curl(body: CurlRequest, request: Request) -> Response:
    return await respond(request, lambda _: to_curl(prepare(body.scenario), body.server))


class QrRequest(Input):
    text: str


@router.post("/page/qr")
async def qr_code(body: QrRequest, request: Request) -> Response:
    if len(body.text.encode()) > _QR_CAPACITY:
        raise ScenarioError((), "This link is too long for a QR code. Share it as a file instead.")

    def draw(_: Job) -> str:
        file = io.BytesIO()
        segno.make_qr(body.text).save(file, kind="svg", light="#fff", omitsize=True, xmldecl=False)
        return file.getvalue().decode()

    return await respond(request, draw, heavy=True)


@router.api_route("/", methods=["GET", "HEAD"])
async def playground(request: Request) -> Response:
    return page(request, "playground.html", embedded=False)


@router.get("/embed")
async def embed(request: Request) -> Response:
    return page(request, "playground.html", embedded=True)


@router.get("/join")
async def join(request: Request) -> Response:
    return page(request, "join.html")


@router.get("/page/addresses")
async def room_addresses(request: Request) -> dict[str, Any]:
    return addresses(request.app.state.settings, request.url.hostname or "")


@router.get("/reference")
async def reference(request: Request) -> Response:
    return page(request, "reference.html", catalog=catalog())


@router.get("/docs")
async def docs(request: Request) -> Response:
    return page(request, "docs.html")
