"""The page's MathML as one line of plain text, with the brackets that this needs."""

import re
from xml.etree.ElementTree import Element, fromstring

from ..formula.mathml import Terms

_RAISED = str.maketrans("0123456789−t", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵗ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SPACED = set("+−=←<>≤≥≠")


def _whole(text: str) -> str:
    """In brackets, unless it is a name, a plain number, or in brackets already."""
    depths = [text[:end].count("(") - text[:end].count(")") for end in range(1, len(text))]
    is_bracketed = text.startswith("(") and all(depths)
    return text if is_bracketed or re.fullmatch(r"[\w.\u0302]+", text) else f"({text})"


def _text(node: Element) -> str:
    parts = [_text(each) for each in node]
    match node.tag.rpartition("}")[2], parts:
        case "mfrac", [top, bottom]:
            return f"{_whole(top)}/{_whole(bottom)}"
        case "msup", [base, power]:
            is_short = re.fullmatch(r"−?[\dt]+", power)
            return _whole(base) + (power.translate(_RAISED) if is_short else f"^{_whole(power)}")
        case "msub", [base, index]:
            return base + (index.translate(_LOWERED) if index.isdigit() else f"_{index}")
        case "mover", [base, _]:
            return f"{base}\u0302"
        case "msqrt", _:
            return f"√{_whole(''.join(parts))}"
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return " ".join(parts)
        case "mo", _ if node.text in _SPACED:
            return f" {node.text} "
    return (node.text or "") + "".join(parts)


def plain(terms: Terms) -> str:
    text = "".join(_text(fromstring(factor)) for term in terms for factor in term)
    text = " ".join(re.sub("[\u2061-\u2064]", "", text).split())
    # A sign is not spaced as a subtraction is.
    return re.sub(r"(^|\(|[=←] ) ?− ", r"\1−", text)
