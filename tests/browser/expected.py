"""Holds the screen against the API's answer for a model's settings."""

import json
import math
from collections import defaultdict
from contextlib import suppress
from fractions import Fraction

import pytest
from descent_lab.runs.wording import NO_STEP

from .model import OWN

READ_CONTROLS = """() => [...document.querySelectorAll(
    "#controls :is(input:not([type=range]), textarea, select)"
)].map((box) => [
    box.ariaLabel,
    box.type === "checkbox" ? box.checked : box.value,
    box.ariaInvalid === "true",
    box.classList.contains("default"),
])"""
READ_LOOKS = """(markers) => markers.map(
    (marker) => `${marker.className} ${marker.style.getPropertyValue("--run")}`
)"""
READ_SCORES = "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
PATHS = """JSON.stringify(value.runs.map(
    ({ x, y, loss }) => ({ x: [...x], y: [...y], loss: [...loss] })
))"""
CAPTIONS = {"lr": "rate", "batch_size": "batch"}


def number(text):
    """The number that a text stands for, or else the text."""
    with suppress(ValueError, AttributeError, ZeroDivisionError):
        return float(Fraction(text.replace(",", ".").replace("−", "-")))
    return text


def looks(screen, within="#scoreboard"):
    return screen.page.locator(f"{within} .marker").evaluate_all(READ_LOOKS)


def scores(screen):
    return screen.page.locator("#scoreboard tr.standing").evaluate_all(READ_SCORES)


def paths(screen):
    return json.loads(screen.state("race", PATHS), parse_int=float)


def paths_of(runs):
    return [{name: run[name] for name in ("x", "y", "loss")} for run in runs]


def controls(screen):
    """By label: each control's value, whether it is marked wrong, and whether it is grey."""
    seen = defaultdict(list)
    for label, value, is_wrong, is_grey in screen.page.evaluate(READ_CONTROLS):
        seen[label].append((number(value), is_wrong, is_grey))
    return dict(seen)


class Form:
    """The controls that settings call for, as `controls` reads them."""

    def __init__(self, settings, filled, given, catalog):
        self.wanted = defaultdict(list)
        self.plain("Add an optimizer", "")
        self.plain("Surface", settings.surface.chosen)
        if not settings.here["rows"].typed:
            self.choice(settings.surface, filled["surface"], "Surface", "formula")
        for name, box in settings.shared.items():
            self.box(name.replace("_", " "), box, filled[name])
        self.box("target loss", settings.here["target"], given.get("target", ""))
        self.start(settings.here["start"], filled["start"])
        for at, each in enumerate(settings.optimizers):
            owner, spec = f"Optimizer {at + 1}", filled["optimizers"][at]
            self.plain(owner, each.rule.chosen)
            self.plain(f"{owner} label", each.label)
            self.choice(each.rule, spec, owner, "rule")
            self.plain(f"{owner} schedule", each.schedule.chosen)
            if each.schedule.chosen != "constant":
                self.plain(f"{owner} schedule unit", each.unit)
                self.choice(each.schedule, spec["schedule"], owner, "schedule formula")
            for name, box in each.numbers.items():
                label = f"{owner} {CAPTIONS[name]}" if name in CAPTIONS else name.replace("_", " ")
                if name != "batch_size" or settings.has_rows(catalog):
                    self.box(label, box, spec.get(name, ""))

    def plain(self, label, value, is_wrong=False):
        self.wanted[label].append((number(value), is_wrong, False))

    def box(self, label, box, raced):
        value = raced if box.typed is None else box.typed
        self.wanted[label].append((value, box.is_wrong, box.typed is None))

    def start(self, box, raced):
        point = box.typed or raced
        is_text = [isinstance(value, str) for value in point]
        for axis, value in enumerate(point):
            # Text that is no number is one box's fault, and a point too far out is both's.
            is_wrong = is_text[axis] if any(is_text) else box.is_wrong
            self.wanted[f"start {'xy'[axis]}"].append((value, is_wrong, not box.typed))

    def choice(self, choice, raced, owner, noun):
        if choice.chosen == OWN:
            text = choice.text if choice.formula.typed is None else choice.formula.typed
            self.plain(f"{owner} {noun}", text, choice.formula.is_wrong)
        for name, box in choice.settings.items():
            label, value = choice.label_of(name, owner), raced["params"][name]
            if isinstance(value, bool):
                self.plain(label, value)
            else:
                self.box(label, box, value)


