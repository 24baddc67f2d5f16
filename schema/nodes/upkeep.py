"""The nodes behind weight and consolidation. docs/upkeep.md describes them."""

from neomodel import (
    ArrayProperty,
    BooleanProperty,
    FloatProperty,
    IntegerProperty,
    RelationshipTo,
    StringProperty,
    StructuredNode,
)

from .memory import IndexedRecord, record_id


class Signal(IndexedRecord, StructuredNode):
    """Feedback on a record, its being pinned, kept or marked and the undoing of that, or its being opened."""

    record = StringProperty(required=True, index=True)
    kind = StringProperty(required=True)
    score = FloatProperty()
    at = IntegerProperty(required=True)


class Consolidation(IndexedRecord, StructuredNode):
    """One run that changed something."""

    automatic = BooleanProperty()
    undone_at = IntegerProperty()


class Summary(StructuredNode):
    """Stands for the sessions whose keys it lists. It is in neither search index."""

    uid = record_id()
    project = StringProperty(required=True, index=True)
    kind = StringProperty(required=True)
    text = StringProperty(required=True)
    sessions = ArrayProperty(StringProperty())
    recorded_from = IntegerProperty(required=True)
    recorded_to = IntegerProperty(required=True)
    summarises = RelationshipTo("Session", "SUMMARISES")
    quotes = RelationshipTo("Observation", "QUOTES")
