import math
from xml.etree import ElementTree

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.formula.errors import FormulaError
from descent_lab.formula.formula import RULE, SCHEDULE, SURFACE, read
from descent_lab.formula.functions import FUNCTIONS
from descent_lab.formula.mathml import to_mathml
from descent_lab.scenario.models import SurfaceSpec
from descent_lab.surfaces.surface import surface_of
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

X, Y = 0.7, -1.3


def heights(formula, x, y, **params):
    surface = surface_of(SurfaceSpec(formula=formula, params=params))
    return surface.heights(*np.atleast_1d(*np.broadcast_arrays(np.float64(x), np.float64(y))))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2x^2 + 3xy", 2 * X**2 + 3 * X * Y),
        ("3xy^2", 3 * X * Y**2),
        ("3x^2y", 3 * X**2 * Y),
        ("x**2", X**2),
        ("x² + y²", X**2 + Y**2),
        ("x⁻¹", 1 / X),
        ("X^2 + Y^2", X**2 + Y**2),
        ("f(x, y) = x - y", X - Y),
        ("L(X,Y) := x - y", X - Y),
        ("z = x*y", X * Y),
        ("(x+1)(y-1)", (X + 1) * (Y - 1)),
        ("x(y+1)", X * (Y + 1)),
        ("ln(x)", math.log(X)),
        ("np.sin(x) + math.cos(y) + np.pi", math.sin(X) + math.cos(Y) + math.pi),
        ("Sin(x)COS(y)", math.sin(X) * math.cos(Y)),
        ("e^x", math.exp(X)),
        ("e^-x^2", math.exp(-(X**2))),
        ("2πx", 2 * math.pi * X),
        ("x\u00a0−\u202f2×y·x", X - 2 * Y * X),
        ("𝑥＋𝑦", X + Y),
        ("-x^2", -(X**2)),
        ("2^3^2", 512),
        ("1e-3x", 0.001 * X),
        ("1/2*x", X / 2),
        ("|x| + |y - |x||", abs(X) + abs(Y - abs(X))),
        ("√(x) + [y + 1]^2", math.sqrt(X) + (Y + 1) ** 2),
        ("if(x < y, 1, 2) + (x ≥ 0)", 3),
        ("r = x^2 + y^2  # radius\r\nsqrt(r)\n", math.hypot(X, Y)),
        ("x +\n y\n - 1", X + Y - 1),
        ("max(x, y, 0.9) + min(x, y)", 0.9 + Y),
    ],
)
def test_formulas_mean_what_they_appear_to(formula, value):
    assert heights(formula, X, Y)[0] == pytest.approx(value, rel=1e-14)


def test_a_letter_before_x_is_a_factor_unless_it_has_a_value():
    assert heights("ax^2 + βy", X, Y, a=2, beta=3)[0] == pytest.approx(2 * X**2 + 3 * Y)
    assert heights("ax^2 + y", X, Y, ax=2)[0] == pytest.approx(4 + Y)


@pytest.mark.parametrize(
    ("formula", "place", "words"),
    [
        ("1/2x", "/2x", "unclear how much"),
        ("e^2x", "2x", "where the power ends"),
        ("0,5*x", ",", "comma"),
        ("1 000*x", "000", "operator is missing"),
        ("9^9^9", "9^9^9", "too large"),
        ("x + 1/0", "1/0", "infinite"),
        ("x + sqrt(-1)", "sqrt(-1)", "not defined"),
        ("1e999*x", "1e999", "too large"),
        ('__import__("os")', '"', "no meaning"),
        ("x.__class__", "x.__class__", "not a name"),
        ("sni(x)", "sni", "Did you mean 'sin'"),
        ("sin x", "sin", "needs brackets"),
        ("sinx", "sinx", "sin(x)"),
        ("x2 + y", "x2", "x^2"),
        ("sin(x, y)", "sin(x, y)", "1 argument"),
        ("(x + y", "(", "never closed"),
        ("x + y)", ")", "no opening"),
        ("x +", "+", "ends too soon"),
        ("y = x^2", "y", "given"),
        ("x^2\ny^2", "x^2", "never used"),
        ("0 < x < 1", "<", "two values at a time"),
        ("\\int x", "\\int", "LaTeX"),
        ("norm(x)", "norm(x)", "for rules"),
        ("k*x", "k", "has no value"),
    ],
)
def test_refusals_point_at_the_place(formula, place, words):
    with pytest.raises(lab.ScenarioError) as caught:
        lab.run(surface={"formula": formula})
    assert caught.value.field == "surface.formula"
    assert formula[slice(*caught.value.span)] == place
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("(" * 10_000 + "x" + ")" * 10_000, "limit is 2,000"),
        ("(" * 900 + "x" + ")" * 900, "nest 40 deep"),
        ("-" * 1900 + "x", "chained"),
        ("x^" * 900 + "x", "chained"),
        ("x+" * 900 + "x", "chained"),
        ("a=x\n" * 50 + "a", "40 lines"),
        ("+".join(f"p{n}" for n in range(30)), "24 parameters"),
        ("  # nothing", "empty"),
    ],
    ids=range(8),
)
def test_limits(formula, words):
    with pytest.raises(FormulaError, match=words):
        read(formula, SURFACE)


PIECES = [
    *"xywgte()[]|+-*/^=<,;\n .012²π",
    "lr",
    "sin",
    "if",
    "max",
    "norm",
    "1e9",
    "f(x,y)=",
    "np.",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=20),
    st.sampled_from([SURFACE, RULE, SCHEDULE]),
)
def test_any_text_is_read_or_clearly_refused(text, dialect):
    try:
        formula = read(text, dialect)
    except FormulaError as error:
        assert 0 <= error.span[0] <= error.span[1] <= len(text)
    else:
        assert all(ElementTree.fromstring(line).tag == "math" for line in to_mathml(formula))


