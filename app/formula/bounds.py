"""How large a formula's value can get."""

import math
import operator
from collections.abc import Callable, Mapping

from .graph import Node, walk

_RULES: dict[str, Callable[..., float]] = {
    "add": operator.add,
    "sub": operator.add,
    "mul": operator.mul,
    "neg": abs,
    "abs": abs,
    # Zero times infinity passes on an argument that has no bound.
    "sin": lambda size: 1 + 0 * size,
    "cos": lambda size: 1 + 0 * size,
}


def magnitude(root: Node, symbols: Mapping[str, float]) -> float:
    """A bound on the value's size, given one on each symbol's. Not finite where none is known."""
    sizes: dict[Node, float] = {}
    for node in walk([root]):
        if not node.args:
            sizes[node] = abs(symbols[node.name] if node.value is None else node.value)
        elif node.op == "div" and node.args[1].value:
            sizes[node] = sizes[node.args[0]] / sizes[node.args[1]]
        elif node.op in _RULES:
            sizes[node] = _RULES[node.op](*(sizes[argument] for argument in node.args))
        else:
            return math.inf
    return sizes[root]
