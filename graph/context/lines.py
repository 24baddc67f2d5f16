"""How a record is written on one line, with its date, source and id."""

import re
from datetime import tzinfo

from ...extractors.fence import defuse
from ...extractors.summaries.wording import shortened
from ...schema.branches import note_of
from ...schema.files import SHARED
from ...schema.kinds import Trust
from ...schema.rows import FactRow, ObservationRow
from ...schema.times import OPEN, format_instant

_LINE_BREAKS = re.compile(r"\s*[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]\s*")
_LATER_CHARS = 300
_TRUST_NOTES: dict[int, str] = {Trust.AGENT: "inferred from an agent", Trust.APPROVED: "approved"}


def one_line(text: str, *notes: str | None) -> str:
    """So that stored text cannot pose as another item or heading."""
    listed = ", ".join(filter(None, notes))
    return defuse(_LINE_BREAKS.sub(" ", f"{text.strip()} [{listed}]" if listed else text.strip()))


def day(instant: int, zone: tzinfo | None) -> str:
    return format_instant(instant, zone)[:10]


def fact_parts(fact: FactRow, zone: tzinfo | None, asked_in: str | None) -> tuple[str, tuple[str | None, ...]]:
    """Its text with its reason, and the notes that go before its id."""
    text, reason, until = fact["text"], fact.get("reason"), fact.get("valid_to", OPEN)
    if reason and reason.casefold() not in text.casefold():
        text = f"{text} (reason: {reason})"
    later = fact.get("later_word")
    return text, (
        f"stale: {fact['stale']}" if "stale" in fact else None,
        later and f"may be outdated by the later “{shortened(later, _LATER_CHARS)}”",
        day(fact["valid_from"], zone) + ("" if until == OPEN else f" until {day(until, zone)}"),
        note_of(fact),
        project_note(fact.get("project"), asked_in),
        None if fact.get("rule") == SHARED else _TRUST_NOTES.get(fact.get("trust", Trust.USER)),
        origin_of(fact) or fact.get("recorded_by"),
    )


def project_note(project: str | None, asked_in: str | None) -> str | None:
    """For what is only read along."""
    if project and project.startswith("@user:"):
        return "all projects"
    return f"from the enclosing project {project}" if project and asked_in and project != asked_in else None


def origin_of(record: FactRow | ObservationRow) -> str | None:
    # A transcript's path is long, and says less than its host's name.
    origin = record.get("host") or record.get("source")
    return origin if origin is None or len(origin) <= 60 else "…" + origin[-59:]
