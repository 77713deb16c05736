"""Nothing is cut off or lies on anything else, and a control is seen together with its effect."""

from pathlib import Path

import pytest
from descent_lab.catalog.optimizers import OPTIMIZERS

SIZES = [(1024, 768), (1280, 720), (1366, 768), (1440, 900), (1920, 1080)]
FAULTS = f"() => {{ {Path(__file__).with_name('layout.js').read_text()}; return layoutFaults(); }}"
LESSONS = ["mini-batches", "adadelta", "adam", "decay", "find-the-bug"]


def sized(width, height):
    return {"viewport": {"width": width, "height": height}, "reduced_motion": "reduce"}


def lineup(count):
    names = ["gd", "momentum", "rmsprop", "adam", *OPTIMIZERS]
    return [{"name": name} for name in names[:count]]


def assert_tidy(screen):
    """Charts and labels follow a change within a few frames."""
    screen.answered()
    for _ in range(40):
        screen.page.wait_for_timeout(100)
        if not (faults := screen.page.evaluate(FAULTS)):
            break
    assert faults == []


def is_on_screen(screen, element):
    box, size = element.bounding_box(), screen.page.viewport_size
    return box["y"] >= -1 and box["y"] + box["height"] <= size["height"] + 1


def test_the_check_finds_cut_and_covered_text(visit):
    screen = visit(**sized(1280, 720))
    screen.page.evaluate("""() => {
        document.querySelector("#scoreboard").style.cssText = "height: 60px; overflow: hidden";
        document.querySelector(".toolbar").style.translate = "-400px";
    }""")
    faults = "\n".join(screen.page.evaluate(FAULTS))
    assert "“Adam” is cut off by DIV scoreboard" in faults
    assert "lies on" in faults


@pytest.mark.parametrize("count", [1, 4, 12])
@pytest.mark.parametrize(("width", "height"), SIZES)
def test_nothing_is_cut_off_or_overlaps_after_edits(visit, width, height, count):
    screen = visit({"optimizers": lineup(count)}, view={"mode": "overlay"}, **sized(width, height))
    assert_tidy(screen)
    screen.type("Optimizer 1 rate", "0.512345678")
    screen.page.get_by_role("button", name="Try it").first.wait_for()
    assert_tidy(screen)
    if count <= 4:
        for part in screen.page.locator(".standing, #loss, #stage").all():
            assert is_on_screen(screen, part)
    screen.click("Side by side")
    screen.seek(40)
    assert_tidy(screen)
    screen.field("Surface").select_option("logistic_regression")
    screen.type("Optimizer 1 batch", "7")
    screen.field("Chart against").select_option("epochs")
    assert_tidy(screen)
    screen.field("Surface").select_option("typed")
    screen.field("Surface formula").fill("1e-5*(x^2 - 123456*y)^2 + cos(x*y)")
    screen.page.locator(".card summary").first.click()
    screen.field("Optimizer 1 label").fill("My slow and steady one")
    screen.click("Overlay")
    assert_tidy(screen)


@pytest.mark.parametrize(("width", "height"), [*SIZES[:2], (390, 750)])
def test_every_tab_is_tidy(visit, width, height):
    scenario = {"surface": "linear_regression", "steps": 60}
    screen = visit(scenario, view={"focus": 3, "step": 9}, **sized(width, height))
    tabs = {
        "Inside a step": ".sums",
        "Rates": "#rates .tag",
        "Data": "#data-chart .tag",
        "Best rates": "#evidence table",
        "Setting map": "#heat .hm",
        "League": "#league table",
    }
    for name, content in tabs.items():
        screen.click(name)
        screen.page.locator(content).first.wait_for(timeout=60_000)
        screen.page.evaluate("scrollTo(0, 0)")
        assert_tidy(screen)


@pytest.mark.parametrize("lesson", LESSONS)
@pytest.mark.parametrize(("width", "height"), SIZES[:2])
def test_a_lesson_shows_its_verdicts_whole(visit, width, height, lesson):
    screen = visit(path=f"/lessons/{lesson}", **sized(width, height))
    screen.answered()
    screen.page.locator(".option").first.click()
    for experiment in screen.page.locator(".experiment > button").all():
        experiment.click()
        assert_tidy(screen)
        assert is_on_screen(screen, screen.page.locator("#stage"))
        if screen.page.locator("#scoreboard").is_visible():
            assert is_on_screen(screen, screen.page.locator("#scoreboard table"))


@pytest.mark.parametrize(("width", "height"), SIZES)
def test_on_a_projector_the_plots_take_most_of_the_screen(visit, width, height):
    screen = visit(**sized(width, height))
    screen.click("Projector")
    for mode in ["Overlay", "Side by side", "3-D"]:
        screen.click(mode)
        assert_tidy(screen)
        boxes = [area.bounding_box() for area in screen.page.locator("#stage .area").all()]
        assert sum(box["width"] * box["height"] for box in boxes) >= 0.7 * width * height
    screen.click("Overlay")
    sizes = screen.page.locator("#stage .tag, #sentence").evaluate_all(
        "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))"
    )
    assert min(sizes) >= height / 50


@pytest.mark.parametrize(
    ("path", "width", "height"),
    [("/", 390, 750), ("/", 360, 560), ("/", 800, 370), ("/embed", 960, 600), ("/embed", 390, 600)],
)
def test_every_slider_is_seen_together_with_the_plot(visit, path, width, height):
    screen = visit(path=path, has_touch=True, **sized(width, height))
    assert_tidy(screen)
    sliders = screen.page.locator("#controls input[type=range]").all()
    assert len(sliders) == 6
    for slider in sliders:
        slider.focus()
        slider.click(trial=True)
        assert is_on_screen(screen, slider)
        assert is_on_screen(screen, screen.page.locator("#stage"))
