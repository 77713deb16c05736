"""The inspector's table, read from the real page."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from ..student import calculate, rounds_to

ADAM = {"name": "adam", "lr": 2 / 11, "params": {"beta2": 0.99999}}
RACE = {"surface": "rosenbrock", "steps": 200, "optimizers": [ADAM, "gd"]}
SUMS = """cells => cells.map(cell => [
    [...cell.querySelectorAll("math")].map(math => math.outerHTML).join(""),
    cell.querySelector("b").textContent,
])"""
CUT_OFF = """root => [root, ...root.querySelectorAll(".sum")]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.textContent)"""


def heading(screen):
    return screen.page.locator("#workings thead th").first


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 740)])
def test_adams_sums_work_out_and_keep_their_place(visit, post, width, height):
    true = post("trajectories", RACE | {"details": True})["runs"][0]["details"]["lines"]
    screen = visit(
        RACE, view={"panel": "step", "step": 0}, viewport={"width": width + 9, "height": height}
    )
    page, heights = screen.page, set()
    expect(heading(screen)).to_have_text("Step t = 1")
    page.set_viewport_size({"width": width, "height": height})
    for step in (1, 2, 9, 37, 88, 123, 199):
        screen.seek(step)
        expect(heading(screen)).to_contain_text(f" t = {step + 1}")
        sums = page.locator("#workings td").evaluate_all(SUMS)
        values = [line[axis][step] for line in true for axis in "xy"]
        for (mathml, ending), value in zip(sums, values, strict=True):
            sign, result = ending.split()
            assert sign == "="
            assert rounds_to(calculate(mathml), result)
            assert rounds_to(Decimal(value), result)
        assert page.locator("#workings").evaluate(CUT_OFF) == []
        heights.add(page.locator("#workings table").bounding_box()["height"])
    assert len(heights) == 1


@pytest.mark.parametrize("width", [1280, 360])
def test_the_longest_numbers_are_not_cut_off(visit, width):
    # The first step all but cancels the start, so its operands need nearly all their digits.
    adam = {"name": "adam", "lr": 1.2345678901234e-7, "params": {"eps": 1e-16}}
    race = {"start": [-1.2345678901334e-7] * 2, "steps": 50, "optimizers": [adam]}
    screen = visit(race, view={"panel": "step", "step": 9}, viewport={"width": 900, "height": 740})
    page = screen.page
    expect(heading(screen)).to_have_text("Step t = 10")
    page.set_viewport_size({"width": width, "height": 740})
    screen.seek(0)
    expect(heading(screen)).to_have_text("Step t = 1")
    mathml, ending = page.locator("#workings td").evaluate_all(SUMS)[-1]
    assert "1.2345678901" in mathml
    assert rounds_to(calculate(mathml), ending.removeprefix("= "))
    screen.until(lambda: page.locator("#workings").evaluate(CUT_OFF) == [])


def test_a_late_reply_is_never_shown_for_another_step_or_run(visit):
    screen = visit(RACE, view={"panel": "step", "step": 4})
    page, held = screen.page, []
    expect(heading(screen)).to_have_text("Step t = 5")
    before = page.inner_text("#workings")

    def hold(route):
        held.append(route)

    page.route("**/workings", hold)
    screen.seek(20)
    screen.until(lambda: held)
    assert page.inner_text("#workings") == before

    page.locator("#step-controls select").first.select_option(index=1)
    expect(page.locator("#workings table")).to_be_hidden()
    held.pop().continue_()
    screen.until(lambda: held)
    expect(page.locator("#workings table")).to_be_hidden()
    held.pop().continue_()
    expect(page.locator("#workings tbody tr")).to_have_count(1)
    expect(heading(screen)).to_be_visible()
