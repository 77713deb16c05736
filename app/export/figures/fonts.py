"""Which fonts hold a text's letters. All come as packages, so no system font is needed."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from threading import Lock

from matplotlib import get_data_path
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ft2font import FT2Font

_USUAL = "DejaVu Sans"
_JOINED = "Noto Sans Arabic"
"""Its letters join only within one font, so where it is needed it takes them all."""
_MATPLOTLIBS = Path(get_data_path(), "fonts", "ttf")
_LAST_RESORT = _MATPLOTLIBS / "LastResortHE-Regular.ttf"
"""A sign for each script. Matplotlib warns when it falls back on this unasked."""
_LOCK = Lock()


@cache
def _others() -> list[Path]:
    scripts = Path(str(files("manimgx_fonts"))).glob("Noto*.ttf")
    chinese_japanese_korean = files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf"
    upright = sorted(path for path in scripts if "Italic" not in path.name)
    return [*upright, Path(str(chinese_japanese_korean))]


@cache
def _letters(path: Path) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(str(path)).get_charmap()))


@cache
def _registered(path: Path) -> str:
    """The font's family. Its one weight also stands for bold, and precedes a system's copy."""
    name = FT2Font(str(path)).family_name
    fontManager.ttflist[:0] = [
        FontEntry(str(path), name=name, weight=weight, size="scalable") for weight in (400, 700)
    ]
    return name


def families_for(text: str, bold: bool = False) -> list[str]:
    families = [_USUAL]
    if text.isascii() and text.isprintable():
        return families
    with _LOCK:
        missing = set(text) - _letters(_MATPLOTLIBS / f"DejaVuSans{'-Bold' * bold}.ttf") - {"\n"}
        while missing:
            # Scripts share some signs, which should come from the font of the words beside them.
            path = max(_others(), key=lambda each: len(missing & _letters(each)))
            if not missing & _letters(path):
                return [*families, _registered(_LAST_RESORT)]
            missing -= _letters(path)
            name = _registered(path)
            families.insert(0 if name == _JOINED else len(families), name)
    return families
