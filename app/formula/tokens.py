"""Text to the tokens of the grammar, reading what people type and paste as its writer meant.

lexer → marks → groups → latex → statements (asides) → names (weights, brackets, calls)
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from lark import Token

from . import latex
from .dialects import Dialect
from .errors import FormulaError
from .groups import extent, flattened, nest
from .lexer import lex, token_at
from .marks import check_marks
from .names import Names
from .spelling import typeset
from .statements import Statement, split
from .weights import PLAIN, Pair


@dataclass(frozen=True)
class Tokenized:
    tokens: list[Token]
    weights: Pair
    labels: Pair
    """The weights as the writer would print them: `θ₀` for `theta_0` typed in LaTeX."""


def _label(weight: str, use: Token | None, text: str) -> str:
    written = "".join(text[slice(*extent(use))].split()) if use else weight
    return written if re.fullmatch(r"\w+([\[(]\d+[\])])?", written) else typeset(weight)


def _check_headings_are_used(statements: list[Statement], tokens: list[Token]) -> None:
    uses = Counter(token.value for token in tokens)
    for statement in statements[:-1]:
        if statement.arguments and statement.target and uses[statement.target] < 2:
            raise FormulaError(
                f"The last line is the result, and it never uses {statement.target}. "
                "If the lines are one formula, join them with an operator.",
                extent(*statement.items),
            )


def _clock(token: Token, before: list[Token]) -> Iterator[Token]:
    """A schedule's `epoch` or `step`, in terms of `e` and `t`."""
    if token == "epoch":
        yield token_at("NAME", "e", extent(token))
    elif len(before) > 1 and before[-2] in ("e", "t") and before[-1] in ("/", "//", "%"):
        raise FormulaError(
            "'step' counts the steps from 0. For the time between drops, use another name, "
            "such as step_size.",
            extent(token),
        )
    else:
        parts = (("OPEN", "("), ("NAME", "t"), ("SIGN", "-"), ("NUMBER", "1"), ("CLOSE", ")"))
        yield from (token_at(*part, extent(token)) for part in parts)


def tokenize(text: str, dialect: Dialect, parameters: frozenset[str]) -> Tokenized:
    raw = lex(text)
    check_marks(raw, dialect)
    items = latex.rewritten(latex.unwrapped(nest(latex.symbols(raw))))
    statements = split(items, dialect, parameters, text)
    if statements and statements[-1].arguments and statements[-1].target:
        # What a closing heading calls the result is no name that the formula can use.
        last = statements[-1]
        last.items = last.items[2:] or last.items
    is_latex = any(sign in text for sign in ("\\", "^{", "_{"))
    names = Names(statements, dialect, parameters, is_latex)
    clock_words = names.clock_words()
    tokens: list[Token] = []
    for line in names.resolved():
        if tokens:
            end = extent(tokens[-1])[1]
            tokens.append(token_at("BREAK", ";", (end - 1, end)))
        for token in flattened(line):
            is_clock = token.type == "NAME" and token in clock_words
            tokens += list(_clock(token, tokens)) if is_clock else [token]
    _check_headings_are_used(statements, tokens)
    first, second = (_label(weight, names.uses.get(weight), text) for weight in names.weights)
    labels = names.weights if set(names.weights) == set(PLAIN) else (first, second)
    return Tokenized(tokens, names.weights, labels)
