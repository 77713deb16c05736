"""The page keeps what was entered, and never passes an old result off as its answer."""

from functools import partial

import pytest
from playwright.sync_api import expect

from ..links import link
from .expected import eventually, looks, paths, paths_of, scores

PAUSE = 30
PAIR = {"steps": 40, "optimizers": ["gd", "adam"]}
ROWS = {"input": [0, 1, 2, 3], "target": [1, 3, 4, 8]}
CONDITIONS = "Steps, noise and start"


@pytest.fixture
def visit(visit):
    """Playback has no part in these tests, and would only slow them."""
    return partial(visit, reduced_motion="reduce")


@pytest.fixture
def races(post):
    """Asserts that the paths on screen are the API's for a scenario."""

    def check(screen, scenario, state="current"):
        runs = post("trajectories", scenario)["runs"]
        eventually(screen, lambda: (screen.answered(), paths(screen)), (state, paths_of(runs)))

    return check


def enter(screen, label, text):
    screen.type_slowly(label, text, PAUSE)
    screen.page.keyboard.press("Enter")
    screen.answered()


def choose(screen, label, option):
    screen.field(label).select_option(option)
    screen.answered()


def unfold(screen, title="More", at=0):
    screen.page.locator("summary", has_text=title).nth(at).click()


def pair(*optimizers, **more):
    return PAIR | {"optimizers": list(optimizers)} | more


def labels(screen):
    screen.answered()
    return [row[0] for row in scores(screen)]


def looks_by_label(screen):
    return dict(zip(labels(screen), looks(screen), strict=True))


def wrong_fields(screen):
    screen.answered()
    marked = screen.page.locator("#controls [aria-invalid=true]")
    return marked.evaluate_all("(boxes) => boxes.map((box) => box.ariaLabel)")


def wait_for_link(screen):
    screen.answered()
    raced = screen.state("race", "JSON.parse(JSON.stringify(value.scenario))")
    screen.until(lambda: screen.linked().get("scenario") == raced)


class Gate:
    """Holds the page's requests to one route, until the test lets them through."""

    def __init__(self, screen, route="page/race"):
        self.screen, self.held, self.pattern = screen, [], f"**/{route}*"
        screen.page.route(self.pattern, lambda request: self.held.append(request))  # noqa: PLW0108

    def next(self):
        self.screen.until(lambda: self.held)
        return self.held.pop(0)

    def open(self):
        self.screen.page.route(self.pattern, lambda request: request.continue_())
        while self.held:
            self.held.pop(0).continue_()


def test_removing_an_optimizer_leaves_the_others_their_colours(visit):
    screen = visit()
    before = looks_by_label(screen)
    screen.click("Remove optimizer 2")
    del before["Momentum"]
    assert looks_by_label(screen) == before


def test_two_optimizers_added_in_a_row_each_get_a_surface(visit):
    screen = visit(PAIR)
    gate = Gate(screen)
    for name in ("lion", "nadam"):
        screen.field("Add an optimizer").select_option(name)
    gate.open()
    assert labels(screen) == ["GD", "Adam", "Lion", "NAdam"]
    expect(screen.page.locator(".refined")).to_have_count(4)
    assert len(set(looks(screen))) == 4


def test_colours_and_markers_go_through_a_link(visit):
    screen = visit()
    screen.click("Remove optimizer 1")
    unfold(screen, at=2)
    screen.click("Move up: optimizer 3")
    assert labels(screen) == ["Momentum", "Adam", "RMSprop"]
    wait_for_link(screen)
    other = visit(path="/#" + screen.page.url.partition("#")[2])
    assert (labels(other), looks(other)) == (labels(screen), looks(screen))
    assert looks_by_label(other).items() < looks_by_label(visit()).items()


def test_a_duplicate_has_the_same_settings_and_a_colour_of_its_own(visit, races):
    adam = {"name": "adam", "lr": 0.3, "params": {"beta1": 0.5}, "schedule": "inverse_time"}
    screen = visit(pair(adam, "gd"))
    before = looks(screen)
    unfold(screen)
    screen.click("Duplicate: optimizer 1")
    races(screen, pair(adam, adam, "gd"))
    first, copy, last = looks(screen)
    assert [first, last] == before
    assert copy not in before
    enter(screen, "Optimizer 2 rate", "0.02")
    races(screen, pair(adam, adam | {"lr": 0.02}, "gd"))


