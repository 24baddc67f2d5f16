"""Facts tied to code, the five questions, and code that has moved on."""

import re

from everwhen.graph.links.ties import Setting, Step, files_tied
from everwhen.graph.queries.spellings import meant_by
from support.data import CHECKOUT
from support.memory import refused

PATH = "src/http/backoff.py"


def texts(records):
    return [record["text"] for record in records]


def test_a_decision_is_tied_to_what_was_changed_for_it(shop):
    fields = "code { files { path symbols } commits { commit } saidAtCommit { commit } errors { command } }"
    assert shop.memory.read("why", fields, id=shop.ids["backoff"])["code"] == {
        "files": [{"path": PATH, "symbols": ["next_delay"]}],
        "commits": [{"commit": shop.commits["backoff"]}],
        "saidAtCommit": {"commit": shop.commits["start"]},
        "errors": [{"command": "pytest tests/test_hooks.py"}],
    }
    tied = {name: shop.memory.read("why", fields, id=shop.ids[name])["code"]["files"] for name in ("cap", "standing")}
    assert tied == {"cap": [{"path": PATH, "symbols": ["next_delay"]}], "standing": []}


def test_of_several_edited_files_a_sentence_is_tied_to_the_one_that_it_is_about():
    paths = ("auth/token.py", "db/pool.py", "db/query.py", "tests/test_pool.py")
    steps = [Step(path, 1, False, False, [path], []) for path in paths]
    earlier = [Step("before", -2, False, False, ["pool/old.py"], []), Step("prompt", 0, True, False, [], [])]

    def tied(text):
        setting = Setting("x", 2, "", [], [*earlier, *steps], [], None)
        return [tie.path for tie in files_tied(text, [], [], [setting], {}, str, bool)]

    assert tied("The pool holds five idle connections for the nightly export.") == ["db/pool.py"]
    assert tied("The pool is fine.") == tied("It is simpler to start the nightly export without any flags.") == []


def test_a_spelling_means_a_file_only_where_it_fits_one():
    listed = {"a/util.py", "b/util.py", "util.py", "/elsewhere/util.py"}
    meant = {"/home/x/repo/a/util.py": "a/util.py", "util.py": "util.py", "/elsewhere/util.py": "/elsewhere/util.py"}
    assert {each: meant_by(each, listed | {*meant}, listed) for each in meant} == meant
    assert meant_by("util.py", ["util.py", "a/util.py", "b/util.py"], ["a/util.py", "b/util.py"]) == "util.py"
    assert meant_by("util.py", ["util.py", "a/util.py", "b/util.py"], ["a/util.py"]) == "a/util.py"


def test_a_file_is_one_entity_under_every_spelling_and_after_a_rename(shop):
    fields = "id name aliases facts { nodes { text } }"
    found = [shop.memory.read("entity", fields, name=name) for name in ("retry.py", "net/retry.py", PATH)]
    assert found[0] == found[1] == found[2] and found[0]["name"] == PATH
    assert {"/home/dana/shop/src/net/retry.py", "src/net/retry.py"} < set(found[0]["aliases"])
    assert "Never edit retry.py by hand." in texts(found[0]["facts"]["nodes"])
    for clock in ({"valid_at": "2024-03-15"}, {"known_at": shop.before}):
        assert shop.memory.read("entity", "name", name="retry.py", **clock) == {"name": "src/net/retry.py"}


def test_a_file_has_the_facts_that_are_tied_to_it_and_then_those_of_the_turns_that_name_it(shop):
    found = texts(shop.memory.read("file", "facts { text }", path=PATH)["facts"])
    assert found[1:] == [
        *(shop.texts[name] for name in ("cap", "backoff")),
        "Never edit retry.py by hand.",
        shop.texts["standing"],
    ]
    # It was only read for that decision.
    assert shop.texts["backoff"] not in str(shop.memory.read("file", "facts { text }", path="src/prices.py"))


