"""Each kind of claim in the live sentence, checked against the paths by other means."""

import math
import random
import re
from collections import Counter
from functools import cache
from itertools import pairwise

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.experiments import commentary as module
from descent_lab.experiments.commentary import commentary
from descent_lab.experiments.race import race_by_data
from descent_lab.scenario.job import Job
from descent_lab.web.gallery import EXAMPLES

OPENING = EXAMPLES[0].scenario
TYPED = ["abs(x) + 3*abs(y)", "sqrt(x + 3) + y^2", "x^3 - 3*x + y^2", "x + y", "x^2 + 40*y^2"]
SCHEDULES = ["cosine", {"name": "exponential", "unit": "step"}, {"formula": "lr*(1 - e/5)"}]
RULES = ["w = w - lr*g", "v = 0.9*v - lr*g\nw = w + v", "w = w + lr*g", "w = w - g/(t - 9)"]
WITHOUT_MOMENTUM = {"gd", "adagrad", "rmsprop", "adadelta"}
NUMBER = r"(\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?)"
CATALOG = lab.describe()


def random_scenario(seed):
    dice = random.Random(seed)
    surface = dice.choice([*CATALOG.surfaces, *TYPED])
    has_rows = not isinstance(surface, str) and surface.columns
    scenario = {
        "surface": {"formula": surface} if isinstance(surface, str) else surface.name,
        "steps": dice.choice([1, 7, 60, 300, 300, 300, 1000]),
        "noise": dice.choice([0] * 5 + [0.5]),
        "target": dice.choice([None] * 7 + [1]),
        "start": dice.choice([None] * 3 + [[0, 0], [dice.uniform(-2, 2), dice.uniform(-1, 1)]]),
        "optimizers": [],
    }
    usual = lab.run(surface=scenario["surface"], steps=1).scenario.optimizers[0].lr
    for _ in range(dice.choice([1, 2, 3, 4, 4, 12])):
        spec = {"name": dice.choice(["gd", "gd", "momentum", "rmsprop", "adam", "adamw", "lion"])}
        if dice.random() < 0.1:
            spec = {"rule": dice.choice(RULES)}
        spec["lr"] = dice.choice([None] * 5 + [0] + [usual * 10 ** dice.uniform(-2, 1.3)] * 4)
        if dice.random() < 0.1:
            spec["schedule"] = dice.choice(SCHEDULES)
        if dice.random() < 0.1:
            spec["clip_norm"] = 0.5
        if has_rows:
            spec["batch_size"] = dice.choice([None, 1, 30])
        scenario["optimizers"].append(spec)
    return scenario, bool(has_rows) and dice.random() < 0.5


def text_of(remark):
    return "".join(part if isinstance(part, str) else f"<{part}>" for part in remark.parts)


def told(scenario):
    return [text_of(remark) for remark in commentary(lab.run(scenario))]


@cache
def examples():
    found = []
    for scenario, by_data in map(random_scenario, range(400)):
        race = lab.run(scenario)
        race = race_by_data(race.plan, Job()) if by_data else race
        found.append((race, by_data, commentary(race, by_data)))
    for example in EXAMPLES:
        race, by_data = example.run(Job()), "axis" in example.view
        found.append((race, by_data, commentary(race, by_data)))
    return found


def value(text):
    return float(text.replace(",", ""))


class Shown:
    """One run, as far as the clock has shown it."""

    def __init__(self, race, by_data, index, share):
        self.race, self.run, self.index = race, race.runs[index], index
        self.optimizer, self.surface = race.plan.optimizers[index], race.plan.surface
        steps = range(race.scenario.steps + 1)
        self.times = np.array(
            [race.examples_at(index, step) / self.surface.rows for step in steps]
            if by_data
            else steps
        )
        end = race.horizon / self.surface.rows if by_data else race.scenario.steps
        self.now = share * end * (1 + 1e-12)
        count = int((self.times <= self.now).sum())
        self.points = np.column_stack([self.run.x, self.run.y])[:count]
        self.loss, self.moves = self.run.loss[:count], np.diff(self.points, axis=0)
        self.turns = (self.moves[1:] * self.moves[:-1]).sum(1)

    def gradients(self, points):
        def height(offset):
            return self.surface.heights(*(points + offset).T.copy())

        return np.column_stack([(height(h) - height(-h)) / 2e-6 for h in 1e-6 * np.eye(2)])

    def shape(self, points):
        return self.surface.probe(*points.T.copy())


