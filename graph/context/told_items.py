"""A text that an agent was given, taken apart into the items that a person can follow and mark. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...extractors.fence import CLOSING, OPENING
from ...schema.ids import derived_id, prefix_of
from .kept_out import item_id, record_named_by
from .layout import entries_of
from .ready import LEDGER, SHARED_HEADING

_FENCED = re.compile(f"{re.escape(OPENING)}.*?{re.escape(CLOSING)}", re.DOTALL)
_GIVEN_OR_SAID = "A person said it or it was given to `remember`, and it holds for any task."
# What earns a place under each heading of the brief. The other headings are about work.
_BRIEFED_BECAUSE = {
    LEDGER: "A person approved it.",
    "Pinned": "Somebody pinned it.",
    **dict.fromkeys(("Rules", "Preferences", "Decisions", "Lessons", "Facts"), _GIVEN_OR_SAID),
    "Decision records": "It is among the newest decision records in force.",
    "Confirmed or recurring": "Somebody vouched for it, or separate sources bear it out.",
    SHARED_HEADING: "It is among the newest entries of the repository's shared folder.",
}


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
            item.why = f"It bears on the prompt: {why}" if why.startswith("it scores") else why[0].upper() + why[1:]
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
        return (
            _BRIEFED_BECAUSE.get(item.heading, "It says where work stands.") if item.heading else "It was in the brief."
        )
    if cause == "loops":
        return "It fixed the same error before."
    if prefix_of(item.id) == "line":
        return "This entry of the shared folder has words of the prompt."
    return "It is tied to the file." if cause == "file" else "It bears on the prompt."
