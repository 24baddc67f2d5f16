"""Nodes that keep the store itself in order."""

from neomodel import ArrayProperty, IntegerProperty, StringProperty, StructuredNode

from .memory import record_id


class Store(StructuredNode):
    """The only one: the number of the last migration, and the model that made the vectors."""

    uid = record_id()
    version = IntegerProperty()
    embedding_model = StringProperty()
    dimensions = IntegerProperty()


class Clock(StructuredNode):
    """The only one: the last recorded time. Every write locks it first."""

    uid = record_id()
    at = IntegerProperty()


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
