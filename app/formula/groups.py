"""Tokens nested by their brackets, which is the form that notations are rewritten in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from lark import Token

from .errors import FormulaError, Span
from .lexer import span_of, token_at

MAX_BRACKETS = 40
EITHER = "For either of two conditions, write max(x < 0, x > 1)."

_CLOSER = dict(zip("([{|‖⌊⌈", ")]}|‖⌋⌉", strict=True))
_FENCED = {"|": "abs", "‖": "norm", "⌊": "floor", "⌈": "ceil"}
_ENDS_A_VALUE = {"NUMBER", "NAME", "SUPER", "UNDER", "FRACTION", "GROUP"}
_STARTS_A_VALUE = {"NUMBER", "NAME", "FUNCTION", "FRACTION", "GROUP"}


class Group:
    """What stands between two brackets. `value` is the opening one, or empty if none was typed."""

    __slots__ = ("depth", "end_pos", "items", "start_pos", "value")
    type = "GROUP"

    def __init__(self, bracket: str, items: Sequence[Item], span: Span) -> None:
        self.value, self.items = bracket, list(items)
        self.start_pos, self.end_pos = span
        self.depth: int = 1 + max((i.depth for i in items if isinstance(i, Group)), default=0)
        # Rewriting adds brackets of its own.
        if self.depth > 3 * MAX_BRACKETS:
            raise _too_deep(span)

    def holding(self, items: Sequence[Item]) -> Group:
        return Group(self.value, items, extent(self))


Item = Token | Group


def _too_deep(span: Span) -> FormulaError:
    return FormulaError(f"Brackets may nest {MAX_BRACKETS} deep at most.", span)


def extent(*items: Item) -> Span:
    return items[0].start_pos or 0, items[-1].end_pos or 0


def joined(*items: Item) -> Group:
    """The items as one value."""
    return Group("", items, extent(*items))


def called(function: str, argument: Group) -> Group:
    return joined(token_at("FUNCTION", function, extent(argument)), argument)


def matches(item: Item | None, kind: str, *values: str) -> bool:
    return item is not None and item.type == kind and (not values or item.value in values)


def touching(*items: Item | None) -> bool:
    """Whether they were typed with no space between."""
    return all(
        a is not None and b is not None and a.end_pos == b.start_pos for a, b in pairwise(items)
    )


def item_at(items: Sequence[Item], at: int) -> Item | None:
    return items[at] if 0 <= at < len(items) else None


def ends_a_value(item: Item | None) -> bool:
    return item is not None and item.type in _ENDS_A_VALUE


def starts_a_value(item: Item | None) -> bool:
    return item is not None and item.type in _STARTS_A_VALUE


def whole_number(items: Sequence[Item]) -> int | None:
    lone = len(items) == 1 and items[0].type == "NUMBER" and items[0].value.isdigit()
    return int(items[0].value) if lone else None


def flattened(items: Iterable[Item]) -> Iterator[Token]:
    for item in items:
        if isinstance(item, Group):
            start, end = extent(item)
            yield token_at("OPEN", "(", (start, min(start + 1, end)))
            yield from flattened(item.items)
            yield token_at("CLOSE", ")", (max(start, end - 1), end))
        else:
            yield item


def _closed(opening: Token, items: list[Item], closing: Token) -> Group:
    span = extent(opening, closing)
    if opening.value not in _FENCED:
        return Group(opening.value, items, span)
    inner = items[0] if len(items) == 1 else None
    doubled = opening == "|" and isinstance(inner, Group) and inner.value == "|"
    if doubled and isinstance(inner, Group) and isinstance(inner.items[1], Group):
        return called("norm", Group("(", inner.items[1].items, span))
    call = called(_FENCED[opening.value], Group("(", items, span))
    return Group(opening.value, call.items, span)


def _refuse_unclear_bars(before: Sequence[Item], bars: Group) -> None:
    """`|2|x| - 1|` pairs up as |2| x |-1| too."""
    earlier = [item for item in before if matches(item, "GROUP", "|")]
    if earlier and ends_a_value(before[-1]):
        raise FormulaError(
            "These bars can be paired in two ways. Write abs(...).", extent(earlier[-1], bars)
        )


def nest(tokens: Iterable[Token]) -> list[Item]:
    opened: list[Token] = []
    levels: list[list[Item]] = [[]]
    for token in tokens:
        closes = token.type == "CLOSE"
        if token.type == "BAR" and opened and opened[-1].type == "BAR":
            last = next((item for item in reversed(levels[-1]) if item.type != "GAP"), None)
            closes = opened[-1].value == token.value and ends_a_value(last)
        if closes:
            if opened and opened[-1].type == "BAR" and token.value not in "|‖":
                break
            if not opened or _CLOSER[opened[-1].value] != token.value:
                raise FormulaError(
                    f"This '{token}' has no opening bracket to match.", span_of(token)
                )
            opening, items = opened.pop(), levels.pop()
            group = _closed(opening, items, token)
            if opening.type == "BAR" and items and items[0].type == "SIGN":
                _refuse_unclear_bars(levels[-1], group)
            levels[-1].append(group)
        elif token.type in ("OPEN", "BAR"):
            opened.append(token)
            levels.append([])
            if len(opened) > MAX_BRACKETS:
                raise _too_deep(span_of(token))
        elif token.type != "NEWLINE" or not opened:
            levels[-1].append(token)
    if opened:
        compares = any(token.type == "COMPARE" for level in levels for token in flattened(level))
        cure = f" {EITHER}" if compares and opened[-1] == "|" else ""
        raise FormulaError(f"This '{opened[-1]}' is never closed.{cure}", span_of(opened[-1]))
    return levels[0]
