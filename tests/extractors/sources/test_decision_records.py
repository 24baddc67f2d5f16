"""Reading decision records in the many forms that projects write them."""

from datetime import UTC

import pytest

from everwhen.extractors.sources.knowledge.collection import Reading, read_collection
from everwhen.extractors.sources.knowledge.decision_links import find_links
from everwhen.extractors.sources.knowledge.decision_record import DecisionRecord
from everwhen.extractors.sources.knowledge.document import Document
from everwhen.schema.kinds import FactKind
from everwhen.schema.times import parse_instant

OLD, NEW, OTHER = "docs/adr/0001-queue.md", "docs/adr/0002-stream.md", "docs/adr/0003-cache.md"
FIRST_COMMIT, LAST_COMMIT = parse_instant("2020-01-01", UTC), parse_instant("2025-01-01", UTC)


def day(text: str) -> int:
    return parse_instant(text, UTC)


def nygard(title: str, date: str = "2021-03-04", status: str = "Accepted", more: str = "") -> str:
    return (
        f"# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Context\n\nOrders pile up.\n\n"
        f"## Decision\n\nWe will do it.\n\n## Consequences\n\n{more}\n"
    )


def read(files: dict[str, str], wanted: list[str] | None = None) -> Reading:
    documents = [Document(name, text, FIRST_COMMIT, LAST_COMMIT) for name, text in files.items()]
    return read_collection(documents, wanted or list(files), UTC, None)


def record(text: str, name: str = OLD) -> DecisionRecord:
    (found,) = read({name: text}).records
    return found


def links(old: str = "Accepted", new: str = "Accepted", old_body: str = "", new_body: str = "") -> set[tuple[str, ...]]:
    files = {
        OLD: nygard("1. Use a queue", status=old, more=old_body),
        NEW: nygard("2. Use a stream", "2022-05-06", new, new_body),
        OTHER: nygard("3. Use a cache"),
    }
    return {(link.newer, link.relation, link.older) for link in find_links(read(files).records)}


def in_force(files: dict[str, str]) -> dict[str, tuple[int | None, int | None]]:
    claims = [(each.source, claim.draft) for each in read(files).contents for claim in each.claims]
    return {source: (fact.valid_from, fact.valid_to) for source, fact in claims if fact.kind is FactKind.DECISION}


@pytest.mark.parametrize(
    "head",
    [
        "# 1. Use a queue\n\nDate: 2021-03-04\n\n## Status\n\nAccepted",
        "---\nstatus: accepted\ndate: 2021-03-04\n---\n# Use a queue",
        "# ADR-0001: Use a queue\n\n* Status: accepted\n* Deciders: us\n* Date: 2021-03-04",
        "# ADR 1 - Use a queue\n\n**Status:** ✅ Approved  \n**Date**: 4 March 2021",
        "# [ADR-1] Use a queue\n\n| Field | Value |\n|---|---|\n| **Status** | Accepted |\n| Date | March 4th, 2021 |",
        "# Use a queue\n\n| Status | Date | Author |\n|---|---|---|\n| Accepted | 2021/03/04 | us |",
        "# 001: Use a queue\n\n**Date:** 2021-03-04. **Status:** accepted. **Supersedes:** none",
        "# Use a queue\n\n```\nDate: 2021-03-04\nStatus: Active\n```",
        "Use a queue\n===\n\n##Status\n\nAccepted on 2021-03-04\n\nSuperseded by: none",
        "# Use a queue\n\n2021-03-04\n\n## Status\n\n~~Proposed~~ Accepted",
        "# Use a queue\n\nDate: 2021-03-04\n\n## Status\n\n- Proposed\n- Accepted",
        "# Use a queue\n\n> **Date:** 2021-03-04  \n> **Status:** Accepted; ADR-9 is deprecated",
    ],
)
def test_title_status_and_date_are_found_in_any_layout(head: str) -> None:
    found = record(f"{head}\n\n## Context\n\nStatus: rejected\n\n## Decision\n\nWe will queue orders.\n")
    assert (found.title, found.status, found.date) == ("Use a queue", "accepted", day("2021-03-04"))
    assert found.decision == "We will queue orders."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "adr/0001-queue.adoc",
            "= 1. Use a queue\n:date: 2021-03-04\n\n== Status\n\nAccepted\n\n== Decision\n\nDo so.",
        ),
        ("decisions/0001-queue.rst", "Use a queue\n###########\n\nStatus\n******\n\nAccepted (2021-03-04)\n"),
        ("adr/2021-03-04-queue.md", "---\ntags: [storage, Accepted]\n---\n# Use a queue\n\nIt evens out the load."),
    ],
)
def test_other_markup_and_bare_records_are_read(name: str, text: str) -> None:
    found = record(text, name)
    assert (found.title, found.status, found.date) == ("Use a queue", "accepted", day("2021-03-04"))


