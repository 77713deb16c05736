"""A loss with its parameters and rows, ready to be measured."""

from collections.abc import Mapping

import numpy as np

from ..engine.instructions import Floats
from ..engine.program import Feed, Program, Rows
from ..scenario.choices import Choice
from . import programs
from .derivatives import derivatives_of

_STANDING_STILL = {"unit.x": 1.0, "unit.y": 1.0, "reach": 0.0, "first_radius": 0.0, "downhill": 0.0}


class Loss:
    def __init__(self, choice: Choice, columns: Floats) -> None:
        self.choice, self.columns = choice, columns
        self.derivatives = derivatives_of(choice.definition)
        self.inputs = choice.inputs()
        self.rows: int = columns.shape[1]

    def run(
        self, program: Program, x: Floats, y: Floats, steps: int, settings: Mapping[str, float]
    ) -> Rows:
        """One of `programs`, from each point."""
        values = {**self.inputs, **_STANDING_STILL, **settings}
        lanes = {"start.x": x, "start.y": y}
        return program.run(values, lanes, steps, Feed(columns=self.columns))[0]

    def heights(self, x: Floats, y: Floats) -> Floats:
        """The loss at each point, and NaN where it is not finite."""
        found = self.run(programs.heights(self.derivatives), x, y, 0, {})
        return np.where(found["last_step"] < 0, np.nan, found["loss"])

    def probe(self, x: Floats, y: Floats) -> Rows:
        """The slope and the curvature at each point, as `programs.newton` names them."""
        return self.run(programs.newton(self.derivatives), x, y, 0, {})

    def stable_rate(self, x: float, y: float) -> float | None:
        """The rate above which plain descent overshoots at a point."""
        curvature = float(self.probe(np.array([x]), np.array([y]))["high"][0])
        return 2 / curvature if 0 < curvature < np.inf else None
