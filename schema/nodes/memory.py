"""The nodes and relationships of memory. docs/graph.md describes each property.

neomodel cannot declare an index or constraint over several properties, so `__indexes__` and `__unique__` list those.
"""

from typing import Any

from neomodel import (
    ArrayProperty,
    BooleanProperty,
    FloatProperty,
    IntegerProperty,
    RelationshipTo,
    StringProperty,
    StructuredNode,
    StructuredRel,
)


def record_id(**options: Any) -> StringProperty:
    """neomodel reserves the attribute `id`, so declarations hold the property under another name."""
    return StringProperty(db_property="id", required=True, **(options or {"unique_index": True}))


class Record:
    """What most nodes have."""

    uid = record_id()
    project = StringProperty(required=True)
    recorded_at = IntegerProperty(required=True)


class IndexedRecord(Record):
    """For a label that is read by its project alone."""

    project = StringProperty(required=True, index=True)


class Recorded(StructuredRel):
    recorded_at = IntegerProperty(required=True)


class Mentions(Recorded):
    about = BooleanProperty()


class Supersedes(Recorded):
    displaced = BooleanProperty()


class DrawsOn(StructuredRel):
    quoted = BooleanProperty()


class MergedInto(StructuredRel):
    recorded_from = IntegerProperty(required=True)
    recorded_to = IntegerProperty(required=True)


class DuplicateOf(MergedInto):
    run = StringProperty(required=True)


class Project(StructuredNode):
    name = StringProperty(unique_index=True, required=True)
    authors = ArrayProperty(StringProperty())
    known_as = ArrayProperty(StringProperty())
    # Observations from this time on may still lack their exchange.
    placing_from = IntegerProperty()
    # When the last of those got theirs.
    placed_at = IntegerProperty()
    # Observations from this time on were read by an earlier extractor, or while its model was missing.
    unread_from = IntegerProperty()
    branches_changed_at = IntegerProperty()
    recorded_at = IntegerProperty()


class Session(StructuredNode):
    __unique__ = (("project", "key"),)
    __indexes__ = (("project", "started_at"),)

    uid = record_id()
    project = StringProperty(required=True)
    key = StringProperty(required=True)
    host = StringProperty()
    started_at = IntegerProperty()
    last_at = IntegerProperty()
    recorded_at = IntegerProperty()
    observations = RelationshipTo("Observation", "HAS")
    exchanges = RelationshipTo("Exchange", "HAS")


class Exchange(Record, StructuredNode):
    """A run of turns on one subject, a commit or a decision record. It holds no text, and only ever grows."""

    __indexes__ = (("project", "at"), ("project", "commit"), ("project", "source"))

    kind = StringProperty(required=True)
    session = StringProperty()
    commit = StringProperty()
    source = StringProperty()
    at = IntegerProperty(required=True)

    holds = RelationshipTo("Observation", "HOLDS", model=Recorded)
    touched = RelationshipTo("Entity", "TOUCHED", model=Recorded)
    led_to = RelationshipTo("Exchange", "LED_TO", model=Recorded)
    reverts = RelationshipTo("Exchange", "REVERTS", model=Recorded)
    revisits = RelationshipTo("Exchange", "REVISITS", model=Recorded)


class Gist(StructuredNode):
    """What an exchange is about, as numbers that later ones are compared with. It is made again, never exported."""

    __indexes__ = (("project", "at"),)

    project = StringProperty(required=True)
    at = IntegerProperty(required=True)
    model = StringProperty()

    of = RelationshipTo("Exchange", "OF")


class Observation(Record, StructuredNode):
    __indexes__ = (("project", "key"), ("project", "at"), ("project", "session", "at"), ("project", "recorded_at"))

    key = StringProperty()
    text = StringProperty(required=True)
    role = StringProperty(required=True)
    session = StringProperty()
    author = StringProperty()
    title = StringProperty()
    at = IntegerProperty(required=True)
    recorded_to = IntegerProperty(required=True)
    # A turn of a large import that has no mentions, facts or exchange yet.
    awaits_reading = BooleanProperty(index=True)
    # When it got them.
    read_at = IntegerProperty()
    next = RelationshipTo("Observation", "NEXT")
    next_turn = RelationshipTo("Observation", "NEXT_TURN")
    mentions = RelationshipTo("Entity", "MENTIONS", model=Mentions)
    duplicate_of = RelationshipTo("Observation", "DUPLICATE_OF", model=DuplicateOf)


