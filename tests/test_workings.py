"""The inspector's sums work out on a calculator, from the digits that are shown."""

import json
import math
import random
import re
from decimal import Decimal
from itertools import combinations

import pytest
from descent_lab.catalog.optimizers import OPTIMIZERS
from descent_lab.experiments.race import race
from descent_lab.export.encoding import to_json
from descent_lab.formula.functions import FUNCTIONS
from descent_lab.formula.numerals import numeral
from descent_lab.runs.plan import prepare
from descent_lab.runs.workings import WorkingsRequest, workings
from descent_lab.scenario.job import Job
from descent_lab.scenario.models import Scenario
from hypothesis import example, given
from hypothesis import strategies as st

from .student import calculate, number, rounds_to

SURFACES = ["bowl", "rosenbrock", "saddle", "plateau", "himmelblau", "linear_regression"]
RULES = [
    "m = 0.9*m + 0.1*g\nw -= lr*m/(norm(m) + 1e-8)",
    "n = norm(g*w - norm(g)); w = w - lr*g/(1 + n)",
    "s = sign(g - p); p = g; w = w - lr*s*(g > 0) + lr*(g <= 0)*(g != p) - lr*(t == 2)*(w >= g)",
    "a = floor(1000*w) + ceil(1000*g); b = w % 0.3 + g // 0.7; w = w - lr*g + 1e-9*(a + b)",
    "a = if(g < w, g, w) + 1; b = g < w; w = w - lr*clip(g, -1, 1)*min(1, abs(a), max(b, 0.5))",
    "a = (-g)^3 - -w*g + 1e-5^2; b = -(-g*w) + w*-g*2; w = w - lr*g + 1e-20*(a + b)",
    "a = 2pi w + e^(-g^2); w = w - 2lr g/(3 + a^2)",
    "g = g/(1 + abs(g)); lr = lr*(2 + g); w = w - lr*g; g = g*g; w = w - lr*g/100",
    "u = 1e-310*g; k = 1e300*tanh(g); w = w - lr*k/1e300 + u",
]
CALLS = {
    **dict.fromkeys(("sqrt", "log", "log2", "log10", "log1p", "asin", "acos"), "(abs(u))"),
    **dict.fromkeys(("atan2", "mod", "min", "max", "hypot"), "(u, w)"),
    "pow": "(abs(w), u)",
    "if": "(u > 0, u, w)",
    "clip": "(u, -0.5, 0.5)",
}


class Inspected:
    """A run, and its sums as the page asks for them."""

    def __init__(self, optimizer, **scenario):
        scenario = Scenario.read({"optimizers": [optimizer], "details": True, **scenario})
        reply = json.loads(to_json(race(prepare(scenario), Job()).reply()))
        self.optimizer, self.run = reply["scenario"]["optimizers"][0], reply["runs"][0]
        self.steps = len(self.run["x"]) - 1

    def request(self, step):
        details = self.run["details"]

        def at(both, index=step):
            return both["x"][index], both["y"][index]

        recorded = {
            "t": step + 1,
            "lr": details["rate"][step],
            "w": at(self.run),
            "g": at(details["gradient"]),
            "state": {name: at(both, step - 1) for name, both in details["state"].items() if step},
            "lines": [at(line) for line in details["lines"]],
        }
        return {"optimizer": self.optimizer, "steps": [recorded]}

    def checked(self, step):
        """The step's cells, line by line and x before y, after working each one out."""
        request = WorkingsRequest.read(self.request(step))
        cells = [cell for row in workings(request, Job()).steps[0] for cell in row]
        values = [value for line in request.steps[0].lines for value in line]
        for cell, value in zip(cells, values, strict=True):
            if value is None:
                assert cell.note
                assert cell.result == "not finite"
                continue
            assert rounds_to(Decimal(value), cell.result), (step, value, cell.result)
            if not cell.note:
                assert rounds_to(calculate(markup(cell)), cell.result), (step, text(cell))
        return cells

    def sampled(self, chance):
        steps = {0, 1, self.steps - 1, *(chance.randrange(self.steps) for _ in range(8))}
        return [cell for step in sorted(steps) if step < self.steps for cell in self.checked(step)]


def markup(cell):
    return "".join(factor for term in cell.terms for factor in term)


def text(cell):
    return f"{re.sub('<.*?>', '', markup(cell))} {'→' if cell.note else '='} {cell.result}"


def varied(optimizer, chance):
    surface = chance.choice(SURFACES)
    optimizer = optimizer | chance.choice(
        [{}, {"schedule": "cosine"}, {"clip_norm": 0.7}, {"clip_value": 0.3, "lr": 2 / 110}]
    )
    noise = chance.choice([0, 0.3])
    return Inspected(optimizer, surface=surface, noise=noise, steps=chance.choice([30, 300]))


def assert_brief_and_equal(cells):
    """Neither way out is taken often: a note in place of the equals sign, or all the digits."""
    assert sum(bool(cell.note) for cell in cells) <= 0.05 * len(cells)
    shown = [each for cell in cells for each in re.findall("<mn>(.*?)</mn>", markup(cell))]
    assert sum(len(number(each).as_tuple().digits) > 6 for each in shown) <= 0.15 * len(shown)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_the_built_in_sums_work_out(name):
    chance, cells = random.Random(name), []
    for _ in range(6):
        params = {
            each.name: chance.choice([True, False] if each.kind == "switch" else [0.5, 0.99999])
            for each in OPTIMIZERS[name].parameters
            if each.kind == "switch" or (each.scale == "near_one" and chance.random() < 0.4)
        }
        cells += varied({"name": name, "params": params}, chance).sampled(chance)
    assert_brief_and_equal(cells)


