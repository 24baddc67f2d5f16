"""What edits and commits did to the code, as reads give it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...extractors.loops.moves import EDITING
from ...schema.errors import BadInput
from ...schema.files import path_and_name
from ...schema.kinds import FactKind
from ...schema.names import entity_key
from ...schema.rows import ExchangeRow, FactRow
from ...schema.times import DAY
from ..queries.branches import commit_in_force
from ..queries.briefing import newest_facts
from ..queries.exchanges import HELD, in_view
from ..queries.view import View

# Cypher: the observation `o` is a commit, or an edit that went through.
CHANGES = (
    "CASE WHEN o.files IS NULL OR o.failed THEN false WHEN o.role = 'DOCUMENT' THEN 'commit' IN coalesce(o.tags, []) "
    f"ELSE replace(toLower(coalesce(o.tool, '')), '_', '') =~ '.*({'|'.join(EDITING)}).*' END"
)
# Cypher: the link `m` and its observation `o` are in the view.
MENTIONED = "m.recorded_at <= $k AND o.recorded_to > $k AND o.at < $before AND coalesce(o.expires_at, $OPEN) > $v"


def revert_of(commit: str) -> str:
    """Cypher: the hash and time of the commit that takes it back, unless that was taken back too."""
    return f"""head(COLLECT {{
      MATCH ({commit})<-[undoing:REVERTS]-(revert) WHERE undoing.recorded_at <= $k AND revert.at <= $v
        AND EXISTS {{ MATCH (revert)-[:HOLDS]->(message) WHERE {commit_in_force("message")} }}
        AND NOT EXISTS {{ MATCH (revert)<-[redo:REVERTS]-(again) WHERE redo.recorded_at <= $k AND again.at <= $v }}
      RETURN [revert.commit, revert.at] ORDER BY revert.at DESC
    }})"""


def commit_row(commit: str) -> str:
    """Cypher: a `Commit`, given its message `o`."""
    lists = "coalesce(o.files, []), coalesce(o.symbols, [])"
    return f"[{commit}.id, {commit}.commit, {commit}.at, {lists}, {revert_of(commit)}]"


class Commit(NamedTuple):
    # Its exchange's.
    id: str
    sha: str
    at: int
    files: Sequence[str]
    symbols: Sequence[str]
    # The hash and the time of its revert.
    revert: tuple[str, int] | None


class Deed(NamedTuple):
    """One thing that was done to a file or a symbol."""

    # "symbols", "removed" or "rewritten": the list of the observation that has it.
    verb: str
    path: str
    at: int
    # None for an edit.
    sha: str | None


_OF_SYMBOLS = f"""
UNWIND $given.rows AS row MATCH (:Entity {{project: $project, key: row[1]}})<-[m:MENTIONS]-(o)
WHERE (o.symbols IS NOT NULL OR o.removed IS NOT NULL) AND {MENTIONED} AND o.at <= $v
  AND (coalesce(o.host, '') <> 'git' OR {commit_in_force("o")})
UNWIND ['symbols', 'removed', 'rewritten'] AS verb UNWIND [each IN o[verb] WHERE each ENDS WITH '#' + row[0]] AS symbol
WITH * ORDER BY o.at, o.position, o.id
RETURN row[0] AS name, collect([verb, symbol, o.at, CASE WHEN o.host = 'git' THEN substring(o.source, 4) END]) AS deeds
"""
_REWRITES = f"""
UNWIND $given.ids AS id MATCH (:Entity {{id: id}})<-[link:TOUCHED]-(x)
WHERE x.commit IS NOT NULL AND $since <= x.at <= $v AND link.recorded_at <= $k
WITH DISTINCT x MATCH (x)-[held:HOLDS]->(o) WHERE o.rewritten IS NOT NULL AND {HELD} AND {revert_of("x")} IS NULL
  AND {commit_in_force("o")}
UNWIND [each IN o.rewritten WHERE NOT each CONTAINS '#'] AS path
RETURN ['rewritten', path, x.at, x.commit] ORDER BY x.at, x.id
"""
_NEXT_COMMITS = f"""
UNWIND $given.rows AS row RETURN head(COLLECT {{
  MATCH (x:Exchange) WHERE x.project = $project AND row[0] <= x.at <= row[0] + {DAY} AND x.commit IS NOT NULL
  MATCH (x)-[held:HOLDS]->(o) WHERE {HELD} AND any(file IN o.files WHERE file IN row[1])
  WITH x, o ORDER BY x.at, x.id LIMIT 1 RETURN {commit_row("x")}
}})
"""
_LAST_COMMITS = f"""
UNWIND $ids AS at RETURN at AS id, head(COLLECT {{
  MATCH (x:Exchange) WHERE x.project = $project AND x.at <= at AND x.commit IS NOT NULL AND {in_view("x")}
  WITH x ORDER BY x.project DESC, x.at DESC, x.id LIMIT 1 RETURN properties(x)
}}) AS found
"""
_BY_HASH = f"""
MATCH (x:Exchange) WHERE x.project = $project AND x.commit STARTS WITH $start AND {in_view("x")}
RETURN properties(x) LIMIT 2
"""
_LAST_TOLD = """
OPTIONAL MATCH (:Exchange {id: $id})-[:HOLDS]->()<-[:SAID_IN]-(a {rule: 'git history'}) WHERE a.recorded_at <= $k
RETURN max(a.valid_from)
"""


def deeds_to_symbols(view: View, names: Sequence[str]) -> dict[str, list[Deed]]:
    """Oldest first."""
    rows = view.read(_OF_SYMBOLS, given={"rows": [[name, entity_key(name)] for name in names]}) if names else []
    return {
        row["name"]: [Deed(verb, path_and_name(symbol)[0], *rest) for verb, symbol, *rest in row["deeds"]]
        for row in rows
    }


def rewrites_of(view: View, file_ids: Sequence[str], since: int) -> list[Deed]:
    """The whole files that the commits of these files rewrote, oldest first."""
    return (
        [Deed(*row) for row in view.column(_REWRITES, given={"ids": list(file_ids)}, since=since)] if file_ids else []
    )


def next_commits(view: View, edits: Sequence[tuple[int, Sequence[str]]]) -> list[Commit | None]:
    """For each time and files edited then: the first commit of any of them, if it came within a day."""
    return (
        [row and Commit(*row) for row in view.column(_NEXT_COMMITS, given={"rows": list(map(list, edits))})]
        if edits
        else []
    )


def last_commits(view: View, times: Sequence[int]) -> dict[int, ExchangeRow | None]:
    return {row["id"]: row["found"] for row in view.read(_LAST_COMMITS, ids=list(times))}


def find_commit(view: View, start: str) -> ExchangeRow | None:
    found = view.column(_BY_HASH, start=start)
    if len(found) > 1:
        raise BadInput(f"Several commits start with {start}. Give more of the hash.")
    return found[0] if found else None


def held_at(view: View, commit: ExchangeRow, kinds: Sequence[str] | None, first: int) -> tuple[View, list[FactRow]]:
    """The view just after a commit, and its facts, newest first. Git's own are dated by a rebase, if there was one."""
    (latest,) = view.column(_LAST_TOLD, id=commit["id"])
    then = replace(view, valid_at=max(commit["at"], latest or commit["at"]), valid_at_given=True)
    facts = newest_facts(then, kinds or [kind.value for kind in FactKind], first)
    return then, sorted(facts, key=lambda fact: fact["ordinal"], reverse=True)[:first]
