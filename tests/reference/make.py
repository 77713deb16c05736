"""Writes paths.json from PyTorch and Optax in float64: `make references`."""

import json
from pathlib import Path

import jax
import jax.numpy as jnp
import optax
import torch

from .cases import OPTIMIZERS, STEPS, SURFACES, key, losses

jax.config.update("jax_enable_x64", True)
torch.set_default_dtype(torch.float64)


def averaged_momentum(lr, decay):
    return optax.chain(optax.ema(decay, debias=False), optax.scale(-lr))


def uncorrected_adam(lr, b1, b2, eps, decay=0.0):
    first, second = optax.ema(b1, debias=False), optax.ema(b2, debias=False)

    def update(g, state, w):
        (m, m_state), (v, v_state) = first.update(g, state[0]), second.update(g * g, state[1])
        return -lr * (m / (jnp.sqrt(v) + eps) + decay * w), (m_state, v_state)

    return optax.GradientTransformation(lambda w: (first.init(w), second.init(w)), update)


def torch_path(name, surface, scale=1, **options):
    start, lr = SURFACES[surface]
    w = torch.tensor(start, dtype=torch.float64, requires_grad=True)
    optimizer = getattr(torch.optim, name)([w], lr=lr * scale, **options)
    for _ in range(STEPS):
        optimizer.zero_grad()
        losses(torch)[surface](*w).backward()
        optimizer.step()
        yield w.tolist()


def optax_path(name, surface, **options):
    start, lr = SURFACES[surface]
    optimizer = (globals().get(name) or getattr(optax, name))(lr, **options)
    w = jnp.array(start, dtype=jnp.float64)
    state = optimizer.init(w)
    gradient = jax.jit(jax.grad(lambda w: losses(jnp)[surface](*w)))
    for _ in range(STEPS):
        update, state = optimizer.update(gradient(w), state, w)
        w = optax.apply_updates(w, update)
        yield w.tolist()


def paths():
    found = {}
    for name, params, reference, options in OPTIMIZERS:
        library, _, member = reference.rpartition(".")
        follow = torch_path if library == "torch" else optax_path
        for surface in SURFACES:
            found[key(name, params, surface)] = list(follow(member, surface, **options))
    return found


if __name__ == "__main__":
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(path)}" for name, path in paths().items())
    Path(__file__).with_name("paths.json").write_text(f"{{\n{lines}\n}}\n")
