"""Time counted in examples seen, by which runs with different batches are compared fairly."""

from ..runs.plan import Optimizer, Plan


def examples_at(plan: Plan, optimizer: Optimizer, step: int) -> int:
    """The examples seen by the end of a step. An epoch's last batch may be short."""
    epochs, batches = divmod(step, optimizer.steps_per_epoch)
    return epochs * plan.surface.rows + batches * optimizer.batch_size


def steps_within(plan: Plan, optimizer: Optimizer, examples: int) -> int:
    """How many whole steps fit, on a surface with rows."""
    rows = plan.surface.rows
    epochs, rest = divmod(examples, rows)
    return epochs * optimizer.steps_per_epoch + rest // (optimizer.batch_size or rows)


def horizon(plan: Plan) -> int:
    """The examples seen when the first run has taken all its steps; 0 without rows."""
    return min(examples_at(plan, optimizer, plan.given.steps) for optimizer in plan.optimizers)


def lengths(plan: Plan) -> list[int]:
    """The steps of each run that fit in the same examples."""
    if not plan.surface.rows:
        return [plan.given.steps] * len(plan.optimizers)
    return [steps_within(plan, optimizer, horizon(plan)) for optimizer in plan.optimizers]
