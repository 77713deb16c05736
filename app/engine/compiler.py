"""Straight-line code to a flat program: fuse neighbours, then share out few registers."""

from itertools import pairwise

import numpy as np

from . import kernel
from .instructions import OPERANDS, WIDE, WORK, Op
from .lowering import Listing, Loop, Value
from .program import Program
from .simd import LANES

_CODES = {op.name.lower(): int(op) for op in Op} | {"sin": int(Op.SINCOS)}
_CACHE_BYTES = 42 * 1024
_BLOCK_RANGE = (128, 512)
_ADAM = [[op, WIDE] for op in (Op.TWO_MUL_ADD, Op.AVERAGE_SQUARE, Op.ADAPTIVE_STEP)]


class _Fusion:
    """Absorbs arguments that nothing else reads, which saves a store and a load each."""

    def __init__(self, value: Value, one: Value) -> None:
        self._value, self._one = value, one

    def _can_absorb(self, part: Value, op: str) -> bool:
        value = self._value
        return (part.op, part.uses, part.section, part.wide) == (op, 1, value.section, value.wide)

    def _absorb(self, part: Value) -> tuple[Value, ...]:
        part.op = "absorbed"
        return part.args

    def _factors(self, part: Value, count: int) -> tuple[Value, ...]:
        """`part` as two or three factors, multiplied from the left and padded with ones."""
        if not self._can_absorb(part, "mul"):
            return (part, *[self._one] * (count - 1))
        a, b = self._absorb(part)
        if count == 2:
            return a, b
        return (
            (*self._factors(b, 2), a) if self._can_absorb(b, "mul") else (*self._factors(a, 2), b)
        )

    def _divides_by_root(self, part: Value) -> bool:
        divisor = part.args[1]
        return self._can_absorb(divisor, "add") and self._can_absorb(divisor.args[0], "sqrt")

    def _under_root(self, divisor: Value) -> tuple[Value, Value]:
        root, offset = self._absorb(divisor)
        return self._absorb(root)[0], offset

    def fused(self) -> tuple[str, tuple[Value, ...]]:
        op, args = self._value.op, self._value.args
        a, b = args[:2]
        left, right = self._can_absorb(a, "mul"), self._can_absorb(b, "mul")
        if op == "add" and left and right:
            factors = self._absorb(a) + self._absorb(b)
            last = factors[-1]
            if self._can_absorb(last, "mul") and last.args[0] is last.args[1]:
                return "average_square", (*factors[:-1], self._absorb(last)[0])
            return "two_mul_add", factors
        if op == "sub" and self._can_absorb(b, "div") and self._divides_by_root(b):
            numerator, divisor = self._absorb(b)
            square, offset = self._under_root(divisor)
            return "adaptive_step", (
                a,
                *self._factors(numerator, 3),
                *self._factors(square, 2),
                offset,
            )
        if op == "sub" and right:
            return "sub_mul", (a, *self._absorb(b))
        if op in ("add", "sub", "mul") and left:
            return f"mul_{op}", (*self._absorb(a), b)
        if op in ("add", "mul") and right:
            return f"mul_{op}", (*self._absorb(b), a)
        if op == "div" and self._divides_by_root(self._value):
            return "div_root", (a, *self._under_root(b))
        if op == "if" and self._can_absorb(a, "at_most"):
            return "if_at_most", self._absorb(a) + args[1:]
        return op, args


def _fused_sections(listing: Listing, kept: list[Value]) -> list[list[Value]]:
    committed = [value for commits in listing.commits for _, value in commits]
    for value in kept + committed:
        value.uses += 1
    for section in listing.sections:
        for value in section:
            for argument in value.args:
                argument.uses += 1
    for section in listing.sections:
        # Backwards, so that the widest pattern is tried first.
        for value in reversed(section):
            if value.op in ("add", "sub", "mul", "div", "if"):
                value.op, value.args = _Fusion(value, listing.one).fused()
    return [[v for v in section if v.op != "absorbed"] for section in listing.sections]


def _in_order(section: list[Value], commits: list[tuple[Value, Value]]) -> list[Value]:
    """Shared numbers first and new state last, where it can overwrite the old."""
    late = {value for _, value in commits}
    for value in section:
        if not late.isdisjoint(value.args):
            late.add(value)
    return sorted(section, key=lambda value: (value.wide, value in late))


