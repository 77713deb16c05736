"""What is drawn is what happened, before Plotly has arrived and after."""

import io
import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

STILL = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
SEGMENTS = """async ([domain, width, height, segments]) => {
    const root = document.querySelector("script[type=module]").src;
    const { Frame } = await import(new URL("../stage/frame.js", root));
    const frame = new Frame(domain, width, height);
    return segments.map(([from, to]) => frame.segment(from, to));
}"""
INK = """canvas => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const found = [];
    for (let at = 3; at < data.length; at += 4)
        if (data[at] > 128) found.push([(at >> 2) % width + 0.5, Math.floor(at / 4 / width) + 0.5]);
    return found;
}"""


def within(begin, end, half):
    """Liang and Barsky's clipping, in exact arithmetic."""
    begin, end = ([Fraction(value) for value in point] for point in (begin, end))
    first, last = Fraction(0), Fraction(1)
    for a, b, edge in zip(begin, end, map(Fraction, half), strict=True):
        if a == b:
            if abs(a) > edge:
                return None
            continue
        low, high = sorted([(-edge - a) / (b - a), (edge - a) / (b - a)])
        first, last = max(first, low), min(last, high)
    if first > last:
        return None
    return [
        [float(a + (b - a) * t) for a, b in zip(begin, end, strict=True)] for t in (first, last)
    ]


def test_a_segment_is_cut_exactly_however_far_its_ends_are(visit):
    dice = random.Random(0)

    def point():
        return [dice.uniform(-1, 1) * 10.0 ** dice.choice([0, 1, 5, 17, 150, 308]) for _ in "xy"]

    segments = [[point(), point()] for _ in range(400)]
    # Far ends on opposite sides, whose line passes through the view.
    segments += [[end, [-end[0], -end[1]]] for end in (point() for _ in range(200))]
    drawn = visit(**STILL).page.evaluate(SEGMENTS, [[[-4, 4], [-2, 2]], 800, 400, segments])
    cut = 0
    for segment, found in zip(segments, drawn, strict=True):
        exact = within(*segment, (4.12, 2.12))
        assert (found is None) == (exact is None), segment
        if exact:
            pixels = [[400 + 100 * x, 200 - 100 * y] for x, y in exact]
            np.testing.assert_allclose(found, pixels, atol=0.05, err_msg=str(segment))
            cut += 1
    assert cut > 250


@pytest.mark.parametrize(
    "scenario",
    [
        {"optimizers": [{"name": "gd", "lr": 0.5}]},
        {
            "surface": {"name": "bowl", "params": {"angle": 30}},
            "optimizers": [{"name": "gd", "lr": 0.1}],
        },
        {"surface": "rosenbrock", "optimizers": [{"name": "momentum", "lr": 0.3}]},
    ],
)
def test_a_diverging_run_is_drawn_only_where_it_went(visit, post, scenario):
    screen = visit(scenario, **STILL)
    (run,) = post("trajectories", scenario)["runs"]
    assert run["outcome"] == "diverged"
    (left, right), (bottom, top) = screen.ranges()[0]
    canvas = screen.page.locator(".trails")
    scale = canvas.bounding_box()["width"] / (right - left)
    centre = [Fraction(left + right) / 2, Fraction(bottom + top) / 2]
    half = np.array([right - left, top - bottom]) / 2
    points = [
        [Fraction(x) - centre[0], Fraction(y) - centre[1]]
        for x, y in zip(run["x"], run["y"], strict=True)
    ]
    pieces = filter(None, (within(a, b, half * 1.02) for a, b in pairwise(points)))
    ends = (np.array(list(pieces)) * [1, -1] + half) * scale @ [1, 1j]
    ink = np.array(canvas.evaluate(INK)) @ [1, 1j]
    begin, along = ends[:, 0], np.diff(ends)[:, 0]
    share = np.clip(((ink[:, None] - begin) / along).real, 0, 1)
    assert np.abs(ink[:, None] - begin - share * along).min(1).max() < 3.5
    assert np.abs(ink[:, None] - (begin + along / 2)).min(0).max() < 3
    final = screen.page.locator(".standing td").nth(2).inner_text()
    assert float(final) == pytest.approx(run["loss"][-1], rel=0.005)
    expect(screen.page.locator(".readout")).to_have_text(f"loss {final}")


