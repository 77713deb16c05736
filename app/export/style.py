"""Colours and marks, shared by the page and the exports. The hues are Okabe and Ito's and Tol's."""

COLORS = {
    "light": [
        "#0067a8",
        "#c85200",
        "#00805d",
        "#a8327d",
        "#8a6d00",
        "#5b3fc4",
        "#1b1f27",
        "#00808f",
    ],
    "dark": [
        "#5cb8f5",
        "#ff9248",
        "#35d0a0",
        "#f28cc8",
        "#ecd24a",
        "#b09cff",
        "#f1f3f7",
        "#5fdbe6",
    ],
}
# From the valley to the heights.
GROUND = {"light": ["#ffffff", "#e4edf5", "#aec3d8"], "dark": ["#0c1118", "#1b2737", "#3a506b"]}
MARKERS = ["circle", "square", "diamond", "triangle-up", "triangle-down"]
DASHES: list[list[int]] = [[], [7, 3], [2, 3], [9, 3, 2, 3], [4, 4], [12, 4]]
LEVELS = 14
CRITICAL_POINTS = {"minimum": "star", "saddle": "x-thin", "maximum": "triangle-up-open"}


def color(index: int) -> str:
    return COLORS["light"][index % len(COLORS["light"])]
