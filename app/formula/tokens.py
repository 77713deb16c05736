"""Text to tokens, reading what people type and paste as what it appears to mean."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from lark import Lark, Token, UnexpectedCharacters

from .errors import FormulaError, Span, suggest
from .functions import ALIASES, CONSTANTS, FUNCTIONS, GREEK

MAX_LENGTH = 2000
MAX_BRACKETS = 40

_LEXER = Lark(
    r"""
    start: (NUMBER | NAME | SUPER | POW | COMPARE | ASSIGN | SIGN | TIMES | OPEN | CLOSE | BAR
            | COMMA | BREAK)*
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
    NAME: /[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*|[α-ω][0-9]*|√/
    SUPER: /[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/
    POW.3: "^" | "**"
    COMPARE.2: /[<>=!]=|[<>≤≥≠]/
    ASSIGN.1: /[-+*\/:]?=|←/
    SIGN: "+" | "-"
    TIMES: "*" | "/"
    OPEN: /[(\[{]/
    CLOSE: /[)\]}]/
    BAR: "|"
    COMMA: ","
    BREAK: /[\n;]/
    %ignore " "
    %ignore /#[^\n]*/
    """,
    parser=None,
    lexer="basic",
)
_LOOKALIKES = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("×·⋅∙•∗", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("\t\u200b\u2060\u2061\u2062\ufeff", " "),
    **dict.fromkeys("\r\u2028", "\n"),
    **{raised: raised for raised in "⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹"},
    "ˆ": "^",
}
_HEADING = re.compile(r"^ *[A-Za-z]\w* *\( *x *, *y *\) *(?=:?=[^=])", re.I | re.M)
_MODULE = re.compile(r"^(np|numpy|math|torch|jnp)\.", re.I)
_SPELLED = {letter: name for name, letter in GREEK.items()}
_CLOSER = {"(": ")", "[": "]", "{": "}", "|": "|"}
_ENDS_A_VALUE = {"NUMBER", "NAME", "SUPER", "CLOSE"}


@dataclass(frozen=True)
class Dialect:
    """What one kind of formula is given, and whether `xy` in it is a product."""

    kind: str
    given: tuple[str, ...]
    joins_letters: bool = False


def span_of(token: Token) -> Span:
    return token.start_pos or 0, token.end_pos or 0


def _plain(character: str) -> str:
    """One character for one, so that offsets still point into the user's text."""
    plain = _LOOKALIKES.get(character) or unicodedata.normalize("NFKC", character)
    return _LOOKALIKES.get(plain, plain) if len(plain) == 1 else character


def _retyped(token: Token, kind: str, value: str | None = None) -> Token:
    return Token.new_borrow_pos(kind, value or token.value, token)


def _lex(text: str, dialect: Dialect) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise FormulaError(
            f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}.",
            (MAX_LENGTH, len(text)),
        )
    plain = "".join(map(_plain, text))
    if dialect.joins_letters:
        plain = _HEADING.sub(lambda heading: "z".ljust(len(heading[0])), plain)
    try:
        return list(_LEXER.lex(plain))
    except UnexpectedCharacters as error:
        at = error.pos_in_stream or 0
        hint = " Write LaTeX as plain text, such as sin(x)/2." if text[at] == "\\" else ""
        raise FormulaError(
            f"The character {text[at]!r} has no meaning in a formula.{hint}", (at, at + 1)
        ) from None


def _letters(token: Token, name: str) -> Iterator[Token]:
    start = span_of(token)[0]
    for at, letter in enumerate(name, start):
        yield Token("NAME", letter.lower() if letter in "XY" else letter, at, end_pos=at + 1)


def _read_name(token: Token, called: bool, dialect: Dialect, known: set[str]) -> Iterator[Token]:
    name = _MODULE.sub("", token.value)
    name = _SPELLED.get(name[0], name[0]) + name[1:]
    lower = name.lower()
    function = ALIASES.get(lower, lower)
    if function in FUNCTIONS and called:
        yield _retyped(token, "FUNCTION", function)
    elif name in known:
        yield _retyped(token, "NAME", name)
    elif function in FUNCTIONS:
        raise FormulaError(f"'{name}' needs brackets, as in {function}(x).", span_of(token))
    elif lower == "pi" or (dialect.joins_letters and lower in ("x", "y")):
        yield _retyped(token, "NAME", lower)
    elif dialect.joins_letters and re.fullmatch("[a-z]?[xy]+", lower):
        yield from _letters(token, name)
    elif called and len(name) > 1 and name not in GREEK:
        raise FormulaError(
            f"'{name}' is not a function. {suggest(name, FUNCTIONS)} "
            f"For a product, write {name}*(...).",
            span_of(token),
        )
    elif dialect.joins_letters and (meant := _run_together(lower)):
        raise FormulaError(f"'{name}' is ambiguous. Write {meant}.", span_of(token))
    else:
        yield _retyped(token, "NAME", name)


def _run_together(name: str) -> str | None:
    """What `sinx`, `xsin`, `pix` or `x2` may have meant, none of them a parameter."""
    if re.fullmatch("[xy][0-9]+", name) and name[1:] not in ("0", "1"):
        return f"{name[0]}^{name[1:]} or {name[1:]}*{name[0]}"
    if match := re.fullmatch("(.+?)([0-9]*[xy]+)", name):
        if match[1] in FUNCTIONS or match[1] in ALIASES:
            return f"{match[1]}({match[2]})"
        if match[1] == "pi":
            return f"pi*{match[2]}"
    if name[0] in "xy" and (name[1:] in FUNCTIONS or name[1:] in CONSTANTS):
        return f"{name[0]}*{name[1:]}"
    return None


def _match_bracket(token: Token, previous: str, opened: list[Token]) -> Iterator[Token]:
    closes_bar = previous in _ENDS_A_VALUE and bool(opened) and opened[-1] == "|"
    if token.type == "CLOSE" or (token.type == "BAR" and closes_bar):
        if not opened or _CLOSER[opened.pop().value] != token:
            raise FormulaError(f"This '{token}' has no opening bracket to match.", span_of(token))
        yield _retyped(token, "CLOSE")
        return
    opened.append(token)
    if len(opened) > MAX_BRACKETS:
        raise FormulaError(f"Brackets may nest {MAX_BRACKETS} deep at most.", span_of(token))
    if token.type == "BAR":
        yield _retyped(token, "FUNCTION", "abs")
    yield _retyped(token, "OPEN")


def tokenize(text: str, dialect: Dialect, parameters: frozenset[str]) -> list[Token]:
    raw = _lex(text, dialect)
    pairs = list(zip(raw, [*(token.type for token in raw), "BREAK"][1:], strict=True))
    assigned = {token.value for token, following in pairs if following == "ASSIGN"}
    known = {*dialect.given, *CONSTANTS, *parameters, *(assigned - {"X", "Y"})}
    if not dialect.joins_letters:
        known |= assigned
    tokens: list[Token] = []
    opened: list[Token] = []
    for token, following in pairs:
        previous = tokens[-1].type if tokens else "BREAK"
        if token.type == "NAME":
            tokens += _read_name(token, following == "OPEN", dialect, known)
        elif token.type in ("OPEN", "CLOSE", "BAR"):
            tokens += _match_bracket(token, previous, opened)
        elif token.type != "BREAK" or (
            not opened and previous in _ENDS_A_VALUE and following not in ("SIGN", "TIMES", "BREAK")
        ):
            tokens.append(token)
    if opened:
        raise FormulaError(f"This '{opened[-1]}' is never closed.", span_of(opened[-1]))
    return tokens
