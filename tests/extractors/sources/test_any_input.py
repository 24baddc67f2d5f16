"""Whatever a file holds, a reader gives records or a refusal, and never a crash."""

import contextlib
import sqlite3
from datetime import UTC

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.extractors.sources.knowledge.collection import read_collection
from everwhen.extractors.sources.knowledge.document import Document
from everwhen.extractors.sources.peers import agentmemory, aoms, memmesh
from everwhen.extractors.sources.peers.store import Store
from everwhen.extractors.sources.source import READ_ERRORS, Source
from everwhen.extractors.sources.tables.facts import Calendar, fact_of
from everwhen.extractors.sources.tables.rows import read_rows
from everwhen.schema.errors import BadInput

quick = settings(max_examples=50, derandomize=True, deadline=None, database=None)
DATES = ["2021-03-04", "0001-01-01", "9999-12-31", "99999999", "1/2/2020", "2020-##", "Feb 30 2020", "10:00+99", "0000"]
MARKDOWN = [
    "# ",
    "## Status",
    "## Decision",
    "Date: ",
    "Superseded by ",
    "ADR-1",
    "ADR-2",
    "[a](",
    ")",
    "---",
    "|",
    "- ",
]
PAYLOAD = [
    "content",
    "text",
    "subject",
    "predicate",
    "object",
    "kind",
    "type",
    "status",
    "strength",
    "tags",
    "isLatest",
]
LINKS = ["supersedes", "supersededById", "createdAt", "created_at", "validFrom", "validTo", "metadata", "source"]


def texts(*pieces: str) -> st.SearchStrategy[str]:
    return st.lists(st.sampled_from([*pieces, *DATES, "\n", "\n\n", " "]) | st.text(max_size=3), max_size=25).map(
        "".join
    )


plain = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*DATES, "a", "b", "fact", "superseded"])
)
values = st.recursive(
    plain, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(PAYLOAD), inner)
)
fields = st.dictionaries(st.sampled_from([*PAYLOAD, *LINKS]), values, max_size=5)


def assert_well_formed(contents):
    for claim in (claim for each in contents for claim in each.claims):
        assert claim.draft.text or claim.draft.subject
        assert claim.draft.valid_to is None or claim.draft.valid_from < claim.draft.valid_to


@quick
@given(texts(*MARKDOWN), texts(*MARKDOWN), texts(*MARKDOWN, "`", "name: a", "? [", "&a", "*a", "```"))
def test_any_documents(first, second, third):
    files = {"adr/001-a.md": first, "adr/002-b.rst": second, "AGENTS.md": third}
    documents = [Document(name, text, 1, 2) for name, text in files.items()]
    assert_well_formed(read_collection(documents, files, UTC, None).contents)


@quick
@given(texts(",", '"', "a,"))
def test_any_table(body):
    for row in read_rows(f"text,start,end\na,{body}"):
        with contextlib.suppress(BadInput):
            fact = fact_of(row.cells, "", Calendar(0, UTC))
            assert None in (fact.valid_from, fact.valid_to) or fact.valid_from < fact.valid_to


@quick
@given(fields, fields)
def test_any_records_of_another_tool(first, second):
    records = [
        {"id": "a", "content": "A", "kind": "fact"} | first,
        {"id": "b", "content": "B", "kind": "fact"} | second,
    ]
    export = {"memories": records, "lessons": records[:1], "observations": {"s": records}}
    for read, data in (
        (agentmemory.read_agentmemory, export),
        (memmesh.read_items, records),
        (aoms.read_records, records),
    ):
        store = Store("tool", UTC, 1)
        with contextlib.suppress(BadInput):
            read(data, store)
            assert_well_formed(contents for _, contents in store.contents())


def test_a_database_whose_damaged_schema_is_no_text_is_a_read_error(tmp_path):
    path = tmp_path / "store.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE zebra (x)")
    path.write_bytes(path.read_bytes().replace(b"zebra", b"ze\xffra").replace(b"CREATE TABLE", b"CREATE TAB\xffE"))
    with pytest.raises(READ_ERRORS):
        assert Source(path).tables
