"""Keeping the graph in step with what the checked-out commits hold in the shared folder."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...extractors.redact import redact_name
from ...extractors.sources.ledger_entries import Entry
from ...extractors.sources.shared.commits import Committed, Held
from ...extractors.sources.shared.folder import key_of
from ...graph.outbox.append import now
from ...graph.queries.shared import own_ids, standings, taken_in
from ...graph.queries.view import View
from ...graph.store.database import Row
from ...schema.drafts import FactDraft
from ...schema.files import SHARED, SHARED_FOLDER
from ...schema.times import OPEN, format_instant, parse_instant
from .sink import Sink, batched

_REPLACE = """mutation($project: String!, $groups: [ReplacementInput!]!) {
  replaceRecords(project: $project, groups: $groups, wait: false, bulk: true) { state } }"""
# A record that is replaced as of a time before its start counts as never having held.
_NEVER = 0


class TakingIn:
    """`since` is when the project was forgotten: what was committed before then stays out."""

    def __init__(self, top: Path, view: View, sink: Sink, since: int | None) -> None:
        self._top, self._view, self._sink, self._since = top, view, sink, since
        self._records: dict[str, list[Row]] = defaultdict(list)
        for record in taken_in(view):
            self._records[f"{record['key'].rpartition(':')[0]}:"].append(record)

    @cached_property
    def _committed(self) -> Committed:
        return Committed(self._top)

    def send(self) -> set[str]:
        """Returns what could not be read."""
        if not (self._records or (self._top / SHARED_FOLDER).is_dir()):
            return set()
        held = self._committed.held()
        standing = standings(self._view, [each.entry for each in held.values()], str(self._top))
        # What this user ended or retracted stays as it is, or it would come back with the next change of branch.
        settled = {key for key, each in zip(held, standing, strict=True) if each.is_own or each.is_overruled}
        current = {key: last for key, (*_, last) in self._records.items() if "replaced_at" not in last}
        ended = {
            key: self._committed.removed_at(key, record["source"]) or _NEVER
            for key, record in current.items()
            if key not in held and record["stands"] and record["source"] not in self._committed.unread
        }
        fresh = {
            key: each
            for key, each in held.items()
            if key not in settled and not (key in current and self._is_stored(each.entry, current[key]))
        }
        self._replace(ended | dict.fromkeys(fresh.keys() & current.keys(), _NEVER))
        own = own_ids(self._view, [old_id for each in fresh.values() for _, old_id in each.entry.replaces if old_id])
        gone = {key: last["id"] for key, (*_, last) in self._records.items() if key not in held and "gaps" in last}
        gone |= {key: current[key]["id"] for key, at in ended.items() if at != _NEVER}
        for key, each in fresh.items():
            self._remember(key, each, own, gone)
        self._sink.flush()
        return self._committed.problems | set(self._sink.summary.skipped)

    def _is_stored(self, entry: Entry, record: Row) -> bool:
        start, end = self._days(entry)
        stored = (record["kind"], record.get("reason"), tuple(record.get("alternatives", ())), record["valid_to"])
        has_its_date = start in (None, record["valid_from"]) or self._last_end(key_of(entry.statement)) is not None
        is_in_its_file = record["source"] == redact_name(entry.path)
        return stored == (entry.kind, entry.reason, entry.rejected, end or OPEN) and has_its_date and is_in_its_file

    def _remember(self, key: str, held: Held, own: Collection[str], gone: dict[str, str]) -> None:
        entry = held.entry
        first, last = self._committed.written_at(key, entry.path) or (now(), now())
        if self._since is not None and last < self._since:
            return
        start, end = self._days(entry)
        start = start or min(first, now())
        if (left_at := self._last_end(key)) is not None:  # It was removed, and has come back, as by a revert.
            start = max(start, min(last, now()), left_at + 1)
        targets = (old_id if old_id in own else gone.get(key_of(text)) for text, old_id in entry.replaces)
        draft = FactDraft(
            entry.statement,
            key=f"{key}{len(self._records[key])}",
            kind=entry.kind,
            reason=entry.reason,
            alternatives=entry.rejected,
            said_at=min(start, now()),
            valid_to=end,
            supersedes=next(filter(None, targets), None),
            rule=SHARED,
            branch=held.branch,
            source=entry.path,
        )
        self._sink.remember(replace(draft, valid_from=start) if start > now() else draft)

    def _days(self, entry: Entry) -> Sequence[int | None]:
        return [parse_instant(day, self._sink.zone) if day else None for day in (entry.since, entry.until)]

    def _last_end(self, key: str) -> int | None:
        return max((each["gaps"][-2] for each in self._records[key] if each.get("gaps")), default=None)

    def _replace(self, times: dict[str, int]) -> None:
        groups = [{"keyPrefix": key, "keep": [], "at": format_instant(at)} for key, at in times.items()]
        for batch in batched(groups, lambda _: 0, 0):
            self._sink.client.execute(_REPLACE, project=self._sink.project, groups=batch)
