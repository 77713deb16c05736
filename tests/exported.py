"""Scenarios that between them use every part of the exported code, and a way to run it."""

import descent_lab as lab
import numpy as np
from numpy.testing import assert_allclose

from .reference.cases import OPTIMIZERS

AWKWARD_LABELS = [
    "<a href=x>y</a>",
    "=1+1",
    "it's \"so\"\n'''); raise SystemExit #",
    "</script>\nEND\n$(false) β",
]
RULE = (
    "lambda = lambda/2 + g\nstate = if(t > 2, sign(lambda), min(g, 1, 2))\n"
    "w = w - lr*state*sqrt(2)/(1 + norm(g))^np"
)
SCENARIOS = [
    *(
        {
            "surface": "saddle",
            "start": [1, 0.4],
            "optimizers": [{"name": name, "lr": 0.03, "params": params}],
        }
        for name, params, *_ in OPTIMIZERS
    ),
    *({"surface": entry.name, "steps": 12} for entry in lab.describe().surfaces),
    {
        "surface": "logistic_regression",
        "noise": 0.2,
        "seed": 4,
        "batch_size": 64,
        "optimizers": [
            {"name": "momentum", "schedule": entry.name, "clip_norm": 0.7, "clip_value": 0.6}
            for entry in lab.describe().schedules
        ],
    },
    {
        "surface": {
            "formula": "r = hypot(x, y)\nsoftplus(r - e) + a*atan(x)*tanh(y)"
            " + relu(x)^1.5 + (x > y)*0.1",
            "params": {"a": 0.3},
        },
        "start": [2, 1],
        "optimizers": [
            {
                "rule": RULE,
                "lr": 0.02,
                "params": {"np": 0.5},
                "label": label,
                "schedule": {"formula": "lr/(1 + e)^0.75", "unit": "step"},
            }
            for label in AWKWARD_LABELS
        ],
    },
    *(
        {"surface": surface, "start": [1.3, -0.7], "optimizers": [{"name": "gd", "lr": 0.02}]}
        for surface in (
            {"formula": "(x[0] - x_0)**2 + x[0]*sin(x[1]) + x[1] % -0.3", "params": {"x_0": 2}},
            {"formula": "J(b, w) = (w*x + b - y)^2", "params": {"x": 2, "y": 3}},
            {"formula": "f(y, x) = x^2 + 3y^2 if y > 1 else x*y + mod(2, x) + 3 % x + 2 // y"},
            {"formula": r"L(\lambda, e) = \sqrt[3]{e} + \frac{\lambda^2}{2}"},
            {"formula": "J(w, b) = b^2"},
            {"formula": "sqrt(x - 2) if x > 2 else x^2 + y^2"},
            {"formula": "x*y if x > 2 else 1"},
        )
    ),
    {
        "optimizers": [
            {
                "rule": "self.m = self.m/2 + g\nw -= lr*self.m*(t % 2)",
                "lr": 0.01,
                "schedule": {"formula": "lr*0.5**(epoch // 2)*(-step % 7 + step // 0.1 % 3)/9"},
            }
        ]
    },
    {"surface": "rosenbrock", "optimizers": [{"name": "gd", "lr": 1}]},
]


def assert_retraces(source, result):
    script = {}
    exec(source, script)
    for run, (label, path) in zip(result.runs, script["paths"], strict=True):
        assert label == run.label
        assert_allclose(path, np.column_stack([run.x, run.y]), rtol=1e-9, atol=1e-9)
