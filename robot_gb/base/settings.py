"""The base of every group of settings, and the one message that a bad setting gets."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from robot_gb.base.errors import InputError, suggest
from robot_gb.base.limits import MAX_NUMBER

# Marks a setting that names a file, so that a launch file's paths are taken relative to it.
IS_PATH = object()
# Marks a setting that names a plug-in, which may be a class in a file.
IS_PLUGIN = object()
# In place of those of Pydantic's messages that speak of Python.
_MESSAGES = {
    "model_type": "should be a group of `key: value` settings",
    "tuple_type": "should be a list in square brackets",
    "missing": "a value is missing",
    "float_parsing": "should be a number, written like 1234.5",
    "int_parsing": "should be a whole number, written like 100000",
    "int_parsing_size": "is too large",
}


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number, not yes or no")
    return value


def _moderate(value: float) -> float:
    if abs(value) > MAX_NUMBER:
        raise ValueError(f"should lie within ±{MAX_NUMBER:g}")
    return value


def _whole_from_text(value: object) -> object:
    """People write `1e5`, which YAML and the command line leave as text."""
    if isinstance(value, str) and "e" in value.lower():
        with suppress(ValueError):
            return float(value)
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}\.000", value):
        raise ValueError("the point may mark decimals or thousands; write digits alone")
    return _no_boolean(value)


Number = Annotated[float, BeforeValidator(_no_boolean), AfterValidator(_moderate)]
Whole = Annotated[int, BeforeValidator(_whole_from_text)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Probability = Annotated[Number, Field(ge=0, le=1)]
Count = Annotated[Whole, Field(ge=1)]
# Put on a `Literal` of lower-case words, so that any letter case is understood.
ANY_CASE = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)


class _UnknownKeyError(ValueError):
    def __init__(self, key: str, cure: str) -> None:
        super().__init__(f"unknown setting; {cure}")
        self.key = key


class Settings(BaseModel):
    """Typed, checked and unchanging. A field's docstring is its help."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or cls.model_config["extra"] != "forbid":
            return given
        spelled = {}
        for key, value in given.items():
            if (name := cls.setting_called(key)) is None or name in spelled:
                raise _UnknownKeyError(str(key), suggest(str(key), cls.model_fields))
            spelled[name] = value
        return spelled

    def _adopt(self, plugin: "Settings") -> None:
        """Keep a plug-in's settings as it read them, so that `0.5` and `"0.50"` are alike."""
        extras = self.model_extra or {}
        for key, value in extras.items():
            if value is not None and (name := plugin.setting_called(key)):
                extras[key] = getattr(plugin, name)

    @classmethod
    def setting_called(cls, key: object) -> str | None:
        """The setting that a key means, in any letter case."""
        if key in cls.model_fields:
            return str(key)
        return next((name for name in cls.model_fields if name.lower() == str(key).lower()), None)


def stated(model: type[Settings], given: Mapping[str, Any]) -> dict[str, Any]:
    """Without the settings that are None, which asks for the default. An unknown key stays."""
    return {
        key: value
        for key, value in given.items()
        if value is not None or model.setting_called(key) is None
    }


_Model = TypeVar("_Model", bound=BaseModel)


def checked(model: type[_Model], given: object, source: str = "", section: str = "") -> _Model:
    """Build settings, or raise an `InputError` that names `source` (a file) and the key."""
    try:
        return model.model_validate(given)
    except InputError as inner:  # of a plug-in's settings, within these
        raise InputError(f"{source}: {inner}" if source else str(inner)) from None
    except ValidationError as failure:
        error = failure.errors()[0]
        cause = error.get("ctx", {}).get("error")
        # Pydantic adds the names of a union's members to the location; users never typed those.
        keys = [section, *(key for key in error["loc"] if str(key).isidentifier())]
        if isinstance(cause, _UnknownKeyError):
            keys.append(cause.key)
        message = str(cause) if cause else error["msg"].removeprefix("Input ")
        message = _MESSAGES.get(error["type"], message)
        if not isinstance(error["input"], Mapping):
            message += f" (got {error['input']!r:.60})"
        key = ".".join(str(key) for key in keys if key)
        raise InputError(": ".join(part for part in (source, key, message) if part)) from None
