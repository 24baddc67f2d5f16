"""The ranking's arithmetic, without a store."""

import pytest

from everwhen.graph.recall.query import read_query
from everwhen.graph.recall.ranking import Candidate, EntityLinks, fuse, spread_through_entities


def passage(record, start=0, end=1_000):
    return Candidate(record, start, end, None, None, 0, "DOCUMENT")


def pulled(text, matches, entities):
    ranking = fuse([(passage(record), score) for record, score in matches.items()], [], depth=80)
    spread_through_entities(ranking, entities, read_query(text, (), None))
    return {record: scored.parts.get("entities", 0) for record, scored in ranking.items()}


def title_of(record, named_by=(), in_query=()):
    records = [(passage(record), True), *((passage(seed), False) for seed in named_by)]
    return EntityLinks(list(named_by), list(in_query), len(records), records)


def test_a_title_that_the_query_names_leads_on_like_the_best_match():
    matches = {"billing": 10, "search": 5}
    owners = [title_of("ann", named_by=["billing"]), title_of("bob", named_by=["search"])]
    unnamed = pulled("who owns them?", matches, owners)
    named = pulled("who owns Billing and Search?", matches, [*owners, title_of("search", in_query=["search"])])
    assert unnamed["bob"] < unnamed["ann"] / 10
    assert named["bob"] == pytest.approx(named["ann"])


def test_a_match_pulls_once_on_a_record_however_many_names_they_share():
    def shared_with(record):
        return EntityLinks(["seed"], [], 5, [(passage("seed"), False), (passage(record), False)])

    found = pulled("anything", {"seed": 1}, [shared_with("one"), shared_with("three"), *[shared_with("three")] * 2])
    assert found["three"] == pytest.approx(found["one"]) and found["one"] > 0


def test_a_record_shows_its_fuller_passage_when_a_scrap_matches_barely_better():
    whole, scrap = passage("a"), passage("a", 1_000, 1_060)
    assert fuse([(scrap, 10), (whole, 9.5)], [], depth=80)["a"].passage == whole
    assert fuse([(scrap, 10), (whole, 2)], [], depth=80)["a"].passage == scrap


def test_the_last_candidate_of_a_full_lane_is_worth_more_than_none():
    ranking = fuse([(passage(str(score)), score) for score in (9, 8, 7)], [], depth=3)
    assert ranking["9"].score == 1 and 0 < ranking["7"].score < 0.2


def test_an_author_is_taken_out_of_a_query_only_where_it_names_a_person():
    authors = ("root", "admin", "subagent", "Will", "Mark", "Ann Lee")
    for text in (
        "root cause",
        "What is the Root Cause of it?",
        "how does admin login work",
        "why did the subagent hang",
        "Mark the task done. Will it say so?",
        "where do we mark retries, and what will say so",
        "what is in /root/notes and src/Mark.java",
    ):
        query = read_query(text, authors, None)
        assert (query.text, query.authors) == (text, frozenset())
    for text, rest, author in (
        ("what did root say about the root cause", "what did say about the root cause", "root"),
        ("When did Will mark it?", "When did mark it?", "Will"),
        ("Mark's plan", "plan", "Mark"),
        ("ann lee on retries", "on retries", "Ann Lee"),
    ):
        query = read_query(text, authors, None)
        assert (query.text, query.authors) == (rest, {author})
