"""A stored scenario as the page takes it in, which must tell what was stated from a default."""

from collections.abc import Sequence

from ..catalog.surfaces import Domain
from ..runs.plan import Plan
from ..scenario.models import Scenario
from ..surfaces.surface import surface_of


def _with(
    plan: Plan,
    rates: Sequence[float | None],
    start: tuple[float, float] | None,
    domain: Domain | None,
) -> Scenario:
    pinned = plan.pinned()
    optimizers = [
        spec.model_copy(update={"lr": lr})
        for spec, lr in zip(pinned.optimizers, rates, strict=True)
    ]
    surface = pinned.surface.model_copy(update={"domain": domain})
    return pinned.model_copy(update={"optimizers": optimizers, "start": start, "surface": surface})


def stated(plan: Plan) -> Scenario:
    """In the catalogue's spelling, without the rates, start and view that were left open."""
    given = plan.given
    return _with(plan, [spec.lr for spec in given.optimizers], given.start, given.surface.domain)


def defaults_of(plan: Plan) -> Scenario:
    """With the rates, start and view that would have been chosen."""
    unframed = surface_of(plan.given.surface.model_copy(update={"domain": None}))
    rates = [optimizer.default_lr for optimizer in plan.optimizers]
    return _with(plan, rates, plan.surface.start, unframed.domain)
