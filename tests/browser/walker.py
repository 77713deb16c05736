"""A user who works the controls at random, and a model of what they have entered."""

import math
import random
from copy import deepcopy

from descent_lab.web.gallery import EXAMPLES

from .expected import CAPTIONS, Answer, check, number
from .model import FORMULAS, OWN, Catalog

MOST_OPTIMIZERS = 6
NO_NUMBERS = ["abc", "1e", "0.1.2", "1/0"]
# Right texts, and numbers that are wrong.
NUMBERS = {
    "steps": (["1", "7", "40", "120", "1e2"], ["0", "2.5", "1e9"]),
    "noise": (["0", "0,3", "1.5"], ["-1"]),
    "seed": (["0", "3", "77"], ["-1", "0.5"]),
    "steps_per_epoch": (["1", "4", "25"], ["0", "1.5"]),
    "target": (["0", "0.5", "-1", "1e-6"], []),
    "start": (["0", "-1.5", "2/3", "0,25", "3"], ["1e13"]),
    "lr": (["0", "0.01", "0,05", "1e-7", "2/11", "0.5", "30"], ["-0.1"]),
    "batch_size": (["1", "8", "32", "5000"], ["0", "2.5"]),
    "clip_norm": (["0.5", "2"], ["0", "-1"]),
    "clip_value": (["0.1", "3"], ["0"]),
    "rows": (["12", "60", "250"], ["0", "9.5"]),
    # Any longer, and it would depend on the length whether it is right.
    "warmup": (["0"], ["-1", "0.5"]),
}
WRONG_FORMULAS = {
    "surface": ["sni(x)+y^2", "x^2 + (y", "x^2 +", ""],
    "rule": ["w = w - lr*", "m = g", ""],
    "schedule": ["lr / (1 +", "lr * sni(e)"],
}
TABS = ["Inside a step", "Rates", "Best rates", "Setting map"]
FOLDS = "#controls details:not([open]) > summary"
ACTIONS = {}


def action(weight):
    """An action returns False if it does not apply now."""

    def register(method):
        ACTIONS[method] = weight
        return method

    return register


def texts_for(parameter):
    (low, high), (least, most) = parameter["range"], parameter["allowed"]
    is_whole = parameter["kind"] == "integer"
    values = [low, parameter["default"], low + (high - low) / 4]
    wrong = [least - 1] * (least > -1e300) + [1] * (most == 1) + [2.5] * is_whole
    return [str(int(value) if is_whole else value) for value in values], list(map(str, wrong))


