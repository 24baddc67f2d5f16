"""Facts about files that are gone. Staleness follows from other facts, so it has both clocks and is never stored."""

from collections.abc import Sequence

from ...schema.files import DELETED, FILE_STATUS, RENAMED_TO
from ...schema.limits import check_count
from ..store.database import Row
from .view import View, holds

_IS_REMOVAL = f"""gone.project = $project AND NOT gone.negated AND {holds("gone")}
  AND (gone.predicate_key = '{FILE_STATUS}' AND gone.value = '{DELETED}'
    OR gone.predicate_key = '{RENAMED_TO}' AND gone.host = 'git')"""
# What the history says of a file is not outdated by the file's end.
_CAN_GO_STALE = f"NOT coalesce(f.predicate_key, '') IN ['{FILE_STATUS}', '{RENAMED_TO}', 'reverts'] AND NOT f.negated"

_OF_VERSIONS = f"""
UNWIND $ids AS id MATCH (f:Fact {{version_id: id}}) WHERE {_CAN_GO_STALE}
MATCH (f)-[:SUBJECT_OF|OBJECT|ABOUT]-(file:Entity)
WHERE EXISTS {{ MATCH (file)-[:SUBJECT_OF|ABOUT]-(gone:Fact) WHERE {_IS_REMOVAL} }}
RETURN DISTINCT id
"""
_IN_PROJECT = f"""
UNWIND ['{FILE_STATUS}', '{RENAMED_TO}'] AS predicate
MATCH (gone:Fact) USING INDEX gone:Fact(project, predicate_key, ordinal)
WHERE gone.project = $project AND gone.predicate_key = predicate AND gone.ordinal IS NOT NULL
MATCH (gone)-[:SUBJECT_OF|ABOUT]-(file:Entity) WHERE {_IS_REMOVAL}
MATCH (file)-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact) WHERE {holds("f")} AND {_CAN_GO_STALE}
WITH DISTINCT f, file, gone ORDER BY gone.valid_from DESC, f.ordinal, file.key LIMIT $most
RETURN properties(f) AS fact, file.name AS file, properties(gone) AS removal
"""


def stale_versions(view: View, version_ids: Sequence[str]) -> dict[str, bool]:
    return {row["id"]: True for row in view.read(_OF_VERSIONS, ids=list(version_ids))}


def stale_facts(view: View, first: int) -> list[Row]:
    check_count("first", first)
    return view.read(_IN_PROJECT, most=first)
