"""The palette can be read, and told apart, in both themes and with any kind of colour vision."""

from itertools import combinations

import numpy as np
import pytest
from descent_lab.pictures.style import COLORS, GROUND, MARKERS
from descent_lab.scenario import limits
from PIL import ImageColor

PAGE_AND_PAPER = {"light": ["#fbf8f3", "#ffffff"], "dark": ["#171412", "#211d1a"]}
# Machado, Oliveira and Fernandes (2009), at full severity. They act on linear RGB.
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.011820, 0.042940, 0.968881],
    ],
    "tritanopia": [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.303900],
    ],
}
# Ottosson's Oklab, in which black is 1 from white and about 0.02 can just be seen.
TO_CONES = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
]
TO_OKLAB = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
]
themes = pytest.mark.parametrize("theme", COLORS)
visions = pytest.mark.parametrize("vision", VISIONS)


def linear(color):
    rgb = np.array(ImageColor.getrgb(color)) / 255
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def contrast(*pair):
    darker, lighter = sorted(linear(color) @ [0.2126, 0.7152, 0.0722] + 0.05 for color in pair)
    return lighter / darker


def seen(color, vision="typical"):
    return TO_OKLAB @ np.cbrt(TO_CONES @ np.clip(VISIONS[vision] @ linear(color), 0, 1))


def distance(one, other, vision):
    return np.linalg.norm(seen(one, vision) - seen(other, vision))


def test_the_measures_give_known_values():
    assert contrast("black", "white") == pytest.approx(21)
    assert seen("red") == pytest.approx([0.628, 0.225, 0.126], abs=1e-3)
    brick, olive = "#c04030", "#707820"
    assert distance(brick, olive, "deuteranopia") < 0.04 < 0.15 < distance(brick, olive, "typical")


@themes
def test_every_colour_reads_as_text_and_stands_out_on_the_ground(theme):
    for color in COLORS[theme]:
        assert min(contrast(color, behind) for behind in PAGE_AND_PAPER[theme]) >= 4.5, color
        assert min(contrast(color, behind) for behind in GROUND[theme]) >= 3, color


@themes
@visions
@pytest.mark.parametrize(("count", "floor"), [(4, 0.1), (8, 0.06), (limits.OPTIMIZERS, 0.035)])
def test_the_first_colours_are_the_furthest_apart(theme, vision, count, floor):
    for pair in combinations(COLORS[theme][:count], 2):
        assert distance(*pair, vision) >= floor, pair


@themes
@visions
def test_colours_that_are_close_have_different_markers(theme, vision):
    looks = set(zip(COLORS[theme], MARKERS, strict=True))
    assert len(looks) == limits.OPTIMIZERS
    for (one, marker), (other, other_marker) in combinations(looks, 2):
        assert marker != other_marker or distance(one, other, vision) >= 0.13, (one, other)


def test_a_colour_keeps_its_hue_in_the_other_theme():
    for pair in zip(COLORS["light"], COLORS["dark"], strict=True):
        light, dark = (complex(*seen(color)[1:]) for color in pair)
        is_grey = max(abs(light), abs(dark)) < 0.03
        assert is_grey or abs(np.angle(light / dark, deg=True)) < 15, pair
