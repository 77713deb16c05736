"""Which two of a surface's names are its weights. Where there is doubt, it is refused."""

import re
from collections.abc import Mapping, Sequence

from lark import Token

from .errors import FormulaError
from .groups import extent
from .spelling import GREEK, numbered

Pair = tuple[str, str]
PLAIN: Pair = ("x", "y")
FACTOR = "[A-Za-z](?:_?[0-9]+)?"
"""What may stand before a weight with no sign between, as in `ax` and `a_1x`."""

# Pairs that are weights by custom, in their customary order.
_CUSTOMARY = (
    *(
        ("w", "b"),
        ("W", "b"),
        ("w1", "b"),
        ("w_1", "b"),
        ("w1", "b1"),
        ("w_1", "b_1"),
        ("theta", "b"),
    ),
    *(("m", "b"), ("m", "c"), ("weight", "bias"), ("slope", "intercept")),
)
_USUAL_STEMS = {"x", "w", "theta"}
_ALPHABET = list(GREEK)


def _listed(names: Sequence[str]) -> str:
    *most, last = names[:6]
    return f"{', '.join(most)} and {last}" if most else last


def _doubt(free: Mapping[str, Token]) -> FormulaError:
    names = list(free)
    if len(names) == 1:
        message = (
            f"'{names[0]}' has no value, and a surface has two weights. Write it in x and y, "
            f"or name the weights in a heading, as in f({names[0]}, y) = ..."
        )
    else:
        example = ", ".join(names[:2])
        message = (
            f"It is unclear which two of {_listed(names)} are the weights. "
            f"Name them in a heading, as in f({example}) = ..., and the rest become parameters."
        )
    return FormulaError(message, extent(free[names[0]]))


def mixed_indices(use: Token) -> FormulaError:
    return FormulaError(
        "An index makes this a weight, but the formula has others. Index both weights on one "
        "name, as in x[0] and x[1], or write x and y. For a product, use *.",
        extent(use),
    )


def _families(names: Sequence[str]) -> dict[str, dict[int, str]]:
    families: dict[str, dict[int, str]] = {}
    for name in names:
        if parts := numbered(name):
            families.setdefault(parts[0], {}).setdefault(parts[1], name)
    return families


def _members(family: Mapping[int, str], free: Mapping[str, Token]) -> Pair:
    """The two weights of one numbered name."""
    numbers = sorted(family)
    first = family[numbers[0]]
    if numbers in ([0, 1], [1, 2]):
        return first, family[numbers[1]]
    if numbers == [0] and first.endswith("[0]"):
        return first, first.replace("[0]", "[1]")
    heading = "" if "[" in first else ", or name the two in a heading, as in f(w1, w3) = .."
    raise FormulaError(
        "A surface has two weights, numbered 0 and 1, or 1 and 2, "
        f"but this has {_listed([family[number] for number in numbers])}. "
        f"Use both of one pair{heading}.",
        extent(free[family[numbers[-1]]]),
    )


def _of_one_kind(first: str, second: str) -> bool:
    """Whether two names look like a pair, as u and v do, and k and z do not."""
    if len(first) == len(second) == 1:
        return abs(ord(first) - ord(second)) == 1
    stems = {name.partition("_")[0] for name in (first, second)}
    return (first in GREEK and second in GREEK) or (
        len(stems) == 1 and "_" in first and "_" in second
    )


def _is_product(name: str, others: Sequence[str]) -> bool:
    return any(name == a + b for a in others if name.startswith(a) for b in others)


def named(arguments: Sequence[Token], free: Mapping[str, Token]) -> Pair:
    """The weights that a heading names: two, or one that stands for both."""
    names = [name.value for name in arguments]
    if len(names) > 2 or len(set(names)) < len(names):
        raise FormulaError(
            "A surface has two weights, so its heading has two different names. "
            "Leave the others out, and they become parameters.",
            extent(*arguments),
        )
    if len(names) == 2:
        return names[0], names[1]
    (name,) = names
    families = _families(list(free))
    if name in free and not any(each.startswith(f"{name}[") for each in free):
        return PLAIN if name in PLAIN else (name, "y")
    return _members(families[name], free) if name in families else inferred(free)


def inferred(free: Mapping[str, Token]) -> Pair:
    """The weights among the names that have no value, in the order of their axes."""
    names = [name for name in free if not _is_product(name, list(free))]
    indexed = _families([name for name in names if "[" in name])
    if len(indexed) > 1:
        raise mixed_indices(free[next(name for name in reversed(names) if "[" in name)])
    if indexed and not any(name in PLAIN for name in names):
        return _members(next(iter(indexed.values())), free)
    if not names or any(re.fullmatch(f"(?:{FACTOR})?[xyXY]+", name) for name in names):
        return PLAIN
    free = {name: free[name] for name in names}
    families = {stem: family for stem, family in _families(names).items() if len(family) > 1}
    usual = [stem for stem in families if stem in _USUAL_STEMS]
    customary = [pair for pair in _CUSTOMARY if set(pair) <= set(names)]
    if len(usual or families) == 1 and not customary:
        (stem,) = usual or families
        # Beside beta1 and beta2, a lone w or theta is as likely to be a weight.
        if usual or not _USUAL_STEMS.intersection(names):
            return _members(families[stem], free)
    if len(customary) == 1 and not families and (len(names) == 2 or customary[0][0] != "m"):
        return customary[0]
    if len(names) == 2 and _of_one_kind(*names):
        first, second = sorted(names, key=lambda n: (_ALPHABET.index(n) if n in GREEK else 0, n))
        return first, second
    raise _doubt(free)
