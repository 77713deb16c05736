"""How a formula is refused."""

from collections.abc import Iterable
from difflib import get_close_matches

Span = tuple[int, int]


class FormulaError(ValueError):
    """A fault in a formula; `span` holds its start and end as character offsets."""

    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.message = message
        self.span = span


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    choices = list(known)
    if nearest := get_close_matches(name[:60].lower(), choices, n=1, cutoff=0.6):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to set."
