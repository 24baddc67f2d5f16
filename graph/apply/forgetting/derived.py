"""What `forget` asks of the features that keep records of their own, or copies of text."""

from ....extractors.sources.knowledge.wording import spans_saying
from ....schema.files import SOURCE_KEYS, source_prefix
from ....schema.model_findings import event_id_for
from ...records.doomed import Doomed
from ...records.withheld import withhold
from ...records.write import Write
from ...work import erasing as work

_VERSIONS = """
MATCH (o:Observation) USING INDEX o:Observation(project, key)
WHERE o.project = $project AND o.key STARTS WITH row.prefix AND o.source = row.source
RETURN o.id AS id, o.text AS text, row.said AS said
"""
_SOURCES = "MATCH (:Assertion {id: row})-[:SAID_IN|DRAWS_ON]->(o) RETURN row AS assertion, o.id AS id"
_MEMBERS = """
MATCH (member:Entity)-[:MERGED_INTO*0..]->(:Entity {project: $project, key: row})
RETURN member.key AS key, [(o:Observation)-[:MENTIONS]->(member) WHERE o.extracted IS NOT NULL | o.id] AS observations
"""
# A model reads a whole exchange, so what it wrote about one turn may have the words of another.
_CLEAR = """
MATCH (:Observation {id: row})-[:HOLDS*0..2]-(o:Observation) WHERE o.extracted IS NOT NULL WITH DISTINCT o
REMOVE o.summary_title, o.summary_gist, o.summarised_at RETURN o.extracted AS hashes
"""
# Besides memory itself, the labels whose ids can be given to `forget`. They are deleted and get tombstones.
OTHER_LABELS = ("Summary", *work.LABELS)


def erase_derived(write: Write, doomed: Doomed) -> None:
    """Called before anything is deleted. Each may add to what is doomed."""
    for erase in (_cut_from_documents, _erase_model_findings, _erase_upkeep, work.erase):
        erase(write, doomed)


def _cut_from_documents(write: Write, doomed: Doomed) -> None:
    """A fact that an importer read from a document is erased from every stored version of that document."""
    rows = [
        {
            "prefix": source_prefix(each["key"]),
            "source": each.get("source"),
            "said": [each["text"], each.get("reason", "")],
        }
        for each in doomed.assertions.values()
        if each.get("key", "").startswith(SOURCE_KEYS)
    ]
    for version in write.each(rows, _VERSIONS):
        if version["id"] in doomed.observations:
            continue
        if spans := [span for said in version["said"] for span in spans_saying(version["text"], said)]:
            doomed.cuts.setdefault(version["id"], []).extend(spans)
            doomed.texts[version["id"]] = version["text"]


def _erase_model_findings(write: Write, doomed: Doomed) -> None:
    """Forgetting reaches what a model wrote about an observation, and bars it from being extracted again."""
    members = write.each(sorted(doomed.entity_keys), _MEMBERS)
    # What went only because its observation did may well be said elsewhere.
    ids = list(doomed.assertions)
    sources = write.each(ids, _SOURCES)
    incidental = {row["assertion"] for row in sources if row["id"] in doomed.observations}
    claims = (doomed.assertions[each]["claim"] for each in ids if each not in incidental)
    withhold(write, (member["key"] for member in members), claims)

    touched = {*doomed.observations, *doomed.cuts, *(row["id"] for row in sources)}
    touched.update(each for member in members for each in member["observations"])
    # A tombstone under an event's id empties that event in every home's outbox.
    write.each(
        [event_id_for(each) for row in write.each(sorted(touched), _CLEAR) for each in row["hashes"]],
        "MERGE (t:Tombstone {id: row}) SET t.project = $project, t.recorded_at = $now",
    )


def _erase_upkeep(write: Write, doomed: Doomed) -> None:
    """Signals, duplicate links and stored summaries go with the records that they came from."""
    changed = [*doomed.observations, *doomed.cuts]
    touched = write.each(changed, "MATCH (o:Observation {id: row}) RETURN DISTINCT o.session AS session")
    sessions = {each.get("session") for each in (*touched, *doomed.assertions.values())} | doomed.session_keys
    # A model may have put any sentence of a session into its own words, so the whole summary goes.
    if keys := [key for key in sessions if key is not None]:
        write.run(
            "MATCH (s:Summary {project: $project}) WHERE any(key IN s.sessions WHERE key IN $keys) DETACH DELETE s",
            keys=keys,
        )
    write.each(list(doomed.cuts), "MATCH (:Observation {id: row})-[link:DUPLICATE_OF]-() DELETE link")
    # A fact keeps its id, and so its signals, while any other statement supports it.
    fact_ids = {each.get("inherited_id", each["id"]) for each in doomed.assertions.values()} | set(doomed.assertions)
    write.each(
        [*doomed.observations, *fact_ids],
        "MATCH (s:Signal {record: row}) WHERE NOT EXISTS { "
        "  MATCH (:Fact {id: row})-[:STATED_BY]->(a) WHERE NOT a.id IN $doomed } DELETE s",
        doomed=list(doomed.assertions),
    )
