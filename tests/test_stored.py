"""Version-1 scenarios, typed by hand or saved by the page, with where release 0.1.0 ended them."""

import json

import descent_lab as lab
import pytest
from numpy.testing import assert_allclose

from .harness import ROOT

LINES = (ROOT / "tests" / "stored" / "paths-v1.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("stored", [json.loads(line) for line in LINES], ids=range(len(LINES)))
def test_a_stored_scenario_takes_the_path_that_it_took(stored):
    ends = [[run.x[-1], run.y[-1]] for run in lab.run(stored["scenario"]).runs]
    assert_allclose(ends, stored["ends"], rtol=1e-9, atol=1e-12)


def test_a_stated_target_stays_as_it_is():
    result = lab.run(surface={"formula": "1e-6*(x^2 + y^2)"}, target=0.001)
    assert (result.scenario.target, result.runs[0].reached_at) == (0.001, 0)
