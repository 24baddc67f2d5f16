"""The fields between the `---` lines at the top of a document."""

import re
import warnings

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

Fields = dict[str, list[str]]

_BLOCK = re.compile(r"\A\s*+---[ \t]*+\n(.*?\n)??(?:---|\.\.\.)[ \t]*+(?:\n|\Z)", re.DOTALL)
_LINE = re.compile(r"\s*+(?:(?P<key>[\w-]++):|-)(?:\s++(?P<value>.*))?")
# The YAML parser is slow, and its time grows with the square of the nesting.
_YAML_CHARS, _YAML_BRACKETS = 10_000, 100


def split_front_matter(text: str) -> tuple[Fields, str]:
    """Keys are in lower case, and those of nested mappings stand beside the others. The rest keeps its line numbers."""
    if not (found := _BLOCK.match(text)):
        return {}, text
    loaded = _loaded(found[1] or "")
    pairs = list(loaded.items()) if isinstance(loaded, dict) else []
    nested = [pair for _, value in pairs if isinstance(value, dict) for pair in value.items()]
    fields = {key.lower(): _strings(value) for key, value in [*nested, *pairs] if isinstance(key, str)}
    return fields, "\n" * found[0].count("\n") + text[found.end() :]


def _loaded(text: str) -> object:
    if len(text) > _YAML_CHARS or text.count("[") + text.count("{") > _YAML_BRACKETS:
        return _by_lines(text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return YAML(typ="base", pure=True).load(text)
    # Besides its own errors, the parser lets those of odd keys, escapes and directives through.
    except (YAMLError, RecursionError, TypeError, ValueError, OverflowError, AssertionError):
        return _by_lines(text)


def _by_lines(text: str) -> Fields:
    """Agents write `description: a: b` and Cursor writes `globs: *.ts`, which are not YAML."""
    fields: Fields = {}
    values: list[str] = []
    for line in filter(None, map(_LINE.fullmatch, text.split("\n"))):
        if line["key"]:
            values = fields[line["key"]] = []
        values.append((line["value"] or "").strip("\"' "))
    return fields


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each.strip() for each in values if isinstance(each, str) and each.strip() not in ("", "null", "~")]
