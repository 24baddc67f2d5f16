"""The material for context, read from the graph."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...extractors.exchanges.bearing import WELL_READ_PASSAGES, Match
from ...schema.branches import is_in_force
from ...schema.claims import ordinal
from ...schema.files import PATH_TAG, UNTOLD_TAGS
from ...schema.kinds import Role
from ...schema.names import entity_key
from ...schema.rows import FactRow
from ..links.changes import revert_of
from ..queries.branches import STAMP, not_in_force, notes_of, standing
from ..queries.entities import STANDS_FOR
from ..queries.exchanges import HELD, in_view
from ..queries.material import (
    DEPTH,
    DOCUMENT,
    MOST_COUNTED,
    MOST_NAMING,
    MOST_PATH_RULES,
    MOST_TURNS,
    NOTE,
    READ_CHARS,
    Found,
    Passage,
    Reader,
    Retired,
    Said,
    Source,
)
from ..queries.names import Names
from ..queries.provenance import retired_statements
from ..queries.view import View, holds
from ..recall.lanes import cosine_from
from ..recall.meaning import SIDE_THREADS
from ..recall.scope import RecallFilter, Scope
from ..store.backend import Backend
from ..store.database import Refused, Row

_SPOKEN = RecallFilter(roles=(Role.USER, Role.ASSISTANT, Role.DOCUMENT))
# Without its exchange, a proposal would be told without the answer to it.
_IS_READ = "o.awaits_reading IS NULL AND coalesce(o.read_at, 0) <= $k"
_MAY_BE_TOLD = f"{_IS_READ} AND none(tag IN coalesce(o.tags, []) WHERE tag IN {list(UNTOLD_TAGS)})"

_SOURCES = f"""
UNWIND $ids AS id
CALL (id) {{
  MATCH (x:Exchange {{id: id}})-[held:HOLDS]->(o) WHERE o.role <> 'TOOL' AND {HELD} AND {_MAY_BE_TOLD} RETURN x, o
  UNION ALL MATCH (o:Observation {{id: id}}) RETURN null AS x, o
}}
WITH id, x, o ORDER BY o.at, o.position, o.id
WITH id, x, collect(o) AS turns WHERE turns[0].project IN $projects
WITH *, turns[0] AS first
RETURN id, x.kind AS kind,
  first {{.role, .session, .host, .source, .files, .tags, .title, .project}} AS opening, COLLECT {{
  UNWIND range(0, size(turns) - 1) AS place WITH turns[place] AS o, size(turns) - place AS from_the_end
  WHERE from_the_end <= {MOST_TURNS} OR $reach[o.id] IS NOT NULL
  RETURN [o.id, o.role, o.author, left(o.text, coalesce($reach[o.id], {READ_CHARS})), o.at, COLLECT {{
    {retired_statements("o")} AND coalesce(a.host, '') <> 'git'
    RETURN [a.span, coalesce(a.object, a.value), COLLECT {{
      MATCH (a)<-[:STATED_BY]-(:Fact)<-[:SUPERSEDES*1..4]-(later:Fact) WITH DISTINCT later.id AS successor
      MATCH (f:Fact {{id: successor}}) WHERE {holds("f")} RETURN properties(f)
    }}]
  }}]
}} AS turns, [o IN turns WHERE o.unlanded OR o = last(turns) | {STAMP}] AS stamps, COLLECT {{
  MATCH (x)<-[link:REVISITS]-(later) WHERE link.recorded_at <= $k AND {in_view("later")}
  RETURN later.id ORDER BY later.at DESC
}} AS later, COLLECT {{
  MATCH (x)-[link:LED_TO]->(made) WHERE link.recorded_at <= $k RETURN {revert_of("made")} IS NOT NULL
}} AS undone
"""


class Stored:
    """A `Library` of one view of the graph."""

    def __init__(self, backend: Backend, view: View, wanted: RecallFilter = _SPOKEN) -> None:
        self._models, self._view, self._scope = backend.models, view, Scope(view, wanted)

    def search(self, prompt: str, terms: Sequence[str], reader: Reader, by_meaning: bool) -> Found:
        counting = SIDE_THREADS.submit(self._counts, terms, reader.session)
        vector = self._models.query_vector(prompt) if by_meaning else None
        try:
            rows = self._passages(terms, None if vector is None else vector.tolist())
        except Refused:
            if vector is None:
                raise
            # A `reembed` on any machine takes the vector index away for a moment.
            self._models.store_changed()
            rows = self._passages(terms, None)
        passages = [
            Passage(Match(source, record, start, end, said.split(), cosine), *rest)
            for source, record, start, end, said, cosine, *rest in rows
            # Reads are not snapshots: what is forgotten meanwhile comes back without its properties.
            if None not in (source, record, start, end, said)
        ]
        size, *counts = counting.result()
        return Found(passages, dict(zip(terms, counts, strict=True)), size)

    def sources(self, ids: Sequence[str], reach: Mapping[str, int]) -> list[Source]:
        rows = self._view.read(_SOURCES, ids=list(ids), reach=dict(reach))
        rows = [row for row in rows if all(turn[3] is not None for turn in row["turns"])]
        aside = not_in_force(self._view, [later for row in rows for later in row["later"]])
        labels = iter(standing(self._view, [stamp for row in rows for stamp in row["stamps"]]))
        return [
            _source(row)._replace(
                later=[later for later in row["later"] if later not in aside],
                branch_notes=notes_of(own),
                is_in_force=is_in_force(own[-1], self._view.branch),
            )
            for row in rows
            for own in [[next(labels) for _ in row["stamps"]]]
        ]

    def naming(self, names: Sequence[str]) -> tuple[list[str], list[FactRow]]:
        # The first name is the whole path, which leads to the file's former ones.
        file = Names(self._view).learn(names[:1])(names[0])
        entities = "UNWIND $keys AS key MATCH (e:Entity {project: $project, key: key})"
        found = self._view.read(
            f"""RETURN COLLECT {{
              {entities} MATCH (e)<-[link:TOUCHED]-(x) WHERE link.recorded_at <= $k WITH DISTINCT x WHERE {in_view("x")}
              RETURN x.id ORDER BY x.at DESC LIMIT {MOST_NAMING}
            }} AS sources, COLLECT {{
              UNWIND $projects AS project UNWIND $keys AS key MATCH (named:Entity {{project: project, key: key}})
              {STANDS_FOR} MATCH (e)-[:SUBJECT_OF|OBJECT|ABOUT]-(f:Fact) WHERE {self._view.visible("f")}
              WITH DISTINCT f ORDER BY f.ordinal DESC LIMIT {MOST_NAMING} RETURN properties(f)
            }} AS facts""",
            keys=list({*map(entity_key, names), *(each["key"] for each in (file.members if file else ()))}),
        )[0]
        return found["sources"], found["facts"]

    def path_rules(self) -> list[FactRow]:
        return self._view.column(
            "UNWIND $projects AS project MATCH (f:Fact) WHERE f.project = project AND f.kind = 'RULE' "
            f"AND f.ordinal < $end AND any(tag IN f.tags WHERE tag STARTS WITH $tag) AND {self._view.visible('f')} "
            f"RETURN properties(f) AS fact ORDER BY f.ordinal DESC LIMIT {MOST_PATH_RULES}",
            end=ordinal(self._view.valid_at + 1),
            tag=PATH_TAG,
        )

    def _counts(self, terms: Sequence[str], but_session: str | None) -> list[int]:
        """Lucene knows how rare a word is only over all projects, and does not say."""
        scope = self._scope.lucene_filter(but_session)

        def count(lucene: str, most: int) -> str:
            return f"COUNT {{ {self._view.graph.dialect.matching(lucene, most)} WHERE p.recorded_from <= $k RETURN p }}"

        (counts,) = self._view.column(
            f"RETURN [{count('$scope', WELL_READ_PASSAGES)}] + "
            f"COLLECT {{ UNWIND $searches AS lucene RETURN {count('lucene', MOST_COUNTED)} }} AS counts",
            scope=scope,
            searches=[f'{scope} +terms:"{term}"' for term in terms],
        )
        return list(counts)

    def _passages(self, terms: Sequence[str], vector: list[float] | None) -> list[list[Any]]:
        scope = self._scope
        searches = [f"{scope.matching()} RETURN p LIMIT {DEPTH}"]
        cosine = "null"
        if vector:
            cosine = cosine_from("vector.similarity.cosine(p.embedding, $vector)")
            searches.append(f"{scope.nearest(DEPTH)} RETURN p")
        rows = self._view.read(
            f"""CALL () {{ {" UNION ".join(searches)} }}
            MATCH (p)-[:PART_OF]->(o) WHERE CASE WHEN o:Fact THEN {self._view.visible("o")} ELSE {_MAY_BE_TOLD} END
            RETURN collect([
              coalesce([(x)-[held:HOLDS]->(o) WHERE held.recorded_at <= $k | x.id][0], p.record),
              p.record, p.start, p.end, p.terms, {cosine}, p.role, p.session, coalesce(o.said_at, p.at), o.source,
              CASE WHEN o:Fact THEN o {{.*, replaced: [
                (o)-[link:SUPERSEDES]->(old) WHERE link.recorded_at <= $k | coalesce(old.object, old.value)
              ]}} END
            ]) AS found""",
            lucene=scope.lucene(terms),
            vector=vector,
            **scope.parameters,
        )
        return list(rows[0]["found"])


def _source(row: Row) -> Source:
    first = row["opening"]
    return Source(
        row["id"],
        row["kind"] or (DOCUMENT if first["role"] == Role.DOCUMENT else NOTE),
        first["session"],
        first["host"],
        first["source"],
        [Said._make([*turn, [Retired(span, name) for span, name, _ in retired]]) for *turn, retired in row["turns"]],
        first["files"] or (),
        "reverted" in (first["tags"] or ()) or set(row["undone"]) == {True},
        row["later"],
        [fact for *_, retired in row["turns"] for _, _, facts in retired for fact in facts],
        first["title"],
        first["project"],
    )
