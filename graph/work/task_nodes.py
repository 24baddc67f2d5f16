"""Keeping the `Task` nodes, their relationships and what blocks them in step with the changes."""

from collections.abc import Iterable, Sequence

from ...schema.drafts import Mention
from ...schema.names import entity_key
from ...schema.times import OPEN
from ...schema.work.board import blocked_by
from ...schema.work.tasks import Task, TaskChange, fold, properties_of, task_from
from ..records.entities import ensure_entities
from ..records.write import Write
from .queries.tasks import by_task

_STORE = """
MERGE (t:Task {id: row.id}) SET t = row, t.project = $project
WITH t CALL (t) { MATCH (t)-[link:CHILD_OF|DISCOVERED_FROM|RELATED_TO|RESTS_ON|ABOUT|WORKED_IN]->() DELETE link }
CALL (t) { MATCH (t)<-[link:BLOCKS]-() DELETE link }
CALL (t) { MATCH (c:TaskChange {task: t.id}) WHERE NOT EXISTS { (c)<-[:HAS]-() } CREATE (t)-[:HAS]->(c) }
"""
_LINK = """
MATCH (t:Task {id: row[0]})
CALL (t) { UNWIND t.blockers AS id MATCH (other:Task {id: id}) CREATE (other)-[:BLOCKS]->(t) }
CALL (t) { UNWIND t.parents AS id MATCH (other:Task {id: id}) CREATE (t)-[:CHILD_OF]->(other) }
CALL (t) { UNWIND t.discovered_from AS id MATCH (other:Task {id: id}) CREATE (t)-[:DISCOVERED_FROM]->(other) }
CALL (t) { UNWIND t.related AS id MATCH (other:Task {id: id}) CREATE (t)-[:RELATED_TO]->(other) }
CALL (t) { UNWIND t.facts AS id MATCH (a:Assertion {id: id}) CREATE (t)-[:RESTS_ON]->(a) }
CALL (t) { UNWIND t.sessions AS key MATCH (s:Session {project: $project, key: key}) CREATE (t)-[:WORKED_IN]->(s) }
CALL (t, row) { UNWIND row[1] AS id MATCH (e:Entity {id: id}) CREATE (t)-[:ABOUT]->(e) }
"""
_AFFECTED = """
MATCH (:Task {id: row})-[:BLOCKS*0..1]->(waiting:Task) WITH DISTINCT waiting
MATCH (waiting)<-[:CHILD_OF*0..]-(t:Task) RETURN DISTINCT t.id AS id
"""
_SURROUNDINGS = """
MATCH (:Task {id: row})-[:CHILD_OF*0..]->(ancestor:Task) WITH DISTINCT ancestor
MATCH (ancestor)<-[:BLOCKS*0..1]-(t:Task) WITH DISTINCT t RETURN t {.*, description: ''} AS task
"""


def load_changes(write: Write, ids: Iterable[str]) -> dict[str, list[TaskChange]]:
    return by_task(write.each(list(ids), "MATCH (change:TaskChange {task: row}) RETURN properties(change) AS change"))


def store_tasks(write: Write, tasks: Sequence[Task]) -> None:
    write.each([properties_of(task) | {"open_from": task.open_from} for task in tasks], _STORE)
    files = ensure_entities(write, (Mention(path, "file") for task in tasks for path in task.files))
    write.each([[task.id, [files[entity_key(path)].id for path in task.files]] for task in tasks], _LINK)
    requeue(write, [task.id for task in tasks])


def refold_tasks(write: Write) -> None:
    """Make all the project's nodes anew, after changes have come in from another project or store."""
    query = "MATCH (c:TaskChange) WHERE c.project = $project AND c.recorded_at > 0 RETURN DISTINCT c.task AS id"
    ids = [row["id"] for row in write.run(query)]
    store_tasks(write, [task for changes in load_changes(write, ids).values() if (task := fold(changes))])


def requeue(write: Write, changed: Sequence[str]) -> None:
    """Work out again what blocks these tasks, and those that depend on them."""
    affected = [row["id"] for row in write.each(changed, _AFFECTED)]
    tasks = {row["task"]["id"]: task_from(row["task"]) for row in write.each(affected, _SURROUNDINGS)}
    rows = []
    for task in map(tasks.__getitem__, affected):
        holders = blocked_by(task, tasks)
        rows.append([task.id, holders, None if holders or task.open_from == OPEN else task.rank])
    write.each(rows, "MATCH (t:Task {id: row[0]}) SET t.blocked_by = row[1], t.queue = row[2]")
