"""A text that an agent was given, taken apart into the items that a person can follow and mark. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...extractors.fence import CLOSING, OPENING
from ...schema.ids import derived_id, prefix_of
from .kept_out import item_id, record_named_by
from .layout import entries_of

_FENCED = re.compile(f"{re.escape(OPENING)}.*?{re.escape(CLOSING)}", re.DOTALL)
_IN_THE_BRIEF = "It is in the brief, which every session gets at its start."


@dataclass
class ToldItem:
    id: str
    heading: str
    # One for a fact, and one a turn for an excerpt. None are left once the text was erased.
    lines: list[str] = field(default_factory=list)
    why: str = ""


def items_of(text: str | None, cause: str, reasons: Sequence[str], ids: Sequence[str] = ()) -> list[ToldItem]:
    """`ids` stand in for a text that was erased."""
    items = [ToldItem(each, "") for each in ids] if text is None else list(_taken_apart(text))
    shown = dict(each.split(" is shown: ", 1) for each in reasons if " is shown: " in each)
    for item in items:
        if why := shown.get(item.id):
            item.why = why[0].upper() + why[1:]
        else:
            item.why = _why_by_cause(cause.split()[0], item)
    return items


def other_reasons(reasons: Sequence[str]) -> list[str]:
    return [each for each in reasons if " is shown" not in each]


def _taken_apart(text: str) -> Iterator[ToldItem]:
    for fenced in _FENCED.findall(text):
        if not (entries := entries_of(fenced)):
            yield ToldItem(derived_id("line", fenced), "", fenced.split("\n")[2:-1])
        excerpts: dict[str, ToldItem] = {}
        for heading, line in entries:
            if not (source := record_named_by(heading)):
                yield ToldItem(item_id(line), heading, [line])
            elif source in excerpts:
                excerpts[source].lines.append(line)
            else:
                yield excerpts.setdefault(source, ToldItem(source, heading, [line]))


def _why_by_cause(cause: str, item: ToldItem) -> str:
    if cause == "start":
        return _IN_THE_BRIEF
    if cause == "loops":
        return "It fixed the same error before."
    if prefix_of(item.id) == "line":
        return "This entry of the shared folder has words of the prompt."
    return "It is tied to the file." if cause == "file" else "It bears on the prompt."