def test_against_epochs_the_crown_goes_to_the_run_that_needs_least_data(visit, post):
    scenario = {
        "surface": {"name": "linear_regression", "params": {"scatter": 0}},
        "optimizers": [
            {"name": "gd", "lr": 0.4},
            {"name": "gd", "lr": 0.1, "batch_size": 10},
        ],
    }
    full, small = (run["settled_at"] for run in post("trajectories", scenario)["runs"])
    assert small / 20 < full < small
    screen = visit(scenario, **STILL)
    crowned = screen.page.locator(".standing", has=screen.page.locator(".best"))
    expect(crowned).to_contain_text("all rows")
    screen.field("Chart against").select_option("epochs")
    expect(crowned).to_contain_text("batch 10")
    assert float(crowned.locator(".best").inner_text()) == pytest.approx(small / 20)
    expect(screen.page.locator("#scoreboard thead")).to_contain_text("at epoch")


def test_basins_and_the_scene_say_whose_they_are(visit):
    view = {"mode": "overlay", "basins": True, "focus": 1}
    screen = visit({"surface": "himmelblau", "steps": 60}, view=view, **STILL)
    owner = screen.field("Optimizer whose basins are shown")
    expect(owner.locator("option:checked")).to_have_text("Momentum")
    with screen.page.expect_request("**/sweeps") as asked:
        owner.select_option(label="Adam")
    screen.until(lambda: screen.requests[-1].post_data_json["optimizers"][0]["name"] == "adam")
    assert len(asked.value.post_data_json["optimizers"]) == 1
    screen.click("3-D")
    names = screen.page.locator(".scene .legend .badge")
    expect(names).to_have_text(["GD", "Momentum", "RMSprop", "Adam"])


def holding_plotly(held):
    def hold(route):
        held.append(route)

    return lambda page: page.route("**/plotly.min.js", hold)


def test_the_opening_race_plays_and_answers_before_plotly_has_arrived(visit):
    held = []
    screen = visit(path="/?", before=holding_plotly(held))
    screen.until(lambda: held and screen.step() > 3)
    sizes = screen.page.evaluate("performance.getEntries().map(entry => entry.transferSize ?? 0)")
    assert 50_000 < sum(sizes) < 250_000
    expect(screen.page.locator(".sketch")).to_be_visible()
    expect(screen.page.locator("#loss")).to_contain_text("0.01")
    screen.type("Optimizer 1 rate", "0.5")
    expect(screen.page.locator(".standing").first).to_contain_text("Diverged")
    held[0].continue_()
    screen.ready()


@pytest.mark.parametrize("surface", ["bowl", "rosenbrock", {"formula": "sqrt(x + 2) + y^2"}])
def test_plotly_takes_over_with_no_jump(visit, surface):
    held = []
    screen = visit({"surface": surface}, path="/?", before=holding_plotly(held), **STILL)

    def look():
        shot = Image.open(io.BytesIO(screen.page.locator("#stage").screenshot())).convert("L")
        parts = screen.page.locator("#stage, .head, .tag, .handle, #loss .box, #scoreboard").all()
        return np.array(shot, float), [part.bounding_box() for part in parts]

    screen.until(lambda: held)
    expect(screen.page.locator(".sketch").first).to_be_visible()
    sketch, places = look()
    held[0].continue_()
    screen.until(lambda: screen.page.locator(".refined").count() == 4)
    final, final_places = look()
    assert final_places == places
    assert np.abs(final - sketch).mean() < 2
    assert np.quantile(np.abs(final - sketch), 0.99) < 25


def test_against_epochs_a_full_batch_waits_for_its_step_and_is_tuned_for_it(visit):
    batches = [{"name": "gd", "lr": 0.1, "batch_size": size} for size in (200, 20, 2)]
    scenario = {"surface": "linear_regression", "start": [-1.5, 2], "optimizers": batches}
    screen = visit(scenario, view={"mode": "overlay", "axis": "epochs", "step": 0}, **STILL)
    head = screen.page.locator(".head").first
    start = head.bounding_box()
    screen.seek(99)
    assert head.bounding_box() == start
    screen.seek(100)
    assert head.bounding_box() != start
    before = screen.losses()
    screen.click("Tune all")
    screen.until(lambda: screen.losses() != before)
    assert screen.losses()[0] < before[0] / 10
    expect(screen.page.locator("#evidence tbody tr").first).to_contain_text("epoch")
