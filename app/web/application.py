"""The FastAPI application."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from prometheus_client import CONTENT_TYPE_LATEST

from .. import __version__
from ..experiments.race import race
from ..runs.plan import prepare
from ..scenario.job import Job
from ..scenario.models import Scenario
from . import api, course, errors, exports, gallery_pictures, metrics, pages, panels, workings
from .assets import Assets
from .dispatch import Dispatcher
from .guard import Guard
from .settings import Settings


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    race(prepare(Scenario()), Job())
    for name in ("boot.js", "vendor/plotly.min.js"):
        app.state.assets.load(name)
    # Numba's many objects never die, and scanning them would pause every request now and then.
    gc.freeze()
    # So that the event loop soon gets the interpreter back from a thread that is compiling.
    sys.setswitchinterval(0.001)
    yield


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings.published()
    app = FastAPI(
        title="Descent Lab",
        summary="Race optimizers on 2-D surfaces.",
        version=__version__,
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        root_path=settings.root_path,
        root_path_in_servers=False,
        # Relative to the schema's own address, so it holds under any prefix.
        servers=[{"url": "."}],
        redirect_slashes=False,
    )
    app.state.settings, app.state.assets, app.state.dispatcher = settings, Assets(), Dispatcher()
    app.state.course = course.Course(Path(settings.lessons) if settings.lessons else None)

    @app.get("/healthz")
    async def healthz() -> dict[str, str]:
        """Answers once the kernel is ready."""
        return {"status": "ok", "version": __version__}

    @app.get("/metrics", include_in_schema=False)
    def prometheus() -> Response:
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    for router in (
        api.router,
        exports.router,
        pages.router,
        panels.router,
        gallery_pictures.router,
        course.router,
        workings.router,
    ):
        app.include_router(router)
    errors.install(app)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(Guard)
    return app