def zigzagged(run, found):
    assert (run.turns[:32] < 0).sum() >= 5
    if found[1]:
        limits = 2 / run.shape(run.points[:32])["high"]
        assert np.isclose(limits, value(found[1]), rtol=0.2).any()
        assert run.optimizer.lr < limits.max()


def passed_the_limit(run, found):
    assert value(found[1]) == pytest.approx(run.surface.stable_rate(*run.points[0]), rel=0.01)
    assert run.optimizer.lr > value(found[1])


def blew_up(run, _):
    assert run.run.outcome == "diverged"
    assert run.loss[-1] > run.loss[0]


def has_momentum(run, _):
    assert run.optimizer.spec.name not in WITHOUT_MOMENTUM
    assert not run.race.plan.is_random(run.optimizer)


def overshot(run, found):
    has_momentum(run, found)
    assert ((np.diff(run.loss)[1:] > 0) & (run.turns > 0)).any()


def evened_out(run, found):
    gentle, steep = np.sort(np.abs(run.gradients(run.points[:1])[0]))
    assert abs(run.moves[0, 0]) == pytest.approx(abs(run.moves[0, 1]), rel=0.03)
    assert steep / gentle == pytest.approx(value(found[1]), rel=0.06)


def hopped(run, _):
    assert run.run.outcome == "oscillating"
    assert (run.turns[-7:] < 0).sum() >= 4


def jostled(run, _):
    assert run.race.plan.is_random(run.optimizer)
    assert (np.diff(run.loss[-33:]) > 0).any()


def crawled(run, _):
    (left, right), _ = run.surface.domain
    slope = abs(run.gradients(run.points[-2:-1])[0, 0])
    assert slope * (right - left) < (run.loss[-2] - run.surface.lowest) / 3


def lingered(run, _):
    points = run.surface.survey.points
    saddles = points["place"][points["kind"] == 1]
    away = np.abs(run.surface.view.offsets(run.points @ [1, 1j], saddles[:, None]))
    assert (away < 0.05).any()


def rested_locally(run, _):
    assert run.run.summary == "In a local minimum"
    assert abs(run.loss[-1] - run.run.loss[-1]) <= run.surface.tolerance


def stayed(run, _):
    assert (run.run.x == run.run.x[0]).all()
    assert (run.run.y == run.run.y[0]).all()


def decayed(run, _):
    rates = run.run.rate[: len(run.moves)]
    assert rates[-1] < 0.02 * rates.max()


def stopped(run, _):
    assert run.run.outcome in ("diverged", "undefined")
    assert run.times[len(run.run.x)] <= run.now


def descended(run, _):
    assert run.loss[-1] < run.loss[-33:].max()
    assert (run.turns[-7:] >= 0).any()


def went_negative(run, _):
    assert run.run.rate[: len(run.moves)].min() < 0


def widened(run, _):
    assert (np.diff(run.loss[-8:]) > 0).all()
    assert (run.turns[-7:] < 0).all()


def crossed(run, _):
    assert run.loss[-1] < (run.loss[0] + run.surface.lowest) / 2
    assert run.optimizer.spec.name not in ("gd", "momentum")


def crested(run, found):
    overshot(run, found)
    assert run.run.loss[-1] < max(other.loss[-1] for other in run.race.runs)


def found_a_minimum(run, _):
    assert run.run.outcome == "minimum"
    end = [run.run.x[-1], run.run.y[-1]]
    assert (np.abs(run.points[-1] - end) < 0.06 * np.ptp(run.surface.domain, axis=1)).all()


def changed(run, found):
    assert [value(found[1]), value(found[2])] == pytest.approx(run.loss[[0, -1]], rel=0.006)


def narrowness(run, found):
    shape = run.shape(run.points[:1])
    assert shape["high"][0] / abs(shape["low"][0]) == pytest.approx(value(found[1]), rel=0.06)


CLAIMS = {
    rf"zigzagging across the valley(?:\. A rate above (?:about )?{NUMBER})?": zigzagged,
    rf"Its rate is above {NUMBER}": passed_the_limit,
    "blown up": blew_up,
    "momentum: the pushes": has_momentum,
    "overshot along the way": overshot,
    "made its rate negative": went_negative,
    "were growing": widened,
    "crossed the flat": crossed,
    r"settled.*over a ridge": crested,
    "found different minima": found_a_minimum,
    rf"(?:rose|risen|fallen) from {NUMBER} to {NUMBER}": changed,
    rf"one slope was {NUMBER} times": evened_out,
    "hopping": hopped,
    "jostled": jostled,
    "crawling on nearly flat": crawled,
    "near a saddle": lingered,
    "come to rest in (a )?local": rested_locally,
    "not moved|stayed at the start": stayed,
    "by over 98%": decayed,
    " stopped (at step|at epoch|between)": stopped,
    "steadily downhill|creeping": descended,
    rf"the ground curves {NUMBER} times": narrowness,
}


