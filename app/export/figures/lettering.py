"""Text that has to fit a width."""

from bisect import bisect_right

from .sheet import Sheet, one_line

_MOST_LETTERS = 400


def _fitting(sheet: Sheet, text: str, width: float, scale: float, bold: bool) -> int:
    """How many of its letters fit."""
    if len(text) < _MOST_LETTERS and sheet.width_of(text, scale, bold) <= width:
        return len(text)
    counts = range(1, min(len(text), _MOST_LETTERS))
    return max(1, bisect_right(counts, width, key=lambda n: sheet.width_of(text[:n], scale, bold)))


def wrapped(
    sheet: Sheet, text: str, width: float, scale: float = 1, bold: bool = False, most: int = 4
) -> list[str]:
    """At `most` lines, the last of which may end in an ellipsis."""
    lines, text = list[str](), one_line(text)
    while text:
        count = _fitting(sheet, text, width, scale, bold)
        if count < len(text) and len(lines) == most - 1:
            return [*lines, f"{text[: max(count - 2, 1)]}…"]
        if count < len(text):
            # After a comma, so that a name stays with its value.
            comma, space = (text.rfind(gap, 0, count + 1) for gap in (", ", " "))
            count = comma + 1 if comma > count / 2 else space if space > 0 else count
        lines.append(text[:count])
        text = text[count:].lstrip()
    return lines


def shortened(sheet: Sheet, text: str, width: float, scale: float = 1, bold: bool = False) -> str:
    return "".join(wrapped(sheet, text, width, scale, bold, most=1))
