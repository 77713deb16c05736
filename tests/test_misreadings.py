"""Notation that means something else where it came from, and its neighbours that must read."""

import math

import descent_lab as lab
import numpy as np
import pytest
from descent_lab.formula.errors import FormulaError
from descent_lab.formula.formula import RULE, SCHEDULE, SURFACE, read
from numpy.testing import assert_allclose, assert_array_equal

from .exported import assert_retraces
from .test_readings import rates, run, value, x, y

T = np.arange(1, 26)
E = (T - 1) // 10


@pytest.mark.parametrize(
    ("text", "params", "expected"),
    [
        ("z <- x^2+3*y", {}, x**2 + 3 * y),
        ("a<-2\nf(u, v) <- a*u + v", {}, 2 * x + y),
        ("(y<-1) + (x < -1)", {}, 1),
        ("y < -1", {}, 1),
        (r"x^10 + \pi y^20 + x^2.5", {}, x**10 + math.pi * y**20 + x**2.5),
        (r"\log_10 x + \sin^2 2y", {}, math.log10(x) + math.sin(2 * y) ** 2),
        ("x^23 + y", {}, x**23 + y),
        (r"x^2 \quad + y\,(x > 0)", {}, x**2 + y),
        ("x^2 (x > 0) +  2  y", {}, x**2 + 2 * y),
        ("x   if  y > 0   else   sin  (3)", {}, math.sin(3)),
        (r"\exp\left\{-x\right\}", {}, math.exp(-x)),
        ("r = x*y\nx^2", {}, x**2),
        ("r = x*y\nloss = x^2", {}, x**2),
        ("k = 2\nr = x\nh = x*y", {}, x * y),
        ("(x-X)^2+(y-Y)^2", {"X": 2, "Y": 3}, (x - 2) ** 2 + (y - 3) ** 2),
        ("X^2 + 2XY", {}, x**2 + 2 * x * y),
        ("(x>0)|y| + (x>0)|(y-1)|", {}, 1 - 2 * y),
        ("7 % -4 + x%-3 + 5%2 + y % 2", {}, -1 + x % -3 + 1 + y % 2),
        ("x.^2 + y; % bowl", {}, x**2 + y),
        ("np.remainder(y, 2) + jax.lax.exp(x)", {}, y % 2 + math.exp(x)),
        ("d x + e y + pi", {"d": 4, "e": 5, "pi": 3}, 4 * x + 5 * y + 3),
        ("e*np.e + pi*np.pi", {"e": 5, "pi": 3}, 5 * math.e + 3 * math.pi),
        ("E^x + Δy + a{2}", {"E": 2, "Delta": 3, "a": 4}, 2**x + 3 * y + 8),
        ('def f(x, y):\n    """A bowl.\n\n    It\'s 100% round."""\n    return x*y', {}, x * y),
    ],
)
def test_surfaces_are_read(text, params, expected):
    assert value(text, **params) == pytest.approx(expected)


def test_a_capital_beside_its_small_letter_is_a_parameter():
    assert list(read("(x-X)^2+(y-Y)^2", SURFACE).parameters) == ["X", "Y"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lr <- lr/(1+e)", 1 / (1 + E)),
        ("lr = lr if e < 1 else lr/2", np.where(E < 1, 1, 0.5)),
        ("lr = if(e == 0, lr, lr/t)", np.where(E == 0, 1, 1 / T)),
        ("k = 0.9^e; lr *= k", 0.9**E),
        ("lr*0.9", 0.9),
        ("lr*5e-1*1e+1/2e1", 0.25),
        ("n = e; lr*min(1, n^(-t))", np.maximum(E, 1.0) ** -T),
    ],
)
def test_schedules_are_read(text, expected):
    assert_allclose(rates(text), expected)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("w <- w - lr*g", "w -= lr*g"),
        ("w -= lr*g/‖g‖₂", "w -= lr*g/norm(g)"),
        ("b = 0.9; v = if(t == 1, 1, v); v = b*v; w -= lr*g*v", "w -= lr*g*0.9^t"),
        ("grad = g; w = (w - lr*grad) % 7", "w = mod(w - lr*g, 7)"),
    ],
)
def test_rules_are_read(typed, plain):
    assert_allclose(run(rule=typed).x, run(rule=plain).x)


