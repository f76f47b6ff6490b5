"""Users' YAML, within the limits and with errors that name the line."""

import logging
import re
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from robot_gb.base import limits
from robot_gb.base.errors import InputError
from robot_gb.files.text import read_text

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_TAGS = re.compile(r"tag:yaml.org,2002:(str|seq|map|int|float|bool|null)")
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
    builder = _Builder(source, max(limits.MAX_YAML_VALUES, len(text)))
    try:
        builder.check_nesting(text)
        root = yaml.compose(text, yaml.CBaseLoader)
        return None if root is None else builder.value_of(root, 0)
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
    def __init__(self, source: str, most_values: int) -> None:
        self.source, self.most_values, self.values = source, most_values, 0

    def check_nesting(self, text: str) -> None:
        """Before LibYAML composes it, which it does by recursion."""
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
                self._check_depth(depth, event.start_mark.line if event.start_mark else 0)
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1

    def value_of(self, node: yaml.Node, depth: int) -> Any:
        self._check_depth(depth, node.start_mark.line)  # again, as aliases add depth
        self.values += 1
        if self.values > self.most_values:
            cause = f"over the limit of {self.most_values:,} values; use fewer aliases"
            raise self._error(node.start_mark.line, cause)
        if not _TAGS.fullmatch(node.tag):
            raise self._error(node.start_mark.line, f"remove the tag {node.tag}")
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _scalar(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self.value_of(item, depth + 1) for item in node.value]
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key.start_mark.line, "a key should be a word")
            if key.value in mapping:
                raise self._error(key.start_mark.line, f"'{key.value}' is set twice; remove one")
            if key.value[:1].isdecimal() and value.value == "":
                cause = f"a comma splits a number before '{key.value}'; write it like 1234.5"
                raise self._error(key.start_mark.line, cause)
            mapping[key.value] = self.value_of(value, depth + 1)
        merged = mapping.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self._error(node.start_mark.line, "'<<' should name a group of settings")
            mapping = base | mapping
        return mapping

    def _check_depth(self, depth: int, line: int) -> None:
        if depth > limits.MAX_YAML_DEPTH:
            cause = f"nested deeper than the limit of {limits.MAX_YAML_DEPTH}; flatten it"
            raise self._error(line, cause)

    def _error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.source}: line {line + 1}: {message}")


def _scalar(text: str) -> object:
    if _WHOLE.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and repr(float(text)) == text:
        return float(text)
    return _WORDS.get(text.lower(), text)