@pytest.mark.parametrize("rule", RULES)
def test_typed_sums_work_out(rule):
    chance = random.Random(rule)
    runs = [varied({"rule": rule}, chance) for _ in range(4)]
    assert_brief_and_equal([cell for run in runs for cell in run.sampled(chance)])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_works_out(name):
    rule = f"u = g/(1 + abs(g)); a = {name}{CALLS.get(name, '(u)')}; w -= lr*g + a/1000"
    cells = Inspected({"rule": rule}, noise=1, steps=20).sampled(random.Random(name))
    assert not any(cell.note for cell in cells)


def first_step(rule, start=(1, 1), **optimizer):
    """The texts along x, where g is w."""
    surface = {"formula": "(x^2 + y^2)/2"}
    run = Inspected({"rule": rule, "lr": 0.1, **optimizer}, surface=surface, start=start, steps=1)
    return [text(cell) for cell in run.checked(0)[::2]]


def test_settings_stay_as_typed():
    rule, params = "v = b*v + (1 - b)*g; w = w - lr*v*on", {"b": 0.99999, "on": True}
    assert first_step(rule, params=params)[0] == "0.99999⋅0+(1−0.99999)⋅1 = 1.000e−5"
    assert first_step("w = w - lr*g", lr=2 / 11) == ["1−211⋅1 = 0.8182"]


def test_only_the_operands_that_cancel_gain_digits():
    lines = first_step("a = (w - 1)*pi; w = w - lr*a", start=(1.0000123456789, 1))
    assert lines == ["(1.000012346−1)⋅3.142 = 3.879e−5", "1.000−0.1⋅3.879e−5 = 1.000"]


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("floor(w)", "⌊0.9999999⌋ = 0"),
        ("sign(w - 1)", "sign(0.9999999−1) = −1"),
        ("w < 1", "(0.9999999<1) = 1"),
        ("if(w >= 1, 2, 3)", "{2if&#160;0.9999999≥13else = 3"),
        ("floor(3*(t/3))", "⌊3⋅13⌋ = 1"),
        ("0.3*t - 0.1*3", "0.3⋅1−0.1⋅3 → −5.551e−17"),
        ("t // 0.1", "⌊10.1⌋ → 9"),
    ],
)
def test_edges(line, shown):
    first, _ = first_step(f"a = {line}; w = w - lr*a", start=(0.9999999, 1))
    assert first.replace("&lt;", "<") == shown


def test_what_no_digits_can_show_says_why():
    rule = "a = 0.3*t - 0.1*3; b = g*1e308*1e9; c = 1/b; d = min(1, 1/(t - 1)); w -= lr*(a + c)*d"
    cells = Inspected({"rule": rule}, steps=2).checked(0)[::2]
    for cell, word in zip(cells, ["rounding", "overflows", "infinite", "infinite"], strict=False):
        assert word in cell.note


@pytest.mark.parametrize("name", ["gd", "momentum", "nesterov"])
def test_a_diverged_run_works_out_to_its_last_step(name):
    run = Inspected({"name": name, "lr": 1e9})
    assert run.run["outcome"] == "diverged"
    assert not any(cell.note for step in range(run.steps) for cell in run.checked(step))


def test_a_run_works_out_on_its_way_down_to_the_smallest_float():
    run = Inspected({"name": "gd", "lr": 0.7}, surface={"formula": "(x^2 + y^2)/2"}, steps=640)
    cells = [cell for step in range(580, run.steps) for cell in run.checked(step)]
    assert any(cell.result.endswith("e−319") and not cell.note for cell in cells)
    assert any(cell.note for cell in cells)


@given(st.floats(allow_nan=False, allow_infinity=False))
@example(0.123449)
@example(0.12345)
@example(0.061725)
@example(99999.6)
def test_a_value_never_contradicts_itself(value):
    forms = [numeral(value, digits).text.replace("-", "−") for digits in range(4, 13)]
    assert math.isclose(number(forms[0]), Decimal(value), rel_tol=5e-4) or abs(value) > 1e308
    for shorter, longer in combinations(forms, 2):
        assert rounds_to(number(longer), shorter), forms


def test_the_route_is_the_pages_own_and_refuses_what_does_not_fit(server):
    body = Inspected("adam").request(3)
    (step,) = body["steps"]
    assert len(server.client.post("/workings", json=body).json()["steps"][0]) == 5
    assert "/workings" not in server.client.get("/openapi.json").json()["paths"]
    nested = {"rule": f"w = w - lr*{'norm(' * 20}g{')' * 20}"}
    for change, words in [
        ({"steps": [step] * 9}, "at most 8"),
        ({"steps": [step | {"lines": []}]}, "each line"),
        ({"optimizer": {}}, "Unknown optimizer"),
        ({"optimizer": {"rule": "w = w - k*g"}}, "has no value"),
        ({"optimizer": nested}, "too long"),
    ]:
        reply = server.client.post("/workings", json=body | change)
        assert reply.status_code == 422
        assert words in reply.text
