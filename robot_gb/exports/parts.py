"""An export that is one file, or a folder of them if it has several parts."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from robot_gb.files.output import new_file


class Part(NamedTuple):
    name: str
    """Such as `robot1-sortie002`."""
    text: Iterable[bytes]


def write_parts(parts: Iterator[Part], to: Path, force: bool) -> Path:
    """Several parts of `next.plan` go into `next-plan/`: only a folder can appear all at once."""
    firsts, ending = list(islice(parts, 2)), to.name[to.name.rfind(".") :]
    if len(firsts) == 1:
        with new_file(to, force) as draft, draft.open("wb") as file:
            file.writelines(firsts[0].text)
        return to
    ours = re.compile(rf"(robot\d+)?-?(sortie\d+)?{re.escape(ending)}", re.IGNORECASE)

    def is_ours(folder: Path) -> bool:
        return all(path.is_file() and ours.fullmatch(path.name) for path in folder.iterdir())

    folder = to.with_name(f"{to.name.removesuffix(ending) or 'route'}-{ending[1:]}")
    with new_file(folder, force, same_kind=is_ours) as draft:
        draft.mkdir()
        for name, text in chain(firsts, parts):
            with (draft / (name + ending)).open("wb") as file:
                file.writelines(text)
    return folder
