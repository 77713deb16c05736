"""A race's figure, drawn but not saved, so that a test can read its artists."""

from contextlib import contextmanager

from descent_lab.export.figures.files import draw_race
from descent_lab.export.figures.paper import PAPERS, blank
from descent_lab.pictures.panels import panel_of
from descent_lab.pictures.shown import shown
from descent_lab.pictures.view import View
from descent_lab.runs.plan import prepare
from descent_lab.scenario.job import Job
from descent_lab.scenario.models import Scenario


def showing(scenario, **view):
    return shown(prepare(Scenario.read(scenario)), View.read(view), Job())


@contextmanager
def drawn(scenario, **view):
    seen = showing(scenario, **view)
    panel = None if seen.view.part == "surface" else panel_of(seen, Job())
    paper = PAPERS[seen.view.size]
    with blank(paper, seen.view.theme, paper.gif_dpi) as sheet:
        draw_race(sheet, seen, panel, [seen.now], Job())(seen.now)
        sheet.figure.canvas.draw()
        yield sheet.figure


def artist(figure, name):
    (found,) = figure.findobj(lambda each: each.get_gid() == name)
    return found
