"""`everwhen import` and the hook, against a real daemon."""

import gzip
import json
import subprocess

from everwhen.api.importing.sink import Sink
from everwhen.api.project import default_project
from everwhen.schema import limits
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.ids import digest
from support.homes import program
from support.sessions import ClaudeSession, Reading, fire, git, repository
from support.waiting import wait_for

LISTING = (
    "query($project: String!, $after: String) { observations(project: $project, first: 1000, after: $after) "
    "{ nodes { text } pageInfo { hasNextPage endCursor } } }"
)


def stored(client, project):
    return sorted(node["text"] for node in client.pages(LISTING, "observations", project=project))


def test_an_import_is_searchable_at_once_and_a_second_adds_only_what_is_new(daemon, client, project, tmp_path):
    session = ClaudeSession("/src/shop").prompt("why do carts vanish?").reply("The redirect strips the cookie.")
    path = session.write(tmp_path / "s.jsonl")
    assert daemon.json("import", path, "--project", project)["taken"] == {"observations": 2}
    assert client.recall(project, "redirect cookie").hits[0].text == "The redirect strips the cookie."

    session.prompt("why do carts vanish?").write(path)
    summary = daemon.json("import", tmp_path, "--project", project)
    assert (summary["taken"], summary["known"]) == ({"observations": 1}, {"observations": 2})
    assert len(stored(client, project)) == 3


def test_what_earlier_rules_masked_less_is_not_imported_again_even_if_forgotten(take, client, project, tmp_path):
    said = ["DB_PASSWORD={} and the password for staging is plum7-Xy9", "redis-cli -a quince41 and API_TOKEN={}"]
    former = [text.format("[REDACTED]") for text in said]
    keys = [f"session:{digest('s1', '', 'prompt', ''.join(text.split()))}:0" for text in former]
    ids = client.observe(project, [ObservationDraft(text, key=key) for text, key in zip(former, keys, strict=True)]).ids
    client.execute(
        "mutation($p: String!, $ids: [ID!]!) { forget(project: $p, ids: $ids) { state } }", p=project, ids=ids[1:]
    )
    session = ClaudeSession("/src/shop")
    for text in (*said, said[0]):
        session.prompt(text.format("swordfish"))
    counts = [take(session.write(tmp_path / "s.jsonl")).known["observations"] for _ in range(2)]
    assert counts == [2, 3]
    assert stored(client, project) == ["DB_PASSWORD=[REDACTED] and the password for staging is [REDACTED]"] * 2


def test_what_a_hook_captured_is_not_imported_again(daemon, client, tmp_path):
    folder = repository(tmp_path / "shop")
    session = ClaudeSession(folder).prompt("go").tool("Bash", {"command": "make"}).reply("Done.")
    for payload in session.payloads:
        fire(daemon, payload)
    summary = daemon.json("import", session.prompt("go").write(tmp_path / "s.jsonl"))
    assert (summary["taken"], summary["known"]) == ({"observations": 1}, {"observations": 3})
    first_lines = [text.partition("\n")[0] for text in stored(client, default_project(str(folder)))]
    assert first_lines == ["$ make", "Done.", "Start", "go", "go"]  # "Start" is the repository's commit.


def test_with_no_path_it_offers_what_it_finds_and_takes_it_only_when_told(daemon, client, project, tmp_path):
    ClaudeSession("/src/shop").prompt("go").write(tmp_path / "projects" / "-src-shop" / "s.jsonl")
    env = {"CLAUDE_CONFIG_DIR": str(tmp_path)}
    assert "claude-code: 1 file" in daemon.cli("import", "-p", project, env=env).stderr
    assert "Would import 1 observation." in daemon.cli("import", "-p", project, "--dry-run", env=env).stdout
    assert stored(client, project) == []
    daemon.cli("import", "-p", project, "--yes", env=env)
    assert stored(client, project) == ["go"]


def test_an_unknown_file_is_refused_by_name_before_anything_is_stored(daemon, client, project, tmp_path):
    good = ClaudeSession("/src/shop").prompt("go").write(tmp_path / "s.jsonl")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    refused = daemon.cli("import", good, tmp_path / "photo.png", "-p", project, check=False)
    assert refused.returncode == 1
    assert "photo.png is in no format" in refused.stderr
    assert stored(client, project) == []


def test_a_cut_archive_is_reported_and_what_it_holds_goes_in(daemon, client, project, tmp_path):
    path = ClaudeSession("/src/shop").prompt("go").write(tmp_path / "s.jsonl")
    path.write_bytes(gzip.compress(path.read_bytes())[:-6])
    finished = daemon.cli("import", path, "-p", project, "--json", check=False)
    assert finished.returncode == 1
    assert str(path) in json.loads(finished.stdout)["failures"][0]
    assert stored(client, project) == ["go"]


def test_one_refused_record_is_skipped_and_its_batch_is_stored(client, project):
    sink = Sink(client, project)
    for number, title in enumerate(["a", "b" * (limits.NAME_CHARS + 1), "c"]):
        sink.observe(ObservationDraft(f"note {number}", key=str(number), title=title))
    sink.flush()
    client.wait_until_applied()
    assert stored(client, project) == ["note 0", "note 2"]
    assert [reason[:28] for reason in sink.summary.skipped] == ["refused: The length of title"]


def test_oversize_text_is_cut_and_batches_stay_within_the_request_limit(tmp_path):
    session = ClaudeSession("/src/shop")
    for number in range(6):
        session.prompt(f"{number} " + "語 " * 600_000)
    sizes = []

    class Measured(Reading):
        def _send(self, project, batch):
            sizes.append([len(draft.text.encode()) for draft, _ in batch])

    assert Measured(session.write(tmp_path / "s.jsonl")).summary.cut == 6
    assert max(map(max, sizes)) <= limits.OBSERVATION_BYTES
    assert len(sizes) > 1


def test_a_folder_is_walked_without_ignored_paths_and_what_git_ignores(tmp_path):
    (git(tmp_path, "init") / ".gitignore").write_text("build/\n.agent/\n")
    for name in ("build", ".agent", "node_modules", "logs", ".gnupg"):
        ClaudeSession("/src/shop", name).prompt(name).write(tmp_path / name / "s.jsonl")
    assert sorted(text for _, text in Reading(tmp_path, format_name="claude-code").said) == [".agent", "logs"]
    assert Reading(tmp_path / "build", format_name="claude-code").said == [("USER", "build")]


def test_watch_follows_files_as_they_grow_and_appear(daemon, client, project, tmp_path):
    session = ClaudeSession("/src/shop").prompt("one")
    session.write(tmp_path / "a.jsonl")
    command = [program("everwhen"), "import", "--watch", str(tmp_path), "-p", project]
    with subprocess.Popen(command, env=daemon.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as watcher:
        try:
            wait_for(lambda: stored(client, project) == ["one"])
            session.reply("two").write(tmp_path / "a.jsonl")
            ClaudeSession("/src/shop", "s2").prompt("three").write(tmp_path / "new" / "b.jsonl")
            wait_for(lambda: stored(client, project) == ["one", "three", "two"])
        finally:
            watcher.terminate()
