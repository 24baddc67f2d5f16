"""Listing, searching and opening exchanges, on both clocks."""

from everwhen.api.mcp.tools.read import _conversation
from support.exchanges import COLOURS, RETRIES, RETRIES_AGAIN, cuts, exchanges, turns
from support.memory import Enum, Memory

WHOLE = "id kind session startedAt lastAt observations { text } touched { name } revisits { id } revisitedBy { id }"


def test_later_writes_leave_earlier_answers_alone(memory):
    sent = turns(RETRIES + COLOURS)
    known_at = memory.observe(sent[1], sent[2])["recordedAt"]
    then = exchanges(memory, WHOLE)
    memory.observe(sent[0], *sent[3:], *turns(RETRIES_AGAIN, "later", "2026-04-01"))
    memory.mutate("describeEntity", name="src/backoff.py", kind="file")
    memory.mutate("mergeEntities", name="src/retry.py", into="src/backoff.py")
    assert exchanges(memory, WHOLE, known_at=known_at) == then
    now = exchanges(memory, WHOLE)[0]
    assert (then[0]["touched"], now["touched"]) == ([{"name": "src/retry.py"}], [{"name": "src/backoff.py"}])
    assert now["id"] == then[0]["id"] and now["revisitedBy"]

    (begun,) = exchanges(memory, WHOLE, valid_at="2026-03-01T10:00:30Z")
    assert (begun["observations"], begun["touched"], begun["revisitedBy"]) == ([{"text": RETRIES[0]}], [], [])
    assert begun["lastAt"] == begun["startedAt"] != now["lastAt"]


def test_exchanges_are_paged_filtered_searched_and_reached_from_their_neighbours(memory):
    ids = memory.observe(*turns(RETRIES + COLOURS), *turns(RETRIES_AGAIN, "later", "2026-04-01"), "A note")["ids"]
    first, second, third = exchanges(memory)
    paged = "query($p: String!, $after: String) { exchanges(project: $p, first: 2, after: $after) { %s } }"
    pages = memory.client.pages(
        paged % "nodes { id } pageInfo { hasNextPage endCursor }", "exchanges", p=memory.project
    )
    assert list(pages) == [third, second, first]
    assert cuts(memory, since="2026-03-01T10:01:00Z", until="2026-04-01") == [COLOURS]
    assert cuts(memory, kinds=[Enum("COMMIT")]) == []
    assert memory.read("record", "... on Session { exchanges { id } }", id="s")["exchanges"] == [first, second]
    holder = "... on Observation { exchange { id } }"
    assert [memory.read("record", holder, id=ids[place])["exchange"] for place in (5, -1)] == [second, None]

    def search(query, **arguments):
        return [
            each["exchange"] for each in memory.read("searchExchanges", "exchange { id }", query=query, **arguments)
        ]

    assert search("homepage font", limit=1) == [second]
    assert search("webhook retries", session="s") in ([first], [first, second])
    assert third not in search("retry eight times", valid_at="2026-03-15")
    assert Memory(memory.client, memory.project + "-other").read("record", "id", id=first["id"]) is None


def test_show_prints_an_exchange_as_a_conversation(memory, cli):
    memory.observe(*turns(RETRIES + COLOURS))
    shown = cli("show", exchanges(memory)[0]["id"], "-p", memory.project).stdout
    assert sorted(RETRIES, key=shown.index) == RETRIES and "Touched: src/retry.py" in shown and COLOURS[0] not in shown


def test_get_shortens_long_turns_so_that_the_outcome_is_kept():
    said = [{"id": "obs_1", "text": "长" * 50_000}, {"id": "obs_2", "text": "no, keep both"}]
    links = dict.fromkeys(("touched", "ledTo", "ledFrom", "reverts", "revertedBy", "revisits", "revisitedBy"), ())
    said = [turn | {"role": "USER", "author": None, "outdated": False} for turn in said]
    text = _conversation({"exchangeKind": "CONVERSATION", "startedAt": "2026-03-01", "turns": said, **links})
    assert text.endswith("(the rest is in obs_1)\n\nuser: no, keep both") and len(text.encode()) < 40_000
