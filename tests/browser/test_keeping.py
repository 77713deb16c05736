"""What stays the same when the user adds a row, passes a link on, or looks at another page."""

from playwright.sync_api import expect


def rates(screen):
    screen.answered()
    return [spec["lr"] for spec in screen.scenario()["optimizers"]]


def test_one_more_row_changes_no_rate(visit):
    screen = visit({"surface": "linear_regression"}, view={"panel": "data"})
    before, start = rates(screen), screen.scenario()["start"]
    expect(screen.page.locator("#row-count")).to_have_text("200 rows.")
    screen.click("Add")
    expect(screen.page.locator("#row-count")).to_have_text("201 rows.")
    assert (rates(screen), screen.scenario()["start"]) == (before, start)


def test_a_link_tells_typed_rates_from_an_examples(visit):
    sender = visit()
    sender.type("Optimizer 4 rate", "0.123")
    sender.until(sender.linked)
    receiver = visit(path="/#" + sender.page.url.partition("#")[2])
    for screen in (sender, receiver):
        screen.field("Surface").select_option("rosenbrock")
    assert rates(receiver) == rates(sender)
    assert rates(receiver)[0] < 0.01
    assert rates(receiver)[3] == 0.123


def test_a_formula_is_there_on_coming_back_from_the_lessons(visit):
    screen = visit()
    screen.field("Surface").select_option("typed")
    screen.field("Surface formula").fill("x^4 + (y -")
    screen.page.get_by_role("link", name="Lessons").click()
    screen.page.wait_for_url("**/lessons")
    screen.page.get_by_role("link", name="Descent Lab", exact=True).click()
    expect(screen.field("Surface formula")).to_have_value("x^4 + (y -")


def test_an_embed_has_a_typed_surfaces_sliders(visit):
    screen = visit({"surface": {"formula": "x^2 + a*y^2", "params": {"a": 1}}}, path="/embed")
    screen.type("Surface a", "3")
    screen.until(lambda: screen.scenario()["surface"]["params"] == {"a": 3})


def test_a_default_that_arrives_in_a_selected_box_is_typed_over(visit):
    screen, held = visit({}), []

    def hold(route):
        held.append(route)

    screen.page.route("**/page/race", hold, times=1)
    screen.field("Surface").select_option("two_wells")
    screen.field("Optimizer 1 rate").press("ControlOrMeta+a")
    screen.until(lambda: held)
    held[0].continue_()
    screen.answered()
    screen.page.keyboard.type("0.3")
    expect(screen.field("Optimizer 1 rate")).to_have_value("0.3")
