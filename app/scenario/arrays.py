"""NumPy arrays that describe themselves in the API's schema, so results need no second model."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema


def _shown_as(kind: object) -> GetPydanticSchema:
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(kind))


Numbers = Annotated[NDArray[np.float64], _shown_as(list[float])]
Series = Annotated[NDArray[np.float64], _shown_as(list[float | None])]
"""Whatever is not finite becomes null in JSON."""
Grid = Annotated[NDArray[np.float64], _shown_as(list[list[float | None]])]
Counts = Annotated[NDArray[np.int64], _shown_as(list[int])]
