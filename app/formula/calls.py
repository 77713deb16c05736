"""Functions and what they apply to: `sin(x)`, `sin^2(x)`, and LaTeX's `\\sin 2x`."""

from collections import deque
from collections.abc import Sequence

from lark import Token

from .errors import FormulaError
from .functions import CURES, INVERSES, function_named
from .groups import Group, Item, called, extent, item_at, joined, matches, starts_a_value
from .lexer import token_at

_RAISED_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")


def power_length(items: Sequence[Item], at: int) -> int:
    """How many items, from `at`, make up a power such as `²`, `^2`, `^-1` or `^{n}`."""
    if matches(item_at(items, at), "SUPER"):
        return 1
    if not matches(item_at(items, at), "POW"):
        return 0
    signed = matches(item_at(items, at + 1), "SIGN")
    return 2 + signed if starts_a_value(item_at(items, at + 1 + signed)) else 0


def _take(rest: deque[Item], count: int) -> list[Item]:
    return [rest.popleft() for _ in range(count)]


def _skip_gaps(rest: deque[Item]) -> bool:
    spaced = False
    while rest and rest[0].type == "GAP":
        spaced = bool(rest.popleft())
    return spaced


def _written(power: Sequence[Item]) -> str:
    """A power's text, without its brackets."""
    return "".join(
        _written(item.items) if isinstance(item, Group) else item.value.translate(_RAISED_DIGITS)
        for item in power
        if item.type != "POW"
    )


def _is_call(item: Item | None) -> bool:
    """Whether it is a named function, already applied, rather than a root or a pair of bars."""
    return matches(item, "GROUP", "call")


def _unclear(function: Token, *last: Item) -> FormulaError:
    return FormulaError(
        f"It is unclear how much {function} applies to. Put its argument in round brackets.",
        extent(function, *last),
    )


def _bare_argument(function: Token, rest: deque[Item]) -> Group:
    """By custom, the factors up to the next sign or function: `\\sin 2\\pi x \\cos y`."""
    factors = [rest.popleft()]
    factors += _take(rest, power_length(rest, 0))
    only_one = factors[0].type == "GROUP" and factors[0].value != ""
    while True:
        spaced = _skip_gaps(rest)
        following = item_at(rest, 0)
        if matches(following, "TIMES"):
            if factors[0].value != "|" and not (following == "*" and _is_call(item_at(rest, 1))):
                raise _unclear(function, rest[0])
            break
        if following is None or _is_call(following) or not starts_a_value(following):
            break
        is_constant = factors[-1].type == "NUMBER" or factors[-1] == "pi"
        if only_one or following.type == "GROUP" or following == "e" or spaced > is_constant:
            raise _unclear(function, following)
        factors += _take(rest, 1 + power_length(rest, 1))
    return joined(*factors)


def _argument(function: Token, rest: deque[Item]) -> Group:
    _skip_gaps(rest)
    first = item_at(rest, 0)
    if not starts_a_value(first):
        raise FormulaError(f"'{function}' needs brackets, as in {function}(x).", extent(function))
    if not isinstance(first, Group) or first.value not in ("(", "[", "{"):
        return _bare_argument(function, rest)
    # Braces do not show, so \sin{x}^2 looks like the sine of a square.
    shows = first.value != "{" or (len(first.items) == 1 and first.items[0].value in ("(", "["))
    if not shows and (power_length(rest, 1) or matches(item_at(rest, 1), "NAME")):
        raise _unclear(function, rest[1])
    rest.popleft()
    return first


def _applied(function: Token, rest: deque[Item]) -> Group:
    power = _take(rest, power_length(rest, 0))
    argument = _argument(function, rest)
    span, name = extent(function, argument), function_named(function.value)
    argument = Group("(", argument.items, span)
    exponent = _written(power)
    if exponent == "-1" and name in INVERSES:
        name, power = INVERSES[name], []
    elif exponent.startswith("-") or (power and name in ("exp", "sqrt")):
        inverse = CURES.get(f"a{name}", "") if exponent == "-1" else ""
        raise FormulaError(
            f"A power on '{function}' itself is ambiguous here. For a power of its value, "
            f"write {name or function}(x)^({exponent})."
            + (inverse and f" For its inverse at a, {inverse[0].lower()}{inverse[1:]}"),
            extent(function, *power),
        )
    if name:
        return Group("call", [*called(name, argument).items, *power], span)
    stem, _, base = function.value.partition("_")
    if stem != "log":
        raise FormulaError(f"'{stem}' takes no subscript.", extent(function))
    number = joined(token_at("NUMBER" if base.isdigit() else "NAME", base, extent(function)))
    ratio: list[Item] = [
        called("log", argument),
        token_at("TIMES", "/", span),
        called("log", number),
    ]
    return Group("call", [Group("", ratio, span), *power], span)


def applied(items: Sequence[Item]) -> list[Item]:
    """Each function joined to its argument. From the right, since `\\ln\\cosh x` nests that way."""
    rest: deque[Item] = deque()
    for item in reversed(items):
        if isinstance(item, Token) and item.type == "FUNCTION":
            rest.appendleft(_applied(item, rest))
        else:
            rest.appendleft(item)
    return [item for item in rest if item.type != "GAP"]
