"""A real repository, imported and asked about through the API."""

from everwhen.extractors.sources.git import history, objects

STALE = """query($p: String!, $asOf: AsOf) { staleFacts(project: $p, asOf: $asOf) {
  fact { text } file removal { predicate } } }"""


def test_history_gives_messages_dependencies_and_reverts(repository, take, client, project):
    repository.commit("2024-01-01", "Start", {"requirements.txt": "flask==2.0\nredis\n"})
    moved = {"requirements.txt": None, "pyproject.toml": '[project]\ndependencies = ["flask==3.0"]'}
    repository.commit("2024-02-01", "Tidy packaging", moved)
    repository.commit("2024-02-10", "Break it", {"pyproject.toml": "[project"})
    message = "Shard the invoices\n\nSigned-off-by: Test <test@example.com>"
    sharded = repository.commit("2024-03-01", message, {"src/café menu.py": "x = 1\n"})
    take(repository.path)

    def depends(day):
        return {fact["object"]["name"].lower() for fact in client.facts(project, "project", "depends on", valid_at=day)}

    assert (depends("2024-01-15"), depends("2024-02-15")) == ({"flask", "redis"}, {"flask"})
    versions = [client.facts(project, "flask", "required version", valid_at=day) for day in ("2024-01-15", None)]
    assert [[fact["value"] for fact in facts] for facts in versions] == [["==2.0"], ["==3.0"]]
    commit = client.recall(project, "shard invoices").hits[0].observation
    assert commit["text"] == f"Shard the invoices\n\nCommit {sharded[:10]}: src/café menu.py (added)"
    assert (commit["author"], commit["at"][:10]) == ("Test", "2024-03-01")
    assert not +take(repository.path).taken

    repository.git("revert", "--no-edit", sharded, day="2024-04-01")
    take(repository.path)
    assert [fact["object"]["name"] for fact in client.facts(project, predicate="reverts")] == [sharded[:10]]
    hits = client.recall(project, "shard invoices").hits
    of_commit = (hit.observation for hit in hits if hit.id.startswith("obs_"))
    (text,) = {each["text"] for each in of_commit if each["source"].endswith(sharded)}
    assert "Reverted by commit" in text


def test_a_fact_about_a_file_is_stale_while_the_file_is_gone(repository, take, client, project):
    repository.commit("2024-01-01", "Start", {"src/retry.py": "tries = 3\n", "a.py": "a = 1\n", "keep.py": "k\n"})
    facts = [
        {"text": f"{name} is delicate.", "subject": name, "predicate": "is", "value": "delicate"}
        for name in ("src/retry.py", "retry.py", "a.py", "keep.py")
    ]
    receipt = client.execute(
        "mutation($p: String!, $f: [FactInput!]!) { remember(project: $p, facts: $f) { recordedAt } }",
        p=project,
        f=facts,
    )
    repository.commit("2024-02-01", "Clear out", {"src/retry.py": None, "a.py": None, "b.py": "a = 1\n"})
    take(repository.path)

    def stale(**as_of):
        found = client.execute(STALE, p=project, asOf=as_of)["staleFacts"]
        return {each["fact"]["text"].split()[0]: each["removal"]["predicate"] for each in found}

    assert stale() == {"src/retry.py": "file status", "retry.py": "file status", "a.py": "renamed to"}
    assert stale(knownAt=receipt["remember"]["recordedAt"]) == {}
    flags = client.execute(
        'query($p: String!) { facts(project: $p, predicate: "is") { nodes { text stale } } }', p=project
    )
    assert [fact["text"] for fact in flags["facts"]["nodes"] if not fact["stale"]] == ["keep.py is delicate."]
    repository.commit("2024-03-01", "Bring it back", {"src/retry.py": "tries = 5\n"})
    take(repository.path)
    assert set(stale()) == {"a.py"}


def test_an_instruction_about_a_deleted_file_is_listed_as_stale(repository, take, cli, project):
    rule = "Never edit src/net/retry.py by hand."
    repository.commit("2024-01-01", "Start", {"AGENTS.md": f"- {rule}\n- Sign every tag.\n", "src/net/retry.py": "x\n"})
    repository.commit("2024-02-01", "Clear out", {"src/net/retry.py": None})
    take(repository.path)
    fact, removal = cli("stale", "--project", project).stdout.splitlines()
    assert fact.startswith(rule)
    assert "src/net/retry.py was deleted in commit" in removal


def test_files_are_followed_along_the_branch_itself(repository):
    repository.commit("2024-01-01", "Start", {"a.py": "a\n", "b.py": "b\n"})
    repository.git("switch", "--create", "side")
    repository.commit("2024-01-02", "Drop both", {"a.py": None, "b.py": None})
    repository.commit("2024-01-03", "Keep one", {"b.py": "b\n"})
    repository.git("switch", "main")
    repository.git("merge", "--no-ff", "--no-edit", "side", day="2024-02-01")
    repository.commit("2023-01-01", "Restore it, with a wrong clock", {"a.py": "a\n"})
    commits = objects.log(repository.path, "--date-order")
    gone, back = (fact for fact, _ in history.file_facts(history.main_line(commits), ["a.py", "b.py"]))
    assert (gone.subject, gone.negated, back.subject, back.negated) == ("a.py", False, "a.py", True)
    assert gone.valid_from < back.valid_from
    assert len(history.read_commits(commits)) == 4


def test_an_empty_repository_and_a_long_one_say_what_was_left(repository, take):
    assert take(repository.path, dry_run=True).skipped == {"repository with no commits": 1}
    for day in ("2024-01-01", "2024-01-02"):
        repository.commit(day, "Work", {})
    summary = take(repository.path, dry_run=True, max_commits=1)
    assert summary.taken["observations"] == 1
    assert "--max-commits" in summary.warnings[0]
