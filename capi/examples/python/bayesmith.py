"""libbayesmith from Python, with ctypes and NumPy alone.

    library = Library()
    values = library.values(y=[1.2, 0.7])
    graph = library.make("graph_create", "m ~ normal(0, 3); observe y ~ normal(m, 1)", values)

Arguments are passed as they come, after the context: text as UTF-8, a float as a double, an int as a 64-bit integer
(which the calling conventions also accept for a 32-bit code), and an array as a pointer to its numbers.
"""

import ctypes
import math
import os
import weakref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

ROW_MAJOR = 0
NATURAL_SPACE, UNCONSTRAINED_SPACE = 0, 1
ALL_CHAINS = -1
MAX_RANK = 8


class Refusal(Exception):
    def __init__(self, status: int, message: str, reason: str, node: str):
        super().__init__(message)
        self.status, self.reason, self.node = status, reason, node


class Handle:
    """Destroys its C handle when it is collected."""

    def __init__(self, pointer: ctypes.c_void_p, destroy: Any):
        self._as_parameter_ = pointer
        weakref.finalize(self, destroy, pointer)


class Library:
    """One context. The library is found at `path`, at $BAYESMITH_LIBRARY, or where the system keeps it."""

    def __init__(self, path: str | None = None):
        self.dll = ctypes.CDLL(path or os.environ.get("BAYESMITH_LIBRARY", "libbayesmith.so.0"))
        for name in ("message", "reason", "node"):
            getattr(self.dll, f"bsm_context_{name}").restype = ctypes.c_char_p
        pointer = ctypes.c_void_p()
        if self.dll.bsm_context_create(ctypes.byref(pointer)):
            raise MemoryError
        self.context = Handle(pointer, self.dll.bsm_context_destroy)

    @staticmethod
    def argument(value: object) -> object:
        if isinstance(value, str):
            return value.encode()
        if isinstance(value, float):
            return ctypes.c_double(value)
        if isinstance(value, int):
            return ctypes.c_int64(value)
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        return value

    def call(self, name: str, *arguments: object) -> None:
        status = getattr(self.dll, f"bsm_{name}")(self.context, *map(self.argument, arguments))
        if status:
            parts = (getattr(self.dll, f"bsm_context_{part}")(self.context) for part in ("message", "reason", "node"))
            raise Refusal(status, *(part.decode(errors="replace") for part in parts))

    def make(self, name: str, *arguments: object, kind: str = "graph") -> Handle:
        """For a call whose last argument receives a bsm_<kind>."""
        pointer = ctypes.c_void_p()
        self.call(name, *arguments, ctypes.byref(pointer))
        return Handle(pointer, getattr(self.dll, f"bsm_{kind}_destroy"))

    def number(self, name: str, *arguments: object, kind: Any = ctypes.c_double) -> Any:
        result = kind()
        self.call(name, *arguments, ctypes.byref(result))
        return result.value

    def text(self, name: str, *arguments: object) -> str:
        buffer = ctypes.create_string_buffer(self.number(name, *arguments, None, 0, kind=ctypes.c_int64) + 1)
        self.call(name, *arguments, buffer, len(buffer), None)
        return buffer.value.decode()

    def shape(self, name: str, *arguments: object) -> tuple[int, ...]:
        sizes = np.zeros(MAX_RANK, np.int64)
        return tuple(sizes[: self.number(name, *arguments, sizes, MAX_RANK, kind=ctypes.c_int32)].tolist())

    def values(self, **arrays: ArrayLike) -> Handle:
        values = self.make("values_create", kind="values")
        for name, given in arrays.items():
            array = np.asarray(given, np.float64, order="C")
            self.call("values_set", values, name, array, array.ndim, np.array(array.shape, np.int64), ROW_MAJOR)
        return values

    def arrays(self, values: Handle) -> dict[str, NDArray[np.float64]]:
        names = filter(None, self.text("values_names", values).split(", "))
        arrays = {name: np.empty(self.shape("values_shape", values, name)) for name in names}
        for name, array in arrays.items():
            self.call("values_get", values, name, array, array.size, ROW_MAJOR)
        return arrays

    def draws(self, posterior: Handle, name: str) -> NDArray[np.float64]:
        """As [chain, draw, ...], for a run that was not cancelled."""
        chains = self.number("posterior_chains", posterior, kind=ctypes.c_int64)
        count = self.number("posterior_draw_count", posterior, 0, kind=ctypes.c_int64)
        shape = (chains, count, *self.shape("posterior_shape", posterior, name))
        out = np.empty(shape)
        self.call("posterior_draws", posterior, name, ALL_CHAINS, out, math.prod(shape), ROW_MAJOR)
        return out
