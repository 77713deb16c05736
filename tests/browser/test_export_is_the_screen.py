"""Each view is saved from the Share dialog, and the file is held against the screen."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor

STILL = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
RACE = {
    "surface": {"formula": "(x^2 - 1)^2 + 0.3*x + y^2"},
    "start": [1.7, 1.1],
    "steps": 120,
    "optimizers": [
        {"name": "adam", "lr": 0.11, "color": 7, "label": "$a_1$ <b>"},
        {"name": "gd", "lr": 0.01, "color": 1},
        {"name": "momentum", "lr": 0.05, "color": 4, "schedule": {"name": "inverse_time"}},
    ],
}
BATCHES = {
    "surface": "linear_regression",
    "steps": 100,
    "optimizers": [{"name": "gd", "batch_size": size} for size in (200, 20, 4)],
}
HEADS = """heads => heads.map(head => {
    const [at, area] = [head, head.closest(".area")].map(each => each.getBoundingClientRect());
    return {
        place: [at.x - area.x, at.y - area.y],
        size: [area.width, area.height],
        color: getComputedStyle(head.querySelector(".marker")).backgroundColor,
    };
})"""


class Svg:
    def __init__(self, screen):
        screen.click("Share")
        with screen.page.expect_download(timeout=90_000) as download:
            screen.click("SVG")
        self.source = download.value.path().read_text()
        self.root = ElementTree.fromstring(self.source)
        self.words = " ".join("".join(each.itertext()) for each in self.root.iterfind(".//{*}text"))
        screen.page.keyboard.press("Escape")

    def head(self, color):
        """Its place within its plot, that plot's size, and its colour."""
        group = self.root.find(f".//*[@id='head-{color}']/*[@clip-path]")
        plot = self.root.find(f".//*[@id='{group.get('clip-path')[5:-1]}']/{{*}}rect")
        (marker,) = group
        place = [float(marker.get(axis)) - float(plot.get(axis)) for axis in "xy"]
        size = [float(plot.get(side)) for side in ("width", "height")]
        return place, size, ImageColor.getrgb(re.search(r"fill: (#\w+)", marker.get("style"))[1])

    def images(self):
        found = re.findall(r"data:image/png;base64,\s*([^\"]+)", self.source)
        return [Image.open(io.BytesIO(base64.b64decode(each))) for each in found]


def heads(screen, svg):
    """Where each run stands on the screen and in the file, with the sizes of their plots."""
    seen = screen.page.locator(".head").evaluate_all(HEADS)
    saved = [svg.head(color) for color in screen.state("race", "value.runs.map(run => run.id)")]
    assert [ImageColor.getrgb(each["color"]) for each in seen] == [color for *_, color in saved]
    return (
        np.array([[each["place"], each["size"]] for each in seen]),
        np.array([each[:2] for each in saved]),
    )


def assert_same_plots(screen, svg):
    seen, saved = heads(screen, svg)
    np.testing.assert_allclose(saved[:, 0] / saved[:, 1], seen[:, 0] / seen[:, 1], atol=0.004)


def assert_same_words(screen, svg, selector):
    cells = screen.page.locator(selector).all_inner_texts()
    assert cells
    assert [cell for cell in cells if " ".join(cell.split()) not in svg.words] == []


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("mode", ["Overlay", "Side by side"])
def test_a_zoomed_and_paused_race(visit, mode, theme):
    screen = visit(RACE, view={"window": [[0, 2.2], [-0.8, 1.4]]}, color_scheme=theme, **STILL)
    losses = screen.losses()
    screen.click(mode)
    screen.click("Zoom in")
    screen.seek(9)
    svg = Svg(screen)
    assert_same_plots(screen, svg)
    assert "step 9 of 120" in svg.words
    assert_same_words(screen, svg, ".standing > *")
    assert screen.losses() == losses


def test_against_epochs(visit):
    screen = visit(BATCHES, view={"axis": "epochs", "step": 65, "panel": "race"}, **STILL)
    svg = Svg(screen)
    assert_same_plots(screen, svg)
    assert "epoch 1.3 of 2" in svg.words
    assert_same_words(screen, svg, ".standing > *")


@pytest.mark.parametrize("turns", [0, 9])
def test_three_dimensions(visit, turns):
    screen = visit(RACE, view={"mode": "3d", "step": 20, "logHeight": not turns}, **STILL)
    for _ in range(turns):
        screen.page.locator(".scene .area").press("ArrowRight")
        screen.page.wait_for_timeout(100)
    svg = Svg(screen)

    def shape(found):
        """The triangle of the three heads, whatever its size and place."""
        sides = np.diff(found[:, 0], axis=0)
        return sides / np.abs(sides).max()

    screen.until(lambda: np.allclose(*map(shape, heads(screen, svg)), atol=0.06))
    assert "step 20 of 120" in svg.words


def test_basins(visit):
    screen = visit(RACE, view={"mode": "overlay", "basins": True, "focus": 2, "step": 5}, **STILL)
    canvas = screen.page.locator("canvas.basins")
    screen.until(lambda: canvas.evaluate("each => each.width * each.height") > 30_000)
    seen = Image.open(io.BytesIO(base64.b64decode(screen.pixels("canvas.basins").split(",")[1])))
    svg = Svg(screen)
    (saved,) = svg.images()
    # SVG holds it upside down, and turns it over.
    saved = saved.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    # In blocks, since the two maps' stripes need not be in step.
    saved, seen = (
        np.array(each.resize((40, 14), Image.Resampling.BOX), int) for each in (saved, seen)
    )
    assert np.abs(saved - seen).mean() < 3 < np.abs(saved - seen[:, ::-1]).mean()
    assert "Basins of Momentum" in svg.words
    assert_same_plots(screen, svg)


@pytest.mark.parametrize(
    ("scenario", "panel", "selector"),
    [
        (RACE, "step", "#step-chart :is(.tag, .xtitle, .ytitle)"),
        (RACE, "rates", "#rates :is(.tag, .xtitle, .ytitle)"),
        (BATCHES, "data", "#data-chart :is(.tag, .xtitle, .ytitle)"),
        (RACE, "tune", "#evidence tbody :is(th, td:nth-child(2), td:nth-child(3))"),
        (RACE, "map", "#heat :is(.xtitle, .ytitle)"),
        (RACE | {"steps": 30}, "league", "#league tbody :is(th, strong)"),
    ],
)
def test_each_panel(visit, scenario, panel, selector):
    screen = visit(scenario, view={"panel": panel, "focus": 2, "step": 12}, **STILL)
    parts = screen.page.locator(selector)
    parts.nth(1).wait_for(timeout=90_000)
    svg = Svg(screen)
    # A file has no formula box beside it, so it writes the formula out.
    words = svg.words.replace(RACE["surface"]["formula"], "Your surface")
    assert [part for part in parts.all_text_contents() if part.strip() not in words] == []
    if panel != "league":
        assert_same_plots(screen, svg)
