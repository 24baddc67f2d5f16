"""Documents that change, imported again and again."""

from bench.suites import decision_records
from everwhen.schema.drafts import FactDraft, ObservationDraft
from support.data import shared_data

RECORD = "# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Context\n\nLoad.\n\n## Decision\n\nSo be it.\n"


def checkpoint(client, project):
    return client.observe(project, [ObservationDraft("ok", extract=False)], wait=True).recorded_at


def texts(client, project, **as_of):
    return sorted(fact["text"] for fact in client.facts(project, **as_of))


def pages(client, project, query, **as_of):
    hits = client.recall(project, query, **as_of).hits
    return [
        hit.observation["text"] for hit in hits if hit.id.startswith("obs_") and hit.observation["role"] == "DOCUMENT"
    ]


def test_a_changed_file_updates_what_came_from_it_and_the_past_stays(tmp_path, take, client, project):
    path = tmp_path / "CLAUDE.md"
    first, second = "- Squash before merging.\n- Sign every tag.\n", "- Sign every tag.\n- Lint before pushing.\n"
    path.write_text(first)
    take(path)
    then = checkpoint(client, project)
    before = client.facts(project, valid_at=then, known_at=then)
    assert not +take(path).taken

    path.write_text(second)
    assert take(path).taken == {"observations": 1, "facts": 1, "replaced records": 2}
    assert texts(client, project) == ["Lint before pushing.", "Sign every tag."]
    assert pages(client, project, "tag") == [second]
    assert client.facts(project, valid_at=then, known_at=then) == before
    assert pages(client, project, "tag", known_at=then) == [first]
    assert "Squash before merging." in texts(client, project, valid_at=then)

    path.write_text(first)
    take(path)
    assert texts(client, project) == ["Sign every tag.", "Squash before merging."]
    assert pages(client, project, "tag") == [first]


def test_a_deleted_document_takes_only_its_own_statements(tmp_path, take, client, project):
    (tmp_path / "AGENTS.md").write_text("- Sign every tag.\n- Squash before merging.\n")
    (tmp_path / "design.md").write_text("# Design\n\nWe decided to use Postgres for the ledger.\n")
    take(tmp_path)
    assert any("Postgres" in text for text in texts(client, project))
    client.remember(project, [FactDraft("Sign every tag.")])
    for path in list(tmp_path.iterdir()):
        path.unlink()
    take(tmp_path)
    assert texts(client, project) == ["Sign every tag."]
    assert pages(client, project, "ledger") == []


def test_a_forgotten_statement_does_not_come_back(tmp_path, take, client, project):
    path = tmp_path / "AGENTS.md"
    path.write_text("- The codename is PLUM.\n")
    take(path)
    ids = [fact["id"] for fact in client.facts(project)]
    client.execute(
        "mutation($p: String!, $ids: [ID!]!) { forget(project: $p, ids: $ids) { state } }", p=project, ids=ids
    )
    path.write_text("- The codename is PLUM.\n- Sign every tag.\n")
    take(path)
    assert texts(client, project) == ["Sign every tag."]


def test_forgetting_a_statement_cuts_it_from_every_version_of_its_document(tmp_path, take, client, project):
    path = tmp_path / "AGENTS.md"
    for other in ("Sign every tag.", "Lint before pushing."):
        path.write_text(f"# Notes\n\n## Names\n\n- The **codename** is\n  PLUM.\n- {other}\n")
        take(path)
    ids = [fact["id"] for fact in client.facts(project) if "PLUM" in fact["text"]]
    client.execute(
        "mutation($p: String!, $ids: [ID!]!) { forget(project: $p, ids: $ids) { state } }", p=project, ids=ids
    )
    stored = client.execute(
        'query($p: JSON) { cypher(query: "MATCH (o:Observation {project: $p}) RETURN o.text", '
        "parameters: $p) { rows } }",
        p={"p": project},
    )["cypher"]["rows"]
    assert [("PLUM" in text, "## Names" in text, text.endswith(".\n")) for (text,) in stored] == [
        (False, True, True)
    ] * 2