class Walker:
    def __init__(self, screen, post, catalog, seed):
        self.screen, self.page, self.post = screen, screen.page, post
        self.catalog, self.random = Catalog(catalog), random.Random(seed)
        self.now, self.past, self.future = self.catalog.blank(), [], []
        self.axis, self.log = "steps", []
        self.take_example(EXAMPLES[0])
        self.look()

    def look(self):
        self.screen.answered()
        while self.page.locator(FOLDS).count():
            self.page.locator(FOLDS).first.press("Enter")
        self.answer = Answer(self.now, self.axis, self.catalog, self.post)
        check(self.screen, self.now, self.answer)

    def step(self):
        before, logged = deepcopy(self.now), len(self.log)
        while True:
            [act] = self.random.choices(list(ACTIONS), list(ACTIONS.values()))
            self.log.append(f"\n{act.__name__}")
            if act(self) is not False:
                break
            del self.log[logged:]
        if act is Walker.example or (act not in (Walker.undo, Walker.redo) and self.now != before):
            self.past, self.future = [*self.past, before], []
        self.look()

    def pick(self, options):
        choice = self.random.choice(list(options))
        self.log.append(repr(choice))
        return choice

    def optimizer(self):
        at = self.pick(range(len(self.now.optimizers)))
        return at, self.now.optimizers[at], f"Optimizer {at + 1}"

    def kind(self, entries):
        return self.pick([*entries, *[OWN] * (len(entries) // 3)])

    def write(self, field, right, wrong):
        """Gives the value that was typed, and whether it is wrong."""
        [texts] = self.random.choices([right, wrong or NO_NUMBERS, NO_NUMBERS, [""]], [6, 2, 1, 2])
        text = self.pick(texts)
        field.press("ControlOrMeta+a")
        # Something is always typed, for deleting nothing from an empty box is no edit.
        self.page.keyboard.type(text or " ")
        self.page.keyboard.press(self.random.choice(["Enter", "Tab"]))
        return (number(text), text not in right) if text else (None, False)

    def type_into(self, label, box, texts, place=None):
        box.enter(*self.write(self.screen.field(label), *texts), place)

    def parameter(self, choice, entries, owner, place=None):
        if not choice.settings:
            return False
        name = self.pick(choice.settings)
        label, box = choice.label_of(name, owner), choice.settings[name]
        if choice.chosen == OWN:
            return self.type_into(label, box, (["0.5", "0.8", "2"], []))
        parameter = entries[choice.chosen]["params"][name]
        if parameter["kind"] != "switch":
            return self.type_into(label, box, NUMBERS.get(name) or texts_for(parameter), place)
        was = box.use(place)
        self.screen.field(label).click()
        return box.enter(not (parameter["default"] if was is None else was), place=place)

    def formula(self, choice, label):
        if choice.chosen != OWN:
            return False
        right = list(FORMULAS[choice.dialect])[1:]
        text = self.pick(right + WRONG_FORMULAS[choice.dialect])
        self.screen.field(label).fill(text)
        self.screen.field(label).blur()
        return choice.formula.enter(text, text not in right)

    @action(5)
    def choose_surface(self):
        with_rows = [name for name, entry in self.catalog.surfaces.items() if entry["columns"]]
        self.now.surface.chosen = self.kind([*self.catalog.surfaces, *with_rows, "bowl", OWN])
        self.screen.field("Surface").select_option(self.now.surface.chosen)

    @action(4)
    def surface_parameter(self):
        if self.now.here["rows"].typed:
            return False
        return self.parameter(self.now.surface, self.catalog.surfaces, "Surface")

    @action(10)
    def surface_formula(self):
        return self.formula(self.now.surface, "Surface formula")

    @action(3)
    def start_by_box(self):
        box, axis = self.now.here["start"], self.pick([0, 1])
        point = list(box.typed or self.answer.filled["start"])
        point[axis], _ = self.write(self.screen.field(f"start {'xy'[axis]}"), *NUMBERS["start"])
        if point[axis] is None:
            return box.enter(None, place=self.now.place)
        is_wrong = any(isinstance(value, str) or value > 1e12 for value in point)
        return box.enter(point, is_wrong, self.now.place)

    @action(2)
    def start_by_click(self):
        self.screen.click("Overlay")
        self.screen.ready()
        plot = self.page.locator(".trails").first
        plot.scroll_into_view_if_needed()
        area = plot.bounding_box()
        across, down = (self.random.uniform(0.3, 0.7) for _ in "xy")
        pixel = [area["x"] + across * area["width"], area["y"] + down * area["height"]]
        # A press on the ring takes hold of the start, and does not move it.
        if self.page.evaluate("(at) => document.elementFromPoint(...at).matches('.handle')", pixel):
            return False
        self.page.mouse.click(*pixel)
        point = [float(self.screen.field(f"start {name}").input_value()) for name in "xy"]
        assert point != self.answer.filled["start"]
        return self.now.here["start"].enter(point, place=self.now.place)

    @action(5)
    def condition(self):
        name = self.pick([*self.now.shared, "target"])
        if name == "target":
            self.type_into("target loss", self.now.here[name], NUMBERS[name])
        else:
            self.type_into(name.replace("_", " "), self.now.shared[name], NUMBERS[name])

    @action(2)
    def add(self):
        if len(self.now.optimizers) == MOST_OPTIMIZERS:
            return False
        name = self.kind(self.catalog.rules)
        self.screen.field("Add an optimizer").select_option(name)
        return self.now.optimizers.append(self.catalog.optimizer(name))

    @action(3)
    def remove(self):
        if len(self.now.optimizers) == 1:
            return False
        at, _, owner = self.optimizer()
        del self.now.optimizers[at]
        return self.screen.click(f"Remove {owner.lower()}")

    @action(2)
    def duplicate(self):
        if len(self.now.optimizers) == MOST_OPTIMIZERS:
            return False
        at, _, owner = self.optimizer()
        self.screen.click(f"Duplicate: {owner.lower()}")
        return self.now.duplicate(at)

    @action(2)
    def move(self):
        at, _, owner = self.optimizer()
        to = at + self.pick([-1, 1])
        if not 0 <= to < len(self.now.optimizers):
            return False
        self.screen.click(f"Move {'up' if to < at else 'down'}: {owner.lower()}")
        return self.now.optimizers.insert(to, self.now.optimizers.pop(at))

    @action(3)
    def choose_rule(self):
        _, each, owner = self.optimizer()
        each.rule.chosen = self.kind(self.catalog.rules)
        self.screen.field(owner).select_option(each.rule.chosen)

    @action(6)
    def rule_parameter(self):
        _, each, owner = self.optimizer()
        return self.parameter(each.rule, self.catalog.rules, owner, self.now.place_of(each))

    @action(8)
    def rule_formula(self):
        _, each, owner = self.optimizer()
        return self.formula(each.rule, f"{owner} rule")

    @action(10)
    def optimizer_number(self):
        at, each, owner = self.optimizer()
        name = self.pick(["lr", *each.numbers, "batch_size"])
        if name == "batch_size" and not self.answer.rows:
            return False
        if name in CAPTIONS:
            field = self.screen.field(f"{owner} {CAPTIONS[name]}")
        else:
            field = self.screen.field(name.replace("_", " ")).nth(at)
        return each.numbers[name].enter(*self.write(field, *NUMBERS[name]), self.now.place_of(each))

    @action(3)
    def rate_by_slider(self):
        at, each, owner = self.optimizer()
        before = self.answer.filled["optimizers"][at]["lr"]
        # At an end of its usual range, a slider can go only one way.
        if (
            each.numbers["lr"].is_wrong
            or before == 0
            or 1e-4 <= before < 1.1e-4
            or 9 < before <= 10
        ):
            return False
        key = self.pick(["ArrowLeft", "ArrowRight"])
        self.screen.field(f"{owner} rate slider").press(key)
        after = float(self.screen.field(f"{owner} rate").input_value())
        assert 1 < (after / before if key == "ArrowRight" else before / after) < 1.1
        return each.numbers["lr"].enter(after, place=self.now.place_of(each))

    @action(3)
    def choose_schedule(self):
        at, each, owner = self.optimizer()
        each.schedule.chosen = self.kind(self.catalog.schedules)
        self.screen.field(f"{owner} schedule").select_option(each.schedule.chosen)
        self.screen.click("Race")
        length = each.schedule.settings.get("length")
        # At first it lasts as long as the race.
        if length and length.typed is None:
            epoch = self.answer.steps_per_epoch(at) if each.unit == "epoch" else 1
            length.enter(math.ceil(self.answer.filled["steps"] / epoch))

    @action(8)
    def schedule_setting(self):
        _, each, owner = self.optimizer()
        if each.schedule.chosen == "constant":
            return False
        part = self.pick(["unit", "formula", "parameter", "parameter"])
        if part == "formula":
            return self.formula(each.schedule, f"{owner} schedule formula")
        if part == "parameter":
            return self.parameter(each.schedule, self.catalog.schedules, owner)
        each.unit = "step" if each.unit == "epoch" else "epoch"
        return self.screen.field(f"{owner} schedule unit").select_option(each.unit) and None

    @action(2)
    def label(self):
        _, each, owner = self.optimizer()
        each.label = self.pick(sorted({"", "Mine", "<b>β</b>", "GD"} - {each.label}))
        field = self.screen.field(f"{owner} label")
        field.press("ControlOrMeta+a")
        field.press("Delete")
        self.page.keyboard.type(each.label)
        field.blur()

    @action(6)
    def edit_rows(self):
        if not self.answer.rows:
            return False
        rows = self.post("surface", {"surface": self.answer.given["surface"], "resolution": 8})[
            "data"
        ]
        self.screen.click("Data")
        self.page.locator("#data-chart:not(.stale)").wait_for()
        name = self.pick(["Add", "Add", "Restore"] + ["Remove last"] * (self.answer.rows > 1))
        row = {"input": self.pick([-1, 0.5, 2]), "target": self.pick([0, 1]), "rare": 0}
        for column in ("input", "target"):
            self.screen.type(column, str(row[column]))
        self.screen.click(name)
        self.screen.click("Race")
        changed = {
            column: [*values, row[column]] if name == "Add" else values[:-1]
            for column, values in rows.items()
        }
        return self.now.here["rows"].enter(None if name == "Restore" else changed)

    @action(5)
    def choose_axis(self):
        if not self.answer.rows:
            return False
        self.axis = self.pick(["steps", "epochs", "examples"])
        return self.screen.field("Chart against").select_option(self.axis) and None

    @action(1)
    def choose_view(self):
        self.screen.click(self.pick(["Overlay", "Side by side", "Zoom in", "Zoom out", "3-D"]))
        # Drawn in software, 3-D would take most of the walk's time.
        if self.log[-1] == "'3-D'":
            self.screen.ready()
            self.screen.click("Overlay")

    @action(1)
    def visit_tab(self):
        self.screen.click(self.pick(TABS))
        self.screen.click("Race")

    def take_example(self, example):
        filled = self.post("trajectories", example.scenario)["scenario"]
        self.now.open_example(example.scenario, filled, self.catalog)
        self.axis = example.view.get("axis", "steps")

    @action(1)
    def example(self):
        example = EXAMPLES[self.pick(range(len(EXAMPLES)))]
        self.screen.click("Examples")
        self.page.locator("#gallery").get_by_role("button", name=example.title).click()
        self.take_example(example)

    @action(2)
    def tune_all(self):
        filled = self.answer.filled
        open_rates = [spec | {"lr": None} for spec in filled["optimizers"]]
        best = self.post("tune", filled | {"optimizers": open_rates})["evidence"]
        self.screen.click("Tune all")
        rates = [each["lr"] for each in best]
        self.screen.until(lambda: [s["lr"] for s in self.screen.scenario()["optimizers"]] == rates)
        self.page.locator("[data-panel=tune]:not(.pending)").wait_for()
        self.screen.click("Race")
        for each, spec, rate in zip(self.now.optimizers, filled["optimizers"], rates, strict=True):
            if rate != spec["lr"]:
                each.numbers["lr"].suggest(rate, self.now.place_of(each))

    def travel(self, name, keys, source, destination):
        button = self.page.get_by_role("button", name=name)
        assert button.is_enabled() == bool(source)
        if not source:
            return False
        if self.pick(["button", "keys"]) == "keys":
            self.page.keyboard.press(keys)
        else:
            button.click()
        destination.append(self.now)
        self.now = source.pop()
        return True

    @action(7)
    def undo(self):
        return self.travel("Undo", "Control+z", self.past, self.future)

    @action(12)
    def redo(self):
        return self.travel("Redo", "Control+Shift+z", self.future, self.past)

    @action(1.5)
    def reload(self):
        self.page.reload()
        self.screen.ready()
        self.past, self.future = [], []
