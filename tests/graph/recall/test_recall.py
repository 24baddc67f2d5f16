from dataclasses import replace

import pytest

from everwhen.extractors.chunk import PASSAGE_CHARS, passage_spans
from everwhen.extractors.terms import terms
from everwhen.graph.queries.view import open_view
from everwhen.graph.recall.lanes import by_text
from everwhen.graph.recall.scope import RecallFilter, Scope
from everwhen.graph.store.database import Graph
from support.memory import Enum, Memory, refused

TEXT = [Enum("TEXT")]


def test_paths_hyphens_and_operators_in_a_query_are_only_text(memory):
    memory.observe("retry logic lives in src/net/retry.py", "pre-commit runs ruff", "C++ is slow to build")
    assert memory.recalled("net/retry.py", lanes=TEXT) == ["retry logic lives in src/net/retry.py"]
    assert memory.recalled("pre-commit AND ruff", lanes=TEXT) == ["pre-commit runs ruff"]
    assert memory.recalled("c++", lanes=TEXT) == ["C++ is slow to build"]
    assert memory.recalled("/") == memory.recalled("") == []
    for query in (
        'ruff" OR scope:*',
        "ruff NOT (",
        "ruff\\ ~^ [a TO",
        "\x00 ruff",
        "ruff " + " ".join(f"w{n}" for n in range(5_000)) + " ruff",
    ):
        assert "pre-commit runs ruff" in memory.recalled(query)


def test_chinese_is_found_without_vectors(memory):
    memory.observe("我们决定用消息队列处理订单", "今天的天气消息很好")
    assert memory.recalled("消息队列", lanes=TEXT)[0] == "我们决定用消息队列处理订单"


def test_a_broken_character_is_replaced_and_the_other_words_stay_searchable(memory, client):
    assert client.recall(memory.project, "deploy \ud83d failed").hits == []
    memory.observe({"text": "deploy \ud83d failed", "session": "\ud83d", "key": "\udc00"})
    assert [hit.text for hit in client.recall(memory.project, "deploy \ud83d failed").hits] == ["deploy \ufffd failed"]


def test_meaning_finds_what_shares_no_word(memory):
    memory.observe("The automobile would not start this morning", "Lunch is served at noon")
    (best, *_) = memory.hits("car engine trouble", "text lanes")
    assert best == {"text": "The automobile would not start this morning", "lanes": ["VECTOR"]}


def test_the_turn_after_a_match_is_reached_through_the_graph_whenever_it_arrived(memory):
    turns = [
        "why does the zebra job hang?",
        "It waits on a lock that cron holds.",
        "thanks",
        "next",
        "unrelated",
        "bye",
    ]
    for minute in (4, 0, 5, 2, 3, 1):
        memory.observe({"text": turns[minute], "session": "s", "at": f"2026-01-01T10:0{minute}:00Z"})
    assert memory.recalled("zebra", lanes=[*TEXT, Enum("GRAPH")]) == turns[:3]
    assert [each["text"] for each in memory.read("observations", "nodes { text }", session="s")["nodes"]] == turns


def test_a_reply_to_a_question_gains_more_than_a_turn_after_a_remark(memory):
    for session, turns in enumerate(
        (["is the okapi ready?", "yes, since noon"], ["the okapi is ready", "good to know"])
    ):
        memory.observe(*({"text": text, "session": str(session)} for text in turns))
    assert memory.recalled("okapi", lanes=[*TEXT, Enum("GRAPH")])[2:] == ["yes, since noon", "good to know"]


def test_what_was_said_ranks_above_a_tools_output_that_matches_as_well(memory):
    memory.observe(
        {"text": "okapi import stalled", "at": "2026-01-01"}, {"text": "stalled okapi import", "role": "TOOL"}
    )
    assert memory.recalled("okapi", lanes=TEXT) == ["okapi import stalled", "stalled okapi import"]


def test_a_shared_entity_leads_to_the_document_about_it(memory):
    documents = {
        "Blue Harbour": "Blue Harbour is a film directed by Ingrid Solvang.",
        "Ingrid Solvang": "Born in Tromsø in 1961.",
    }
    memory.observe(
        *({"text": text, "title": title, "role": "DOCUMENT", "extract": False} for title, text in documents.items())
    )
    assert memory.recalled("Blue Harbour", lanes=TEXT) == [documents["Blue Harbour"]]
    assert memory.recalled("Blue Harbour", lanes=[*TEXT, Enum("GRAPH")]) == list(documents.values())


@pytest.mark.parametrize("lane", ["TEXT", "VECTOR"])
def test_filters_apply_before_the_cut(memory, lane):
    wanted = {
        "text": "a remark that touches on kiwis among other fruit",
        "session": "old",
        "role": "TOOL",
        "at": "2020-01-01",
    }
    known_at = memory.observe(wanted)["recordedAt"]
    memory.observe(*({"text": f"kiwis {n}", "session": "new"} for n in range(150)))
    narrowings = [{"filter": each} for each in ({"session": "old"}, {"roles": [Enum("TOOL")]}, {"until": "2021-01-01"})]
    for narrowing in (*narrowings, {"known_at": known_at}, {"valid_at": "2020-06-01"}):
        assert memory.recalled("kiwis", limit=3, lanes=[Enum(lane)], **narrowing) == [wanted["text"]]
    assert len(memory.hits("kiwis", limit=140, lanes=[Enum(lane)])) == 140


def test_kinds_keep_only_such_facts(memory):
    memory.observe("lemurs were discussed")
    memory.remember({"text": "Never feed the lemurs", "kind": "RULE"}, {"text": "Lemurs sleep late", "kind": "FACT"})
    assert memory.recalled("lemurs", filter={"kinds": [Enum("RULE")]}) == ["Never feed the lemurs"]


