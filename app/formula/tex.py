"""A formula as LaTeX. It is made from the MathML, so that both show the same reading."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, fromstring

from .formula import Formula
from .mathml import to_mathml
from .spelling import GREEK

_SIGNS = {
    "−": "-",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "←": r"\leftarrow",
    "⋅": r"\cdot",
    "‖": r"\Vert",
    "|": r"\vert",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
}
# LaTeX has no command for a Greek letter that looks Latin.
_LETTERS = {letter: f"\\{name}" for name, letter in GREEK.items() if letter not in "οΑΒΕΖΗΙΚΜΝΟΡΤΧ"}
_LETTERS["ε"] = r"\varepsilon"
_SHAPES = {
    "msub": "{{{0}}}_{{{1}}}",
    "msup": "{{{0}}}^{{{1}}}",
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "msqrt": r"\sqrt{{{0}}}",
    "mover": r"\hat{{{0}}}",
    "mtr": "{0} & {1}",
}


def _leaf(tag: str, text: str) -> str:
    if tag == "mo":
        return _SIGNS.get(text, text)
    if tag == "mn":
        number = text.replace("−", "-").lower()
        return re.sub(r"(.*)e\+?(-?)0*(\d+)", r"{\1 \\times 10^{\2\3}}", number)
    if tag == "mtext":
        return rf"\text{{{text.strip()} }}"
    word = text.replace("_", r"\_")
    return _LETTERS.get(text) or (word if len(text) == 1 else rf"\mathrm{{{word}}}")


def _print(element: Element) -> str:
    if not len(element):
        return _leaf(element.tag, element.text or "")
    parts = [_print(child) for child in element]
    if element.tag in _SHAPES:
        return _SHAPES[element.tag].format(*parts)
    if element.tag == "mtable":
        return r" \\ ".join(parts)
    if parts[0] == "{":
        return rf"\begin{{cases}} {parts[1]} \end{{cases}}"
    if element[0].get("stretchy"):
        return " ".join([rf"\left{parts[0]}", *parts[1:-1], rf"\right{parts[-1]}"])
    return " ".join(filter(None, parts))


def to_latex(formula: Formula, switches: Mapping[str, bool] | None = None) -> list[str]:
    """One for each line."""
    return [_print(fromstring(line)) for line in to_mathml(formula, switches)]
