"""everwhen's own exports."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ....extractors.known_secrets import KnownSecrets
from ....extractors.redact_record import redacted
from ....extractors.sources.source import Source
from ....schema import limits
from ....schema.errors import BadInput, StoreTooNew
from ....schema.export_format import FORMAT, Line, decoded
from ....schema.ids import prefix_of
from ...client import Client
from ...reviewer import inside_agent, reviewer_client
from ..importer import Importer
from ..sink import Sink

_PLAN = """query($project: String!, $checksum: String!, $ids: [ID!]!) {
  restorePlan(project: $project, checksum: $checksum, ids: $ids) { asIs newIds } }"""
_RESTORE = """mutation($project: String!, $checksum: String!, $asIs: Boolean!, $newIds: Boolean!, $lines: [JSON!]!,
  $last: Boolean!) {
  restore(project: $project, checksum: $checksum, asIs: $asIs, newIds: $newIds, lines: $lines, last: $last) {
    known } }"""
_COUNTED = {"Observation": ("observations", "obs"), "Assertion": ("facts", "fact"), "Task": ("tasks", "task")}
_SAMPLE_IDS_PER_LABEL = 20
# Small enough that a live write does not wait long behind one batch.
_BATCH_CHARS = 150_000


@dataclass
class _Contents:
    nodes: Counter[str] = field(default_factory=Counter)
    sample_ids: list[str] = field(default_factory=list)
    # The texts that today's rules will mask, before and after: by their observation, and by each fact said in one.
    masked: dict[str, tuple[str, str]] = field(default_factory=dict)

    def note_masking(self, line: Line) -> None:
        """Links follow the nodes."""
        match line:
            case {"node": "Observation", "properties": {"id": str(observation), "text": str(text)}}:
                if (clean := redacted(text)) != text:
                    self.masked[observation] = (text, clean)
            case {"link": "SAID_IN", "from": [_, str(fact)], "to": [_, str(said_in)]} if said_in in self.masked:
                self.masked[fact] = self.masked[said_in]

    def move_span(self, line: Line) -> None:
        """The daemon masks each batch by itself, and so never sees a fact beside the text that it points into."""
        match line.get("properties"):
            case {"id": str(fact), "span": [int(), int()] as span} if fact in self.masked:
                line["properties"]["span"] = KnownSecrets().moved_span(span, *self.masked[fact])


def _read(source: Source, sink: Sink) -> None:
    # It can bring approved facts into any project, wherever it lies.
    if not source.named:
        sink.skip("export that was only found; a person imports one by naming it")
        return
    if inside_agent() and not sink.dry_run:
        raise BadInput("An export can hold approved facts, so importing it is a person's decision. Ask the user to.")
    checksum, projects = _survey(source)
    # One that was forgotten whole has left only tombstones.
    own_projects = [name for name in projects if name != "@user" and set(projects[name].nodes) != {"Tombstone"}]
    if sink.named_project is not None and len(own_projects) > 1 and sink.named_project not in projects:
        names = ", ".join(own_projects)
        raise BadInput(f"It holds several projects ({names}). Name one of them, or leave --project out.")
    if sink.since is not None:
        raise BadInput("An export is imported whole, so --since does not apply.")
    only = sink.named_project if sink.named_project in projects else None
    records = ((name, line) for name, line in _lines(source) if "node" in line or "link" in line)
    for name, lines in groupby(records, key=lambda pair: pair[0]):
        project = name if own_projects and name not in own_projects else sink.named_project or name
        if only in (None, name) and sink.admits(project):
            known: Counter[str] = Counter()
            if not sink.dry_run:
                ids = _send(
                    reviewer_client(sink.client.home),
                    project,
                    checksum,
                    projects[name],
                    (line for _, line in lines),
                    sink,
                )
                known.update(map(prefix_of, ids))
            for label, (kind, prefix) in _COUNTED.items():
                sink.count(kind, project, projects[name].nodes[label] - known[prefix], known[prefix])


def _survey(source: Source) -> tuple[str, dict[str, _Contents]]:
    """Reads all of it, so that damage is found before anything is sent."""
    from ....graph.store.migrations.runner import MIGRATIONS

    projects: dict[str, _Contents] = defaultdict(_Contents)
    for name, line in _lines(source):
        if line.get("graph_format", 0) > len(MIGRATIONS):
            raise StoreTooNew("This export comes from a newer everwhen. Upgrade to read it.")
        if "node" in line or "link" in line:
            projects[name].note_masking(line)
        if "node" in line:
            contents = projects[name]
            contents.nodes[line["node"]] += 1
            if contents.nodes[line["node"]] <= _SAMPLE_IDS_PER_LABEL and "id" in line.get("properties", ()):
                contents.sample_ids.append(line["properties"]["id"])
    return line["sha256"], projects


def _lines(source: Source) -> Iterator[tuple[str, Line]]:
    """Each with the project that it belongs to."""
    name = ""
    with source.open() as file:
        for line in decoded(file):
            name = line.get("project", name)
            yield name, line


def _send(
    client: Client, project: str, checksum: str, contents: _Contents, lines: Iterator[Line], sink: Sink
) -> Iterator[str]:
    """Yields the ids of the records that the project has already, or has forgotten."""
    # Whether the project is empty is known only once what is queued for it has landed.
    client.wait_until_applied()
    plan = client.execute(_PLAN, project=project, checksum=checksum, ids=contents.sample_ids)["restorePlan"]
    if not plan["asIs"]:
        sink.warn(f"{project} already has history, so what it lacked is recorded as of now, and the rest is skipped.")
    if plan["newIds"]:
        sink.warn(f"Its ids are in use in another project, so the records in {project} get new ones.")

    def send(batch: list[Line], last: bool) -> list[str]:
        receipt = client.execute(_RESTORE, project=project, checksum=checksum, lines=batch, last=last, **plan)
        return list(receipt["restore"]["known"])

    batch: list[Line] = []
    chars = 0
    for line in lines:
        contents.move_span(line)
        batch.append(line)
        chars += len(json.dumps(line))
        if len(batch) == limits.INPUTS_PER_MUTATION or chars > _BATCH_CHARS:
            yield from send(batch, last=False)
            batch, chars = [], 0
    yield from send(batch, last=True)


importer = Importer(
    name="export",
    description="a file written by `everwhen export`",
    detect=lambda source: f'"{FORMAT}"' in source.head[:200] or source.head.lstrip().startswith('{"node": '),
    read=_read,
    priority=95,
)