def test_a_duplicate_of_an_unfinished_rule_races_as_its_original(visit, races):
    rule = {"rule": "w = w - lr*g/2", "lr": 0.01}
    screen = visit(pair(rule))
    screen.field("Optimizer 1 rule").fill("w = w - lr*(")
    unfold(screen)
    screen.click("Duplicate: optimizer 1")
    races(screen, pair(rule, rule), "held")
    assert wrong_fields(screen) == ["Optimizer 1 rule", "Optimizer 2 rule"]


@pytest.mark.parametrize("text", ["sni(x)+y^2", "x^2+sni(y)"])
def test_a_misspelt_function_is_the_same_fault_typed_or_pasted(visit, text):
    faults = []
    for slowly in (True, False):
        screen = visit(PAIR)
        choose(screen, "Surface", "typed")
        if slowly:
            screen.type_slowly("Surface formula", text, PAUSE)
        else:
            screen.field("Surface formula").fill(text)
        assert wrong_fields(screen) == ["Surface formula"]
        assert "sni" not in screen.scenario()["surface"]["formula"]
        expect(screen.field("Surface sni")).to_have_count(0)
        faults.append(screen.page.locator(".editor > [role=alert]").inner_text())
    assert faults[0] == faults[1]
    assert "Did you mean 'sin'?" in faults[0]


def test_names_passed_on_the_way_to_a_formula_leave_no_slider(visit, races):
    screen = visit(PAIR)
    choose(screen, "Surface", "typed")
    screen.type_slowly("Surface formula", "x^2+k*cos(y)", PAUSE)
    races(screen, PAIR | {"surface": {"formula": "x^2+k*cos(y)", "params": {"k": 1}}})
    expect(screen.page.locator(".editor").get_by_role("slider")).to_have_count(1)


def test_an_unfinished_formula_outlasts_other_changes(visit, races):
    surface = {"formula": "x^2+3y^2"}
    screen = visit(PAIR | {"surface": surface})
    screen.type_slowly("Surface formula", "x^2+3y^2+(", PAUSE)
    enter(screen, "Optimizer 1 rate", "0.02")
    choose(screen, "Add an optimizer", "lion")
    for name in ("saddle", "typed"):
        choose(screen, "Surface", name)
    expect(screen.field("Surface formula")).to_have_value("x^2+3y^2+(")
    races(screen, pair({"name": "gd", "lr": 0.02}, "adam", "lion", surface=surface), "held")


def test_a_typed_rate_stays_on_another_surface_and_the_rest_follow_it(visit, races):
    screen = visit()
    tuned = screen.scenario()
    enter(screen, "Optimizer 2 rate", "0.004")
    choose(screen, "Surface", "rosenbrock")
    optimizers = ["gd", {"name": "momentum", "lr": 0.004}, "rmsprop", "adam"]
    races(screen, {"surface": "rosenbrock", "optimizers": optimizers})
    choose(screen, "Surface", "bowl")
    tuned["optimizers"][1]["lr"] = 0.004
    races(screen, tuned)


def test_a_wrong_beta_marks_its_own_field_and_the_rest_work(visit, races):
    screen = visit(PAIR)
    unfold(screen, at=1)
    for text in ("0.5", "1"):
        enter(screen, "Optimizer 2 beta1", text)
    enter(screen, "Optimizer 2 rate", "0.3")
    choose(screen, "Surface", "booth")
    adam = {"name": "adam", "lr": 0.3, "params": {"beta1": 0.5}}
    races(screen, pair("gd", adam, surface="booth"), "held")
    assert wrong_fields(screen) == ["Optimizer 2 beta1"]
    expect(screen.field("Optimizer 2 beta1")).to_have_value("1")
    expect(screen.page.locator("#caveat")).to_contain_text("Adam’s beta1 is not in use")
    enter(screen, "Optimizer 2 beta1", "0.7")
    races(screen, pair("gd", adam | {"params": {"beta1": 0.7}}, surface="booth"))


