"""What each name stands for: a function, a weight, a parameter, or a product such as `xy`."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from lark import Token

from . import weights
from .brackets import refuse_unless_product
from .calls import applied, power_length
from .dialects import CLOCK_WORDS, RULE, SCHEDULE, Dialect
from .errors import FormulaError
from .functions import ALIASES, CONSTANTS, CURES, FUNCTIONS, function_named, without_module
from .groups import (
    EITHER,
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
    touching,
    whole_number,
)
from .lexer import meaningless, token_at
from .spelling import GREEK, numbered, spelled_out
from .statements import Statement

MAX_PARAMETERS = 24

_BRACKETS = ("(", "[", "{")
_TERM_ENDS = ("SIGN", "ASSIGN", "COMMA", "COMPARE", "IF", "ELSE")
_NUMBERED_LETTER = r"[A-Za-z]_?[0-9]+"
_PYTHON_WORDS = {
    "and": "To join conditions, multiply: (0 < x)*(x < 1).",
    "or": EITHER,
    "not": "For the opposite of a condition, write 1 - (x < 0).",
    **dict.fromkeys(("elif", "then"), "Write a choice as if(test, then, otherwise)."),
    **dict.fromkeys(("for", "while"), "Write out the terms."),
    **dict.fromkeys(("function", "return"), "Write the formula alone."),
    "def": "Its heading lists plain names, as in def f(x, y):, with no types or defaults. "
    "A value goes on a line below it, as in a = 1.",
}
_REQUESTS = {
    **dict.fromkeys(
        ("plot", "plot3d", "graph", "minimize", "minimise", "argmin"), "Write the formula alone."
    ),
    **dict.fromkeys(("maximize", "maximise", "argmax"), "Write the formula alone, as -(...)."),
}


def _parts(token: Token, parts: Sequence[str]) -> Iterator[Token]:
    """The last part runs to the token's end, since `x_{1}` is longer than its name."""
    at, end = extent(token)
    for number, part in enumerate(parts, 1):
        stop = end if number == len(parts) else min(at + len(part), end)
        yield token_at("NAME", part, (at, stop))
        at = stop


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


def _refuse_run_together(token: Token) -> None:
    if meant := _run_together(token.value.lower()):
        raise FormulaError(f"'{token}' is ambiguous. Write {meant}.", extent(token))


def _refuse_lookalike(name: str, items: Sequence[Item], at: int) -> None:
    """Words that would pass for a parameter or a function of ours, but are another notation's."""
    token, after = items[at], item_at(items, at + 1)
    if at == 0 and name.lower() in _REQUESTS and starts_a_value(after):
        cure = _REQUESTS[name.lower()]
    elif token in ("remainder", "math.remainder") and matches(after, "GROUP"):
        cure = CURES["remainder"]
    elif name == "Delta" and after is not None and after.type == "NAME":
        cure = f"Write one name, such as delta_{after.value}, or a product with *."
    elif name == "E" and matches(after, "POW") and not matches(item_at(items, at + 2), "NUMBER"):
        cure = "For the exponential, write exp(...). For a power of a parameter, write (E)^..."
    else:
        return
    raise FormulaError(f"'{token.value}' cannot be read here. {cure}", extent(token))


def _capitals(statements: Sequence[Statement]) -> set[str]:
    """Those of X and Y that stand for x and y, which they do unless both cases are in use."""
    words = (token.value for each in statements for token in flattened(each.items))
    letters = "".join(word for word in words if re.fullmatch(f"(?:{weights.FACTOR})?[xyXY]+", word))
    return {capital for capital in "XY" if not {capital, capital.lower()} <= set(letters)}


