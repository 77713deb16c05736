"""A loop of graphs to straight-line code, with each value computed as rarely as it can be."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..formula.graph import Node, walk
from . import kernel

# How often a value changes: never, with the step alone, or with the position.
FIXED, TIMED, MOVING = range(3)
_MEANS = {"mean": kernel.ALL_ROWS, "batch_mean": kernel.BATCH_ROWS}
_CLOCK = {"step": kernel.STEP, "noise.x": kernel.NOISE_X, "noise.y": kernel.NOISE_Y}


@dataclass(frozen=True)
class Loop:
    """An iteration over named state, which includes `x` and `y`.

    The symbols `step` (from 0), `noise.x` and `noise.y` come from the kernel, and `columns` name
    a row's values inside a mean. Any other symbol that is not state is an input.
    """

    initial: Mapping[str, Node]
    outputs: Mapping[str, Node]
    """The first is the loss: a lane ends when it, `x` or `y` is no longer finite."""
    advance: Mapping[str, Node] = field(default_factory=dict)
    watches: Sequence[Mapping[str, Node]] = ()
    """Updates of state that follow each finite point, each within its own window of steps."""
    varying: frozenset[str] = frozenset()
    columns: Sequence[str] = ()


@dataclass(eq=False, slots=True)
class Value:
    op: str
    args: tuple[Value, ...] = ()
    pace: int = FIXED
    wide: bool = False
    section: int = -1
    register: int = -1
    number: float = 0.0
    uses: int = 0


@dataclass
class _Scope:
    """What has been computed so far, by node and by content."""

    symbols: dict[str, Value]
    nodes: dict[Node, Value] = field(default_factory=dict)
    contents: dict[object, Value] = field(default_factory=dict)

    def fork(self) -> _Scope:
        return _Scope(self.symbols, dict(self.nodes), dict(self.contents))


class Listing:
    """The values of a loop, in order, by section."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self.sections: list[list[Value]] = [
            [] for _ in range(kernel.FIRST_WATCH + len(loop.watches))
        ]
        self.commits: list[list[tuple[Value, Value]]] = [[] for _ in self.sections]
        self.constants: dict[str, Value] = {}
        self.one = self._constant(1.0)
        self.inputs: dict[str, Value] = {}
        self.means: list[tuple[int, Value, Value]] = []
        self.state = {name: Value("state", pace=MOVING, wide=True) for name in loop.initial}
        self.state["x"].register, self.state["y"].register = kernel.X, kernel.Y
        clock = {name: Value("given", pace=TIMED, register=at) for name, at in _CLOCK.items()}
        row = {
            "x": Value("given", pace=MOVING, register=kernel.ROW_X),
            "y": Value("given", pace=MOVING, register=kernel.ROW_Y),
        }
        for at, name in enumerate(loop.columns, kernel.FIRST_COLUMN):
            row[name] = Value("given", pace=MOVING, wide=True, register=at)
        self._row_scopes = {section: _Scope(row) for section in _MEANS.values()}

        scope = _Scope({**clock, **self.state})
        self._assign(loop.initial, kernel.SETUP, scope)
        self.outputs = self._lower(loop.outputs.values(), kernel.EVALUATE, scope)
        for section, watch in enumerate(loop.watches, kernel.FIRST_WATCH):
            # A watch does not run at every step, so nothing else may rely on its values.
            self._assign(watch, section, scope.fork())
        self._assign(loop.advance, kernel.ADVANCE, scope)

    def _assign(self, updates: Mapping[str, Node], section: int, scope: _Scope) -> None:
        values = self._lower(updates.values(), section, scope)
        taken: set[Value] = set()
        for name, computed in zip(updates, values, strict=True):
            value = computed
            if value is self.state[name]:
                continue
            fresh = value.section == section != kernel.SETUP and value.wide and value.op != "cos"
            if not fresh or value in taken:
                value = Value("copy", (value,), MOVING, wide=True, section=section)
                self.sections[section].append(value)
            taken.add(value)
            self.commits[section].append((self.state[name], value))

    def _lower(self, nodes: Iterable[Node], section: int, scope: _Scope) -> list[Value]:
        roots = list(nodes)
        known = scope.nodes
        for node in walk(roots, known, _MEANS):
            if node.value is not None:
                known[node] = self._constant(node.value)
            elif node.op == "symbol":
                known[node] = scope.symbols.get(node.name) or self._input(node.name)
            elif node.op in _MEANS:
                known[node] = self._mean(node)
            else:
                args = tuple(map(known.__getitem__, node.args))
                known[node] = self._operation(node.op, args, section, scope)
        return [known[root] for root in roots]

    def _constant(self, number: float) -> Value:
        key = number.hex()
        if key not in self.constants:
            self.constants[key] = Value("constant", number=number)
        return self.constants[key]

    def _input(self, name: str) -> Value:
        return self.inputs.setdefault(name, Value("input", wide=name in self._loop.varying))

    def _mean(self, node: Node) -> Value:
        section = _MEANS[node.op]
        (each_row,) = self._lower(node.args, section, self._row_scopes[section])
        mean = Value("mean", pace=MOVING, wide=True)
        self.means.append((section, each_row, mean))
        return mean

    def _operation(self, op: str, args: tuple[Value, ...], section: int, scope: _Scope) -> Value:
        if op == "div" and args[0].pace == MOVING and args[1].pace == TIMED and args[1].op == "sub":
            # A bias correction, such as 1 - beta^t: one division then serves every lane.
            op, args = "mul", (args[0], self._operation("div", (self.one, args[1]), section, scope))
        if op == "cos":
            # The sine's instruction writes the cosine too.
            args = (self._operation("sin", args, section, scope),)
        key = (op, frozenset(args) if op in ("add", "mul") else args)
        value = scope.contents.get(key)
        if value is None:
            value = scope.contents[key] = Value(op, args)
            for argument in args:
                if argument.pace > value.pace:
                    value.pace = argument.pace
                value.wide |= argument.wide
            value.section = kernel.SETUP if value.pace == FIXED else section
            self.sections[value.section].append(value)
            if op == "sin":
                cosine = Value("cos", (value,), value.pace, value.wide, value.section)
                scope.contents["cos", (value,)] = cosine
                self.sections[value.section].append(cosine)
        return value
