"""The panel for each result that is not a race."""

from collections.abc import Collection

from ..experiments.ensemble import Ensemble
from ..experiments.ladders import exactly, written
from ..experiments.league import League
from ..experiments.race import Race
from ..experiments.remedies import Advice
from ..experiments.sweep import Sweep, SweepRequest, sweep
from ..experiments.tuning import Tuning
from ..labs.averages import Averages
from ..labs.saddles import Saddles
from ..runs.plan import Plan, prepare
from ..scenario.job import Job
from ..scenario.models import Scenario
from .captions import surface_title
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


def _placed(panel: Panel, plan: Plan, swept: Collection[str] = ()) -> Panel:
    """With its surface and its noise, which a race's figure has in its own header."""
    surface, settings = surface_title(plan), plan.surface.choice.settings
    for words in written({name: settings[name] for name in settings if f"surface.{name}" in swept}):
        surface = surface.replace(f", {words}", "")
    noise = f" Noise {exactly(plan.given.noise)}." * bool(plan.given.noise)
    return Panel(f"{panel.title} on {surface}", (panel.note + noise).strip(), panel.parts)


def _with_outcomes(found: Sweep, job: Job) -> Sweep:
    """No other field tells which runs diverged, so without it they are run again."""
    if "outcome" in found.arrays:
        return found
    asked = {"axes": [axis.spec for axis in found.axes], "fields": ["outcome"]}
    outcomes = sweep(SweepRequest.read(dict(found.scenario) | asked), job).arrays
    return Sweep(found.scenario, found.axes, found.arrays | outcomes, found.minima)


def _sweep_panel(shown: Shown, found: Sweep, job: Job) -> Panel:
    chart, judged = map_chart if len(found.axes) == 2 else curve_chart, _with_outcomes(found, job)
    note = f"{' × '.join(str(len(axis.values)) for axis in found.axes)} runs"
    panel = Panel(
        f"Sweep of {shown.plan.optimizers[0].label}",
        f"{note} of {found.scenario.steps:,} steps.",
        [chart(shown.race, judged, field) for field in found.arrays],
    )
    return _placed(panel, shown.plan, [axis.input for axis in found.axes])


def advice_table(advice: Advice) -> Table:
    otherwise = ("Needs no remedy.", "No single change that was tried does better.")
    rows = [
        [Cell(label), Cell(remedy.say) if remedy else Cell(otherwise[needed], ink="soft")]
        for label, remedy, needed in zip(advice.labels, advice, advice.needed, strict=True)
    ]
    return Table([Cell("Optimizer"), Cell("Remedy")], rows)


def panel_for(result: Described, view: View, job: Job) -> Panel:
    match result:
        case Sweep():
            panel = _sweep_panel(unraced(result.scenario, view), result, job)
        case Tuning():
            shown = unraced(result.scenario, view)
            panel = _placed(tuning_panel(shown, result), shown.plan)
        case Ensemble():
            shown = unraced(result.scenario, view)
            panel = _placed(ensemble_panel(shown, result), shown.plan)
        case League():
            panel = standings_panel(result)
        case Averages():
            panel = averages_panel(result)
        case Saddles():
            panel = saddles_panel(result)
        case Advice():
            panel = _placed(Panel("Remedies", "", [advice_table(result)]), prepare(result.scenario))
    return panel