@np.errstate(all="ignore")
def test_every_claim_holds_of_the_steps_shown_so_far():
    checked = Counter()
    for race, by_data, remarks in examples():
        for remark in remarks[:-1]:
            named = [part for part in remark.parts if isinstance(part, int)] or [0]
            for pattern, check in CLAIMS.items():
                if found := re.search(pattern, text_of(remark)):
                    # "All four" names nobody, and run 0 is one of them.
                    for index in named:
                        check(Shown(race, by_data, index, remark.at), found)
                    checked[pattern] += 1
    assert set(checked) == set(CLAIMS)


def test_remarks_are_few_short_and_shown_for_long_enough():
    for race, by_data, remarks in examples():
        assert 2 <= len(remarks) <= 5
        assert (remarks[0].at, remarks[-1].at) == (0, 1)
        seconds = [12 * math.log1p(r.at * 1.6 / 0.35) / math.log(1.95 / 0.35) for r in remarks]
        assert all(later - earlier >= 2.5 - 1e-9 for earlier, later in pairwise(seconds))
        for remark in remarks:
            text = re.sub(r"<\d+>", "Labelled", text_of(remark))
            assert len(text) <= 150
            assert re.fullmatch(r"[A-Z].*\.", text)
            assert not re.search(r"\b(nan|inf|None)\b|  ", text)
            assert not (by_data and re.search(r"step \d", text))
            named = {part for part in remark.parts if isinstance(part, int)}
            assert len(named) <= (5 if remark.at == 1 else 3)
            assert named <= set(range(len(race.runs)))


def test_settling_is_told_as_the_scoreboard_has_it_and_never_early():
    pattern = rf"<(\d+)> (?:has )?(?:settled[a-z ]*,? )?at (?:step |epoch )?{NUMBER}"
    checked = 0
    for race, by_data, remarks in examples():
        for remark in remarks[1:]:
            for index, when in re.findall(pattern, text_of(remark)):
                run = Shown(race, by_data, int(index), remark.at)
                assert value(when) == pytest.approx(run.times[run.run.settled_at], rel=1e-3)
                assert run.times[run.run.settled_at] <= run.now
                checked += 1
    assert checked > 100


def test_the_conclusion_names_a_true_winner_or_none():
    for race, by_data, remarks in examples():
        text = text_of(remarks[-1])
        times = {
            index: race.examples_at(index, run.settled_at) if by_data else run.settled_at
            for index, run in enumerate(race.runs)
            if run.settled_at is not None
        }
        denies = re.search(r"(none|neither) settled|^<0> did not|no target", text)
        assert bool(denies) == (not times)
        if times:
            first = {index for index, time in times.items() if time == min(times.values())}
            assert set(map(int, re.findall(r"<(\d+)>", text.split("settle")[0]))) <= first
            assert not ("settled first" in text and len(first) > 1)
        if lowest := re.search(r"<(\d+)> ended lowest", text):
            assert race.runs[int(lowest[1])].loss[-1] == min(run.loss[-1] for run in race.runs)


SCOREBOARD = {
    "still oscillating": "Oscillates",
    "still wandering": "Wanders",
    "still moving": "Still moving|Its rate turns negative",
    "burst out": "Bursts",
    "local minim": "In a local minimum",
    "at a minimum": "At ",
    "on a saddle": "Sits on a saddle",
    "on a maximum": "Sits on a maximum",
    "diverged downhill": "Diverged downhill",
    "diverged": "Diverged",
    "left the surface": "Left the surface",
    "non-finite": "A step is not finite",
    "no time": "No step yet",
    "converged": "Has converged",
    "little headway": "Crawls|Makes little",
    "never moved|ended at the start": "Ends exactly",
}


def test_the_conclusion_gives_each_run_the_fate_on_the_scoreboard():
    checked = 0
    for race, _, remarks in examples():
        text = text_of(remarks[-1])
        for who, fate in re.findall(r"(?<=[.;] )((?:<\d+>(?:, | and )?)+) ([a-z -]+)[.;]", text):
            if fate not in ("ended lowest", "did not settle"):
                summary = next(SCOREBOARD[key] for key in SCOREBOARD if re.search(key, fate))
                for index in re.findall(r"\d+", who):
                    assert re.match(summary, race.runs[int(index)].summary)
                    checked += 1
        assert not re.search("The other w|one more", text)
    assert checked > 200


