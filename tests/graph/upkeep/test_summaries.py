import pytest

from everwhen.extractors.summaries.calls import Turn, steps_of
from everwhen.extractors.summaries.folds import related_groups
from everwhen.extractors.summaries.patterns import patterns_in
from everwhen.extractors.summaries.session import digest_of
from everwhen.extractors.summaries.stop import stop_of
from everwhen.schema.kinds import FactKind
from support.memories import agent, call, edit, user

WORK = (
    user("Can you add retries to the webhook sender?"),
    edit("hooks/sender.py"),
    edit("hooks/sender_test.py"),
    call("pytest -q", error="Exit code 1\nAssertionError: sent twice"),
    user("We decided to use SQS for webhook retries because it is managed."),
    call("pytest -q"),
    call('git commit -m "Retry webhooks with backoff"'),
    agent("Added exponential backoff to the webhook sender.\n\nNext steps:\n- Document the retry limit"),
)


def turns(session: str, *given: dict) -> list[Turn]:
    return [Turn(f"{session}-{n}", at=n, session=session, **fields) for n, fields in enumerate(given)]


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("cd api && env CI=1 npm run build 2>&1 | tail -5; go test ./...", ["npm run build", "go test"]),
        ('git commit -m "fix; make it && go"', ["git commit"]),
        ("cat > a.py <<'END'\nimport os\nEND", []),
        ("git status && rg 'make|go' src", []),
        ("python -m pytest tests/a.py", ["python -m pytest"]),
    ],
)
def test_steps_are_the_commands_that_do_work(command, names):
    assert [step.name for step in steps_of(command)] == names


def test_a_remedy_needs_two_sessions_and_no_edit_in_between():
    mended = (call("go build", error="missing go.sum entry"), call("go mod tidy"), call("go build"))
    edited = (mended[0], edit("main.go"), *mended[1:])

    def remedies(*sessions):
        found = patterns_in({str(n): turns(str(n), *each) for n, each in enumerate(sessions)})
        return [each.text for each in found if each.kind == "REMEDY"]

    assert remedies(mended, mended) == ["When `go build` fails, running `go mod tidy` has made it pass."]
    assert remedies(mended * 3) == remedies(mended, edited) == []


def test_only_related_sessions_fold_and_the_rest_stay_apart():
    subjects = ["invoice rounding in the billing export", "dark theme contrast of sidebar icons"] * 2
    subjects.append("kernel panic on arm boards")
    digests = {str(n): digest_of(turns(str(n), user(f"Fix the {text}."))) for n, text in enumerate(subjects)}
    assert related_groups(list(digests), digests) == [["0", "2"], ["1", "3"]]


def test_an_exchange_gives_one_asked_line_and_its_request_is_where_work_stopped():
    prompts = {
        "Fix the invoice rounding in the billing export.": "a",
        "Also round the refunds half to even.": "a",
        "Darken the sidebar icons in the night theme.": "b",
        "no, make it much darker than the toolbar": "b",
    }
    said = turns("s", *(user(text) | {"exchange": exchange} for text, exchange in prompts.items()))
    assert [line.source for line in digest_of(said).asked] == ["s-0", "s-2"]
    assert stop_of(said, (), ()).asked.source == "s-2"
    assert stop_of(said, (), ("sidebar",)).asked is None


def test_a_summary_quotes_its_session_and_follows_the_clocks(memories, cli, project):
    ids = memories.session("work", 3, *WORK)
    before = memories.moment()
    parts = " ".join(
        f"{part} {{ text outdated source {{ id }} }}" for part in ("asked", "decided", "changed", "failed", "left")
    )

    def summary(**as_of):
        return memories.read("sessions", f"nodes {{ summary {{ {parts} files }} }}", **as_of)["nodes"][0]["summary"]

    found = summary()
    quoted = {part: {line["text"]: line["source"]["id"] for line in found[part]} for part in found if part != "files"}
    assert quoted["asked"][WORK[0]["text"]] == ids[0]
    assert quoted["changed"] == {"Retry webhooks with backoff": ids[6], WORK[7]["text"].split("\n")[0]: ids[7]}
    assert quoted["failed"] == {"`pytest` failed: AssertionError: sent twice": ids[3]}
    assert quoted["left"] == {"Document the retry limit": ids[7]}
    assert found["files"] == ["hooks/sender.py", "hooks/sender_test.py"]
    ((decision, fact_id),) = quoted["decided"].items()
    assert "SQS" in decision

    memories.write("endFact", id=fact_id)
    memories.session("work", 1, user("Can you darken the sidebar icons of the night theme?"))
    assert summary(asOf=before) == found
    assert summary()["decided"][0]["outdated"]
    assert "darken the sidebar icons" in cli("summary", "-p", project).stdout


def test_profile_patterns_file_history_and_prefetch(memories, cli, project):
    for number in range(2):
        memories.session(f"s{number}", 5 - number, *WORK)
        memories.remember("Flush the queue before a migration", kind=FactKind.LESSON, session=f"s{number}")
    memories.session("reading", 1, user("What does the sender do on errors?"), edit("other/resender.py"))
    memories.remember("hooks/sender.py must stay free of Django imports")

    history = memories.read("fileHistory", "session changes text", path="sender.py")
    assert history == [{"session": key, "changes": 1, "text": "Retry webhooks with backoff"} for key in ("s1", "s0")]
    kinds = {each["kind"] for each in memories.read("patterns", "kind")}
    assert kinds == {"COMMANDS", "FAILURE", "FILES", "LESSON"}
    profile = cli("profile", "-p", project).stdout
    assert "Sessions: 3" in profile and "2  hooks/sender.py" in profile and "SQS" in profile
    text = memories.read("prefetch", "text", files=["hooks/sender.py"], entity="sqs")["text"]
    assert all(words in text for words in ("Django", "use SQS"))
