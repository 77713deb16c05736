"""The gallery's ready races. The first is the one that the page opens on."""

from dataclasses import dataclass, field
from typing import Any

from ..catalog.optimizers import RACE
from ..experiments.race import Race, race, race_by_data
from ..runs.plan import prepare
from ..scenario.job import Job
from ..scenario.models import Scenario

Json = dict[str, Any]


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    line: str
    """What the race shows. A test holds it to the runs."""
    scenario: Json
    view: Json = field(default_factory=lambda: {"mode": "overlay"})

    def run(self, job: Job) -> Race:
        """The race as the page shows it, on the view's clock."""
        by_steps = self.view.get("axis", "steps") == "steps"
        return (race if by_steps else race_by_data)(prepare(Scenario.read(self.scenario)), job)


# Each keeps its colour when another sits a race out.
_GD, _MOMENTUM, _RMSPROP, _ADAM = (
    {"name": name, "color": color} for color, name in enumerate(RACE)
)

EXAMPLES = (
    Example(
        "ravine",
        "The ravine",
        "At tuned rates, GD zigzags from wall to wall, while Momentum and Adam swing in sooner.",
        {
            "surface": {"name": "bowl", "params": {"condition": 100}},
            "optimizers": [
                _GD | {"lr": 0.0188},
                _MOMENTUM | {"lr": 0.0325},
                _RMSPROP | {"lr": 0.0156},
                _ADAM | {"lr": 0.152},
            ],
        },
    ),
    Example(
        "saddle",
        "The saddle",
        "At default rates, GD lingers on the saddle while RMSprop and Adam turn off to a minimum.",
        {
            "surface": {"name": "saddle"},
            "steps": 100,
            "optimizers": [_GD, _RMSPROP, _ADAM],
        },
    ),
    Example(
        "plateau",
        "The plateau",
        "Where the slope is tiny GD barely moves, while RMSprop and Adam cross to the well.",
        {
            "surface": {"name": "plateau"},
            "steps": 150,
            "optimizers": [_GD, _RMSPROP, _ADAM],
        },
    ),
    Example(
        "divergence",
        "A step too far",
        "At a rate just under 2/curvature, GD’s zigzag dies away; just over, it grows without end.",
        {
            "surface": {"name": "bowl"},
            "start": [-4, 0.4],
            "steps": 100,
            "optimizers": [{"name": "gd", "lr": 0.078}, {"name": "gd", "lr": 0.082}],
        },
    ),
    Example(
        "noise",
        "Noisy gradients",
        "At a constant rate, noise keeps GD roaming round the minimum; a decaying rate closes in.",
        {
            "surface": {"name": "bowl", "params": {"condition": 3}},
            "steps": 200,
            "noise": 1.5,
            "optimizers": [
                {"name": "gd", "lr": 0.15},
                {
                    "name": "gd",
                    "lr": 0.15,
                    "schedule": {"name": "inverse_time"},
                },
            ],
        },
    ),
    Example(
        "wells",
        "A local minimum",
        "GD and Adam stop in the shallow well; Momentum coasts over the ridge to the deep one.",
        {
            "surface": {"name": "two_wells"},
            "steps": 200,
            "optimizers": [_GD, _MOMENTUM, _ADAM],
        },
    ),
    Example(
        "valley",
        "The curved valley",
        "At tuned rates, Momentum and Adam round the bend to the minimum, while GD falls short.",
        {
            "surface": {"name": "rosenbrock"},
            "steps": 500,
            "optimizers": [
                _GD | {"lr": 0.0019},
                _MOMENTUM | {"lr": 0.0192},
                _ADAM | {"lr": 0.91},
            ],
        },
    ),
    Example(
        "batches",
        "Mini-batches",
        "In 3 epochs at one rate, small batches wander to the fit; a full batch gets 3 steps.",
        {
            "surface": {"name": "linear_regression"},
            "start": [-1.5, 2],
            "optimizers": [
                {"name": "gd", "lr": 0.1},
                {"name": "gd", "lr": 0.1, "batch_size": 20},
                {"name": "gd", "lr": 0.1, "batch_size": 2},
            ],
        },
        {"mode": "overlay", "axis": "epochs"},
    ),
    Example(
        "cliff",
        "The cliff",
        "One step on the wall flings GD far past the minimum; with clipping, it walks down.",
        {
            "surface": {"name": "cliff"},
            "start": [1.8, 1.2],
            "steps": 150,
            "optimizers": [
                {"name": "gd"},
                {"name": "gd", "clip_norm": 1},
            ],
        },
    ),
    Example(
        "minima",
        "Three ways down",
        "From one start, GD, Momentum and Adam find three different minima, all equally good.",
        {
            "surface": {"name": "himmelblau"},
            "start": [0.2, -4.4],
            "steps": 200,
            "optimizers": [_GD, _MOMENTUM, _ADAM],
        },
    ),
)
