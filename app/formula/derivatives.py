"""Exact derivatives, carried forwards through the graph.

Going forwards keeps an undefined branch of `if` out of the branch that is taken.
"""

from collections.abc import Callable, Sequence

from .graph import ONE, ZERO, Node, WholePower, apply, floor_divide, walk


def _times(slope: Node, factor: Node) -> Node:
    return ZERO if slope.value == 0 or factor.value == 0 else slope * factor


def _product(_: Node, a: Node, b: Node, da: Node, db: Node) -> Node:
    return _times(da, 2 * a) if a is b else _times(da, b) + _times(db, a)


def _quotient(result: Node, _: Node, b: Node, da: Node, db: Node) -> Node:
    if b.value and 1e-100 < abs(b.value) < 1e100:
        return (1 / b.value) * da
    return (da - _times(db, result)) / b


def _power(result: Node, a: Node, b: Node, da: Node, db: Node) -> Node:
    through_base = apply("chain", da, apply("chain", b, a ** (b - 1)))
    return through_base + apply("chain", db, apply("chain", result, apply("log", a)))


def _lesser(a: Node, b: Node, da: Node, db: Node) -> Node:
    """The slope of whichever is less; a tie takes the mean, so a symmetric kink is flat."""
    at_or_above = apply("if", apply("less", b, a), db, (da + db) / 2)
    return apply("if", apply("less", a, b), da, at_or_above)


def _angle(_: Node, a: Node, b: Node, da: Node, db: Node) -> Node:
    return apply("chain", _times(da, b) - _times(db, a), 1 / (a * a + b * b))


def _kinked_product(_: Node, a: Node, b: Node, da: Node, db: Node) -> Node:
    return apply("chain", da, b) + (ZERO if db.value == 0 else apply("chain", a, db))


# Each rule takes the node, its arguments, then their slopes. The steps (sign, floor and the
# comparisons) have none: they are flat wherever they have a slope.
_RULES: dict[str, Callable[..., Node]] = {
    "add": lambda _, a, b, da, db: da + db,
    "sub": lambda _, a, b, da, db: da - db,
    "mul": _product,
    "div": _quotient,
    "pow": _power,
    "mod": lambda _, a, b, da, db: da - _times(db, floor_divide(a, b)),
    "chain": _kinked_product,
    "atan2": _angle,
    "neg": lambda _, a, da: -da,
    "abs": lambda _, a, da: da * apply("sign", a),
    "sqrt": lambda root, a, da: apply("chain", da, 0.5 / root),
    "exp": lambda result, a, da: da * result,
    "expm1": lambda _, a, da: da * apply("exp", a),
    "log": lambda _, a, da: da / a,
    "log1p": lambda _, a, da: da / (1 + a),
    "sin": lambda _, a, da: da * apply("cos", a),
    "cos": lambda _, a, da: -(da * apply("sin", a)),
    "tanh": lambda result, a, da: da * (1 - result * result),
    "sigmoid": lambda result, a, da: da * (result * apply("sigmoid", -a)),
    "softplus": lambda _, a, da: da * apply("sigmoid", a),
    "min": lambda _, a, b, da, db: _lesser(a, b, da, db),
    "max": lambda _, a, b, da, db: _lesser(b, a, da, db),
    "if": lambda _, test, a, b, dtest, da, db: apply("if", test, da, db),
    "mean": lambda _, a, da: Node("mean", (da,)),
}


def differentiate(roots: Sequence[Node], variable: str) -> list[Node]:
    slopes: dict[Node, Node] = {}
    for node in walk(roots):
        inner = [slopes[argument] for argument in node.args]
        if isinstance(node, WholePower) and node.base in slopes:
            slopes[node] = _times(slopes[node.base], node.power * node.base ** (node.power - 1))
        elif node.op in _RULES and any(slope.value != 0 for slope in inner):
            slopes[node] = _RULES[node.op](node, *node.args, *inner)
        else:
            slopes[node] = ONE if node.name == variable else ZERO
    return [slopes[root] for root in roots]