REFUSED = {
    SURFACE: {
        "To compare": ["y <- x^2"],
        "^{2} 2 or ^{22}": [r"\sin^22x", r"x^22^y+\pi"],
        "one character": [r"\sin^23\pi x", r"\log_23x", r"\log_210x", r"\cos^20.5x"],
        "no part of the formula": [
            *(r"f(x,y)=x\ln(x)+y^2 \qquad x>0", r"x^2+ay^2 \quad a>0", r"x^2+ay^2\ a>0"),
            *(r"x^2+y^2\qquad(3)", r"x+y\quad\left(2.1\right).", r"x+y \quad -5\le x"),
            *("x^2+y^2    (3)", "x^2+y^2 (3)", "x+y   (x > 0)", "x+y\tx>0", "x+y, x>0"),
        ],
        "in braces": [r"z=x^{2}+y^{2}\left\{x>0\right\}", "x + y {x > 0}"],
        "never uses": [
            "z = x**2+10*y**2\ndz_dx = 2*x\ndz_dy = 20*y",
            *("J = x^2+10*y^2; grad = 2*x;", "loss = x^2 + y\na = 2", "t1 = x^2\nt2 = y^2"),
            "h = x^2 + y^2\nlr = 0.01",
        ],
        "max(x < 0, x > 1)": [
            *("np.where((x>1)|(y>1)|(x<0), 1, 0)", "np.where((x>1)|(y>1), 1, 0)"),
            *("a = x>1; b = y>1; a|b|a", "x>1 || y>1", "(x>1) || (y>1) || (x<0)"),
        ],
        "opposite": ["np.where(~(x>0), x, y)"],
        "x[0] and x[1]": ["x{1}^2+3*x{2}", "x(:,1) + x(:,2)", "x[...,0] + x[...,1]"],
        "floor(a/b + 0.5)": ["math.remainder(x, 1)"],
        "log((1 + a)/(1 - a))/2": [r"\tanh^{-1}(x/3)"],
        "log(a + sqrt(a^2 + 1))": ["sinh^-1(x)"],
        "Write exp(...) without": ["cupy.exp(x)"],
        "formula alone": ["plot x^2+y^2", "minimize x^2+y^2", "Minimize(x^2+y^2)"],
        "exp(...)": ["E^x"],
        "atan2(y, x)": ["ArcTan[x, y]"],
        "hypot(x, y)": ["norm(x, y)"],
        "Decimals": ["sin(0,5*x)"],
        "a line above": ["a*x^2 + y where a = 2"],
        "no types or defaults": ["def f(x, y, a=1, b=100):\n return a*x + b*y"],
        "mod(a, b)": ["x %% 2", "x %/% 2"],
    },
    SCHEDULE: {
        "do not add up": [
            *("lr *= 0.9", "lr -= 0.0001", "lr = lr*0.9", "r = lr*k; lr <- r"),
            *("lr = lr*0.5 if epoch%5==0 else lr", "lr = lr if e%5 else lr/2"),
        ],
        "0.5*e + 1": ["lr/(0.5e+1)"],
        "2*e + 1": ["lr/sqrt(2e+1)"],
        "exp(...)": ["lr*pow(e, -0.1*t)", "lr*np.power(e, -t)", "k = -t/9; lr*e^k"],
        "percentage": ["lr*(5% + t/100)", "lr*90% - 0.001", "lr*90%-0.001", "lr*50%"],
        "begins with #": ["lr/(1+e) % decay", "lr*0.9^e % step"],
        "never uses": ["rate = lr/t\nk = 2"],
    },
    RULE: {
        "begins with #": ["w = w - lr*g % lr", "w = w - lr*g // g"],
        "at every step": ["v = 0\nv = 0.9*v + g\nw -= lr*v", "p = 0; w -= lr*(2g - p); p = g"],
        "Leave out the step": ["v_t = 0.9*v_t-1 + g; w -= v_t", "vₜ = vₜ₋₁ + g; w -= vₜ"],
        "the gradient is g": ["w -= lr*grad", "w -= lr*dw", "w -= lr*w.grad"],
        "delta_w": ["Δw = 0.9*Δw - lr*g; w += Δw"],
    },
}


@pytest.mark.parametrize(
    ("dialect", "text", "cure"),
    [
        (dialect, text, cure)
        for dialect, cures in REFUSED.items()
        for cure, texts in cures.items()
        for text in texts
    ],
)
def test_each_is_refused_with_its_cure(dialect, text, cure):
    with pytest.raises(FormulaError) as caught:
        read(text, dialect)
    assert cure in caught.value.message
    assert ("Decimals" in caught.value.message) == (cure == "Decimals")


def test_two_known_names_run_together_are_offered_as_a_product():
    with pytest.raises(lab.ScenarioError, match=r"write k\*t"):
        rates("lr/(1 + kt)", k=0.1)


@pytest.mark.parametrize(
    "rule",
    ["v = 0.9*v + g; w -= lr*v", "v = 0.9*v + lr*g; w -= v", "v = 0.9*v - lr*g; w += v"],
)
def test_the_effective_rate_is_the_same_wherever_the_rate_is_applied(rule):
    assert_allclose(run(rule=rule).details.effective_rate.x, 0.01)


def test_parameters_called_e_and_pi_are_run_and_exported():
    def race(e, pi):
        surface = {"formula": f"{e}*x^2 + {pi}*y^2", "params": {e: 5, pi: 2}}
        rule = {"rule": f"w -= lr*g/{e}", "params": {e: 3}, "lr": 0.1}
        return lab.run(surface=surface, start=[1, 1], steps=5, optimizers=[rule])

    result = race("e", "pi")
    assert_array_equal(result.runs[0].x, race("a", "b").runs[0].x)
    assert_retraces(result.export("numpy"), result)


@pytest.mark.parametrize(
    ("kind", "formula", "words"),
    [
        ("schedule", "lr*exp(-kt)", "write k*t"),
        ("schedule", r"\eta_0 e^{-kt}", "write k*t"),
        ("surface", "def loss(w):\n return w[0]**2 + w[1] + np.linalg.norm(w)", "holds both"),
    ],
)
def test_the_reading_offers_no_slider_for_what_is_not_a_parameter(post, kind, formula, words):
    (fault,) = post("formula", {"formula": formula, "kind": kind}, 422)["detail"]
    assert words in fault["msg"]
