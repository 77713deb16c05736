"""Seeded rows for the data surfaces. `RandomState` is used because NumPy has frozen its stream."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

Columns = tuple[NDArray[np.float64], ...]


@dataclass(frozen=True)
class Dataset:
    columns: tuple[str, ...]
    prediction: str
    generate: Callable[[RandomState, int, float], Columns]
    """Takes the random stream, the number of rows and the scatter."""
    binary_target: bool = False
    features: Callable[[NDArray[np.float64]], Columns] | None = None
    """What x and y multiply, where the loss is the squared error of their sum."""

    def exact_fit(self, columns: NDArray[np.float64]) -> tuple[float, float] | None:
        """The best weights by least squares, if they are unique.

        This keeps twice the digits that a search by the Hessian does, which timestamps need.
        """
        if not self.features:
            return None
        table = np.column_stack(self.features(columns))
        sizes = np.abs(table).max(axis=0)
        if not sizes.all():
            return None
        weights, _, rank, _ = np.linalg.lstsq(table / sizes, columns[-1], rcond=1e-13)
        x, y = (weights / sizes).tolist()
        return (x, y) if rank == len(weights) else None


def _line(random: RandomState, rows: int, scatter: float) -> Columns:
    inputs, errors = random.standard_normal((rows, 2)).T
    return inputs, 2 * inputs + 1 + scatter * errors


def _classes(random: RandomState, rows: int, scatter: float) -> Columns:
    inputs, errors = random.standard_normal((rows, 2)).T
    return inputs, (inputs - 0.4 + 2 * scatter * errors > 0).astype(np.float64)


def _sparse(random: RandomState, rows: int, scatter: float) -> Columns:
    inputs, errors = random.standard_normal((rows, 2)).T
    rare = (np.arange(rows) % 50 == 0).astype(np.float64)
    return inputs, rare, inputs + 3 * rare + scatter * errors


def _curve(random: RandomState, rows: int, scatter: float) -> Columns:
    inputs, errors = random.standard_normal((rows, 2)).T
    return 1.5 * inputs, 1.5 * np.tanh(1.8 * inputs) + scatter * errors


LINE = Dataset(
    ("input", "target"), "x*input + y", _line, features=lambda c: (c[0], np.ones(c.shape[1]))
)
CLASSES = Dataset(("input", "target"), "sigmoid(x*input + y)", _classes, binary_target=True)
SPARSE = Dataset(
    ("input", "rare", "target"), "x*input + y*rare", _sparse, features=lambda c: (c[0], c[1])
)
CURVE = Dataset(("input", "target"), "y*tanh(x*input)", _curve)
