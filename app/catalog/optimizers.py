"""The optimizers. Each rule's text is the only definition of what runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .parameters import NOT_NEGATIVE, Parameter, Setting, epsilon, memory, switch

Settings = Mapping[str, Setting]


@dataclass(frozen=True)
class Torch:
    """The `torch.optim` class that takes the same steps once its rate is multiplied."""

    name: str
    options: Mapping[str, object]
    rate_factor: float = 1


@dataclass(frozen=True)
class BuiltInOptimizer:
    name: str
    title: str
    rule: str
    idea: str
    paper: str
    libraries: str
    parameters: tuple[Parameter, ...]
    rate: Callable[[float, float, Settings], float]
    """The default rate, from the surface's plain and adaptive rates and the settings."""
    torch: Callable[[Settings], Torch | None] = lambda _: None
    aliases: tuple[str, ...] = ()


def _adaptive(factor: float) -> Callable[[float, float, Settings], float]:
    return lambda _plain, adaptive, _settings: factor * adaptive


def _momentum_rate(plain: float, _: float, p: Settings) -> float:
    return plain if p["average"] else plain * (1 - p["beta"])


def _torch_sgd(p: Settings, nesterov: bool = False) -> Torch:
    options = {"momentum": p["beta"], "nesterov": nesterov and p["beta"] > 0}
    return Torch("SGD", options, 1 - p["beta"] if p["average"] else 1)


def _torch_adam(name: str, *passed: str, **fixed: object) -> Callable[[Settings], Torch | None]:
    def convert(p: Settings) -> Torch | None:
        options = {"betas": (p["beta1"], p["beta2"]), **{key: p[key] for key in ("eps", *passed)}}
        return Torch(name, options | fixed) if p.get("bias_correction", True) else None

    return convert


def _in_root(default: bool) -> Parameter:
    return switch("eps_in_root", default, "Add eps under the square root, not after it.")


def _weight_decay(default: float) -> Parameter:
    return Parameter(
        "weight_decay", default, "Pulls the weights towards zero.", allowed=NOT_NEGATIVE
    )


_MOMENTUM = (
    memory("beta", 0.9, "How much of the velocity is kept at each step."),
    switch("average", True, "Weigh the gradient by 1 − beta, so that the velocity is an average."),
)
_BETA1 = memory("beta1", 0.9, "Memory of the average gradient.")
_BETA2 = memory("beta2", 0.999, "Memory of the gradient's typical size.")
_MOMENTS = (_BETA1, _BETA2, epsilon(1e-8))
_CORRECTION = switch("bias_correction", True, "Undo the pull of the averages' start at zero.")

_M = "m = beta1*m + (1 - beta1)*g\n"
_V = "v = beta2*v + (1 - beta2)*g^2\n"
_M_HAT = "m_hat = m/(1 - beta1^t)\n"
_ADAM = (
    f"{_M}{_V}"
    "m_hat = if(bias_correction, m/(1 - beta1^t), m)\n"
    "v_hat = if(bias_correction, v/(1 - beta2^t), v)\n"
)
_VELOCITY = "v = beta*v + if(average, (1 - beta)*g, g)\n"
_ROOT_STEP = "w = w - lr*g/if(eps_in_root, sqrt(s + eps), sqrt(s) + eps)"
_ADAM_PAPER = "Kingma and Ba (2015), Adam: A Method for Stochastic Optimization"