def test_the_five_questions_of_the_docs_and_the_playground(shop, client):
    queries = (CHECKOUT / "api/web/questions.js").read_text(encoding="utf-8").split("`")[1::2]
    documented = re.findall(r"```graphql\n(.*?)\n```", (CHECKOUT / "docs/code.md").read_text(encoding="utf-8"), re.S)
    assert documented[0].split("\n\n") == queries
    why, error, undone, rests, held = queries

    def ask(query, **variables):
        return next(iter(client.execute(query, project=shop.project, **variables).values()))

    chapters = ask(why, path=PATH, symbol="next_delay")
    assert [each["exchange"] and each["exchange"]["commit"] for each in chapters] == [
        *(shop.commits["start"], None, shop.commits["backoff"], None)
    ]
    assert "keep timing out" in chapters[1]["quotes"][0]["text"] and "floods" in chapters[2]["quotes"][1]["text"]
    assert [texts(each["facts"]) for each in chapters] == [[], [shop.texts["backoff"]], [], [shop.texts["cap"]]]

    for text in ("TimeoutError: the gateway did not answer in time", 'File "/srv/app/src/http/backoff.py", line 6'):
        (file,) = ask(error, error=text)
        assert (file["path"], texts(file["facts"])) == (PATH, [shop.texts["cap"], shop.texts["backoff"]])

    for path in ("src/prices.py", "src"):
        talk, commit = ask(undone, path=path)
        assert (texts(talk["facts"]), texts(commit["quotes"])) == ([shop.texts["cache"]], ["Cache prices"])
        assert "Customers saw old prices" in str(commit["revertedBy"]) and talk["revertedBy"] == commit["revertedBy"]

    resting = ask(rests, id=shop.ids["backoff"])
    assert (texts(resting["fact"]["dependents"]), resting["tasks"]) == (
        [shop.texts["cap"]],
        [{"title": "Add jitter", "status": "OPEN"}],
    )

    then = texts(ask(held, hash=shop.commits["backoff"][:7])["held"])
    assert shop.texts["backoff"] in then and shop.texts["cap"] not in then
    refused(lambda: ask(held, hash="HEAD"), "BAD_INPUT", "hash")


def test_the_story_of_a_fact_has_its_error_and_its_commit_and_takes_no_code(shop):
    fact, fields = shop.ids["backoff"], "why errors { lines fixedAt } facts { text }"
    said, commit = shop.memory.read("story", fields, fact=fact)
    assert (texts(said["facts"]), commit["why"]) == ([shop.texts["backoff"]], "Carried it out.")
    assert [(each["lines"][0][:12], each["fixedAt"][:10]) for each in said["errors"]] == [
        ("TimeoutError", "2024-02-01")
    ]
    assert [each["why"] for each in shop.memory.read("story", "why", fact=fact, known_at=shop.before)] == ["Stated."]
    refused(lambda: shop.memory.read("story", "why", fact=fact, path=PATH), "BAD_INPUT", "no code")
    refused(lambda: shop.memory.read("story", "why", fact="fact_0"), "NOT_FOUND")


def test_why_tells_the_story_of_a_line_of_the_working_copy(shop, daemon):
    file = shop.git.path / PATH
    file.write_text("import time\n\n" + file.read_text())
    told = daemon.cli("why", "backoff.py:8", "-p", shop.project, cwd=file.parent).stdout
    assert all(part in told for part in (shop.commits["backoff"][:7], "user: Webhook", "floods", shop.ids["backoff"]))
    assert "Move the sender" not in told
    told = daemon.cli("why", "backoff.py:send", "-p", shop.project, cwd=file.parent).stdout
    assert shop.commits["start"][:7] in told and "floods" not in told


def test_a_fact_is_marked_once_its_code_has_moved_on_and_still_holds(shop):
    def moved(**clock):
        facts = shop.memory.facts("id movedOn { cause commit }", **clock)
        names = {fact_id: name for name, fact_id in shop.ids.items()}
        return {names[fact["id"]]: tuple(fact["movedOn"].values()) for fact in facts if fact["movedOn"]}

    cleared, renamed, reverted = (shop.commits[name] for name in ("clear", "rename", "revert"))
    assert moved() == {
        "legacy": ("DELETED", cleared),
        "named": ("DELETED", cleared),
        "report": ("REWRITTEN", cleared),
        "redis": ("DEPENDENCY_DROPPED", cleared),
        "cache": ("REVERTED", reverted),
        "rule": ("RENAMED", renamed),
    }
    assert (set(moved(valid_at="2024-03-15")), moved(known_at=shop.before)) == ({"cache"}, {})
    assert (len(shop.memory.read("movedOn", "id")), len(shop.memory.read("staleFacts", "file"))) == (6, 3)


def test_a_stale_fact_leaves_the_brief_and_is_marked_where_it_is_still_told(shop):
    for name in ("legacy", "report", "redis", "warning", "rule", "cap"):
        shop.memory.mutate("feedback", id=shop.ids[name], score=1.0)
    brief = shop.memory.read("context", "text")["text"]
    assert [name for name in ("legacy", "report", "redis", "warning") if shop.texts[name] in brief] == ["warning"]
    assert f"stale: retry.py was renamed to {PATH}" in brief
    told = shop.memory.read("context", "text", file="src/legacy.py")["text"]
    assert f"stale: legacy.py was deleted in commit {shop.commits['clear'][:7]}" in told
    assert "Never edit retry.py" in shop.memory.read("context", "text", file=PATH)["text"]


def test_the_brief_does_not_say_what_a_merge_or_a_push_makes_false(memory):
    texts = ("Commit 1a2b3c4 is not pushed.", "The retry branch is unmerged.", "Settings are merged in order.")
    memory.remember(*({"text": text, "kind": "FACT"} for text in texts))
    brief = memory.read("context", "text")["text"]
    assert [text for text in texts if text in brief] == ["Settings are merged in order."]