def test_a_named_author_or_day_lifts_what_is_theirs(memory):
    text = "I watered the ferns"
    ann, bob = memory.observe(
        {"text": text, "author": "Ann", "at": "2026-05-04"}, {"text": text, "author": "Bob", "at": "2026-06-09"}
    )["ids"]
    for query, expected in (
        ("Did Ann water ferns?", ann),
        ("Bob's ferns", bob),
        ("ferns on 4 May 2026", ann),
        ("ferns in June 2026", bob),
    ):
        assert memory.hits(query)[0]["id"] == expected


def test_a_question_about_the_user_lifts_their_own_words(memory):
    prompt, reply = "the ferns look dry", "Water the ferns weekly, and keep the ferns out of direct sunlight."
    memory.observe({"text": prompt, "role": "USER"}, {"text": reply, "role": "ASSISTANT", "extract": False})
    for query, lifted in (
        ("What did I notice about watering ferns?", True),
        ("What does the user think of watering ferns?", True),
        ("How do I water ferns?", False),
        ("I need ferns in the user table", False),
    ):
        parts = {hit["text"]: hit["parts"] for hit in memory.hits(query, "text parts { name }")}
        assert [text for text in parts if {"name": "author"} in parts[text]] == ([prompt] if lifted else [])


def test_an_observation_whose_fact_was_retired_is_outdated_and_ranks_below_its_successor(memory):
    old = memory.observe({"text": "we use poetry to manage dependencies", "at": "2026-01-01"})
    memory.observe({"text": "we moved from poetry to uv", "at": "2026-03-01"})
    hits = memory.hits("we use poetry to manage dependencies", "text outdated")
    assert [hit["outdated"] for hit in hits] == [False, True]
    assert not memory.hits("poetry", "outdated", known_at=old["recordedAt"])[0]["outdated"]


def test_a_long_text_gives_one_hit_with_the_passage_that_matched(memory):
    sections = [f"## Part {n}\n\n" + "Filler words go here. " * 40 for n in range(12)]
    sections[7] += "The okapi setting lives here."
    memory.observe("\n\n".join(sections))
    (hit,) = memory.hits("okapi setting", "text observation { text }")
    assert "okapi" in hit["text"]
    assert len(hit["text"]) <= PASSAGE_CHARS < len(hit["observation"]["text"])


def test_a_search_spans_projects_only_when_asked(memory):
    word = memory.project.rpartition("-")[2] + "x"
    Memory(memory.client, memory.project + "-b").observe(f"{word} over there")
    assert memory.recalled(word, lanes=TEXT) == []
    assert memory.recalled(word, lanes=TEXT, allProjects=True) == [f"{word} over there"]
    refused(lambda: memory.hits(word, limit=1_001), "LIMIT_EXCEEDED", "1,000")


def test_more_projects_than_lucene_has_clauses_are_searched(memory, neo4j):
    memory.observe("The quokka rota changes on Mondays.")
    graph = Graph(neo4j)
    graph.meet_server()
    graph.up = True
    with graph.driver:
        view = open_view(graph, memory.project)
        view = replace(view, projects=(memory.project, *(f"other-{number}" for number in range(2_000))))
        assert by_text(Scope(view, RecallFilter()), terms("quokka"), 10)


def test_identifiers_are_indexed_whole_and_in_their_parts():
    assert set(terms("retryUpload in net/http_client.py")) == {
        "retryupload",
        "retri",
        "upload",
        "net",
        "http",
        "client",
        "py",
        "net/http_client.py",
    }
    assert terms("Café") == terms("cafe")


@pytest.mark.parametrize("text", ["x" * 5_000, "same line\n" * 900, "para\n\n" + "word " * 2_000, "句子。" * 2_000])
def test_passages_are_bounded_and_leave_nothing_out(text):
    spans = passage_spans(text)
    assert all(end - start <= PASSAGE_CHARS for start, end in spans)
    covered = {index for start, end in spans for index in range(start, end)}
    assert all(character.isspace() or index in covered for index, character in enumerate(text))


def test_running_the_model_leaves_no_telemetry_in_the_users_folders(memory, daemon):
    memory.observe("something to embed")
    assert "VECTOR" in memory.hits("embedding", "lanes")[0]["lanes"]
    assert list(daemon.user_folder.rglob("*onnxruntime*")) == []


def test_a_design_that_was_revisited_is_marked_and_the_latest_word_comes_first(memory, cli, project):
    def talk(day, prompt, reply):
        turns = (("USER", prompt, "10:00"), ("ASSISTANT", reply, "10:01"))
        return memory.observe(
            *({"text": text, "role": role, "session": day, "at": f"{day}T{time}:00Z"} for role, text, time in turns)
        )

    old = talk(
        "2026-01-05",
        "How should the webhook dispatcher retry failed deliveries to customer endpoints?",
        "The webhook dispatcher retries failed deliveries in process with a fixed delay. This design is simple.",
    )
    new = talk(
        "2026-02-09",
        "The webhook dispatcher loses failed deliveries to customer endpoints when it restarts during a retry.",
        "The webhook dispatcher now retries failed deliveries from a durable queue, and no longer in process.",
    )
    query = "why this design for the webhook dispatcher, with a fixed delay?"
    hits = memory.hits(query, "id revisited")
    assert {hit["id"] for hit in hits if hit["revisited"]} == set(old["ids"])
    assert hits[0]["id"] in new["ids"]
    assert not any(hit["revisited"] for hit in memory.hits(query, "revisited", known_at=old["recordedAt"]))
    assert cli("recall", query, "--project", project).stdout.count("may be outdated") == 2
