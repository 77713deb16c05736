"""The surfaces, each with the view, start and rates that show its point."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..formula.dialects import Dialect
from ..formula.formula import SURFACE, Formula, read
from . import datasets
from .parameters import Parameter, Setting

Domain = tuple[tuple[float, float], tuple[float, float]]
MAX_ROWS = 50_000


@dataclass(frozen=True)
class BuiltInSurface:
    name: str
    title: str
    formula: str
    """On a data surface, the loss of one row."""
    idea: str
    domain: Domain
    start: tuple[float, float]
    plain_rate: float | Callable[[Mapping[str, Setting]], float]
    """The default for optimizers whose step grows with the gradient."""
    adaptive_rate: float
    """The default for optimizers whose step is about the rate."""
    parameters: tuple[Parameter, ...] = ()
    dataset: datasets.Dataset | None = None
    rate_factors: Mapping[str, float] = field(default_factory=dict)
    """For the optimizers whose usual default is a poor one here."""


def formula_of(entry: BuiltInSurface) -> Formula:
    dialect = Dialect("surface", ("x", "y", *entry.dataset.columns)) if entry.dataset else SURFACE
    return read(entry.formula, dialect)


def _square(half: float) -> Domain:
    return (-half, half), (-half, half)


def _rows(count: int, scatter: float) -> tuple[Parameter, ...]:
    return (
        Parameter(
            "rows", count, "The number of examples.", (10, 10_000), "log", (1, MAX_ROWS), "integer"
        ),
        Parameter(
            "scatter",
            scatter,
            "How far the examples stray from the truth.",
            (0, 2),
            allowed=(0, 100),
        ),
        Parameter(
            "data_seed", 0, "Chooses the examples.", (0, 20), allowed=(0, 2**32 - 1), kind="integer"
        ),
    )


def _squared_error(dataset: datasets.Dataset) -> str:
    return f"({dataset.prediction} - target)^2/2"


_POSITIVE = (1e-6, 1e6)

SURFACES = {
    surface.name: surface
    for surface in (
        BuiltInSurface(
            "bowl",
            "Elongated bowl",
            "a = angle*pi/180\nu = x*cos(a) + y*sin(a)\nv = -x*sin(a) + y*cos(a)\n"
            "(u^2 + condition*v^2)/2",
            "Steep across, shallow along. One rate has to serve both directions.",
            ((-4.8, 1.8), (-1.5, 1.5)),
            (-4, 1),
            lambda p: 1.75 / max(p["condition"], 2),
            0.1,
            (
                Parameter(
                    "condition",
                    25,
                    "How many times steeper it is across than along.",
                    (1, 1000),
                    "log",
                    (1e-9, 1e9),
                ),
                Parameter("angle", 0, "How far it is turned, in degrees.", (-90, 90)),
            ),
        ),
        BuiltInSurface(
            "saddle",
            "Saddle",
            "x^2/2 + (y^2 - 1)^2/4",
            "A pass between two minima. "
            "The start is almost on the ridge, where the way out is nearly flat.",
            ((-1.5, 2), (-1.5, 1.5)),
            (1.5, 0.001),
            0.05,
            0.05,
        ),
        BuiltInSurface(
            "plateau",
            "Plateau",
            "1 - exp(-(x^2 + y^2)/2)",
            "A well in a plain. "
            "Out here the slope is tiny, so steps that follow its size barely move.",
            ((-4.5, 3), (-2.5, 2.5)),
            (-3.5, 1.5),
            0.6,
            0.1,
        ),
        BuiltInSurface(
            "monkey_saddle",
            "Monkey saddle",
            "x^3 - 3*x*y^2 + 0.75*(x^2 + y^2)^2",
            "Three ways up and three ways down. At its centre even the curvature is zero.",
            _square(1.4),
            (0.8, 0.01),
            0.05,
            0.03,
        ),
        BuiltInSurface(
            "two_wells",
            "Two wells",
            "(x^2 - 1)^2 + tilt*x + y^2",
            "A shallow minimum in front of a deeper one. Only speed carries a run over the ridge.",
            ((-2.1, 2.1), (-1.4, 1.4)),
            (1.8, 1),
            0.1,
            0.1,
            (Parameter("tilt", 0.3, "How much deeper the left well is.", (-1, 1)),),
        ),
        BuiltInSurface(
            "rosenbrock",
            "Rosenbrock valley",
            "(a - x)^2 + b*(y - x^2)^2",
            "A narrow, curved valley. Finding it is easy; following it is slow.",
            ((-2.2, 2.2), (-1, 3)),
            (-1.5, 2),
            lambda p: 0.1 / max(p["b"], 2),
            0.1,
            (
                Parameter("a", 1, "The minimum lies at (a, a²).", (-1.5, 1.5)),
                Parameter("b", 100, "How steep the walls are.", (1, 1000), "log", _POSITIVE),
            ),
            rate_factors={"radam": 3},
        ),
        BuiltInSurface(
            "beale",
            "Beale",
            "(1.5 - x + x*y)^2 + (2.25 - x + x*y^2)^2 + (2.625 - x + x*y^3)^2",
            "Flat valleys between very steep corners.",
            ((-2, 4.5), (-2.5, 2.5)),
            (1, 1.5),
            0.01,
            0.1,
            rate_factors={"radam": 0.5},
        ),
        BuiltInSurface(
            "himmelblau",
            "Himmelblau",
            "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
            "Four equally good minima. The start and the optimizer decide which is found.",
            _square(5),
            (-0.5, -0.8),
            0.005,
            0.1,
            rate_factors={"radam": 4},
        ),
        BuiltInSurface(
            "rastrigin",
            "Rastrigin",
            "2*a + x^2 + y^2 - a*cos(2*pi*x) - a*cos(2*pi*y)",
            "A bowl full of pits. A gradient sees only the nearest one.",
            _square(3.3),
            (-2.4, 1.6),
            lambda p: 0.02 / max(p["a"], 1),
            0.05,
            (Parameter("a", 10, "How deep the pits are.", (0, 10), allowed=(0, 1e6)),),
        ),
        BuiltInSurface(
            "ackley",
            "Ackley",
            "20 + e - 20*exp(-0.2*sqrt((x^2 + y^2)/2)) - exp((cos(2*pi*x) + cos(2*pi*y))/2)",
            "A rippled funnel with a sharp point at the bottom.",
            _square(3.3),
            (-2.5, 1.5),
            0.02,
            0.1,
        ),
        BuiltInSurface(
            "six_hump_camel",
            "Six-hump camel",
            "(4 - 2.1*x^2 + x^4/3)*x^2 + x*y + (4*y^2 - 4)*y^2",
            "Six minima, of which two are the best.",
            ((-2.2, 2.2), (-1.3, 1.3)),
            (-1.1, -1),
            0.03,
            0.05,
        ),
        BuiltInSurface(
            "booth",
            "Booth",
            "(x + 2*y - 7)^2 + (2*x + y - 5)^2",
            "A bowl that lies diagonally, so a rate for each axis is no help.",
            _square(10),
            (-8, 2),
            0.05,
            0.4,
        ),
        BuiltInSurface(
            "styblinski_tang",
            "Styblinski–Tang",
            "(x^4 - 16*x^2 + 5*x + y^4 - 16*y^2 + 5*y)/2",
            "Four minima of three depths, around a low hill.",
            _square(5),
            (0, 4.6),
            0.01,
            0.1,
            rate_factors={"radam": 2},
        ),
        BuiltInSurface(
            "pure_saddle",
            "Pure saddle",
            "x^2 - y^2",
            "No minimum at all. The race is to leave the ridge.",
            _square(2),
            (-1.6, 0.001),
            0.015,
            0.01,
        ),
        BuiltInSurface(
            "cliff",
            "Cliff",
            "((x + 1)^2 + y^2)/10 + height*sigmoid(steepness*x)",
            "A gentle slope with a wall in it. One step on the wall throws a run far away, unless "
            "its gradient is clipped.",
            ((-5, 3), (-2, 2)),
            (2, 1.2),
            0.2,
            0.05,
            (
                Parameter("height", 3, "The height of the wall.", (0, 10), allowed=(0, 1e6)),
                Parameter("steepness", 30, "How sudden the wall is.", (1, 100), "log", _POSITIVE),
            ),
        ),
        BuiltInSurface(
            "flat_and_sharp",
            "Flat and sharp",
            "1 - exp(-((x + 1.5)^2 + y^2)/3) - exp(-((x - 1.5)^2 + y^2)/width^2) + (x^2 + y^2)/50",
            "A wide minimum and a narrow one. Large or noisy steps cannot stay in the narrow one.",
            ((-4, 3), (-2, 2)),
            (2.1, 0.3),
            0.08,
            0.05,
            (
                Parameter(
                    "width", 0.35, "The width of the narrow minimum.", (0.1, 1.5), allowed=_POSITIVE
                ),
            ),
        ),
        BuiltInSurface(
            "linear_regression",
            "Linear regression",
            _squared_error(datasets.LINE),
            "Fit a line: x is its slope and y its intercept.",
            ((-2, 5), (-2, 3)),
            (-1, -1.3),
            0.05,
            0.05,
            _rows(200, 0.5),
            datasets.LINE,
        ),
        BuiltInSurface(
            "logistic_regression",
            "Logistic regression",
            "z = x*input + y\nsoftplus(z) - target*z",
            "Separate two classes: x is the steepness of the boundary and y its offset.",
            ((-3, 5), (-3.5, 3)),
            (-2, 2),
            0.5,
            0.1,
            _rows(200, 0.5),
            datasets.CLASSES,
        ),
        BuiltInSurface(
            "sparse_features",
            "Sparse features",
            _squared_error(datasets.SPARSE),
            "The weight y belongs to a feature that is present in one row of 50, so it "
            "rarely gets a gradient.",
            ((-3, 4), (-1.5, 4.5)),
            (-2, -0.5),
            0.3,
            0.1,
            _rows(500, 0.5),
            datasets.SPARSE,
        ),
        BuiltInSurface(
            "tiny_network",
            "Tiny network",
            _squared_error(datasets.CURVE),
            "One hidden neuron: x is its weight in and y its weight out. "
            "Flipping both gives the same fit.",
            _square(3),
            (-2, 2.2),
            0.2,
            0.05,
            _rows(200, 0.2),
            datasets.CURVE,
        ),
    )
}
