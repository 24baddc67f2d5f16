"""Every bound on a request or an imported file. docs/api.md and docs/import.md list them."""

from __future__ import annotations

from .errors import BadInput, LimitExceeded

REQUEST_BYTES = 10_000_000
INPUTS_PER_MUTATION = 1_000
OBSERVATION_BYTES = 1_000_000
FACT_CHARS = 20_000
NAME_CHARS = 1_000
ITEMS_PER_LIST = 1_000
ROWS_PER_PAGE = 1_000
HOPS = 6
QUERY_DEPTH = 12
QUERY_TOKENS = 100_000
QUERY_ALIASES = 200
RECORDS_PER_RESPONSE = 200_000
RESPONSE_BYTES = 50_000_000
CACHED_QUERY_CHARS = 200_000
CYPHER_SECONDS = 10
# Our own reads are bounded, but on a busy machine a cold Neo4j can take many seconds to plan one.
READ_SECONDS = 60

# A compressed file may expand to so many times its size, or to so many bytes if that is more.
EXPANSION = 100
EXPANDED_BYTES = 100_000_000
# What is held in memory at once: a JSON file, a table, or one line of JSON Lines.
WHOLE_FILE_BYTES = 250_000_000
DOCUMENT_BYTES = 10_000_000
STATEMENTS_PER_DOCUMENT = 10_000


def check_at_most(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise LimitExceeded(f"{what} is {amount:,}; the limit is {limit:,}.")


def check_count(what: str, amount: int, limit: int = ROWS_PER_PAGE, *, least: int = 0) -> None:
    if amount < least:
        raise BadInput(f"{what} is {amount:,}; it must be at least {least}.")
    check_at_most(what, amount, limit)
