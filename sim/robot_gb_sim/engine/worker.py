"""A thread for a controller's work, so that nothing has to wait while the controller thinks."""

import ctypes
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_PARTING_SECONDS = 5.0


class Worker:
    """Like a `ThreadPoolExecutor` of one thread, but a job that never ends holds nothing up."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._latest: Future[Any] | None = None
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], _Result]) -> Future[_Result]:
        self._latest = Future()
        self._jobs.put((job, self._latest))
        return self._latest

    def close(self) -> None:
        """Break off any job, as Ctrl-C would. One that is deep in a library may be left behind."""
        if self._latest and not self._latest.done():
            thread = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(SystemExit))
        self._jobs.put(None)
        # A C++ library that returns just as Python exits aborts the process, so give it time.
        self._thread.join(_PARTING_SECONDS)

    def _work(self) -> None:
        for job, future in iter(self._jobs.get, None):
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
