"""A formula, or a graph, as Python source for NumPy or PyTorch.

Only checked names and re-printed numbers reach the output: never the user's own text.
"""

import keyword
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from .functions import CONSTANTS
from .graph import Node, walk
from .syntax import COMPARISONS, Expr, Line

Library = Literal["np", "torch"]
COMPARISON, SUM, PRODUCT, SIGNED, POWER, ATOM = range(6)
_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "^": POWER} | dict.fromkeys(("/", "//", "%"), PRODUCT)
_RESERVED = {"np", "torch", "state", "float", "locals", "loss", "gradient"}
_RENAMED = {
    "mod": "remainder",
    "min": "minimum",
    "max": "maximum",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "atan2": "arctan2",
}
_SPELLED_OUT: dict[Library, dict[str, str]] = {
    "np": {
        "pow": "np.power({0}, {1})",
        "sigmoid": "np.exp(-np.logaddexp(0, -({0})))",
        "softplus": "np.logaddexp(0, {0})",
        "relu": "np.maximum({0}, 0)",
        "norm": "np.linalg.norm(np.ones(2) * ({0}))",
        "chain": "np.where(({0}) == 0, 0.0, ({0}) * ({1}))",
    },
    "torch": {
        "softplus": "torch.logaddexp(torch.zeros(()), {0})",
        "norm": "torch.linalg.norm(torch.ones(2) * ({0}))",
    },
}
# Autograd has no derivative for these as operators.
_TORCH_OPERATORS = {
    "//": 'torch.div({0}, {1}, rounding_mode="floor")',
    "%": "torch.remainder({0}, {1})",
}
_AS_OPERATOR = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "/",
    "neg": "negative",
    "less": "<",
    "at_most": "<=",
    "equal": "==",
}


def identifier(name: str) -> str:
    """`name`, kept clear of Python's words and of those that the exported code uses."""
    if not name.isidentifier():
        # An indexed weight, or state such as self.m.
        return "_" + name.rstrip("]").replace("[", "_").replace(".", "_")
    return (
        f"{name}_" if keyword.iskeyword(name.rstrip("_")) or name.rstrip("_") in _RESERVED else name
    )


class Printer:
    """`defined` holds the names that hide a constant, as a schedule's `e` does.

    `lazy` prints a choice as Python's own, which suits single numbers only.
    """

    def __init__(self, library: Library, defined: Sequence[str] = (), lazy: bool = False) -> None:
        self._library, self._defined, self._lazy = library, set(defined), lazy

    def line(self, line: Line) -> str:
        value = self._print(line.value, SUM)
        self._defined.add(line.target)
        return f"{identifier(line.target)} = {value}" if line.target else f"return {value}"

    def _print(self, expr: Expr, at_least: int) -> str:
        text, binding = self._text(expr)
        if binding == COMPARISON and at_least > COMPARISON:
            return f"(1.0 * ({text}))"
        return text if binding >= at_least else f"({text})"

    def _argument(self, expr: Expr) -> str:
        text = self._print(expr, SUM)
        plain = all(self._is_constant(use.text) for use in expr.names())
        return f"torch.as_tensor({text})" if plain and self._library == "torch" else text

    def _is_constant(self, name: str) -> bool:
        return name in CONSTANTS and name not in self._defined

    def _call(self, expr: Expr) -> str:
        library, name = self._library, expr.text
        args = [self._argument(argument) for argument in expr.args]
        if name == "if":
            test = expr.args[0]
            is_test = test.kind in COMPARISONS and not args[0].startswith("torch.as_tensor")
            condition = self._print(test, COMPARISON) if is_test else f"{args[0]} != 0"
            if self._lazy:
                return f"({args[1]} if {condition} else {args[2]})"
            return f"{library}.where({condition}, {args[1]}, {args[2]})"
        if name in _SPELLED_OUT[library]:
            return _SPELLED_OUT[library][name].format(*args)
        function = f"{library}.{_RENAMED.get(name, name)}"
        while name in ("min", "max") and len(args) > 2:
            args[:2] = [f"{function}({args[0]}, {args[1]})"]
        return f"{function}({', '.join(args)})"

    def _text(self, expr: Expr) -> tuple[str, int]:
        if expr.kind == "number":
            value = float(expr.text)
            text = repr(value) if math.isfinite(value) else f"float('{value}')"
            return text, SIGNED if text[0] == "-" else ATOM
        if expr.kind == "name":
            return f"{self._library}.{expr.text}" if self._is_constant(expr.text) else identifier(
                expr.text
            ), ATOM
        if expr.kind == "call":
            return self._call(expr), ATOM
        if self._library == "torch" and expr.kind in _TORCH_OPERATORS:
            return _TORCH_OPERATORS[expr.kind].format(*map(self._argument, expr.args)), ATOM
        if expr.kind == "negative":
            return f"-{self._print(expr.args[0], POWER)}", SIGNED
        left, right = expr.args
        if expr.kind == "^":
            return f"{self._print(left, ATOM)} ** {self._print(right, SIGNED)}", POWER
        binding = _BINDING.get(expr.kind, COMPARISON)
        return (
            f"{self._print(left, max(binding, SUM))} {expr.kind} {self._print(right, binding + 1)}",
            binding,
        )


def graph_lines(roots: Mapping[str, Node], symbols: Mapping[str, str]) -> list[Line]:
    """Assignments that compute `roots`, with a name for each part that is shared or deep.

    `symbols` holds the names to print for symbols that are not printed as their own.
    """
    nodes = list(walk(roots.values()))
    uses = Counter([*roots.values(), *(argument for node in nodes for argument in node.args)])
    exprs: dict[Node, Expr] = {}
    lines: list[Line] = []
    for node in nodes:
        args = tuple(exprs[argument] for argument in node.args)
        if node.value is not None:
            expr = Expr("number", repr(node.value))
        elif node.op == "symbol":
            expr = Expr("name", symbols.get(node.name) or node.name.rpartition(".")[2])
        else:
            depth = 1 + max(argument.depth for argument in args)
            expr = Expr(_AS_OPERATOR.get(node.op, "call"), node.op, args, depth=depth)
            if uses[node] > 1 or depth > 5 or node.op == "chain":
                lines.append(Line(f"_{len(lines) + 1}", expr, (0, 0)))
                expr = Expr("name", lines[-1].target)
        exprs[node] = expr
    return lines + [Line(name, exprs[root], (0, 0)) for name, root in roots.items()]
