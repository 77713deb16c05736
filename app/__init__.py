"""Descent Lab: race optimizers on 2-D surfaces. Start with `descent_lab.run({})`."""

# ruff: noqa: F403, F405

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .library import *

__version__ = "0.1.0"
__all__ = [
    "Result",
    "Scenario",
    "ScenarioError",
    "averages",
    "describe",
    "ensemble",
    "league",
    "remedies",
    "run",
    "saddles",
    "surface",
    "sweep",
    "tune",
]


def __getattr__(name: str) -> Any:
    # On first use, so that the command's help and the server's supervisor do not load Numba.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(".library", __name__), name)
    return globals()[name]
