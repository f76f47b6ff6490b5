"""Numba, set up one way for the whole project."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first call, and keep the code on disk for later runs."""
    compiled = numba.njit(cache=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    return cast(_Function, compiled)


def subkernel(function: _Function) -> _Function:
    """A function that only kernels call. It compiles sooner, having no Python wrapper."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(error_model="numpy", **options)(function))


def unchecked(function: _Function, *example: object) -> _Function:
    """A kernel's machine code for arguments typed like `example`, for calls made every round.

    It skips Numba's dispatch, which costs more than a short leg does, so the caller must keep to
    those types.
    """
    signature = tuple(numba.typeof(argument) for argument in example)
    return cast(_Function, cast(Any, function).compile(signature))


class _CompileNotice(event.Listener):
    """Explains the pause before a first run."""

    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith("robot_gb"):
            self.said = True
            logging.getLogger("robot_gb").info("Compiling for this machine; later runs reuse it.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
