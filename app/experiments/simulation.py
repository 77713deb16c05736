"""One optimizer of a plan on the kernel: a single traced run, or many lanes at once."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from ..engine.instructions import Floats
from ..engine.program import NO_NOISE, Feed
from . import verdict
from .descent import EVIDENCE, Design, program_for, windows
from .job import SLICE_WORK, TASK_WORK
from .plan import Plan, Runner

_AT_THE_END = {"final_x", "final_y", "final_loss"}
_NEEDS = {
    "settled_at": ("last_above",),
    "rested_at": ("rested_at", "rest_x", "rest_y"),
    "outcome": EVIDENCE,
    "basin": EVIDENCE,
}


@lru_cache(maxsize=64)
def _watched(fields: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name for field in fields for name in _NEEDS.get(field, (field,)))


@lru_cache(maxsize=8)
def _noise(seed: int, steps: int) -> Floats:
    # NumPy has frozen this stream. The shuffles use the plain seed, so the two are unrelated.
    return np.random.RandomState([seed, 1]).standard_normal((steps, 2))


class Simulation:
    def __init__(
        self,
        plan: Plan,
        runner: Runner,
        fields: tuple[str, ...],
        varying: frozenset[str] = frozenset(),
    ) -> None:
        self.plan, self.runner, self._fields = plan, runner, fields
        self.steps = plan.given.steps
        terrain, spec = plan.terrain, runner.spec
        design = Design(
            terrain.choice.shape,
            runner.rule.shape,
            runner.schedule.shape,
            noisy=plan.given.noise > 0,
            batched=runner.batch_size > 0,
            clips_value=spec.clip_value is not None,
            clips_norm=spec.clip_norm is not None,
            varying=varying,
            watched=_watched(fields),
        )
        self.program = program_for(design)
        hurries = _AT_THE_END.issuperset(fields) and terrain.is_tame
        self._hurried = program_for(design._replace(hurried=True)) if hurries else None
        self._values = {
            **terrain.inputs,
            **runner.rule.inputs(),
            **runner.schedule.inputs(),
            "start.x": plan.start[0],
            "start.y": plan.start[1],
            "lr": runner.lr,
            "steps_per_unit": runner.steps_per_unit,
            "target": -np.inf if plan.target is None else plan.target,
            "noise": plan.given.noise,
            "clip_value": spec.clip_value or 0,
            "clip_norm": spec.clip_norm or 0,
            "rest_radius": terrain.span * verdict.NEAR / 2,
        }

    def work(self, lanes: int = 1) -> int:
        terrain = self.plan.terrain
        work = self.program.work(lanes, self.steps, terrain.rows, self.runner.batch_size)
        if "outcome" in self._fields or "basin" in self._fields:
            work += terrain.calculus.newton.work(lanes, 0, terrain.rows) + 10 * lanes * len(
                terrain.landmarks
            )
        return work + TASK_WORK + (1000 * self.steps if self.plan.given.noise else 0)

    def slices(self, lanes: int) -> Iterator[slice]:
        """`lanes` in pieces of a task's size, in whole blocks where a task holds several."""
        block = (self._hurried or self.program).block
        size = max(1, SLICE_WORK * block // self.work(block))
        size = size // block * block or (size if self.plan.terrain.rows else block)
        return (slice(begin, min(begin + size, lanes)) for begin in range(0, lanes, size))

    def _feed(self, seed: int) -> Feed:
        noise = _noise(seed, self.steps) if self.plan.given.noise else NO_NOISE
        return Feed(noise, self.plan.terrain.columns, self.runner.batch_size, seed)

    def run(self, lanes: Mapping[str, Floats], seed: int, traced: int = 0) -> tuple[Floats, Floats]:
        feed = self._feed(seed)
        return self.program.run(self._values, lanes, self.steps, feed, windows(self.steps), traced)

    def _results(self, lanes: Mapping[str, Floats], seed: int) -> Floats:
        if not self._hurried:
            return self.run(lanes, seed)[0]
        last_only = [(self.steps, self.steps)] * len(windows(self.steps))
        results = self._hurried.run(self._values, lanes, self.steps, self._feed(seed), last_only)[0]
        if (strayed := results[-1] < self.steps).any():
            again = {name: values[strayed] for name, values in lanes.items()}
            results[:, strayed] = self.run(again, seed)[0]
        return results

    def fields(self, lanes: Mapping[str, Floats], seed: int) -> dict[str, Floats]:
        """Each requested field by lane, with NaN for none. `outcome` indexes `verdict.OUTCOMES`."""
        results = self._results(lanes, seed)
        found = dict(zip(self.program.output_names, results, strict=True))
        finished = found["last_step"] == self.steps
        if "reached_at" in found:
            found["reached_at"] = np.where(
                found["reached_at"] < np.inf, found["reached_at"], np.nan
            )
        if "last_above" in found:
            found["settled_at"] = settled_at(found["last_above"], found["last_step"], self.steps)
        if "rested_at" in found:
            found["rested_at"] = np.where(finished, found["rested_at"], np.nan)
        if "travel" in found:
            evidence = np.array([found[name] for name in EVIDENCE])
            random = np.full(len(finished), self.plan.is_random(self.runner))
            reasons, nearest = verdict.judge(self.plan.terrain, evidence, self.steps, random)
            found["outcome"] = verdict.OUTCOME_OF[reasons]
            found["basin"] = np.where(nearest < 0, np.nan, nearest)
        return {name: found[name] for name in self._fields}


def settled_at(last_above: Floats, last_step: Floats, steps: int) -> Floats:
    return np.where((last_step == steps) & (last_above < steps), last_above + 1, np.nan)