@pytest.mark.parametrize("length", [10, 40])
def test_a_warm_up_that_is_too_long_is_at_fault_and_not_the_length(visit, races, length):
    scenario = pair({"name": "gd", "schedule": {"name": "cosine", "params": {"length": length}}})
    screen = visit(scenario)
    unfold(screen)
    enter(screen, "Optimizer 1 warmup", str(length + 5))
    assert wrong_fields(screen) == ["Optimizer 1 warmup"]
    races(screen, scenario, "held")
    enter(screen, "Optimizer 1 length", "60")
    longer = {"name": "cosine", "params": {"length": 60, "warmup": length + 5}}
    races(screen, pair({"name": "gd", "schedule": longer}))


def test_a_start_that_a_new_formula_does_not_reach_waits_in_its_boxes(visit, races):
    scenario = PAIR | {"surface": {"formula": "x^2+y^2"}, "start": [-2, 1]}
    screen = visit(scenario)
    unfold(screen, CONDITIONS)
    screen.field("Surface formula").fill("x-log(x)+y^2")
    races(screen, PAIR | {"surface": {"formula": "x-log(x)+y^2"}}, "held")
    assert wrong_fields(screen) == ["start x", "start y"]
    screen.page.get_by_role("button", name="Undo").click()
    races(screen, scenario)


def test_a_late_reply_never_passes_for_the_answer_to_a_later_change(visit, races):
    screen = visit(PAIR)
    playground, gate = screen.page.locator("#playground"), Gate(screen)
    screen.type("Optimizer 1 rate", "0.01")
    first = gate.next()
    expect(playground).to_have_attribute("data-race", "waiting")
    screen.type("Optimizer 1 rate", "0.02")
    first.continue_()
    second = gate.next()
    expect(playground).to_have_attribute("data-race", "waiting")
    expect(screen.page.locator("#caveat")).to_have_text("Updating…")
    expect(screen.page.locator("#stage")).not_to_have_css("opacity", "1")
    expect(screen.field("Optimizer 1 rate")).to_have_value("0.02")
    second.continue_()
    races(screen, pair({"name": "gd", "lr": 0.02}, "adam"))
    expect(screen.page.locator("#stage")).to_have_css("opacity", "1")


def test_a_late_refusal_does_not_mark_a_value_that_has_been_put_right(visit, races):
    screen = visit(PAIR)
    gate = Gate(screen)
    screen.type("Optimizer 1 rate", "-1")
    refused = gate.next()
    screen.type("Optimizer 1 rate", "0.02")
    refused.continue_()
    gate.next().continue_()
    last = gate.next()
    assert screen.page.get_attribute("#playground", "data-race") == "waiting"
    assert screen.field("Optimizer 1 rate").get_attribute("aria-invalid") == "false"
    last.continue_()
    races(screen, pair({"name": "gd", "lr": 0.02}, "adam"))


def test_a_tuning_that_is_overtaken_by_a_change_is_not_adopted(visit, races):
    screen = visit(PAIR)
    gate = Gate(screen, "page/tune")
    screen.click("Tune all")
    screen.until(lambda: gate.held)
    enter(screen, "Optimizer 1 rate", "0.02")
    gate.open()
    expect(screen.page.locator("#evidence tbody tr")).to_have_count(2)
    races(screen, pair({"name": "gd", "lr": 0.02}, "adam"))


def test_a_link_that_is_answered_after_a_later_one_is_dropped(visit, server, races):
    screen = visit(PAIR)
    gate = Gate(screen, "page/scenario")
    requests = []
    for surface in ("saddle", "booth"):
        screen.page.goto(f"{server.lan_url}/{link(PAIR | {'surface': surface})}")
        requests.append(gate.next())
    for request in reversed(requests):
        request.continue_()
        races(screen, PAIR | {"surface": "booth"})


def test_all_rows_stays_all_rows_when_rows_are_added(visit, races):
    screen = visit(pair("gd", surface={"name": "linear_regression", "data": ROWS}))
    slider = screen.field("Optimizer 1 batch slider")
    for key in ("Home", "End"):
        slider.press(key)
    screen.click("Data")
    screen.answered()
    before = screen.scenario()
    screen.click("Add")
    more = {name: [*column, 0] for name, column in ROWS.items()}
    assert "batch_size" not in str(before)
    races(screen, before | {"surface": {"name": "linear_regression", "data": more}})
    expect(screen.field("Optimizer 1 batch")).to_have_value("")


