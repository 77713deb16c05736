"""The panel that a view shows below the surface."""

from ..scenario.job import Job
from .parts import Panel
from .race_panels import race_panel, rates_panel
from .shown import Shown

__all__ = ["Panel", "panel_of"]

_PANELS = {"race": race_panel, "rates": rates_panel}


def panel_of(shown: Shown, job: Job) -> Panel:
    return _PANELS[shown.view.panel](shown, job)
