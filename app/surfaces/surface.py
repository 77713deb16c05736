"""A surface made ready: its rows, its measurements, and the defaults that follow from them."""

from functools import cached_property, lru_cache

import numpy as np

from ..catalog.parameters import Setting
from ..catalog.surfaces import SURFACES, BuiltInSurface, Domain, formula_of
from ..engine.instructions import Floats
from ..engine.program import NO_COLUMNS, Feed, Program, Rows
from ..formula.bounds import magnitude
from ..formula.errors import suggest
from ..formula.formula import SURFACE
from ..scenario.choices import Choice, built_in, look_up, refuse_both, tidy, typed_in
from ..scenario.inputs import ScenarioError
from ..scenario.models import SurfaceSpec
from . import critical_points
from .derivatives import SAFE_REACH, derivatives_of

TOLERANCE = 1e-3
_Params = tuple[tuple[str, Setting, type], ...]
_AT = ("surface",)
_TYPED_DOMAIN = ((-3.0, 3.0), (-3.0, 3.0))
# Starts to try on a typed surface, as fractions of its domain.
_STARTS = np.array([(0.15, 0.8), (0.85, 0.8), (0.85, 0.25), (0.15, 0.25), (0.6, 0.6), (0.45, 0.42)])


class Surface:
    def __init__(
        self,
        entry: BuiltInSurface | None,
        choice: Choice,
        domain: Domain | None,
        columns: Floats | None,
    ) -> None:
        self.entry, self.choice = entry, choice
        self.derivatives = derivatives_of(choice.definition)
        self.inputs = choice.inputs()
        self._own_rows = columns is not None
        if columns is None and entry and entry.dataset:
            settings = choice.settings
            random = np.random.RandomState(int(settings["data_seed"]))
            columns = np.array(
                entry.dataset.generate(random, int(settings["rows"]), settings["scatter"])
            )
        self.columns = NO_COLUMNS if columns is None else columns
        self.rows = self.columns.shape[1]
        self.feed = Feed(columns=self.columns)
        self._domain = entry.domain if entry else domain or _TYPED_DOMAIN

    def _run(
        self, program: Program, x: Floats, y: Floats, steps: int = 0, reach: float = 0
    ) -> Rows:
        lanes = {"start.x": x, "start.y": y}
        return program.run(self.inputs | {"reach": reach}, lanes, steps, self.feed)[0]

    def heights(self, x: Floats, y: Floats) -> Floats:
        """The loss at each point, and NaN where it is not finite."""
        found = self._run(self.derivatives.heights, x, y)
        return np.where(found["last_step"] < 0, np.nan, found["loss"])

    def probe(self, x: Floats, y: Floats, steps: int = 0, reach: float = 0) -> Rows:
        return self._run(self.derivatives.newton, x, y, steps, reach)

    def search(self, x: Floats, y: Floats, reach: float) -> tuple[Floats, Floats]:
        found = self._run(self.derivatives.search, x, y, critical_points.SEARCH_STEPS, reach)
        return found["x"], found["y"]

    def stable_rate(self, x: float, y: float) -> float | None:
        """The rate above which plain descent overshoots at a point."""
        curvature = float(self.probe(np.array([x]), np.array([y]))["high"][0])
        return 2 / curvature if 0 < curvature < np.inf else None

    @cached_property
    def stays_finite(self) -> bool:
        """Whether the loss is sure to be finite wherever x and y are within `SAFE_REACH`."""
        reach = dict.fromkeys("xy", 2 * SAFE_REACH)
        return not self.rows and magnitude(self.derivatives.loss, self.inputs | reach) < 1e300

    def survey_work(self) -> int:
        seeds = critical_points.seeds_per_side(self.derivatives) ** 2
        return self.derivatives.newton.work(seeds, critical_points.NEWTON_STEPS, self.rows)

    @cached_property
    def critical_points(self) -> Floats:
        found = critical_points.find(self, self._domain)
        if self._own_rows and not (found[:, 3] == critical_points.MINIMUM).any():
            # The caller's rows may put the best fit at any scale.
            reach = 100 * float(np.abs(self.columns).max()) + 100
            found = critical_points.find(self, ((-reach, reach), (-reach, reach)))
        return found

    @cached_property
    def minima(self) -> Floats:
        return self.critical_points.compress(
            self.critical_points[:, 3] == critical_points.MINIMUM, axis=0
        )

    @cached_property
    def tolerance(self) -> float:
        """How far above a minimum's loss still counts as at it."""
        return TOLERANCE

    @cached_property
    def lowest(self) -> float | None:
        return float(self.minima[0, 2]) if len(self.minima) else None

    @cached_property
    def domain(self) -> Domain:
        """The home view. It grows to take in the best fit to the caller's rows."""
        if (
            not self._own_rows
            or not len(self.minima)
            or critical_points.within(self.minima, self._domain)[0]
        ):
            return self._domain
        (left, right), (bottom, top) = (
            (min(low, best), max(high, best))
            for (low, high), best in zip(self._domain, self.minima[0, :2].tolist(), strict=True)
        )
        margin = max(right - left, top - bottom) / 4
        return (left - margin, right + margin), (bottom - margin, top + margin)

    @cached_property
    def span(self) -> float:
        return critical_points.span_of(self.domain)

    @cached_property
    def start(self) -> tuple[float, float]:
        if self.entry:
            return self.entry.start
        low, high = np.array(self.domain).T
        x, y = (low + _STARTS * (high - low)).T
        first = int(np.argmax(np.isfinite(self.heights(x, y))))
        return tidy(x[first], 12), tidy(y[first], 12)

    @cached_property
    def rates(self) -> tuple[float, float]:
        """The default rates of plain and of adaptive optimizers."""
        if self.entry and not self._own_rows:
            plain = self.entry.plain_rate
            return plain(self.choice.settings) if callable(
                plain
            ) else plain, self.entry.adaptive_rate
        x, y = np.vstack([self.start, self.minima[:1, :2]]).T
        at = self.probe(x, y)
        # Half the stable rate, and no first step beyond a tenth of the view.
        stiffness = np.concatenate(
            [np.abs(at["low"]), np.abs(at["high"]), 10 * at["slope"][:1] / self.span]
        )
        stiffest = float(np.max(stiffness[stiffness < 1e100], initial=0))
        return 1 / stiffest if stiffest > 1e-100 else 0.1, self.span / 100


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


def surface_of(spec: SurfaceSpec) -> Surface:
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
    return build(entry and entry.name, spec.formula, params, spec.domain if typed else None, rows)


def filled_surface(spec: SurfaceSpec, surface: Surface) -> SurfaceSpec:
    name = surface.entry.name if surface.entry else None
    update = {
        "name": name,
        "params": dict(surface.choice.settings),
        "domain": spec.domain or surface.domain,
    }
    return spec.model_copy(update=update)
