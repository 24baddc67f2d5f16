"""A fact that an importer read from a document is erased from every stored version of that document."""

from ....extractors.sources.knowledge.wording import spans_saying
from ....schema.files import SOURCE_KEYS, source_prefix
from ...records.doomed import Doomed
from ...records.write import Write

_VERSIONS = """
MATCH (o:Observation) USING INDEX o:Observation(project, key)
WHERE o.project = $project AND o.key STARTS WITH row.prefix AND o.source = row.source
RETURN o.id AS id, o.text AS text, row.said AS said
"""


def erase(write: Write, doomed: Doomed) -> None:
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
