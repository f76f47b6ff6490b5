"""Arrays that a kernel is given again and again, handed over to Numba just once."""

from typing import Generic, TypeVar

from numba.core import types
from numba.experimental import structref

_Value = TypeVar("_Value")


@structref.register
class _HeldType(types.StructRef):
    pass


class Held(structref.StructRefProxy, Generic[_Value]):
    """However many arrays it has, it costs a call as little as two do.

    Make one with `Held(value)` in a kernel beside the value's classes, so that the stored kernel
    is renewed with them.
    """

    value: _Value
    """Only kernels can read it."""


structref.define_proxy(Held, _HeldType, ["value"])
