from playwright.sync_api import expect

from ..harness import Server


def entered_start(screen):
    return screen.state("entered", "value['surface/bowl/start']", module="entered")


def test_a_drag_has_one_request_in_flight_and_the_newest_wins(visit):
    screen, held = visit(), []
    screen.page.route("**/page/race", lambda route: held.append(route))  # noqa: PLW0108
    screen.drag(screen.centre(".handle"), 120, 60, steps=20)
    wanted = entered_start(screen)
    screen.until(lambda: held)
    assert len(held) == 1
    assert held[0].request.post_data_json["start"] != wanted
    held[0].continue_()
    screen.until(lambda: len(held) == 2)
    assert entered_start(screen) == held[1].request.post_data_json["start"] == wanted
    held[1].continue_()
    screen.until(lambda: screen.scenario()["start"] == wanted)
    assert len(held) == 2


def test_playback_outlives_the_server_and_the_page_recovers(visit):
    with Server("--workers", 1) as first:
        screen = visit({}, view={"speed": 0.25, "step": 5}, base=first.lan_url)
    screen.type("Optimizer 1 rate", "0.01")
    expect(screen.page.locator("#connection")).to_contain_text("cannot be reached")
    screen.click("Play")
    screen.until(lambda: screen.step() > 5)
    screen.type("Optimizer 1 rate", "0.02")
    with Server("--workers", 1, port=first.port):
        screen.until(lambda: screen.scenario()["optimizers"][0]["lr"] == 0.02)
        expect(screen.page.locator("#connection")).to_be_empty()
        screen.page.goto("about:blank")


def test_a_busy_server_is_asked_again(visit):
    screen, held = visit(), []
    screen.page.route("**/page/tune", lambda route: held.append(route))  # noqa: PLW0108
    screen.click("Tune all")
    screen.until(lambda: held)
    held[0].fulfill(status=503, headers={"Retry-After": "1"}, json={"detail": "Busy"})
    screen.until(lambda: len(held) == 2)
    expect(screen.page.locator("#connection")).to_contain_text("busy")
    held[1].continue_()
    expect(screen.page.locator("#evidence tbody tr")).to_have_count(4)


def test_a_reply_that_is_not_the_servers_is_asked_for_again(visit):
    screen = visit()
    login = {"content_type": "text/html", "body": "<h1>Sign in to this network</h1>"}
    screen.page.route("**/page/tune", lambda route: route.fulfill(**login), times=1)
    screen.click("Tune all")
    expect(screen.page.locator("#evidence tbody tr")).to_have_count(4)


def test_an_error_in_the_pages_own_code_is_not_taken_for_a_lost_connection(visit):
    screen = visit()
    outcome = screen.page.evaluate("""async () => {
        const root = document.querySelector("script[type=module]").src;
        const { ask, connection } = await import(new URL("../core/server.js", root));
        const offline = new Promise((done) => connection.watch(() => done(connection.value)));
        const asked = ask("healthz", undefined, { as: "no such format" });
        return Promise.race([offline, asked.catch((error) => error.name)]);
    }""")
    assert outcome == "TypeError"


def test_a_picture_is_saved_before_plotly_has_come(visit):
    held = []

    def hold_plotly(page):
        page.route("**/plotly.min.js", lambda route: held.append(route))  # noqa: PLW0108

    # With a query, `visit` does not wait for the contours.
    screen = visit(path="/?", before=hold_plotly)
    screen.until(lambda: held)
    screen.click("Share")
    with screen.page.expect_download() as saved:
        screen.click("SVG")
    held[0].continue_()
    assert saved.value.suggested_filename == "race.svg"
