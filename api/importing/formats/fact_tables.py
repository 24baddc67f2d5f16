"""Facts in bulk, from CSV, TSV or JSON Lines."""

import time

import click

from ....extractors.sources.source import Source
from ....extractors.sources.tables.facts import Calendar, fact_of
from ....extractors.sources.tables.rows import describes_facts, fields_named, has_triple, read_rows
from ....schema.errors import BadInput
from ..importer import Importer
from ..sink import Sink

_TABLES = (".csv", ".tsv", ".tab")
_JSON_LINES = (".jsonl", ".ndjson")


def _detect(source: Source) -> bool:
    """A table that the user named is taken even without a header, so that the refusal can say what is missing."""
    suffixes = (*_TABLES, *_JSON_LINES, *((".txt", ".json", "") if source.named else ()))
    if source.is_folder or source.suffix not in suffixes:
        return False
    if source.named and source.suffix in _TABLES:
        return True
    fields = fields_named(source.head)
    sentences = (
        source.named and source.suffix in _JSON_LINES and not any("role" in each for each in source.head_records)
    )
    return has_triple(fields) or (sentences and describes_facts(fields))


def _read(source: Source, sink: Sink) -> None:
    # Its rows would count as the user's own statements.
    if source.path in sink.strays and not source.named:
        sink.skip("table of facts that was only found; name it to import it")
        return
    calendar = Calendar(time.time_ns() // 1_000, sink.zone, sink.options.get("date_order"))
    unused: dict[str, None] = {}
    good = bad = 0
    for row in read_rows(source.text()):
        try:
            if row.problem:
                raise BadInput(row.problem)
            sink.remember(fact_of(row.cells, source.name, calendar), line=row.line)
        except BadInput as error:
            bad += 1
            sink.skip("bad row", row.line)
            sink.warn(str(error), row.line)
        else:
            good += 1
            unused |= dict.fromkeys(row.unused)
    if unused:
        sink.warn(f"These columns were not imported: {', '.join(unused)[:500]}.")
    if bad and not good:
        raise BadInput("Every row was refused, so nothing was imported.")


importer = Importer(
    "facts",
    "Facts in CSV, TSV or JSON Lines",
    _detect,
    _read,
    priority=40,
    options=[
        click.Option(
            ["--date-order"],
            type=click.Choice(["dmy", "mdy"]),
            help="How to read a date such as 03/04/2026 in a table or a decision record. Default: refuse it.",
        )
    ],
)
