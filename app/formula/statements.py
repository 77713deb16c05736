"""Where each statement ends, and the headings that name a function's arguments."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from lark import Token

from .asides import refuse_asides
from .dialects import CLOCK_WORDS, RULE, SCHEDULE, Dialect
from .errors import FormulaError
from .functions import function_named
from .groups import Group, Item, ends_a_value, extent, flattened, item_at, matches, touching
from .lexer import token_at
from .spelling import spelled_out


@dataclass
class Statement:
    items: list[Item]
    arguments: list[Token] | None = None
    """The names in its heading, if it has one, as in `J(w, b) =`."""

    @property
    def target(self) -> str:
        assigns = matches(item_at(self.items, 1), "ASSIGN") and self.items[0].type == "NAME"
        return spelled_out(self.items[0].value) if assigns else ""


def _names_in(items: Sequence[Item]) -> list[Token] | None:
    """The names of a list such as `w, b`, or None if it is anything else."""
    items = [item for item in items if item.type != "GAP"]
    names = [item for item in items[::2] if isinstance(item, Token) and item.type == "NAME"]
    listed = all(item.type in ("COMMA", "SEMICOLON") for item in items[1::2])
    return names if listed and 2 * len(names) == len(items) + 1 else None


def _bracketed_names(item: Item | None) -> list[Token] | None:
    return _names_in(item.items) if isinstance(item, Group) and item.value == "(" else None


def _with_arrow(line: list[Item], dialect: Dialect, parameters: Container[str]) -> list[Item]:
    """R's `<-` after the name or heading that begins a statement."""
    name = spelled_out(line[0].value) if line[0].type == "NAME" else ""
    at = 2 if _bracketed_names(item_at(line, 1)) and not function_named(name) else 1
    arrow = line[at : at + 2]
    if not name or arrow != ["<", "-"] or not touching(*arrow):
        return line
    if name in parameters or (name in dialect.given and name not in ("w", "g", "lr")):
        raise FormulaError(
            f"'{name}' has a value already, so this could be a comparison. "
            "To assign, write =. To compare, write < - with a space.",
            extent(*arrow),
        )
    return [*line[:at], token_at("ASSIGN", "=", extent(*arrow)), *line[at + 2 :]]


def _headed(items: list[Item]) -> Statement:
    """Takes off a heading, in the notation of maths, Python or Octave."""
    first, second, third, fourth = (item_at(items, at) for at in range(4))
    names = _bracketed_names(second)
    if names and first and first.type == "NAME" and matches(third, "ASSIGN", "=", ":="):
        if not function_named(first.value):
            return Statement([first, *items[2:]], names)
    elif matches(first, "NAME", "def") and fourth == ":" and (names := _bracketed_names(third)):
        return Statement(items[4:], names)
    start = 2 if Statement(items).target else 0
    body = items[start:]
    if body[:1] == ["@"] and (names := _bracketed_names(item_at(body, 1))):
        return Statement(items[:start] + body[2:], names)
    if body[:1] == ["lambda"] and ":" in body:
        colon = [item.value for item in body].index(":")
        if names := _names_in(body[1:colon]):
            return Statement(items[:start] + body[colon + 1 :], names)
    # Unpacking, as in `a, b = w`.
    if len(items) == 5 and items[3] == "=" and items[4].type == "NAME":
        return Statement([], names) if (names := _names_in(items[:3])) else Statement(items)
    return Statement(items)


def _between_commas(items: Sequence[Item]) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.type == "COMMA":
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def _one_by_one(statement: Statement) -> list[Statement]:
    """`a, b = w[0], w[1]` as an assignment for each name, where their order cannot matter."""
    items = statement.items
    sign = next((at for at, item in enumerate(items) if item == "="), 0)
    names, values = _names_in(items[:sign]) or [], _between_commas(items[sign + 1 :])
    if len(names) < 2 or len(names) != len(values):
        return [statement]
    used = {spelled_out(token.value) for token in flattened(items[sign:])}
    if any(spelled_out(name.value) in used for name in names):
        raise FormulaError("Assign these one at a time, each on its own line.", extent(*names))
    return [Statement([n, items[sign], *value]) for n, value in zip(names, values, strict=True)]


def _lines(items: Sequence[Item]) -> list[tuple[list[Item], bool]]:
    """Each line, and whether it may belong to the one before. Unfinished lines are joined."""
    lines: list[tuple[list[Item], bool]] = [([], False)]
    for item in items:
        line = lines[-1][0]
        if item.type == "SEMICOLON":
            lines.append(([], False))
        elif item.type == "NEWLINE":
            last = next((each for each in reversed(line) if each.type != "GAP"), None)
            if ends_a_value(last) or last == ":":
                lines.append(([], True))
        elif line or item.type != "GAP":
            line.append(item)
    return [(line, follows) for line, follows in lines if line]


def _shown(text: str, items: Sequence[Item]) -> str:
    words = " ".join(text[slice(*extent(*items))].split())
    return words if len(words) <= 40 else f"{words[:20]}…{words[-19:]}"


def _is_the_result(line: list[Item], before: list[Statement], dialect: Dialect, text: str) -> bool:
    """Whether a closing line that begins with a sign is the result, not more of the line above."""
    above = before[-1]
    if dialect is RULE or not above.target or above.arguments:
        return False
    is_new = above.target not in (*dialect.given, *(each.target for each in before[:-1]))
    names = (spelled_out(token.value) for token in flattened(line) if token.type == "NAME")
    if is_new and above.target in names:
        return True
    if line[0] == "+":
        return False
    first, second = _shown(text, above.items), _shown(text, line)
    raise FormulaError(
        f"This line can be read in two ways. To continue the line above, write "
        f"{first} {second} on one line. To make it the {'rate' if dialect is SCHEDULE else 'loss'}"
        f", write {first}; {second}",
        extent(*line),
    )


def _check_heading(statement: Statement, dialect: Dialect, items: list[Item]) -> None:
    if statement.arguments is None or dialect.finds_weights:
        return
    # Python's schedulers take a function that gives a factor, so only maths' heading is safe.
    clocks = {*dialect.given, *CLOCK_WORDS}
    is_maths = [item.type for item in items[:2]] == ["NAME", "GROUP"]
    if dialect is SCHEDULE and is_maths and clocks.issuperset(statement.arguments):
        return
    cure = {
        "schedule": "Write the rate itself, in lr, e and t, as in lr*0.95^e.",
        "rule": "Assign plain names, as in w = w - lr*g: each keeps its value between steps.",
    }.get(dialect.kind, "Remove it.")
    raise FormulaError(f"A heading cannot stand here. {cure}", extent(*statement.arguments))


def split(
    items: Sequence[Item], dialect: Dialect, parameters: Container[str], text: str
) -> list[Statement]:
    """A heading on a line of its own is a statement with no items."""
    lines = _lines(items)
    continues = [follows and line[0].type in ("SIGN", "TIMES", "POW") for line, follows in lines]
    statements: list[Statement] = []
    for at, (line, _) in enumerate(lines):
        if continues[at] and statements and statements[-1].items:
            closing = line[0].type == "SIGN" and all(continues[at:])
            if not (closing and _is_the_result(line, statements, dialect, text)):
                statements[-1].items += line
                continue
        statement = _headed(_with_arrow(line, dialect, parameters))
        _check_heading(statement, dialect, line)
        returns = statement.items[:1] == ["return"] and "return" not in parameters
        if returns and not any(each.target == "return" for each in (*statements, statement)):
            del statement.items[0]
        statements += _one_by_one(statement)
    for statement in statements:
        refuse_asides(statement.items, parameters, text)
    return statements
