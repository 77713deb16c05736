"""Sentences as lists of parts, in which an int stands for a run's label."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

Parts = list[str | int]
Sentences = Iterator[Parts]
_MOST_NAMES = 3
_LONGEST, _LABEL = 150, 8
_COUNTS = "no one two three four five six seven eight nine ten eleven twelve"


class Observation(NamedTuple):
    parts: Parts
    topics: tuple[str, ...]
    """What it tells, so that nothing is told twice."""


def say(*pieces: str | int | Parts) -> Parts:
    """The pieces in a row, with neighbouring strings joined."""
    parts: Parts = []
    for piece in pieces:
        for part in piece if isinstance(piece, list) else (piece,):
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            elif part != "":
                parts.append(part)
    return parts


def fits(parts: Parts, most_names: int = _MOST_NAMES) -> bool:
    length = sum(len(part) if isinstance(part, str) else _LABEL for part in parts)
    named = {part for part in parts if isinstance(part, int)}
    return length <= _LONGEST and len(named) <= most_names


def spelled(count: int) -> str:
    return _COUNTS.split()[count]


def number(value: float, digits: int = 3) -> str:
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.15g}" if 1e-5 <= abs(rounded) < 1e9 else f"{value + 0.0:.{digits}g}"


def change(first: float, last: float) -> str:
    """With enough digits to show how far apart they are, however high both lie."""
    digits = 3
    while digits < 15 and abs(last - first) < abs(first) * 10.0 ** (1 - digits):
        digits += 1
    return f"from {number(first, digits)} to {number(last, digits)}"


def times(ratio: float) -> str:
    return f"{number(ratio, 2)} times" if ratio < 1e6 else "over a million times"


def listed(items: Sequence[str | int | Parts]) -> Parts:
    *most, last = items
    commas = [piece for item in most for piece in (", ", item)][1:]
    return say(*commas, " and " * bool(most), last)


def everyone(count: int) -> str:
    return "Both" if count == 2 else f"All {spelled(count)}"


def names(runs: Sequence[int], most: int = _MOST_NAMES) -> Parts:
    """At most `most` by name, and the rest counted."""
    if len(runs) <= most:
        return listed(runs)
    named = min(most, len(runs) - 2)
    return listed([*runs[:named], f"{spelled(len(runs) - named)} others"])


def agree(runs: Sequence[int], one: str, many: str) -> str:
    return one if len(runs) == 1 else many
