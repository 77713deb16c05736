"""A named setting of a surface, an optimizer or a schedule."""

import re
from dataclasses import dataclass
from typing import Literal

Setting = float | bool


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Setting
    meaning: str
    range: tuple[float, float] = (0, 1)
    """What a slider spans. Any value within `allowed` may be typed."""
    scale: Literal["linear", "log", "near_one"] = "linear"
    allowed: tuple[float, float] = (-1e300, 1e300)
    kind: Literal["number", "integer", "switch"] = "number"

    def fault(self, value: Setting) -> str | None:
        """Why `value` will not do, if it will not."""
        low, high = self.allowed
        if self.kind == "switch":
            return None if value in (0, 1) else f"{self.name} is a switch: use true or false."
        if isinstance(value, bool):
            return f"{self.name} takes a number, such as {self.default:g}."
        if self.kind == "integer" and value != int(value):
            return f"{self.name} takes a whole number, not {value:g}."
        if self.scale == "near_one" and high == 1 and not low <= value < high:
            return f"{self.name} must be at least 0 and below 1, not {value:g}."
        if not low <= value <= high:
            bounds = f"at least {low:g}" if value < low else f"at most {high:g}"
            return f"{self.name} must be {bounds}, not {value:g}."
        return None


NOT_NEGATIVE = (0, 1e300)
RATE = Parameter("lr", 0.1, "The learning rate.", (1e-4, 10), "log", NOT_NEGATIVE)


def memory(name: str, default: float, meaning: str) -> Parameter:
    return Parameter(name, default, meaning, (0, 0.9999), "near_one", (0, 1))


def epsilon(default: float, meaning: str = "Keeps the divisor above zero.") -> Parameter:
    return Parameter("eps", default, meaning, (1e-16, 1), "log", NOT_NEGATIVE)


def switch(name: str, default: bool, meaning: str) -> Parameter:
    return Parameter(name, default, meaning, allowed=(0, 1), kind="switch")


def typed(name: str, in_rule: bool) -> Parameter:
    """A slider for a free name in a typed formula, guessed from what such names usually mean."""
    meaning = "A parameter of your formula."
    if in_rule and re.fullmatch(r"(beta|rho|mu|momentum)_?\d?|b[12]", name):
        return Parameter(
            name, 0.999 if name.endswith("2") else 0.9, meaning, (0, 0.9999), "near_one"
        )
    if re.fullmatch("eps(ilon)?", name):
        return Parameter(name, 1e-8, meaning, (1e-16, 1), "log")
    return Parameter(name, 1, meaning, (-5, 5))
