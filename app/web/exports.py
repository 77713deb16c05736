"""The routes that return files: one for each kind of result."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, create_model

from ..export.formats import replay_size
from ..export.kinds import KINDS, RACE, Kind
from ..export.wishes import Wishes
from ..scenario.models import Scenario
from .api import respond
from .dispatch import Dispatcher
from .errors import RESPONSES, StrictRoute

router = APIRouter(prefix="/api/v1", route_class=StrictRoute, responses=RESPONSES)


class ReplayRequest(Wishes, Scenario):
    """A scenario, with how its replay shows it."""


class Size(BaseModel):
    bytes: int


def _request(kind: Kind[Any, Any], body: Wishes) -> Any:
    """The request without the wishes, which therefore cannot change its result."""
    given = body.model_fields_set - Wishes.model_fields.keys()
    fields = {name: getattr(body, name) for name in kind.request.model_fields}
    return kind.request.model_construct(given, **fields)


@router.post("/exports/html/size", response_model=Size)
async def size_of_replay(body: ReplayRequest, request: Request) -> Response:
    """About how many bytes `/exports/html` would return for the same request."""
    return await respond(
        request,
        lambda job: {"bytes": replay_size(RACE.make(_request(RACE, body), job), body, job)},
        heavy=True,
    )


def _add_route(kind: Kind[Any, Any]) -> None:
    model = create_model(f"{kind.noun.title()}Export", __base__=(Wishes, kind.request))

    async def export(
        format: Annotated[str, Path(json_schema_extra={"enum": [*kind.formats]})],
        body: Wishes,
        request: Request,
    ) -> Response:
        write = kind.writer(format, body)
        dispatcher: Dispatcher = request.app.state.dispatcher
        content = await dispatcher.run(
            request, lambda job: write(kind.make(_request(kind, body), job), job), heavy=True
        )
        chosen = kind.formats[format]
        return Response(
            content,
            media_type=chosen.media_type,
            headers={"Content-Disposition": f'attachment; filename="{kind.noun}{chosen.suffix}"'},
        )

    export.__annotations__["body"] = model
    router.post(
        f"{kind.route}/exports/{{format}}",
        name=f"export_{kind.noun}",
        description=f"The {kind.noun} as a file, shown as `view` says.",
        response_class=Response,
        responses={200: {"content": {each.media_type: {} for each in kind.formats.values()}}},
    )(export)


for each in KINDS.values():
    _add_route(each)
