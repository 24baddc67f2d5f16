"""The shared folder reads the same however its files were edited and saved."""

import pytest

from everwhen.extractors.sources.ledger_entries import Entry, write_ledger
from everwhen.extractors.sources.shared import wording
from everwhen.extractors.sources.shared.editing import remove_lines
from everwhen.extractors.sources.shared.folder import MOST_BYTES, read_files, read_working_tree

OLD = ("Prices are floats.", "fact_0b")
ENTRY = Entry("Café prices are integer cents.", "rules", "fact_0a", "Floats lost a cent", "2026-03-02", None, (OLD,))
CLEAN = write_ledger([ENTRY])


def read(content):
    return read_files([(".everwhen/a.md", content if isinstance(content, bytes) else content.encode())])


def meaning(folder):
    return [(e.statement, e.kind, e.id, e.reason, e.since, e.replaces) for e in folder.holding()], folder.problems


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("utf-16"),
        CLEAN.replace("\n", " \n\n").rstrip(),
        CLEAN.replace("\n  ", "\n\t"),
        CLEAN.replace("\n  ", "\n"),
        CLEAN.replace("\n  ", "\n\u00a0\u00a0"),
        CLEAN.replace("  - ", "  "),
        CLEAN.replace(" are integer", "\n  are integer").replace("lost a", "lost\n    a"),
        CLEAN.replace("  - ", "  * ").replace("Reason:", "**Why:**").replace("Since:", "__date__:"),
        CLEAN.replace("2026-03-02", "2 March 2026").replace("[fact_0b]", r"\[fact\_0b]"),
        CLEAN.replace("## rules", "---\ntitle: Money\n---\n\n# Rule").replace("Replaces: ", "Replaces:\n    - "),
        CLEAN + "<!--\n- Hidden from a reviewer.\n-->\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved):
    assert meaning(read(saved)) == ([(ENTRY.text, "RULE", "fact_0a", ENTRY.reason, ENTRY.since, (OLD,))], [])


def test_a_text_that_looks_like_details_comes_back_whole():
    text = "Commits have two parts:\n- Why: the cause\n- Date: never <!-- x"
    assert [each.text for each in read(write_ledger([Entry(text, id="fact_0a")])).entries] == [text]


@pytest.mark.parametrize("lead", ["# Never", "## Rules\n### Never", "Never:"])
def test_an_item_keeps_the_sense_of_what_stands_above_it(lead):
    assert [each.statement for each in read(f"{lead}\n- Force-push\n").holding()] == ["Never: Force-push"]


def test_a_released_export_is_read_as_it_is():
    released = "# Approved facts\n\n<!-- everwhen ledger, as known at 2026-01-01T00:00:00Z -->\n\n## pitfalls\n\n"
    assert meaning(read(f"{released}- <!-- fact_0a -->\n  It lies.\n"))[0] == [
        ("It lies.", "LESSON", "fact_0a", None, None, ())
    ]


def test_what_cannot_be_read_is_named_and_costs_nothing_else(tmp_path):
    (folder := tmp_path / ".everwhen").mkdir()
    (tmp_path / "private.md").write_text("- Private.")
    (folder / "link.md").symlink_to(tmp_path / "private.md")
    (folder / "big.md").write_text("x" * (MOST_BYTES + 1))
    (folder / "conflict.md").write_text("<<<<<<< HEAD\n- A\n=======\n- B\n>>>>>>> x\n")
    (folder / "date.md").write_text("- The password is hunter2-Xy9\n  - Since: 01/02/2026\n")
    found = read_working_tree(str(tmp_path))
    assert [(each.text, each.since) for each in found.entries] == [("The password is [REDACTED]", None)]
    assert [each.split()[0] for each in found.problems] == [
        f".everwhen/{n}" for n in ("big.md", "conflict.md", "date.md:1")
    ]


def test_an_entry_that_another_replaces_does_not_hold_and_is_cut_from_its_file(tmp_path):
    (path := tmp_path / "a.md").write_text(f"- {OLD[0]}\n  - Since: 2025-01-01\n\n{CLEAN}", newline="\r\n")
    folder = read(path.read_bytes())
    assert [each.text for each in folder.holding()] == [ENTRY.text]
    remove_lines(path, [folder.entries[0].lines])
    assert path.read_bytes() == CLEAN.replace("\n", "\r\n").encode()


def test_a_secret_that_was_stored_under_older_rules_is_masked():
    assert "hunter2" not in wording.public_wording("The password for staging is hunter2-Xy9", "/src/shop")


@pytest.mark.parametrize(
    ("text", "names_one"),
    [(each, True) for each in ("in `/Users/ann/x`", r"C:\Users\ann", "~/notes", r"\\nas\ann", "PATH=/home/ann:/bin")]
    + [
        (each, False)
        for each in ("GET /api/orders", "/usr/bin/env", "https://x.example/home/ann", "src/home/a", "~5 s")
    ],
)
def test_machine_paths(text, names_one):
    assert wording.names_machine_path(text) == names_one
