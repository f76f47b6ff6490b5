"""Names for the array types that the whole project shares."""

import pickle
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Indices: TypeAlias = NDArray[np.int32]
Mask: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[np.void]
if TYPE_CHECKING:
    Sparse: TypeAlias = csr_array[np.float64, tuple[int, int]]
else:
    Sparse = csr_array

_Value = TypeVar("_Value")
_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """A view that cannot be written through, and that follows changes to `array`."""
    view = array.view()
    view.flags.writeable = False
    return view


def frozen_csr(values: Floats, indices: NDArray[Any], indptr: NDArray[Any]) -> Sparse:
    """A square, read-only CSR array with 32-bit indices: the one form that kernels compile for.

    The indices of each row must be sorted and distinct.
    """
    size = len(indptr) - 1
    matrix: Sparse = csr_array((size, size), dtype=np.float64)
    matrix.data = read_only(np.ascontiguousarray(values, np.float64))
    matrix.indices = read_only(np.ascontiguousarray(indices, np.int32))
    matrix.indptr = read_only(np.ascontiguousarray(indptr, np.int32))
    matrix.has_canonical_format = True
    return matrix


def row_of_entries(matrix: Sparse) -> Indices:
    """The row of each stored entry, to pair with `matrix.indices`."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def private_copy(value: _Value) -> _Value:
    """A copy that shares nothing with `value`, in which read-only arrays stay so."""
    return cast(_Value, pickle.loads(pickle.dumps(value, protocol=5)))
