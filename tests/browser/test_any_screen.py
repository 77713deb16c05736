import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


def serious(page):
    found = Axe().run(page).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"][:200])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_the_playground(visit, scheme):
    screen = visit(
        {"surface": "linear_regression", "batch_size": 50, "steps": 60},
        view={"step": 5, "mode": "overlay"},
        color_scheme=scheme,
    )
    expect(screen.page.locator("html")).to_have_attribute("data-theme", scheme)
    screen.page.locator("summary", has_text="More").last.click()
    for tab, content in (
        ("Race", "#scoreboard td"),
        ("Inside a step", "#workings td"),
        ("Data", "[data-batch]"),
        ("Best rates", "#evidence td"),
        ("Setting map", "#heat image"),
        ("League", "#league td"),
        ("Share", "#share-qr img"),
    ):
        screen.click(tab)
        screen.page.wait_for_selector(content)
        assert serious(screen.page) == []


@pytest.mark.parametrize(
    "path",
    [
        "/lessons",
        "/lessons/momentum",
        "/lessons/weighted-averages",
        "/reference",
        "/instructor",
        "/answer-key",
        "/join",
    ],
)
def test_other_pages_are_accessible_and_fit_a_phone(visit, path):
    screen = visit(path=path, **PHONE)
    if path.count("/") == 2:
        screen.page.locator(".option").first.click()
        screen.page.wait_for_selector("[data-holds]")
    assert serious(screen.page) == []
    assert screen.page.evaluate("document.documentElement.scrollWidth") == 390


def test_on_a_phone_a_tap_sets_the_start_and_a_swipe_scrolls(visit):
    screen = visit(**PHONE)
    assert screen.page.evaluate("document.documentElement.scrollWidth") == 390
    x, y = screen.centre(".area")
    screen.page.touchscreen.tap(x, y + 30)
    screen.until(lambda: screen.scenario()["start"][1] < 0)
    start = screen.scenario()["start"]
    touch = screen.page.context.new_cdp_session(screen.page)
    for kind, rise in (("touchStart", 0), *(("touchMove", 20 * n) for n in range(1, 8))):
        touch.send(
            "Input.dispatchTouchEvent",
            {"type": kind, "touchPoints": [{"x": x + 50, "y": y - rise}]},
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    screen.until(lambda: screen.page.evaluate("scrollY") > 50)
    assert screen.scenario()["start"] == start


def test_projector_mode_and_its_clicker(visit):
    screen = visit({}, view={"step": 20})
    size = "parseFloat(getComputedStyle(document.documentElement).fontSize)"
    before = screen.page.evaluate(size)
    screen.click("Projector")
    assert screen.page.evaluate(size) > 1.25 * before
    screen.page.keyboard.press("PageDown")
    screen.until(lambda: screen.step() > 20)
    screen.page.keyboard.press("PageUp")
    assert screen.step() == 0
    screen.click("Dark theme")
    screen.page.reload()
    expect(screen.page.locator("html.projector")).to_have_attribute("data-theme", "dark")


def test_the_keyboard_moves_the_start_and_a_slider(visit):
    screen = visit()
    screen.page.locator(".handle").first.press("ArrowRight")
    screen.until(lambda: screen.scenario()["start"][0] > -4)
    rate = screen.scenario()["optimizers"][0]["lr"]
    for _ in range(3):
        screen.field("Optimizer 1 rate slider").press("ArrowLeft")
    screen.until(lambda: screen.scenario()["optimizers"][0]["lr"] < 0.96 * rate)


def test_reduced_motion_opens_on_the_finished_race(visit):
    screen = visit(reduced_motion="reduce")
    assert screen.step() == 300
    expect(screen.field("Play")).to_be_visible()