@pytest.mark.parametrize("key", ["ArrowLeft", "ArrowRight"])
@pytest.mark.parametrize(
    ("label", "text", "reach"),
    [
        ("Optimizer 1 rate", "1e-7", 1e-8),
        ("Optimizer 1 rate", "500", 50),
        ("Optimizer 1 beta", "0.9", 0.01),
        ("Optimizer 1 beta", "0.999999", 1e-7),
        ("Optimizer 1 batch", "2", 1),
        ("scatter", "0.001", 1e-4),
    ],
)
def test_an_arrow_key_moves_a_slider_a_little_from_what_was_typed(visit, label, text, reach, key):
    screen = visit(pair("momentum", surface="linear_regression"))
    unfold(screen)
    enter(screen, label, text)
    screen.field(f"{label} slider").press(key)
    moved = float(screen.field(label).input_value()) - float(text)
    assert 0 < (moved if key == "ArrowRight" else -moved) <= reach * 1.001


def click_league_row(screen, post, title):
    """Gives the league's own scenario for the row."""
    with screen.page.expect_response("**/league", timeout=120_000) as pending:
        screen.click("League")
    fixtures = post("league", pending.value.request.post_data_json)["fixtures"]
    screen.click(title)
    return next(each["scenario"] for each in fixtures if each["title"] == title)


@pytest.mark.parametrize("title", ["Linear regression", "Elongated bowl", "Booth"])
def test_a_league_row_races_what_it_shows_whatever_was_entered(visit, post, races, title):
    batched = {"name": "momentum", "batch_size": 2, "lr": 0.01}
    surface = {"name": "linear_regression", "data": ROWS}
    screen = visit(pair(batched, "gd", surface=surface, batch_size=3, start=[1, 1], target=2))
    choose(screen, "Surface", "bowl")
    enter(screen, "condition", "7")
    unfold(screen, CONDITIONS)
    for label, text in (("start x", "2"), ("target loss", "3"), ("Optimizer 2 rate", "-1")):
        enter(screen, label, text)
    races(screen, click_league_row(screen, post, title))


def tuned(post, scenario):
    evidence = post("tune", scenario)["evidence"]
    pairs = zip(scenario["optimizers"], evidence, strict=True)
    return scenario | {"optimizers": [{"name": name, "lr": best["lr"]} for name, best in pairs]}


def test_tune_all_works_on_the_formula_that_the_editor_begins_with(visit, post, races):
    screen = visit(PAIR)
    choose(screen, "Surface", "typed")
    surface = {"formula": screen.field("Surface formula").input_value()}
    screen.click("Tune all")
    races(screen, tuned(post, PAIR | {"surface": surface}))


def test_a_tuned_rate_can_be_emptied_while_the_formula_is_unfinished(visit, post, races):
    scenario = pair("gd", surface={"formula": "x^2+9y^2"})
    screen = visit(scenario)
    screen.field("Surface formula").fill("x^2+9y^2+")
    screen.click("Tune all")
    races(screen, tuned(post, scenario), "held")
    screen.type("Optimizer 1 rate", "")
    races(screen, scenario, "held")


def test_a_cell_of_the_map_is_raced_at_the_rate_that_the_map_held(visit):
    # Without the average, the default rate depends on beta.
    screen = visit(pair({"name": "momentum", "params": {"average": False}}), view={"panel": "map"})
    [before] = screen.scenario()["optimizers"]
    screen.field("Setting across").select_option("start.x")
    expect(screen.page.locator("#heat .xtitle")).to_have_text("start x")
    screen.until(lambda: screen.page.evaluate("heat.data[0].x.length") == 128)
    screen.page.locator("#heat .nsewdrag").hover(force=True)
    screen.page.wait_for_selector("#heat .hovertext")
    screen.page.mouse.click(*screen.centre("#heat .nsewdrag"))
    screen.until(lambda: screen.scenario()["optimizers"] != [before])
    [after] = screen.scenario()["optimizers"]
    assert after["params"]["beta"] == pytest.approx(0.5, abs=0.03)
    assert after["lr"] == before["lr"]


