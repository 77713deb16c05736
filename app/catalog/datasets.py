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


LINE = Dataset(("input", "target"), "x*input + y", _line)
CLASSES = Dataset(("input", "target"), "sigmoid(x*input + y)", _classes, binary_target=True)
SPARSE = Dataset(("input", "rare", "target"), "x*input + y*rare", _sparse)
CURVE = Dataset(("input", "target"), "y*tanh(x*input)", _curve)
