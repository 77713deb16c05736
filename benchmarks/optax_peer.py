"""Optax's Adam under jit in float64, and surfaces that are not built in."""

import jax
import jax.numpy as jnp
import optax

jax.config.update("jax_enable_x64", True)

SURFACES = {
    "(x^2 + y - 2)^2 + (x - y^3/3)^2 + 0.2xy": lambda x, y: (
        (x**2 + y - 2) ** 2 + (x - y**3 / 3) ** 2 + 0.2 * x * y
    ),
    "x^4/4 - x^2/2 + x/10 + y^2/2": lambda x, y: x**4 / 4 - x**2 / 2 + x / 10 + y**2 / 2,
    "-exp(-(x - 1)^2 - y^2) - 0.7exp(-(x + 1)^2 - 2y^2)": lambda x, y: (
        -jnp.exp(-((x - 1) ** 2) - y**2) - 0.7 * jnp.exp(-((x + 1) ** 2) - 2 * y**2)
    ),
    "exp(x - y) + (x + y)^2 - x": lambda x, y: jnp.exp(x - y) + (x + y) ** 2 - x,
    "x^2 + y^2 + 5(sin(x)^2 + sin(y)^2)": lambda x, y: (
        x**2 + y**2 + 5 * (jnp.sin(x) ** 2 + jnp.sin(y) ** 2)
    ),
    "cos(xy) + 0.1(x^2 + 2y^2)": lambda x, y: jnp.cos(x * y) + 0.1 * (x**2 + 2 * y**2),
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