NUMPY = {
    **{name: getattr(np, name) for name in FUNCTIONS if hasattr(np, name)},
    "min": np.minimum,
    "max": np.maximum,
    "if": lambda test, a, b: np.where(test != 0, a, b),
    "relu": lambda a: np.maximum(a, 0),
    "sigmoid": lambda a: 1 / (1 + np.exp(-a)),
    "softplus": lambda a: np.logaddexp(0, a),
}


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "norm"])
@np.errstate(all="ignore")
def test_functions_match_numpy_in_a_map_and_alone(name):
    random = np.random.default_rng(0)
    wide = random.choice([-1, 1], 3000) * 10.0 ** random.uniform(-300, 300, 3000)
    special = [0, 1, -1, 5e-324, 709.7, -744, 1000, -1000, np.pi, np.pi / 2]
    x = np.concatenate(
        [
            random.uniform(-1, 1, 3000),
            random.uniform(-700, 700, 3000),
            random.uniform(-2e6, 2e6, 1000),
            wide,
            special,
        ]
    )
    x = x[(np.abs(x) < 1e150) & ((np.abs(x) > 1e-150) | (x == 0))] if name == "hypot" else x
    y = random.uniform(-3, 3, len(x))
    arity = FUNCTIONS[name].arity
    formula = f"{name}({', '.join(['x', 'y', '2'][:arity])})"
    expected = NUMPY[name](*[x, y, 2][:arity])
    found = heights(formula, x, y)
    assert_allclose(
        found, np.where(np.isfinite(expected), expected, np.nan), rtol=2e-15, atol=1e-305
    )
    assert_array_equal(
        [heights(formula, *point)[0] for point in zip(x[::97], y[::97], strict=True)], found[::97]
    )


def combined(parts):
    unary = [name for name, function in FUNCTIONS.items() if function.arity == 1 and name != "norm"]
    return st.one_of(
        st.builds("({} {} {})".format, parts, st.sampled_from("+-*/"), parts),
        st.builds("{}({})".format, st.sampled_from([*unary, "-"]), parts),
        st.builds(
            "{}({}, {})".format,
            st.sampled_from(["min", "max", "hypot", "atan2", "pow"]),
            parts,
            parts,
        ),
        st.builds("({})^{}".format, parts, st.sampled_from(["2", "3", "-1", "0.5", "1.7"])),
        st.builds("if({} < 1, {}, {})".format, parts, parts, parts),
    )


EXPRESSIONS = st.recursive(st.sampled_from(["x", "y", "(x*y)", "0.5", "3"]), combined, max_leaves=8)


@given(EXPRESSIONS, st.integers(0, 10**6))
def test_derivatives_match_finite_differences(formula, seed):
    x, y = np.random.default_rng(seed).uniform(0.1, 0.9, 2)
    try:
        scenario = {"surface": {"formula": formula}, "start": [x, y], "steps": 1, "details": True}
        details = lab.run(scenario, optimizers=[{"rule": "w = w"}]).runs[0].details
    except lab.ScenarioError:
        assume(False)
    h, stencil = 1e-4, np.array([-1, 0, 1])
    z = heights(formula, x + h * np.tile(stencil, 3), y + h * np.repeat(stencil, 3)).reshape(3, 3)
    twist = (z[2, 2] - z[2, 0] - z[0, 2] + z[0, 0]) / 4
    hessian = np.array([[np.diff(z[1], 2)[0], twist], [twist, np.diff(z[:, 1], 2)[0]]]) / h**2
    # Differences say nothing beside a kink, a jump or a hole.
    assume(np.abs(hessian).max() < 300 and np.abs(z).max() < 1e3)
    slopes = [(z[1, 2] - z[1, 0]) / (2 * h), (z[2, 1] - z[0, 1]) / (2 * h)]
    assert_allclose([details.gradient.x[0], details.gradient.y[0]], slopes, rtol=1e-4, atol=1e-4)
    assert_allclose(
        [details.curvature.low[0], details.curvature.high[0]],
        np.linalg.eigvalsh(hessian),
        rtol=1e-3,
        atol=2e-3,
    )


@given(EXPRESSIONS, EXPRESSIONS)
@np.errstate(all="ignore")
def test_compiled_rules_match_their_exported_python(first, second):
    """The compiler fuses and reuses registers; the exported script does neither."""
    rule = (
        f"x = x/2 + g\ny = sin(y + w)\ns = s/2 + tanh({first})\n"
        f"w = w - lr*s*x/(sqrt(2*abs({second})) + 1)"
    )
    try:
        result = lab.run(
            surface="saddle", start=[0.6, 0.4], steps=3, optimizers=[{"rule": rule, "lr": 0.1}]
        )
    except lab.ScenarioError:
        assume(False)
    script = {"print": lambda *_: None}
    exec(result.export("numpy"), script)
    run, path = result.runs[0], script["paths"][0][1]
    assume(len(run.x) == 4)
    assert_allclose(np.column_stack([run.x, run.y]), path, rtol=1e-7, atol=1e-7)


def test_maths_shows_how_it_was_read():
    (line,) = to_mathml(read("-(x + 1)^2/y - (x - y)", SURFACE))
    assert "".join(ElementTree.fromstring(line).itertext()) == "f=−(x+1)2y−(x−y)"
    assert line.count("<mfrac>") == line.count("<msup>") == 1
