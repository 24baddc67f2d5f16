from datetime import UTC

import pytest

from everwhen.graph.context.telling import Chosen, Selection, tell
from everwhen.graph.queries.material import Reader, Said, Source

RULE = "Always round the ferry surcharge down."


@pytest.mark.parametrize("later", [(), ("exchange_2",)])
def test_a_fact_that_an_excerpt_quotes_is_not_also_listed_as_current(later):
    turns = [Said("turn_1", "USER", None, RULE, 1), Said("turn_2", "ASSISTANT", None, "It rounds down now.", 2)]
    source = Source("exchange_1", "CONVERSATION", "a", "codex", None, turns, later=later)
    fact = {"id": "fact_1", "text": RULE, "rule": "obligation", "valid_from": 1, "said_at": 1}

    text = tell(Selection([fact], [Chosen(source, 1)]), Reader(), UTC, 500).text

    assert (text.count(RULE), "Current facts" in text, "outdated" in text) == (1, False, bool(later))