def test_a_new_decision_record_ends_the_one_it_supersedes(repository, take, client, project):
    old, new = "docs/adr/0001-queue.md", "docs/adr/0002-stream.md"
    repository.commit("2024-01-01", "One", {old: RECORD.format(title="1. Queue", date="2021-01-01", status="Accepted")})
    take(repository.path / old)
    then = checkpoint(client, project)

    def in_force(day, known_at=None):
        return [fact["value"] for fact in client.facts(project, predicate="decides", valid_at=day, known_at=known_at)]

    def write_new(status):
        repository.commit(
            "2024-02-01", "Two", {new: RECORD.format(title="2. Stream", date="2022-01-01", status=status)}
        )
        assert not take(repository.path / "docs").failures

    write_new("Accepted. Supersedes ADR-1.")
    assert [in_force(day) for day in ("2020-06-01", "2021-06-01", "2022-06-01")] == [[], ["Queue"], ["Stream"]]
    assert in_force("2022-06-01", then) == ["Queue"]
    assert [fact["value"] for fact in client.facts(project, old, "status")] == ["superseded"]
    assert [fact["object"]["name"] for fact in client.facts(project, new, "supersedes")] == [old]

    write_new("Rejected.")
    assert in_force("2022-06-01") == ["Queue"]
    assert client.facts(project, new, "supersedes") == []


def test_a_record_goes_in_although_the_one_it_supersedes_was_forgotten(tmp_path, take, client, project):
    (tmp_path / "adr-1.md").write_text(RECORD.format(title="Queue", date="2021-01-01", status="Superseded by ADR-2"))
    new = tmp_path / "adr-2.md"
    new.write_text(RECORD.format(title="Stream", date="2022-01-01", status="Accepted"))
    take(tmp_path)
    ids = [fact["id"] for fact in client.facts(project, predicate="decides", valid_at="2021-06-01")]
    client.execute(
        "mutation($p: String!, $ids: [ID!]!) { forget(project: $p, ids: $ids) { state } }", p=project, ids=ids
    )
    new.write_text(new.read_text().replace("So be it", "Stream it all"))
    take(new)
    assert [fact["text"] for fact in client.facts(project, predicate="decides")] == ["Stream: Stream it all."]
    assert client.facts(project, predicate="decides", valid_at="2021-06-01") == []


def test_two_repositories_in_one_project_keep_their_own_files(repository, tmp_path, take, client, project):
    other = type(repository)(tmp_path / "other")
    repository.commit("2024-01-01", "One", {"AGENTS.md": "- Sign every tag.\n", ".gitignore": "out\n", "out/a.md": "A"})
    other.commit("2024-01-01", "One", {"AGENTS.md": "- Lint before pushing.\n"})
    assert take(repository.path).sources["documents"] == 1
    take(other.path)
    assert texts(client, project) == ["Lint before pushing.", "Sign every tag."]


def test_a_real_log_gives_its_links_and_what_was_in_force(client, project):
    links = decision_records.labelled_links(shared_data("adr"), "log4brains")
    counts = decision_records.score(client, project, shared_data("adr", "log4brains", "records"), links)
    assert (counts["found"], counts["false"], counts["exact"]) == (1, 0, 9)
    assert counts["right days"] == counts["days"] > 10


def test_the_section_that_init_writes_is_not_taken_for_knowledge(tmp_path, take, cli, client, project):
    paths = tmp_path / "AGENTS.md", tmp_path / "CLAUDE.md"
    paths[0].write_text("- Sign every tag.\n")
    for path in paths:
        cli("init", "--file", path)
    assert not take(*paths).failures
    assert texts(client, project) == ["Sign every tag."]


def test_the_summary_does_not_call_replaced_records_imported(tmp_path, take, cli, project):
    path = tmp_path / "notes.md"
    path.write_text("The first draft.")
    take(path)
    path.write_text("The second draft.")
    assert "Imported 1 observation. Replaced 1 outdated record." in cli("import", path, "-p", project).stdout
