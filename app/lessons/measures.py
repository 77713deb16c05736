"""The figures that a lesson may quote, each measured on the set-up that is on screen."""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from ..engine.instructions import Floats
from ..experiments.race import Run, race
from ..formula.errors import FormulaError, suggest
from ..formula.graph import constant
from ..labs.averages import Average, averages
from ..labs.saddles import Saddles, saddles
from ..runs.plan import Optimizer, Plan, prepare
from ..runs.simulation import Simulation
from ..runs.verdict import OUTCOMES
from ..scenario.job import Job
from .markup import free_formula
from .model import Setup

Value = float | str
Measure = Value | Callable[[], Value]
NEVER = math.inf
RATES_TRIED = np.geomspace(0.001, 10, 81)


def _first(happened: np.ndarray[tuple[int, ...], np.dtype[np.bool_]]) -> float:
    return float(happened.argmax()) if happened.any() else NEVER


def _at(values: Floats, step: int) -> float:
    return float(values[min(step, len(values) - 1)])


def _good_rates(plan: Plan, optimizer: Optimizer, job: Job) -> float:
    simulation = Simulation(plan, optimizer, ("settled_at",), frozenset({"lr"}))
    job.charge(simulation.work(len(RATES_TRIED)), "Use fewer steps.")
    return float(
        np.isfinite(simulation.fields({"lr": RATES_TRIED}, plan.given.seed)["settled_at"]).sum()
    )


def _of_run(plan: Plan, optimizer: Optimizer, run: Run, job: Job) -> dict[str, Measure]:
    excess = (
        run.loss if plan.surface.lowest is None else np.maximum(run.loss - plan.surface.lowest, 0)
    )
    return {
        **optimizer.rule.settings,
        **{outcome: float(run.outcome == outcome) for outcome in OUTCOMES},
        "label": run.label,
        "outcome": run.outcome,
        "verdict": run.message,
        "lr": optimizer.lr,
        "final_rate": optimizer.lr
        if run.rate is None or not len(run.rate)
        else float(run.rate[-1]),
        "batch_size": optimizer.batch_size or plan.surface.rows,
        "steps_per_epoch": optimizer.steps_per_epoch,
        "steps": len(run.x) - 1,
        "reached_at": NEVER if run.reached_at is None else run.reached_at,
        "settled_at": NEVER if run.settled_at is None else run.settled_at,
        "left_ridge_at": _first(np.abs(run.y) > 0.5),
        "final_x": float(run.x[-1]),
        "final_y": float(run.y[-1]),
        "final_loss": float(run.loss[-1]),
        "first_step_x": abs(_at(run.x, 1) - float(run.x[0])),
        "first_step_y": abs(_at(run.y, 1) - float(run.y[0])),
        "excess": float(excess[-1]),
        "epoch_excess": _at(excess, optimizer.steps_per_epoch),
        "late_excess": float(excess[-max(1, len(excess) // 4) :].mean()),
        "least_excess": float(excess.min()),
        "rebound": float(excess[excess.argmin() :].max()),
        "good_rates": cache(partial(_good_rates, plan, optimizer, job)),
    }


def _of_average(average: Average) -> dict[str, Measure]:
    return {
        "beta": average.beta,
        "window": average.window,
        "first": float(average.average[0]),
        "last": float(average.average[-1]),
        "newest_weight": float(average.weights[0]),
        "window_weight": float(average.weights[: average.window].sum()),
        "error": math.nan if average.error is None else average.error,
        "window_error": math.nan if average.window_error is None else average.window_error,
    }


def _of_saddles(lab: Saddles) -> dict[str, Measure]:
    dimension = lab.eigenvalues.shape[1]
    shares = {
        f"share{size}": share for size, share in enumerate(lab.share_of_minima[:8].tolist(), 1)
    }
    return {
        **shares,
        "dimension": dimension,
        "share": float(lab.share_of_minima[dimension - 1]),
        "samples": lab.samples,
    }


class Measures:
    def __init__(self, setup: Setup, job: Job) -> None:
        groups: dict[str, dict[str, Measure]] = {}
        if setup.scenario:
            plan = prepare(setup.scenario)
            for number, (optimizer, run) in enumerate(
                zip(plan.optimizers, race(plan, job).runs, strict=True), 1
            ):
                groups[f"run{number}"] = _of_run(plan, optimizer, run, job)
            groups["surface"] = {
                **plan.surface.choice.settings,
                "rows": plan.surface.rows,
                "stable_rate": lambda: plan.surface.stable_rate(*plan.start) or math.nan,
                "target": math.nan if plan.target is None else plan.target,
            }
        if setup.averages:
            lab = averages(setup.averages, job)
            groups["series"] = {"first": float(lab.values[0]), "length": len(lab.values)}
            for number, average in enumerate(lab.averages, 1):
                groups[f"average{number}"] = _of_average(average)
        if setup.saddles:
            groups["saddles"] = _of_saddles(saddles(setup.saddles, job))
        self._known = {
            f"{group}.{name}": value
            for group, members in groups.items()
            for name, value in members.items()
        }

    def value(self, expression: str) -> Value:
        """Raises FormulaError for an expression that names something not on screen."""
        formula, values = free_formula(expression), {}
        for use in (use for line in formula.lines for use in line.value.names()):
            if use.text not in self._known:
                raise FormulaError(
                    f"'{use.text}' is not measured here. {suggest(use.text, self._known)}", use.span
                )
            measure = self._known[use.text]
            value = measure() if callable(measure) else measure
            if isinstance(value, str):
                if use.text != expression.strip():
                    raise FormulaError(f"'{use.text}' is text, so it must stand alone.", use.span)
                return value
            values[use.text] = constant(value)
        return formula.graph(values).value or 0.0

    def holds(self, expression: str) -> bool:
        return self.value(expression) == 1

    def text(self, expression: str) -> str:
        value = self.value(expression)
        if isinstance(value, str):
            return value
        if not math.isfinite(value):
            return "never" if value == NEVER and expression.endswith("_at") else "–"
        return (
            f"{value:,.0f}"
            if 1000 <= abs(value) < 1e7
            else f"{value:.3g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
        )
