"""The functions and constants that a formula may name."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from .graph import Node, apply


@dataclass(frozen=True)
class Function:
    arity: int
    build: Callable[..., Node]
    takes_more: bool = False


def _primitive(op: str, arity: int = 1) -> Function:
    return Function(arity, partial(apply, op))


def _extreme(op: str) -> Function:
    return Function(2, lambda *args: reduce(partial(apply, op), args), takes_more=True)


def hypot(a: Node, b: Node) -> Node:
    return apply("sqrt", a * a + b * b)


def _other_leg(a: Node) -> Node:
    return apply("sqrt", (1 - a) * (1 + a))


_UNARY = "abs sign floor sqrt exp expm1 log log1p sin cos tanh sigmoid softplus"

FUNCTIONS: dict[str, Function] = {
    **{name: _primitive(name) for name in _UNARY.split()},
    "atan2": _primitive("atan2", 2),
    "pow": _primitive("pow", 2),
    "if": _primitive("if", 3),
    "min": _extreme("min"),
    "max": _extreme("max"),
    "clip": Function(3, lambda a, low, high: apply("min", apply("max", a, low), high)),
    "relu": Function(1, lambda a: apply("if", apply("at_most", a, 0), 0, a)),
    "ceil": Function(1, lambda a: -apply("floor", -a)),
    "square": Function(1, lambda a: a * a),
    "hypot": Function(2, hypot),
    "log2": Function(1, lambda a: apply("log", a) / math.log(2)),
    "log10": Function(1, lambda a: apply("log", a) / math.log(10)),
    "tan": Function(1, lambda a: apply("sin", a) / apply("cos", a)),
    "asin": Function(1, lambda a: apply("atan2", a, _other_leg(a))),
    "acos": Function(1, lambda a: apply("atan2", _other_leg(a), a)),
    "atan": Function(1, lambda a: apply("atan2", a, 1)),
    "sinh": Function(1, lambda a: (apply("expm1", a) - apply("expm1", -a)) / 2),
    "cosh": Function(1, lambda a: (apply("exp", a) + apply("exp", -a)) / 2),
    # Takes one argument as written, and receives its value on each coordinate.
    "norm": Function(1, hypot),
}

ALIASES = {
    "ln": "log",
    "√": "sqrt",
    "where": "if",
    "sgn": "sign",
    "fabs": "abs",
    "power": "pow",
    "clamp": "clip",
    "minimum": "min",
    "maximum": "max",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "arctan2": "atan2",
    "linalg.norm": "norm",
}

CONSTANTS = {"pi": math.pi, "e": math.e}

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon eta theta kappa lambda mu nu pi rho sigma tau phi omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεηθκλμνπρστφω", strict=True))
