"""The ways in which one name is spelled: Greek letters, subscripts and indices."""

import re

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
_SMALL = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK = _SMALL | {name.title(): letter.upper() for name, letter in _SMALL.items()}
_SPELLED = {letter: name for name, letter in GREEK.items()}
_NUMBERED = re.compile(r"([A-Za-z_]*?[A-Za-z])(?:_?([0-9]+)|\[([0-9]+)\])")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def spelled_out(name: str) -> str:
    """`β1` as `beta1`."""
    return _SPELLED.get(name[0], name[0]) + name[1:]


def numbered(name: str) -> tuple[str, int] | None:
    """The stem and the number of `x1`, `x_1` or `x[1]`."""
    match = _NUMBERED.fullmatch(name)
    return (match[1], int(match[2] or match[3])) if match else None


def typeset(name: str) -> str:
    """`theta_0` as `θ₀`."""
    stem, number = numbered(name) or (name, "")
    return GREEK.get(stem, stem) + str(number).translate(_LOWERED)
