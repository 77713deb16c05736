"""The notebook's code. Unlike a script, it shares one loop and one function for each rule."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from itertools import count

from ..formula.python import identifier
from ..pictures import style
from ..runs.plan import Optimizer, Plan
from ..scenario.choices import Choice, Definition
from .code import BATCHES, data_lines, function, printed, resolved, slope_lines, used_settings

_PLOT = """def show(paths):
    figure, (plane, chart) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")

    xs, ys = np.linspace({x[0]}, {x[1]}, 80), np.linspace({y[0]}, {y[1]}, 80)
    heights = np.ma.masked_invalid([[loss((x, y)) for x in xs] for y in ys])
    levels = np.unique(np.quantile(heights.compressed(), np.linspace(0.1, 1, 14) ** 2))
    plane.contour(xs, ys, heights, levels, colors="tan", linewidths=0.8, linestyles="solid")
    plane.set(xlim=xs[[0, -1]], ylim=ys[[0, -1]], xlabel={across!r}, ylabel={up!r})
    chart.set(xlabel="step", ylabel="loss", yscale="{scale}")

    # A run that diverges leaves the top of the chart, so that the others can still be read.
    first = loss(next(iter(paths.values()))[0])
    ceiling = first + {headroom} * (abs(first) or 1)
    for path, color in zip(paths.values(), cycle(COLORS)):
        drawn = np.ma.masked_outside(path, -1e100, 1e100)
        plane.plot(*drawn.T, ".-", color=color, markersize=3, linewidth=1)
        losses = np.ma.masked_less([loss(w) for w in path], -1e100)
        chart.plot(np.minimum(losses, ceiling + abs(ceiling)), color=color)
    chart.set_ylim(top=min(chart.get_ylim()[1], ceiling))
    for text in chart.legend(chart.lines, list(paths)).get_texts():
        text.set_parse_math(False)
    plt.show()