OPTIMIZERS = {
    optimizer.name: optimizer
    for optimizer in (
        BuiltInOptimizer(
            "gd",
            "GD",
            "w = w - lr*g",
            "Step straight downhill, by the rate times the slope. The steepest direction limits "
            "the rate, so the shallow directions go slowly.",
            "Cauchy (1847), Méthode générale pour la résolution des systèmes d'équations "
            "simultanées",
            "PyTorch, Optax and Keras all call it SGD, and agree.",
            (),
            lambda plain, *_: plain,
            lambda _: Torch("SGD", {}),
            aliases=("sgd",),
        ),
        BuiltInOptimizer(
            "momentum",
            "Momentum",
            f"{_VELOCITY}w = w - lr*v",
            "Step along a running average of the gradients. Zigzags cancel while a steady slope "
            "adds up, which allows a larger rate.",
            "Polyak (1964), Some methods of speeding up the convergence of iteration methods",
            "PyTorch and Optax sum the gradients (average: false), so their rate is this one times "
            "1 − beta. Keras sums too, but keeps the rate inside the velocity, which differs once "
            "the rate changes.",
            _MOMENTUM,
            _momentum_rate,
            _torch_sgd,
        ),
        BuiltInOptimizer(
            "nesterov",
            "Nesterov",
            f"{_VELOCITY}w = w - lr*(beta*v + if(average, (1 - beta)*g, g))",
            "Momentum that looks one step ahead. It brakes sooner, so it overshoots less.",
            "Nesterov (1983), A method for solving the convex programming problem with "
            "convergence rate O(1/k²)",
            "nesterov=True in PyTorch and Optax is average: false. Keras agrees at a fixed rate.",
            _MOMENTUM,
            _momentum_rate,
            lambda p: _torch_sgd(p, nesterov=True),
        ),
        BuiltInOptimizer(
            "adagrad",
            "Adagrad",
            f"s = s + g^2\n{_ROOT_STEP}",
            "Each weight's rate shrinks with all the gradient that it has seen. Rare features "
            "keep a high rate, but every rate dies away in the end.",
            "Duchi, Hazan and Singer (2011), Adaptive Subgradient Methods for Online Learning "
            "and Stochastic Optimization",
            "PyTorch adds eps (1e-10) after the root. Optax and Keras add 1e-7 under it, and "
            "start the sum at 0.1.",
            (epsilon(1e-8), _in_root(True)),
            _adaptive(5),
            lambda p: Torch(
                "Adagrad",
                {"initial_accumulator_value": p["eps"], "eps": 0.0}
                if p["eps_in_root"]
                else {"eps": p["eps"]},
            ),
        ),
        BuiltInOptimizer(
            "rmsprop",
            "RMSprop",
            f"s = beta*s + (1 - beta)*g^2\n{_ROOT_STEP}",
            "Divide each weight's step by the recent size of its gradient. Steep axes are damped "
            "and shallow ones sped up, until all move at about the rate.",
            "Tieleman and Hinton (2012), Neural Networks for Machine Learning, lecture 6.5",
            "PyTorch adds eps after the root and calls beta alpha (0.99). Optax (decay) and Keras "
            "(rho) add it under the root.",
            (memory("beta", 0.9, _BETA2.meaning), epsilon(1e-8), _in_root(False)),
            _adaptive(0.5),
            lambda p: (
                None
                if p["eps_in_root"]
                else Torch("RMSprop", {"alpha": p["beta"], "eps": p["eps"]})
            ),
        ),
        BuiltInOptimizer(
            "adadelta",
            "Adadelta",
            "s = rho*s + (1 - rho)*g^2\n"
            "delta = sqrt(d + eps)/sqrt(s + eps)*g\n"
            "d = rho*d + (1 - rho)*delta^2\n"
            "w = w - lr*delta",
            "RMSprop with the rate replaced by the recent size of its own steps. It needs no "
            "rate, but eps sets the first step and so acts as one.",
            "Zeiler (2012), ADADELTA: An Adaptive Learning Rate Method",
            "All three share the rule. PyTorch's rate is 1, as in the paper; Keras has a rate of "
            "0.001, rho 0.95 and eps 1e-7.",
            (
                memory("rho", 0.9, "Memory of both averages."),
                epsilon(1e-6, "Sets the first step's size."),
            ),
            lambda *_: 1,
            lambda p: Torch("Adadelta", dict(p)),
        ),
        BuiltInOptimizer(
            "adam",
            "Adam",
            f"{_ADAM}w = w - lr*m_hat/(sqrt(v_hat) + eps)",
            "Momentum's average gradient, divided by RMSprop's typical size. Each weight moves by "
            "about the rate at most, so many rates work.",
            _ADAM_PAPER,
            "PyTorch and Optax agree with this. Keras adds eps (1e-7) before correcting v, so it "
            "weighs more in the early steps.",
            (*_MOMENTS, _CORRECTION),
            _adaptive(1),
            _torch_adam("Adam"),
        ),
        BuiltInOptimizer(
            "adamw",
            "AdamW",
            f"{_ADAM}w = w*(1 - lr*weight_decay) - lr*m_hat/(sqrt(v_hat) + eps)",
            "Adam, with the weights shrunk a little at each step. The shrinking bypasses the "
            "averages, so every weight feels it equally.",
            "Loshchilov and Hutter (2019), Decoupled Weight Decay Regularization",
            "The default decay is 0.01 in PyTorch, 0.0001 in Optax and 0.004 in Keras.",
            (*_MOMENTS, _CORRECTION, _weight_decay(0.01)),
            _adaptive(1),
            _torch_adam("AdamW", "weight_decay"),
        ),
        BuiltInOptimizer(
            "amsgrad",
            "AMSGrad",
            f"{_M}{_V}v_max = max(v_max, v)\n{_M_HAT}"
            "w = w - lr*m_hat/(sqrt(v_max/(1 - beta2^t)) + eps)",
            "Adam that divides by the largest v so far. The divisor cannot fade, which prevents "
            "Adam's late bursts.",
            "Reddi, Kale and Kumar (2018), On the Convergence of Adam and Beyond",
            "PyTorch and Keras take the maximum before the bias correction, as here. Optax takes "
            "it after.",
            _MOMENTS,
            _adaptive(1),
            _torch_adam("Adam", amsgrad=True),
        ),
        BuiltInOptimizer(
            "adamax",
            "Adamax",
            f"{_M}u = max(beta2*u, abs(g) + eps)\n{_M_HAT}w = w - lr*m_hat/u",
            "Adam that divides by a fading maximum of the gradient. One large gradient keeps the "
            "steps small for a long time.",
            _ADAM_PAPER,
            "PyTorch and Optax add eps inside the maximum, as here. Keras adds it to the divisor.",
            _MOMENTS,
            _adaptive(2),
            _torch_adam("Adamax"),
        ),
        BuiltInOptimizer(
            "radam",
            "RAdam",
            f"{_M}{_V}{_M_HAT}"
            "n = 2/(1 - beta2) - 1\n"
            "k = n - 2*t*beta2^t/(1 - beta2^t)\n"
            "r = if(k > 5, sqrt((k - 4)*(k - 2)*n/((n - 4)*(n - 2)*k)), 0)\n"
            "w = w - lr*m_hat*if(k > 5, r*sqrt(1 - beta2^t)/(sqrt(v) + eps), 1)",
            "Adam with a built-in warm-up. It takes plain momentum steps until v rests on enough "
            "gradients, then trusts it little by little.",
            "Liu et al. (2020), On the Variance of the Adaptive Learning Rate and Beyond",
            "PyTorch adds eps before correcting v, as here; Optax adds it after. Keras has none.",
            _MOMENTS,
            # Its first steps are not scaled, so the plain rate limits it too.
            lambda plain, adaptive, _: min(2 * adaptive, 2 * plain),
            _torch_adam("RAdam"),
        ),
        BuiltInOptimizer(
            "nadam",
            "NAdam",
            f"{_M}{_V}"
            "mu = beta1*(1 - 0.96^(t*momentum_decay)/2)\n"
            "mu_next = beta1*(1 - 0.96^((t + 1)*momentum_decay)/2)\n"
            "p = mu*if(t == 1, 1, p)\n"
            "m_hat = mu_next*m/(1 - p*mu_next) + (1 - mu)*g/(1 - p)\n"
            "w = w - lr*m_hat/(sqrt(v/(1 - beta2^t)) + eps)",
            "Adam with Nesterov's look ahead. "
            "Its momentum starts at half strength and rises slowly.",
            "Dozat (2016), Incorporating Nesterov Momentum into Adam",
            "This is PyTorch's form. Optax keeps the momentum constant; Keras raises it at a pace "
            "that cannot be set.",
            (
                *_MOMENTS,
                Parameter(
                    "momentum_decay",
                    0.004,
                    "How fast the momentum rises.",
                    (1e-4, 1),
                    "log",
                    NOT_NEGATIVE,
                ),
            ),
            _adaptive(1),
            _torch_adam("NAdam", "momentum_decay"),
        ),
        BuiltInOptimizer(
            "lion",
            "Lion",
            "c = beta1*m + (1 - beta1)*g\n"
            "w = w - lr*(sign(c) + weight_decay*w)\n"
            "m = beta2*m + (1 - beta2)*g",
            "Move every weight by exactly the rate, in the direction of a smoothed gradient. It "
            "keeps one buffer, and needs a falling rate to come to rest.",
            "Chen et al. (2023), Symbolic Discovery of Optimization Algorithms",
            "Optax and Keras share the rule; Optax decays weights by 0.001 by default. "
            "PyTorch has none.",
            (
                memory("beta1", 0.9, "Weight of the past in the direction."),
                memory("beta2", 0.99, _BETA1.meaning),
                _weight_decay(0),
            ),
            _adaptive(0.3),
        ),
        BuiltInOptimizer(
            "adabelief",
            "AdaBelief",
            f"{_M}s = beta2*s + (1 - beta2)*(g - m)^2 + eps\n{_M_HAT}"
            "s_hat = s/(1 - beta2^t)\n"
            "w = w - lr*m_hat/(sqrt(s_hat) + eps)",
            "Adam that divides by how much the gradient surprises it. A steady slope earns long "
            "steps, and an erratic one short steps.",
            "Zhuang et al. (2020), AdaBelief Optimizer: Adapting Stepsizes by the Belief in "
            "Observed Gradients",
            "This is Optax's form, with eps_root equal to eps. PyTorch and Keras have none.",
            (_BETA1, _BETA2, epsilon(1e-16)),
            _adaptive(0.5),
        ),
    )
}
RACE = ("gd", "momentum", "rmsprop", "adam")
