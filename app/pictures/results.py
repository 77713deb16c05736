"""The panel for each result that is not a race."""

from ..experiments.ensemble import Ensemble
from ..experiments.league import League
from ..experiments.race import Race
from ..experiments.remedies import Advice
from ..experiments.sweep import Sweep
from ..experiments.tuning import Tuning
from ..labs.averages import Averages
from ..labs.saddles import Saddles
from ..runs.plan import prepare
from ..scenario.models import Scenario
from .lab_panels import averages_panel, saddles_panel
from .parts import Cell, Panel, Table
from .race_panels import ensemble_panel
from .shown import Shown
from .sweep_charts import curve_chart, map_chart
from .tuning_panels import standings_panel, tuning_panel
from .view import View

Described = Sweep | Tuning | League | Ensemble | Averages | Saddles | Advice


def unraced(scenario: Scenario, view: View) -> Shown:
    """A scenario's names, colours, units and clock, without running it."""
    return Shown(Race(prepare(scenario), []), view)


def _sweep_panel(race: Race, found: Sweep) -> Panel:
    chart = map_chart if len(found.axes) == 2 else curve_chart
    note = f"{' × '.join(str(len(axis.values)) for axis in found.axes)} runs"
    return Panel(
        f"Sweep of {race.plan.optimizers[0].label}",
        f"{note} of {found.scenario.steps:,} steps.",
        [chart(race, found, field) for field in found.arrays],
    )


def advice_table(advice: Advice) -> Table:
    otherwise = ("Needs no remedy.", "No single change that was tried does better.")
    rows = [
        [Cell(label), Cell(remedy.say) if remedy else Cell(otherwise[needed], ink="soft")]
        for label, remedy, needed in zip(advice.labels, advice, advice.needed, strict=True)
    ]
    return Table([Cell("Optimizer"), Cell("Remedy")], rows)


def panel_for(result: Described, view: View) -> Panel:
    match result:
        case Sweep():
            panel = _sweep_panel(unraced(result.scenario, view).race, result)
        case Tuning():
            panel = tuning_panel(unraced(result.scenario, view), result)
        case Ensemble():
            panel = ensemble_panel(unraced(result.scenario, view), result)
        case League():
            panel = standings_panel(result)
        case Averages():
            panel = averages_panel(result)
        case Saddles():
            panel = saddles_panel(result)
        case Advice():
            panel = Panel("Remedies", "", [advice_table(result)])
    return panel
