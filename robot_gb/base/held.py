"""Arrays that a kernel is given again and again, handed over to Numba just once."""

from typing import Generic, TypeVar

from numba.core import types
from numba.experimental import structref

from robot_gb.base.jit import kernel

_Value = TypeVar("_Value")


@structref.register
class _HeldType(types.StructRef):
    pass


class Held(structref.StructRefProxy, Generic[_Value]):
    """Each array costs a call as much as a short leg does, and this as much as one array."""

    value: _Value
    """Only kernels can read it."""


structref.define_proxy(Held, _HeldType, ["value"])


@kernel
def hold(value: _Value) -> Held[_Value]:
    return Held(value)  # type: ignore[no-untyped-call]
