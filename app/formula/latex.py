"""LaTeX, as Wikipedia and Desmos copy it, rewritten as plain tokens."""

import unicodedata
from collections import deque
from collections.abc import Iterator, Sequence

from lark import Token

from .errors import FormulaError
from .functions import CURES, function_named
from .groups import (
    Group,
    Item,
    called,
    ends_a_value,
    extent,
    flattened,
    item_at,
    joined,
    matches,
    starts_a_value,
    whole_number,
)
from .lexer import token_at
from .spelling import GREEK, spelled_out

_SYMBOLS = {
    **{name: ("NAME", letter) for name, letter in GREEK.items()},
    **{f"var{name}": ("NAME", GREEK[name]) for name in ("epsilon", "theta", "phi", "rho", "sigma")},
    **dict.fromkeys(("cdot", "times", "ast", "odot"), ("TIMES", "*")),
    **dict.fromkeys(("bmod", "%"), ("TIMES", "%")),
    **dict.fromkeys(("le", "leq", "leqslant"), ("COMPARE", "<=")),
    **dict.fromkeys(("ge", "geq", "geqslant"), ("COMPARE", ">=")),
    **dict.fromkeys(("ne", "neq"), ("COMPARE", "!=")),
    **dict.fromkeys(("leftarrow", "gets", "coloneqq"), ("ASSIGN", "=")),
    **dict.fromkeys((",", ";", ":", " ", "quad", "qquad"), ("GAP", " ")),
    **dict.fromkeys(("|", "Vert"), ("BAR", "‖")),
    **dict.fromkeys(("vert", "mid"), ("BAR", "|")),
    "lvert": ("OPEN", "|"),
    "rvert": ("CLOSE", "|"),
    "lVert": ("OPEN", "‖"),
    "rVert": ("CLOSE", "‖"),
    "lfloor": ("OPEN", "⌊"),
    "rfloor": ("CLOSE", "⌋"),
    "lceil": ("OPEN", "⌈"),
    "rceil": ("CLOSE", "⌉"),
    "{": ("OPEN", "("),
    "}": ("CLOSE", ")"),
    "div": ("TIMES", "/"),
    "lt": ("COMPARE", "<"),
    "gt": ("COMPARE", ">"),
    "ell": ("NAME", "l"),
    "\\": ("NEWLINE", "\n"),
}
_SIZES = ("big", "Big", "bigg", "Bigg")
# What each sizing command makes of a bar that follows it.
_SIDES = {
    **dict.fromkeys(("left", *(f"{size}l" for size in _SIZES)), "OPEN"),
    **dict.fromkeys(("right", *(f"{size}r" for size in _SIZES)), "CLOSE"),
    **dict.fromkeys(_SIZES, "BAR"),
}
_IGNORED = {"!", "(", ")", "[", "]", "limits", "nonumber"}
_DISPLAYS = ("\\displaystyle", "\\textstyle")
_LAYOUTS = {"aligned", "align", "equation", "split", "gather", "gathered"}
_FONTS = {
    *("operatorname", "text", "textrm", "textit", "mathrm", "mathit", "mathbf", "mathcal"),
    *("mathsf", "boldsymbol", "bm", "vec"),
}
_ACCENTS = {"hat": "hat", "widehat": "hat", "bar": "bar", "tilde": "tilde"}
_FRACTIONS = {"frac", "dfrac", "tfrac", "cfrac"}
_CURES = {
    **CURES,
    "int": "Write out the integral's result.",
    "cases": "Write a choice as if(test, then, otherwise).",
    "nabla": "In a rule, the gradient is g.",
    "partial": "In a rule, the gradient is g. A surface is differentiated for you.",
    "pm": "Choose + or -.",
    "top": "Write a product of vectors term by term.",
    "mod": "Write mod(a, b).",
    "pmod": "Write mod(a, b).",
}


def _unknown(name: str, *place: Item) -> FormulaError:
    cure = _CURES.get(name, "Write it as plain text, such as sin(x)/2.")
    return FormulaError(f"LaTeX's '{name}' cannot be read. {cure}", extent(*place))


