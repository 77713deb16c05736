"""The surface under a replay: nested grids, from which js/replay/ground.js draws any window."""

from typing import Any

import numpy as np

from ...catalog.surfaces import Domain
from ...experiments.race import Race
from ...experiments.sweep import SweepRequest, sweep
from ...scenario import limits
from ...scenario.job import Job
from ...scenario.models import Scenario
from ...surfaces.grid import sample
from ..packing import packed_grid
from .store import Store, unpacked

_WIDE = ((1.25, 141, 160), (4, 141, 176), (12, 71, 48))
"""Each square's side, in windows, with its points of height and of basins along a side. A screen of
another shape shows more than the window."""
_CLOSE_UPS = (0.45, 0.16, 0.055)
_CLOSE_UP_POINTS = 81
_BASIN_WORK = 1.2e9
"""As on the page: cells times rows times steps."""


def _middle(window: Domain) -> complex:
    return complex(sum(window[0]) / 2, sum(window[1]) / 2)


def side_of(window: Domain) -> float:
    return max(high - low for low, high in window)


def _square(middle: complex, side: float) -> Domain:
    x, y = (
        (max(at - side / 2, -limits.COORDINATE), min(at + side / 2, limits.COORDINATE))
        for at in (middle.real, middle.imag)
    )
    return x, y


def grids(race: Race, window: Domain, store: Store, job: Job) -> list[dict[str, Any]]:
    """Finest first. Close-ups are of the window's middle, and of where the lowest run ends."""
    middle, side = _middle(window), side_of(window)
    lowest = min(race.runs, key=lambda run: run.loss[-1])
    end = complex(lowest.x[-1], lowest.y[-1])
    is_apart = side / 100 < max(abs((end - middle).real), abs((end - middle).imag)) < side
    squares = [
        (_square(place, share * side), _CLOSE_UP_POINTS)
        for share in reversed(_CLOSE_UPS)
        for place in ([end, middle] if is_apart else [middle])
    ] + [(_square(middle, share * side), points) for share, points, _ in _WIDE]
    found = []
    for domain, resolution in squares:
        head, body = unpacked(packed_grid(sample(race.plan.surface, domain, resolution, job)))
        levels = np.frombuffer(body, "<u2").reshape(resolution, resolution)
        # No panel of a replay shows the rows.
        found.append(head | {"data": None, "levels": store.levels(levels)})
    return found


def basins(
    solo: Scenario, rows: int, window: Domain, store: Store, job: Job
) -> list[dict[str, Any]]:
    """Finest first. Each cell holds its basin and its step of rest, plus one; 0 stands for none."""
    cells = sum(count**2 for *_, count in _WIDE)
    afforded = min(1, _BASIN_WORK / (max(rows, 1) * solo.steps * cells)) ** 0.5
    found = []
    for share, _, most in _WIDE:
        domain, count = (
            _square(_middle(window), share * side_of(window)),
            max(4, int(most * afforded)),
        )
        axes = [
            {"over": f"start.{name}", "from": low, "to": high, "count": count}
            for name, (low, high) in zip("xy", domain, strict=True)
        ]
        asked = solo.model_dump(exclude_none=True) | {
            "axes": axes,
            "fields": ["basin", "rested_at"],
        }
        arrays = sweep(SweepRequest.read(asked), job).arrays
        numbers = {
            name: store.add(np.nan_to_num(array + 1).astype("<u4"))
            for name, array in arrays.items()
        }
        found.append({"domain": domain, "resolution": count, **numbers})
    return found
