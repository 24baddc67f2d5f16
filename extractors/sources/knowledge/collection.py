"""Documents that are read together, each as what it turns out to be."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from ..contents import Contents
from ..dates import DateOrder
from .decision_links import find_links
from .decision_log import read_log
from .decision_record import DecisionRecord, is_template, read_record
from .document import Document
from .instructions import is_instruction_file, is_memory_note, read_instructions, read_memory_note
from .outsiders import outsider_tag
from .pages import read_page


@dataclass(slots=True)
class Reading:
    contents: list[Contents] = field(default_factory=list)
    records: list[DecisionRecord] = field(default_factory=list)
    templates: list[str] = field(default_factory=list)


def read_collection(
    documents: Sequence[Document], wanted: Collection[str], zone: tzinfo | None, order: DateOrder | None
) -> Reading:
    """Documents outside `wanted` are neighbours. One is taken only if it is a record linked to a wanted one."""
    reading = Reading()
    records = []
    for document in documents:
        if tag := outsider_tag(document):
            if document.source in wanted:
                observations = document.observations(extract=False, tags=("document", tag))
                reading.contents.append(Contents(document.source, document.changed_at, observations))
            continue
        for_agents = is_instruction_file(document.path) or is_memory_note(document)
        if record := None if for_agents else read_record(document, zone, order):
            records.append(record)
        elif document.source in wanted:
            if not for_agents and is_template(document):
                reading.templates.append(document.source)
            else:
                reading.contents.append(_contents(document, zone))
    links = find_links(records)
    taken = set(wanted)
    pairs = [{link.newer, link.older} for link in links]
    while more := {end for pair in pairs if pair & taken for end in pair} - taken:
        taken |= more
    reading.records = [record for record in records if record.document.source in taken]
    reading.contents += read_log(reading.records, [link for link in links if link.newer in taken])
    return reading


def _contents(document: Document, zone: tzinfo | None) -> Contents:
    if is_memory_note(document):
        return read_memory_note(document, zone)
    if is_instruction_file(document.path):
        return read_instructions(document)
    return read_page(document)
