"""A surface's graphs: its loss, its gradient and its Hessian."""

from functools import cached_property, lru_cache

from ..formula.derivatives import differentiate
from ..formula.graph import Node, symbol, walk
from ..scenario.choices import Definition

X, Y = symbol("x"), symbol("y")
START = {"x": symbol("start.x"), "y": symbol("start.y")}
BY_START = frozenset(node.name for node in START.values())
_KINKED = {"abs", "min", "max", "if", "sqrt", "pow", "sign", "floor", "mod", "less", "at_most"}


class Derivatives:
    def __init__(self, definition: Definition) -> None:
        self.columns = definition.formula.dialect.given[2:]
        names = {name: symbol(name) for name in definition.formula.dialect.given}
        self.each_row = definition.formula.graph(names | definition.names())
        self.loss = Node("mean", (self.each_row,)) if self.columns else self.each_row

    @cached_property
    def row_gradient(self) -> tuple[Node, ...]:
        return tuple(differentiate([self.each_row], axis)[0] for axis in "xy")

    def _over(self, rows: str) -> tuple[Node, ...]:
        return tuple(Node(rows, (slope,)) for slope in self.row_gradient)

    @cached_property
    def gradient(self) -> tuple[Node, ...]:
        return self._over("mean") if self.columns else self.row_gradient

    @cached_property
    def batch_gradient(self) -> tuple[Node, ...]:
        return self._over("batch_mean")

    @cached_property
    def hessian(self) -> tuple[Node, ...]:
        """The entries xx, xy and yy."""
        return (*differentiate(self.gradient, "x"), *differentiate(self.gradient[1:], "y"))

    @cached_property
    def has_kinks(self) -> bool:
        return any(node.op in _KINKED for node in walk([self.loss]))


derivatives_of = lru_cache(maxsize=64)(Derivatives)
