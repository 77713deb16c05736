"""A surface made ready: its rows, its measurements, and the defaults that follow from them."""

import sys
from functools import cached_property, lru_cache

import numpy as np

from ..catalog.parameters import Setting
from ..catalog.surfaces import SURFACES, BuiltInSurface, Domain, formula_of
from ..engine.instructions import Floats
from ..engine.program import NO_COLUMNS
from ..formula.bounds import magnitude
from ..formula.errors import suggest
from ..formula.formula import SURFACE
from ..scenario.choices import Choice, built_in, look_up, refuse_both, typed_in
from ..scenario.inputs import ScenarioError
from ..scenario.models import SurfaceSpec
from . import defaults
from .critical_points import Points
from .derivatives import X, Y
from .focus import focused_survey
from .loss import Loss
from .survey import Survey, survey_of_fit
from .view import View, places_of

BUILT_IN_TOLERANCE = 1e-3
SAFE_REACH = 1e6
WITHIN_REACH = X * (sys.float_info.max / SAFE_REACH) + Y * (sys.float_info.max / SAFE_REACH)
"""Overflows once x or y is beyond `SAFE_REACH`."""
_Params = tuple[tuple[str, Setting, type], ...]
_AT = ("surface",)


class Surface(Loss):
    def __init__(
        self,
        entry: BuiltInSurface | None,
        choice: Choice,
        domain: Domain | None,
        columns: Floats | None,
    ) -> None:
        self.entry, self._stated_domain = entry, domain
        self.is_catalogued = entry is not None and columns is None
        """Whether the catalogue's view, start, rates and tolerance are its own."""
        if columns is None and entry and entry.dataset:
            settings = choice.settings
            random = np.random.RandomState(int(settings["data_seed"]))
            columns = np.array(
                entry.dataset.generate(random, int(settings["rows"]), settings["scatter"])
            )
        super().__init__(choice, NO_COLUMNS if columns is None else columns)
        self._first_view = View(self, entry.domain if entry else domain or defaults.USUAL_DOMAIN)

    @cached_property
    def stays_finite(self) -> bool:
        """Whether the loss is sure to be finite wherever x and y are within `SAFE_REACH`."""
        reach = dict.fromkeys("xy", 2 * SAFE_REACH)
        return not self.rows and magnitude(self.derivatives.loss, self.inputs | reach) < 1e300

    def _survey(self, view: View) -> tuple[Survey, View]:
        dataset = self.entry.dataset if self.entry else None
        fit = dataset.exact_fit(self.columns) if dataset else None
        return (survey_of_fit(view, *fit), view) if fit else focused_survey(view)

    @cached_property
    def _first_survey(self) -> tuple[Survey, View]:
        return self._survey(self._first_view)

    @cached_property
    @np.errstate(all="ignore")
    def domain(self) -> Domain:
        """The home view. Unless it was stated, it takes in the lowest minimum."""
        first = self._first_view
        if self.is_catalogued or self._stated_domain:
            return first.domain
        found = self._first_survey[0]
        if not self.entry:
            return defaults.typed_domain(self, found)
        best = np.sort(np.concatenate([found.minima, found.beyond]), order="loss")["place"][:1]
        if first.holds(best).all():
            return first.domain
        return defaults.domain_with(first.domain, float(best[0].real), float(best[0].imag))

    @cached_property
    def view(self) -> View:
        first = self._first_view
        return first if self.domain == first.domain else View(self, self.domain)

    @cached_property
    def _home_survey(self) -> tuple[Survey, View]:
        return self._first_survey if self.view is self._first_view else self._survey(self.view)

    @cached_property
    def survey(self) -> Survey:
        return self._home_survey[0]

    @cached_property
    def focus(self) -> View:
        """The home view, or as much of it as shows the lowest minimum's surroundings."""
        return self._home_survey[1]

    @cached_property
    def minima(self) -> Points:
        return self.survey.minima

    @property
    def lowest(self) -> float | None:
        return self.survey.lowest

    @cached_property
    @np.errstate(all="ignore")
    def tolerance(self) -> float:
        """How far above a minimum's loss still counts as at it."""
        if self.is_catalogued:
            return BUILT_IN_TOLERANCE
        return defaults.tolerance(self.focus, self.survey)

    @cached_property
    @np.errstate(all="ignore")
    def start(self) -> tuple[float, float]:
        return self.entry.start if self.entry else defaults.start(self.view, self.survey)

    @cached_property
    @np.errstate(all="ignore")
    def rates(self) -> tuple[float, float]:
        """The default rates of plain and of adaptive optimizers."""
        if not (self.entry and self.is_catalogued):
            return defaults.rates(self.view, self.survey, self.start)
        plain = self.entry.plain_rate
        return plain(self.choice.settings) if callable(plain) else plain, self.entry.adaptive_rate


