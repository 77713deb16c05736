"""A scenario as a stand-alone NumPy or PyTorch script that retraces its paths."""

from collections.abc import Iterable, Mapping
from textwrap import TextWrapper

from ..catalog.optimizers import Torch
from ..formula.formula import Formula
from ..formula.python import Library, Printer, graph_lines, identifier
from ..formula.syntax import Line
from ..runs.plan import Optimizer, Plan
from ..scenario.choices import Choice
from ..surfaces.surface import Surface

BATCHES = '''
def batches(size):
    """Row numbers for each step: reshuffled every epoch, the short last batch included."""
    random = np.random.RandomState(SEED)
    while True:
        order = random.permutation(ROWS)
        yield from (order[at : at + size] for at in range(0, ROWS, size))
'''
_REPORT = """
for label, path in paths:
    print(ascii(label), "ends at", path[-1], "after", len(path) - 1, "steps")
"""


def function(signature: str, body: Iterable[str]) -> str:
    return "\n".join([f"\ndef {signature}:", *(f"    {line}" for line in body), ""])


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def resolved(choice: Choice, result: str | None = None) -> list[Line]:
    """The formula's lines, with its switches set. `result` names the last line's value."""
    formula, switches = choice.definition.formula, dict(choice.definition.switches)
    lines = [line._replace(value=line.value.with_switches(switches)) for line in formula.lines]
    if result is not None:
        lines[-1] = lines[-1]._replace(target=result)
    return lines


def used_settings(choice: Choice) -> dict[str, float]:
    used = {use.text for line in resolved(choice) for use in line.value.names()}
    return {name: float(value) for name, value in choice.settings.items() if name in used}


def printed(
    lines: Iterable[Line], formula: Formula, library: Library, lazy: bool = False
) -> list[str]:
    defined = [*formula.given, *formula.state, *formula.parameters]
    return list(map(Printer(library, defined, lazy).line, lines))


def slope_lines(surface: Surface) -> list[Line]:
    """They assign one row's gradient to `_dx` and `_dy`."""
    return graph_lines(
        dict(zip(("_dx", "_dy"), surface.derivatives.row_gradient, strict=True)),
        dict(zip("xy", surface.choice.definition.formula.weights, strict=True)),
    )


def data_lines(surface: Surface, array: str) -> list[str]:
    wrapper = TextWrapper(96, "    ", "     ", break_on_hyphens=False)
    columns = [wrapper.fill(f"{column.tolist()},") for column in surface.columns]
    return [f"ROWS = {surface.rows}", f"DATA = {array}([", *columns, "])"]


