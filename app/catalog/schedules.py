"""Learning-rate schedules. `e` counts the completed epochs or steps, from 0."""

from dataclasses import dataclass

from .parameters import NOT_NEGATIVE, Parameter


@dataclass(frozen=True)
class Schedule:
    name: str
    title: str
    formula: str
    idea: str
    parameters: tuple[Parameter, ...] = ()


def _gamma(default: float) -> Parameter:
    return Parameter(
        "gamma", default, "What the rate is multiplied by.", (0, 1), allowed=NOT_NEGATIVE
    )


SCHEDULES = {
    schedule.name: schedule
    for schedule in (
        Schedule("constant", "Constant", "lr", "The rate never changes."),
        Schedule(
            "inverse_time",
            "Inverse time",
            "lr/(1 + decay_rate*e)",
            "Falls fast at first, then ever more slowly.",
            (
                Parameter(
                    "decay_rate", 1, "How fast the rate falls.", (1e-3, 10), "log", NOT_NEGATIVE
                ),
            ),
        ),
        Schedule(
            "exponential",
            "Exponential",
            "lr*gamma^e",
            "Loses the same share each time, so the distance it can travel is finite.",
            (_gamma(0.95),),
        ),
        Schedule(
            "inverse_sqrt",
            "Inverse square root",
            "lr*k/sqrt(e + 1)",
            "Falls slowly enough to travel any distance.",
            (Parameter("k", 1, "Scales the whole schedule.", (0.1, 10), "log", NOT_NEGATIVE),),
        ),
        Schedule(
            "staircase",
            "Staircase",
            "lr*gamma^floor(e/every)",
            "Holds, then drops.",
            (
                Parameter(
                    "every", 10, "Units between drops.", (1, 100), allowed=(1, 1e9), kind="integer"
                ),
                _gamma(0.5),
            ),
        ),
        Schedule(
            "cosine",
            "Cosine",
            "p = min((e - warmup)/(length - warmup), 1)\n"
            "if(e < warmup, lr*e/warmup, lr*(1 + cos(pi*p))/2)",
            "Rises from 0 during the warm-up, then follows half a cosine down to 0.",
            (
                Parameter(
                    "warmup", 0, "Units of linear rise.", (0, 50), allowed=(0, 1e9), kind="integer"
                ),
                Parameter(
                    "length",
                    30,
                    "Units until the rate is 0, the warm-up included.",
                    (1, 1000),
                    "log",
                    (1, 1e9),
                    "integer",
                ),
            ),
        ),
    )
}
