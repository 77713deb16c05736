"""Replays, opened from a file with the network off."""

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.export.replay.page import notebook_frame, replay_html, replay_size
from descent_lab.pictures.view import View
from descent_lab.runs.plan import prepare
from descent_lab.scenario.inputs import ScenarioError
from descent_lab.scenario.job import Job
from descent_lab.scenario.models import Scenario
from playwright.sync_api import expect

from ..exported import AWKWARD_LABELS

SIZE = {"viewport": {"width": 960, "height": 600}}
# What can be seen of a race, read in the same way from the page and from a replay.
SEEN = """() => {
    const texts = (selector) => [...document.querySelectorAll(selector)].map(e => e.textContent);
    const colours = [...document.querySelectorAll("#scoreboard .marker")];
    return {
        scoreboard: texts("#scoreboard .standing > *, #scoreboard .explanation"),
        colours: colours.map(e => getComputedStyle(e).backgroundColor),
        words: texts("#sentence .now, #step, figcaption"),
    };
}"""
# Puts the plots at one size, whatever lies beside them.
FIXED = "#stage { width: 700px; height: 300px }"
GROUND = """() => {
    const small = Object.assign(document.createElement("canvas"), { width: 700, height: 300 });
    const pen = small.getContext("2d");
    pen.drawImage(document.querySelector(".sketch"), 0, 0, 700, 300);
    // The blue of every 23rd pixel.
    return [...pen.getImageData(0, 0, 700, 300).data.filter((_, at) => at % 92 === 2)];
}"""


def request(scenario, view=None, sliders=()):
    return prepare(Scenario.read(scenario)), View.read(view or {}), sliders, Job()


@pytest.fixture
def opened(visit, tmp_path):
    def open_file(html, **options):
        (tmp_path / "race.html").write_text(html, "utf-8")
        return visit(path="/race.html", base=tmp_path.as_uri(), offline=True, **SIZE | options)

    return open_file


@pytest.fixture
def replay(opened):
    def open_replay(*asked, **options):
        screen = opened(replay_html(*request(*asked)), **options)
        screen.page.locator(".standing").first.wait_for()
        return screen

    return open_replay


def ticks(screen):
    return screen.page.locator(".panel").first.locator(".tick").all_inner_texts()


def number(text):
    return float(text.replace("−", "-"))


def assert_scores(screen, scenario):
    rows = [row.split("\t") for row in screen.page.locator(".standing").all_inner_texts()]
    for row, run in zip(rows, lab.run(scenario).runs, strict=True):
        reached, settled, loss, verdict = (cell.strip() for cell in row[1:])
        steps = ["no" if at is None else str(at) for at in (run.reached_at, run.settled_at)]
        assert [reached, settled, verdict] == [*steps, run.summary]
        assert number(loss) == float(f"{run.loss[-1]:.3g}")


@pytest.mark.parametrize(
    ("scenario", "view"),
    [
        ({}, {"step": 12}),
        ({"surface": "himmelblau"}, {"step": 30, "mode": "overlay", "window": [[-5, 1], [0, 4]]}),
        ({"optimizers": [{"name": "gd", "lr": 3, "color": 5}, "adam"]}, {"step": 3}),
        ({"noise": 1, "steps": 80}, {"step": 50, "seeds": True}),
        (
            {
                "surface": "linear_regression",
                "optimizers": [
                    {"name": "gd", "batch_size": 8},
                    {"name": "adam", "schedule": "cosine"},
                ],
            },
            {"step": 200, "axis": "epochs"},
        ),
    ],
    ids=["default", "zoomed", "diverging", "seeds", "epochs"],
)
def test_it_shows_what_the_page_shows(visit, replay, scenario, view):
    page, file = visit(scenario, "/embed", view, **SIZE), replay(scenario, view)
    for screen in (page, file):
        screen.page.add_style_tag(content=FIXED)
        expect(screen.page.locator("#scrubber")).to_have_value(str(view["step"]))
        if view.get("seeds"):
            expect(screen.page.locator("#loss")).to_contain_text("median of many seeds")
    file.until(lambda: file.page.evaluate(SEEN) == page.page.evaluate(SEEN))
    file.until(lambda: ticks(file) == ticks(page) != [])
    for at in range(page.page.locator(".head").count()):
        places = [each.page.locator(".head").nth(at) for each in (page, file)]
        there, here = (
            each.evaluate("e => [...new DOMMatrix(e.style.transform).toFloat64Array()]")
            for each in places
        )
        assert here == pytest.approx(there, abs=0.05)
    assert [each.url.rpartition("/")[2] for each in file.requests] == ["race.html"]


