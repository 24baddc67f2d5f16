"""Paths and neighbourhoods. A hop is one record: a fact, a turn, an exchange or a task."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...schema import limits
from ...schema.names import predicate_key
from ..queries.view import View
from .kinds import ENTITY, FACT, RANKS, Direction, Link, LinkKind, Node
from .stops import Stop, stops_at
from .walk import Walk

# Of the equally short paths, so many are compared for the surest.
_COMPARED_PATHS = 2_000
# For every so many facts asked for, each hop of a neighbourhood may bring one record of another kind.
_FACTS_PER_OTHER, _FEWEST_OTHERS = 5, 5


@dataclass
class Subgraph:
    stops: dict[Node, Stop] = field(default_factory=dict)
    # For a path: in order, each with the end that is nearer the start.
    links: list[tuple[Node, Link]] = field(default_factory=list)
    truncated: bool = False


class _Side:
    """One end of a search from both ends."""

    def __init__(self, start: Node) -> None:
        self.seen, self.frontier = {start}, [start]

    def advance(self, walk: Walk, records: Sequence[Node]) -> None:
        """A record at the start gives up its entities only now, so that its first hop is along its own links."""
        passed = (*(node for node in self.frontier if node.label != ENTITY), *records)
        ends = dict.fromkeys(end for record in passed for end in walk.ends(record) if end not in self.seen)
        self.frontier = [*records, *ends]
        self.seen.update(self.frontier)


def shortest_paths(
    view: View, source: str, target: str, kinds: Collection[LinkKind], max_hops: int, first: int
) -> list[Subgraph]:
    """Those by the surest links first. The cheaper end grows, which avoids hubs."""
    limits.check_count("maxHops", max_hops, limits.HOPS, least=1)
    limits.check_count("first", first)
    walk = Walk(view, kinds, [source, target])
    if len(set(walk.starts)) < 2:
        return []
    start, goal = walk.starts
    sides = [_Side(start), _Side(goal)]
    for side in (each for each in sides if each.frontier[0].label != ENTITY):
        side.advance(walk, side.frontier)
    # Only the records between the ends are hops.
    at_ends = sum(end.label != ENTITY for end in walk.starts)
    for step in range(1, max_hops + 1):
        side, other = sorted(sides, key=lambda each: walk.cost(each.frontier))
        only_to = other.seen if step == max_hops else None
        side.advance(walk, walk.step(side.frontier, side.seen, only_to=only_to))
        to_goal = _distances(walk, goal)
        if start in to_goal and to_goal[start] - at_ends <= step:
            return _surest(walk, list(islice(_chains(walk, start, goal, to_goal), _COMPARED_PATHS)), first)
        if not side.frontier:
            break
    return []


def _distances(walk: Walk, goal: Node) -> dict[Node, int]:
    """How many records lie between each node and the goal, both included."""
    found, queue = {goal: int(goal.label != ENTITY)}, deque([goal])
    while queue:
        node = queue.popleft()
        for other in (link.other(node) for link in walk.usable(node)):
            if other not in found:
                found[other] = found[node] + (other.label != ENTITY)
                (queue.appendleft if other.label == ENTITY else queue.append)(other)
    return found


def _chains(walk: Walk, node: Node, goal: Node, to_goal: dict[Node, int]) -> Iterator[list[tuple[Node, Link]]]:
    if node == goal:
        yield []
        return
    left, onward = to_goal[node] - (node.label != ENTITY), dict[Node, Link]()
    for link in sorted(
        walk.usable(node), key=lambda each: (each.rank, walk.order.get(each.other(node), (0, "")), each)
    ):
        if to_goal.get(link.other(node)) == left:
            onward.setdefault(link.other(node), link)
    for other, link in onward.items():
        for rest in _chains(walk, other, goal, to_goal):
            yield [(node, link), *rest]


def _surest(walk: Walk, chains: Sequence[list[tuple[Node, Link]]], first: int) -> list[Subgraph]:
    """A turn that names two things adds nothing to the fact that joins them, so mentions are the last resort."""

    def doubt(chain: list[tuple[Node, Link]]) -> int:
        return max(link.rank for _, link in chain)

    def records(chain: list[tuple[Node, Link]]) -> tuple[Node, ...]:
        return tuple(near for near, _ in chain if near.label != ENTITY)

    # Between two records that are linked, the way round by an entity is no other path.
    fewest = {records(chain): len(chain) for chain in sorted(chains, key=len, reverse=True)}
    chains = sorted((chain for chain in chains if len(chain) == fewest[records(chain)]), key=doubt)
    chains = ([chain for chain in chains if doubt(chain) < RANKS[LinkKind.MENTION]] or chains)[:first]
    routes = [[chain[0][0], *(link.other(near) for near, link in chain)] for chain in chains]
    stops = stops_at(walk, (node for route in routes for node in route))
    return [
        Subgraph({node: stops[node] for node in route}, chain)
        for route, chain in zip(routes, chains, strict=True)
        if all(node in stops for node in route)
    ]


def neighbourhood(
    view: View,
    name: str,
    kinds: Collection[LinkKind],
    direction: Direction,
    predicates: Sequence[str] | None,
    hops: int,
    first: int,
) -> Subgraph:
    """What lies within `hops` of an entity or a record, nearest first. A direction or a predicate is one of triples."""
    limits.check_count("hops", hops, limits.HOPS, least=1)
    limits.check_count("first", first)
    walk = Walk(view, {LinkKind.TRIPLE} & {*kinds} if predicates or direction != Direction.BOTH else kinds, [name])
    if not walk.starts:
        return Subgraph()
    side, nodes = _Side(walk.starts[0]), [walk.starts[0]]
    room, most_others, truncated = first, max(first // _FACTS_PER_OTHER, _FEWEST_OTHERS), False
    wanted = predicates and [predicate_key(each) for each in predicates]
    for _ in range(hops):
        reached = walk.step(side.frontier, side.seen, room + 1, most_others + 1, None, direction, wanted)
        facts, others = ([node for node in reached if (node.label == FACT) == is_fact] for is_fact in (True, False))
        truncated = truncated or len(facts) > room or len(others) > most_others
        side.advance(walk, facts[:room] + others[:most_others])
        nodes += side.frontier
        if (room := room - len(facts)) < 0 or not side.frontier:
            break
    return among(walk, nodes, truncated)


def among(walk: Walk, nodes: Sequence[Node], truncated: bool) -> Subgraph:
    """These nodes, and every link between them that the walk has read."""
    stops = stops_at(walk, nodes)
    places = {node: place for place, node in enumerate(nodes) if node in stops}
    links = [
        (link.other(node), link)
        for node in places
        for link in walk.links.get(node, ())
        if places.get(link.other(node), len(nodes)) < places[node]
    ]
    return Subgraph({node: stops[node] for node in places}, links, truncated)
