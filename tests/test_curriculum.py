"""The lessons' own experiments give the figures that independent NumPy runs gave."""

import pytest
from descent_lab.lessons.checks import mistakes
from descent_lab.lessons.loader import load_course
from descent_lab.lessons.measures import Measures
from descent_lab.lessons.setups import experiment_setup
from descent_lab.scenario.job import Job

COURSE = load_course()


def test_the_course_is_whole_and_its_workshop_lasts_ninety_minutes(server):
    assert len(COURSE) == 15
    assert "A 90-minute workshop" in server.client.get("/instructor").text


@pytest.mark.parametrize("name", COURSE)
def test_claims_hold_and_the_challenge_is_open_but_solvable(name):
    assert mistakes(COURSE[name]) == []


@pytest.mark.parametrize(
    ("name", "experiment", "measure", "values"),
    [
        ("learning-rate", 0, "settled_at", [448]),
        ("learning-rate", 1, "settled_at", [111]),
        ("learning-rate", 2, "settled_at", [58]),
        ("bias-correction", 3, "first_step_x", pytest.approx([0.1, 0.316], abs=3e-4)),
        ("momentum", 0, "settled_at", [62, 96]),
        ("momentum", 1, "settled_at", [62, 42]),
        # A coarser search gives 251 and 102.
        ("momentum", 2, "settled_at", pytest.approx([251, 102], rel=0.1)),
        ("rmsprop", 0, "reached_at", [740, 39]),
        ("adadelta", 0, "reached_at", [790, 145]),
        ("adam", 0, "reached_at", [62, 95]),
        ("adam", 1, "reached_at", [62, 145]),
        ("adam", 2, "good_rates", pytest.approx([19, 51], rel=0.1)),
        ("staying-converged", 0, "late_excess", pytest.approx([0.0325], abs=1e-4)),
        ("plateaus", 0, "reached_at", [1174, 1224, 9, 23]),
        ("plateaus", 1, "reached_at", [1174, 154]),
        ("saddles", 0, "left_ridge_at", [131, 176, 4, 11]),
        ("find-the-bug", 2, "steps", [300, 1]),
    ],
)
def test_exact_figures(name, experiment, measure, values):
    measures = Measures(experiment_setup(COURSE[name], experiment), Job())
    count = len(getattr(values, "expected", values))
    assert [measures.value(f"run{number + 1}.{measure}") for number in range(count)] == values


def test_the_papers_are_made_from_the_lessons(server):
    sheet, key, reference = (
        server.client.get(path).text for path in ("/worksheet", "/answer-key", "/reference")
    )
    assert sheet.count("<h2>") == key.count("☒") == 15
    assert "☒" not in sheet
    assert ">448<" in key
    assert ">448<" not in sheet
    assert reference.count('class="entry"') == 40
