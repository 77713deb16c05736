"""A bracket after a name that is no function: a product, an index, or a call that fails."""

from collections.abc import Collection, Sequence

from .dialects import CLOCK_WORDS, RULE, Dialect
from .errors import FormulaError, suggest
from .functions import CURES, FUNCTIONS, function_named
from .groups import Group, Item, extent, flattened, item_at, matches, whole_number
from .spelling import GREEK

# Names that stand for a function more often than for a factor.
_FUNCTION_LETTERS = {"f", "g", "h", "F", "H", "J", "L", "sigma", "phi", "Phi", "psi", "Gamma"}
# What a bracket holds when it picks the value at some step.
_COUNTERS = {"rule": {"t", "i", "k", "n"}, "schedule": {"t", "e", *CLOCK_WORDS}}


def _is_offset(items: Sequence[Item]) -> bool:
    """Whether they read like `t - 1` or `i + 1`."""
    kinds = [item.type for item in items]
    return kinds == ["NAME", "SIGN", "NUMBER"] and whole_number(items[2:]) is not None


def _is_earlier_value(name: str, bracket: Group, counters: Collection[str]) -> bool:
    """Whether it reads as the name's value at some step, as `m(t-1)` and `lr(0)` do."""
    items = bracket.items
    if whole_number(items) is not None:
        return True
    if name in counters or not items or not matches(items[0], "NAME", *counters):
        return False
    # lr(t + 1)/20 is a warm-up.
    return len(items) == 1 or (_is_offset(items) and (name != "lr" or items[1] == "-"))


def _looks_indexed(bracket: Group, weights: Collection[str]) -> bool:
    items = bracket.items
    offset = _is_offset(items) and items[0].value not in weights
    lone = len(items) == 1 or whole_number(items[1:]) is not None
    return bracket.value == "{" or (bracket.value == "[" and (lone or offset))


def _is_call(
    name: str,
    bracket: Group,
    dialect: Dialect,
    assigned: Collection[str],
    parameters: Collection[str],
) -> bool:
    """For a name that the formula is given or assigns."""
    items = bracket.items
    if dialect.kind == "surface":
        lone = len(items) == 1 and items[0].type == "NAME"
        return name == "e" or (name in assigned and (lone or name in _FUNCTION_LETTERS))
    if dialect is not RULE:
        return name == "e" and items[:1] == ["-"]
    if name in ("w", "lr", "t"):
        return False
    if name == "g":
        # A factor such as (1 - beta) begins with a known number, and holds nothing that moves.
        first, moving = item_at(items, 0), {"w", "g", *assigned}
        unknown = matches(first, "NAME") and not matches(first, "NAME", "lr", *parameters)
        return unknown or any(token.value in moving for token in flattened(items))
    return name in assigned and items[:1] == ["w"]


def refuse_unless_product(
    name: Item,
    bracket: Group,
    dialect: Dialect,
    *,
    given: Collection[str],
    assigned: Collection[str],
    parameters: Collection[str],
) -> None:
    word, product = name.value, f"For a product, write {name.value}*(...)."
    place = extent(name, bracket)
    counters = _COUNTERS.get(dialect.kind, set()).difference(parameters, assigned)
    is_slice = ":" in bracket.items or bracket.items[:3] == ["."] * 3
    if (
        is_slice
        or _looks_indexed(bracket, given)
        or (
            dialect.kind in _COUNTERS
            and (word in given or word in assigned)
            and _is_earlier_value(word, bracket, counters)
        )
    ):
        cure = {
            "surface": "Only the weights take an index, as in x[0] and x[1], or x(1) and x(2).",
            "rule": "A rule runs on each coordinate, and a name holds its last value until it is "
            f"assigned, so write plain {word}.",
            "schedule": "A schedule gives the rate from the base rate lr, as in lr*0.95^e.",
        }.get(dialect.kind, "")
        message = f"'{word}' cannot be indexed like this. {cure}"
        raise FormulaError(message if is_slice else f"{message} {product}", place)
    listed = any(item.type == "COMMA" for item in bracket.items)
    if word in parameters or word in given or word in assigned or word in ("e", "pi"):
        if listed or (
            word not in parameters and _is_call(word, bracket, dialect, assigned, parameters)
        ):
            cure = {
                "e": " For the exponential, write exp(...).",
                "g": " It is the gradient at w, and cannot be taken elsewhere." * (dialect is RULE),
            }.get(word, "")
            raise FormulaError(f"'{word}' is a value, not a function.{cure} {product}", place)
        return
    lone = len(bracket.items) == 1 and bracket.items[0].type == "NAME"
    is_letter = len(word) == 1 or word in GREEK
    if listed or lone or not is_letter or word in _FUNCTION_LETTERS:
        owner, _, method = word.rpartition(".")
        is_value = len(owner) == 1 or owner in (*given, *assigned, *parameters)
        if owner and function_named(method) and not is_value:
            cure = f"Write {method}(...) without a prefix."
        elif owner and function_named(method):
            cure = f"Write {method}({owner}{', ...' if bracket.items else ''})."
        else:
            cure = CURES.get(method.lower()) or ("" if is_letter else suggest(word, FUNCTIONS))
        parts = (f"'{word}' is not a function.", cure, "" if owner else product)
        message = " ".join(filter(None, parts))
        raise FormulaError(message, extent(name))
