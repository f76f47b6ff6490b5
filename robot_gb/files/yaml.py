"""Users' YAML, within the limits and with errors that name the line."""

import logging
import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from robot_gb.base import limits
from robot_gb.base.errors import InputError
from robot_gb.files.text import read_text

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_TAGS = re.compile(r"!|tag:yaml.org,2002:(str|seq|map|int|float|bool|null)")
_WHOLE, _DECIMAL = re.compile(r"0|-?[1-9][0-9]{0,30}"), re.compile(r"-?[0-9]+\.[0-9]+")
# A first line of plain words, above the first key.
_TITLE = re.compile(r"\s*(\w+)[^:=\n]*\n(?=(?:[ \t]*(?:#.*|---)?\n)*[\w.]+:)")
# A word and one value, such as `T 500`, may be a setting that lacks its colon.
_BARE_SETTING = re.compile(r"\s*[\w.]+[ \t]+([-+.]?\d\S*|\[.*\]|true|false)\s*(#.*\s*)?", re.I)


def read_yaml(
    path: str | Path, keys: Collection[str] = (), most_bytes: int = limits.MAX_YAML_BYTES
) -> object:
    """A title is skipped, unless it looks like a setting or starts like one of `keys`."""
    text = read_text(path, most_bytes)
    if title := _TITLE.match(text):
        line = text.count("\n", 0, title.end())
        like_key = get_close_matches(title[1].lower(), keys, cutoff=0.8)
        if like_key or _BARE_SETTING.fullmatch(title[0]):
            raise InputError(f"{path}: line {line}: write `key: value`, or put # before a title")
        logging.getLogger("robot_gb").info(f"{path}: line {line} is taken to be a title.")
        text = "\n" * line + text[title.end() :]
    return parse_yaml(text, str(path))


def parse_yaml(text: str, source: str) -> object:
    """Dicts with text keys, lists and scalars; None if empty. `source` starts every message.

    A scalar becomes a number only if that loses nothing of its spelling. So `007`, `1e5` and `no`
    stay text, for the setting that receives them to read as an id, a number or a boolean.
    """
    text = _indented_with_spaces(text, source)
    if bad := yaml.reader.Reader.NON_PRINTABLE.search(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError(f"{source}: line {line}: remove the character {bad[0]!r}")
    # Only aliases can make more values than there are characters.
    most_values = max(limits.MAX_YAML_VALUES, len(text))
    try:
        return _Builder(source, yaml.parse(text, yaml.CBaseLoader), most_values).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        line = min(line, text.rstrip().count("\n") + 1)
        cause = f"not YAML ({error.problem}); check that line"
        raise InputError(f"{source}: line {line}: {cause}") from None


def _indented_with_spaces(text: str, source: str) -> str:
    """Only beside an indent of spaces does a tab's width matter."""
    tab = re.search(r"(?m)^ *\t[ \t]*[^\s#]", text)
    if tab and re.search(r"(?m)^\t* [ \t]*[^\s#]", text):
        line = text.count("\n", 0, tab.start()) + 1
        raise InputError(f"{source}: line {line}: not YAML (a tab); indent with spaces alone")
    return re.sub(r"(?m)^[- \t]*\t", lambda indent: indent[0].expandtabs(4), text)


class _Builder:
    """Makes values of LibYAML's events as they come, so a file past a limit is read no further."""

    def __init__(self, source: str, events: Iterator[Any], most_values: int) -> None:
        self.source, self.events, self.most_values = source, events, most_values
        self.values = self.deepest = 0
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        """Each one's value, how many values that holds, and its number of levels."""

    def document(self) -> object:
        next(self.events)
        if isinstance(next(self.events), yaml.StreamEndEvent):
            return None
        value = self._value(next(self.events), 0)
        next(self.events)
        if not isinstance(after := next(self.events), yaml.StreamEndEvent):
            raise self._error(after, "not YAML (a second document); check that line")
        return value

    def _value(self, event: Any, depth: int) -> Any:
        """`depth` counts the lists and mappings round it."""
        if event.anchor is None:
            return self._written(event, depth)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(event, "not YAML (found undefined alias); check that line")
            value, values, levels = self.anchors[event.anchor]
            self._count(event, values, depth + levels)
            return deepcopy(value)
        before, deepest, self.deepest = self.values, self.deepest, depth
        value = self._written(event, depth)
        self.anchors[event.anchor] = value, self.values - before, self.deepest - depth
        self.deepest = max(self.deepest, deepest)
        return value

    def _written(self, event: Any, depth: int) -> Any:
        if event.tag is not None and not _TAGS.fullmatch(event.tag):
            raise self._error(event, f"remove the tag {event.tag}")
        if isinstance(event, yaml.ScalarEvent):
            self.values += 1
            return event.value if event.style else _scalar(event.value)
        self._count(event, 1, depth + 1)
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(event, depth + 1)
        items = []
        while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
            items.append(self._value(item, depth + 1))
        return items

    def _mapping(self, start: Any, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(key, "a key should be a word")
            if key.value in mapping:
                raise self._error(key, f"'{key.value}' is set twice; remove one")
            value = next(self.events)
            if key.value[:1].isdecimal() and getattr(value, "value", None) == "":
                cause = f"a comma splits a number before '{key.value}'; write it like 1234.5"
                raise self._error(key, cause)
            mapping[key.value] = self._value(value, depth)
        merged = mapping.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self._error(start, "'<<' should name a group of settings")
            mapping = base | mapping
        return mapping

    def _count(self, event: Any, values: int, levels: int) -> None:
        self.values, self.deepest = self.values + values, max(self.deepest, levels)
        if levels > limits.MAX_YAML_DEPTH:
            cause = f"nested deeper than the limit of {limits.MAX_YAML_DEPTH}; flatten it"
            raise self._error(event, cause)
        if self.values > self.most_values:
            cause = f"over the limit of {self.most_values:,} values; use fewer aliases"
            raise self._error(event, cause)

    def _error(self, event: Any, message: str) -> InputError:
        return InputError(f"{self.source}: line {event.start_mark.line + 1}: {message}")


def _scalar(text: str) -> object:
    if _WHOLE.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and repr(float(text)) == text:
        return float(text)
    return _WORDS.get(text.lower(), text)
