"""A progress bar on stderr that looks at the work, so that the work never stops to report."""

import sys
from collections.abc import Callable, Iterable

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn


class ProgressBar(Progress):
    """Use it in a `with` block. It shows on a terminal only, and clears itself."""

    def __init__(self, label: str, total: int, done: Callable[[], int]) -> None:
        self._done = done
        console = Console(file=sys.__stderr__)
        columns = label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self.add_task(label, total=total)

    def get_renderables(self) -> Iterable[RenderableType]:
        for task in self.task_ids:
            self.update(task, completed=self._done())
        return super().get_renderables()
