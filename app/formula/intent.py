"""Lines that parse, but would not do what their writer most likely meant."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from .dialects import RULE, SCHEDULE, Dialect
from .errors import FormulaError
from .groups import EITHER
from .syntax import COMPARISONS, Expr, Line

_RESULTS = {"z", "y", "f", "j", "l", "loss", "cost", "error", "mse", "result", "lr", "rate"}
_GRADIENT = re.compile(r"(?:\w+[._])?grad(?:s|ient|_\w+)?|d(?:[lfj]_?d)?(?:w|x|theta)", re.I)


def _parts(expr: Expr) -> Iterator[Expr]:
    yield expr
    for argument in expr.args:
        yield from _parts(argument)


def _uses(expr: Expr, names: Collection[str]) -> bool:
    return any(use.text in names for use in expr.names())


def _spread(
    lines: Sequence[Line],
    names: Collection[str],
    holds: Callable[[Expr, Collection[str]], bool] = _uses,
) -> set[str]:
    """The names, and the targets that take after them once `lines` have run."""
    found = set(names)
    for line in lines:
        found = found | {line.target} if holds(line.value, found) else found - {line.target}
    return found


def _is_condition(expr: Expr, conditions: Collection[str]) -> bool:
    if expr.kind == "*":
        return all(_is_condition(factor, conditions) for factor in expr.args)
    return expr.kind in COMPARISONS or (expr.kind == "name" and expr.text in conditions)


def _check_bars(lines: Sequence[Line], text: str) -> None:
    """A condition is its own absolute value, so bars around one were meant as "or"."""
    for at, line in enumerate(lines):
        for part in _parts(line.value):
            is_bars = part.kind == "call" and text[part.span[0]] == "|"
            if is_bars and _is_condition(part.args[0], _spread(lines[:at], (), _is_condition)):
                raise FormulaError(f"Bars give an absolute value. {EITHER}", part.span)


def _check_result(lines: Sequence[Line], given: Sequence[str]) -> None:
    """Where the last line is an assignment too, an unused line may be the real result."""
    last = lines[-1]

    def inputs(at: int) -> set[str]:
        return {name for name in given if _uses(lines[at].value, _spread(lines[:at], [name]))}

    for at, line in enumerate(lines[:-1] if last.target else ()):
        later = lines[at + 1 :]
        if any(each.target == line.target or _uses(each.value, [line.target]) for each in later):
            continue
        unused, used = inputs(at), inputs(len(lines) - 1)
        is_result = unused < used or (used and last.target.lower() in _RESULTS)
        if unused and (line.target.lower() in _RESULTS or not is_result):
            raise FormulaError(
                f"The last line is the result, and it never uses {line.target}. Remove the lines "
                f"that are not needed, or end with a line that says just {line.target} or "
                f"{last.target}.",
                line.span,
            )


def _check_eulers_number(lines: Sequence[Line]) -> None:
    """In a schedule, e^(-t/10) is a decay that was copied, not a power of the epoch."""
    for at, line in enumerate(lines):
        for part in _parts(line.value):
            is_power = part.kind == "^" or (part.kind, part.text) == ("call", "pow")
            of_e = is_power and part.args[0].text == "e"
            if of_e and _uses(part.args[1], _spread(lines[:at], ("e", "t"))):
                raise FormulaError(
                    "In a schedule, e counts epochs. For the exponential, write exp(...).",
                    part.span,
                )


def _drifts(expr: Expr, clocks: Collection[str]) -> bool:
    """Whether it follows the clock, other than by picking out moments, as e % 5 == 0 does."""
    args = expr.args
    if (expr.kind, expr.text) == ("call", "if") and any(
        part.kind in ("==", "!=", "%") or (part.kind, part.text) == ("call", "mod")
        for part in _parts(args[0])
    ):
        args = args[1:]
    if expr.kind == "name":
        return expr.text in clocks
    return expr.kind not in ("==", "!=") and any(_drifts(argument, clocks) for argument in args)


def _check_accumulation(lines: Sequence[Line]) -> None:
    last = lines[-1]
    updates = last.target == "lr" and "lr" in _spread(lines, ["lr"])
    is_unchanged = len(lines) == 1 and last.value.kind == "name"
    if updates and not is_unchanged and "lr" not in _spread(lines, ("e", "t"), _drifts):
        raise FormulaError(
            "lr is the base rate at every step, so changes to it do not add up. Write the rate "
            "in terms of e or t, as in lr*0.9^e or lr*0.5^floor(e/5). For a change that is not "
            "meant to add up, write the value alone, as in lr*0.9.",
            (last.span[0], last.value.span[1]),
        )


def _check_initialisers(lines: Sequence[Line]) -> None:
    """The line before a training loop, pasted into its body, wipes the state at every step."""
    targets = [line.target for line in lines]
    for at, line in enumerate(lines):
        name = line.target
        is_first = not any(each.target == name or _uses(each.value, [name]) for each in lines[:at])
        if (
            is_first
            and name in targets[at + 1 :]
            and not _uses(line.value, [*RULE.given, *targets])
        ):
            cure = (
                f"Remove it: {name} is given."
                if name in RULE.given
                else f"Remove it: {name} starts at 0 and keeps its value. To start it at 1, "
                f"write {name} = if(t == 1, 1, {name})."
            )
            raise FormulaError(
                f"This line would reset {name} at every step. {cure}",
                (line.span[0], line.value.span[1]),
            )


def _check_gradient(lines: Sequence[Line], known: Collection[str]) -> None:
    uses = [use for line in lines for use in line.value.names()]
    own = {*known, *(line.target for line in lines)}
    for use in () if any(use.text == "g" for use in uses) else uses:
        if use.text not in own and _GRADIENT.fullmatch(use.text):
            raise FormulaError(
                f"'{use.text}' has no value. In a rule, the gradient is g.", use.span
            )


def _check_clock(lines: Sequence[Line], known: Collection[str]) -> None:
    """A schedule that never reads t but has a name like kt is a textbook's decay."""
    uses = [use for line in lines for use in line.value.names()]
    own = {*known, *(line.target for line in lines)}
    for use in () if any(use.text == "t" for use in uses) else uses:
        if use.text not in own and re.fullmatch("[A-Za-z]t", use.text):
            raise FormulaError(
                f"'{use.text}' could be one name or a product. For a product, write "
                f"{use.text[0]}*t; for a parameter, use a longer name.",
                use.span,
            )


def check_intent(
    lines: Sequence[Line], dialect: Dialect, given: Sequence[str], known: Collection[str], text: str
) -> None:
    _check_bars(lines, text)
    if dialect is RULE:
        _check_initialisers(lines)
        _check_gradient(lines, known)
        return
    _check_result(lines, given)
    if dialect is SCHEDULE:
        _check_clock(lines, known)
        _check_eulers_number(lines)
        _check_accumulation(lines)