def _commit(section: list[Value], commits: list[tuple[Value, Value]], number: int) -> None:
    """Write new state in place where the old is no longer read, and copy it otherwise."""
    position = {value: at for at, value in enumerate(section)}
    last_read = {argument: at for at, value in enumerate(section) for argument in value.args}
    for state, value in commits:
        # A lane-by-lane instruction writes ahead of what it reads.
        clearance = value.op in ("pow", "atan2", "mod")
        if last_read.get(state, -1) + clearance <= position[value]:
            value.register = state.register
        else:
            section.append(
                Value("copy", (value,), wide=True, section=number, register=state.register)
            )


class _Registers:
    def __init__(self) -> None:
        self.count = kernel.FIRST_FREE
        self.wide_count = 3
        self._free: dict[bool, list[int]] = {False: [], True: []}

    def reserve(self, value: Value) -> None:
        if value.register < 0:
            value.register = self.count
            self.count += 1
            self.wide_count += value.wide

    def share(self, ordered: list[Value]) -> None:
        """Give the remaining values registers that return to the pool after their last use."""
        last_read = {argument: value for value in ordered for argument in value.args}
        pooled: set[Value] = set()
        for value in ordered:
            if value.register < 0:
                if self._free[value.wide]:
                    value.register = self._free[value.wide].pop()
                self.reserve(value)
                pooled.add(value)
            for used in (*value.args, value):
                if used in pooled and last_read.get(used, value) is value:
                    pooled.remove(used)
                    self._free[used.wide].append(used.register)


def _operand(value: Value) -> tuple[int, int]:
    return value.register, WIDE if value.wide else 0


def _encode(section: list[Value]) -> list[list[int]]:
    rows: list[list[int]] = []
    for value in section:
        if value.op == "cos":
            rows[-1][5:7] = _operand(value)
            continue
        row = [_CODES[value.op], *_operand(value)]
        for argument in value.args:
            row += _operand(argument)
        rows.append(row + [0, 0] * (OPERANDS - len(value.args)))
        if value.op == "adaptive_step" and [each[:3:2] for each in rows[-3:]] == _ADAM:
            rows[-3][0], rows[-2][0], rows[-1][0] = Op.WAIT, Op.WAIT, Op.AVERAGES_AND_STEP
    return rows


def _work(*sections: list[list[int]]) -> int:
    return sum(WORK.get(row[0], 1) if row[2] else 1 for rows in sections for row in rows)


def _table(rows: object, columns: int) -> np.ndarray[tuple[int, int], np.dtype[np.int64]]:
    return np.array(rows, dtype=np.int64).reshape(-1, columns)


def compile_loop(loop: Loop) -> Program:
    listing = Listing(loop)
    kept = [*listing.outputs, *(value for _, *pair in listing.means for value in pair)]
    sections = _fused_sections(listing, kept)
    registers = _Registers()
    given = [*listing.state.values(), *listing.inputs.values(), *listing.constants.values()]
    for value in given:
        registers.reserve(value)
    for number, section in enumerate(sections):
        section[:] = _in_order(section, listing.commits[number])
        _commit(section, listing.commits[number], number)
    for value in kept + sections[kernel.SETUP]:
        registers.reserve(value)
    watches = range(kernel.FIRST_WATCH, len(sections))
    order = [kernel.ALL_ROWS, kernel.EVALUATE, *watches, kernel.BATCH_ROWS, kernel.ADVANCE]
    registers.share([value for number in order for value in sections[number]])

    code = [_encode(section) for section in sections]
    ends = np.cumsum([0, *map(len, code)]).tolist()
    initial = np.zeros(registers.count)
    for value in listing.constants.values():
        initial[value.register] = value.number
    varying = {name: value.register for name, value in listing.inputs.items() if value.wide}
    # As many lanes as keep the registers in the first-level cache.
    block = _CACHE_BYTES // (8 * registers.wide_count) // LANES * LANES
    means = [(section, *_operand(row), mean.register) for section, row, mean in listing.means]
    return Program(
        code=_table([row for rows in code for row in rows], 3 + 2 * OPERANDS),
        sections=_table(list(pairwise(ends)), 2),
        means=_table(means, 4),
        outputs=_table([_operand(value) for value in listing.outputs], 2),
        output_names=(*loop.outputs, "last_step"),
        initial=initial,
        inputs={name: value.register for name, value in listing.inputs.items() if not value.wide},
        varying=np.array(list(varying.values()), dtype=np.int64),
        varying_names=tuple(varying),
        block=min(max(block, _BLOCK_RANGE[0]), _BLOCK_RANGE[1]),
        step_work=3
        + _work(code[kernel.EVALUATE], code[kernel.ADVANCE], *code[kernel.FIRST_WATCH :]),
        row_work=3 + _work(code[kernel.ALL_ROWS]),
        batch_work=_work(code[kernel.BATCH_ROWS]),
    )
