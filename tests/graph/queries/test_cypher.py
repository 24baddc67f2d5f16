import csv
import io
import re

import pytest

from everwhen.schema.errors import BadInput
from support.data import CHECKOUT
from support.exchanges import RETRIES, RETRIES_AGAIN, turns
from support.memory import refused

CYPHER = (
    "query($q: String!, $p: JSON, $asOf: AsOf) { cypher(query: $q, parameters: $p, asOf: $asOf) { "
    "columns rows truncated } }"
)


def run(client, query, as_of=None, **parameters):
    return client.execute(CYPHER, q=query, p=parameters, asOf=as_of)["cypher"]


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Intruder)",
        "WITH 1 AS n \\u0043REATE (:Intruder)",
        "MATCH (n:Intruder) DETACH DELETE n",
        "CALL () { CREATE (:Intruder) } RETURN 1",
        "CREATE INDEX intruder FOR (n:Intruder) ON (n.x)",
        "SHOW TRANSACTIONS",
        "TERMINATE TRANSACTIONS 'none'",
        "SHOW USERS",
        "CALL dbms.listConfig()",
        "CALL dbms.killConnections([])",
        "LOAD CSV FROM 'file:///none.csv' AS row RETURN row",
        "RETURN [x IN [1] | COLLECT { LOAD CSV FROM 'file:///none.csv' AS row RETURN row }]",
        "RETURN CASE WHEN rand() < 2 THEN COLLECT { CALL dbms.listConfig() YIELD name RETURN name } END",
        "RETURN [x IN [1] | COLLECT { WITH 1 AS `'` CALL dbms.listConfig() YIELD name RETURN name + \"'\" }]",
    ],
)
def test_anything_but_reading_is_refused(client, query):
    refused(lambda: run(client, query), "FORBIDDEN", "read-only")


def test_words_that_only_look_like_writes_are_allowed(client):
    query = (
        "RETURN 'CREATE, LOAD CSV, CALL dbms.x(' AS text, duration('P1D') AS d, [x IN [1] | COUNT { CALL "
        "db.labels() YIELD label RETURN label } > 0] AS n"
    )
    assert run(client, query)["rows"] == [["CREATE, LOAD CSV, CALL dbms.x(", "P1D", [True]]]


def test_rows_are_capped_and_mistakes_are_named(client):
    result = run(client, "UNWIND range(1, 5000) AS n RETURN n")
    assert (len(result["rows"]), result["truncated"]) == (1_000, True)
    refused(lambda: run(client, "RETRUN 1"), "BAD_INPUT", "RETRUN")
    with pytest.raises(BadInput, match=r'\(line 1, column 1\)\s+"RETRUN 1"'):
        run(client, "RETRUN 1")


def test_a_csv_cell_that_starts_like_a_formula_stays_text(cli):
    printed = cli("cypher", "RETURN '=1+1' AS `@a`, -3 AS b, ' +x' AS c, 'plain' AS d", "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(printed))) == [["'@a", "b", "c", "d"], ["'=1+1", "-3", "' +x", "plain"]]


def test_every_query_of_the_cookbook_finds_something(memory):
    first = memory.observe(
        {"text": "We use MySQL for billing.", "session": "s", "at": "2026-01-01"},
        {
            "text": "We moved billing from MySQL to Postgres because of JSON columns in src/db.py.",
            "session": "s",
            "at": "2026-03-01",
        },
    )
    memory.observe(*turns(RETRIES, "a"), *turns(RETRIES_AGAIN, "b", "2026-04-01"))
    memory.state("Dana owns billing", validFrom="2026-01-01")
    memory.state("billing hosted_on Heroku", validFrom="2026-01-01")
    memory.state("billing hosted_on Render", validFrom="2026-02-01")
    queries = re.findall(
        r"```cypher\n(.*?)```", (CHECKOUT / "docs" / "graph.md").read_text(encoding="utf-8"), re.DOTALL
    )
    assert len(queries) >= 6
    for query in queries:
        assert run(memory.client, query, project=memory.project)["rows"], query
    assert not any(
        "Render" in str(row)
        for row in run(memory.client, queries[0], {"knownAt": first["recordedAt"]}, project=memory.project)["rows"]
    )
