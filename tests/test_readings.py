"""What people paste is read as they meant it, or refused with the right cure."""

import math
import random
from math import cos, e, exp, log, pi, sin, sqrt
from xml.etree import ElementTree

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.formula.errors import FormulaError
from descent_lab.formula.formula import RULE, SCHEDULE, SURFACE, read
from descent_lab.formula.graph import constant
from descent_lab.formula.mathml import to_mathml
from descent_lab.formula.spelling import GREEK
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

x, y = 0.7, -1.3


def value(text, **params):
    formula = read(text, SURFACE, frozenset(params))
    assert set(formula.parameters) == set(params)
    known = {"x": x, "y": y} | {formula.key(name): each for name, each in params.items()}
    return formula.graph({name: constant(each) for name, each in known.items()}).value


def run(steps=25, **optimizer):
    return lab.run(optimizers=[{"lr": 0.01} | optimizer], steps=steps, details=True).runs[0]


def rates(text, **params):
    return run(name="gd", lr=1e-4, schedule={"formula": text, "params": params}).details.rate / 1e-4


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("x[0]**2 + 10*x[1]", "x[0] x[1]"),
        ("10*p[2] + p[1]**2", "p[1] p[2]"),
        ("f = @(x) x(1).^2 + 20.*x(2)./2;", "x(1) x(2)"),
        ("x1^2 + 10x2", "x1 x2"),
        ("10 w_1 + w_0w_0", "w_0 w_1"),
        ("x₁x₁ + 10x₂", "x₁ x₂"),
        ("10*theta1 + theta0^2", "theta0 theta1"),
        (r"J(\theta) = \theta _{0}^{2} + 10\theta_1", "θ₀ θ₁"),
        (r"f({\boldsymbol {x}})=x^2_1+10x_{2}", "x₁ x₂"),
        ("10b + w^2", "w b"),
        ("10*intercept + slope^2", "slope intercept"),
        ("10v + u^2", "u v"),
        ("10ω + ζ²", "ζ ω"),
        ("J(b, w) = b^2 + 10w", "b w"),
        ("f(y, x) = y^2 + 10x", "y x"),
        ("f(x_2, x_1) = x2^2 + 10x1", "x_2 x_1"),
        (r"\mathcal{L}\left(k,z\right)=k^{2}+10z", "k z"),
        ("lambda q, p: q**2 + 10*p", "q p"),
        ("import numpy as np\ndef f(w):\n    b, a = w\n    return b**2 + 10*a", "b a"),
        ("def f(w):\n    y = w[0]\n    x = w[1]\n    return +y**2 + 10*x", "w[0] w[1]"),
        ("x[ # <b>\n0]^2 + 10x[1]", "x₀ x[1]"),
        ("b, a = w[1], w[0]\na**2 + 10*b", "w[0] w[1]"),
        ("X^2 + 10Y", "x y"),
    ],
)
def test_the_weights_are_found_in_their_order_and_named(text, labels, post):
    assert value(text) == pytest.approx(x**2 + 10 * y)
    grid = post("surface", {"surface": {"formula": text, "domain": [[1, 2], [2, 3]]}})
    assert grid["z"][0][0] == 21
    assert grid["weights"] == post("formula", {"formula": text})["weights"] == labels.split()


@pytest.mark.parametrize(
    ("text", "params", "expected"),
    [
        ("(x - x0)^2 + x1*y", {"x0": 2, "x1": 3}, (x - 2) ** 2 + 3 * y),
        ("x2*x + y", {"x2": 3}, 3 * x + y),
        ("(wx + b - y)^2", {"x": 2, "y": 3}, (2 * x + y - 3) ** 2),
        ("w1^2 + w2^2", {"w1": 2, "w2": 3}, 13),
        ("a1*x1 + a2*x2", {"a1": 2, "a2": 3}, 2 * x + 3 * y),
        ("f(x + 1) + mod(y) + a(2)", {"f": 2, "mod": 3, "a": 4}, 2 * (x + 1) + 3 * y + 8),
        ("ξ*x + ψ*y", {"ξ": 2, "psi": 3}, 2 * x + 3 * y),
        (r"\beta_1 x + a₁y", {"beta1": 2, "a1": 3}, 2 * x + 3 * y),
        (r"e^\theta_1 + x", {"theta_1": 2}, e**2 + x),
    ],
)
def test_a_name_that_params_gives_stays_a_parameter(text, params, expected):
    assert value(text, **params) == pytest.approx(expected)


