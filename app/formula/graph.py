"""The expression graph: immutable nodes that simplify as they are built."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Container, Iterable, Iterator
from typing import cast

import numpy as np

# What each primitive means on plain numbers. Constants fold with these, and the kernel is
# tested against them.
PRIMITIVES: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": np.divide,
    "neg": operator.neg,
    "pow": np.power,
    "mod": np.mod,
    "abs": abs,
    "sign": np.sign,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "sigmoid": lambda a: np.exp(-np.logaddexp(0, -a)),
    "softplus": lambda a: np.logaddexp(0, a),
    "atan2": np.arctan2,
    "min": np.minimum,
    "max": np.maximum,
    "less": operator.lt,
    "at_most": operator.le,
    "equal": operator.eq,
    "if": lambda test, then, otherwise: then if test else otherwise,
    # A product in which a zero first factor wins over infinity: the slope at a kink.
    "chain": lambda a, b: a * b if a else 0.0,
}
LARGEST_UNROLLED_POWER = 32


class Node:
    """A constant, a named symbol, a primitive, or a mean over rows (`mean`, `batch_mean`)."""

    __slots__ = ("args", "name", "op", "value")

    def __init__(
        self, op: str, args: tuple[Node, ...] = (), value: float | None = None, name: str = ""
    ) -> None:
        self.op = op
        self.args = args
        self.value = value
        self.name = name

    def __add__(self, other: Operand) -> Node:
        return apply("add", self, other)

    def __radd__(self, other: float) -> Node:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Node:
        return apply("sub", self, other)

    def __rsub__(self, other: float) -> Node:
        return apply("sub", other, self)

    def __mul__(self, other: Operand) -> Node:
        return apply("mul", self, other)

    def __rmul__(self, other: float) -> Node:
        return apply("mul", other, self)

    def __truediv__(self, other: Operand) -> Node:
        return apply("div", self, other)

    def __rtruediv__(self, other: float) -> Node:
        return apply("div", other, self)

    def __pow__(self, other: Operand) -> Node:
        return apply("pow", self, other)

    def __neg__(self) -> Node:
        return apply("neg", self)


class WholePower(Node):
    """A product that remembers the power it stands for, whose slope is simpler than its own."""

    __slots__ = ("base", "power")

    def __init__(self, product: Node, base: Node, power: float) -> None:
        super().__init__(product.op, product.args)
        self.base, self.power = base, power


Operand = Node | float


def constant(value: float) -> Node:
    return Node("constant", (), float(value))


def symbol(name: str) -> Node:
    return Node("symbol", name=name)


ZERO, ONE = constant(0), constant(1)


def apply(op: str, *operands: Operand) -> Node:
    args: tuple[Node, ...] = ()
    folds = True
    for operand in operands:
        node = operand if isinstance(operand, Node) else constant(operand)
        args += (node,)
        folds = folds and node.value is not None
    if folds:
        with np.errstate(all="ignore"):
            return constant(PRIMITIVES[op](*[a.value for a in args]))
    simplify = _SIMPLIFIERS.get(op)
    return (simplify and simplify(*args)) or Node(op, args)


def floor_divide(a: Node, b: Node) -> Node:
    """Python's `//`. It is not `floor(a/b)`, which makes 10 of 1 // 0.1."""
    return apply("floor", (a - apply("mod", a, b)) / b + 0.5)


def _add(a: Node, b: Node) -> Node | None:
    if a.value == 0:
        return b
    if b.value == 0:
        return a
    if b.op == "neg":
        return a - b.args[0]
    return b - a.args[0] if a.op == "neg" else None


def _sub(a: Node, b: Node) -> Node | None:
    if b.value == 0:
        return a
    if a.value == 0:
        return -b
    return a + b.args[0] if b.op == "neg" else None


def _is_power_of_two(value: float) -> bool:
    return abs(math.frexp(value)[0]) == 0.5 and 1e-9 < abs(value) < 1e9


def _mul(a: Node, b: Node) -> Node | None:
    if b.value is not None:
        return b * a
    # Signs move outwards, where a sum absorbs them.
    if b.op == "neg":
        return -(a * b.args[0])
    if a.op == "neg":
        return -(a.args[0] * b)
    if a.value is None:
        return None
    if a.value == 1:
        return b
    if a.value < 0:
        return -(-a.value * b)
    inner = b.args[0].value if b.op == "mul" else None
    # Merging two factors is exact when one of them is a power of two.
    if inner is not None and (_is_power_of_two(inner) or _is_power_of_two(a.value)):
        return (a.value * inner) * b.args[1]
    return None


def _div(a: Node, b: Node) -> Node | None:
    return (1 / b.value) * a if b.value is not None and _is_power_of_two(b.value) else None


def _pow(base: Node, exponent: Node) -> Node | None:
    if base.value == math.e:
        return apply("exp", exponent)
    power = exponent.value
    if power == 0.5:
        return apply("sqrt", base)
    if not power or not power.is_integer() or abs(power) > LARGEST_UNROLLED_POWER:
        return ONE if power == 0 else None
    if power < 0:
        return 1 / base**-power
    if power == 1:
        return base
    half = base ** (power // 2)
    return WholePower(half * half * base if power % 2 else half * half, base, power)


def _if(test: Node, then: Node, otherwise: Node) -> Node | None:
    if test.value is not None:
        return then if test.value else otherwise
    return then if then.value is not None and then.value == otherwise.value else None


_SIMPLIFIERS: dict[str, Callable[..., Node | None]] = {
    "add": _add,
    "sub": _sub,
    "mul": _mul,
    "div": _div,
    "pow": _pow,
    "if": _if,
    "neg": lambda a: a.args[0] if a.op == "neg" else None,
    "chain": lambda a, b: None if a.value is None else a * b if a.value else ZERO,
}


def walk(
    roots: Iterable[Node], known: Container[Node] = (), leaves: Container[str] = ()
) -> Iterator[Node]:
    """Each node once, arguments first. Skips `known` nodes, and does not enter `leaves` ops."""
    seen: set[Node] = set()
    # None stands above a node whose arguments have been put on the stack.
    stack: list[Node | None] = [*reversed([*roots])]
    while stack:
        node = stack.pop()
        if node is None:
            yield cast(Node, stack.pop())
        elif node not in seen and node not in known:
            seen.add(node)
            if node.args and node.op not in leaves:
                stack += (node, None, *node.args[::-1])
            else:
                yield node
