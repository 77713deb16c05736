"""The panel that a view shows below the surface."""

from ..scenario.job import Job
from .data_panel import data_panel
from .map_panel import map_panel
from .parts import Panel
from .race_panels import race_panel, rates_panel
from .shown import Shown
from .step_panel import step_panel
from .tuning_panels import league_panel, tune_panel

__all__ = ["Panel", "panel_of"]

_PANELS = {
    "race": race_panel,
    "step": step_panel,
    "rates": rates_panel,
    "data": data_panel,
    "tune": tune_panel,
    "map": map_panel,
    "league": league_panel,
}


def panel_of(shown: Shown, job: Job) -> Panel:
    return _PANELS[shown.view.panel](shown, job)
