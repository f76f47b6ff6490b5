"""Numba, set up one way for the whole project."""

import logging
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import thread_time
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted

_Function = TypeVar("_Function", bound=Callable[..., Any])
_machine_code: dict[object, object] = {}


def kernel(function: _Function) -> _Function:
    """Compile on first call, and keep the code on disk for later runs."""
    return _compiled(function, cache=True)


def long_kernel(function: _Function) -> _Function:
    """A kernel that lets other threads, such as the one that writes the run, work meanwhile."""
    return _compiled(function, cache=True, nogil=True)


def subkernel(function: _Function) -> _Function:
    """A function that only kernels call. It compiles sooner, having no Python wrapper.

    The compiler writes it out in its caller, which spares counting references to its arrays.
    """
    return _compiled(function, no_cpython_wrapper=True, forceinline=True)


def inlined(function: _Function) -> _Function:
    """A subkernel that is written out before its types are known, and so may take subkernels."""
    return _compiled(function, no_cpython_wrapper=True, inline="always")


def _compiled(function: _Function, **options: Any) -> _Function:
    if options.get("cache"):
        # Numba's cache watches only a kernel's own file, and fails on a stored signature whose
        # class has moved. Its files go by this name, so an upgrade starts new ones.
        function.__qualname__ += f"_{_last_edit(function.__module__):x}"
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(**options)(function))


@cache
def _last_edit(name: str) -> int:
    """Of a module, and of those from which it takes kernels or their named groups."""
    module = sys.modules[name]
    sources = {
        value.__module__
        for value in vars(module).values()
        if is_jitted(value) or (isinstance(value, type) and hasattr(value, "_fields"))
    }
    own = int(Path(str(module.__file__)).stat().st_mtime)
    return max([own, *map(_last_edit, sources - {name})])


def unchecked(function: _Function, *example: object, variant: object = None) -> _Function:
    """A kernel's machine code for arguments typed like `example`, for calls made every round.

    It skips Numba's dispatch, which costs more than a short leg does, so the caller must keep to
    those types, and give the same ones for a kernel and `variant` every time.
    """
    if (key := (function, variant)) not in _machine_code:
        signature = tuple(numba.typeof(argument) for argument in example)
        _machine_code[key] = cast(Any, function).compile(signature)
    return cast(_Function, _machine_code[key])


class _CompileNotice(event.Listener):
    """Explains the pause before a first run."""

    said = False

    def on_start(self, event: event.Event) -> None:
        module = event.data["dispatcher"].py_func.__module__ or ""  # None if made by `exec`
        if not self.said and module.startswith("robot_gb"):
            self.said = True
            logging.getLogger("robot_gb").info("Compiling for this machine; later runs reuse it.")

    def on_end(self, event: event.Event) -> None:
        pass


class _CompileClock(event.Listener, threading.local):
    """Numba holds one lock while it compiles a kernel or loads it from disk."""

    depth, seconds = 0, 0.0

    def on_start(self, event: event.Event) -> None:
        self.seconds -= thread_time() * (not self.depth)
        self.depth += 1

    def on_end(self, event: event.Event) -> None:
        self.depth -= 1
        self.seconds += thread_time() * (not self.depth)


_compiling = _CompileClock()
event.register("numba:compile", _CompileNotice())
event.register("numba:compiler_lock", _compiling)


def working_time() -> float:
    """This thread's processor seconds, less those in which kernels were compiled or loaded."""
    return thread_time() - _compiling.seconds
