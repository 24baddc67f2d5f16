"""The checks of what callers send, for every kind of write."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ..extractors.redact import redact
from ..schema import limits
from ..schema.errors import BadInput
from ..schema.times import SECOND
from .outbox.append import now

Input = TypeVar("Input")
Checked = TypeVar("Checked")

_SKEW = 60 * SECOND


def each_checked(noun: str, inputs: Sequence[Input], check: Callable[[Input], Checked]) -> list[Checked]:
    """Among several inputs, an error says which one is at fault."""
    limits.check_at_most(f"The number of {noun}s in one mutation", len(inputs), limits.INPUTS_PER_MUTATION)
    checked = []
    for number, each in enumerate(inputs, 1):
        try:
            checked.append(check(each))
        except BadInput as error:
            raise type(error)(f"In {noun} {number}: {error}" if len(inputs) > 1 else str(error)) from None
    return checked


def check_length(what: str, text: str, longest: int) -> None:
    limits.check_at_most(f"The length of {what}, in characters,", len(text), longest)


def checked_text(what: str, text: str, longest: int = limits.FACT_CHARS) -> str:
    check_length(f"the {what}", text, longest)
    if not redact(text).strip():
        raise BadInput(f"The {what} is empty" + (" once its <private> spans are dropped." if text.strip() else "."))
    return text.strip()


def optional_text(what: str, text: str | None, longest: int = limits.FACT_CHARS) -> str | None:
    return checked_text(what, text, longest) if text and text.strip() else None


def checked_name(what: str, name: str) -> str:
    return checked_text(what, name, limits.NAME_CHARS)


def optional_name(what: str, name: str | None) -> str | None:
    return optional_text(what, name, limits.NAME_CHARS)


def checked_names(what: str, names: Sequence[str] | None) -> list[str]:
    limits.check_at_most(f"The number of {what}", len(names or ()), limits.ITEMS_PER_LIST)
    return list(dict.fromkeys(checked_name(f"name among the {what}", name) for name in names or ()))


def checked_past(instant: int | None) -> int | None:
    if instant is not None and instant > now() + _SKEW:
        raise BadInput("`at` says when something happened, so it cannot be in the future.")
    return instant


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, [], {})}


def picked(record: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """The graph stores no nulls, so a name that is missing gives None."""
    return {name: record.get(name) for name in names}
