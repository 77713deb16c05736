"""Each result as a table: what the command prints, a `repr` says and a notebook lists."""

from collections import Counter
from functools import singledispatch

import numpy as np

from ..experiments.ensemble import Ensemble
from ..experiments.ladders import exactly, written
from ..experiments.league import League
from ..experiments.race import Race
from ..experiments.remedies import Advice
from ..experiments.sweep import Sweep
from ..experiments.tuning import BestSetting, Tuning
from ..labs.averages import Averages
from ..labs.saddles import Saddles
from ..pictures.results import advice_table
from ..surfaces.grid import SurfaceGrid
from .table import Table

_MOST_ROWS = 8


@singledispatch
def summary(result: object) -> Table:
    """A few lines, however large the result."""
    raise TypeError(type(result))


def in_full(result: object) -> Table:
    """The summary, and what is too long for one."""
    return _fixtures(result) if isinstance(result, League) else summary(result)


@summary.register
def _scoreboard(race: Race) -> Table:
    rows = [
        (run.label, float(run.loss[-1]), run.reached_at, run.settled_at, run.message)
        for run in race.runs
    ]
    return Table(("Optimizer", "Final loss", "Reached at", "Settled at", "Verdict"), rows)


@summary.register
def _remedies(advice: Advice) -> Table:
    return Table((), [(label.text, say.text) for label, say in advice_table(advice).rows])


def _span(values: np.ndarray) -> str:
    finite = values[np.isfinite(values)]
    return f"{finite.min():.5g} to {finite.max():.5g}" if finite.size else "none"


@summary.register
def _flat_points(grid: SurfaceGrid) -> Table:
    points = sorted(grid.critical_points, key=lambda point: point.loss)
    rows = [(point.kind, point.x, point.y, point.loss) for point in points[:_MOST_ROWS]]
    across, up = grid.weights
    notes = [
        f"A surface on {len(grid.x)} × {len(grid.y)} points: {across} {_span(grid.x)}, "
        f"{up} {_span(grid.y)}, loss {_span(grid.z)}."
    ]
    if len(points) > len(rows):
        notes.append(f"These are the lowest of {len(points)} flat points.")
    return Table(("Flat point", across, up, "Loss") if rows else (), rows, notes)


@summary.register
def _ranges(sweep: Sweep) -> Table:
    def described(field: str) -> str:
        cells = sweep[field]
        if field == "outcome":
            return ", ".join(
                f"{count:,} {name}" for name, count in Counter(cells.flat).most_common()
            )
        lacking = int((~np.isfinite(cells)).sum())
        return _span(cells) + f", none in {lacking:,}" * (0 < lacking < cells.size)

    axes = " by ".join(
        f"{axis.spec.over} ({axis.values[0]:.5g} to {axis.values[-1]:.5g}, "
        f"{len(axis.values):,} in all)"
        for axis in sweep.axes
    )
    note = f"A map of {sweep.scenario.optimizers[0].label} over {axes}."
    return Table(("Field", "Cells"), [(name, described(name)) for name in sweep.arrays], [note])


def _settings(best: BestSetting) -> tuple[str, str | None]:
    return exactly(best.lr), ", ".join(written(best.params)) or None


@summary.register
def _best_settings(tuning: Tuning) -> Table:
    rows = [(e.label, *_settings(e), e.final_loss, e.message) for e in tuning.evidence]
    return Table(("Optimizer", "Rate", "Also tuned", "Final loss", "Result"), rows)


def _rank(mean: float | None) -> str | None:
    return None if mean is None else f"{mean:.2f}"


@summary.register
def _standings(league: League) -> Table:
    ranked = sorted(league.standings, key=lambda each: each.mean_rank or 0)
    count = len(league.fixtures)
    rows = [(e.label, _rank(e.mean_rank), e.wins, f"{e.settled} of {count}") for e in ranked]
    return Table(("Optimizer", "Mean rank", "Wins", "Surfaces settled"), rows)


def _fixtures(league: League) -> Table:
    rows: list[tuple[object, ...]] = [
        (
            "" if at else fixture.title,
            league.standings[at].label,
            fixture.ranks and fixture.ranks[at],
            *_settings(e),
            e.settled_at,
            e.nearby.settled_at,
            e.final_loss,
            "diverges" if e.diverges else "partly luck" * e.lucky,
        )
        for fixture in league.fixtures
        for at, e in enumerate(fixture.results)
    ]
    rows += [
        ("" if at else "Mean rank", each.label, _rank(each.mean_rank), *[""] * 6)
        for at, each in enumerate(league.standings)
    ]
    results = ("Settles at", "Nearby by", "Final loss", "")
    notes = [league.terms, *(f"{each.label}. {each.terms}" for each in league.standings)]
    return Table(("Surface", "Optimizer", "Rank", "Rate", "Also tuned", *results), rows, notes)


@summary.register
def _spreads(ensemble: Ensemble) -> Table:
    rows = [(e.label, e.low[-1], e.median[-1], e.high[-1], e.ended_early) for e in ensemble.runs]
    return Table(("Optimizer", "10%", "Median", "90%", "Ended early"), rows)


@summary.register
def _averages(lab: Averages) -> Table:
    rows = [(e.beta, e.window, e.average[-1], e.error, e.window_error) for e in lab.averages]
    note = f"Averages of {len(lab.values):,} {'synthetic ' * lab.synthetic}values."
    return Table(("Beta", "Window", "Last average", "Error", "Window's error"), rows, [note])


@summary.register
def _shares(lab: Saddles) -> Table:
    rows = list(zip(lab.dimensions.tolist(), lab.share_of_minima.tolist(), strict=True))
    rows = rows[:_MOST_ROWS] + rows[_MOST_ROWS:][-1:]
    note = f"Of {lab.samples:,} random flat points in each."
    return Table(("Dimensions", "Share of minima"), rows, [note])
