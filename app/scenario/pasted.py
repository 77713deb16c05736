"""A column of numbers as it arrives from a spreadsheet: read rightly, or refused with the cause."""

import re
import unicodedata

from .inputs import ScenarioError

_AT = ("text",)
_NUMBER = re.compile(
    r"([-+]?)[$€£]?([-+]?)(\d[\d.,' ]*|[.,]\d+)((?:[eE][-+]?\d+)?) ?(°[CF]?|[%$€£])?"
)
# For each decimal mark, the numbers that it can read.
_STYLES = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
_MISSING = re.compile(r"#.*|n/?a|nan|null|none|-?inf|-+|\?", re.I)


def _cells(text: str) -> list[tuple[int, str]]:
    """Each value's line number and text."""
    plain = unicodedata.normalize("NFKC", text).translate(
        {0x2212: "-", 0x2013: "-", 0x2019: "'", 0xFEFF: None}
    )
    rows = [
        (number, cells)
        for number, line in enumerate(plain.splitlines(), 1)
        if (
            cells := [
                cell
                for part in re.split(r"\t|;|, ", line)
                if (cell := part.rstrip(",").strip(" \"'"))
            ]
        )
    ]
    if len(rows) == 1:
        number, cells = rows[0]
        if len(cells) == 1 and not _readable(cells[0]):
            cells = re.split(r" +" if " " in cells[0] else ",", cells[0])
        return [(number, cell) for cell in cells]
    found: list[tuple[int, str]] = []
    for number, cells in rows:
        numeric = [cell for cell in cells if _NUMBER.fullmatch(cell)]
        # Lines of words above the first number are headings.
        if (
            not found
            and not numeric
            and not re.match(r"[-+.]?\d", cells[0])
            and not _MISSING.fullmatch(cells[-1])
        ):
            if _NUMBER.fullmatch(cells[-1].rpartition(" ")[2]):
                raise ScenarioError(
                    _AT,
                    f"Line {number} could be a heading or a value. "
                    "Leave only its number, or remove it.",
                )
            continue
        if len(numeric) > 1:
            raise ScenarioError(_AT, f"Line {number} has {len(numeric)} numbers. Paste one column.")
        if re.match(r"(total|sum|average|mean)\b", cells[0], re.I):
            raise ScenarioError(_AT, f"Line {number} is a summary of the others. Remove it.")
        found.append((number, (numeric or cells)[-1]))
    return found


def _readable(cell: str) -> bool:
    match = _NUMBER.fullmatch(cell)
    return bool(match and any(style.fullmatch(match[3].strip()) for style in _STYLES.values()))


def read_column(text: str) -> list[float]:
    parts = []
    for number, cell in _cells(text):
        match = _NUMBER.fullmatch(cell)
        if not match or not _readable(cell) or (match[1] and match[2]):
            raise ScenarioError(
                _AT, f"Line {number}: '{cell[:40]}' is not one number. Correct it or remove it."
            )
        parts.append((number, match[1] + match[2], match[3].strip(), match[4]))
    if not parts:
        raise ScenarioError(_AT, "There are no numbers here. Paste one on each line.")
    marks = list(_STYLES)
    for number, _, digits, _ in parts:
        marks = [mark for mark in marks if _STYLES[mark].fullmatch(digits)]
        if not marks:
            raise ScenarioError(
                _AT,
                f"Line {number}: '{digits}' uses another decimal mark than the lines above. "
                "Use one kind.",
            )
    if len(marks) > 1 and (unclear := next((part for part in parts if "," in part[2]), None)):
        raise ScenarioError(
            _AT,
            f"Line {unclear[0]}: the comma in '{unclear[2]}' could mark thousands or decimals. "
            "Remove it, or write a point.",
        )
    return [
        float(sign + re.sub(rf"[^\d{marks[0]}]", "", digits).replace(",", ".") + exponent)
        for _, sign, digits, exponent in parts
    ]
