"""Optax's Adam under jit in float64, and surfaces that the engine was not tuned to."""

import jax
import jax.numpy as jnp
import optax

jax.config.update("jax_enable_x64", True)

SURFACES = {
    "2x^2 - 1.05x^4 + x^6/6 + xy + y^2": lambda x, y: (
        2 * x**2 - 1.05 * x**4 + x**6 / 6 + x * y + y**2
    ),
    "(x - 1)^2 + 2(2y^2 - x)^2": lambda x, y: (x - 1) ** 2 + 2 * (2 * y**2 - x) ** 2,
    "exp(x/2 + y) + exp(x/2 - y) + exp(-x)": lambda x, y: (
        jnp.exp(x / 2 + y) + jnp.exp(x / 2 - y) + jnp.exp(-x)
    ),
    "x*exp(-x^2 - y^2) + (x^2 + y^2)/20": lambda x, y: (
        x * jnp.exp(-(x**2) - y**2) + (x**2 + y**2) / 20
    ),
    "sin(x + y) + (x - y)^2 - 1.5x + 2.5y": lambda x, y: (
        jnp.sin(x + y) + (x - y) ** 2 - 1.5 * x + 2.5 * y
    ),
    "(x^2 + y^2)/40 - cos(2x)*cos(3y)": lambda x, y: (
        (x**2 + y**2) / 40 - jnp.cos(2 * x) * jnp.cos(3 * y)
    ),
}


def _stepper(surface, lr):
    adam = optax.adam(lr)

    def step(carried, _):
        w, state = carried
        updates, state = adam.update(jax.grad(lambda w: surface(w[0], w[1]))(w), state)
        return (optax.apply_updates(w, updates), state), w

    return adam.init, step


def path(surface, lr, steps):
    init, step = _stepper(surface, lr)
    return jax.jit(lambda w: jax.lax.scan(step, (w, init(w)), length=steps)[1])


def final_losses(surface, lr, steps, pack):
    """`pack` makes the parameters of an (x, y) pair: XLA is faster with one form or the other."""
    init, step = _stepper(surface, lr)

    def one(x, y):
        w = pack((x, y))
        end, _ = jax.lax.fori_loop(0, steps, lambda _, at: step(at, None)[0], (w, init(w)))
        return surface(end[0], end[1])

    return jax.jit(jax.vmap(one))
