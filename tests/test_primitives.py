"""The kernel's instructions against `PRIMITIVES`, which constants fold with."""

import itertools

import numpy as np
import pytest
from descent_lab.engine.compiler import compile_loop
from descent_lab.engine.lowering import Loop
from descent_lab.engine.program import Feed
from descent_lab.formula.graph import PRIMITIVES, ZERO, Node, symbol
from numpy.testing import assert_allclose, assert_array_equal

TWO = "add sub mul div pow mod atan2 min max less at_most equal chain"
ARITY = dict.fromkeys(TWO.split(), 2) | {"if": 3}
ROUNDED = "pow exp expm1 log log1p sin cos tanh sigmoid softplus atan2"
EDGES = [0, 1, -1, 0.1, 2, -2.5, 1e-300, -1e300, 1e300, np.inf, -np.inf]


def operands(arity):
    random = np.random.default_rng(arity)
    spread = random.choice([-1, 1], (900, arity)) * 10 ** random.uniform(-6, 2.5, (900, arity))
    whole = random.integers(-4, 5, (100, arity))
    return np.vstack([spread, whole, list(itertools.product(EDGES, repeat=arity))]).T.copy()


@pytest.mark.parametrize("op", PRIMITIVES)
@np.errstate(all="ignore")
def test_the_kernel_computes_each_primitive_as_it_is_defined(op):
    columns = dict(zip("abc", operands(ARITY.get(op, 1)), strict=False))
    # A bare node, so that nothing is simplified on the way. The first output ends no lane.
    outputs = {"guard": ZERO, "value": Node(op, tuple(map(symbol, columns)))}
    program = compile_loop(Loop({"x": ZERO, "y": ZERO}, outputs, varying=frozenset(columns)))

    def run(lanes):
        chosen = {name: column[lanes].copy() for name, column in columns.items()}
        return program.run({}, chosen, 0, Feed())[0]["value"]

    found = run(slice(None))
    expected = np.array(list(map(PRIMITIVES[op], *columns.values())), dtype=float)
    rounded = op in ROUNDED.split()
    assert_allclose(found, expected, rtol=1e-13 * rounded, atol=1e-305 * rounded)
    assert_array_equal([run([at])[0] for at in range(0, len(found), 37)], found[::37])