@pytest.mark.parametrize("surface", ["bowl", "himmelblau", "rosenbrock"])
def test_its_contours_are_the_pages_however_far_it_zooms(visit, replay, surface):
    view = {"mode": "overlay", "step": 0}
    file = replay({"surface": surface}, view)
    # Without Plotly the page keeps to its sketch. With a query, `visit` does not wait for more.
    page = visit(
        {"surface": surface},
        "/embed?",
        view,
        before=lambda page: page.route("**/plotly.min.js", lambda route: route.abort()),
        **SIZE,
    )
    page.page.locator(".standing").first.wait_for()

    def is_alike():
        there, here = (np.array(each.page.evaluate(GROUND)) for each in (page, file))
        return ticks(page) == ticks(file) and np.mean(np.abs(there - here) > 12) < 0.005

    for screen in (page, file):
        screen.page.add_style_tag(content=FIXED)
    file.until(is_alike)
    for button, times in (("Zoom in", 7), ("Reset the view", 1), ("Zoom out", 1)):
        for screen in (page, file):
            for _ in range(times):
                screen.click(button)
        file.until(is_alike)


@pytest.mark.parametrize("button", ["Zoom in", "Zoom out"])
def test_zoom_stops_where_the_recording_does(replay, button):
    screen = replay({}, {"step": 0})
    seen = []
    for _ in range(16):
        seen.append(ticks(screen))
        screen.click(button)
    assert seen[0] != seen[-2] == seen[-1]


def test_it_plays_scrubs_and_pans_and_offers_nothing_else(replay):
    screen = replay({"optimizers": [{"name": "gd", "lr": 3}, "adam"]})
    screen.until(lambda: screen.step() > 3)
    screen.seek(20)
    assert screen.step() == 20
    before, scores = screen.centre(".handle"), screen.page.evaluate(SEEN)
    screen.drag(before, 40, 20)
    assert screen.centre(".handle") == pytest.approx((before[0] + 40, before[1] + 20), abs=1)
    assert screen.page.evaluate(SEEN) == scores
    controls = screen.page.locator(":is(a, button, input, select):not(.link, :disabled):visible")
    assert controls.evaluate_all("all => all.map(e => e.id || e.textContent)") == [
        *("Overlay", "Side by side", "zoom-out", "zoom-in", "zoom-home"),
        *("play", "replay", "back", "forward", "scrubber", "speed"),
    ]
    assert screen.page.evaluate("document.documentElement.scrollHeight") == 600


def test_every_stop_of_a_slider_is_the_race_that_the_api_gives(replay):
    def scenario(lr):
        return {"steps": 80, "optimizers": ["gd", {"name": "momentum", "lr": lr}]}

    screen = replay(scenario(0.0314159), {}, ["run2.lr"])
    track, output = screen.field("Momentum rate"), screen.page.locator("output")
    expect(output).to_have_text("0.0314159")
    rates = []
    for at in range(int(track.get_attribute("max")) + 1):
        track.fill(str(at))
        rates.append(number(output.inner_text()))
        assert_scores(screen, scenario(rates[-1]))
    assert (len(rates), rates) == (21, sorted(set(rates)))