class Answer:
    """The API's race for some settings, on the clock that `axis` names."""

    def __init__(self, settings, axis, catalog, post):
        self.given = settings.scenario(catalog)
        reply = post("trajectories", self.given)
        self.filled, self.runs = reply["scenario"], reply["runs"]
        self.form = dict(Form(settings, self.filled, self.given, catalog).wanted)
        self.rows, self.axis = 0, "steps"
        if settings.has_rows(catalog):
            surface = self.filled["surface"]
            own = self.given["surface"].get("data")
            self.rows, self.axis = len(own["input"]) if own else surface["params"]["rows"], axis
        if self.axis != "steps":
            self._cut_to_the_same_examples(post)

    def _batch(self, at):
        return min(self.given["optimizers"][at].get("batch_size", self.rows), self.rows)

    def steps_per_epoch(self, at):
        return (
            math.ceil(self.rows / self._batch(at)) if self.rows else self.filled["steps_per_epoch"]
        )

    def _examples(self, at, step):
        epochs, batches = divmod(step, self.steps_per_epoch(at))
        return epochs * self.rows + batches * self._batch(at)

    def _cut_to_the_same_examples(self, post):
        steps = self.filled["steps"]
        seen = min(self._examples(at, steps) for at in range(len(self.runs)))
        for at, run in enumerate(self.runs):
            fit = max(step for step in range(steps + 1) if self._examples(at, step) <= seen)
            if fit:
                alone = {"steps": fit, "optimizers": [self.given["optimizers"][at]]}
                [shorter] = post("trajectories", self.given | alone)["runs"]
                run.update(shorter, label=run["label"])
            else:
                run.update({name: run[name][:1] for name in ("x", "y", "loss")})
                reached = 0 if run["reached_at"] == 0 else None
                run.update(reached_at=reached, settled_at=None, summary=NO_STEP.summary)

    def _time(self, at, step):
        if self.filled.get("target") is None:
            return "–"
        if step is None:
            return "no"
        if self.axis == "steps":
            return step
        return to_three_digits(
            self._examples(at, step) / (self.rows if self.axis == "epochs" else 1)
        )

    def scores(self):
        return [
            [
                run["label"],
                self._time(at, run["reached_at"]),
                self._time(at, run["settled_at"]),
                "–" if run["loss"][-1] is None else to_three_digits(run["loss"][-1]),
                run["summary"],
            ]
            for at, run in enumerate(self.runs)
        ]


def to_three_digits(value):
    return pytest.approx(value, rel=0.0051, abs=0)


def eventually(screen, read, wanted):
    """Some controls wait for a reply of their own, after the race's."""
    with suppress(AssertionError):
        screen.until(lambda: read() == wanted)
    assert read() == wanted


def check(screen, settings, answer):
    has_wrong = any(is_wrong for boxes in answer.form.values() for _, is_wrong, _ in boxes)
    assert screen.answered() == ("held" if has_wrong else "current")
    eventually(screen, lambda: controls(screen), answer.form)
    assert paths(screen) == paths_of(answer.runs)
    board = [[label, *map(number, rest)] for label, *rest in scores(screen)]
    assert board == answer.scores()

    seen = looks(screen)
    for optimizer, look in zip(settings.optimizers, seen, strict=True):
        optimizer.look = optimizer.look or look
    assert seen == looks(screen, "#controls") == [each.look for each in settings.optimizers]
    assert len(set(seen)) == len(seen)
