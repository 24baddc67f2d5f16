"""What people decided about extracted facts, which a later extraction must respect."""

from neomodel import StringProperty, StructuredNode

from .memory import IndexedRecord


class Withheld(IndexedRecord, StructuredNode):
    """The digest of a forgotten entity or claim. Observations recorded before it never yield that again."""

    __indexes__ = (("project", "digest"),)

    digest = StringProperty(required=True)


class Dismissal(IndexedRecord, StructuredNode):
    """Somebody looked at a conflict, and said that both facts hold."""

    conflict = StringProperty(required=True)
