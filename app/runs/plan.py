"""A scenario checked against the catalogue, with every default filled in."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from ..catalog.optimizers import OPTIMIZERS, BuiltInOptimizer
from ..catalog.schedules import SCHEDULES
from ..catalog.surfaces import Domain
from ..formula.formula import RULE, SCHEDULE, read
from ..scenario import limits
from ..scenario.choices import Choice, built_in, look_up, refuse_both, tidy, typed_in
from ..scenario.inputs import Location, ScenarioError
from ..scenario.models import OptimizerSpec, Scenario, ScheduleSpec
from ..surfaces.surface import Surface, filled_surface, surface_of

_OPTIMIZERS = {
    alias: entry for entry in OPTIMIZERS.values() for alias in (entry.name, *entry.aliases)
}
_CONSTANT = built_in(read("lr", SCHEDULE), (), {}, "schedule", ())
_NO_SCHEDULE = ScheduleSpec(name="constant")


@dataclass
class Optimizer:
    """One optimizer of a scenario."""

    spec: OptimizerSpec
    entry: BuiltInOptimizer | None
    rule: Choice
    schedule_spec: ScheduleSpec
    schedule: Choice
    lr: float
    default_lr: float
    """The rate that suits the surface, whether or not another was given."""
    batch_size: int
    """0 where every step sees all rows."""
    steps_per_epoch: int
    label: str

    @property
    def scheduled(self) -> bool:
        return self.schedule_spec.name != "constant"

    @property
    def uses_rate(self) -> bool:
        """False for a rule or a schedule that has a name of its own in the rate's place."""
        return all(
            any(
                use.text == "lr"
                for line in choice.definition.formula.lines
                for use in line.value.names()
            )
            for choice in (self.rule, self.schedule)
        )

    @property
    def steps_per_unit(self) -> int:
        return self.steps_per_epoch if self.schedule_spec.unit == "epoch" else 1

    def filled(self) -> OptimizerSpec:
        return self.spec.model_copy(
            update={
                "name": self.entry.name if self.entry else None,
                "params": self.rule.settings,
                "lr": self.lr,
                "label": self.label,
                "schedule": self.schedule_spec.model_copy(
                    update={"params": dict(self.schedule.settings)}
                ),
            }
        )


@dataclass
class Plan:
    given: Scenario
    surface: Surface
    start: tuple[float, float]
    target: float | None
    optimizers: list[Optimizer]

    @cached_property
    def scenario(self) -> Scenario:
        """The scenario with every default filled in."""
        return self.given.core().model_copy(
            update={
                "surface": filled_surface(self.given.surface, self.surface),
                "start": self.start,
                "target": self.target,
                "optimizers": [optimizer.filled() for optimizer in self.optimizers],
            }
        )

    @property
    def home(self) -> Domain:
        """The part of the plane that is shown unless a view says otherwise."""
        return self.scenario.surface.domain or self.surface.domain

    def pinned(self) -> Scenario:
        """The scenario as it is stored: settings filled in, and what follows from them left out."""
        given, filled = self.given, self.scenario
        is_colored = any(spec.color is not None for spec in given.optimizers)
        optimizers = [
            done.model_copy(
                update={
                    "label": spec.label,
                    "color": color if is_colored else None,
                    "schedule": done.schedule if optimizer.scheduled else None,
                }
            )
            for spec, done, optimizer, color in zip(
                given.optimizers, filled.optimizers, self.optimizers, self.colors, strict=True
            )
        ]
        domain = given.surface.domain if self.surface.entry else filled.surface.domain
        surface = filled.surface.model_copy(update={"domain": domain})
        return filled.model_copy(
            update={
                "surface": surface,
                "optimizers": optimizers,
                "target": given.target,
                "details": False,
            }
        )

    @property
    def colors(self) -> list[int]:
        """Each optimizer's place in the palette."""
        stated = [spec.color for spec in self.given.optimizers]
        free = (color for color in range(limits.OPTIMIZERS) if color not in stated)
        return [next(free) if color is None else color for color in stated]

    def cut_to(self, steps: int) -> "Plan":
        if steps == self.given.steps:
            return self
        return replace(self, given=self.given.model_copy(update={"steps": steps}))

    def seed_after(self, offset: int) -> int:
        """Seeds count up from the scenario's, and wrap round at their limit."""
        return (self.given.seed + offset) % (limits.SEED + 1)

    def is_random(self, optimizer: Optimizer) -> bool:
        return bool(self.given.noise or optimizer.batch_size)

    def undefined_start(self) -> ScenarioError:
        x, y = self.start
        return ScenarioError(
            ("start",), f"The surface has no finite value at ({x:g}, {y:g}). Start elsewhere."
        )


