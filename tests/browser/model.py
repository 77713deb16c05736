"""What a user has entered, by the rules of docs/playground.md and none of the page's code."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

OWN = "typed"
# Each right text with its parameters' defaults. An empty editor offers the first.
FORMULAS = {
    "surface": {
        "sin(x)*cos(y) + (x^2 + y^2)/10": {},
        "x^2 + 5y^2": {},
        "a*x^2 + y^2 + b*sin(x)": {"a": 1, "b": 1},
        "(x - a)^2 + (y + 1)^4": {"a": 1},
    },
    "rule": {
        "m = beta*m + g\nw = w - lr*sign(m)": {"beta": 0.9},
        "w = w - lr*g": {},
        "v = beta*v + a*g\nw = w - lr*v": {"beta": 0.9, "a": 1},
    },
    "schedule": {"lr / (1 + e)^0.75": {}, "lr / (1 + b^2*e)": {"b": 1}, "lr * 0.9^e": {}},
}


@dataclass
class Box:
    """One setting. A `place` is what a grey value was chosen for, and stays behind with."""

    typed: Any = None
    is_wrong: bool = False
    grey: dict = field(default_factory=dict)
    last_usable: Any = field(default=None, compare=False)

    def enter(self, value, is_wrong=False, place=None):
        self.typed, self.is_wrong = value, is_wrong
        self.grey.pop(place, None)

    def suggest(self, value, place):
        self.enter(None)
        self.grey[place] = value

    def use(self, place=None):
        """The value to race, or None for the default."""
        if not self.is_wrong:
            self.last_usable = self.grey.get(place) if self.typed is None else self.typed
        return self.last_usable


def boxes(*names):
    return {name: Box() for name in names}


@dataclass
class Choice:
    """A menu of surfaces, rules or schedules. Every entry keeps its own parameters."""

    dialect: str
    chosen: str
    params: dict[str, dict[str, Box]]
    formula: Box = field(default_factory=Box)

    @classmethod
    def among(cls, dialect, entries, chosen):
        params = {name: boxes(*entry["params"]) for name, entry in entries.items()}
        own = boxes(*(name for names in FORMULAS[dialect].values() for name in names))
        return cls(dialect, chosen, params | {OWN: own})

    @property
    def text(self):
        return self.formula.use() or next(iter(FORMULAS[self.dialect]))

    @property
    def settings(self):
        own = self.params[self.chosen]
        names = FORMULAS[self.dialect][self.text] if self.chosen == OWN else own
        return {name: own[name] for name in names}

    def label_of(self, name, owner):
        return name if self.dialect == "surface" and self.chosen != OWN else f"{owner} {name}"

    def spec(self, place=None):
        params = stated({name: box.use(place) for name, box in self.settings.items()})
        if self.chosen != OWN:
            return {"name": self.chosen, "params": params}
        text = {"rule" if self.dialect == "rule" else "formula": self.text}
        return text | {"params": FORMULAS[self.dialect][self.text] | params}


@dataclass
class Optimizer:
    rule: Choice
    schedule: Choice
    unit: str = "epoch"
    label: str = ""
    numbers: dict = field(
        default_factory=lambda: boxes("lr", "batch_size", "clip_norm", "clip_value")
    )
    look: Any = field(default=None, compare=False)
    """Its colour and marker, as they were first seen."""


def stated(values):
    return {name: value for name, value in values.items() if value is not None}


def by_name(entries):
    return {each["name"]: each for each in entries}


class Catalog:
    def __init__(self, reply):
        self.surfaces, self.rules, self.schedules = (
            by_name(entry | {"params": by_name(entry["params"])} for entry in reply[kind])
            for kind in ("surfaces", "optimizers", "schedules")
        )

    def optimizer(self, name):
        return Optimizer(
            Choice.among("rule", self.rules, name),
            Choice.among("schedule", self.schedules, "constant"),
        )

    def blank(self):
        own = {name: boxes("start", "target", "rows") for name in [*self.surfaces, OWN]}
        return Settings(Choice.among("surface", self.surfaces, "bowl"), own)


@dataclass
class Settings:
    surface: Choice
    per_surface: dict[str, dict[str, Box]]
    optimizers: list[Optimizer] = field(default_factory=list)
    shared: dict = field(default_factory=lambda: boxes("steps", "noise", "seed", "steps_per_epoch"))

    @property
    def here(self):
        return self.per_surface[self.surface.chosen]

    @property
    def place(self):
        return self.surface.text if self.surface.chosen == OWN else self.surface.chosen

    def place_of(self, optimizer):
        return self.place, optimizer.rule.chosen

    def has_rows(self, catalog):
        return self.surface.chosen != OWN and bool(catalog.surfaces[self.surface.chosen]["columns"])

    def scenario(self, catalog):
        """The request to the API. Its values become the last usable ones."""
        rows = self.here["rows"].use()
        surface = {"name": self.surface.chosen, "data": rows} if rows else self.surface.spec()
        optimizers = []
        for each in self.optimizers:
            numbers = {
                name: box.use(self.place_of(each))
                for name, box in each.numbers.items()
                if name != "batch_size" or self.has_rows(catalog)
            }
            more = {"label": each.label, "schedule": each.schedule.spec() | {"unit": each.unit}}
            optimizers.append(each.rule.spec(self.place_of(each)) | stated(numbers) | more)
        conditions = self.shared | {name: self.here[name] for name in ("start", "target")}
        used = {name: box.use(self.place) for name, box in conditions.items()}
        return stated(used) | {"surface": surface, "optimizers": optimizers}

    def open_example(self, given, filled, catalog):
        """`filled` is `given` with its defaults. Other surfaces are left as they are."""
        name, blank = given["surface"]["name"], catalog.blank()
        self.surface.chosen = name
        self.surface.params[name] = blank.surface.params[name]
        self.per_surface[name] = blank.per_surface[name]
        for key, box in (self.surface.settings | self.shared).items():
            box.enter((filled["surface"]["params"] | filled)[key])
        if "start" in given:
            self.here["start"].suggest(given["start"], name)
        self.optimizers = []
        for spec, full in zip(given["optimizers"], filled["optimizers"], strict=True):
            self.optimizers.append(each := catalog.optimizer(spec["name"]))
            each.label, each.schedule.chosen = spec.get("label", ""), full["schedule"]["name"]
            for key, box in each.rule.settings.items():
                box.suggest(full["params"][key], self.place_of(each))
            for key, box in each.schedule.settings.items():
                box.enter(full["schedule"]["params"][key])
            for key, box in each.numbers.items():
                box.enter(spec.get(key))
            if "lr" in spec:
                each.numbers["lr"].suggest(spec["lr"], self.place_of(each))

    def duplicate(self, index):
        copy = deepcopy(self.optimizers[index])
        copy.label, copy.look = "", None
        self.optimizers.insert(index + 1, copy)
