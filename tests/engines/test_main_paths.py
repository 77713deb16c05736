import json

import pytest
from descent_lab.lessons.loader import load_course
from selenium.webdriver import Keys

from ..harness import ROOT
from ..links import link

STORED = ROOT / "tests" / "stored"
RACE = {
    "surface": {"name": "bowl"},
    "start": [-4, 1],
    "steps": 100,
    "optimizers": [{"name": "gd", "lr": 0.02}, {"name": "momentum", "lr": 0.01}],
}


def with_rates(gd, momentum):
    return RACE | {"optimizers": [{"name": "gd", "lr": gd}, {"name": "momentum", "lr": momentum}]}


@pytest.fixture
def race(page):
    page.open("/" + link(RACE, step=1))
    page.drawn()
    return page


@pytest.fixture
def scores_as_the_api(page, post):
    """Waits until the scoreboard has the figures that the API gives for a scenario."""

    def figures(row):
        return [None if cell in ("no", "–") else float(cell.replace("−", "-")) for cell in row]

    def check(scenario):
        wanted = [
            [
                run["reached_at"],
                run["settled_at"],
                pytest.approx(run["loss"][-1], rel=0.006, abs=0),
            ]
            for run in post("trajectories", scenario)["runs"]
        ]
        page.until(lambda: [figures(row[1:4]) for row in page.scoreboard()] == wanted)

    return check


def test_the_page_opens_with_contours_and_the_race_moves(page):
    page.open()
    assert len(page.drawn()) > 5
    page.until(lambda: page.step() > 3)
    page.press(Keys.HOME)
    page.until(lambda: page.step() == 0)
    before = page.paths()
    page.click("Play")
    page.until(lambda: page.step() > 3 and page.paths() != before)


def test_an_error_in_the_pages_own_code_is_noticed(race):
    race.run("HTMLDialogElement.prototype.showModal = undefined")
    race.click("Share")
    with pytest.raises(AssertionError, match="showModal"):
        race.until(lambda: False)
    race.forget()


def test_a_rate_typed_key_by_key(race, scores_as_the_api):
    scores_as_the_api(RACE)
    race.retype("Optimizer 1 rate", *"0.065", Keys.ENTER)
    scores_as_the_api(with_rates(0.065, 0.01))
    assert race.value("Optimizer 1 rate") == "0.065"


def test_a_wrong_value_stays_with_its_reason_while_the_rest_works(race, scores_as_the_api):
    race.retype("Optimizer 1 rate", *"-1", Keys.ENTER)
    assert race.answered() == "held"
    race.retype("Optimizer 2 rate", *"0.03", Keys.ENTER)
    scores_as_the_api(with_rates(0.02, 0.03))
    assert race.value("Optimizer 1 rate") == "-1"
    (problem,) = race.texts(race.PROBLEMS)
    assert problem.endswith("The race uses 0.02 meanwhile.")
    race.retype("Optimizer 1 rate", *"0.04", Keys.ENTER)
    scores_as_the_api(with_rates(0.04, 0.03))
    assert (race.answered(), race.texts(race.PROBLEMS)) == ("current", [])


def test_undo_and_redo(race, scores_as_the_api):
    for rate in ("0.03", "0.04"):
        race.retype("Optimizer 1 rate", *rate, Keys.ENTER)
    for act, rate in (
        (lambda: race.control("z"), 0.03),
        (lambda: race.click("Undo the last change"), 0.02),
        (lambda: race.click("Redo"), 0.03),
    ):
        act()
        scores_as_the_api(with_rates(rate, 0.01))
        assert race.value("Optimizer 1 rate") == str(rate)


def test_a_slider_by_keyboard(race, scores_as_the_api):
    rates = [0.02]
    for key in (Keys.RIGHT, Keys.RIGHT, Keys.LEFT):
        race.field("Optimizer 1 rate slider").send_keys(key)
        race.until(lambda: race.linked()["optimizers"][0]["lr"] != rates[-1])
        rates.append(float(race.value("Optimizer 1 rate")))
    assert rates[0] < rates[1] == rates[3] < rates[2]
    scores_as_the_api(race.linked())


def test_dragging_the_start(race, scores_as_the_api):
    before = race.shown(race.START).rect
    race.drag(race.START, 60, 40)
    race.until(lambda: race.linked()["start"][0] > -4 and race.linked()["start"][1] < 1)
    place = pytest.approx([before["x"] + 60, before["y"] + 40], abs=4)
    race.until(lambda: [race.shown(race.START).rect[axis] for axis in "xy"] == place)
    scores_as_the_api(race.linked())


def test_choosing_a_surface(race, scores_as_the_api):
    before = race.drawn()
    race.choose("Surface", "rosenbrock")
    race.until(lambda: race.linked()["surface"]["name"] == "rosenbrock")
    race.until(lambda: race.drawn() != before)
    scores_as_the_api(race.linked())


def test_a_formula_typed_key_by_key_with_an_error_and_then_mended(race, scores_as_the_api):
    race.choose("Surface", "typed")
    race.retype("Surface formula", *"x^2 + 1/2y")
    race.until(lambda: race.texts(race.FORMULA_FAULT) == ["/2y"])
    race.press(Keys.BACKSPACE, *"*y^2")
    race.until(lambda: race.linked()["surface"].get("formula") == "x^2 + 1/2*y^2")
    assert race.texts(race.FORMULA_FAULT) == []
    scores_as_the_api(race.linked())


def test_a_stored_link_opens_and_the_address_that_the_page_writes_reopens(page, scores_as_the_api):
    scenario = json.loads((STORED / "scenario-v1.json").read_text(encoding="utf-8"))
    page.open("/" + (STORED / "link-v1.txt").read_text().strip())
    scores_as_the_api(scenario)
    assert page.step() == 12
    page.retype("Optimizer 1 rate", *"0.03", Keys.ENTER)
    page.until(lambda: page.linked()["optimizers"][0]["lr"] == 0.03)
    page.open("/" + page.fragment())
    scenario["optimizers"][0]["lr"] = 0.03
    scores_as_the_api(scenario)
    assert page.scoreboard()[1][0] == "Adam, décroissant"


def test_the_inspector_shows_a_steps_sums(page):
    optimizer = {"rule": "m = beta*m + g\nw = w - lr*m", "lr": 0.01, "params": {"beta": 0.5}}
    page.open("/" + link(RACE | {"optimizers": [optimizer]}, step=1))
    page.drawn()
    page.click("Inside a step")
    page.until(lambda: any("31.25" in cell for cell in page.texts(page.WORKINGS)))
    assert page.shown(page.WORKINGS_MATHS).rect["height"] > 5


def test_the_theme_changes_the_colours(race):
    paper, text = race.colours()
    assert min(paper) > 200 > 80 > max(text)
    race.click("Dark theme")
    race.until(lambda: max(race.colours()[0]) < 80)
    assert min(race.colours()[1]) > 200


def test_a_lessons_first_experiment(page):
    name, lesson = next(iter(load_course().items()))
    page.open(f"/lessons/{name}")
    page.shown(page.PREDICTION).click()
    page.shown(page.RIGHT_ANSWER)
    page.shown(page.EXPERIMENT).click()
    page.until(lambda: len(page.all(page.TRUE_CLAIMS)) == len(lesson.experiments[0].claims))
    assert page.drawn()