POINTS = {
    "ravine": [
        "100 times more sharply",
        r"<0> began by zigzagging.*above 0\.02 ",
        "<3> has settled, at step 97, and <1> at 102. Both have momentum",
        "<2> and <3> scale each weight's step",
        "<3> settled first, at step 97, then <1> at 102 and <0> .* <2> was still oscillating",
    ],
    "saddle": ["<1> and <2> scale each", r"<0> had spent \d+ steps near a saddle"],
    "plateau": ["<0> was crawling on nearly flat", "<1> and <2> have crossed the flat"],
    "divergence": ["<1> were growing", r"<1> has blown up. Its rate is above 0\.08,"],
    "noise": ["jostled", "schedule of <1> had cut its rate .* less than <0>"],
    "wells": ["<0> has come to rest in a local", "<1> has settled.*over a ridge"],
    "valley": ["<0> was creeping .* is unstable"],
    "batches": ["<2> had taken 35 steps and <0> none", "<2> was being jostled"],
    "cliff": ["exactly the same path", "<0> met a slope .* <1> met it too, but clipping"],
    "minima": ["<0>, <1> and <2> .* different minima, which are equally deep"],
}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_each_race_in_the_gallery_is_told_with_its_point(example):
    text = "\n".join(map(text_of, commentary(example.run(Job()), "axis" in example.view)))
    for point in POINTS.get(example.name, ()):
        assert re.search(point, text)


@pytest.mark.parametrize(
    ("formula", "start", "optimizers", "untrue"),
    [
        ("max(abs(x), abs(y))", [30, -20], ["gd"], "flat"),
        ("x^2 + 9*y^2", [1, 1], [{"rule": "w = 0.9*w"}], "separately"),
        ("x^2 + y^2", [1, 1], [{"name": "gd", "lr": lr} for lr in (0, 5)], "ended lowest"),
        ("x^2 + y^2", [1, 1], [{"rule": "w = w - g/1e4", "schedule": "cosine"}], "schedule"),
        ("x^2 + y^2", [0, 0], ["gd", "adam"], "rates"),
        ("x^2 + y^2 + 1e6", [1, 1], [{"name": "gd", "lr": 0.01}], "1,000,000 to 1,000,000"),
    ],
)
def test_what_only_looks_like_a_cause_is_not_told(formula, start, optimizers, untrue):
    remarks = told({"surface": {"formula": formula}, "start": start, "optimizers": optimizers})
    assert remarks
    assert untrue not in " ".join(remarks)


def test_a_fault_costs_the_sentence_and_not_the_race(monkeypatch, caplog):
    monkeypatch.setattr(module, "conclusion", lambda _: 1 / 0)
    assert told({}) == []
    assert "ZeroDivisionError" in caplog.text


def test_causes_come_from_what_a_rule_does_and_not_from_its_name():
    def race(*optimizers):
        return told(OPENING | {"optimizers": list(optimizers)})

    plain = race({"name": "gd", "lr": 0.0188})
    assert race({"name": "momentum", "lr": 0.0188, "params": {"beta": 0}}) == plain
    assert race({"rule": "w = w - lr*g", "lr": 0.0188}) == plain
    typed = race({"rule": "v = 0.9*v + 0.1*g\nw = w - lr*v", "lr": 0.0325})
    assert typed == race({"name": "momentum", "lr": 0.0325})
    assert "momentum" in " ".join(typed)


@pytest.mark.parametrize("formula", ["x^2 + 25*y^2", "(x^2 - 1)^2 + 0.3*x + y^2"])
@pytest.mark.parametrize(("height", "length"), [(2.0**-30, 1), (2.0**20, 2.0**10)])
def test_no_remark_depends_on_units(formula, height, length):
    def in_units(height, length):
        scaled = re.sub("[xy]", rf"(\g<0>/{length!r})", formula)
        rates = {"gd": 0.036, "momentum": 0.06, "nesterov": 0.004}
        scenario = {
            "surface": {
                "formula": f"{height!r}*({scaled})",
                "domain": [[-3 * length, 3 * length]] * 2,
            },
            "start": [1.8 * length, length],
            "optimizers": [
                {"name": name, "lr": lr * length**2 / height} for name, lr in rates.items()
            ],
        }
        return [
            re.sub(rf"(above|up to|from| to) (about )?-?{NUMBER}", "", text)
            for text in told(scenario)
        ]

    assert in_units(height, length) == in_units(1, 1)
