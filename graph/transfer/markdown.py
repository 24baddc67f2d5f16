"""A project's facts as a document for people. It cannot be restored from."""

import re
from collections.abc import Iterator
from datetime import tzinfo

from ...extractors.known_secrets import KnownSecrets
from ...extractors.redact_record import redacted
from ...schema.branches import note_of
from ...schema.kinds import FactKind
from ...schema.limits import ROWS_PER_PAGE
from ...schema.rows import FactRow
from ...schema.times import OPEN, format_instant
from ..queries.view import View, believed, shown_project

_HEADINGS = {
    FactKind.RULE: "Rules",
    FactKind.DECISION: "Decisions",
    FactKind.PREFERENCE: "Preferences",
    FactKind.LESSON: "Lessons",
    FactKind.FACT: "Facts",
}
_MARKUP = re.compile(r"[\\`*\[\]<>&|~#]|(?<!\w)_|_(?!\w)|^[-+]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def markdown_lines(view: View, zone: tzinfo | None, known: KnownSecrets) -> Iterator[str]:
    yield f"# {_as_text(shown_project(view.project))}\n"
    sections = [(heading, [kind], False) for kind, heading in _HEADINGS.items()]
    for heading, kinds, ended in [*sections, ("No longer true", list(FactKind), True)]:
        for index, fact in enumerate(_facts(view, kinds, ended)):
            if index == 0:
                yield f"\n## {heading}\n\n"
            yield _item(redacted(fact, known.mask), zone)
    yield "\n"


def _facts(view: View, kinds: list[FactKind], ended: bool) -> Iterator[FactRow]:
    last = ""
    while rows := view.read(
        f"MATCH (f:Fact) WHERE f.project = $project AND f.ordinal > $last AND f.kind IN $kinds AND {believed('f')} "
        "AND NOT ($ended AND f.branch_state IS NOT NULL) "
        "AND (f.valid_to <= $v) = $ended WITH f ORDER BY f.project, f.ordinal LIMIT $most RETURN properties(f) AS fact",
        last=last,
        kinds=kinds,
        ended=ended,
        most=ROWS_PER_PAGE,
    ):
        yield from (row["fact"] for row in rows)
        last = rows[-1]["fact"]["ordinal"]


def _item(fact: FactRow, zone: tzinfo | None) -> str:
    start = format_instant(fact["valid_from"], zone)[:10]
    valid = (
        f"since {start}" if fact["valid_to"] == OPEN else f"{start} to {format_instant(fact['valid_to'], zone)[:10]}"
    )
    reason = f" Reason: {_as_text(fact['reason'])}" if fact.get("reason", "") not in fact["text"] else ""
    branch = f"{_as_text(note)}, " if (note := note_of(fact)) else ""
    return f"- {_as_text(fact['text'])}{reason} ({valid}, {branch}`{fact['id']}`)\n"


def _as_text(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
