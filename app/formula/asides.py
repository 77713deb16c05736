"""What is printed beside a formula and is no part of it: a condition, or an equation's number."""

import re
from collections.abc import Container, Sequence

from .errors import FormulaError
from .functions import function_named
from .groups import Group, Item, ends_a_value, extent, matches, starts_a_value, touching

_QUAD = re.compile(r"\\q?quad")
_SPACE = re.compile(r"\\[,;: ]|~")
_WIDE = re.compile(rf"[\t\u2003&]|(?:\s|{_SPACE.pattern}){{2}}|{_QUAD.pattern}")
_LABEL = re.compile(r"[(\[]\s*\d+(?:\.\d+)*[a-d]?\s*[)\]]")
_KEYWORDS = ("if", "else", "mod", "return", "and", "or", "not")


def _compares(items: Sequence[Item]) -> bool:
    return any(item.type == "COMPARE" for item in items)


def _is_aside(before: Item, tail: Sequence[Item], text: str) -> bool:
    first = tail[0]
    gap = text[extent(before)[1] : extent(first)[0]]
    is_wide = bool(_WIDE.search(gap))
    is_condition = _compares(tail) and "else" not in tail
    if before.type == "COMMA":
        return is_condition
    if not ends_a_value(before) or before in _KEYWORDS or first in _KEYWORDS:
        return False
    if first.type == "SIGN":
        return is_wide and is_condition and touching(*tail[:2])
    if not starts_a_value(first) or (before.type == "NAME" and function_named(before.value)):
        return False
    if _QUAD.search(gap) or (is_condition and (is_wide or _SPACE.search(gap))):
        return True
    if len(tail) > 1 or not isinstance(first, Group):
        return False
    if _compares(first.items):
        return is_wide
    # After a name, one space is Octave's style for an index.
    is_apart = is_wide or (gap.isspace() and before.type != "NAME")
    return is_apart and bool(_LABEL.fullmatch(text[slice(*extent(first))]))


def _refuse_restrictions(items: Sequence[Item], text: str) -> None:
    """Desmos's `{x > 0}` leaves a hole where it fails, and not a zero."""
    for at, item in enumerate(items):
        if isinstance(item, Group):
            is_set = text.startswith("\\{", extent(item)[0])
            is_factor = item.value == "{" and at > 0 and ends_a_value(items[at - 1])
            if (is_set or is_factor) and _compares(item.items):
                raise FormulaError(
                    "A condition in braces cannot be read. Remove it, and set the domain instead, "
                    "or write a choice as if(test, then, otherwise).",
                    extent(item),
                )
            _refuse_restrictions(item.items, text)


def refuse_asides(line: Sequence[Item], parameters: Container[str], text: str) -> None:
    _refuse_restrictions(line, text)
    items = [item for item in line if item.type != "GAP"]
    for at in range(1, len(items)):
        word, tail = items[at], items[at:]
        is_clause = matches(word, "NAME", "where", "with") and word.value not in parameters
        if is_clause and len(tail) > 2 and matches(tail[1], "NAME"):
            raise FormulaError(
                "Remove this clause. A value goes on a line above the formula, as in a = 2.",
                extent(*tail),
            )
        if _is_aside(items[at - 1], tail, text):
            raise FormulaError(
                "This looks like a condition or an equation's number, and no part of the formula. "
                "Remove it, or join it to the rest with an operator such as *.",
                extent(*tail),
            )