def test_madr_gives_the_choice_its_reason_and_the_options_that_lost() -> None:
    found = record(
        "# Pick a queue\n\n## Considered Options\n\n* [SQS](https://example.com) - managed\n* Kafka\n* Cron\n\n"
        '## Decision Outcome\n\nChosen option: "SQS", because nobody has to run it.\n\n### Consequences\n\n* Good\n'
    )
    assert (found.decision, found.reason, found.alternatives) == ("SQS", "nobody has to run it.", ("Kafka", "Cron"))


def test_an_ambiguous_date_is_named_and_not_guessed() -> None:
    found = record(nygard("Use a queue", date="03/04/2021"))
    assert found.date is None
    assert "'03/04/2021' is ambiguous" in (found.problem or "")


def test_templates_are_skipped_and_other_pages_are_plain_documents() -> None:
    reading = read(
        {
            "adr/0000-template.md": nygard("Anything"),
            "adr/0000-copy-me.md": nygard("{short title}"),
            "adr/0000-blank.md": nygard("Name it", status="[proposed | accepted | rejected]"),
            "adr/0004-use-a-template.md": nygard("Use a template for mail"),
            "adr/README.md": "# Decisions\n\n## Status\n\nSee each.\n\n## Decision\n\nHow we decide.",
            "DECISIONS.md": nygard("One") + nygard("Two"),
            "docs/template.md": "# Templates\n\nHow mail is rendered.",
        }
    )
    assert reading.templates == ["adr/0000-template.md", "adr/0000-copy-me.md", "adr/0000-blank.md"]
    assert [each.title for each in reading.records] == ["Use a template for mail"]
    assert len(reading.contents) == 4


@pytest.mark.parametrize(
    ("where", "text", "relation"),
    [
        ("old", "Superseded by [2. Use a stream](0002-stream.md)", "supersedes"),
        ("old", "Superceded by ADR-002", "supersedes"),
        ("old", "superseded by 0002", "supersedes"),
        ("old", "Superseded [0002](0002-stream.md)", "supersedes"),
        ("old", "**Superseded** 2022-05-06 (ADR-2)", "supersedes"),
        ("old", "Superseded. See [the stream](0002-stream.md)", "supersedes"),
        ("old", "Accepted\n\nSuperseded — 0002-stream.md", "supersedes"),
        ("new_body", "Superseded [0001](0001-queue.md)", "supersedes"),
        ("old", "Deprecated in favour of [the stream](./0002-stream.md#decision)", "supersedes"),
        ("old", "Replaced by [ADR 2][next]\n\n[next]: ../adr/0002-stream.html", "supersedes"),
        ("old", "Accepted\n\n**Superseded by:** [[0002-stream]]", "supersedes"),
        ("old", "Superseded (never built) by\n[ADR 2](/adr/2)", "supersedes"),
        ("old", "Superseded by:\n\n- ADR-2", "supersedes"),
        ("new", "Accepted (Supersedes ADR-0001)", "supersedes"),
        ("new", "Accepted\n\nSupersedes `0001-queue.md`", "supersedes"),
        ("new_body", "This ADR replaces [ADR 1](0001-queue.md). It does not touch ADR 3.", "supersedes"),
        ("new_body", "ADR-1 is superseded by this decision.", "supersedes"),
        ("new_body", "## Supersedes\n\n- [Use a queue](0001-queue.md)", "supersedes"),
        ("old", "Partially superseded by ADR-2", "partly supersedes"),
        ("old", "Accepted; the retry clause superseded by ADR-2", "partly supersedes"),
        ("old_body", "> **Decision 3 superseded by ADR-0002.**", "partly supersedes"),
        ("new", "Accepted\n\n**Supersedes:** ADR-001, section 2", "partly supersedes"),
        ("new_body", "This decision supersedes the retry policy of ADR-1.", "partly supersedes"),
        ("new_body", "This supersedes ADR-1's wording on retries.", "partly supersedes"),
        ("new", "Accepted (amends ADR-1)", "amends"),
        ("old_body", "> _Amended by [ADR 0002](0002-stream.md): retries differ._", "amends"),
    ],
)
def test_a_link_is_found_from_either_end(where: str, text: str, relation: str) -> None:
    assert links(**{where: text}) == {(NEW, relation, OLD)}


