"""What is asked of a file beyond its result: a view, and a replay's sliders."""

import base64
import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, ValidationInfo, ValidatorFunctionWrapHandler, field_validator

from ..pictures.view import View
from ..scenario.inputs import Input, ScenarioError, read_json

ViewSource = Mapping[str, Any] | View | str | None
"""A link's view, as a dict or as JSON, or the whole link."""
Sliders = Sequence[str] | None

# Punctuation from the sentence around a link often gets copied with it.
_LINK = re.compile(r"#v(\d+)\.([\w-]*)[.,;:!?)\]>\"']*$", re.ASCII)
_MOST_BYTES = 8 * 2**20


class Wishes(Input):
    view: View = Field(default_factory=View)
    """How the result is shown, as in a link. It never changes the result."""
    sliders: Annotated[list[Annotated[str, Field(max_length=200)]], Field(max_length=16)] = []
    """One or two settings that a race's `html` lets its reader move, such as `run2.lr`."""

    @field_validator("view", "sliders", mode="wrap")
    @classmethod
    def _null_is_the_default(
        cls, value: Any, read: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        return getattr(Wishes(), info.field_name or "") if value is None else read(value)


def _linked_view(address: str) -> Any:
    found = _LINK.search(address)
    if not found:
        raise ScenarioError(
            (), 'Give an object such as {"mode": "3d"}, or a whole link, with its part after #v1.'
        )
    if found[1] != "1":
        raise ScenarioError((), f"The link has format version {found[1]}; this release reads 1.")
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(base64.urlsafe_b64decode(f"{found[2]}=="), _MOST_BYTES)
    except (ValueError, zlib.error):
        content = b""
    stored = read_json(content) if inflater.eof else None
    if not isinstance(stored, dict):
        raise ScenarioError((), "The link was cut short or changed on the way. Copy it again.")
    return stored.get("view")


def wishes(view: ViewSource = None, sliders: Sliders = None) -> Wishes:
    if isinstance(view, str):
        text = view.strip()
        try:
            is_json = text.startswith("{")
            view = read_json(text.encode(errors="replace")) if is_json else _linked_view(text)
        except ScenarioError as error:
            raise ScenarioError(("view",), error.message) from None
    return Wishes.read(
        {"view": view, "sliders": [sliders] if isinstance(sliders, str) else sliders}
    )
