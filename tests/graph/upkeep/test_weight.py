import pytest

from everwhen.schema.errors import BadInput, NotFound
from everwhen.schema.kinds import Tier, Trust
from everwhen.schema.times import DAY, format_instant
from everwhen.schema.weight import LEAST, MOST, Saying, Signal, standing
from support.memories import days_ago

SAID = [Saying("one", 0, Trust.USER, None)]


def test_feedback_never_takes_weight_out_of_its_range():
    assert standing(1, SAID, [Signal("FEEDBACK", 1.0, 0)] * 50, 0, 0.995).weight == MOST
    assert standing(1, SAID, [Signal("FEEDBACK", 0.0, 0)] * 50, 0, 0.995).weight == LEAST
    assert standing(1, SAID, [Signal("FEEDBACK", 0.5, 0)], 0, 0.995).weight == 1


def test_echoes_and_repeats_in_one_session_are_not_evidence():
    echoes = [Saying(f"session-{n}", n * DAY, Trust.AGENT, None) for n in range(1, 21)]
    assert standing(1, SAID + echoes, [], 30 * DAY, 0.995) == standing(1, SAID, [], 30 * DAY, 0.995)
    assert standing(1, SAID * 5, [], 0, 0.995).weight == 1


def test_an_approved_fact_does_not_decay():
    assert standing(1, [Saying("one", 0, Trust.APPROVED, None)], [], 900 * DAY, 0.995).decay == 1


def test_weight_starts_by_who_said_it_and_rises_with_other_sessions(memories):
    taught = memories.remember(subject="api", predicate="port", value="80", exclusive=True, days=9, session="a")
    assert memories.standing(taught)["weight"] == 1.25
    memories.remember(subject="api", predicate="port", value="80", exclusive=True, days=5, session="b")
    assert memories.standing(taught) == {"weight": 1.5, "decay": 0.995**5, "occasions": 2, "pinned": False}
    corrected = memories.remember(subject="api", predicate="port", value="81", exclusive=True)
    assert memories.standing(corrected)["weight"] == 2
    assert memories.standing(memories.remember("Deploys need two approvals", weight=4.0))["weight"] == 4


def test_pinning_stops_decay_and_leaves_earlier_answers_alone(memories):
    fact = memories.remember("Releases are cut on Tuesdays", days=200)
    before = memories.moment()
    memories.write("pin", id=fact)
    assert memories.standing(fact)["decay"] == 1
    assert memories.standing(fact, asOf=before)["decay"] == pytest.approx(0.995**200)
    assert memories.read("pinned", "id") == [{"id": fact}]
    assert "Pinned:\n- Releases are cut" in memories.read("context", "text")["text"]
    memories.write("unpin", id=fact)
    assert memories.standing(fact)["decay"] == pytest.approx(0.995**200)
    assert memories.read("pinned", "id") == []


def test_opening_slows_decay_and_listing_does_not(memories, client):
    fact = memories.remember("The staging bucket is wiped monthly", days=100)
    assert fact in memories.recall("staging bucket") and memories.facts()
    client.wait_until_applied()
    assert memories.standing(fact)["decay"] == pytest.approx(0.995**100)
    for _ in range(3):
        memories.read("record", "id", id=fact)
    client.wait_until_applied()
    assert memories.standing(fact)["decay"] == pytest.approx(0.995 ** (100 / 1.5))


def test_feedback_reorders_close_results_but_hides_no_answer(memories, cli, project):
    for region in ("north", "south"):
        memories.observe(f"The cache warmer for the {region} region runs hourly", extract=False)
    only = memories.observe("Invoices are rendered by the ledger-print worker", days=2_000, extract=False)
    first, second, _ = memories.recall("when does the cache warmer run")
    before = memories.moment()
    cli("feedback", second, "1", "-p", project)
    assert memories.recall("when does the cache warmer run")[:2] == [second, first]
    assert memories.recall("when does the cache warmer run", asOf=before)[:2] == [first, second]
    for _ in range(7):
        memories.write("feedback", id=only, score=0)
    hit = memories.read("recall", "hits { id score parts { name value } }", query="what renders invoices")["hits"][0]
    parts = {part["name"]: part["value"] for part in hit["parts"]}
    assert hit["id"] == only and parts["weight"] < parts["decay"] < 0
    assert sum(parts.values()) == pytest.approx(hit["score"])


def test_bad_feedback_is_refused(memories):
    with pytest.raises(BadInput, match="from 0"):
        memories.write("feedback", id=memories.remember("Logs are kept for a week"), score=1.5)
    with pytest.raises(NotFound, match="obs_nothing"):
        memories.write("pin", id="obs_nothing")


def test_working_notes_expire_and_tiers_are_counted(memories):
    old = memories.observe("scratch: we decided to use Kafka for the walrus queue", days=2, tier=Tier.WORKING)
    new = memories.observe("scratch: the walrus queue test is flaky", tier=Tier.WORKING)
    memories.remember("The walrus branch is half rebased", days=2, tier=Tier.WORKING)
    memories.remember("Walrus fixtures live in testdata", tier=Tier.PROCEDURAL)
    assert memories.recall("walrus", filter={"tiers": ["WORKING"]}) == [new]
    assert memories.facts() == ["Walrus fixtures live in testdata"]
    assert old in memories.recall("walrus", asOf={"validAt": format_instant(days_ago(1.5))})
    counts = {each["name"]: each["count"] for each in memories.read("stats", "tiers { name count }")["tiers"]}
    assert counts == {"WORKING": 1, "EPISODIC": 0, "SEMANTIC": 0, "PROCEDURAL": 1}
