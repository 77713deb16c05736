"""Fitting a panel's text into the room that it has."""

from .sheet import Sheet


class Ruler:
    """Measures in ems, and each text only once."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._letters: dict[tuple[str, bool], float] = {}

    def width(self, text: str, bold: bool = False) -> float:
        """Letter by letter, since a table tries many sizes and breaks before it settles on one."""
        for letter in set(text):
            if (letter, bold) not in self._letters:
                # Large, so that hinting is of no account; between bars, so that a space counts.
                wide, bare = (self._sheet.width_of(each, 8, bold) for each in (f"|{letter}|", "||"))
                self._letters[letter, bold] = max(wide - bare, 0) / 8 / self._sheet.em
        return 1.02 * sum(self._letters[letter, bold] for letter in text)

    def shortened(self, text: str, room: float, bold: bool = False) -> str:
        """Without its middle, since labels that begin alike differ at their ends."""
        text = short = " ".join(text.split())
        kept = len(text)
        while kept > 0 and self.width(short, bold) > room + 1e-6:
            kept -= 1
            short = f"{text[: kept - kept // 3].rstrip()}…{text[len(text) - kept // 3 :].lstrip()}"
        return short

    def wrapped(self, text: str, room: float, most: int, bold: bool = False) -> list[str]:
        lines: list[str] = []
        for word in filter(None, text.replace("\n", " ").split(" ")):
            is_last = len(lines) == most
            if lines and (is_last or self.width(f"{lines[-1]} {word}", bold) <= room + 1e-6):
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return [self.shortened(line, room, bold) for line in lines]
