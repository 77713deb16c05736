"""The pages, and the compact routes that only the page's own scripts call."""

import io
from typing import Annotated, Any

import segno
from fastapi import APIRouter, Request, Response
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import Field

from ..experiments.race import race
from ..export.formats import to_curl
from ..runs.plan import prepare
from ..scenario.inputs import Input, ScenarioError, read_json
from ..scenario.job import Job
from ..scenario.models import Scenario
from ..scenario.reference import catalog
from ..surfaces.grid import SurfaceRequest, surface_grid
from .addresses import addresses
from .api import is_small, respond
from .assets import Assets, compressed, folder_of
from .errors import StrictRoute
from .packing import packed_grid, packed_race

router = APIRouter(route_class=StrictRoute, include_in_schema=False)
TEMPLATES = Environment(
    loader=FileSystemLoader(folder_of("descent_lab.templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_QR_CAPACITY = 2900


def page(
    request: Request, template: str, depth: int = 0, status: int = 200, **context: Any
) -> Response:
    """Every address in a page is relative, so it works under any path prefix."""
    root = "../" * depth or "./"
    static = f"{root}static/{request.app.state.assets.digest}/"
    html = TEMPLATES.get_template(template).render(root=root, static=static, **context)
    response = compressed(request, html.encode(), "text/html", "no-cache")
    response.status_code = status
    return response


@router.post("/page/race")
async def race_for_page(scenario: Scenario, request: Request) -> Response:
    return await respond(
        request,
        lambda job: packed_race(race(prepare(scenario), job)),
        is_small(scenario.surface, scenario),
    )


@router.get("/static/{digest}/{name:path}")
async def static_file(request: Request) -> Response:
    assets: Assets = request.app.state.assets
    return await assets.respond(request, **request.path_params)


@router.post("/page/surface")
async def surface_for_page(body: SurfaceRequest, request: Request) -> Response:
    return await respond(
        request, lambda job: packed_grid(surface_grid(body, job)), is_small(body.surface)
    )


@router.get("/page/surface")
async def cacheable_surface(request: Request, body: str, release: str) -> Response:
    response = await surface_for_page(SurfaceRequest.read(read_json(body.encode())), request)
    response.headers["Cache-Control"] = request.app.state.assets.cache_policy(release)
    return response


@router.post("/page/scenario")
async def checked_scenario(scenario: Scenario, request: Request) -> Response:
    return await respond(
        request, lambda _: prepare(scenario).pinned(), is_small(scenario.surface, scenario)
    )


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
