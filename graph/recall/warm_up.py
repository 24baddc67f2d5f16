"""Having a Neo4j that has just started plan recall's two longest statements, which takes it seconds."""

import contextlib

from ...schema.errors import EverwhenError
from ...schema.kinds import Role
from ..database import Graph
from ..queries.view import View
from ..server.address import Neo4jAddress
from .hits import load_hits
from .lanes import surroundings
from .query import read_query
from .ranking import Candidate, Scored
from .scope import RecallFilter, Scope


def plan_ahead(address: Neo4jAddress) -> None:
    """On a connection of its own, so that it can run while the daemon is still checking the store."""
    graph = Graph(address)
    graph.up = True
    # Plans are kept by their parameters' types, so no list may be empty.
    view, name = View(graph, "none", ("none",), 0, 0), "none"
    with contextlib.suppress(EverwhenError), graph.driver:
        surroundings(Scope(view, RecallFilter()), [name], [name], [name])
        passage = Candidate(name, 0, 0, None, None, 0, Role.USER)
        load_hits(view, [Scored(passage)], read_query(name, (), None), None)
