"""Checks a call's arguments. Clients send many loose forms, and each that has one meaning is accepted."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ...schema.errors import BadInput
from .tool import Parameter

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EXPECTED = {"string": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false"}


def read_arguments(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for spelling, value in given.items():
        # Some models fill in every parameter, with nothing.
        if value is None or value == [] or (isinstance(value, str) and not value.strip()):
            continue
        name = _name_of(spelling, parameters)
        if name in arguments:
            raise BadInput(f"`{name}` was given twice, once as `{spelling}`.")
        parameter = parameters[name]
        if parameter.type == "json":
            arguments[name] = _parsed(name, value)
        elif parameter.type != "array":
            arguments[name] = _scalar(name, parameter.type, parameter.choices, value)
        elif items := _items(value, parameter.splits):
            arguments[name] = [_scalar(name, "string", parameter.choices, item) for item in items]
    for name, parameter in parameters.items():
        if parameter.required and name not in arguments:
            raise BadInput(f"`{name}` is required and must not be empty.")
    return arguments


def _name_of(spelling: str, parameters: Mapping[str, Parameter]) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", spelling).lower()
    for candidate in (name, name + "s", name.removesuffix("s")):
        if candidate in parameters:
            return candidate
    raise BadInput(f"There is no argument `{spelling[:80]}`. This tool takes: {', '.join(parameters)}.")


def _parsed(name: str, value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError) as error:
        raise BadInput(f"`{name}` is not JSON: {error}.") from None


def _items(value: Any, splits: bool) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except ValueError:
            value = value.strip()
    if isinstance(value, str) and splits:
        return [item.strip() for item in value.split(",") if item.strip()]
    return value if isinstance(value, list) else [value]


def _scalar(name: str, kind: str, choices: tuple[str, ...], value: Any) -> Any:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    try:
        read = _READERS[kind](value)
    except (ValueError, KeyError, TypeError, OverflowError):
        raise BadInput(f"`{name}` must be {_EXPECTED[kind]}, not {json.dumps(value)[:80]}.") from None
    if not choices:
        return read
    word = re.sub(r"[ -]", "_", read.strip().lower())
    for choice in choices:
        if choice.lower() in (word, word.removesuffix("s"), word + "s"):
            return choice
    raise BadInput(f"`{name}` cannot be {read[:80]!r}. Choose from: {', '.join(choices)}.")


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise TypeError
    return value if isinstance(value, str) else json.dumps(value)


def _number(value: Any) -> float:
    if isinstance(value, bool) or (number := float(value)) - number != 0:
        raise ValueError
    return number


def _integer(value: Any) -> int:
    if not (number := _number(value)).is_integer():
        raise ValueError
    return int(number)


_READERS: dict[str, Any] = {
    "string": _text,
    "number": _number,
    "integer": _integer,
    "boolean": lambda value: _TRUTH[str(value).strip().lower()],
}
