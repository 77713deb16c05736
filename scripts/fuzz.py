"""Coverage-guided fuzzing of typed surfaces, rules and schedules: a result or a clear refusal."""

import contextlib
import sys

import atheris

with atheris.instrument_imports(include=["descent_lab.formula", "lark"]):
    import descent_lab.formula.formula

import descent_lab as lab
from descent_lab.formula.functions import FUNCTIONS

PIECES = [
    *(f"{name}(" for name in FUNCTIONS),
    *"xywgtea0129.,+-*/^()[]{}|<>=;:#_ \n²⁻π−×·√\u00a0",
    *("lr", "**", "<=", "==", "-=", "1e308", "1e-3", "np.", "f(x, y) = ", "w = w - ", "z = "),
    *("%", "//", "[0]", "x1", "θ", "_{1}", "\\frac", "\\sin ", "\\sqrt", "\\left|", "\\right|"),
]


def try_text(data):
    # Most bytes stand for whole pieces, so that texts get past the tokenizer.
    raw = data[:1] > b"\xc0"
    text = (
        data[1:].decode(errors="replace") if raw else "".join(PIECES[b % len(PIECES)] for b in data)
    )
    params = {"a": 0.5} if "a" in text else {}
    for scenario in (
        {"surface": {"formula": text, "params": params}, "optimizers": ["gd"]},
        {"optimizers": [{"rule": text, "params": params}], "details": True},
        {"optimizers": [{"name": "gd", "schedule": {"formula": text, "params": params}}]},
    ):
        with contextlib.suppress(lab.ScenarioError):
            result = lab.run(scenario, steps=3)
            compile(result.export("numpy"), "exported", "exec")


lab.run({})
atheris.Setup(sys.argv, try_text)
atheris.Fuzz()