class _Script:
    def __init__(self, plan: Plan, library: Library) -> None:
        self.plan, self.library = plan, library
        self.columns = plan.surface.derivatives.columns
        # Array scalars divide by zero as the kernel does, where Python's floats would raise.
        self.scalar = "np.float64" if library == "np" else "torch.tensor"
        self.array = "np.array" if library == "np" else "torch.tensor"

    def _settings(self, choice: Choice) -> list[str]:
        return [
            f"{identifier(name)} = {self.scalar}({value!r})"
            for name, value in used_settings(choice).items()
        ]

    def _lines(self, choice: Choice, result: str | None = None, lazy: bool = False) -> list[str]:
        lines = printed(resolved(choice, result), choice.definition.formula, self.library, lazy)
        return self._settings(choice) + lines

    def header(self) -> str:
        scenario, surface = self.plan.given, self.plan.surface
        lines = ["import numpy as np"]
        if self.library == "torch":
            lines += ["import torch", "", "torch.set_default_dtype(torch.float64)"]
        else:
            lines += ["", 'np.seterr(all="ignore")']
        lines += [
            f"START = {[float(each) for each in self.plan.start]}",
            f"STEPS = {scenario.steps}",
            f"SEED = {scenario.seed}",
        ]
        if scenario.noise:
            lines.append(
                f"NOISE = {self.array}({scenario.noise!r} * np.random.RandomState([SEED, "
                "1]).standard_normal((STEPS, 2)))"
            )
        if self.columns:
            lines += data_lines(surface, self.array)
        return "\n".join([*lines, ""])

    def surface(self) -> str:
        surface = self.plan.surface
        formula = surface.choice.definition.formula
        weights = formula.weights
        arguments, unpack = "w", [f"{', '.join(map(identifier, weights))} = w"]
        if self.columns:
            arguments = "w, rows=slice(None)"
            unpack.append(f"{', '.join(self.columns)} = DATA[:, rows]")
        mean = "{}.mean()" if self.columns else "{}"
        # Autograd goes through both sides of torch.where, and one may have no value.
        body = self._lines(surface.choice, "_value", self.library == "torch" and not self.columns)
        # A surface or a side that ignores w must still be a tensor that autograd can reach.
        may_be_level = surface.derivatives.row_gradient[0].value == 0 or " else " in "".join(body)
        value = mean.format("_value") + f" + 0 * {identifier(weights[0])}" * (
            self.library == "torch" and may_be_level
        )
        text = function(
            f"loss({arguments})",
            [*unpack, *body, f"return {value}"],
        )
        if self.library == "np":
            result = f"return np.array([{mean.format('_dx')}, {mean.format('_dy')}])"
            text += "\n" + function(
                f"gradient({arguments})",
                [
                    *unpack,
                    *self._settings(surface.choice),
                    *printed(slope_lines(surface), formula, "np"),
                    result,
                ],
            )
        return text

    def _gradient(self, optimizer: Optimizer) -> list[str]:
        library, spec = self.library, optimizer.spec
        at = "w, next(rows)" if optimizer.batch_size else "w"
        lines = [
            f"g = gradient({at})"
            if library == "np"
            else f"(g,) = torch.autograd.grad(loss({at}), w)"
        ]
        if self.plan.given.noise:
            lines.append("g = g + NOISE[step]")
        if spec.clip_value:
            lines.append(f"g = g.clip({-spec.clip_value!r}, {spec.clip_value!r})")
        if spec.clip_norm:
            lines.append(f"g = g * ({spec.clip_norm!r} / {library}.linalg.norm(g)).clip(max=1)")
        return lines

    def _rule(self, optimizer: Optimizer, number: int) -> str:
        state = optimizer.rule.definition.formula.state
        body = [
            f"{identifier(name)} = state.get({name!r}, {self.library}.zeros(2))" for name in state
        ]
        body += self._lines(optimizer.rule)
        body += [f"state[{name!r}] = {identifier(name)}" for name in state]
        return function(
            f"rule_{number}(w, g, t, lr, state)", [*body, f"return w + {self.library}.zeros(2)"]
        )

    def optimizer(self, optimizer: Optimizer, number: int) -> str:
        native = (
            optimizer.entry.torch(optimizer.rule.settings)
            if optimizer.entry and self.library == "torch"
            else None
        )
        parts, rate, t = [], f"{self.scalar}({float(optimizer.lr)!r})", f"{self.scalar}(step + 1.0)"
        if optimizer.scheduled:
            parts.append(
                function(
                    f"schedule_{number}(lr, e, t)",
                    [*self._lines(optimizer.schedule, "_rate"), "return _rate"],
                )
            )
            rate = (
                f"schedule_{number}({rate}, {self.scalar}(float(step // "
                f"{optimizer.steps_per_unit})), {t})"
            )
        if native:
            setup, step = _native(native, optimizer, rate)
        else:
            parts.append(self._rule(optimizer, number))
            call = f"rule_{number}(w, g, {t}, {rate}, state)"
            setup, step = (
                ["state = {}"],
                [f"w = {call}" + ".detach().requires_grad_()" * (self.library == "torch")],
            )
        if optimizer.batch_size:
            setup.append(f"rows = batches({optimizer.batch_size})")
        start = (
            "np.array(START)" if self.library == "np" else "torch.tensor(START, requires_grad=True)"
        )
        stop = [
            f"if not ({self.library}.isfinite(w).all() and {self.library}.isfinite(loss(w))):",
            "    break",
        ]
        loop = [*self._gradient(optimizer), *step, *stop, "path.append(w.tolist())"]
        body = [
            f"w = {start}",
            *setup,
            "path = [START]",
            "for step in range(STEPS):",
            *_indented(loop),
            "return np.array(path)",
        ]
        return "\n".join([*parts, function(f"run_{number}()", body)])


def _options(options: Mapping[str, object]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items())


def _native(native: Torch, optimizer: Optimizer, rate: str) -> tuple[list[str], list[str]]:
    factor = f" * {native.rate_factor:.15g}" if native.rate_factor != 1 else ""
    setup = ["# PyTorch sums the gradients, so its rate is scaled by 1 - beta."] if factor else []
    setup.append(
        f"optimizer = torch.optim.{native.name}([w], "
        f"lr={float(optimizer.lr)!r}{factor}{_options(native.options)})"
    )
    step = (
        [f'optimizer.param_groups[0]["lr"] = float({rate}){factor}'] if optimizer.scheduled else []
    )
    return setup, [*step, "w.grad = g", "optimizer.step()"]


def to_script(plan: Plan, library: Library) -> str:
    script = _Script(plan, library)
    parts = [script.header(), script.surface()]
    if any(optimizer.batch_size for optimizer in plan.optimizers):
        parts.append(BATCHES)
    parts += [
        script.optimizer(optimizer, number) for number, optimizer in enumerate(plan.optimizers, 1)
    ]
    runs = "".join(
        f"    ({optimizer.label!a}, run_{number}()),\n"
        for number, optimizer in enumerate(plan.optimizers, 1)
    )
    return "\n".join([*parts, f"\npaths = [\n{runs}]{_REPORT}"])
