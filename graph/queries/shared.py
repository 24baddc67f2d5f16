"""How the entries of a repository's shared folder stand in this memory."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from ...extractors.sources.ledger_entries import Entry
from ...extractors.sources.shared.folder import KEYS, key_of, read_working_tree
from ...extractors.sources.shared.wording import public_wording
from ...schema.files import SHARED
from ...schema.ids import assertion_id
from ...schema.kinds import Trust
from ...schema.names import sentence_key
from ...schema.rows import FactRow
from ..store.database import Row
from .view import View, believed, holds

_HOLDS = f"({holds('f', or_abandoned=True)})"
# A statement that begins later has not been overruled.
_STANDS = f"""(EXISTS {{ MATCH (a)<-[:STATED_BY]-(f:Fact) WHERE {_HOLDS} OR ({believed("f")} AND f.valid_from > $v) }}
  OR EXISTS {{ MATCH (f:Fact {{id: a.id}}) WHERE {_HOLDS} }})"""
_TAKEN_IN = f"""
MATCH (a:Assertion) WHERE a.project = $project AND a.key STARTS WITH '{KEYS}' AND a.recorded_at <= $k
RETURN a {{.*, stands: {_STANDS}}} AS record ORDER BY a.recorded_at, a.position
"""
_OWN = f"""
MATCH (a:Assertion {{id: id}}) WHERE a.project = $project AND coalesce(a.rule, '') <> '{SHARED}'
RETURN id, {{text: a.text, stands: {_STANDS}}} AS found
"""
_FORGOTTEN = "MATCH (t:Tombstone {id: id}) WHERE t.project = $project RETURN id, true AS found"


@dataclass(frozen=True)
class Standing:
    # It was written from a statement in this memory, and still reads so.
    is_own: bool
    # It was ended, replaced, retracted or forgotten here, and not by a commit.
    is_overruled: bool


def taken_in(view: View) -> list[Row]:
    """The assertions that were read from the folder, oldest first, each with whether it `stands`."""
    return view.column(_TAKEN_IN)


def standings(view: View, entries: Sequence[Entry], top: str) -> list[Standing]:
    if not entries:
        return []
    keys = [key_of(entry.statement) for entry in entries]
    ids, first_ids = (
        [entry.id for entry in entries if entry.id],
        [assertion_id(view.project, f"{key}0") for key in keys],
    )
    own, forgotten = view.by_id(ids, _OWN), view.by_id([*ids, *first_ids], _FORGOTTEN)
    fallen = {key_of(each["text"]) for each in taken_in(view) if not each["stands"] and "replaced_at" not in each}
    found = []
    for entry, key, first_id in zip(entries, keys, first_ids, strict=True):
        source = own.get(entry.id or "")
        if source and sentence_key(public_wording(source["text"], top)) == sentence_key(entry.text):
            found.append(Standing(True, not source["stands"]))
        else:
            is_forgotten = entry.id in forgotten
            found.append(Standing(is_forgotten, is_forgotten or first_id in forgotten or key in fallen))
    return found


def overruled_in(view: View, top: str | None) -> list[str]:
    """The keys of such entries in a working tree."""
    entries = read_working_tree(top).holding() if top else []
    found = zip(entries, standings(view, entries, os.path.realpath(top or "")), strict=True)
    return [key_of(entry.statement) for entry, standing in found if standing.is_overruled]


def own_ids(view: View, ids: Sequence[str]) -> set[str]:
    return set(view.by_id(ids, _OWN))


def retired_on_branch(view: View) -> list[FactRow]:
    return view.column(
        "MATCH (f:Fact) WHERE f.project = $project AND f.ordinal IS NOT NULL AND $on_branch IN f.retired_on "
        f"AND {believed('f')} RETURN properties(f) AS fact"
    )


def shared_facts(view: View, most: int) -> list[FactRow]:
    """The newest that hold on the folder's word alone."""
    return view.column(
        f"MATCH (a:Assertion) WHERE a.project = $project AND a.key STARTS WITH '{KEYS}' "
        f"MATCH (a)<-[:STATED_BY]-(f:Fact) WHERE f.trust = {Trust.AGENT:d} AND {view.visible('f')} "
        "WITH DISTINCT f ORDER BY f.ordinal DESC LIMIT $most RETURN properties(f) AS fact",
        most=most,
    )
