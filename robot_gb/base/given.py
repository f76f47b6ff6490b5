"""Python objects that stand in a run's settings, where a launch file would name a file."""

import inspect
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic_core import core_schema

from robot_gb.base.errors import InputError

_MARK = "given in Python"
_LIBRARIES = ("pydantic", "builtins", "abc", "typing", "robot_gb.")


class Given:
    """An array, a table, a graph or a function. Saved settings keep only its checksum."""

    def __init__(self, value: Any) -> None:
        self.value = value

    @classmethod
    def wrap(cls, value: Any, key: str) -> "Given":
        if isinstance(value, str):
            cure = "takes a Python object; for a file, set `file`"
            if cls.is_mention(value):
                cure = f"was {_MARK}, and a file cannot hold it; give it again from Python"
            raise InputError(f"{key}: {cure}")
        return value if isinstance(value, Given) else cls(value)

    @staticmethod
    def is_mention(value: object) -> bool:
        """Whether it is what saved settings have in place of one."""
        return isinstance(value, str) and value.startswith(_MARK)

    def __repr__(self) -> str:
        return f"{_MARK} ({type(self.value).__name__} {checksum(self.value)[:12]})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A lambda, or a notebook's function, must reach other processes too."""
        import cloudpickle

        return _unpacked, (cloudpickle.dumps(self.value),)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        as_text = core_schema.plain_serializer_function_ser_schema(
            lambda given: repr(given) if isinstance(given, cls) else given, when_used="json"
        )
        return core_schema.is_instance_schema(cls, serialization=as_text)


def _unpacked(packed: bytes) -> Given:
    import pickle

    return Given(pickle.loads(packed))


def checksum(value: Any) -> str:
    """The same in any process for equal data, and for a class or function with the same code."""
    return sha256(repr(_essence(value, set())).encode()).hexdigest()


def _essence(value: Any, met: set[int]) -> object:
    if id(value) in met:
        return None
    if inspect.isclass(value):
        met.add(id(value))
        bases = [base for base in value.__mro__ if not base.__module__.startswith(_LIBRARIES)]
        members = [
            each
            for base in bases
            for name, each in vars(base).items()
            if inspect.isfunction(each) or not name.startswith(("_", "model_"))
        ]
        members += [field.default for field in getattr(value, "model_fields", {}).values()]
        sources = [_source(base) for base in bases]
        return value.__qualname__, sources, [_essence(each, met) for each in members]
    if isinstance(value, classmethod | staticmethod | property):
        return _essence(value.fget if isinstance(value, property) else value.__func__, met)
    if inspect.isfunction(value):
        met.add(id(value))
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        # A notebook's constants are in no file whose text could stand for them.
        named = [value.__globals__.get(name) for name in value.__code__.co_names]
        constants = [each for each in named if isinstance(each, str | int | float | tuple)]
        parts = value.__code__, *(value.__defaults__ or ()), *cells, *constants
        return [_essence(part, met) for part in parts]
    if inspect.iscode(value):
        return value.co_code, value.co_names, [_essence(each, met) for each in value.co_consts]
    if isinstance(value, str | int | float | None):
        return value
    import joblib

    try:
        return joblib.hash(value)
    except Exception:  # what cannot be pickled is told apart by its address
        return repr(value)


def _source(kind: type) -> str:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return sha256(Path(file).read_bytes()).hexdigest() if file and Path(file).is_file() else ""
