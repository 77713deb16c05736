"""Panels: their descriptions against the results, and what is drawn against the descriptions."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import descent_lab as dl
import numpy as np
import pytest
from descent_lab.export.figures.panel import draw_panel, height_wanted
from descent_lab.export.figures.paper import PAPERS, blank
from descent_lab.export.figures.sheet import Box
from descent_lab.pictures import style
from descent_lab.pictures.numbers import brief, even_ticks, in_full, log_ticks, typical_decades
from descent_lab.pictures.panels import panel_of
from descent_lab.pictures.parts import Band, Cells, Dots, Level, Line
from descent_lab.pictures.results import panel_for
from descent_lab.pictures.tuning_panels import league_table
from descent_lab.pictures.view import View
from descent_lab.scenario.job import Job
from matplotlib.text import Text

from .figures import showing

BATCHES = {"surface": "linear_regression", "batch_size": 8, "optimizers": ["gd", "adam"]}
CROWD = {
    "optimizers": [
        {"name": name, "label": f"${at} <b>_{'long name ' * 7}{at}", "lr": 10.0 ** (at - 6)}
        for at, name in enumerate(["gd", "adam", "momentum"] * 4)
    ]
}
RATES = {"over": "lr", "from": 0.001, "to": 5, "scale": "log", "count": 12}
STARTS = [{"over": f"start.{name}", "from": -5, "to": 5, "count": 9} for name in "xy"]
FIELDS = ["final_x", "final_y", "final_loss", "reached_at", "settled_at", "outcome", "basin"]


def described(scenario, **view):
    seen = showing(scenario, **view)
    return seen, panel_of(seen, Job())


def marks(chart, kind):
    return [mark for mark in chart.marks if isinstance(mark, kind)]


def column(table, index):
    return [row[index].text for row in table.rows]


@contextmanager
def drawn(panel, seen=None, size="page", theme="light"):
    """The figure, whose box leaves a margin of one inch, and its mover."""
    paper = PAPERS[size]
    with blank(paper, theme, 100) as sheet:
        height = 2.3 if size == "slide" else height_wanted(sheet, panel, paper.width)
        sheet.figure.set_size_inches(paper.width + 2, height + 2)
        yield sheet.figure, draw_panel(sheet, Box(1, 1, paper.width, height), panel, seen, True)


def texts(figure):
    return [each for each in figure.findobj(Text) if each.get_text() and each.get_visible()]


def assert_fits(panel, seen, size):
    with drawn(panel, seen, size) as (figure, _):
        figure.canvas.draw()
        pixels = np.array(figure.canvas.buffer_rgba())
    inked = (pixels != pixels[0, 0]).any(axis=2)
    assert inked.any()
    inked[98:-98, 98:-98] = False
    assert not inked.any()


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [
        (0.0, 3, "0"),
        (-0.0, 3, "0"),
        (1234.5, 3, "1230"),
        (0.125, 2, "0.13"),
        (-0.00012345, 3, "−1.23e−4"),
        (99999.0, 3, "100000"),
        (1e5, 3, "1e5"),
        (7.049e307, 3, "7.05e307"),
        (float("nan"), 3, "–"),
        (None, 3, "–"),
    ],
)
def test_numbers_are_written_as_on_the_page(value, digits, text):
    assert brief(value, digits) == text


def test_settings_keep_every_digit():
    assert [in_full(each) for each in (0.1 + 0.2, 2.0, 1.5e-8)] == [str(0.1 + 0.2), "2", "1.5e-8"]


def test_ticks_are_round_and_distinct_on_any_range():
    assert [text for _, text in even_ticks((0, 300), 3)] == ["0", "100", "200", "300"]
    assert [text for _, text in log_ticks((-6, 2.2), 3)] == ["1e−6", "0.001", "1"]
    for span in ((1e9, 1e9 + 0.01), (-1.7e308, 1.7e308), (5, -5)):
        written = [text for _, text in even_ticks(span, 5)]
        assert len(set(written)) == len(written) > 1


def test_the_race_panel_has_each_loss_above_the_minimum_and_the_scoreboard():
    seen, panel = described(
        {"surface": "styblinski_tang", "optimizers": ["gd", {"name": "adam", "color": 7}]}
    )
    (chart, table), race = panel.parts, seen.race
    assert (chart.y.title, chart.y.log, chart.x.range) == ("loss − minimum", True, (0, seen.last))
    assert marks(chart, Level)[0].y == race.plan.target - race.floor
    for line, run in zip(marks(chart, Line), race.runs, strict=True):
        np.testing.assert_array_equal(line.y, run.loss - race.floor)
    assert (
        [line.color for line in marks(chart, Line)]
        == [row[0].badge for row in table.rows]
        == [0, 7]
    )
    assert column(table, 4) == [run.summary for run in race.runs]


def test_the_first_to_settle_is_marked():
    seen, panel = described({})
    times = [run.settled_at for run in seen.race.runs]
    assert column(panel.parts[1], 2) == ["no" if time is None else str(time) for time in times]
    assert [row[2].best for row in panel.parts[1].rows] == [
        time == min(filter(None, times)) for time in times
    ]


def test_many_seeds_give_medians_in_bands():
    chart = described({"noise": 1}, seeds=True)[1].parts[0]
    found = dl.ensemble(noise=1)
    for own in (chart, panel_for(found, View(), Job()).parts[0]):
        for line, band, spread in zip(marks(own, Line), marks(own, Band), found.runs, strict=True):
            np.testing.assert_allclose(
                [band.low, line.y, band.high], [spread.low, spread.median, spread.high]
            )
    assert not marks(described({}, seeds=True)[1].parts[0], Band)


def test_against_epochs_time_is_counted_in_epochs():
    seen, panel = described(BATCHES | {"steps": 100}, axis="epochs")
    chart = panel.parts[0]
    assert chart.x.title == "epochs"
    assert chart.x.range[1] == marks(chart, Line)[0].x[-1] == 100 * 8 / seen.plan.surface.rows


def test_a_rate_of_zero_needs_a_linear_scale():
    scheduled = {"name": "gd", "schedule": "exponential"}
    seen, panel = described({"optimizers": [scheduled]}, panel="rates")
    np.testing.assert_array_equal(panel.parts[0].marks[0].y, seen.race.runs[0].rate)
    assert panel.parts[0].y.log
    assert not described({"optimizers": [{"name": "gd", "lr": 0}]}, panel="rates")[1].parts[0].y.log


def test_the_step_panel_is_of_the_views_step():
    scenario = {"optimizers": ["gd", {"rule": "v = 0.9*v + (g)  # the velocity\nw = w - lr*v"}]}
    seen, panel = described(scenario, panel="step", focus=1, step=5, quantity="state v")
    (chart, table), run = panel.parts, dl.run(scenario, details=True).runs[1]
    np.testing.assert_array_equal(chart.marks[1].y, run.details.state["v"].y)
    assert column(table, 0) == ["v ← 0.9⋅v + g", "w ← w − lr⋅v"]
    assert table.headings[1].text == "Step t = 6, along x"
    assert chart.cursor(seen.now) == 5


def test_the_data_panel_has_the_fits_and_the_batch_that_the_next_step_uses():
    seen, panel = described(BATCHES, panel="data")
    gd = seen.race.runs[0]
    for clock in (3, 290, 0):
        rings, fit, _ = panel.parts[0].live(clock)
        np.testing.assert_allclose(fit.y, gd.x[clock] * fit.x + gd.y[clock])
        slope = np.mean(gd.x[clock] * rings.x + gd.y[clock] - rings.y)
        assert gd.y[clock + 1] == pytest.approx(gd.y[clock] - seen.plan.optimizers[0].lr * slope)


def test_the_tune_panel_uses_the_views_terms():
    terms = {"criterion": "final_loss", "budget": 64, "betas": True}
    chart, table = described({"optimizers": ["momentum"]}, panel="tune", **terms)[1].parts
    (best,) = dl.tune(optimizers=["momentum"], **terms).evidence
    np.testing.assert_array_equal(chart.marks[0].x, best.curve.lr)
    assert chart.marks[1].x == [best.lr]
    assert column(table, 1) == [f"{best.lr}, beta\u00a0{in_full(best.params['beta'])}"]


def test_the_league_marks_its_winners():
    found = dl.league(optimizers=["gd", "adam"], surfaces=["bowl", "pure_saddle"], budget=32)
    *_, bowl, saddle = panel_for(found, View(), Job()).parts[0].rows
    assert [cell.best for cell in bowl[1:]] == [rank == 1 for rank in found.fixtures[0].ranks]
    assert bowl[1].text == f"{found.fixtures[0].results[0].settled_at:g} steps"
    assert saddle[1].text == "not ranked"


def test_the_map_is_the_sweep_with_a_ring_at_the_races_settings():
    axes = [{"over": "params.beta", "from": 0, "to": 0.9}, {"over": "lr", "from": 0.01, "to": 3}]
    seen, panel = described({"optimizers": ["gd", "momentum"]}, panel="map", focus=1, mapAxes=axes)
    (chart,) = panel.parts
    fine = [axis | {"count": 128, "rounded": True} for axis in axes]
    found = dl.sweep(optimizers=["momentum"], axes=fine)
    steps, *_, failed = marks(chart, Cells)
    np.testing.assert_allclose(steps.shares, steps.key.shares(found["settled_at"]))
    np.testing.assert_array_equal(failed.shares == 1, found["outcome"] == "diverged")
    assert (chart.marks[-1].x, chart.marks[-1].y) == ([0.9], [seen.plan.optimizers[1].lr])
    # Plain descent has no beta.
    other = described({"optimizers": ["gd"]}, panel="map", mapAxes=axes)[1].parts[0]
    assert (other.x.title, other.y.title) == ("learning rate", "start x")


def test_each_basin_of_a_sweep_is_named_by_its_minimum():
    found = dl.sweep(surface="himmelblau", axes=STARTS, fields=["basin"])
    patches = {
        each.label: each.shares == 1 for each in panel_for(found, View(), Job()).parts[0].marks
    }
    at = next(at for at, point in enumerate(found.minima) if round(point.x) == 3)
    np.testing.assert_array_equal(patches["(3, 2)"], found["basin"] == at)
    assert (sum(patches.values()) == 1).all()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_lines_are_drawn_where_they_are_described_and_the_future_is_dimmed(theme):
    seen, panel = described({}, step=75)
    chart = panel.parts[0]
    with drawn(panel, seen, theme=theme) as (figure, move):
        lines = {line.get_label(): line for line in figure.axes[0].lines}
        low, high = chart.y.range
        for color, run in enumerate(seen.race.runs):
            assert lines[run.label].get_color() == style.COLORS[theme][color]
            heights = 10 ** (low + (high - low) * lines[run.label].get_ydata())
            np.testing.assert_allclose(heights, run.loss - seen.race.floor)
        (veil,) = figure.axes[0].patches
        assert veil.get_x() == 75 / seen.last
        assert veil in move(seen.last)
        assert not veil.get_visible()


def test_a_long_line_is_thinned_but_keeps_its_peaks():
    seen, panel = described({"optimizers": ["adam"], "noise": 1, "steps": 100_000})
    chart = panel.parts[0]
    with drawn(panel, seen) as (figure, _):
        (heights,) = (
            line.get_ydata() for line in figure.axes[0].lines if line.get_label() == "Adam"
        )
    shares = chart.y.shares(marks(chart, Line)[0].y)
    assert len(heights) < 3000
    assert (heights.min(), heights.max()) == (shares.min(), shares.max())


def test_labels_that_begin_alike_stay_apart_when_they_are_shortened():
    labels = [f"{'the same words ' * 5}{at}" for at in range(3)]
    seen, panel = described({"optimizers": [{"name": "gd", "label": each} for each in labels]})
    with drawn(panel, seen, "column") as (figure, _):
        short = {each.get_text() for each in texts(figure) if "…" in each.get_text()}
    assert {each[-1] for each in short} == set("012")


def pictured(result):
    return panel_for(result, View(), Job())


@pytest.mark.parametrize("field", ["final_loss", "final_y", "settled_at"])
def test_diverged_runs_are_marked_and_off_the_scale_without_their_outcomes(field):
    for axes in ([RATES], [RATES, STARTS[0]]):
        found, judged = (dl.sweep(axes=axes, fields=[field, *more]) for more in ([], ["outcome"]))
        (chart,), failed = pictured(found).parts, judged["outcome"] == "diverged"
        (mark,) = (each for each in chart.marks if each.label == "diverges")
        assert list(found.arrays) == [field]
        if isinstance(mark, Dots):
            np.testing.assert_array_equal(mark.x, found.axes[0].values[failed])
            assert max(map(abs, chart.y.range)) < 20
            assert (chart.y.shares(mark.y) < 1).all()
        else:
            np.testing.assert_array_equal(mark.shares == 1, failed)
            assert max(map(abs, chart.marks[0].key.range)) < 20


def test_a_floor_says_that_lower_values_are_drawn_at_it():
    rates = RATES | {"count": 40}
    curve = pictured(dl.sweep(axes=[rates])).parts[0]
    key = pictured(dl.sweep(axes=[rates, STARTS[0]])).parts[0].marks[0].key
    tuned = pictured(dl.tune(criterion="final_loss", budget=64)).parts[0]
    for count in (2, 6, 20):
        assert curve.y.marked(count)[0] == key.marked(count)[0] == (1e-12, "≤ 1e−12")
        value, text = tuned.y.marked(count)[0]
        assert (value, text[0]) == (np.nanmin([*tuned.marks[0].y, *tuned.marks[2].y]), "≤")
    assert pictured(dl.sweep(axes=[rates], steps=5)).parts[0].y.floor is None


SPIKY = {
    "surface": {"formula": "J(w, b) = (w + b - 3)^2 + (2w + b - 5)^2 - 4"},
    "optimizers": [{"rule": "m=beta*m+g\nw=w-lr*sign(m)", "lr": 0.02, "params": {"beta": 0.5}}],
}


def test_spikes_do_not_push_a_steps_usual_values_off_the_chart():
    chart = described(SPIKY, panel="step")[1].parts[0]
    for line in chart.marks:
        assert np.mean(abs(chart.y.shares(line.y) - 0.5) <= 0.5) > 0.8
    assert chart.y.range[1] - chart.y.range[0] <= 8


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_page_fits_the_same_decades():
    spiky = [line.y for line in described(SPIKY, panel="step")[1].parts[0].marks]
    descent = np.maximum(0.1 ** np.arange(300.0), 1e-16)
    cases = [
        spiky,
        [descent],
        [1 / descent, np.zeros(3)],
        [np.array([np.nan, 2, 300])],
        [np.zeros(0)],
    ]
    sent = [[[x if np.isfinite(x) else None for x in each] for each in case] for case in cases]
    source = (Path(__file__).parents[1] / "static/js/dock/decades.js").read_text()
    script = f"{source}console.log(JSON.stringify({json.dumps(sent)}.map(typicalDecades)))"
    command = ["node", "--input-type=module"]
    said = subprocess.run(command, input=script, text=True, capture_output=True, check=True).stdout
    assert json.loads(said) == [list(typical_decades(case)) for case in cases]
    assert typical_decades([descent]) == (-17, 1)


@pytest.mark.parametrize("size", ["page", "column"])
def test_a_wide_table_is_split_into_blocks_that_can_be_read(size):
    optimizers = [{"name": "momentum", "label": f"Run {at}"} for at in range(12)]
    panel = pictured(dl.league(optimizers=optimizers, surfaces=["bowl"], budget=16))
    with drawn(panel, size=size) as (figure, _):
        written = [each.get_text() for each in texts(figure)]
        assert min(each.get_fontsize() for each in texts(figure)) >= 5
    assert [each for each in written if each.startswith("Run")] == [f"Run {at}" for at in range(12)]
    assert written.count("Surface") == written.count("Wins") > 1


def test_a_leagues_rows_are_told_apart():
    def league(*surfaces):
        return dl.league(optimizers=["gd"], surfaces=surfaces, budget=16)

    bowls = [{"name": "bowl", "params": {"condition": each}} for each in (5, 50, 50)]
    typed = [{"formula": f"x^2 + {each}y^2"} for each in (2, 3)]
    assert column(league_table(league(*typed, *bowls)), 0)[3:5] == ["x^2 + 2y^2", "x^2 + 3y^2"]
    assert len(set(column(league_table(league(*bowls)), 0)[3:])) == 3
    lone = league(typed[0], bowls[0])
    assert column(league_table(lone), 0)[3:] == ["Your surface", "Elongated bowl"]
    assert column(pictured(lone).parts[0], 0)[3] == "x^2 + 2y^2"


def test_where_nothing_settles_the_tuner_charts_the_final_loss():
    panel = pictured(dl.tune(steps=1, surface="rosenbrock", budget=16))
    assert panel.parts[0].y.title == "final loss"
    assert all(np.isfinite(line.y).any() for line in marks(panel.parts[0], Line))
    assert "best dependable settings. Nothing settles" in panel.note


def test_the_tuner_says_who_has_no_curve():
    uphill = {"rule": "w = w + lr*g", "label": "Uphill"}
    panel = pictured(dl.tune(optimizers=["gd", uphill], budget=32))
    assert panel.note.endswith("No curve, since no rate settles: Uphill.")


def test_results_name_their_surface_and_their_noise():
    noisy = {"surface": "beale", "noise": 0.5, "optimizers": [{"name": "adam", "lr": 0.25}]}
    results = dl.sweep(noisy, axes=[RATES]), dl.tune(noisy, budget=16), dl.remedies(noisy)
    for panel in map(pictured, (*results, dl.ensemble(noisy))):
        assert " on Beale" in panel.title
        assert "Noise 0.5." in panel.note
    assert marks(panel.parts[0], Line)[0].label == "Adam, rate 0.25"
    conditions = {"over": "params.condition", "from": 2, "to": 9, "count": 3}
    assert "condition" in pictured(dl.sweep(axes=[RATES])).title
    assert "condition" not in pictured(dl.sweep(axes=[conditions], fields=["final_loss"])).title


def test_a_map_where_nothing_settles_explains_its_greys_and_has_no_colour_bar():
    cells = marks(described({"steps": 1, "surface": "rosenbrock"}, panel="map")[1].parts[0], Cells)
    assert not any(each.key for each in cells)
    assert cells[1].label == "does not settle (fainter ends lower)"


def test_each_runs_marker_is_on_its_curve_at_places_of_its_own():
    seen, panel = described({"optimizers": [{"name": "gd", "lr": 0.01}] * 3})
    with drawn(panel, seen) as (figure, _):
        lines = figure.axes[0].lines
    badges = [line for line in lines if line.get_linestyle() == "None"]
    curve = next(line for line in lines if line.get_label() == seen.race.runs[0].label)
    assert [each.get_marker() for each in badges] == ["o", "s", "D"]
    points = {tuple(point) for each in badges for point in each.get_xydata()}
    assert len(points) == 9
    assert points <= set(map(tuple, curve.get_xydata()))


def test_stacked_charts_line_up():
    with drawn(pictured(dl.sweep(axes=[RATES])), size="column") as (figure, _):
        assert len({tuple(axes.get_position().intervalx) for axes in figure.axes}) == 1


def test_only_the_synthetic_series_is_counted_in_days():
    for lab, in_days in ((dl.averages(), True), (dl.averages(values=[1, 2, 3]), False)):
        series, weights = pictured(lab).parts
        words = series.x.title, series.marks[-1].label, weights.x.title
        assert ["day" in each for each in words] == [in_days] * 3


RACES = {
    "a crowd that diverges": (CROWD, {}),
    "rates": (CROWD, {"panel": "rates"}),
    "no minimum": (
        {"surface": {"formula": "x^3 + y"}, "optimizers": [{"name": "gd", "lr": 9}]},
        {},
    ),
    "a step that overflows": (CROWD, {"panel": "step", "focus": 11, "quantity": "state v"}),
    "no step": ({"surface": {"formula": "sqrt(x) + y^2"}, "start": [0, 1]}, {"panel": "step"}),
    "many rows": (
        {"surface": {"name": "sparse_features", "params": {"rows": 50_000}}, "batch_size": 9},
        {"panel": "data"},
    ),
    "wild fits": (CROWD | {"surface": "linear_regression"}, {"panel": "data"}),
    "nothing settles": (CROWD | {"steps": 2}, {"panel": "tune", "budget": 16}),
    "map": ({"steps": 2}, {"panel": "map"}),
}
RESULTS = {
    "curves": lambda: dl.sweep(axes=[RATES], fields=FIELDS),
    "maps": lambda: dl.sweep(surface="himmelblau", axes=STARTS, fields=FIELDS[-3:]),
    "one cell": lambda: dl.sweep(axes=[each | {"count": 1} for each in STARTS]),
    "all diverge": lambda: dl.sweep(axes=[RATES | {"from": 50, "to": 9}, STARTS[0]]),
    "league": lambda: dl.league(CROWD, surfaces=["bowl"], budget=16),
    "one value": lambda: dl.averages(values=[3]),
    "averages": dl.averages,
    "saddles": lambda: dl.saddles(dimension=100, samples=100),
    "advice": dl.remedies,
}


@pytest.mark.parametrize("name", RACES)
def test_a_races_panel_stays_in_its_box(name):
    scenario, view = RACES[name]
    seen, panel = described(scenario, **view)
    assert panel.moves == (seen.view.panel not in ("tune", "map"))
    for size in PAPERS:
        assert_fits(panel, seen, size)


@pytest.mark.parametrize("name", RESULTS)
def test_a_results_panel_stays_in_its_box(name):
    panel = panel_for(RESULTS[name](), View(), Job())
    assert not panel.moves
    for size in ("page", "column"):
        assert_fits(panel, None, size)


def test_the_page_gets_the_chart_that_a_file_draws(server):
    chart = described({}, panel="tune", budget=32)[1].parts[0]
    sent = server.client.post("/page/tune", json={"budget": 32}).json()["chart"]
    assert (sent["x"]["range"], sent["y"]["range"]) == ([*chart.x.range], [*chart.y.range])
    for mark, own in zip(sent["marks"], chart.marks, strict=True):
        assert (mark["color"], mark["hover"]) == (own.color, own.hover)
        np.testing.assert_array_equal(np.array(mark["y"], dtype=float), own.y)


@pytest.mark.parametrize("axes", [[RATES], [RATES | {"count": 129}, STARTS[0]]])
def test_the_pages_map_needs_two_short_axes(server, axes):
    reply = server.client.post("/page/map", json={"axes": axes})
    assert (reply.status_code, reply.json()["detail"][0]["field"]) == (422, "axes")
