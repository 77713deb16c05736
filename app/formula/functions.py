"""The functions and constants that a formula may name."""

import math
import re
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
    "mod": _primitive("mod", 2),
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
    "remainder": "mod",
    "log_e": "log",
    "log_2": "log2",
    "log_10": "log10",
}

CONSTANTS = {"pi": math.pi, "e": math.e}

INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan"}

# Functions that people reach for, and what to write in their place.
CURES = {
    **dict.fromkeys(("sum", "mean", "dot", "prod"), "Write out the terms, as in x^2 + y^2."),
    **dict.fromkeys(("int", "trunc", "fix"), "To round down, write floor(a)."),
    **dict.fromkeys(("fmod", "rem"), "For a remainder with the divisor's sign, write mod(a, b)."),
    **dict.fromkeys(("heaviside", "step"), "For a step, write (a > 0)."),
    **dict.fromkeys(("asinh", "arcsinh"), "Write log(a + sqrt(a^2 + 1))."),
    **dict.fromkeys(("acosh", "arccosh"), "Write log(a + sqrt(a^2 - 1))."),
    **dict.fromkeys(("atanh", "arctanh"), "Write log((1 + a)/(1 - a))/2."),
    **dict.fromkeys(("grad", "gradient"), "In a rule, g is the gradient at w."),
    **dict.fromkeys(("sigma", "expit"), "For the logistic function, write sigmoid(a)."),
    "remainder": "For NumPy's, write mod(a, b). For math's, write a - b*floor(a/b + 0.5).",
    "round": "Write floor(a + 0.5).",
    "cbrt": "Write sign(a)*abs(a)^(1/3).",
    "cot": "Write 1/tan(a).",
    "sec": "Write 1/cos(a).",
    "csc": "Write 1/sin(a).",
    "sech": "Write 1/cosh(a).",
    "coth": "Write 1/tanh(a).",
    "sinc": "Write sin(a)/a, with pi*a for a if NumPy's is meant.",
    "exp2": "Write 2^a.",
    "rsqrt": "Write 1/sqrt(a).",
    "lg": "Write log10(a) or log2(a).",
}

_MODULE = re.compile(
    r"(np|numpy|math|torch|jnp|jax|tf|sp|sympy|nn|f)\.((nn|functional|numpy|math|lax)\.)*", re.I
)


def without_module(name: str) -> str:
    match = _MODULE.match(name)
    return name[match.end() :] if match else name


def function_named(name: str) -> str | None:
    """The function that `name` stands for, in any letter case and from any library."""
    lower = without_module(name).lower()
    function = ALIASES.get(lower, lower)
    return function if function in FUNCTIONS else None
