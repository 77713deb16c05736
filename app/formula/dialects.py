"""The kinds of formula, and what each is given."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    kind: str
    given: tuple[str, ...]
    finds_weights: bool = False
    """Whether the writer may choose other names for x and y, and write `xy` for their product."""


SURFACE = Dialect("surface", ("x", "y"), finds_weights=True)
RULE = Dialect("rule", ("w", "g", "t", "lr"))
SCHEDULE = Dialect("schedule", ("lr", "e", "t"))

CLOCK_WORDS = ("epoch", "step")
"""Python's names for a schedule's `e` and `t - 1`, unless the formula has its own use for them."""
