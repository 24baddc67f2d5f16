"""Paths and neighbourhoods across every kind of link."""

from support.memory import Enum, triple


def kinds(memory, source, target, **arguments):
    paths = memory.read("paths", "links { kind }", from_=source, to=target, **arguments)
    return [[link["kind"] for link in path["links"]] for path in paths]


def test_a_sentence_joins_the_entities_that_it_is_about(shop):
    (path,) = shop.memory.read("paths", "entities { name } facts { text } links { why }", from_="ledger", to="mailer")
    assert path["facts"] == [{"text": shop.texts["pair"]}]
    assert path["links"][1] == {"why": f'The decision "{shop.texts["pair"]}" is about mailer.'}
    assert shop.memory.read("entity", "facts { nodes { text } }", name="ledger")["facts"]["nodes"] == path["facts"]
    assert kinds(shop.memory, "ledger", "mailer", via=[Enum("TRIPLE")]) == []


def test_paths_cross_fixes_tasks_exchanges_and_commits_on_both_clocks(shop):
    memory = shop.memory
    assert kinds(memory, "TimeoutError", "backoff.py") == [["FIX", "FIX"]]
    assert kinds(memory, "docs/jitter.md", "backoff.py", maxHops=3)[0] == ["TASK", "TASK", "EXCHANGE", "CHANGED"]
    assert kinds(memory, "docs/jitter.md", "backoff.py", maxHops=2) == []
    together = {"source": "src/legacy.py", "target": "src/prices.py", "via": [Enum("CHANGED")]}
    assert kinds(memory, **together) == [["CHANGED", "CHANGED"]]
    assert kinds(memory, **together, known_at=shop.before) == kinds(memory, **together, valid_at="2023-12-01") == []


def test_the_graph_of_a_file_reaches_its_decisions_commits_and_reverts(shop):
    found = shop.memory.read("neighbourhood", "facts { text } links { kind why }", name="prices.py", hops=2)
    assert {"text": shop.texts["cache"]} in found["facts"]
    revert, undone = (shop.commits[name][:7] for name in ("revert", "cache"))
    why = f'Commit {revert} "Revert "Cache prices"" reverts commit {undone} "Cache prices".'
    assert {"kind": "COMMIT", "why": why} in found["links"]
    found = shop.memory.read("neighbourhood", "links { kind why }", name="backoff.py", hops=2)
    assert {"COMMIT", "CHANGED", "EVIDENCE", "EXCHANGE", "FIX", "MENTION"} <= {link["kind"] for link in found["links"]}


def test_a_replaced_fact_is_crossed_only_to_its_successor_and_a_hub_only_by_triples(memory):
    memory.remember(
        triple("shop hosted_on Heroku", validFrom="2026-01-01"),
        triple("shop hosted_on Render", validFrom="2026-02-01"),
        *({"text": f"Rule {n} of the hub.", "about": ["hub", f"spoke-{n}"]} for n in range(31)),
        *({"text": f"Rule {n} of the nook.", "about": ["nook", f"corner-{n}"]} for n in range(2)),
    )
    assert kinds(memory, "Heroku", "Render") == [["SUPERSEDES", "SUPERSEDES", "TRIPLE"]]
    assert kinds(memory, "Heroku", "Render", valid_at="2026-01-15") == []
    assert memory.read("neighbourhood", "facts { text }", name="shop", hops=2)["facts"] == [
        {"text": "shop hosted on Render"}
    ]
    assert kinds(memory, "corner-0", "corner-1") == [["ABOUT"] * 4]
    assert (kinds(memory, "spoke-0", "spoke-1"), kinds(memory, "spoke-0", "hub")) == ([], [["ABOUT"] * 2])


def test_a_walk_starts_at_a_record_too_and_follows_a_fact_to_its_code_on_request(shop):
    memory, fact = shop.memory, shop.ids["backoff"]
    commit = memory.read("commit", "id", hash=shop.commits["backoff"])["id"]
    assert kinds(memory, fact, commit, maxHops=1) == [["EXCHANGE", "COMMIT"]]
    assert kinds(memory, "backoff.py", fact, via=[Enum("CODE")]) == [["CODE"]]
    assert ["CODE"] not in kinds(memory, "backoff.py", fact)
    assert kinds(memory, fact, commit, known_at=shop.before) == []
    links = memory.read("neighbourhood", "links { verb forward from { ... on Fact { id } } }", name=fact)["links"]
    own = {(link["verb"], link["forward"]) for link in links if link["from"].get("id") == fact}
    assert own == {("rests on", False), ("was stated in", True), ("came up in", True)}


def test_the_landmarks_are_the_decisions_around_the_code_that_most_of_them_share(shop):
    found = shop.memory.read("landmarks", "entities { name } facts { text } truncated", first=2)
    assert found["entities"][0] == {"name": "src/http/backoff.py"} and found["truncated"]
    assert {fact["text"] for fact in found["facts"]} == {shop.texts["backoff"], shop.texts["cap"]}
    then = shop.memory.read("landmarks", "facts { text } links { kind }", valid_at="2024-01-03")
    assert then["facts"] == [] and {"kind": "CHANGED"} in then["links"]
