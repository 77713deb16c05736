"""The route behind the inspector's table. It serves the page alone, and is no part of the API."""

from fastapi import APIRouter, Request, Response

from ..runs.workings import WorkingsRequest, workings
from .api import respond
from .errors import StrictRoute

router = APIRouter(route_class=StrictRoute, include_in_schema=False)


@router.post("/workings")
async def worked_steps(body: WorkingsRequest, request: Request) -> Response:
    # What a typed rule's sums cost cannot be told from its length, so it never holds up the loop.
    return await respond(request, lambda job: workings(body, job), body.optimizer.rule is None)
