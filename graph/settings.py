"""Reading `settings.toml` in the home. `EVERWHEN_<SECTION>_<KEY>` in the environment overrides the file."""

import dataclasses
import difflib
import hashlib
import math
import os
import tomllib
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from datetime import tzinfo
from typing import Any, TypeVar

from ..schema.errors import EverwhenError, SetupError
from ..schema.settings import SECTIONS, General
from .home import Home

Section = TypeVar("Section")

FILE_NAME = "settings.toml"
_TRUTH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)
_EXPECTED: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    tuple: "a list",
    dict: "a table",
    Mapping: "a table",
}


def load(home: Home, section: type[Section]) -> Section:
    """The `[section]` that is named like its dataclass."""
    path = home.file(FILE_NAME)
    return section_from(read_file(path), os.environ, path, section)


def section_from(
    document: Mapping[str, Any], variables: Mapping[str, str], path: str, section: type[Section]
) -> Section:
    name = section_name(section)
    written = document.get(name, {})
    if not isinstance(written, dict):
        raise SetupError(f"In {path}, {name} must be a section: write [{name}] and put its keys below.")
    kinds = key_types(section)
    refuse_unknown(written, kinds, f"In {path}, [{name}] has no setting")
    values = {}
    for key, kind in kinds.items():
        variable = variable_name(name, key)
        if text := variables.get(variable):
            values[key] = _checked(from_text(text, kind), kind, variable)
        elif key in written:
            values[key] = _checked(written[key], kind, f"In {path}, [{name}] {key}")
    try:
        return section(**values)
    except (ValueError, EverwhenError) as error:
        raise SetupError(f"In the [{name}] settings ({path}, or {variable_name(name, '*')}): {error}") from None


def check_all(home: Home) -> None:
    """Raise on the first mistake in any section, so that a misspelt setting is never silently ignored."""
    path, known = home.file(FILE_NAME), all_sections()
    refuse_unknown(read_file(path), known, f"{path} has no section")
    for section in known.values():
        load(home, section)
    zone_of(home)


def digest(home: Home) -> str:
    """Changes when any setting does."""
    values = [dataclasses.astuple(load(home, section)) for section in all_sections().values()]
    return hashlib.sha256(repr(values).encode()).hexdigest()


def all_sections() -> dict[str, type]:
    return {section_name(section): section for section in SECTIONS}


def zone_of(home: Home) -> tzinfo | None:
    """The zone in which times without one are read. None stands for the machine's."""
    return zone_named(load(home, General).zone)


def zone_named(name: str) -> tzinfo | None:
    if not name:
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise SetupError(
            f"The setting [general] zone is {name!r}, which is no time zone. Use an IANA name, such as Europe/Berlin."
        ) from None


def section_name(section: type) -> str:
    return section.__name__.lower()


def variable_name(section: str, key: str) -> str:
    return f"EVERWHEN_{section}_{key}".upper()


def key_types(section: type) -> dict[str, Any]:
    hints = typing.get_type_hints(section)
    return {field.name: _without_none(hints[field.name]) for field in dataclasses.fields(section)}


def _without_none(kind: Any) -> Any:
    if typing.get_origin(kind) in (types.UnionType, typing.Union):
        return next(choice for choice in typing.get_args(kind) if choice is not types.NoneType)
    return kind


def read_file(path: str, parse: Callable[[str], dict[str, Any]] = tomllib.loads) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            content = file.read()
        # Windows editors and shells add a byte order mark, or write UTF-16.
        return parse(content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return parse("")
    except (OSError, ValueError, RecursionError) as error:
        raise SetupError(f"{path} cannot be read as TOML in UTF-8: {error}. Correct it, or delete it.") from None


def refuse_unknown(given: Iterable[str], known: Mapping[str, object], preamble: str) -> None:
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(known)}."
            raise SetupError(f"{preamble} {name!r}. {advice}")


def from_text(text: str, kind: Any) -> object:
    """A variable holds a TOML value, but text needs no quotes and a list may be separated by commas."""
    shape = typing.get_origin(kind) or kind
    if shape in (str, typing.Literal):
        return text
    if shape is bool:
        return _TRUTH.get(text.strip().lower(), text)
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except ValueError:
        value = text
    if shape is tuple and not isinstance(value, list):
        return [from_text(item.strip(), typing.get_args(kind)[0]) for item in text.split(",") if item.strip()]
    return value


def _checked(value: object, kind: Any, where: str) -> object:
    shape, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
    if shape is typing.Literal:
        if value in arguments:
            return value
        raise SetupError(f"{where} must be one of: {', '.join(map(str, arguments))}.")
    if shape is tuple and isinstance(value, list):
        return tuple(_checked(item, arguments[0], f"{where}: each item") for item in value)
    if shape in (dict, Mapping) and isinstance(value, dict):
        return {key: _checked(item, arguments[1], f"{where}.{key}") for key, item in value.items()}
    if shape is float:
        if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
            return float(value)
    elif type(value) is shape:
        return value
    # The value is not repeated: it may be a password.
    raise SetupError(f"{where} must be {_EXPECTED[shape]}.")
