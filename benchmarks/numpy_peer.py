"""The usual way to build this: a NumPy loop, hand-written gradients, FastAPI and stock JSON."""

import sys

import numpy as np
import uvicorn
from fastapi import FastAPI


def _rosenbrock(w):
    x, y = w
    gap = y - x * x
    return (1 - x) ** 2 + 100 * gap**2, np.array([-2 * (1 - x) - 400 * x * gap, 200 * gap])


def _plateau(w):
    bell = np.exp(-(w @ w) / 2)
    return 1 - bell, w * bell


def _rastrigin(w):
    angle = 2 * np.pi * w
    return 20 + (w * w - 10 * np.cos(angle)).sum(), 2 * w + 20 * np.pi * np.sin(angle)


def _bowl(w):
    gradient = np.array([w[0], 25 * w[1]])
    return w @ gradient / 2, gradient


SURFACES = {"bowl": _bowl, "rosenbrock": _rosenbrock, "plateau": _plateau, "rastrigin": _rastrigin}


def descend(surface, name, lr, start, steps):
    w, m, s = np.array(start, dtype=float), np.zeros(2), np.zeros(2)
    points, losses = [], []
    for t in range(1, steps + 2):
        loss, g = SURFACES[surface](w)
        points.append(w)
        losses.append(loss)
        if name == "gd":
            w = w - lr * g
        elif name == "momentum":
            m = 0.9 * m + 0.1 * g
            w = w - lr * m
        elif name == "rmsprop":
            s = 0.9 * s + 0.1 * g * g
            w = w - lr * g / (np.sqrt(s) + 1e-8)
        else:
            m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g * g
            w = w - lr * (m / (1 - 0.9**t)) / (np.sqrt(s / (1 - 0.999**t)) + 1e-8)
    return *np.array(points).T, np.array(losses)


app = FastAPI()


@app.get("/healthz")
def healthz():
    return {}


@app.post("/api/v1/trajectories")
def trajectories(body: dict):
    paths = (
        descend(body["surface"], each["name"], each["lr"], body["start"], body["steps"])
        for each in body["optimizers"]
    )
    return {"runs": [{"x": x.tolist(), "y": y.tolist(), "loss": z.tolist()} for x, y, z in paths]}


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[-1]), log_level="warning")