def test_every_greek_letter_is_one_name_however_it_is_typed():
    for name, letter in GREEK.items():
        if name.lower() != "pi":
            assert value(f"{letter}*x + {name}*y + \\{name}", **{name: 2}) == 2 * x + 2 * y + 2


R2 = x**2 + y**2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            r"{\displaystyle f(x,y)=-20\exp \left[-0.2{\sqrt {0.5\left(x^{2}+y^{2}\right)}}\right]}"
            r" {\displaystyle -\exp \left[0.5\left(\cos 2\pi x+\cos 2\pi y\right)\right]+e+20}",
            -20 * exp(-0.2 * sqrt(R2 / 2)) - exp((cos(2 * pi * x) + cos(2 * pi * y)) / 2) + e + 20,
        ),
        (
            r"{\displaystyle f(x,y)=100{\sqrt {\left|y-0.01x^{2}\right|}}"
            r"+0.01\left|x+10\right|.\quad }",
            100 * sqrt(abs(y - 0.01 * x**2)) + 0.01 * abs(x + 10),
        ),
        (
            r"f(x,y)=\sin ^{2}3\pi x+\left(x-1\right)^{2}\left(1+\sin ^{2}3\pi y\right)",
            sin(3 * pi * x) ** 2 + (x - 1) ** 2 * (1 + sin(3 * pi * y) ** 2),
        ),
        (
            r"-\left|\sin x\cos y\exp \left(\left|1-{\frac {\sqrt {x^{2}+y^{2}}}{\pi }}\right|"
            r"\right)\right|",
            -abs(sin(x) * cos(y) * exp(abs(1 - sqrt(R2) / pi))),
        ),
        (
            r"-\left(y+47\right)\sin {\sqrt {\left|{\frac {x}{2}}+\left(y+47\right)\right|}}",
            -(y + 47) * sin(sqrt(x / 2 + y + 47)),
        ),
        (
            r"0.5+{\frac {\cos ^{2}\left[\sin \left(\left|x^{2}-y^{2}\right|\right)\right]-0.5}"
            r"{\left[1+0.001\left(x^{2}+y^{2}\right)\right]^{2}}}",
            0.5 + (cos(sin(y**2 - x**2)) ** 2 - 0.5) / (1 + 0.001 * R2) ** 2,
        ),
        (r"{\displaystyle {\begin{aligned}f(x,y)&=x^2\\&\quad -y\end{aligned}}}", x**2 - y),
        (r"$\frac12x + \tfrac xy + {x \over y}$.", x / 2 + 2 * x / y),
        (r"\[ xe^{-x^2}\,y~+~e^x\sin y \]", x * exp(-(x**2)) * y + exp(x) * sin(y)),
        (r"\ln\cosh x + \ln|y|\sin x^2", log(math.cosh(x)) + log(-y) * sin(x**2)),
        (r"\log_3 x + \log_{2}(x) + \sin x\cdot\cos y", log(x, 3) + log(x, 2) + sin(x) * cos(y)),
        (r"\sqrt[3]{y} + \sqrt[4]{x} + \sqrt x", -((-y) ** (1 / 3)) + x**0.25 + sqrt(x)),
        (r"\operatorname{mod}\left(y,2\right)+\lfloor y\rfloor+\sin^{-1}x", y + math.asin(x)),
        ("sin^2(x)cos²(y) + cos⁻¹(x) + ½y", sin(x) ** 2 * cos(y) ** 2 + math.acos(x) + y / 2),
        ("torch.nn.functional.relu(x) + F.relu(y) + Math.abs(y)", x - y),
        ("x if y > 0 else 2 if x > 1 else 3", 3),
        ("||x| - |y||", -y - x),
        ("a = x^2 + y^2; -exp(-a)", -exp(-R2)),
        ("a = x^2\n + y^2\n-exp(-a)", -exp(-R2)),
        ("a = x\n - y\n2a", 2 * (x - y)),
        ("f(x, y) = x\n - y", x - y),
        ("% Octave\nx ...\n - y;", x - y),
        ("g(x, y) = xy\nf(x, y) = g(x, y) + 1", x * y + 1),
    ],
)
def test_pasted_formulas_are_read(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize(
    ("dialect", "text", "place", "cure"),
    [
        *(
            (SURFACE, *row)
            for row in [
                ("k*z^2", "k", "f(k, z) ="),
                ("w1^2 + w2^2 + b^2", "w1", "unclear which two"),
                ("beta1*w + beta2", "beta1", "unclear which two"),
                ("w1 + w2 + w3", "w3", "two weights"),
                ("f(a, b, c) = a + b + c", "a, b, c", "two weights"),
                ("x_{1} + x_{3}", "x_{3}", "0 and 1, or 1 and 2"),
                ("x[0] + x[2]", "x[2]", "0 and 1, or 1 and 2"),
                ("x[1]^2", "x[1]", "0 and 1, or 1 and 2"),
                ("x[0] + y", "x[0]", "on one name"),
                ("x[0] + w[1]", "w[1]", "on one name"),
                ("w[0] + w[1] + w", "w", "holds both"),
                ("x[-1] + x[0]", "x[-1]", "cannot be indexed"),
                ("x[i]^2", "x[i]", "cannot be indexed"),
                ("x2 + y2", "x2", "x^2"),
                ("f(x + 1) + y", "f", "f*(...)"),
                ("σ(x + y)", "σ", "sigmoid"),
                ("r = x; r(y)", "r(y)", "not a function"),
                ("e(-x)", "e(-x)", "exp(...)"),
                ("np.sum(w**2)", "np.sum", "Write out the terms"),
                ("|2|x| - 1|", "|2|x| - 1|", "abs(...)"),
                ("torch.clamp(x, min=0)", "min", "in order"),
                ("log(x, 2)", "log(x, 2)", "another base"),
                ("x.pow(2)", "x.pow", "pow(x, ...)"),
                ("eˣ + y", "ˣ", "e^x"),
                ("x^2 % bowl", "bowl", "begins with #"),
                ("x > 0 and y > 0", "and", "multiply"),
                ("sin^-2(x)", "sin^-2", "sin(x)^(-2)"),
                ("x.^2.^3", "x.^2.^3", "Add brackets"),
                ("x % 2y", "% 2y", "unclear how much"),
                ("x; + y", "x", "never used"),
                ("(x; + y)", ";", "inside brackets"),
                (
                    "a = x^2\n- y",
                    "- y",
                    "a = x^2 - y on one line. To make it the loss, write a = x^2; - y",
                ),
                ("f(x, y) = (x + 1)\n(y + 1)", "f(x, y) = (x + 1)", "join them"),
                (r"\sin x/2", r"\sin x/", "round brackets"),
                (r"\cos 2\cdot x", r"\cos 2\cdot", "round brackets"),
                (r"\sin{x}^2", r"\sin{x}^", "round brackets"),
                (r"\sin x\,y", r"\sin x\,y", "round brackets"),
                (r"\sin x(y)", r"\sin x(y)", "round brackets"),
                (r"\sum_{i=1}^{2} x_i", r"\sum", "Write out the terms"),
                (r"x^{(1)} + x^{(2)}", "x^{(1)}", "usually an index"),
                (r"2\frac{1}{2}x", r"\frac{1}{2}", "mixed number"),
                (r"\frac{d}{dx}x^2", r"\frac{d}{dx}", "derivative"),
                (r"x+y {\displaystyle x+y}", "x+y", "pasted twice"),
            ]
        ),
        (RULE, "w -= lr*g(w + 0.1*g)", "g(w + 0.1*g)", "gradient at w"),
        (RULE, "p = w - m; m = g(p); w -= m", "g(p)", "gradient at w"),
        (RULE, "d = g; w -= lr*d(w - 1)", "d(w - 1)", "not a function"),
        (RULE, "w -= lr*g(theta - 1)", "g(theta - 1)", "gradient at w"),
        (RULE, "w -= lr*g(0.5*m + w); m = w", "g(0.5*m + w)", "gradient at w"),
        (RULE, "a, w = w, a", "a, w", "one at a time"),
        (RULE, "w -= g/||g||_1", "||g||_1", "2-norm"),
        (SCHEDULE, "lr*e(-t)", "e(-t)", "exp(...)"),
        (RULE, "w -= lr*grad(w)", "grad", "g is the gradient"),
        (RULE, "m = 0.9*m(t-1) + g; w -= m", "m(t-1)", "plain m"),
        (RULE, "w -= lr(t)*g", "lr(t)", "plain lr"),
        (RULE, "w -= lr*g[0]", "g[0]", "each coordinate"),
        (RULE, r"w_{t+1} = w - g", "w_{t+1}", "leave out the step"),
        (RULE, "w = w; -lr*g", "-lr*g", "never used"),
        (SCHEDULE, "0.9*lr(e-1)", "lr(e-1)", "base rate"),
        (SCHEDULE, "lr*e^(-0.1*epoch)", "e^(-0.1*epoch)", "exp(...)"),
        (SCHEDULE, "lr*0.5^floor(epoch/step)", "step", "step_size"),
        (SCHEDULE, "lambda epoch: 0.95**epoch", "epoch", "the rate itself"),
        (SCHEDULE, "lr*0.5**int(e/10)", "int", "floor"),
        (SCHEDULE, "a = lr\n- 0.1", "- 0.1", "two ways"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_cure(dialect, text, place, cure):
    with pytest.raises(FormulaError) as caught:
        read(text, dialect)
    assert text[slice(*caught.value.span)] == place
    assert cure in caught.value.message


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("w = w(1 - lr) - lr(g + w)", "w = w*(1 - lr) - lr*(g + w)"),
        ("m = m/2 + g(1 - 0.5); w -= lr(m)", "m = m/2 + g*0.5; w -= lr*m"),
        ("step = lr*g; mod = 2; w -= mod(step)", "w -= 2*(lr*g)"),
        ("w -= lr*g/||g||", "w -= lr*g/norm(g)"),
        (r"w -= lr*g/\|g\|_{2}", "w -= lr*g/norm(g)"),
        ("w = w\n - lr.*g", "w -= lr*g"),
        (r"w \leftarrow w - \frac{lr}{\sqrt{t}} g", "w -= lr/sqrt(t)*g"),
    ],
)
def test_rules_are_read(typed, plain):
    assert_array_equal(run(rule=typed).x, run(rule=plain).x)


def test_a_rule_may_take_the_remainder_by_a_new_parameter():
    assert list(read("w -= lr*g*(t % period == 0)", RULE).parameters) == ["period"]


def test_the_clock_words_give_way_to_a_formulas_own():
    assert_allclose(rates("lr*epoch*step", epoch=2, step=3), 6)
    assert_allclose(rates("step = 4; mod = 2; lr*mod*step"), 8)
    assert_allclose(rates("lr*np.e**-epoch"), np.exp(-(np.arange(25) // 10)))
    assert_allclose(rates("lr*(t mod 4 + mod(-t, 3))"), [t % 4 + -t % 3 for t in range(1, 26)])


@pytest.mark.parametrize("seed", range(40))
def test_schedules_agree_with_python(seed):
    pick = random.Random(seed).choice
    text = pick(["step", "-step", "-(epoch + 1)"])
    for _ in range(5):
        sign = pick(["%", "//", "%", "//", "*", "+", "-"])
        clocks = ["epoch", "step"] * (sign in "*+-")
        text += f" {sign} {pick(['3', '-4', '0.1', '2**2', '7', '(t + 2)', *clocks])}"
    expected = [eval(text, {"step": at, "epoch": at // 10, "t": at + 1}) for at in range(25)]
    details = run(rule="w = w", schedule={"formula": text}).details
    assert_array_equal(details.rate, expected)


def test_a_remainder_has_its_slope():
    scenario = {"surface": {"formula": "x % y"}, "start": [7, 2], "steps": 1, "details": True}
    gradient = lab.run(scenario, optimizers=["gd"]).runs[0].details.gradient
    assert (gradient.x[0], gradient.y[0]) == (1, -3)


@pytest.mark.parametrize("name", ["v", "m", "cache"])
@pytest.mark.parametrize("square", ["0.1*g*g", "0.1*square(g)", "0.1*abs(g)*abs(g)", "0.1*q"])
def test_the_effective_rate_of_rmsprop_does_not_depend_on_its_spelling(name, square):
    typed = run(rule=f"q = g*g; {name} = 0.9*{name} + {square}; w -= lr*g/(sqrt({name}) + 1e-8)")
    built_in = run(name="rmsprop", params={"beta": 0.9, "eps": 1e-8})
    assert typed.details.velocity is None
    assert_allclose(typed.details.effective_rate.x, built_in.details.effective_rate.x)


@pytest.mark.parametrize(
    ("rule", "velocity"),
    [
        ("buf = 0.9^1*buf + g; w -= lr*buf", "buf"),
        ("m = 0.9*m + g*g; u = 0.9*u + g; w -= lr*u/sqrt(m)", "u"),
        ("w -= lr*sign(0.9*c + 0.1*g); c = 0.99*c + 0.01*g", "c"),
        ("m = 0.9*m + 0.1*g; v = 0.9*v + 0.1*g^2; w -= lr*g/sqrt(abs(v - m^2))", None),
        ("m = 0.9*m + 0.1*w; w -= lr*(g + w - m)", None),
        ("w -= lr*(2*g - m); m = g", None),
        ("v = 0.9*v + abs(g); w -= lr*g/v", None),
    ],
)
def test_the_velocity_is_what_averages_the_gradient_and_steers(rule, velocity):
    assert run(rule=rule).details.velocity == velocity


def test_the_built_in_optimizers_velocities():
    expected = dict.fromkeys(["gd", "adagrad", "rmsprop", "adadelta"])
    expected |= dict.fromkeys(["momentum", "nesterov"], "v")
    expected |= dict.fromkeys(["adam", "adamw", "amsgrad", "adamax", "radam", "nadam", "lion"], "m")
    assert {name: run(name=name).details.velocity for name in expected} == expected


def test_the_reading_is_in_the_writers_names():
    (line,) = to_mathml(read("log(θ[1]) + θ[0] // 2", SURFACE))
    assert "".join(ElementTree.fromstring(line).itertext()) == "f(θ0,θ1)=ln(θ1)+⌊θ02⌋"


# One tree in the notation of Python, Octave and LaTeX. A and B stand for the weights.
FORMS = [
    ("({} + {})", "({}+{})", r"\left({}+{}\right)"),
    ("({} - {})", "({} - {})", r"\left[{}-{}\right]"),
    ("({} * {})", "({} .* {})", r"\left({}\cdot {}\right)"),
    ("({} / (2 + abs({})))", "({} ./ (2 + abs({})))", r"{{\frac {{{}}}{{2+\left|{}\right|}}}}"),
    ("(np.sin({})**2 * {})", "(sin({}).^2 .* {})", r"\left(\sin ^{{2}}({})\,({})\right)"),
    ("(np.cos({})*np.sin({}))", "(cos({}).*sin({}))", r"(\cos {{{}}}\sin {{{}}})"),
    ("np.exp(-abs({}*{}))", "exp(-abs({}.*{}))", r"(e^{{-|{}\times {}|}})"),
]
WEIGHTS = [
    [("x[0]", "x[1]"), ("w", "b"), ("theta1", "theta2"), ("α", "β")],
    [("x(1)", "x(2)"), ("x1", "x2"), ("x", "y")],
    [("x_{1}", "x_{2}"), (r"\theta _0", r"\theta _1"), ("x", "y"), (r"\mu ", r"\sigma ")],
]


def tree(pick, depth):
    if not depth:
        return [pick(["A", "B", "A", "B", "3", "0.5"])] * 3
    left, right = tree(pick, depth - 1), tree(pick, pick(range(depth)))
    return [form.format(a, b) for form, a, b in zip(pick(FORMS), left, right, strict=True)]


@pytest.mark.parametrize("seed", range(60))
def test_one_formula_has_one_value_in_every_notation(seed):
    pick = random.Random(seed).choice
    texts = [f"B + {text} - 2*A" for text in tree(pick, 4)]
    expected = eval(texts[0], {"np": np, "A": x, "B": y})
    for text, pairs in zip(texts, WEIGHTS, strict=True):
        first, second = pick(pairs)
        assert value(text.replace("A", first).replace("B", second)) == pytest.approx(expected)


PIECES = [
    *"xywbgtea()[]{}|+-*/%^_=,;:@.\n 012²θ₁½",
    *("x1", "x2", "[0]", "[1]", "lr", "mod", "step", "sin", " if ", " else ", "f(w,b)=", "lambda "),
    *(r"\frac", r"\sin ", r"\sqrt", r"\left|", r"\right|", r"\over ", r"\hat", r"\,", "_{1}"),
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=9).map("".join),
    st.sampled_from([SURFACE, RULE, SCHEDULE]),
)
def test_giving_a_formula_the_parameters_it_asked_for_does_not_change_it(text, dialect):
    try:
        formula = read(text, dialect)
    except FormulaError as error:
        assert 0 <= error.span[0] <= error.span[1] <= len(text)
    else:
        again = read(text, dialect, frozenset(formula.parameters))
        assert (again.lines, again.weights) == (formula.lines, formula.weights)


@pytest.mark.parametrize(
    "text",
    [
        r"\sin" * 490 + " x",
        r"\sqrt" * 390 + " x",
        r"\sqrt[3]{" * 39 + "x" + "}" * 39,
        r"\frac{" * 39 + r"\sin" * 300 + " x" + "}{y}" * 39,
        "x" + r"\over x" * 280,
        "x if y else " * 160 + "x",
        "x" + "_{x" * 400,
    ],
    ids=range(7),
)
def test_notation_cannot_nest_past_the_limits(text):
    with pytest.raises(FormulaError):
        read(text, SURFACE)
