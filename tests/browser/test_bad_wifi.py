from playwright.sync_api import expect

from ..harness import Server


def test_a_drag_has_one_request_in_flight_and_the_newest_wins(visit):
    screen, held = visit(), []
    screen.page.route("**/page/race", lambda route: held.append(route))  # noqa: PLW0108
    screen.drag(screen.centre(".handle"), 120, 60, steps=20)
    wanted = screen.state("scenario", "value.start")
    screen.page.wait_for_timeout(200)
    assert len(held) == 1
    held[0].continue_()
    screen.until(lambda: len(held) == 2)
    assert screen.state("scenario", "value.start") == wanted
    held[1].continue_()
    screen.until(lambda: screen.scenario()["start"] == wanted)
    assert len(held) == 2


def test_playback_outlives_the_server_and_the_page_recovers(visit):
    with Server("--workers", 1) as first:
        screen = visit({}, view={"speed": 0.25}, base=first.lan_url)
    screen.type("Optimizer 1 rate", "0.01")
    expect(screen.page.locator("#connection")).to_contain_text("cannot be reached")
    step = screen.step()
    screen.until(lambda: screen.step() > step)
    screen.type("Optimizer 1 rate", "0.02")
    with Server("--workers", 1, port=first.port):
        screen.until(lambda: screen.scenario()["optimizers"][0]["lr"] == 0.02)
        expect(screen.page.locator("#connection")).to_be_empty()
        screen.page.goto("about:blank")


def test_a_busy_server_is_asked_again(visit):
    screen = visit()
    screen.page.route(
        "**/api/v1/tune",
        lambda route: route.fulfill(
            status=503, headers={"Retry-After": "1"}, json={"detail": "Busy"}
        ),
        times=1,
    )
    screen.click("Tune all")
    expect(screen.page.locator("#connection")).to_contain_text("busy")
    expect(screen.page.locator("#evidence tbody tr")).to_have_count(4)
