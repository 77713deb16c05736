"""Colours and marks, shared by the page and the exports."""

from typing import Literal

Theme = Literal["light", "dark"]

# Each hue for a light and for a dark page. They differ in lightness too, which is what a
# colour-blind reader has to go by, and the first four differ most.
_hues = {
    "blue": ("#1a3ab8", "#6c96ff"),
    "vermilion": ("#c34800", "#fd974e"),
    "teal": ("#00816b", "#5aeaca"),
    "plum": ("#8c0c58", "#e653a6"),
    "ochre": ("#6b4900", "#fecb3b"),
    "violet": ("#9d40e8", "#a480cc"),
    "ink": ("#211b11", "#f7f5f1"),
    "petrol": ("#0e4b54", "#22c3da"),
    "crimson": ("#d50b51", "#ffa1ad"),
    "moss": ("#597600", "#799f02"),
    "umber": ("#622b0d", "#bc7c5f"),
    "purple": ("#570066", "#e565ff"),
}
COLORS = {
    "light": [light for light, _ in _hues.values()],
    "dark": [dark for _, dark in _hues.values()],
}
# From the valley to the heights.
GROUND = {"light": ["#fffefb", "#faf1e0", "#efdcbb"], "dark": ["#14110f", "#2a231d", "#4a3d30"]}
# As in the page's style sheet.
INKS = {
    "light": {"text": "#26211c", "soft": "#6b6055", "grid": "#eee7dc", "paper": "#ffffff"}
    | {"contour": "#d2b68e", "good": "#1c6640", "good-wash": "#e2f1e2", "bad": "#b3261e"},
    "dark": {"text": "#f0eae2", "soft": "#b3a89b", "grid": "#2b2622", "paper": "#211d1a"}
    | {"contour": "#5d4e3e", "good": "#78d9a4", "good-wash": "#1b3526", "bad": "#ff9c93"},
}
# One for each colour. Colours that share a marker are far apart for every reader.
MARKERS = [
    "circle",
    "square",
    "diamond",
    "triangle-up",
    "triangle-down",
    "triangle-down",
    "triangle-up",
    "square",
    "circle",
    "triangle-up",
    "circle",
    "diamond",
]
# Lines are named where they run, so dashes are needed only among many.
DASHES: list[list[int]] = [[], [], [], [], [7, 3], [2, 3], [9, 3, 2, 3], [4, 4], [12, 4]]
LEVELS = 14
# Paul Tol's light scheme, which stays distinct with colour blindness.
BASINS = [
    (119, 170, 221),
    (238, 136, 102),
    (238, 221, 136),
    (68, 187, 153),
    (255, 170, 187),
    (153, 221, 255),
    (187, 204, 51),
]
# The box that holds a surface in 3-D, and where it is first seen from, in radians.
SCENE = {"side": 1.45, "height": 0.5, "turn": -0.35, "tilt": 0.56}
CRITICAL_POINTS = {"minimum": "star", "saddle": "x-thin", "maximum": "triangle-up-open"}


def color(index: int) -> str:
    return COLORS["light"][index]


def dashes(index: int) -> list[int]:
    return DASHES[index % len(DASHES)]
