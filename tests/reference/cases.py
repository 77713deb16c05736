"""What is compared with PyTorch and Optax. A new optimizer needs one row in OPTIMIZERS."""

STEPS = 40
# Start, and a rate at which no rule is chaotic within STEPS.
SURFACES = {
    "bowl": ([-4, 1], 0.02),
    "rosenbrock": ([-1.5, 2], 0.0005),
    "ackley": ([-2.3, 1.4], 0.01),
}
ADAM = {"beta1": 0.8, "beta2": 0.95, "eps": 0.5}
BETAS = {"betas": (0.8, 0.95), "eps": 0.5}
OPTAX = {"b1": 0.8, "b2": 0.95}

# Our name and params, then the reference's name and options. A large eps shows where it is added.
OPTIMIZERS = [
    ("gd", {}, "torch.SGD", {}),
    ("momentum", {"beta": 0.8, "average": False}, "torch.SGD", {"momentum": 0.8}),
    ("momentum", {}, "averaged_momentum", {"decay": 0.9}),
    ("nesterov", {"average": False}, "torch.SGD", {"momentum": 0.9, "nesterov": True}),
    ("nesterov", {"beta": 0.8}, "torch.SGD", {"momentum": 0.8, "nesterov": True, "scale": 0.2}),
    ("adagrad", {"eps": 0.5}, "optax.adagrad", {"eps": 0.5, "initial_accumulator_value": 0.0}),
    ("adagrad", {"eps": 0.5, "eps_in_root": False}, "torch.Adagrad", {"eps": 0.5}),
    ("rmsprop", {}, "torch.RMSprop", {"alpha": 0.9}),
    ("rmsprop", {"beta": 0.8, "eps": 0.5}, "torch.RMSprop", {"alpha": 0.8, "eps": 0.5}),
    ("rmsprop", {"eps": 0.5, "eps_in_root": True}, "optax.rmsprop", {"eps": 0.5}),
    ("adadelta", {}, "torch.Adadelta", {}),
    ("adadelta", {"rho": 0.8, "eps": 0.5}, "torch.Adadelta", {"rho": 0.8, "eps": 0.5}),
    ("adam", {}, "optax.adam", {}),
    ("adam", ADAM, "torch.Adam", BETAS),
    ("adam", ADAM | {"bias_correction": False}, "uncorrected_adam", OPTAX | {"eps": 0.5}),
    ("adamw", {}, "torch.AdamW", {}),
    ("adamw", ADAM | {"weight_decay": 0.3}, "torch.AdamW", BETAS | {"weight_decay": 0.3}),
    (
        "adamw",
        ADAM | {"bias_correction": False},
        "uncorrected_adam",
        OPTAX | {"eps": 0.5, "decay": 0.01},
    ),
    ("amsgrad", ADAM, "torch.Adam", BETAS | {"amsgrad": True}),
    ("adamax", ADAM, "torch.Adamax", BETAS),
    ("radam", {}, "torch.RAdam", {}),
    ("radam", ADAM, "torch.RAdam", BETAS),
    ("nadam", {}, "torch.NAdam", {}),
    ("nadam", ADAM | {"momentum_decay": 0.1}, "torch.NAdam", BETAS | {"momentum_decay": 0.1}),
    ("lion", {}, "optax.lion", {"weight_decay": 0.0}),
    (
        "lion",
        {"beta1": 0.8, "beta2": 0.95, "weight_decay": 0.3},
        "optax.lion",
        OPTAX | {"weight_decay": 0.3},
    ),
    ("adabelief", {}, "optax.adabelief", {}),
    ("adabelief", ADAM, "optax.adabelief", OPTAX | {"eps": 0.5, "eps_root": 0.5}),
]


def key(name, params, surface):
    return " ".join([name, *(f"{k}={v}" for k, v in params.items()), "on", surface])


def losses(m):
    """The surfaces, written again for an array library `m`."""

    def ackley(x, y):
        ripple = (m.cos(2 * m.pi * x) + m.cos(2 * m.pi * y)) / 2
        return -20 * m.exp(-0.2 * m.sqrt(0.5 * (x * x + y * y))) - m.exp(ripple) + m.e + 20

    return {
        "bowl": lambda x, y: 0.5 * x * x + 12.5 * y * y,
        "rosenbrock": lambda x, y: (1 - x) ** 2 + 100 * (y - x * x) ** 2,
        "ackley": ackley,
    }