def test_edit_this_rule_waits_for_the_value_typed_just_before(visit, races):
    screen = visit(pair("momentum"))
    unfold(screen)
    gate = Gate(screen)
    screen.field("Optimizer 1 beta").fill("0.5")
    screen.click("Edit this rule")
    gate.open()
    expect(screen.field("Optimizer 1 rule")).to_be_visible()
    races(screen, pair({"name": "momentum", "params": {"beta": 0.5}}))


def test_edit_this_formula_keeps_a_typed_start_and_a_wrong_beta(visit):
    screen = visit(PAIR | {"surface": "booth", "start": [1, 2]})
    unfold(screen, at=1)
    enter(screen, "Optimizer 2 beta2", "1")
    unfold(screen, "Formula")
    screen.click("Edit this formula")
    screen.field("Surface formula").fill("x^2 + 2y^2")
    assert wrong_fields(screen) == ["Optimizer 2 beta2"]
    assert screen.scenario()["start"] == [1, 2]


def test_undo_and_redo_retrace_each_change(visit):
    screen = visit(PAIR)
    changes = [
        lambda: enter(screen, "Optimizer 1 rate", "0.02"),
        lambda: choose(screen, "Surface", "booth"),
        lambda: screen.drag(screen.centre(".trails"), 40, 30),
        lambda: screen.drag(screen.centre("[aria-label='Optimizer 2 rate slider']"), -30, 0),
        lambda: enter(screen, "Optimizer 1 rate", "abc"),
        lambda: enter(screen, "Optimizer 1 rate", "0.03"),
        lambda: screen.click("Remove optimizer 1"),
    ]

    def seen():
        rate = screen.field("Optimizer 1 rate")
        return screen.answered(), paths(screen), looks(screen), rate.input_value()

    trail = [seen()]
    for change in changes:
        change()
        trail.append(seen())
        assert trail[-1] != trail[-2]
    for keys, states in (("Control+z", trail[-2::-1]), ("Control+Shift+z", trail[1:])):
        for state in states:
            screen.page.keyboard.press(keys)
            assert seen() == state
    screen.page.get_by_role("button", name="Undo").click()
    enter(screen, "Optimizer 1 rate", "0.04")
    expect(screen.page.get_by_role("button", name="Redo")).to_be_disabled()


def test_a_reload_keeps_what_is_unfinished_or_waiting(visit, races):
    surface = {"formula": "x^2+3y^2"}
    screen = visit(PAIR | {"surface": surface})
    screen.type_slowly("Surface formula", "x^2+3y^2+(", PAUSE)
    choose(screen, "Surface", "booth")
    for text in ("0.02", "1e"):
        enter(screen, "Optimizer 1 rate", text)
    wait_for_link(screen)
    screen.page.reload()
    optimizers = [{"name": "gd", "lr": 0.02}, "adam"]
    races(screen, pair(*optimizers, surface="booth"), "held")
    expect(screen.field("Optimizer 1 rate")).to_have_value("1e")
    choose(screen, "Surface", "typed")
    expect(screen.field("Surface formula")).to_have_value("x^2+3y^2+(")
    races(screen, pair(*optimizers, surface=surface), "held")


def test_a_reload_keeps_a_change_that_was_never_answered(visit, races):
    screen = visit(PAIR)
    gate = Gate(screen)
    screen.type("Optimizer 1 rate", "0.02")
    gate.next()
    screen.page.reload()
    gate.open()
    races(screen, pair({"name": "gd", "lr": 0.02}, "adam"))
    wait_for_link(screen)
    screen.page.go_back()
    races(screen, PAIR)


def test_back_and_forward_go_through_the_races_that_were_shown(visit, races):
    screen = visit(PAIR)
    enter(screen, "Optimizer 1 rate", "0.02")
    wait_for_link(screen)
    # The address falls due for the new view while the next race is still awaited.
    screen.page.clock.install()
    gate = Gate(screen)
    screen.field("Surface").select_option("booth")
    screen.click("Overlay")
    screen.page.clock.run_for(1000)
    gate.open()
    wait_for_link(screen)
    typed = pair({"name": "gd", "lr": 0.02}, "adam")
    back, forward = screen.page.go_back, screen.page.go_forward
    booth = typed | {"surface": "booth"}
    for move, scenario in ((back, typed), (back, PAIR), (forward, typed), (forward, booth)):
        move()
        races(screen, scenario)
