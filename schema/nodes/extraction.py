"""What people decided about extracted facts, which a later extraction must respect."""

from neomodel import IntegerProperty, StringProperty, StructuredNode

from .memory import record_id


class Withheld(StructuredNode):
    """The digest of a forgotten entity or claim. Observations recorded before it never yield that again."""

    __indexes__ = (("project", "digest"),)

    uid = record_id()
    project = StringProperty(required=True, index=True)
    digest = StringProperty(required=True)
    recorded_at = IntegerProperty(required=True)


class Dismissal(StructuredNode):
    """Somebody looked at a conflict, and said that both facts hold."""

    uid = record_id()
    project = StringProperty(required=True, index=True)
    conflict = StringProperty(required=True)
    recorded_at = IntegerProperty(required=True)