COLORS = {colors}
show(paths)"""


@dataclass
class Function:
    """A rule or a schedule, with the settings of the first run that uses it as its defaults."""

    name: str
    title: str
    idea: str
    choice: Choice
    is_typed: bool
    source: str


def _fresh(name: str, taken: Container[str]) -> str:
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


def _values(choice: Choice, is_typed: bool) -> dict[str, str]:
    # Python's own floats raise on dividing by zero, and take complex roots of what is below it.
    return {
        name: f"np.float64({value!r})" if is_typed and value <= 0 else repr(value)
        for name, value in used_settings(choice).items()
    }


def _keywords(values: Mapping[str, str]) -> list[str]:
    return [f"{identifier(name)}={value}" for name, value in values.items()]


def _defined(name: str, arguments: Iterable[str], body: Iterable[str]) -> str:
    source = function(f"{name}({', '.join(arguments)})", body).strip()
    return re.sub(
        r" \*\* (\d)\.0\b", r"**\1", re.sub(r"(?<![\d.])3\.141592653589793\b(?!e)", "np.pi", source)
    )


def _body(choice: Choice, returns: bool) -> list[str]:
    lines = resolved(choice, "" if returns else None)
    return printed(lines, choice.definition.formula, "np")


def _rule(name: str, choice: Choice, is_typed: bool) -> str:
    kept = [identifier(each) for each in choice.definition.formula.state]
    body = _body(choice, returns=not kept and choice.definition.formula.lines[-1].target == "w")
    if kept:
        recalled = ", ".join(f'state["{each}"]' for each in kept)
        stored = ", ".join(f"{each}={each}" for each in kept)
        body = [f"{', '.join(kept)} = {recalled}", *body, f"state.update({stored})"]
    if not body[-1].startswith("return "):
        body.append("return w")
    return _defined(name, ["w, g, t, lr, state", *_keywords(_values(choice, is_typed))], body)


def _schedule(name: str, choice: Choice, is_typed: bool) -> str:
    arguments = ["lr, e, t", *_keywords(_values(choice, is_typed))]
    return _defined(name, arguments, _body(choice, returns=True))


def _with_settings(functions: Mapping[Definition, Function], choice: Choice) -> str:
    found = functions[choice.definition]
    usual, values = _values(found.choice, found.is_typed), _values(choice, found.is_typed)
    own = {name: value for name, value in values.items() if value != usual[name]}
    return f"partial({', '.join([found.name, *_keywords(own)])})" if own else found.name


class Listing:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.rules: dict[Definition, Function] = {}
        self.schedules: dict[Definition, Function] = {}
        for optimizer in plan.optimizers:
            entry, rule, schedule = optimizer.entry, optimizer.rule, optimizer.schedule
            if rule.definition not in self.rules:
                name = self._name(entry.name if entry else "my_rule")
                title = entry.title if entry and name == entry.name else optimizer.label
                idea, source = entry.idea if entry else "", _rule(name, rule, not entry)
                self.rules[rule.definition] = Function(name, title, idea, rule, not entry, source)
            if optimizer.scheduled and schedule.definition not in self.schedules:
                name = self._name(f"{optimizer.schedule_spec.name or 'my'}_schedule")
                title = name.replace("_", " ").capitalize()
                is_typed = not optimizer.schedule_spec.name
                source = _schedule(name, schedule, is_typed)
                self.schedules[schedule.definition] = Function(
                    name, title, "", schedule, is_typed, source
                )

    def _name(self, wanted: str) -> str:
        functions = [*self.rules.values(), *self.schedules.values()]
        return _fresh(wanted, [each.name for each in functions])

    def imports(self) -> str:
        has_variants = any("partial(" in self._run(each, "") for each in self.plan.optimizers)
        return (
            "from collections import defaultdict\n"
            + "from functools import partial\n" * has_variants
            + "from itertools import cycle\n\n"
            "import matplotlib.pyplot as plt\nimport numpy as np\n\n"
            '_ = np.seterr(all="ignore")  # Overflow is a result here.'
        )

    def data(self) -> str:
        surface = self.plan.surface
        columns = ", ".join(surface.derivatives.columns)
        return "\n".join([f"# One list for each of: {columns}.", *data_lines(surface, "np.array")])

    def surface(self) -> str:
        surface = self.plan.surface
        choice, columns = surface.choice, surface.derivatives.columns
        formula, settings = choice.definition.formula, _values(choice, not surface.entry)
        taken = {*formula.given, *formula.parameters, *(line.target for line in formula.lines)}
        table = _fresh("PARAMS", taken)
        arguments = ["w, rows=slice(None)" if columns else "w"]
        opening = [f"{', '.join(map(identifier, formula.weights))} = w"]
        if columns:
            opening.append(f"{', '.join(columns)} = DATA[:, rows]")
        opening += [f'{identifier(name)} = {table}["{name}"]' for name in settings]

        def mean(value: str) -> str:
            return f"np.mean({value})" if columns else value

        *steps, last = _body(choice, returns=True)
        loss = [*opening, *steps, f"return {mean(last.removeprefix('return '))}"]

        # The parts that the slopes share have numbers for names.
        def renamed(found: re.Match[str]) -> str:
            return _fresh(f"u{found[1]}" if found[1].isdigit() else found[1], taken)

        slopes = [
            *printed(slope_lines(surface), formula, "np"),
            f"return np.array([{mean('_dx')}, {mean('_dy')}])",
        ]
        gradient = [*opening, *(re.sub(r"\b_(\d+|dx|dy)\b", renamed, line) for line in slopes)]
        values = ", ".join(f'"{name}": {value}' for name, value in settings.items())
        parts = [f"{table} = {{{values}}}"] if settings else []
        parts += [_defined("loss", arguments, loss), _defined("gradient", arguments, gradient)]
        return "\n\n\n".join(parts)

    def loop(self) -> str:
        """With only those of batches, noise, clipping and schedules that some run uses."""
        scenario, optimizers = self.plan.given, self.plan.optimizers
        has_batches = any(each.batch_size for each in optimizers)
        arguments = ["rule", "lr", f"start={self.plan.start}", f"steps={scenario.steps}"]
        setup = [
            "path = np.zeros((steps + 1, 2))",
            "path[0] = start",
            "state = defaultdict(lambda: np.zeros(2))",
        ]
        step = ["w, t = path[step], np.float64(step + 1)", "g = gradient(w)"]
        if has_batches:
            arguments.append("batch_size=None")
            setup.append("rows = batches(batch_size)")
            step[1] = "g = gradient(w, next(rows)) if batch_size else gradient(w)"
        if scenario.noise:
            arguments.append(f"noise={scenario.noise!r}")
            setup.append("random = np.random.RandomState([SEED, 1])")
            step.append("g = g + noise * random.standard_normal(2)")
        if any(each.spec.clip_value for each in optimizers):
            arguments.append("clip_value=np.inf")
            step.append("g = g.clip(-clip_value, clip_value)")
        if any(each.spec.clip_norm for each in optimizers):
            arguments.append("clip_norm=np.inf")
            step.append("g = g * min(1, clip_norm / np.linalg.norm(g))")
        if self.schedules:
            arguments += ["schedule=None", "steps_per_epoch=1"]
            step.append("rate = schedule(lr, (t - 1) // steps_per_epoch, t) if schedule else lr")
        step += [
            f"path[step + 1] = rule(w, g, t, {'rate' if self.schedules else 'lr'}, state)",
            "if not np.isfinite([*path[step + 1], loss(path[step + 1])]).all():",
            "    return path[: step + 1]",
        ]
        body = [*setup, "for step in range(steps):", *(f"    {line}" for line in step)]
        parts = [f"SEED = {scenario.seed}"] if has_batches or scenario.noise else []
        parts += [BATCHES.strip()] * has_batches
        return "\n\n\n".join([*parts, _defined("descend", arguments, [*body, "return path"])])

    def _run(self, optimizer: Optimizer, rate: str, *more: str) -> str:
        spec = optimizer.spec
        options: dict[str, object] = {
            "batch_size": optimizer.batch_size,
            "clip_value": spec.clip_value,
            "clip_norm": spec.clip_norm,
        }
        if optimizer.scheduled:
            options["schedule"] = _with_settings(self.schedules, optimizer.schedule)
            options["steps_per_epoch"] = optimizer.steps_per_unit
        given = [f"{name}={value}" for name, value in options.items() if value]
        rule = _with_settings(self.rules, optimizer.rule)
        return f"descend({', '.join([rule, f'lr={rate}', *more, *given])})"

    def race(self) -> str:
        labels: list[str] = []
        lines = []
        for optimizer in self.plan.optimizers:
            labels.append(_fresh(optimizer.label, labels))
            lines.append(
                f"    {labels[-1]!r}: {self._run(optimizer, repr(float(optimizer.lr)))},\n"
            )
        return (
            f"paths = {{\n{''.join(lines)}}}\n"
            "for label, path in paths.items():\n"
            '    print(f"{label}: loss {loss(path[-1]):.5g} after {len(path) - 1} steps")'
        )

    def plot(self) -> str:
        plan, surface = self.plan, self.plan.surface
        x, y = plan.given.surface.domain or surface.domain
        across, up = surface.choice.definition.formula.labels
        spare = [color for color in range(3) if color not in plan.colors]
        colors = json.dumps([style.color(each) for each in [*plan.colors, *spare]])
        # A minimum of zero may be found a rounding error below it.
        is_positive = surface.lowest is not None and surface.lowest > -surface.tolerance
        scale, headroom = ("log", 100) if is_positive else ("linear", 2)
        return _PLOT.format(
            x=x, y=y, across=across, up=up, scale=scale, headroom=headroom, colors=colors
        )

    def experiment(self) -> str:
        first = self.plan.optimizers[0]
        rates = [
            float(f"{(first.lr or first.default_lr) * factor:.3g}") for factor in (0.25, 0.5, 1)
        ]
        return (
            f"rates = {rates}\nstart = {self.plan.start}\n\n"
            f'show({{f"lr = {{lr}}": {self._run(first, "lr", "start=start")} for lr in rates}})'
        )
