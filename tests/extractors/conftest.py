from datetime import UTC

import pytest

from everwhen.extractors.pipeline import Extractor
from everwhen.graph.home import Home
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.times import DAY, parse_instant

# A Wednesday.
SAID_AT = parse_instant("2026-05-06T10:00:00Z")


@pytest.fixture(scope="session")
def extractor():
    made = Extractor(Home().cache, zone=UTC)
    assert made.warm(), "The spaCy model is missing. Run `everwhen fetch`."
    return made


@pytest.fixture
def found(extractor):
    def find(text, role=Role.USER, names=None):
        return extractor.extract([ObservationDraft(text, role, at=SAID_AT)], names or {})[0]

    return find


@pytest.fixture
def say(client, project):
    """Observes a text on a day counted from `SAID_AT`, and returns the receipt."""

    def observe(text, day=0, role=Role.USER, **fields):
        return client.observe(project, [ObservationDraft(text, role, at=SAID_AT + day * DAY, **fields)], wait=True)

    return observe


@pytest.fixture
def current(client, project):
    return lambda **as_of: sorted(fact["text"] for fact in client.facts(project, **as_of))
