"""A recording's arrays, each kept once and laid out to compress, for js/replay/recording.js."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.instructions import Floats
from ..encoding import to_json

_MIDDLE = 128
"""Added to differences, so that small ones of either sign have the same high byte."""


def unpacked(reply: bytes) -> tuple[dict[str, Any], bytes]:
    """The head and the arrays of a reply that was packed for the page."""
    end = 4 + int.from_bytes(reply[:4], "little")
    return json.loads(reply[4:end]), reply[end:]


class Store:
    """Each method gives the number under which the replay finds the array."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def add(self, array: NDArray[Any]) -> int:
        # All first bytes, then all second bytes: neighbours differ in few of them.
        planes = array.ravel().view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
        return self._numbers.setdefault(planes, len(self._numbers))

    def floats(self, values: Floats, exact: NDArray[np.bool_] | bool = False) -> int:
        """To six digits, but for the two ends and wherever `exact` holds."""
        whole = np.ascontiguousarray(values, "<f8")
        short = ((whole.view("<u8") + 2**31) >> 32 << 32).view("<f8")
        kept = np.where(exact | ~np.isfinite(short) | ~np.isfinite(whole), whole, short)
        kept[:1], kept[-1:] = whole[:1], whole[-1:]
        return self.add(kept)

    def levels(self, levels: NDArray[np.uint16]) -> int:
        """A smooth grid, as differences of differences."""
        steps = levels.astype(np.int64)
        for axis in (0, 1, 1):
            steps = np.diff(steps, axis=axis, prepend=0)
        return self.add((steps + _MIDDLE).astype("<u2"))

    def packed(self, head: dict[str, Any]) -> bytes:
        """The length of a JSON head in four bytes, the head, and the arrays."""
        text = to_json(head | {"lengths": [len(planes) for planes in self._numbers]})
        return b"".join([len(text).to_bytes(4, "little"), text, *self._numbers])