def symbols(tokens: Sequence[Token]) -> Iterator[Token]:
    """Replaces the commands that stand for one character, and drops those that only lay out."""
    side, aligned = "BAR", False
    rest = deque(tokens)
    while rest:
        token = rest.popleft()
        name = token.value[1:] if token.type == "COMMAND" else ""
        if name in _SIDES:
            side = _SIDES[name]
        elif name in ("begin", "end"):
            layout = rest[1].value if len(rest) > 2 else name
            if layout not in _LAYOUTS:
                raise _unknown(layout, token)
            aligned = name == "begin"
            while rest and rest.popleft().type != "CLOSE":
                pass
        elif not name and token.type != "BAR":
            side = "BAR"
            if not (aligned and token.value in ("&", "\n")):
                yield token
        elif name not in _IGNORED:
            kind, value = _SYMBOLS.get(name, (token.type, token.value))
            yield token_at(side if kind == "BAR" else kind, value, extent(token))
            side = "BAR"


def _is_display(item: Item) -> bool:
    return isinstance(item, Group) and matches(item_at(item.items, 0), "COMMAND", *_DISPLAYS)


def _without_full_stop(items: Sequence[Item]) -> list[Item]:
    end = len(items)
    while end and (items[end - 1].type in ("GAP", "COMMA", "NEWLINE") or items[end - 1] == "."):
        end -= 1
    return list(items[:end])


def unwrapped(items: Sequence[Item]) -> list[Item]:
    r"""Without `{\displaystyle ...}`, of which Wikipedia may use several for one formula."""
    found: list[Item] = []
    first = next(filter(_is_display, items), None)
    for item in items:
        if not (isinstance(item, Group) and _is_display(item)):
            found.append(item)
            continue
        before = _without_full_stop(found) if item is first else []
        if before and ends_a_value(before[-1]) and found[-1].type != "NEWLINE":
            raise FormulaError(
                "The formula seems to be pasted twice. Keep only the part from {\\displaystyle.",
                extent(*before),
            )
        found += _without_full_stop(item.items[1:])
    found = _without_full_stop(found)
    whole = found[0] if len(found) == 1 else None
    return unwrapped(whole.items) if isinstance(whole, Group) and whole.value == "{" else found


def _argument(rest: deque[Item], command: Token) -> Group:
    """The next group in braces, or else one character, as in `\\frac12`."""
    if not rest or not starts_a_value(rest[0]):
        raise FormulaError(f"A value in braces is missing after {command}.", extent(command))
    item = rest.popleft()
    if isinstance(item, Group):
        return item.holding(rewritten(item.items))
    start, end = extent(item)
    if len(item.value) > 1 and item.value.isalnum() and end - start == len(item.value):
        tail = item.value[1:]
        if not (tail.isdigit() or tail.isalpha()):
            raise FormulaError(f"Put the values after {command} in braces.", extent(command, item))
        rest.appendleft(token_at("NUMBER" if tail.isdigit() else "NAME", tail, (start + 1, end)))
        item = token_at(item.type, item.value[0], (start, start + 1))
    return joined(*rewritten([item]))


def _fraction(top: Group, bottom: Group, before: Item | None, place: Item) -> Group:
    span = (extent(place)[0], extent(bottom)[1])
    if before and None not in map(whole_number, ([before], top.items, bottom.items)):
        raise FormulaError(
            "This could be a mixed number or a product. Put a + or a \\cdot before the fraction.",
            span,
        )
    if matches(item_at(top.items, 0), "NAME", "d", "df", "dy", "dL", "dJ") and matches(
        item_at(bottom.items, 0), "NAME", "dx", "dy", "dw", "dt"
    ):
        raise FormulaError("A derivative cannot be read. Write out its result.", span)
    return Group("", [top, token_at("TIMES", "/", span), bottom], span)


def _root(rest: deque[Item], command: Token) -> Group:
    index = _argument(rest, command) if rest and matches(rest[0], "GROUP", "[") else None
    base = _argument(rest, command)
    span = extent(command, base)
    base = Group("(", base.items, span)
    if index is None:
        return called("sqrt", base)
    one, over, to = (token_at(*t, span) for t in (("NUMBER", "1"), ("TIMES", "/"), ("POW", "^")))
    power = Group("", [one, over, index], span)
    if (whole_number(index.items) or 0) % 2 == 0:
        return joined(base, to, power)
    # An odd root is real below zero too. It names its argument twice, so nesting would multiply.
    if any(token.type == "FUNCTION" and token == "sign" for token in flattened([base])):
        raise FormulaError("Give the inner root a name on a line of its own.", span)
    return joined(
        called("sign", base), token_at("TIMES", "*", span), called("abs", base), to, power
    )


def _styled(name: str, rest: deque[Item], command: Token) -> Token:
    """A name in another font, or under an accent."""
    inner = _argument(rest, command)
    span = extent(command, inner)
    if len(inner.items) != 1 or inner.items[0].type not in ("NAME", "FUNCTION"):
        raise FormulaError(f"{command} must hold one name. Remove it.", span)
    word = inner.items[0].value
    if name in _ACCENTS:
        return token_at("NAME", f"{word}_{_ACCENTS[name]}", span)
    is_function = name == "operatorname" and word != "mod" and function_named(word)
    return token_at("FUNCTION" if is_function else "NAME", word, span)


