"""The catalogue as it is published, and a typed formula as it was read."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from pydantic import ConfigDict, Field

from ..catalog.optimizers import OPTIMIZERS
from ..catalog.parameters import RATE, Parameter, typed
from ..catalog.schedules import SCHEDULES
from ..catalog.surfaces import SURFACES, BuiltInSurface, Domain, formula_of
from ..formula.formula import RULE, SCHEDULE, SURFACE, Formula, read
from ..formula.mathml import to_mathml
from ..formula.syntax import Expr
from . import limits
from .choices import read_typed
from .inputs import Input
from .job import Job
from .models import Params

DIALECTS = {"surface": SURFACE, "rule": RULE, "schedule": SCHEDULE}


@dataclass
class Entry:
    name: str
    title: str
    formula: str
    mathml: list[str]
    idea: str
    params: tuple[Parameter, ...]


@dataclass
class SurfaceEntry(Entry):
    domain: Domain
    start: tuple[float, float]
    columns: tuple[str, ...]
    """Empty unless the surface is a mean over rows."""
    prediction: list[Any] | None
    """The fitted model as a tree of [operation, ...arguments], for drawing."""
    binary_target: bool


@dataclass
class OptimizerEntry(Entry):
    paper: str
    libraries: str
    aliases: tuple[str, ...]


@dataclass
class Catalog:
    surfaces: list[SurfaceEntry]
    optimizers: list[OptimizerEntry]
    schedules: list[Entry]
    lr: Parameter
    limits: dict[str, int]


def _tree(expr: Expr) -> list[Any]:
    return [expr.text or expr.kind, *map(_tree, expr.args)]


def _maths(formula: Formula, parameters: tuple[Parameter, ...]) -> list[str]:
    return to_mathml(formula, {p.name: bool(p.default) for p in parameters if p.kind == "switch"})


def _surface(entry: BuiltInSurface) -> SurfaceEntry:
    formula, data = formula_of(entry), entry.dataset
    return SurfaceEntry(
        *(entry.name, entry.title, entry.formula, to_mathml(formula), entry.idea, entry.parameters),
        entry.domain,
        entry.start,
        data.columns if data else (),
        _tree(read(data.prediction, formula.dialect).lines[0].value) if data else None,
        bool(data and data.binary_target),
    )


@cache
def catalog() -> Catalog:
    optimizers = [
        OptimizerEntry(
            o.name,
            o.title,
            o.rule,
            _maths(read(o.rule, RULE), o.parameters),
            o.idea,
            o.parameters,
            o.paper,
            o.libraries,
            o.aliases,
        )
        for o in OPTIMIZERS.values()
    ]
    schedules = [
        Entry(
            s.name, s.title, s.formula, to_mathml(read(s.formula, SCHEDULE)), s.idea, s.parameters
        )
        for s in SCHEDULES.values()
    ]
    return Catalog(
        [_surface(entry) for entry in SURFACES.values()], optimizers, schedules, RATE, limits.STATED
    )


class FormulaRequest(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"formula": "2x² + a sin(3y)"}]})

    formula: str
    kind: Literal["surface", "rule", "schedule"] = "surface"
    params: Params = Field(default_factory=dict)
    """Values that are already known. Others are not an error here."""


@dataclass
class Reading:
    mathml: list[str]
    params: list[Parameter]
    """Each free name, with the value given or a likely one as its default."""
    weights: tuple[str, str] | None
    """A surface's two weights in the writer's names: the one that replies call x, then y."""


def reading(request: FormulaRequest, _: Job) -> Reading:
    dialect = DIALECTS[request.kind]
    formula = read_typed(request.formula, dialect, list(request.params), ("formula",))
    switches = {name: value for name, value in request.params.items() if isinstance(value, bool)}
    guesses = [typed(name, dialect is RULE) for name in formula.parameters]
    parameters = [
        replace(
            p,
            default=request.params.get(p.name, p.default),
            kind="switch" if p.name in switches else "number",
        )
        for p in guesses
    ]
    return Reading(
        to_mathml(formula, switches), parameters, formula.labels if dialect is SURFACE else None
    )