class Names:
    """Reads a formula's names in two passes, since the weights are known only after the first."""

    def __init__(
        self,
        statements: Sequence[Statement],
        dialect: Dialect,
        parameters: frozenset[str],
        is_latex: bool,
    ) -> None:
        self._dialect, self._parameters, self._is_latex = dialect, parameters, is_latex
        self._given = dialect.given
        self._capitals = _capitals(statements) - parameters if dialect.finds_weights else set()
        self._assigned: set[str] = set()
        self._assigned |= {self._spelled(each.items[0].value) for each in statements if each.target}
        self._headings = {
            self._spelled(each.items[0].value): [self._spelled(n.value) for n in each.arguments]
            for each in statements[:-1]
            if each.target and each.arguments
        }
        self._statements = [self._marked(statement.items) for statement in statements]
        self.uses: dict[str, Token] = {}
        """The first use of each name that has no value, which includes the weights."""
        self.weights = weights.PLAIN
        if dialect.finds_weights:
            self._given = self.weights = self._find_weights(statements)

    def resolved(self) -> list[list[Item]]:
        return [self._resolved(items) for items in self._statements if items]

    def _is_own(self, name: str) -> bool:
        return name in self._parameters or name in self._assigned

    def _is_known(self, name: str) -> bool:
        return self._is_own(name) or name in self._given or name in CONSTANTS

    def _spelled(self, word: str) -> str:
        if word in self._parameters:
            return word
        name = spelled_out(without_module(word))
        if self._is_known(name):
            return name
        if name.lower() == "pi" or name in self._capitals:
            return name.lower()
        joined_up = name.replace("_", "")
        return joined_up if numbered(name) and self._is_own(joined_up) else name

    # The first pass: spellings, functions, operators that are words, and indices.

    def _word(self, items: Sequence[Item], at: int, bracketed: bool) -> Item:
        token, before, after = items[at], item_at(items, at - 1), item_at(items, at + 1)
        name, span = self._spelled(token.value), extent(token)
        function = function_named(name)
        bracket = after if isinstance(after, Group) and after.value in _BRACKETS else None
        listed = bracket is not None and "," in bracket.items
        if bracketed and before == "," and after == "=":
            raise FormulaError("Give a function's arguments in order, without their names.", span)
        if not self._is_own(name):
            _refuse_lookalike(name, items, at)
            if name == "else" or (name == "if" and not listed and "else" in items[at:]):
                return token_at(name.upper(), name, span)
            if name == "mod" and not listed and ends_a_value(before) and starts_a_value(after):
                return token_at("TIMES", "%", span)
            if name in _PYTHON_WORDS:
                raise FormulaError(f"'{name}' cannot be read. {_PYTHON_WORDS[name]}", span)
            if function or (name.startswith("log_") and name[4:].isdigit()):
                argument = item_at(items, at + 1 + power_length(items, at + 1))
                if matches(argument, "GROUP", *_BRACKETS):
                    return token_at("FUNCTION", name, span)
                raise FormulaError(f"'{name}' needs brackets, as in {function or name}(x).", span)
        elif function and bracket and listed == (FUNCTIONS[function].arity > 1):
            return token_at("FUNCTION", name, span)
        is_taken = self._is_own(name) or name in self._given
        if "." in token.value and name in CONSTANTS and is_taken:
            # np.e is Euler's number, whatever e is here.
            number = joined(token_at("NUMBER", "1" if name == "e" else repr(CONSTANTS[name]), span))
            return called("exp", number) if name == "e" else number
        return token_at("NAME", name, span)

    def _index(self, name: Item | None, bracket: Group) -> Token | None:
        """`x[0]`, or Octave's `x(1)`, as one name."""
        number = whole_number(bracket.items)
        if (
            name is None
            or name.type != "NAME"
            or number is None
            or not self._dialect.finds_weights
            or bracket.value not in ("[", "(")
            or self._is_own(name.value)
            or not name.value.replace("_", "").isalpha()
            or name.value in CONSTANTS
        ):
            return None
        # Octave counts from 1, and a(3) or sni(2) is more likely a product or a slip.
        if bracket.value == "(" and number not in (1, 2) and name.value not in ("x", "w", "theta"):
            return None
        return token_at("NAME", f"{name.value}[{number}]", extent(name, bracket))

    def _marked(self, items: Sequence[Item], bracketed: bool = False) -> list[Item]:
        found: list[Item] = []
        for at, item in enumerate(items):
            last = item_at(found, len(found) - 1)
            if isinstance(item, Group):
                inner = item.holding(self._marked(item.items, bracketed=True))
                heading = self._headings.get(last.value) if last else None
                if index := self._index(last, item):
                    found[-1] = index
                elif not heading or heading != [each.value for each in inner.items[::2]]:
                    # A function that the formula defined, called on its own arguments, is a name.
                    found.append(inner)
            elif item.type != "NAME":
                found.append(item)
            elif matches(word := self._word(items, at, bracketed), "NAME") and isinstance(
                word, Token
            ):
                found += self._letters(word, item_at(items, at + 1))
            else:
                found.append(word)
        return found

    def _letters(self, token: Token, following: Item | None) -> list[Token]:
        """Splits what is a product whichever names the weights have: `x1x2`, and LaTeX's `xe^y`."""
        name = token.value
        if self._dialect.finds_weights and not self._is_known(name):
            if re.fullmatch(f"(?:{_NUMBERED_LETTER}){{2,}}", name):
                return list(_parts(token, re.findall(_NUMBERED_LETTER, name)))
            if (match := re.fullmatch(f"({weights.FACTOR})(x)", name)) and self._is_own("x"):
                return list(_parts(token, match.groups()))
            raised = re.fullmatch("[A-Za-z][xy]*e", name) and matches(following, "POW")
            short = re.fullmatch("[A-Za-z]{0,2}[xy][A-Za-z]?(_[0-9]+)?", name)
            is_word = name in GREEK or function_named(name[:-1]) or name[:2] == "pi"
            if (self._is_latex and (raised or short) and not is_word) or (
                raised and name[0] in "xy"
            ):
                return list(_parts(token, re.findall("[A-Za-z](?:_[0-9]+)?", name)))
        return [token]

    def _find_weights(self, statements: Sequence[Statement]) -> weights.Pair:
        for token in flattened(item for items in self._statements for item in items):
            name = token.value
            usable = token.type == "NAME" and "." not in name and name[0] != "_"
            if usable and not self._is_own(name) and name not in CONSTANTS:
                self.uses.setdefault(name, token)
        headings = [
            [token_at("NAME", self._spelled(name.value), extent(name)) for name in each.arguments]
            for each in statements
            if each.arguments
        ]
        if not headings:
            try:
                return weights.inferred(self.uses)
            except FormulaError:
                # A plainer fault comes first: too many names, a bad call, names run together.
                if len(self.uses) > MAX_PARAMETERS:
                    return weights.PLAIN
                self._given = tuple(name for name in self.uses if self._could_be_weight(name))
                self.resolved()
                if not {"x0", "x1"} & set(self.uses):
                    for token in self.uses.values():
                        _refuse_run_together(token)
                raise
        # `def f(w):` may be followed by `a, b = w`.
        heading = max(reversed(headings), key=len)
        if len(heading) > 2:
            heading = [name for name in heading if name.value not in self._parameters] or heading
        for other in headings:
            if len(other) == 2 and other != heading:
                raise FormulaError("Every heading must name the same weights.", extent(*other))
        for name in heading:
            if name.value in self._parameters and name.value not in weights.PLAIN:
                raise FormulaError(
                    f"'{name}' is a weight in this heading, but params gives it a value. "
                    "Take it out of one of them.",
                    extent(name),
                )
        found = weights.named(heading, self.uses)
        self.uses |= {name.value: name for name in heading}
        return found

    def _could_be_weight(self, name: str) -> bool:
        return len(name) == 1 or name in GREEK or numbered(name) is not None

    # The second pass: products, and every bracket that follows a name.

    def _factors(self, token: Token) -> list[Token]:
        name = token.value
        if self._is_known(name) or not self._dialect.finds_weights:
            return [token]
        for weight in self._given:
            if numbered(name) and numbered(name) == numbered(weight):
                return [token_at("NAME", weight, extent(token))]
        if "[" in name:
            raise weights.mixed_indices(token)
        if self._given and self._given[0].startswith(f"{name}["):
            raise FormulaError(
                f"'{name}' holds both weights. Write each with its index: "
                f"{' and '.join(self._given[:2])}.",
                extent(token),
            )
        plain = self._given == weights.PLAIN
        name = "".join(c.lower() if plain and c in self._capitals else c for c in name)
        if self._given and name not in GREEK and name != "eps":
            weight = "|".join(map(re.escape, sorted(self._given, key=len, reverse=True)))
            # Beside other weights, x is the input that they multiply, as in wx + b.
            match = re.fullmatch(f"({weights.FACTOR})??((?:{weight})+)(x?)", name)
            if match:
                parts = [match[1] or "", *re.findall(weight, match[2]), *match[3]]
                first, *rest = _parts(token, parts)
                return [*(self._factors(first) if match[1] else ()), *rest]
        if plain:
            _refuse_run_together(token)
        return [token]

    def _check_comment(self, before: Sequence[Item], name: Token) -> None:
        """`%` and `//` begin a comment in other languages."""
        if len(before) < 2 or before[-1] not in ("%", "//") or self._is_own(name.value):
            return
        is_word = len(name) > 1 and name not in GREEK and name not in CONSTANTS
        is_prose = is_word and not self._is_known(name.value) and before[-2] != "t"
        # Nobody takes the remainder of a rate or a step by a word, or of anything by the rate.
        moving = {"lr", "g", "w"} if self._dialect is RULE else {"lr"} & set(self._given)
        term = [item.value for item in takewhile(lambda i: i.type not in _TERM_ENDS, before[::-1])]
        is_cycle = term[2:3] == ["*"] and term[1] in ("t", "e", *CLOCK_WORDS)
        of_a_step = bool(moving.intersection(term)) and not is_cycle
        is_remark = (name in moving or (is_word and of_a_step)) and not touching(*before[-2:])
        if is_remark or (is_prose and self._dialect is not SCHEDULE):
            raise FormulaError(
                f"A comment begins with #. To divide by {name}, put it in brackets: ({name}).",
                extent(name),
            )

    def _resolved(self, items: Sequence[Item]) -> list[Item]:
        found: list[Item] = []
        for at, item in enumerate(items):
            if isinstance(item, Group):
                found.append(item.holding(self._resolved(item.items)))
            elif item.type == "NAME":
                self._check_comment(items[:at], item)
                following = next((i for i in items[at + 1 : at + 4] if i.type != "GAP"), None)
                found += self._factors(item)
                if isinstance(following, Group) and self._may_apply(found[-1], following):
                    self._check_bracket(found[-1], following)
            elif item.type == "MARK":
                raise meaningless(item.value, extent(item)[0])
            else:
                found.append(item)
        return applied(found)

    def _may_apply(self, name: Item, bracket: Group) -> bool:
        """Braces only group, except as Octave's index, `x{1}`."""
        is_index = whole_number(bracket.items) is not None and name.value not in self._parameters
        return bracket.value in ("(", "[") or (bracket.value == "{" and is_index)

    def _check_bracket(self, name: Item, bracket: Group) -> None:
        refuse_unless_product(
            name,
            bracket,
            self._dialect,
            given=self._given,
            assigned=self._assigned,
            parameters=self._parameters,
        )

    def clock_words(self) -> frozenset[str]:
        """Those of `epoch` and `step` that stand for a schedule's clock."""
        words = CLOCK_WORDS if self._dialect is SCHEDULE else ()
        return frozenset(word for word in words if not self._is_own(word))
