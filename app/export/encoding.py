"""Results as JSON. NaN and infinity become null."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import BaseModel

from ..experiments.sweep import Sweep
from ..runs.verdict import OUTCOMES

_COUNTS = ("reached_at", "settled_at", "rested_at", "basin")
_OUTCOMES = np.array(OUTCOMES, dtype=object)
_CELLS_AT_ONCE = 16_384


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return orjson.Fragment(value.model_dump_json(exclude_none=True))
    if isinstance(value, np.ndarray):
        return value.tolist()
    raise TypeError(type(value))


def to_json(value: object) -> bytes:
    return orjson.dumps(value, _plain, orjson.OPT_SERIALIZE_NUMPY)


def _cells(field: str, block: NDArray[Any]) -> bytes:
    if field == "outcome":
        return to_json(_OUTCOMES[block].tolist())
    if field in _COUNTS:
        return to_json(np.nan_to_num(block, nan=-1).astype(np.int32)).replace(b"-1", b"null")
    return to_json(block)


def sweep_json(sweep: Sweep) -> Iterator[bytes]:
    """In pieces, so that a large map neither holds the interpreter for long nor exists twice."""
    axes = [axis.spec.model_dump() | {"values": axis.values} for axis in sweep.axes]
    yield to_json({"scenario": sweep.scenario, "axes": axes, "minima": sweep.minima})[:-1]
    for field, array in sweep.arrays.items():
        rows = max(1, _CELLS_AT_ONCE * len(array) // array.size)
        for begin in range(0, len(array), rows):
            opening = b"," if begin else f',"{field}":['.encode()
            yield opening + _cells(field, array[begin : begin + rows])[1:-1]
        yield b"]"
    yield b"}"
