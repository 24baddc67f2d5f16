"""The size of an answer, and of what is kept of past queries."""

import asyncio
import gc
import json
import tracemalloc
import urllib.error
import urllib.request
from types import SimpleNamespace

import pytest

from everwhen.api.graphql.answer_size import AnswerSize
from everwhen.api.graphql.schema import schema
from everwhen.schema import limits
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.errors import LimitExceeded


def test_an_answer_is_refused_once_it_passes_the_limit_in_bytes(client, project):
    client.observe(project, [ObservationDraft("a" + "\u3000" * 2_000 + "b", extract=False)] * 50, wait=True)

    def ask(fields):
        query = f'{{ observations(project: "{project}") {{ nodes {{ {fields} }} }} }}'
        return client.execute(query)["observations"]["nodes"]

    assert len(ask(" ".join(f"a{number}: text" for number in range(100)))) == 50
    for fields in (" ".join(f"a{number}: text" for number in range(199)), f"{'a' * 1_100_000}: id"):
        with pytest.raises(LimitExceeded, match="50,000,000 bytes"):
            ask(fields)


@pytest.mark.parametrize(("count", "chars"), [(8, 200_000), (80, 15_000)])
def test_past_queries_are_kept_only_up_to_the_limit(count, chars):
    def errors(query):
        return asyncio.run(schema.execute(query, context_value=SimpleNamespace(answer_size=AnswerSize()))).errors

    assert not errors("{ __typename }")
    tracemalloc.start()
    try:
        for number in range(count):
            assert not errors(f"{{ a{number}: __typename }} #{'x' * chars}")
        gc.collect()
        kept = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert kept < 5 * limits.CACHED_QUERY_CHARS
    assert errors("{ unknown }")
    assert errors("{ unknown }")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_all_before_it_reads_gets_the_message_of_the_limit(daemon, chunked):
    body = b" " * (3 * limits.REQUEST_BYTES)
    headers = {"Authorization": f"Bearer {daemon.home.token()}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"{daemon.url}/graphql", iter([body]) if chunked else body, headers)
    with (
        pytest.raises(urllib.error.HTTPError) as refusal,
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request),
    ):
        pass
    with refusal.value as response:
        assert "the limit is 10,000,000" in json.load(response)["errors"][0]["message"]