def test_two_sliders_skip_what_would_be_refused(replay):
    def scenario(warmup, length):
        schedule = {"name": "cosine", "params": {"warmup": warmup, "length": length}}
        return {"steps": 60, "optimizers": [{"name": "gd", "schedule": schedule}]}

    paths = [f"run1.schedule.params.{name}" for name in ("warmup", "length")]
    screen = replay(scenario(3, 30), {}, paths)
    tracks, pairs = screen.page.locator("#controls input").all(), set()
    for which in (0, 1, 0):
        for at in range(int(tracks[which].get_attribute("max")), -1, -1):
            tracks[which].fill(str(at))
            pair = tuple(map(number, screen.page.locator("output").all_inner_texts()))
            assert_scores(screen, scenario(*pair))
            pairs.add(pair)
    assert len(pairs) > 8


def test_a_surfaces_slider_moves_the_ground(replay):
    screen = replay({"steps": 40}, {"step": 5}, ["surface.params.angle"])
    before = screen.pixels(".sketch")
    screen.field("angle").press("ArrowRight")
    screen.until(lambda: screen.pixels(".sketch") != before)
    angle = number(screen.page.inner_text("output"))
    optimizers = [spec.model_dump() for spec in lab.run({"steps": 40}).scenario.optimizers]
    surface = {"name": "bowl", "params": {"angle": angle}}
    assert_scores(screen, {"steps": 40, "surface": surface, "optimizers": optimizers})
    assert screen.step() == 5


def test_it_opens_dark_with_basins_and_a_sharp_ground(replay):
    view = {"theme": "dark", "basins": True, "step": 0}
    screen = replay({"surface": "himmelblau", "steps": 100}, view, device_scale_factor=2)
    expect(screen.page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(screen.page.locator(".basins:visible")).to_have_count(4)
    sketch = screen.page.locator(".sketch").first
    assert sketch.evaluate("canvas => canvas.width / canvas.clientWidth") == 2


def test_it_opens_in_three_dimensions(replay):
    screen = replay({"steps": 20}, {"mode": "3d", "step": 20})
    expect(screen.page.locator(".scene .area:not(.waiting) .head")).to_have_count(4)
    screen.click("Overlay")
    expect(screen.page.locator(".refined")).to_have_count(1)


def test_labels_stay_text(replay):
    labels = [*AWKWARD_LABELS, "<!--<script>"]
    scenario = {"steps": 9, "optimizers": [{"name": "gd", "label": each} for each in labels]}
    screen = replay(scenario, {}, ["run1.lr"])
    assert screen.page.locator(".standing th").all_text_contents() == labels
    assert screen.page.locator("main a").count() == 0


def test_two_in_one_page_do_not_disturb_each_other(opened):
    frames = [notebook_frame(*request({"steps": n}, {"step": 4})[:2], Job()) for n in (30, 50)]
    screen = opened("<!doctype html>" + "".join(frames))
    first, second = (screen.page.frame_locator("iframe").nth(at) for at in (0, 1))
    expect(second.locator("#step")).to_have_text("4 / 50")
    first.locator("#forward").click()
    expect(first.locator("#step")).to_have_text("5 / 30")
    expect(second.locator("#step")).to_have_text("4 / 50")


@pytest.mark.parametrize(
    ("sliders", "most"),
    [([], 200_000), (["run2.lr"], 300_000), (["run2.params.beta", "surface.params.angle"], 2e6)],
)
def test_it_is_small_and_its_size_is_known_beforehand(sliders, most):
    size = len(replay_html(*request({}, {}, sliders)).encode())
    assert size < most
    assert replay_size(*request({}, {}, sliders)) == pytest.approx(size, rel=0.25)


@pytest.mark.parametrize(
    ("scenario", "sliders", "words"),
    [
        ({}, ["run9.lr"], "'run9.lr' is not a number .* Choose from: run1.lr, "),
        ({}, ["noise", "noise"], "given twice"),
        ({}, ["noise", "run1.lr", "run2.lr"], "at most two"),
        ({"steps": 50_000, "noise": 1}, ["noise"], "the limit is 20 MB"),
    ],
)
def test_a_replay_that_cannot_be_made_is_refused(scenario, sliders, words):
    with pytest.raises(ScenarioError, match=words):
        replay_html(*request(scenario, {}, sliders))
