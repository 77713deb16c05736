"""The page's modules as one script, and its style sheets as one sheet.

A file that is opened from a disk cannot import modules, so each becomes a function that returns its
exports. This reads only the forms of `import` and `export` that the page uses.
"""

import posixpath
import re
from functools import cache

from ...catalog.surfaces import SURFACES
from ..encoding import to_json
from ..sources import STATIC, page_style

_ENTRY = "js/pages/replay.js"
_SHEETS = ("base", "controls", "playground", "stage", "dock", "replay")
_IMPORT = re.compile(r'^import (?:(\{[^}]*\}|\w+) from )?"(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(
    r"^export (?=(?:const|class|(?:async )?function) (\w+|\{[^}]*\}))", re.MULTILINE
)
# Comments that have their lines to themselves, and indents.
_ASIDES = re.compile(r"^ *(?://.*\n|/\*(?:(?!\*/)[\s\S])*\*/\n)|^ +", re.MULTILINE)


def _read(name: str) -> str:
    return _ASIDES.sub("", (STATIC / name).read_text("utf-8"))


def _add(name: str, done: dict[str, str]) -> None:
    """Adds a module after all that it imports."""

    def imported(match: re.Match[str]) -> str:
        other = posixpath.normpath(posixpath.join(name, "..", match[2]))
        if other not in done:
            _add(other, done)
        names = (match[1] or "{}").replace(" as ", ": ")
        return f'const {names} = modules["{other}"];'

    # A replay has no address of its own, and asks for nothing.
    text = _IMPORT.sub(imported, _read(name)).replace("import.meta.url", '"file:///"')
    exports = ", ".join(each.strip("{ }") for each in _EXPORT.findall(text))
    done[name] = f"(() => {{\n{_EXPORT.sub('', text)}return {{{exports}}};\n}})()"


@cache
def script() -> str:
    surfaces = [
        {"name": name, "columns": entry.dataset.columns if entry.dataset else ()}
        for name, entry in SURFACES.items()
    ]
    boot = {"catalog": {"surfaces": surfaces}, "style": page_style()}
    done = {"boot.js": to_json(boot).decode()}
    _add(_ENTRY, done)
    lines = "".join(f'modules["{name}"] = {value};\n' for name, value in done.items())
    return f'(() => {{\n"use strict";\nconst modules = {{}};\n{lines}}})();'


@cache
def styles() -> str:
    return "".join(_read(f"css/{name}.css") for name in _SHEETS)
