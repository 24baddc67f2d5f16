"""A repository's history arrives through hooks alone, and agrees with an import of it."""

from datetime import UTC, datetime

import pytest

from everwhen.api.switch import Switch
from support.sessions import fire

KEYED = """query($p: String!, $after: String) { keyedRecords(project: $p, keyPrefix: "source:", first: 1000,
  after: $after) { nodes { id source replaced } pageInfo { hasNextPage endCursor } } }"""
TEXTS = "query($p: String!) { observations(project: $p) { nodes { id text } } }"
FORGET = "mutation($p: String!, $id: ID!) { forget(project: $p, ids: [$id]) { state } }"


@pytest.fixture
def step(daemon, client, project, repository):
    """Fires a hook that captures nothing, and returns the ids of the commits that are stored then, by hash."""

    def run(folder=repository.path, event="PreCompact", **env):
        payload = {"hook_event_name": event, "session_id": project, "cwd": str(folder)}
        fire(daemon, payload, env={"EVERWHEN_PROJECT": project, **env})
        client.wait_until_applied()
        current = [each for each in client.pages(KEYED, "keyedRecords", p=project) if not each["replaced"]]
        stored = {each["source"].removeprefix("git:"): each["id"] for each in current}
        assert len(stored) == len(current)
        return stored

    return run


def text_of(client, project, observation_id):
    stored = client.execute(TEXTS, p=project)["observations"]["nodes"]
    return next(each["text"] for each in stored if each["id"] == observation_id)


def test_commits_follow_as_an_import_would_store_them(step, repository, take, client, project):
    assert step(event="SessionStart") == {}
    first = repository.commit("2024-01-01", "Start", {"requirements.txt": "flask\nredis\n", "a.py": "a\n", ".env": "x"})
    repository.commit("2024-01-02", "Rotate the key", {".env": "y"})
    dropped = repository.commit("2024-01-03", "Drop a", {"a.py": None})
    assert step(HOME=str(repository.path)) == {}
    stored = step(event="SessionStart")
    assert set(stored) == {first, dropped}
    assert ".env" not in text_of(client, project, stored[first])

    repository.git("revert", "--no-edit", dropped, day="2024-02-01")
    typo = repository.commit("2024-02-02", "Do witout a cache", {"requirements.txt": "flask\n"})
    assert "Reverted by" in text_of(client, project, step()[dropped])
    assert [
        fact["object"]["name"].lower() for fact in client.facts(project, "project", "depends on") if not fact["negated"]
    ] == ["flask"]
    assert not [fact for fact in client.facts(project, "a.py", "file status") if not fact["negated"]]
    assert not +take(repository.path).taken

    repository.git("commit", "--amend", "--message", "Do without a cache", day="2024-02-03")
    stored = step()
    assert repository.git("rev-parse", "HEAD") in stored and typo not in stored
    # On this branch nothing was reverted, and what is stored stays.
    tree = repository.path.with_name("tree")
    repository.git("worktree", "add", "-b", "side", str(tree), dropped)
    repository.git("-C", str(tree), "commit", "--allow-empty", "--message", "Aside", day="2024-03-01")
    assert step(tree).items() > stored.items()


def test_what_was_forgotten_or_made_in_a_pause_stays_out(step, repository, daemon, client, project):
    first = repository.commit("2024-01-01", "Start", {"a.py": "a\n"})
    secret = repository.commit("2024-01-02", "Work for a secret client", {"b.py": "b\n"})
    client.execute(FORGET, p=project, id=step()[secret])
    for day in ("2024-01-03", "2024-01-04"):
        repository.git("commit", "--amend", "--no-edit", day=day)
        assert set(step()) == {first}
    repository.git("revert", "--no-edit", "HEAD", day="2024-01-05")
    assert set(step()) == {first, revert := repository.git("rev-parse", "HEAD")}

    Switch(daemon.home).pause(project)
    repository.commit(datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), "In private", {})
    Switch(daemon.home).resume(project)
    later = repository.commit("2024-02-01", "In the open", {})
    assert set(step()) == {first, revert, later}

    repository.commit("2024-03-01", "Not read yet", {})
    client.execute("mutation($p: String!) { forgetProject(project: $p) { state } }", p=project)
    assert step(event="SessionStart") == {}


def test_a_shallow_clone_invents_nothing(step, repository, take, client, project):
    repository.commit("2024-01-01", "Start", {"requirements.txt": "flask\n"})
    edge = repository.commit("2024-01-02", "Tidy", {"a.py": "a\n"})
    shallow = repository.path.with_name("shallow")
    repository.git("clone", "--depth=1", repository.path.as_uri(), str(shallow))
    assert text_of(client, project, step(shallow)[edge]) == f"Tidy\n\nCommit {edge[:10]}"
    assert not +take(shallow).taken
    assert client.facts(project) == []
