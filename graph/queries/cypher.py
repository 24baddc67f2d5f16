"""Users' own Cypher, read-only.

READ mode alone would allow `TERMINATE TRANSACTIONS`, `SHOW` and `LOAD CSV`, and a list of keywords is beaten by
escapes, so the query's plan is what gets checked.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import neo4j
from neo4j.graph import Node, Path, Relationship

from ...schema import limits
from ...schema.errors import BadInput, Forbidden, LimitExceeded
from ..store.database import Refused, TimedOut
from .view import View

ALLOWED_PROCEDURES = (
    "db.index.fulltext.queryNodes",
    "db.index.vector.queryNodes",
    "db.labels",
    "db.propertyKeys",
    "db.relationshipTypes",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "db.schema.visualization",
)
TOO_SLOW = f"The query ran past the limit of {limits.CYPHER_SECONDS} s. Narrow it."
_REFUSED_OPERATOR = re.compile(r"LoadCSV|Show|Terminate")
_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"|\'(?:[^\'\\]|\\.)*\'|`[^`]*`', re.DOTALL)
# A subquery inside CASE or a comprehension is not an operator: it shows only as text in another's details.
_REFUSED_DETAIL = re.compile(r"\bLOAD\s+CSV\b|\bSHOW\s+[A-Z]|\bTERMINATE\s+TRANSACTION")
_CALL = re.compile(r"\bCALL\s+([^\s({][^(]*)\(")
_LANGUAGE_CHOICE = re.compile(r"\s*CYPHER\s+\d+", re.IGNORECASE)
_POSITION = re.compile(r"\(line (\d+), column (\d+) \(offset: \d+\)\)")
_MOST_VALUES = 2_000_000


@dataclass(frozen=True)
class CypherResult:
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


def run_cypher(view: View, query: str, parameters: Mapping[str, Any]) -> CypherResult:
    """Blocks for as long as planning takes, which Neo4j does not bound: the caller keeps a deadline too."""
    if not query.strip():
        raise BadInput("The Cypher query is empty.")
    view.graph.require_up()
    # On a line of its own, so that an error quotes and points at the user's text alone.
    query = f"\n{query}" if _LANGUAGE_CHOICE.match(query) else f"{view.graph.dialect.language}\n{query}"
    bound = {"validAt": view.valid_at, "knownAt": view.known_at, **parameters}
    try:
        with (
            view.graph.session(neo4j.READ_ACCESS, fetch_size=limits.ROWS_PER_PAGE + 1) as session,
            session.begin_transaction(timeout=limits.CYPHER_SECONDS) as transaction,
        ):
            _require_read_only(transaction.run(f"EXPLAIN {query}", bound).consume())
            result = transaction.run(query, bound)
            columns, records = list(result.keys()), list(islice(result, limits.ROWS_PER_PAGE + 1))
            transaction.rollback()
    except TimedOut:
        raise LimitExceeded(TOO_SLOW) from None
    except Refused as error:
        if "AccessMode" in error.neo4j_code or "Forbidden" in error.neo4j_code:
            raise _refusal("it writes") from None
        raise BadInput(f"Neo4j refused the query: {_in_users_lines(str(error))}") from None
    except (OverflowError, UnicodeError) as error:
        raise BadInput(f"A parameter cannot be sent to Neo4j: {error}") from None
    budget = iter(range(_MOST_VALUES))
    rows = [[_plain(value, budget) for value in record] for record in records[: limits.ROWS_PER_PAGE]]
    return CypherResult(columns, rows, len(records) > len(rows))


def _in_users_lines(message: str) -> str:
    return _POSITION.sub(lambda found: f"(line {max(int(found[1]) - 1, 1)}, column {found[2]})", message)


def _refusal(why: str) -> Forbidden:
    return Forbidden(
        f"Cypher is read-only here, and this query is refused because {why}. Change memory through the API."
    )


def _require_read_only(summary: neo4j.ResultSummary) -> None:
    if summary.query_type != "r" or not summary.plan:
        raise _refusal("it writes or administers")
    operators = [summary.plan]
    for operator in operators:
        operators.extend(operator.get("children", ()))
        name = operator["operatorType"].partition("@")[0]
        details = str(operator.get("args", {}).get("Details", ""))
        code = _LITERAL.sub(lambda found: found[0] if found[0][0] == "`" and '"' not in found[0] else "''", details)
        if _REFUSED_OPERATOR.match(name) or _REFUSED_DETAIL.search(code):
            raise _refusal("it loads files or administers the server")
        called = [details.partition("(")[0]] if name == "ProcedureCall" else _CALL.findall(code)
        for procedure in called:
            if procedure.strip().replace("`", "") not in ALLOWED_PROCEDURES:
                raise _refusal(f"the procedure {procedure} is not one of: {', '.join(ALLOWED_PROCEDURES)}")


def _plain(value: Any, budget: Iterator[int]) -> Any:
    """As JSON. Nodes and relationships keep their identity under `_` keys, so that a client can draw them."""
    if next(budget, None) is None:
        raise LimitExceeded(f"The result holds more than {_MOST_VALUES:,} values, which is the limit. Return less.")
    if isinstance(value, Node):
        properties = {name: each for name, each in value.items() if not name.startswith("embedding")}
        return {"_id": value.element_id, "_labels": sorted(value.labels), **_plain(properties, budget)}
    if isinstance(value, Relationship):
        ends = {
            side: node.element_id for side, node in zip(("_from", "_to"), value.nodes, strict=True) if node is not None
        }
        return {"_id": value.element_id, "_type": value.type, **ends, **_plain(dict(value), budget)}
    if isinstance(value, Path):
        return _plain({"nodes": list(value.nodes), "relationships": list(value.relationships)}, budget)
    if isinstance(value, dict):
        return {name: _plain(each, budget) for name, each in value.items()}
    if hasattr(value, "iso_format"):
        return value.iso_format()
    if isinstance(value, list | tuple):
        return [_plain(each, budget) for each in value]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return value.to_native() if hasattr(value, "to_native") else str(value)
