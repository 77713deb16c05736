"""From a name or a typed formula, with its parameters, to what will run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..catalog.parameters import Parameter, Setting, typed
from ..formula.dialects import Dialect
from ..formula.errors import FormulaError, suggest
from ..formula.formula import RULE, Formula, read
from ..formula.graph import Node, constant, symbol
from .inputs import Location, ScenarioError

Entry = TypeVar("Entry")
Switches = tuple[tuple[str, bool], ...]
_IF_A_WEIGHT = "The weights are {} and {}; a heading such as f(u, v) = ... names others."


@dataclass(frozen=True)
class Definition:
    """All of a choice that decides its program. Numbers are inputs, and so are left out."""

    formula: Formula
    switches: Switches
    prefix: str

    def names(self) -> dict[str, Node]:
        numbers = {name: symbol(f"{self.prefix}.{name}") for name in self.formula.parameters}
        nodes = numbers | {name: constant(value) for name, value in self.switches}
        return {self.formula.key(name): node for name, node in nodes.items()}


@dataclass(frozen=True)
class Choice:
    definition: Definition
    parameters: Mapping[str, Parameter]
    settings: dict[str, Setting]

    def inputs(self) -> dict[str, float]:
        return {f"{self.definition.prefix}.{name}": value for name, value in self.settings.items()}


def look_up(name: str, entries: Mapping[str, Entry], kind: str, at: Location) -> Entry:
    key = name.strip().lower().replace(" ", "_").replace("-", "_")
    if key not in entries:
        raise ScenarioError((*at, "name"), f"Unknown {kind} '{name}'. {suggest(key, entries)}")
    return entries[key]


def read_typed(text: str, dialect: Dialect, known: Sequence[str], at: Location) -> Formula:
    try:
        return read(text, dialect, frozenset(known))
    except FormulaError as error:
        raise ScenarioError(at, error.message, error.span) from None


def _choice(
    formula: Formula, parameters: Mapping[str, Parameter], settings: dict[str, Setting], prefix: str
) -> Choice:
    switches = tuple((name, value) for name, value in settings.items() if isinstance(value, bool))
    return Choice(Definition(formula, switches, prefix), parameters, settings)


def _unknown_parameter(name: str, known: Mapping[str, object], at: Location) -> ScenarioError:
    return ScenarioError(
        (*at, "params", name), f"Unknown parameter '{name}'. {suggest(name, known)}"
    )


def built_in(
    formula: Formula,
    declared: Sequence[Parameter],
    given: Mapping[str, Setting],
    prefix: str,
    at: Location,
) -> Choice:
    parameters = {parameter.name: parameter for parameter in declared}
    settings = {parameter.name: parameter.default for parameter in declared}
    for name, value in given.items():
        parameter = parameters.get(name.lower())
        if parameter is None:
            raise _unknown_parameter(name, parameters, at)
        if name != parameter.name and sum(other.lower() == parameter.name for other in given) > 1:
            raise ScenarioError((*at, "params", name), f"{parameter.name} is given twice.")
        if fault := parameter.fault(value):
            raise ScenarioError((*at, "params", name), fault)
        settings[parameter.name] = {"switch": bool, "integer": int, "number": float}[
            parameter.kind
        ](value)
    return _choice(formula, parameters, settings, prefix)


def typed_in(
    text: str, dialect: Dialect, given: Mapping[str, Setting], prefix: str, at: Location
) -> Choice:
    field = (*at, "rule" if dialect is RULE else "formula")
    formula = read_typed(text, dialect, list(given), field)
    for name, use in formula.parameters.items():
        if name not in given:
            near = [*formula.given, *(line.target for line in formula.lines), *given]
            hint = suggest(name, near)
            if factors := [f"{a}*{b}" for a in near for b in near if a + b == name]:
                hint = f"For a product, write {factors[0]}."
            elif not hint.startswith("Did"):
                hint = _IF_A_WEIGHT.format(*formula.weights) * dialect.finds_weights
            raise ScenarioError(
                field,
                f"'{name}' has no value. Give it one in params, as in {{\"{name}\": 1}}."
                + (f" {hint}" if hint else ""),
                use.span,
            )
    for name in given:
        if name not in formula.parameters:
            raise _unknown_parameter(name, formula.parameters, at)
    parameters = {name: typed(name, dialect is RULE) for name in formula.parameters}
    return _choice(formula, parameters, {name: given[name] for name in parameters}, prefix)


def refuse_both(name: str | None, text: str | None, field: str, at: Location) -> None:
    if name is not None and text is not None:
        raise ScenarioError(at, f"Give a name or a {field}, not both.")


def tidy(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")
