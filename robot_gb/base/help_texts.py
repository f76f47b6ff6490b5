"""What each setting is for, from the docstring under it."""

import ast
import inspect
from contextlib import suppress
from itertools import pairwise
from textwrap import dedent

from robot_gb.base.settings import Settings
from robot_gb.base.wording import first_paragraph


def help_texts(group: type[Settings]) -> dict[str, str]:
    """By key. Pydantic would read them for every class on import: a tenth of a short run."""
    found = {}
    for kind in reversed(group.__mro__[: group.__mro__.index(Settings)]):
        with suppress(OSError, TypeError, SyntaxError):  # a class may have no source to read
            (definition,) = ast.parse(dedent(inspect.getsource(kind))).body
            for pair in pairwise(ast.iter_child_nodes(definition)):
                match pair:
                    case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                        found[key] = text
    fields = group.model_fields.items()
    return {key: first_paragraph(field.description or found.get(key)) for key, field in fields}