@pytest.mark.parametrize(
    "text",
    [
        "This does not supersede ADR-1.",
        "It doesn't replace ADR-1, it extends it.",
        "This may supersede ADR-1 one day.",
        "If it works, this supersedes ADR-1.",
        "Does this supersede ADR-1?",
        "For example: `Superseded by ADR-1`.",
        "```\nSupersedes ADR-1\n```",
        "ADR-3, which supersedes ADR-1, set the limit.",
        "The broker replaces the queue from ADR-1.",
        "Supersedes [#1](https://github.com/o/r/pull/1).",
        "Supersedes [ADR-1](https://example.com/other/adr/0001-theirs.md).",
        "**Supersedes:** none. Related: ADR-1",
        "This supersedes 3 earlier scripts.",
        "Supersedes ADR-44.",
    ],
)
def test_what_only_looks_like_a_link_is_none(text: str) -> None:
    assert links(new_body=text) == set()


def test_lists_of_records_and_front_matter_state_links() -> None:
    both = {(NEW, "supersedes", OLD), (NEW, "supersedes", OTHER)}
    assert links(new="Accepted. Supersedes ADRs 1 and 3.") == both
    files = {OLD: "---\nsuperseded_by: ADR-2\n---\n# A", NEW: "---\nsupersedes: [0003]\n---\n# B", OTHER: "# C"}
    assert {(each.newer, each.relation, each.older) for each in find_links(read(files).records)} == both


def test_a_number_means_the_record_of_the_same_log() -> None:
    files = {f"{part}/adr/0001-a.md": nygard("A") for part in ("web", "api")}
    files["api/adr/0002-b.md"] = nygard("B", status="Accepted. Supersedes ADR-1.")
    assert [link.older for link in find_links(read(files).records)] == ["api/adr/0001-a.md"]


@pytest.mark.parametrize(
    ("old", "new", "end"),
    [
        ("Superseded by ADR-2", "Accepted", day("2022-05-06")),
        ("Accepted", "Accepted. Supersedes ADR-1", day("2022-05-06")),
        ("Superseded by ADR-2 on 2022-08-01", "Accepted", day("2022-08-01")),
        ("Deprecated (2023-01-02)", "Accepted", day("2023-01-02")),
        ("Deprecated", "Accepted", LAST_COMMIT),
        ("Accepted", "Proposed. Supersedes ADR-1", None),
        ("Accepted", "Rejected. Supersedes ADR-1", None),
        ("Partly superseded by ADR-2", "Accepted. Supersedes ADR-1", None),
        ("Accepted", "Accepted. Amends ADR-1", None),
    ],
)
def test_a_decision_is_in_force_until_it_is_wholly_replaced(old: str, new: str, end: int | None) -> None:
    periods = in_force({OLD: nygard("A", status=old), NEW: nygard("B", "2022-05-06", new)})
    assert periods[OLD] == (day("2021-03-04"), end)
    assert (NEW in periods) == new.startswith("Accepted")


def test_a_record_named_alone_brings_only_those_linked_to_it() -> None:
    files = {OLD: nygard("A"), NEW: nygard("B", "2022-05-06", "Accepted. Supersedes ADR-1"), OTHER: nygard("C")}
    assert {each.source for each in read(files, [NEW]).contents} == {OLD, NEW}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("docs/adr/README.md", "We decided to use MongoDB."),
        ("README.md", "# Shop\n\nWe use SQL.\n\n- [We use MongoDB](docs/adr/0003-mongo.md)\n"),
        ("docs/log.md", "We use SQL.\n\n| Record | Title |\n|---|---|\n| ADR-3 | We use MongoDB |\n"),
        ("DECISIONS.md", "## One\n\nWe use SQL.\n\n## Two\n\n**Status:** Rejected\n\n### Decision\n\nWe use MongoDB."),
    ],
)
def test_an_index_decides_nothing(name: str, text: str) -> None:
    (contents,) = read({name: text}).contents
    extracted = "".join(part.text for part in contents.observations if part.extract)
    assert "MongoDB" not in extracted
    assert ("SQL" in extracted) == ("SQL" in text)


@pytest.mark.parametrize(
    ("section", "decision"),
    [
        ("Names are flat. They look like this:\n\n```\na.b\n```", "Names are flat. They look like this: `a.b`."),
        ("Names are flat. For example:\n\n```\n" + "a\n" * 9 + "```", "Names are flat."),
        ("We keep\n\n- one queue\n  - with no order", "We keep: one queue: with no order."),
        ("We weighed two options:\n\n1. a queue\n2. a stream\n\nWe chose the stream.", "We chose the stream."),
        (f"We will queue. It holds ids, i.e. The {'long ' * 90}ones.", "We will queue. …"),
        ("Chosen option: \"Say 'Good, because' first\", because it is short.", "Say 'Good, because' first"),
    ],
)
def test_a_decision_is_made_of_whole_sentences(section: str, decision: str) -> None:
    assert record(f"# A\n\n## Decision\n\n{section}\n").decision == decision