def _subscripted(found: list[Item], under: Token, rest: deque[Item]) -> None:
    """Joins a subscript to its name, which may have its power first, as in `x^2_1`."""
    is_raised = matches(item_at(found, len(found) - 2), "POW") and found[-1].type != "NAME"
    at = len(found) - (3 if is_raised else 1)
    name, index = item_at(found, at), under.value[1:]
    if isinstance(name, Group) and name.items[:1] == ["norm"]:
        if (index or "".join(part.value for part in _argument(rest, under).items)) != "2":
            raise FormulaError("Only the 2-norm can be read. Write norm(...).", extent(name, under))
        return
    if name is None or name.type not in ("NAME", "FUNCTION"):
        found.append(token_at("NAME", under.value, extent(under)))
        return
    end: Item = under
    if not index:
        end = _argument(rest, under)
        if all(part.type in ("NAME", "NUMBER", "FUNCTION") for part in end.items):
            index = "".join(spelled_out(part.value) for part in end.items)
    if not index.replace("_", "").isalnum():
        raise FormulaError(
            "A subscript is a number or a word. In a rule, leave out the step: "
            "a name holds its last value until it is assigned.",
            extent(name, end),
        )
    found[at] = token_at(name.type, f"{name.value}_{index}", extent(name, end))


def _command(command: Token, rest: deque[Item], found: list[Item]) -> Item:
    name = command.value[1:]
    if name in _FONTS or name in _ACCENTS:
        return _styled(name, rest, command)
    if len(found) > 1 and found[-2].type == "POW" and isinstance(found[-1], Token):
        # A command ends a power, as in e^x\sin y.
        found[-1] = joined(found[-1])
    if name in _FRACTIONS:
        top = _argument(rest, command)
        return _fraction(top, _argument(rest, command), item_at(found, len(found) - 1), command)
    if name == "sqrt":
        return _root(rest, command)
    if name != "mod" and function_named(name):
        return token_at("FUNCTION", name, extent(command))
    raise _unknown(name, command)


def _vulgar(token: Token) -> Group:
    span = extent(token)
    top, bottom = unicodedata.normalize("NFKC", token.value).split("⁄")
    parts = (("NUMBER", top), ("TIMES", "/"), ("NUMBER", bottom))
    return joined(*(token_at(*part, span) for part in parts))


def _refuse_raised_index(found: Sequence[Item], braces: Group) -> None:
    """In machine learning, `x^{(2)}` is the second example."""
    inner = braces.items[0] if len(braces.items) == 1 and braces.value == "{" else None
    raised = [item.type for item in found[-2:]] == ["NAME", "POW"] and found[-2] != "e"
    if raised and isinstance(inner, Group) and inner.value == "(" and len(inner.items) == 1:
        raise FormulaError(
            "A raised bracket is usually an index. Write x_1 for a weight, or x^2 for a power.",
            extent(found[-2], braces),
        )


def rewritten(items: Sequence[Item]) -> list[Item]:
    """With fractions, roots, fonts and subscripts in their plain forms."""
    found: list[Item] = []
    rest = deque(items)
    while rest:
        item = rest.popleft()
        if isinstance(item, Group):
            _refuse_raised_index(found, item)
            inner = rewritten(item.items)
            # Braces around a name change nothing, and a subscript or a bracket may follow it.
            bare = item.value == "{" and [part.type for part in inner] == ["NAME"]
            if bare and item.items[0].type == "COMMAND" and found[-1:] != ["^"]:
                found.append(token_at("NAME", inner[0].value, extent(item)))
            elif inner or item.value != "{":
                found.append(item.holding(inner))
        elif item.type == "UNDER":
            _subscripted(found, item, rest)
        elif item.type == "FRACTION":
            if matches(item_at(found, len(found) - 1), "NUMBER"):
                raise FormulaError("Write a mixed number as a sum or a decimal.", extent(item))
            found.append(_vulgar(item))
        elif item.type != "COMMAND":
            found.append(item)
        elif item.value == "\\over" and found and rest and "\\over" not in rest:
            bottom = Group("", rewritten([*rest]), extent(*rest))
            return [_fraction(joined(*found), bottom, None, found[0])]
        elif item.value not in _DISPLAYS:
            found.append(_command(item, rest, found))
    return found
