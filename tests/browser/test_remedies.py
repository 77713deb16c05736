"""Remedies under the verdicts: trying one, undoing it, and never getting in the way."""

import json

import pytest
from playwright.sync_api import expect

DIVERGES = {"optimizers": [{"name": "gd", "lr": 1}, "adam"]}
ROUTE = "**/api/v1/remedies"
LONGER_THAN_THE_WAIT = 5000


def named(screen, name):
    return screen.page.get_by_role("button", name=name, exact=True)


def asked(screen):
    return [each.post_data_json for each in screen.requests if each.url.endswith("/remedies")]


def with_clock(page):
    page.clock.install()


def let_the_wait_pass(screen):
    """Needs `with_clock`. Any request that was due has been seen by the end of it."""
    screen.page.clock.fast_forward(LONGER_THAN_THE_WAIT)
    with screen.page.expect_request("**/healthz"):
        screen.page.evaluate("fetch('/healthz').then(() => {})")


def holding(held, url=ROUTE, **options):
    """Keeps a page's requests waiting, in `held`."""

    def hold(route):
        held.append(route)

    return lambda page: page.route(url, hold, **options)


def test_a_remedy_is_tried_and_undone_by_keyboard(visit):
    screen = visit(DIVERGES, before=with_clock)
    before, line = screen.scenario(), screen.page.locator(".advice .remedy")
    expect(line).to_contain_text("Lower the rate to 0.06: it settles at step 73.")
    named(screen, "Try it").press("Space")
    expect(line).to_contain_text("Done.")
    assert screen.state("race", "value.runs[0].settled_at") == 73
    tried = {**before["optimizers"][0], "lr": 0.06}
    assert screen.scenario() == before | {"optimizers": [tried, before["optimizers"][1]]}

    expect(named(screen, "Undo")).to_be_focused()
    screen.page.keyboard.press("Enter")
    expect(named(screen, "Try it")).to_be_focused()
    assert screen.scenario() == before
    expect(named(screen, "Undo")).to_have_count(0)
    let_the_wait_pass(screen)
    assert asked(screen) == [json.loads(screen.state("race", "JSON.stringify(value.scenario)"))]


def test_remedies_are_undone_in_turn(visit):
    screen = visit({"optimizers": [{"name": "gd", "lr": 1}, "rmsprop"]})
    races = []
    for _ in range(2):
        races.append(screen.scenario())
        named(screen, "Try it").first.click()
        screen.until(lambda: screen.scenario() != races[-1])
    for earlier in reversed(races):
        named(screen, "Undo").click()
        screen.until(lambda: screen.scenario() == earlier)  # noqa: B023
    expect(named(screen, "Try it")).to_have_count(2)


@pytest.mark.parametrize("at_once", [False, True])
def test_undo_never_wipes_out_a_later_change(visit, at_once):
    screen, held = visit(DIVERGES), []
    expect(named(screen, "Try it")).to_be_visible()
    if at_once:
        holding(held, "**/page/race", times=1)(screen.page)
    screen.click("Try it")
    screen.until(lambda: held or screen.scenario()["optimizers"][0]["lr"] < 1)
    screen.type("Optimizer 2 rate", "0.2")
    for route in held:
        route.continue_()
    screen.until(lambda: screen.scenario()["optimizers"][1]["lr"] == 0.2)
    expect(named(screen, "Undo")).to_have_count(0)


def test_a_remedy_never_shows_beside_another_race(visit):
    held = []
    screen = visit(DIVERGES, before=holding(held))
    screen.until(lambda: held)
    screen.type("Optimizer 1 rate", "1e-9")
    screen.until(lambda: len(held) == 2)
    assert held[0].request.failure
    held[1].continue_()
    expect(screen.page.locator(".remedy")).to_contain_text("Raise the rate")

    # The old race is still on screen while the new one is awaited.
    holding(held, "**/page/race")(screen.page)
    screen.type("Optimizer 1 rate", "2")
    expect(screen.page.locator(".remedy span")).to_have_text("")
    expect(named(screen, "Try it")).to_have_count(0)


def test_the_page_asks_only_when_a_still_race_needs_it(visit):
    screen = visit({"optimizers": ["gd"]}, before=with_clock)
    let_the_wait_pass(screen)
    assert asked(screen) == []
    screen.page.clock.pause_at(screen.page.evaluate("Date.now()") / 1000 + 600)
    for rate in "23456":
        screen.type("Optimizer 1 rate", rate)
        screen.answered()
        screen.page.clock.run_for(300)
    screen.page.clock.resume()
    expect(named(screen, "Try it")).to_be_visible()
    assert [each["optimizers"][0]["lr"] for each in asked(screen)] == [6]


@pytest.mark.parametrize(("status", "requests"), [(503, 2), (422, 1)])
def test_a_busy_or_refusing_server_is_not_mentioned(visit, status, requests):
    def refuse(page):
        with_clock(page)
        reply = {"status": status, "headers": {"Retry-After": "1"}, "json": {"detail": "No."}}
        page.route(ROUTE, lambda route: route.fulfill(**reply), times=1)

    screen = visit(DIVERGES, before=refuse)
    screen.until(lambda: screen.failed)
    assert screen.page.text_content("#connection") == ""
    let_the_wait_pass(screen)
    expect(named(screen, "Try it")).to_have_count(requests - 1)
    expect(screen.page.locator("#notice")).to_be_hidden()
    assert len(asked(screen)) == requests


@pytest.mark.parametrize("size", [(1280, 720), (390, 844)], ids=str)
def test_nothing_moves_or_is_cut_when_a_remedy_arrives(visit, size):
    held = []
    screen = visit(before=holding(held), viewport=dict(zip(("width", "height"), size, strict=True)))
    rows = (
        "[...document.querySelectorAll('#scoreboard tr > *')].map(c => c.getBoundingClientRect())"
    )
    screen.until(lambda: held)
    before = screen.page.evaluate(f"JSON.stringify({rows})")
    held[0].continue_()
    expect(named(screen, "Try it")).to_be_visible()
    assert screen.page.evaluate(f"JSON.stringify({rows})") == before
    fits = "e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight"
    assert screen.page.locator(".remedy span").evaluate(fits)
    assert screen.page.locator("#scoreboard").evaluate(fits)


def test_a_run_that_nothing_helps_says_so(visit):
    screen = visit({"surface": "pure_saddle", "optimizers": ["gd"]})
    expect(screen.page.locator(".remedy")).to_contain_text("No single change")
    expect(named(screen, "Try it")).to_have_count(0)


@pytest.mark.parametrize(("scenario", "path"), [(DIVERGES, "/embed"), (None, "/lessons/adagrad")])
def test_lessons_and_embedded_races_offer_none(visit, scenario, path):
    screen = visit(scenario, path, before=with_clock)
    screen.until(lambda: screen.state("race", "value?.runs.some(run => run.settled_at === null)"))
    let_the_wait_pass(screen)
    assert (asked(screen), screen.page.locator(".remedy").count()) == ([], 0)
