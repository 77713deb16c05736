"""A checked formula: which of its names are given, assigned or parameters, and its graph."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from .dialects import RULE, SCHEDULE, SURFACE, Dialect
from .errors import FormulaError, suggest
from .functions import CONSTANTS, FUNCTIONS
from .graph import Node, apply, constant, floor_divide
from .intent import check_intent
from .names import MAX_PARAMETERS
from .syntax import Expr, Line, parse
from .tokens import tokenize
from .weights import PLAIN, Pair

__all__ = ["RULE", "SCHEDULE", "SURFACE", "Formula", "read"]

MAX_LINES = 40

# A name's value on each coordinate: one node in a surface or a schedule, two in a rule.
Values = tuple[Node, ...]

_OPERATORS: dict[str, Callable[..., Node]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "//": floor_divide,
    "%": lambda a, b: apply("mod", a, b),
    "^": lambda a, b: a**b,
    "negative": lambda a: -a,
    "<": lambda a, b: apply("less", a, b),
    ">": lambda a, b: apply("less", b, a),
    "<=": lambda a, b: apply("at_most", a, b),
    ">=": lambda a, b: apply("at_most", b, a),
    "==": lambda a, b: apply("equal", a, b),
    "!=": lambda a, b: 1 - apply("equal", a, b),
}


@dataclass(frozen=True, eq=False)
class Formula:
    text: str
    dialect: Dialect
    lines: tuple[Line, ...]
    parameters: Mapping[str, Expr]
    """Each free name, with its first use."""
    state: tuple[str, ...]
    """The names that a rule reads before it assigns them, and so carries between steps."""
    weights: Pair = PLAIN
    """What a surface calls x and y."""
    labels: Pair = PLAIN
    """The weights as their writer would print them on the axes."""

    @property
    def given(self) -> tuple[str, ...]:
        """The given names, as this formula writes them."""
        return self.weights if self.dialect.finds_weights else self.dialect.given

    def key(self, parameter: str) -> str:
        """A parameter's key in `graph`. Beside the weights w and b, one may be called x."""
        return f"params.{parameter}" if parameter in self.dialect.given else parameter

    def trace(self, scope: dict[str, Values]) -> Iterator[Values]:
        """Each line's value in turn. Assignments are written into `scope`."""
        width = 2 if self.dialect is RULE else 1
        for line in self.lines:
            scope[line.target] = _lower(line.value, scope, width)
            yield scope[line.target]

    def graph(self, names: Mapping[str, Node]) -> Node:
        """The value of the last line. A surface's weights are given as x and y."""
        written = dict(zip(self.dialect.given, self.given, strict=True))
        written |= {self.key(name): name for name in self.parameters}
        *_, last = self.trace({written.get(key, key): (node,) for key, node in names.items()})
        return last[0]


def _lower(expr: Expr, scope: Mapping[str, Values], width: int) -> Values:
    if expr.kind == "number":
        return (constant(float(expr.text)),) * width
    if expr.kind == "name":
        return scope.get(expr.text) or (constant(CONSTANTS[expr.text]),) * width
    args = [_lower(argument, scope, width) for argument in expr.args]
    build = FUNCTIONS[expr.text].build if expr.kind == "call" else _OPERATORS[expr.kind]
    if expr.text == "norm":
        if width == 1:
            raise FormulaError("norm is for rules. Here, write hypot(x, y).", expr.span)
        return (build(*args[0]),) * width
    values = tuple(map(build, *args))
    folded = values[0].value
    if (
        folded is not None
        and not math.isfinite(folded)
        and all(name.text not in scope for name in expr.names())
    ):
        problem = "is not defined" if math.isnan(folded) else "is infinite or too large"
        raise FormulaError(f"This part {problem}.", expr.span)
    return values


def _check_targets(lines: tuple[Line, ...], dialect: Dialect, given: tuple[str, ...]) -> None:
    if len(lines) > MAX_LINES:
        raise FormulaError(f"A formula may have {MAX_LINES} lines.", lines[MAX_LINES].span)
    for line in lines:
        last = line is lines[-1]
        if not line.target and (dialect is RULE or not last):
            example = "w = w - lr*g" if dialect is RULE else "r = x^2"
            raise FormulaError(
                f"This line's value is never used. Assign it, as in {example}.", line.span
            )
        result = (dialect is RULE and line.target == "w") or (last and line.target == "lr")
        # A rule may rewrite its gradient or its rate for the rest of the step.
        scratch = dialect is RULE and line.target in ("g", "lr")
        if line.target in given and not result and not scratch:
            raise FormulaError(
                f"'{line.target}' is given, so it cannot be assigned. Use another name.", line.span
            )
    if dialect is RULE and all(line.target != "w" for line in lines):
        raise FormulaError("The rule never moves: assign w, as in w = w - lr*g.", lines[-1].span)


@lru_cache(maxsize=256)
def read(text: str, dialect: Dialect, known: frozenset[str] = frozenset()) -> Formula:
    """Parse and check `text`. `known` holds the names that the caller has values for."""
    found = tokenize(text, dialect, known)
    lines = parse(found.tokens, text)
    given = found.weights if dialect.finds_weights else dialect.given
    _check_targets(lines, dialect, given)
    check_intent(lines, dialect, given, known, text)
    targets = {line.target for line in lines}
    defined = set(given)
    parameters: dict[str, Expr] = {}
    state: dict[str, None] = {}
    for line in lines:
        for use in line.value.names():
            name = use.text
            if name in defined:
                continue
            if name in targets and dialect is RULE:
                state[name] = None
            elif name in targets:
                raise FormulaError(f"'{name}' is used before it is assigned.", use.span)
            elif "." in name or name.startswith("_"):
                hint = suggest(name, given)
                raise FormulaError(f"'{name}' is not a name that can be used. {hint}", use.span)
            elif name in known or name not in CONSTANTS:
                parameters.setdefault(name, use)
                if len(parameters) > MAX_PARAMETERS:
                    raise FormulaError(f"The limit is {MAX_PARAMETERS} parameters.", use.span)
        defined.add(line.target)
    formula = Formula(text, dialect, lines, parameters, tuple(state), found.weights, found.labels)
    # Building the graph once finds faults such as 9^9^9 while their place is known.
    unknown = (Node("symbol"),) * (2 if dialect is RULE else 1)
    list(formula.trace(dict.fromkeys([*given, *parameters, *state], unknown)))
    return formula
