"""One optimizer of a plan on the kernel: a single traced run, or many lanes at once."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from ..engine.instructions import Floats
from ..engine.program import NO_NOISE, Feed, Rows
from ..scenario.job import SLICE_WORK, TASK_WORK
from ..surfaces import programs
from . import verdict
from .evidence import FOR_SETTLING, FOR_VERDICT, watch_inputs, windows
from .loop import LoopOptions, program_for
from .plan import Optimizer, Plan

_VERDICT_WORK = 2000
_AT_THE_END = {"final_x", "final_y", "final_loss"}
_NEEDS = {
    "settled_at": FOR_SETTLING,
    "rested_at": ("rested_at", "rest_x", "rest_y"),
    "outcome": FOR_VERDICT,
    "basin": FOR_VERDICT,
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
        optimizer: Optimizer,
        fields: tuple[str, ...],
        varying: frozenset[str] = frozenset(),
    ) -> None:
        self.plan, self.optimizer, self._fields = plan, optimizer, fields
        self.steps = plan.given.steps
        surface, spec = plan.surface, optimizer.spec
        options = LoopOptions(
            surface.choice.definition,
            optimizer.rule.definition,
            optimizer.schedule.definition,
            noisy=plan.given.noise > 0,
            batched=optimizer.batch_size > 0,
            clips_value=spec.clip_value is not None,
            clips_norm=spec.clip_norm is not None,
            varying=varying,
            watched=_watched(fields),
        )
        self.program = program_for(options)
        skips_loss = _AT_THE_END.issuperset(fields) and surface.stays_finite
        self._without_loss = program_for(options._replace(skips_loss=True)) if skips_loss else None
        self._values = {
            **surface.inputs,
            **watch_inputs(surface, plan.target),
            **optimizer.rule.inputs(),
            **optimizer.schedule.inputs(),
            "start.x": plan.start[0],
            "start.y": plan.start[1],
            "lr": optimizer.lr,
            "steps_per_unit": optimizer.steps_per_unit,
            "noise": plan.given.noise,
            "clip_value": spec.clip_value or 0,
            "clip_norm": spec.clip_norm or 0,
        }

    def work(self, lanes: int = 1) -> int:
        surface = self.plan.surface
        work = self.program.work(lanes, self.steps, surface.rows, self.optimizer.batch_size)
        if "outcome" in self._fields or "basin" in self._fields:
            work += programs.newton(surface.derivatives).work(lanes, 0, surface.rows)
            work += lanes * (_VERDICT_WORK + 10 * len(surface.survey.points))
        return work + TASK_WORK + (1000 * self.steps if self.plan.given.noise else 0)

    def slices(self, lanes: int) -> Iterator[slice]:
        """`lanes` in pieces of a task's size, in whole blocks where a task holds several."""
        block = (self._without_loss or self.program).block
        size = max(1, SLICE_WORK * block // self.work(block))
        size = size // block * block or (size if self.plan.surface.rows else block)
        return (slice(begin, min(begin + size, lanes)) for begin in range(0, lanes, size))

    def _feed(self, seed: int) -> Feed:
        noise = _noise(seed, self.steps) if self.plan.given.noise else NO_NOISE
        return Feed(noise, self.plan.surface.columns, self.optimizer.batch_size, seed)

    def run(self, lanes: Mapping[str, Floats], seed: int, traced: int = 0) -> tuple[Rows, Rows]:
        feed = self._feed(seed)
        return self.program.run(self._values, lanes, self.steps, feed, windows(self.steps), traced)

    def _results(self, lanes: Mapping[str, Floats], seed: int) -> Rows:
        if not self._without_loss:
            return self.run(lanes, seed)[0]
        last_only = [(self.steps, self.steps)] * len(windows(self.steps))
        results = self._without_loss.run(
            self._values, lanes, self.steps, self._feed(seed), last_only
        )[0]
        if (strayed := results["last_step"] < self.steps).any():
            again = {name: values[strayed] for name, values in lanes.items()}
            for name, values in self.run(again, seed)[0].items():
                results[name][strayed] = values
        return results

    def fields(self, lanes: Mapping[str, Floats], seed: int) -> dict[str, Floats]:
        """Each requested field by lane, with NaN for none. `outcome` indexes `verdict.OUTCOMES`."""
        found = self._results(lanes, seed)
        if "reached_at" in found:
            reached = found["reached_at"]
            found["reached_at"] = np.where(reached < np.inf, reached, np.nan)
        if "last_above" in found:
            found["settled_at"] = verdict.settled_at(found, self.steps, self.plan.target)
        if "rested_at" in found:
            finished = found["last_step"] == self.steps
            found["rested_at"] = np.where(finished, found["rested_at"], np.nan)
        if "travel" in found:
            verdicts = verdict.judge(self.plan.surface, found, self.steps)
            found["outcome"] = verdict.OUTCOME_OF[verdicts.reason].astype(np.float64)
            found["basin"] = np.where(verdicts.basin < 0, np.nan, verdicts.basin)
        return {name: found[name] for name in self._fields}
