"""Tokens to a syntax tree. What could be read in two ways is refused."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.lexer import Lexer

from .errors import FormulaError, Span
from .functions import FUNCTIONS
from .groups import EITHER
from .lexer import span_of

MAX_DEPTH = 150

_GRAMMAR = """
    start: line (BREAK line)*
    line: NAME ASSIGN test -> assignment
        | test             -> result
    ?test: comparison | comparison IF comparison ELSE test -> choice
    ?comparison: sum | sum COMPARE sum -> binary
    ?sum: product | sum SIGN product -> binary
    ?product: signed | product TIMES signed -> binary
    ?signed: adjacent | SIGN signed -> sign
    ?adjacent: power | adjacent power -> beside
    ?power: raised | raised POW exponent -> binary
    ?exponent: power | SIGN exponent -> sign
    ?raised: atom | atom SUPER -> superscript
    ?atom: NUMBER -> number
         | NAME -> name
         | FUNCTION OPEN test (COMMA test)* CLOSE -> call
         | OPEN test CLOSE -> group
    %declare NUMBER NAME FUNCTION SUPER POW COMPARE ASSIGN SIGN TIMES OPEN CLOSE COMMA BREAK
    %declare IF ELSE
"""
_OPERATORS = {
    "**": "^",
    ".^": "^",
    ".*": "*",
    "./": "/",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "~=": "!=",
}
_FOR_MORE_ARGUMENTS = {
    "log": "For another base, write log(a)/log(b).",
    "atan": "For the angle of the point (x, y), write atan2(y, x).",
    "norm": "It is the 2-norm. For the length of (x, y), write hypot(x, y).",
}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


class Expr(NamedTuple):
    """`kind` is `number`, `name`, `call`, `negative` or an operator."""

    kind: str
    text: str = ""
    args: tuple[Expr, ...] = ()
    span: Span = (0, 0)
    depth: int = 0
    bracketed: bool = False

    def names(self) -> Iterator[Expr]:
        if self.kind == "name":
            yield self
        for argument in self.args:
            yield from argument.names()

    def with_switches(self, switches: Mapping[str, bool]) -> Expr:
        """The expression with each `if(switch, a, b)` replaced by the side in use."""
        args = tuple(argument.with_switches(switches) for argument in self.args)
        if (
            (self.kind, self.text) == ("call", "if")
            and args[0].kind == "name"
            and args[0].text in switches
        ):
            return args[1] if switches[args[0].text] else args[2]
        return self._replace(args=args)


class Line(NamedTuple):
    """`target` is empty where the line is a bare expression."""

    target: str
    value: Expr
    span: Span


def _branch(kind: str, args: tuple[Expr, ...], span: Span, text: str = "") -> Expr:
    depth = 1 + max(argument.depth for argument in args)
    if depth > MAX_DEPTH:
        raise FormulaError(
            f"More than {MAX_DEPTH} operations are chained here. Split the line into named parts.",
            span,
        )
    return Expr(kind, text, args, span, depth)


def _last_factor(expr: Expr) -> Expr:
    return expr.args[1] if expr.text == "beside" and expr.args and not expr.bracketed else expr


def _splits_a_decimal(left: Expr, right: Expr) -> bool:
    """Whether two arguments meet as digits around a comma, as in `sin(0,5*x)`."""
    while left.args:
        left = left.args[-1]
    while right.args:
        right = right.args[0]
    return left.kind == right.kind == "number" and right.span[0] == left.span[1] + 1


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def start(self, *parts: Any) -> tuple[Line, ...]:
        return parts[::2]

    def assignment(self, name: Token, sign: Token, value: Expr) -> Line:
        if sign[0] in "+-*/%":
            value = _branch(sign[:-1], (self.name(name), value), value.span)
        return Line(name.value, value, span_of(name))

    def result(self, value: Expr) -> Line:
        return Line("", value, value.span)

    def choice(self, then: Expr, _if: Token, test: Expr, _else: Token, otherwise: Expr) -> Expr:
        return _branch("call", (test, then, otherwise), (then.span[0], otherwise.span[1]), "if")

    def number(self, token: Token) -> Expr:
        if math.isinf(float(token)):
            raise FormulaError("This number is too large: the limit is 1e308.", span_of(token))
        return Expr("number", token.value, span=span_of(token))

    def name(self, token: Token) -> Expr:
        return Expr("name", token.value, span=span_of(token))

    def group(self, opening: Token, inner: Expr, closing: Token) -> Expr:
        return inner._replace(bracketed=True, span=(span_of(opening)[0], span_of(closing)[1]))

    def sign(self, sign: Token, value: Expr) -> Expr:
        span = (span_of(sign)[0], value.span[1])
        return _branch("negative", (value,), span) if sign == "-" else value

    def superscript(self, base: Expr, raised: Token) -> Expr:
        digits = unicodedata.normalize("NFKC", raised.value.lstrip("⁺⁻"))
        power = self.number(Token.new_borrow_pos("NUMBER", digits, raised))
        if raised[0] == "⁻":
            power = _branch("negative", (power,), power.span)
        return _branch("^", (base, power), (base.span[0], power.span[1]), "raised")

    def binary(self, left: Expr, sign: Token, right: Expr) -> Expr:
        kind, divisor = _OPERATORS.get(sign.value, sign.value), right
        while divisor.kind == "negative" and not divisor.bracketed:
            divisor = divisor.args[0]
        if kind in ("/", "//", "%") and _last_factor(divisor) is not divisor:
            raise FormulaError(
                "It is unclear how much is divided by: 1/2x could be (1/2)*x or 1/(2*x). "
                "Add brackets or a *.",
                (span_of(sign)[0], right.span[1]),
            )
        if sign == ".^" and divisor.kind == "^" and not divisor.bracketed:
            raise FormulaError(
                "Octave reads a.^b.^c as (a^b)^c, and maths as a^(b^c). Add brackets.",
                (left.span[0], right.span[1]),
            )
        return _branch(kind, (left, right), (left.span[0], right.span[1]))

    def beside(self, left: Expr, right: Expr) -> Expr:
        first = right.args[0] if right.kind == "^" and not right.bracketed else right
        if first.kind == "number" and not first.bracketed:
            raise FormulaError("An operator is missing before this number.", first.span)
        last = _last_factor(left)
        if last.kind == "^" and not last.bracketed and last.text != "raised":
            base, power = last.args
            polynomial = power.kind == "number" and base.kind != "number" and base.text != "e"
            if not polynomial and not power.bracketed:
                raise FormulaError(
                    "It is unclear where the power ends: e^2x could be e^(2*x) or (e^2)*x. "
                    "Add brackets or a *.",
                    (power.span[0], right.span[1]),
                )
        return _branch("*", (left, right), (left.span[0], right.span[1]), "beside")

    def call(self, name: Token, *parts: Any) -> Expr:
        args, function = parts[1::2], FUNCTIONS[name.value]
        span = (span_of(name)[0], span_of(parts[-1])[1])
        if len(args) < function.arity or (len(args) > function.arity and not function.takes_more):
            wanted = f"{function.arity}{' or more' if function.takes_more else ''}"
            hint = f" {_FOR_MORE_ARGUMENTS[name]}" if name in _FOR_MORE_ARGUMENTS else ""
            if len(args) > function.arity and any(map(_splits_a_decimal, args, args[1:])):
                hint += " Decimals take a point, as in 0.5."
            raise FormulaError(
                f"{name} takes {wanted} argument{'s' * (function.arity > 1)}, "
                f"not {len(args)}.{hint}",
                span,
            )
        return _branch("call", args, span, name.value)


class _Tokenized(Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: list[Token]) -> Iterator[Token]:  # type: ignore[override]
        return iter(tokens)


_PARSER = Lark(_GRAMMAR, parser="lalr", lexer=_Tokenized, transformer=_Builder())


def _explain(token: Token, text: str) -> str:
    start = span_of(token)[0]
    if token.type == "$END":
        return "The formula ends too soon: a value is missing after this."
    if token.type == "COMMA" and re.fullmatch(r"\d,\d", text[start - 1 : start + 2]):
        return "A comma between digits is ambiguous. Write 0.5 for a half and 1000 for a thousand."
    if token.type == "COMMA":
        return "A comma separates a function's arguments. To end a statement, write ;."
    if token.type == "BREAK":
        return "The statement ends too soon: a value is missing after this."
    if token.type == "SEMICOLON":
        return "A ; ends a statement, so it cannot stand inside brackets."
    if token.type == "ASSIGN":
        return "Only a single name can stand before '='. To compare two values, write ==."
    if token.type == "COMPARE":
        return f"Compare two values at a time. For both, multiply: (0 < x)*(x < 1). {EITHER}"
    return f"'{token}' is not expected here: a value or an operator is missing."


def parse(tokens: list[Token], text: str) -> tuple[Line, ...]:
    if not tokens:
        raise FormulaError("The formula is empty.", (0, len(text)))
    try:
        lines: Any = _PARSER.parse(tokens)
    except UnexpectedToken as error:
        raise FormulaError(_explain(error.token, text), span_of(error.token)) from None
    return tuple(lines)