class Entity(Record, StructuredNode):
    __unique__ = (("project", "key"),)
    # Finds the paths that end in a file's name.
    __text_indexes__ = ("key",)

    key = StringProperty(required=True)
    name = StringProperty(required=True)
    kind = StringProperty()
    subject_of = RelationshipTo("Fact", "SUBJECT_OF")
    merged_into = RelationshipTo("Entity", "MERGED_INTO", model=MergedInto)


class Assertion(Record, StructuredNode):
    __indexes__ = (
        ("project", "slot"),
        ("project", "key"),
        ("project", "subject_key"),
        ("project", "object_key"),
        ("project", "branch"),
    )

    slot = StringProperty(required=True)
    claim = StringProperty(required=True)
    text = StringProperty(required=True)
    negated = BooleanProperty()
    exclusive = BooleanProperty()
    valid_from = IntegerProperty(required=True)
    valid_to = IntegerProperty(required=True)
    said_at = IntegerProperty(required=True)
    retracted_at = IntegerProperty()
    said_in = RelationshipTo("Observation", "SAID_IN")
    # The other turns that it rests on, such as the "yes" to a proposal.
    draws_on = RelationshipTo("Observation", "DRAWS_ON", model=DrawsOn)


class Ending(Record, StructuredNode):
    __indexes__ = (("project", "claim"), ("project", "object_key"), ("project", "branch"))

    at = IntegerProperty(required=True)
    by = StringProperty(index=True)
    # The judge found that `by` replaces the claim. Where it is only a guess, it ends nothing and shows as a conflict.
    inferred = BooleanProperty()
    guessed = BooleanProperty()


class BranchOutcome(IndexedRecord, StructuredNode):
    """What became of a branch, for whatever was said on it up to `through`."""

    branch = StringProperty(required=True)
    state = StringProperty(required=True)
    through = IntegerProperty(required=True)
    at = IntegerProperty(required=True)
    into = StringProperty()


class Fact(StructuredNode):
    """One version. All the versions of a fact share its id."""

    __indexes__ = (
        ("project", "ordinal"),
        ("project", "slot", "ordinal"),
        ("project", "subject_key", "ordinal"),
        ("project", "object_key", "ordinal"),
        ("project", "predicate_key", "ordinal"),
        ("project", "kind", "ordinal"),
        ("project", "changed_at"),
    )

    uid = record_id(index=True)
    version_id = StringProperty(unique_index=True, required=True)
    project = StringProperty(required=True)
    kind = StringProperty(required=True)
    text = StringProperty(required=True)
    predicate = StringProperty()
    value = StringProperty()
    negated = BooleanProperty()
    tags = ArrayProperty(StringProperty())
    confidence = FloatProperty()
    valid_from = IntegerProperty(required=True)
    valid_to = IntegerProperty(required=True)
    recorded_from = IntegerProperty(required=True)
    recorded_to = IntegerProperty(required=True)
    object_entity = RelationshipTo("Entity", "OBJECT")
    about = RelationshipTo("Entity", "ABOUT")
    evidence = RelationshipTo("Observation", "EVIDENCE", model=Recorded)
    stated_by = RelationshipTo("Assertion", "STATED_BY", model=Recorded)
    supersedes = RelationshipTo("Fact", "SUPERSEDES", model=Supersedes)


class Passage(StructuredNode):
    """What the two search indexes hold: a part of an observation, or a version of a fact."""

    __indexes__ = (("lacks_vector", "at"),)

    project = StringProperty(required=True, index=True)
    record = StringProperty(required=True)
    terms = StringProperty()
    scope = StringProperty()
    asks = BooleanProperty()
    at = IntegerProperty(required=True)
    lacks_vector = BooleanProperty(index=True)
    of_observation = RelationshipTo("Observation", "PART_OF")
    of_fact = RelationshipTo("Fact", "PART_OF")
