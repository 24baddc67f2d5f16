"""The nodes of work: tasks, proposals, goals, checkpoints and fixes.

`Task` and `Goal.status` say how things stand now. The past is read from the other nodes, which never change.
"""

from neomodel import ArrayProperty, BooleanProperty, IntegerProperty, RelationshipTo, StringProperty, StructuredNode

from .memory import Assertion, Entity, IndexedRecord, Observation, Record, Session, record_id


class Task(StructuredNode):
    """`queue` is set while nothing blocks it, and sorts by priority. It is then ready from `open_from`."""

    __indexes__ = (("project", "key"), ("project", "status"), ("project", "queue"))

    uid = record_id()
    project = StringProperty(required=True)
    key = StringProperty()
    title = StringProperty(required=True)
    status = StringProperty(required=True)
    priority = IntegerProperty(required=True)
    labels_ = ArrayProperty(StringProperty(), db_property="labels")
    queue = StringProperty()
    open_from = IntegerProperty(required=True)
    changes = RelationshipTo("TaskChange", "HAS")
    blocks = RelationshipTo("Task", "BLOCKS")
    child_of = RelationshipTo("Task", "CHILD_OF")
    discovered_from = RelationshipTo("Task", "DISCOVERED_FROM")
    related_to = RelationshipTo("Task", "RELATED_TO")
    rests_on = RelationshipTo(Assertion, "RESTS_ON")
    about = RelationshipTo(Entity, "ABOUT")
    worked_in = RelationshipTo(Session, "WORKED_IN")


class TaskChange(Record, StructuredNode):
    __indexes__ = (("project", "recorded_at"),)

    task = StringProperty(required=True, index=True)
    patch = StringProperty(required=True)
    at = IntegerProperty(required=True)


class Proposal(Record, StructuredNode):
    __indexes__ = (("project", "recorded_at"),)

    text = StringProperty()
    topic = StringProperty(required=True)
    reason = StringProperty()
    replaces = StringProperty(index=True)
    at = IntegerProperty(required=True)


class Review(Record, StructuredNode):
    """A person's verdict on a proposal. `fact` is the id of the assertion that an approval made."""

    __indexes__ = (("project", "recorded_at"),)

    proposal = StringProperty(required=True, index=True)
    approved = BooleanProperty(required=True)
    fact = StringProperty(index=True)
    at = IntegerProperty(required=True)
    of = RelationshipTo("Proposal", "OF")


class Goal(Record, StructuredNode):
    __indexes__ = (("project", "recorded_at"),)

    title = StringProperty(required=True)
    status = StringProperty(required=True)
    at = IntegerProperty(required=True)
    steps = RelationshipTo("Step", "HAS")
    serves = RelationshipTo("Task", "SERVES")


class Step(IndexedRecord, StructuredNode):
    """`status`, `iteration` and `failures` say where it left its goal."""

    goal = StringProperty(required=True, index=True)
    phase = StringProperty(required=True)
    text = StringProperty(required=True)
    status = StringProperty(required=True)
    at = IntegerProperty(required=True)


class Checkpoint(Record, StructuredNode):
    __indexes__ = (("project", "at"),)

    cause = StringProperty(required=True)
    summary = StringProperty()
    session = StringProperty()
    goal = StringProperty(index=True)
    at = IntegerProperty(required=True)


class Fix(Record, StructuredNode):
    """An error that went away. It holds no text: `failure`, `changes`, `remark` and `success` are observations' ids."""

    __indexes__ = (("project", "recorded_at"),)

    signature = ArrayProperty(StringProperty(), required=True)
    failure = StringProperty(required=True)
    changes = ArrayProperty(StringProperty(), required=True)
    at = IntegerProperty(required=True)
    fixes = RelationshipTo(Observation, "FIXES")
    changed = RelationshipTo(Observation, "CHANGED")
