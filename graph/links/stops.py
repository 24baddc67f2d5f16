"""The records that a walk passed, and each link between them in words."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...extractors.summaries.wording import shortened
from ..queries.entities import ENTITY as ENTITY_ROW
from ..queries.exchanges import HELD
from .kinds import ENTITY, EXCHANGE, FACT, OBSERVATION, TASK, Link, Node
from .walk import Walk

_QUOTED_CHARS = 100
_ROWS = f"""
RETURN
  COLLECT {{ UNWIND $given.{FACT} AS id MATCH (f:Fact {{version_id: id}})
    RETURN [id, properties(f), f.text] }} AS {FACT},
  COLLECT {{ UNWIND $given.{OBSERVATION} AS id MATCH (o:Observation {{id: id}})
    RETURN [id, properties(o), coalesce(o.command, o.title, left(o.text, 400))] }} AS {OBSERVATION},
  COLLECT {{ UNWIND $given.{EXCHANGE} AS id MATCH (x:Exchange {{id: id}}) RETURN [id, properties(x), head(COLLECT {{
    MATCH (x)-[held:HOLDS]->(o) WHERE o.role <> 'TOOL' AND {HELD}
    RETURN coalesce(o.title, left(o.text, 400)) ORDER BY o.at, o.position, o.id LIMIT 1
  }})] }} AS {EXCHANGE},
  COLLECT {{ UNWIND $given.{ENTITY} AS id RETURN [id, head(COLLECT {{
    UNWIND $projects AS project MATCH (e:Entity {{project: project, key: id}}) WHERE e.recorded_at <= $k
    RETURN {ENTITY_ROW} ORDER BY project <> $project
  }}), null] }} AS {ENTITY}
"""
_SAID = {"USER": "the prompt", "ASSISTANT": "the reply", "DOCUMENT": "the document", "TOOL": "the failure of"}


@dataclass(frozen=True)
class Stop:
    label: str
    # A row of that label, or a task.
    row: Any
    words: str


def stops_at(walk: Walk, nodes: Iterable[Node]) -> dict[Node, Stop]:
    """What has been forgotten meanwhile is left out."""
    stops, wanted = {}, {label: list[str]() for label in (FACT, OBSERVATION, EXCHANGE, ENTITY)}
    for node in dict.fromkeys(nodes):
        if node.label == TASK:
            stops[node] = Stop(TASK, walk.tasks[node.id], f"the task {_quoted(walk.tasks[node.id].title)}")
        elif node.label == ENTITY and (thing := walk.names.known(node.id)):
            stops[node] = Stop(ENTITY, thing.entity, thing.name)
        else:
            wanted[node.label].append(node.id)
    for label, rows in walk.view.read(_ROWS, given=wanted)[0].items() if any(wanted.values()) else ():
        stops |= {Node(label, id): Stop(label, row, _words(label, row, text or "")) for id, row, text in rows if row}
    return stops


def why(link: Link, stops: dict[Node, Stop]) -> str:
    sentence = f"{stops[link.source].words} {link.verb} {stops[link.target].words}."
    return sentence[0].upper() + sentence[1:]


def _words(label: str, row: Any, text: str) -> str:
    if label == ENTITY:
        return str(row["name"])
    if label == FACT:
        return f"the {row['kind'].lower()} {_quoted(text)}"
    if label == OBSERVATION:
        return f"{_SAID[row['role']]} {_quoted(text)}"
    kind = f"commit {row['commit'][:7]}" if "commit" in row else f"the {row['kind'].replace('_', ' ').lower()}"
    return f"{kind} {_quoted(text)}" if text else kind


def _quoted(text: str) -> str:
    return f'"{shortened(" ".join(text.split()), _QUOTED_CHARS)}"'
