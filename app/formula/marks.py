"""Marks that mean one thing here and another where the text came from. Spacing tells them apart."""

import re
from collections.abc import Sequence

from lark import Token

from .dialects import SCHEDULE, SURFACE, Dialect
from .errors import FormulaError
from .functions import function_named
from .groups import Item, extent, item_at, matches, touching
from .lexer import meaningless

_AFTER_A_REMAINDER = ("NUMBER", "NAME", "COMMAND", "FRACTION", "OPEN", "BAR", "GAP")


def _check_script(before: Token, script: Token, after: Item | None) -> None:
    r"""LaTeX gives a script one character, so `\sin^22x` is the square of sin 2x."""
    if script.type == "UNDER":
        digits, last = script.value[1:], script
    elif script == "^" and isinstance(after, Token) and after.type == "NUMBER":
        digits, last = after.value, after
    else:
        return
    if before.type == "COMMAND" and function_named(before.value[1:]):
        unclear = re.match(r"\d\d", digits) and digits != "10"
    else:
        # Nobody means x^1 times 2 by x^12, or x^2 times 0 by x^20.
        unclear = script == "^" and re.match(r"[2-9]0*[1-9]|[2-9]0\.", digits)
    if unclear:
        sign = script.value[0]
        raise FormulaError(
            f"In LaTeX, {sign} takes one character unless braces follow. "
            f"Write {sign}{{{digits[0]}}} {digits[1:]} or {sign}{{{digits}}}.",
            extent(script, last),
        )


def _check_percent(before: Token, sign: Token, rest: Sequence[Token]) -> None:
    first, second = item_at(rest, 0), item_at(rest, 1)
    if touching(sign, first) and (first == "%" or (first in ("/", "*") and second == "%")):
        raise FormulaError(
            "Write R's a %% b as mod(a, b), a %/% b as floor(a/b), and a %*% b term by term.",
            extent(sign, rest[0]),
        )
    if first is not None and first.type in _AFTER_A_REMAINDER:
        return
    signs = (before.type == "NUMBER", touching(before, sign))
    is_signed_divisor = matches(first, "SIGN") and touching(first, second)
    if all(signs) or (any(signs) and not is_signed_divisor):
        raise FormulaError(
            "% gives a remainder. Write a percentage as a decimal, such as 0.05 for 5%, "
            "and a signed divisor in brackets.",
            extent(before, sign),
        )


def _check_number(number: Token) -> None:
    # Nobody writes the factor in 1e+3, or the zero in e + 03.
    parts = re.fullmatch(r"(.+)e\+([1-9]\d*)", number.value)
    if parts and parts[1] != "1":
        raise FormulaError(
            f"In a schedule, e counts epochs. Write {parts[1]}*e + {parts[2]}, "
            f"or {parts[1]}e{parts[2]} for the number.",
            extent(number),
        )


def _check_step(name: Token, rest: Sequence[Token]) -> None:
    """`v_t-1` is how `v_{t-1}` is typed in plain text."""
    is_offset = list(rest) in (["-", "1"], ["+", "1"]) and touching(name, *rest)
    if is_offset and re.search("_[tkin]$", name):
        raise FormulaError(
            "Leave out the step: in a rule, a name holds its last value until it is assigned. "
            f"For arithmetic, write {name} {rest[0]} 1 with spaces.",
            extent(name, *rest),
        )


def check_marks(tokens: Sequence[Token], dialect: Dialect) -> None:
    has_commands = any(token.type == "COMMAND" for token in tokens)
    has_tests = any(token.type == "COMPARE" for token in tokens)
    for at, token in enumerate(tokens):
        rest = tokens[at + 1 : at + 3]
        if at and has_commands:
            _check_script(tokens[at - 1], token, item_at(rest, 0))
        if at and token in ("%", "\\%"):
            _check_percent(tokens[at - 1], token, rest)
        if token == "~" and has_tests and not has_commands:
            raise meaningless("~", extent(token)[0])
        if token.type == "NUMBER" and dialect is SCHEDULE:
            _check_number(token)
        if token.type in ("NAME", "UNDER") and dialect is not SURFACE:
            _check_step(token, rest)
