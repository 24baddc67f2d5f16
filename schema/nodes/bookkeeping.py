"""Nodes that keep the store itself in order."""

from neomodel import ArrayProperty, BooleanProperty, IntegerProperty, StringProperty, StructuredNode

from .memory import record_id


class Store(StructuredNode):
    """The only one: the number of the last migration, and the model that made the vectors."""

    uid = record_id()
    # Random, and kept by a backup: tells a restored store from another one.
    identity = StringProperty()
    version = IntegerProperty()
    migrating_to = IntegerProperty()
    embedding_model = StringProperty()
    dimensions = IntegerProperty()
    # Set while `reembed` removes the last model's vectors.
    clearing = BooleanProperty()


class Clock(StructuredNode):
    """The only one: the last recorded time. Every write locks it first."""

    uid = record_id()
    at = IntegerProperty()


class Outbox(StructuredNode):
    """The watermark of one home: the recorded time of its last write."""

    uid = record_id()
    machine = StringProperty()
    recorded_at = IntegerProperty()


class Applied(StructuredNode):
    """Marks an event that has no node of its own as applied."""

    uid = record_id()
    project = StringProperty(index=True)
    recorded_at = IntegerProperty()


class Tombstone(StructuredNode):
    """All that is left of a forgotten record. `trimmed` lists the observations that lost a sentence with it."""

    __indexes__ = (("project", "key_digest"),)

    uid = record_id()
    project = StringProperty()
    key_digest = StringProperty()
    trimmed = ArrayProperty(StringProperty())
    recorded_at = IntegerProperty(index=True)
