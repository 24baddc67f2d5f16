"""A guard on the ranking as a whole: model-written questions about the demo's history, few in its own words."""

import secrets

import pytest

from everwhen.api.cli.demo.sample import Sample
from support.memory import Enum, Memory
from support.sites import status

# Each with words from a passage that answers it.
QUESTIONS = {
    "how did we stop the purchase page from waiting on email?": "pushes a job and returns",
    "where is the code for the background jobs?": "src/orders/worker.py",
    "why did we pick that broker at first?": "one less service to pay for",
    "can a customer be billed double if we try again?": "idempotency key",
    "may credit card details appear in logs?": "full card number",
    "what was wrong with test_seat_hold_expires?": "compared only the time of day",
    "root cause of the intermittent CI failure": "compared only the time of day",
    "what does expire_holds do now?": "compares whole timestamps",
    "what happened during the presale?": "ran out of memory",
    "how were the missing purchases recovered?": "rebuilt the 212 orders",
    "which eviction policy was set?": "allkeys-lru",
    "why did the order queue leave Redis?": "evicted waiting orders under load",
    "what stayed on Redis?": "session cache",
    "how long do we wait for the bank?": "60 seconds",
    "is 30 seconds in our notes right?": "notes are out of date",
    "what did we do on 18 February 2025?": "test_seat_hold_expires",
}


@pytest.fixture(scope="module")
def found(client):
    if any("could not be downloaded" in notice for notice in status(client)["notices"]):
        pytest.skip("the default embedding model is not available")
    memory = Memory(client, f"recall-sample-{secrets.token_hex(4)}")
    sample = Sample(client, memory.project)
    sample.load()
    sample.correct()

    def among_three(*lanes: str) -> int:
        asked = {"limit": 3, "lanes": [Enum(lane) for lane in lanes]}
        return sum(any(words in text for text in memory.recalled(q, **asked)) for q, words in QUESTIONS.items())

    return among_three


def test_most_questions_are_answered_within_three_hits(found):
    assert found("TEXT", "VECTOR", "GRAPH") >= 13


def test_the_lanes_together_beat_text_alone(found):
    assert found("TEXT", "VECTOR", "GRAPH") > found("TEXT")
