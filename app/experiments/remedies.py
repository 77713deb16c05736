"""For each run that fell short, one change that has been run and does better."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..runs.plan import Plan, prepare
from ..scenario import limits
from ..scenario.job import VALUE_WORK, Job
from ..scenario.models import Scenario
from .race import Run, race
from .remedy_changes import written
from .remedy_goal import FLOOR_SAMPLES, Goal, floor_of, needs_remedy, usual_loss
from .remedy_search import Cure, Search, least_work, work_of

_ENOUGH_WORK, _ENOUGH_RUNS = 5_000_000_000, 1000
"""A search may spend the larger: this much, or this many runs. Either covers all its dials."""
_MOST_WORK = limits.WORK // 8
"""What all of a request's searches share, beyond their least. Nobody waits long for advice."""
_TOO_MUCH = "Use fewer steps, rows or optimizers."


@dataclass
class Remedy:
    say: str
    """The change with its value, and what it achieved."""
    scenario: Scenario
    """The whole race, with that one change made."""

    def __repr__(self) -> str:
        return f"Remedy({self.say!r})"


@dataclass
class Remedies:
    remedies: list[Remedy | None]
    """One for each run: null if it is fine, or if nothing that was tried does better."""


@dataclass
class Advice:
    """`advice[0]` and `advice["Adam"]` are a run's remedy, or None."""

    remedies: list[Remedy | None]
    labels: list[str]
    needed: list[bool]
    scenario: Scenario

    def reply(self) -> Remedies:
        return Remedies(self.remedies)

    def __getitem__(self, run: int | str) -> Remedy | None:
        if isinstance(run, str):
            return dict(zip(self.labels, self.remedies, strict=True))[run]
        return self.remedies[run]

    def __iter__(self) -> Iterator[Remedy | None]:
        return iter(self.remedies)

    def __len__(self) -> int:
        return len(self.remedies)


def _achieved(new: Run, old: Run, floor: float) -> str:
    if new.settled_at is not None:
        return f"it settles at step {new.settled_at}"
    loss, before = float(new.loss[-1]), float(old.loss[-1])
    # Enough digits to show the gain, on a surface whose losses are all near one large number.
    digits = next((n for n in range(3, 17) if f"{loss:.{n - 1}g}" != f"{before:.{n - 1}g}"), 17)
    shown = written(float(f"{loss:.{digits}g}"))
    if new.outcome == "minimum":
        return f"it rests in a minimum, at a loss of {shown}"
    if new.outcome == "oscillating" and loss - floor < (usual_loss(new) - floor) / 2:
        return f"it oscillates, and its last step happens to have a loss of {shown}"
    return f"it ends at a loss of {shown}"


def _with_the_rest_held(plan: Plan, index: int, changed: Scenario) -> Scenario:
    """Writes down any default that would have followed the change."""
    old, specs = plan.optimizers[index], list(changed.optimizers)
    own, title = specs[index], old.entry.title if old.entry else "My rule"
    replaced = (own.name, own.rule) != (old.spec.name, old.spec.rule)
    by_rate = old.label == f"{title}, rate {old.lr:g}"
    # The run's own label follows only where it would have become untrue.
    if replaced and old.label.partition(",")[0] == title:
        own = own.model_copy(update={"label": None})
    elif by_rate and own.label and own.lr not in (None, old.lr):
        own = own.model_copy(update={"label": f"{title}, rate {own.lr:g}"})
    specs[index] = own

    after = prepare(changed.model_copy(update={"optimizers": specs})).optimizers
    for at, (was, now) in enumerate(zip(plan.optimizers, after, strict=True)):
        if specs[at].lr is None and now.lr != was.lr:
            specs[at] = specs[at].model_copy(update={"lr": was.lr})
        still_true = at != index or (by_rate and not replaced and own.lr in (None, old.lr))
        if now.label != was.label and still_true:
            specs[at] = specs[at].model_copy(update={"label": was.label})
    return changed.model_copy(update={"optimizers": specs})


def _remedy(plan: Plan, index: int, old: Run, cure: Cure | None) -> Remedy | None:
    if cure is None:
        return None
    scenario = _with_the_rest_held(plan, index, cure.scenario)
    return Remedy(f"{cure.words}: {_achieved(cure.run, old, plan.surface.lowest or 0)}.", scenario)


def _reply_work(plan: Plan) -> int:
    """Every remedy repeats the caller's rows."""
    values = sum(map(len, (plan.given.surface.data or {}).values()))
    return VALUE_WORK * values * len(plan.optimizers)


def remedies(scenario: Scenario, job: Job) -> Advice:
    plan = prepare(scenario)
    costs = [work_of(plan, index) for index in range(len(plan.optimizers))]
    least = [least_work(plan, index) for index in range(len(costs))]
    floor_work = FLOOR_SAMPLES * min(costs) // scenario.steps if plan.surface.lowest is None else 0
    certain = sum(least) + floor_work + _reply_work(plan)
    job.charge(0, _TOO_MUCH, certain)
    plain = prepare(scenario.model_copy(update={"details": False})) if scenario.details else plan
    runs = race(plain, job).runs

    needed = [needs_remedy(plan, run) for run in runs]
    needy = [index for index, needs in enumerate(needed) if needs]
    floor = floor_of(plan.surface) if needy else None
    # By the server's limit in the library too, so that both give the same advice.
    spare = min(_MOST_WORK, max(0, limits.WORK - certain - sum(costs)) // 2)
    tasks = []
    for index in needy:
        more = min(max(_ENOUGH_WORK, _ENOUGH_RUNS * costs[index]), spare // len(needy))
        goal = Goal(plan, runs[index], floor, plan.is_random(plan.optimizers[index]))
        tasks.append((more, Search(plan, index, goal, least[index] + more, job).cure))
    job.charge(sum(work for work, _ in tasks), _TOO_MUCH)
    cures = dict(zip(needy, job.map(tasks), strict=True))
    found = [_remedy(plan, index, run, cures.get(index)) for index, run in enumerate(runs)]
    return Advice(found, [run.label for run in runs], needed, plan.scenario)
