"""The page's templates, scripts and styles, which the server sends and a replay carries."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..pictures import style


def folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.submodule_search_locations
    return Path(next(iter(spec.submodule_search_locations)))


STATIC = folder_of("descent_lab.static")
PLOTLY = folder_of("plotly") / "package_data" / "plotly.min.js"
TEMPLATES = Environment(
    loader=FileSystemLoader(folder_of("descent_lab.templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def page_style() -> dict[str, Any]:
    """The constants of `pictures.style`, as the scripts read them."""
    return {name.lower(): value for name, value in vars(style).items() if name.isupper()}
