"""The settings under which the engine's functions are compiled.

`fastmath` stays off: it would remove the checks for NaN and infinity.
"""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])
_PLAIN: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_ENGINE_DIGEST = zlib.crc32(
    b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
)


def entry(function: F) -> F:
    """Called from Python: cached on disk, and run without the GIL."""
    # Numba's cache notices changes to one file only, so the name covers the whole engine, and
    # the name that the package was imported under.
    function.__qualname__ += f"_{zlib.crc32(__name__.encode(), _ENGINE_DIGEST):08x}"
    return cast(F, numba.njit(cache=True, nogil=True, **_PLAIN)(function))


def helper(function: F) -> F:
    """Called from compiled code alone. It may not allocate, so it counts no references."""
    return cast(F, numba.njit(no_cpython_wrapper=True, _nrt=False, **_PLAIN)(function))


def inline(function: F) -> F:
    options = {"no_cpython_wrapper": True, "_nrt": False, "forceinline": True, **_PLAIN}
    return cast(F, numba.njit(**options)(function))


class _FirstCompile(event.Listener):
    """Explains the one long wait that a user meets."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith(__package__):
            self.announced = True
            logging.getLogger("descent_lab").warning(
                "Compiling the kernel for this processor. It is done once, in under a minute."
            )

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _FirstCompile())
