"""A formula as MathML, showing how it was read.

The grammar admits only letters, digits and underscores in a name, with perhaps an index, so no user
text can become markup.
"""

import re
from collections.abc import Mapping
from html import escape

from .formula import Formula
from .spelling import GREEK
from .syntax import COMPARISONS, Expr, Line
from .weights import PLAIN

_SIGNS = {"-": "−", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}
_FENCES = {"abs": "||", "norm": "‖‖", "floor": "⌊⌋", "ceil": "⌈⌉"}
_LETTERS = {**GREEK, "eps": "ε"}
_RESULT = {"surface": "f", "schedule": "rate"}
_TIMES = '<mo lspace="0.12em" rspace="0.12em">⋅</mo>'
COMPARISON, CHOICE, SUM, PRODUCT, POWER, ATOM = range(6)

Terms = list[list[str]]
"""A `<math>` element for each factor of each term, since browsers do not wrap inside one."""


def _row(*parts: str) -> str:
    return f"<mrow>{''.join(parts)}</mrow>"


def _fenced(inner: str, pair: str = "()") -> str:
    stretchy = "true" if "<mfrac>" in inner or "<mtable" in inner else "false"
    left, right = (f'<mo stretchy="{stretchy}" lspace="0" rspace="0">{side}</mo>' for side in pair)
    return _row(left, inner, right)


def _identifier(name: str) -> str:
    if name.endswith("_hat") and len(name) > len("_hat"):
        return f'<mover accent="true">{_identifier(name[:-4])}<mo>ˆ</mo></mover>'
    if indexed := re.fullmatch(r"(\w+)\[([0-9]+)\]", name):
        return f"<msub>{_identifier(indexed[1])}<mn>{indexed[2]}</mn></msub>"
    parts = re.fullmatch(r"([A-Za-z]+)(?:_?([0-9]+)|_(\w+))", name)
    if parts and (len(parts[1]) == 1 or parts[1] in _LETTERS):
        index = f"<mn>{parts[2]}</mn>" if parts[2] else f"<mi>{parts[3]}</mi>"
        return f"<msub>{_identifier(parts[1])}{index}</msub>"
    return f"<mi>{escape(_LETTERS.get(name, name))}</mi>"


def _binding(expr: Expr) -> int:
    if expr.kind in COMPARISONS:
        return COMPARISON
    if (expr.kind, expr.text) == ("call", "if"):
        return CHOICE
    if expr.kind in ("+", "-", "negative"):
        return SUM
    # Raised without brackets, 1e−5 would seem to have only its 5 raised.
    if expr.kind == "number" and "e" in expr.text.lower():
        return POWER
    return {"*": PRODUCT, "/": PRODUCT, "^": POWER}.get(expr.kind, ATOM)


def _operand(expr: Expr, at_least: int) -> str:
    return _print(expr) if _binding(expr) >= at_least else _fenced(_print(expr))


def _factors(expr: Expr, leads: bool) -> list[str]:
    """A term's factors. Only a term that `leads` may begin with a bare minus."""
    if expr.kind != "*":
        return [_print(expr) if leads and expr.kind == "negative" else _operand(expr, PRODUCT)]
    left, right = expr.args
    first, *rest = _factors(right, leads=False)
    return [*_factors(left, leads), _TIMES + first, *rest]


def _terms(expr: Expr) -> list[list[str]]:
    if expr.kind not in ("+", "-"):
        return [_factors(expr, leads=True)]
    left, right = expr.args
    first, *rest = _factors(right, leads=False)
    sign = f'<mo form="infix">{_SIGNS.get(expr.kind, expr.kind)}</mo>'
    return [*_terms(left), [sign + first, *rest]]


def _call(expr: Expr) -> str:
    args = [_print(argument) for argument in expr.args]
    if expr.text == "sqrt":
        return f"<msqrt>{args[0]}</msqrt>"
    if expr.text in _FENCES:
        return _fenced(args[0], _FENCES[expr.text])
    if expr.text == "if":
        cases = ((args[1], f"<mtext>if&#160;</mtext>{args[0]}"), (args[2], "<mtext>else</mtext>"))
        rows = "".join(f"<mtr><mtd>{value}</mtd><mtd>{when}</mtd></mtr>" for value, when in cases)
        return _row("<mo>{</mo>", f"<mtable>{rows}</mtable>")
    # Desmos's log is to base 10, so the reading says which this is.
    name = "ln" if expr.text == "log" else expr.text
    return _row(f"<mi>{name}</mi>", _fenced("<mo>,</mo>".join(args)))


def _print(expr: Expr) -> str:
    if expr.kind == "number":
        return f"<mn>{expr.text.replace('-', '−')}</mn>"
    if expr.kind == "name":
        return _identifier(expr.text)
    if expr.kind == "call":
        return _call(expr)
    if expr.kind == "negative":
        return _row("<mo>−</mo>", *_factors(expr.args[0], leads=False))
    left, right = expr.args
    if expr.kind == "/":
        return f"<mfrac>{_print(left)}{_print(right)}</mfrac>"
    if expr.kind == "//":
        return _fenced(f"<mfrac>{_print(left)}{_print(right)}</mfrac>", _FENCES["floor"])
    if expr.kind == "%":
        return _call(expr._replace(text="mod"))
    if expr.kind == "^":
        return f"<msup>{_operand(left, ATOM)}{_print(right)}</msup>"
    if expr.kind in COMPARISONS:
        sign = f"<mo>{escape(_SIGNS.get(expr.kind, expr.kind))}</mo>"
        return _row(_operand(left, SUM), sign, _operand(right, SUM))
    return _row(*(factor for term in _terms(expr) for factor in term))


def _math(inner: str) -> str:
    return f'<math displaystyle="true">{inner}</math>'


def _head(formula: Formula, line: Line) -> str:
    target = line.target or _RESULT.get(formula.dialect.kind)
    sign = "←" if line.target in (*formula.state, "w") else "="
    weights = ""
    if line is formula.lines[-1] and formula.weights != PLAIN:
        weights = _fenced("<mo>,</mo>".join(map(_identifier, formula.weights)))
    return f'{_row(_identifier(target), weights)}<mo form="infix">{sign}</mo>' if target else ""


def to_mathml(formula: Formula, switches: Mapping[str, bool] | None = None) -> list[str]:
    """One `<math>` element for each line."""
    return [
        _math(_head(formula, line) + _row(_print(line.value.with_switches(switches or {}))))
        for line in formula.lines
    ]


def sum_in_terms(expr: Expr) -> Terms:
    terms = [[_print(expr)]] if _binding(expr) == CHOICE else _terms(expr)
    return [[*map(_math, term)] for term in terms]


def line_in_terms(formula: Formula, line: Line) -> Terms:
    return [[_math(_head(formula, line))], *sum_in_terms(line.value)]
