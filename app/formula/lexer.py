"""Text to raw tokens. Every token keeps its place in the text that the user typed."""

import re
import unicodedata

from lark import Token

from .errors import FormulaError, Span

MAX_LENGTH = 2000

_RAISED = "⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹"
# An underscore before a brace or a backslash begins a LaTeX subscript.
_REST_OF_NAME = r"(?:[A-Za-z0-9]|_(?! *[{\\]))*"
# Where a statement begins, % and // can only begin a comment. Triple quotes hold a docstring.
_COMMENT = r"""(?:#|(?:^|(?<=;)) *(?:%|//))[^\n]*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}"""
_PATTERNS = {
    "SKIP": rf"{_COMMENT}|[ $]+|(?:\.\.\.|\\) *\n+|^ *(?:import |from [\w.]+ import )[^\n]*",
    "COMMAND": r"\\(?:[A-Za-z]+|[^\n])",
    "NUMBER": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?",
    "NAME": rf"[A-Za-z]{_REST_OF_NAME}(?:\.[A-Za-z_]{_REST_OF_NAME})*|[α-ωΑ-ΡΣ-Ω][0-9]*|√",
    "UNDER": r"_(?:[0-9]+|[A-Za-z_][A-Za-z0-9_]*)?",
    "SUPER": r"[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+",
    "FRACTION": r"[¼-¾⅐-⅞]",
    "POW": r"\.?\^|\*\*",
    "COMPARE": r"[<>=!~]=|[<>≤≥≠]",
    "ASSIGN": r"(?://|[-+*/%:])?=|←",
    "SIGN": r"[-+]",
    "TIMES": r"//|\.?[*/]|%",
    "OPEN": r"[(\[{⌊⌈]",
    "CLOSE": r"[)\]}⌋⌉]",
    "BAR": r"[|‖]",
    "COMMA": ",",
    "NEWLINE": r"\n",
    "SEMICOLON": ";",
    "GAP": "~",
    # These have a meaning only in a heading, in LaTeX or at the end of a sentence.
    "MARK": r"[.:@&]",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in _PATTERNS.items()), re.M)
_LOOKALIKES = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("×·⋅∙•∗⊙", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("\t\u200b\u2060\u2061\u2062\ufeff", " "),
    **dict.fromkeys("\r\u2028", "\n"),
    **{raised: raised for raised in _RAISED},
    # Lowered signs belong to a subscript, and are not arithmetic.
    **{lowered: lowered for lowered in "₋₊"},
    "ˆ": "^",
    "∣": "|",
    "ς": "σ",
}
_CURES = {
    ".": "Write a method as a function: abs(x), not x.abs().",
    ":": "Write the formula alone, and a choice as if(test, then, otherwise).",
    "?": "Write a choice as if(test, then, otherwise).",
    "&": "To join conditions, multiply: (0 < x)*(x < 1).",
    "~": "For the opposite of a condition, write 1 - (x < 0).",
    **dict.fromkeys("₋₊", "Leave out the step: a name holds its last value until it is assigned."),
    "@": "Write a product of vectors term by term.",
    "'": "Write a derivative or a transpose term by term.",
    "∇": "In a rule, the gradient is g.",
    "∑": "Write out the terms of the sum.",
}


def span_of(token: Token) -> Span:
    return token.start_pos or 0, token.end_pos or 0


def token_at(kind: str, value: str, span: Span) -> Token:
    return Token(kind, value, span[0], end_pos=span[1])


def meaningless(character: str, at: int) -> FormulaError:
    cure = "Write a power with ^, as in e^x." if _is_raised(character) else _CURES.get(character)
    message = f"The character {character!r} has no meaning here."
    return FormulaError(f"{message} {cure}" if cure else message, (at, at + 1))


def _is_raised(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<super>")


def _plain(character: str) -> str:
    """One character for one, so that offsets still point into the user's text."""
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    plain = unicodedata.normalize("NFKC", character)
    # Lowering a raised letter would turn a power into a product.
    if len(plain) != 1 or (plain != character and _is_raised(character)):
        return character
    return _LOOKALIKES.get(plain, plain)


def lex(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise FormulaError(
            f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}.",
            (MAX_LENGTH, len(text)),
        )
    plain, at, tokens = "".join(map(_plain, text)), 0, []
    while at < len(plain):
        match = _TOKEN.match(plain, at)
        if match is None:
            raise meaningless(text[at], at)
        if match.lastgroup == "NUMBER" and "₀" <= text[at] <= "₉":
            tokens.append(token_at("UNDER", f"_{match[0]}", match.span()))
        elif match.lastgroup != "SKIP":
            tokens.append(token_at(match.lastgroup or "", match[0], match.span()))
        at = match.end()
    return tokens