def _schedule(spec: ScheduleSpec | None, at: Location) -> tuple[ScheduleSpec, Choice]:
    if spec is None:
        return _NO_SCHEDULE, _CONSTANT
    refuse_both(spec.name, spec.formula, "formula", at)
    if spec.formula is not None:
        return spec, typed_in(spec.formula, SCHEDULE, spec.params, "schedule", at)
    entry = look_up("constant" if spec.name is None else spec.name, SCHEDULES, "schedule", at)
    choice = built_in(read(entry.formula, SCHEDULE), entry.parameters, spec.params, "schedule", at)
    if choice.settings.get("warmup", 0) >= choice.settings.get("length", 1):
        raise ScenarioError(
            (*at, "params", "length"),
            "length includes the warm-up, so it must be greater than warmup.",
        )
    return spec.model_copy(update={"name": entry.name}), choice


def _optimizer(
    spec: OptimizerSpec, scenario: Scenario, surface: Surface, at: Location
) -> Optimizer:
    refuse_both(spec.name, spec.rule, "rule", at)
    entry = None
    if spec.rule is not None:
        rule = typed_in(spec.rule, RULE, spec.params, "params", at)
    elif spec.name is None:
        raise ScenarioError(at, 'Give a name, as in {"name": "adam"}, or a rule.')
    else:
        entry = look_up(spec.name, _OPTIMIZERS, "optimizer", at)
        rule = built_in(read(entry.rule, RULE), entry.parameters, spec.params, "params", at)
    factor = surface.entry.rate_factors.get(entry.name, 1) if entry and surface.entry else 1
    default_lr = tidy(
        factor * entry.rate(*surface.rates, rule.settings) if entry else min(surface.rates)
    )
    lr = default_lr if spec.lr is None else spec.lr
    batch = spec.batch_size or scenario.batch_size
    if batch and not surface.rows:
        raise ScenarioError(
            (*at, "batch_size") if spec.batch_size else ("batch_size",),
            "Batches need a surface with data, such as linear_regression. Elsewhere, use noise.",
        )
    batch = batch if batch and batch < surface.rows else 0
    per_epoch = (
        -(-surface.rows // (batch or surface.rows)) if surface.rows else scenario.steps_per_epoch
    )
    label = spec.label or (entry.title if entry else "My rule")
    schedule_spec, schedule = _schedule(spec.schedule, (*at, "schedule"))
    return Optimizer(
        spec, entry, rule, schedule_spec, schedule, lr, default_lr, batch, per_epoch, label
    )


def _shown(value: float | bool) -> str:
    return ("off", "on")[value] if isinstance(value, bool) else f"{value:g}"


def _traits(optimizer: Optimizer) -> dict[str, str]:
    spec, schedule = optimizer.spec, SCHEDULES.get(optimizer.schedule_spec.name or "")
    return {
        "batch": f"batch {optimizer.batch_size}" if optimizer.batch_size else "all rows",
        "schedule": schedule.title.lower() if schedule else "typed schedule",
        **{name: f"{name} {_shown(value)}" for name, value in optimizer.rule.settings.items()},
        "rate": f"rate {optimizer.lr:g}",
        "clipping": "clipped" if spec.clip_norm or spec.clip_value else "unclipped",
        "limit": f"clipped at {spec.clip_norm or spec.clip_value or math.inf:g}",
    }


def _tell_apart(optimizers: list[Optimizer]) -> None:
    """Add to each default label that is shared the first setting in which they all differ."""
    for label, count in Counter(optimizer.label for optimizer in optimizers).items():
        if count == 1:
            continue
        alike = [optimizer for optimizer in optimizers if optimizer.label == label]
        traits = [_traits(optimizer) for optimizer in alike]
        telling = next(
            (key for key in traits[0] if len({t.get(key) for t in traits} - {None}) == count), None
        )
        for number, (optimizer, own) in enumerate(zip(alike, traits, strict=True), 1):
            if not optimizer.spec.label:
                optimizer.label = (f"{label}, {own[telling]}" if telling else f"{label} {number}")[
                    : limits.LABEL_LENGTH
                ]


def _refuse_shared_colors(specs: list[OptimizerSpec]) -> None:
    colors = [spec.color for spec in specs]
    for index, color in enumerate(colors):
        if color is not None and color in colors[:index]:
            raise ScenarioError(
                ("optimizers", index, "color"), f"An earlier optimizer has color {color} too."
            )


def prepare(scenario: Scenario) -> Plan:
    _refuse_shared_colors(scenario.optimizers)
    surface = surface_of(scenario.surface, scenario.start)
    optimizers = [
        _optimizer(spec, scenario, surface, ("optimizers", index))
        for index, spec in enumerate(scenario.optimizers)
    ]
    if len(optimizers) > 1:
        _tell_apart(optimizers)
    target = scenario.target
    if target is None and surface.lowest is not None:
        target = tidy(surface.lowest + surface.tolerance, 15)
    return Plan(scenario, surface, scenario.start or surface.start, target, optimizers)