def _columns(entry: BuiltInSurface | None, data: dict[str, list[float]]) -> Floats:
    at = (*_AT, "data")
    if not entry or not entry.dataset:
        names = ", ".join(name for name, surface in SURFACES.items() if surface.dataset)
        raise ScenarioError(at, f"Only these surfaces take data: {names}.")
    wanted = entry.dataset.columns
    for name in data:
        if name not in wanted:
            raise ScenarioError((*at, name), f"Unknown column '{name}'. {suggest(name, wanted)}")
    lengths = {name: len(data.get(name, ())) for name in wanted}
    if len(set(lengths.values())) > 1 or not data:
        counts = ", ".join(f"{name} has {count}" for name, count in lengths.items())
        raise ScenarioError(at, f"Every column needs one value for each row, but {counts}.")
    columns = np.array([data[name] for name in wanted], dtype=np.float64)
    if entry.dataset.binary_target and not (0 <= columns[-1].min() <= columns[-1].max() <= 1):
        raise ScenarioError((*at, "target"), "A class is 0 or 1. For -1, write 0.")
    return columns


def _build(
    name: str | None,
    formula: str | None,
    params: _Params,
    domain: Domain | None,
    rows: bytes | None = None,
) -> Surface:
    given = {key: value for key, value, _ in params}
    if formula is not None:
        return Surface(None, typed_in(formula, SURFACE, given, "surface", _AT), domain, None)
    entry = SURFACES[name or ""]
    declared, columns = entry.parameters, None
    if rows is not None and entry.dataset:
        declared, columns = (), np.frombuffer(rows).reshape(len(entry.dataset.columns), -1).copy()
    return Surface(
        entry, built_in(formula_of(entry), declared, given, "surface", _AT), None, columns
    )


_cached = lru_cache(maxsize=128)(_build)
# Rows take room, so fewer of these are kept.
_cached_with_rows = lru_cache(maxsize=16)(_build)


def surface_of(spec: SurfaceSpec, start: tuple[float, float] | None = None) -> Surface:
    """A view that went to find a far minimum takes in a `start` that it left far behind."""
    refuse_both(spec.name, spec.formula, "formula", _AT)
    typed = spec.formula is not None
    entry = (
        None
        if typed
        else look_up("bowl" if spec.name is None else spec.name, SURFACES, "surface", _AT)
    )
    rows = None if spec.data is None else _columns(entry, spec.data).tobytes()
    # The type is in the key because True equals 1.
    params: _Params = tuple((name, value, type(value)) for name, value in spec.params.items())
    build = _cached_with_rows if entry and entry.dataset else _cached
    surface = build(
        entry and entry.name, spec.formula, params, spec.domain if typed else None, rows
    )
    has_moved = typed and not spec.domain and surface.domain != defaults.USUAL_DOMAIN
    if has_moved and start and surface.view.outside_by(places_of(*start)) > 1:
        return build(None, spec.formula, params, defaults.domain_with(surface.domain, *start))
    return surface


def filled_surface(spec: SurfaceSpec, surface: Surface) -> SurfaceSpec:
    name = surface.entry.name if surface.entry else None
    update = {
        "name": name,
        "params": dict(surface.choice.settings),
        "domain": spec.domain or surface.domain,
    }
    return spec.model_copy(update=update)
