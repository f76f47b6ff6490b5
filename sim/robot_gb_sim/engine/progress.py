"""A progress bar on stderr that looks at the work, so that the work never stops to report."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

_QUIET_SECONDS = 1.0  # a shorter job needs no bar, nor the time that importing one takes
_REFRESH_SECONDS = 0.1


@contextmanager
def progress_bar(label: str, total: int, done: Callable[[], int]) -> Iterator[None]:
    """It shows on a terminal only, and clears itself."""
    over = Event()
    painter = Thread(target=_paint, args=(label, total, done, over), daemon=True)
    painter.start()
    try:
        yield
    finally:
        over.set()
        painter.join()


def _paint(label: str, total: int, done: Callable[[], int], over: Event) -> None:
    if over.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    if not (console := Console(file=sys.__stderr__)).is_terminal:
        return
    columns = label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label, total=total)
        while not over.wait(_REFRESH_SECONDS):
            bar.update(task, completed=done(), refresh=True)
