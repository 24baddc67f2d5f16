"""A project's most connected decisions and code, and the records that join them: where a look at the graph starts."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ...schema.drafts import PROJECT_SUBJECT
from ...schema.kinds import FactKind
from ...schema.limits import check_count
from ..queries.exchanges import in_view
from ..queries.spellings import is_in_the_tree
from ..queries.view import View
from .kinds import ENTITY, FACT, Link, LinkKind, Node, in_turns
from .traversal import Subgraph, among
from .walk import Walk

# Of the latest facts, so many are followed to their code and compared.
_LATEST, _COMPARED = 2_000, 120
_FACTS_PER_THING, _FACTS_PER_RECORD = 3, 2
_BUSIEST_FILES = 3
# A turn is shown by its exchange.
_KINDS = frozenset(LinkKind) - {LinkKind.MENTION, LinkKind.EVIDENCE}
# What git's own facts say is in the commits already.
_CANDIDATES = f"""
MATCH (f:Fact) WHERE f.project = $project AND f.ordinal IS NOT NULL AND {{visible}}
  AND coalesce(f.rule, '') <> 'git history'
WITH f ORDER BY f.ordinal DESC LIMIT {_LATEST}
WITH f, f.kind = '{FactKind.DECISION}' AS decides, COUNT {{
  MATCH (f)-[link:SUBJECT_OF|OBJECT|ABOUT|EVIDENCE|SUPERSEDES]-() WHERE coalesce(link.recorded_at <= $k, true)
}} AS links
RETURN f.version_id AS id, decides ORDER BY decides DESC, links DESC, f.ordinal DESC LIMIT {_COMPARED}
"""
_BUSIEST = f"""
MATCH (x:Exchange) WHERE x.project = $project AND x.at < $before AND {in_view("x")}
WITH x ORDER BY x.at DESC, x.id LIMIT 500
MATCH (x)-[link:TOUCHED]->(e) WHERE link.recorded_at <= $k AND e.kind = 'file'
WITH e, count(x) AS exchanges RETURN e.name ORDER BY exchanges DESC, e.key LIMIT 20
"""

Links = Mapping[Node, Collection[Link]]


def landmarks(view: View, first: int) -> Subgraph:
    """At most `first` facts, around the things that most decisions share."""
    check_count("first", first, _COMPARED)
    rows = view.read(_CANDIDATES.replace("{visible}", view.visible("f")))
    weights = {Node(FACT, row["id"]): 1 + row["decides"] for row in rows}
    # Where little was settled, the files that were worked on most stand in.
    busiest = list(filter(is_in_the_tree, view.column(_BUSIEST)))[:_BUSIEST_FILES] if 2 * len(rows) < first else []
    walk = Walk(view, _KINDS, busiest)
    walk.open(list(weights))
    code = {end for fact in weights for end in walk.ends(fact) if _is_code(walk, end)}
    chosen = _most_connected(walk.links, weights, code, first)
    room = -(-first // _FACTS_PER_RECORD)
    chosen += [*walk.starts, *walk.step(walk.starts, [*chosen, *weights], 0, room)]
    chosen += _joining(walk, chosen, room)
    return among(walk, list(dict.fromkeys(chosen)), truncated=len(rows) > first)


def _is_code(walk: Walk, entity: Node) -> bool:
    thing = walk.names.known(entity.id)
    return thing is not None and (thing.is_file or thing.entity.get("kind") == "symbol") and is_in_the_tree(thing.name)


def _most_connected(links: Links, weights: Mapping[Node, int], code: Collection[Node], first: int) -> list[Node]:
    """The things first, and then the facts. No thing brings more than a few, so that one hub is not all there is."""
    ends = {}
    for fact in weights:
        named = list(dict.fromkeys(link.target for link in links.get(fact, ()) if link.target.label == ENTITY))
        # That two decisions about code both name git does not join them.
        ends[fact] = [thing for thing in named if thing in code] or named
    scores: Counter[Node] = Counter()
    for fact, named in ends.items():
        scores.update({thing: weights[fact] * (1 + (thing in code)) for thing in named if thing.id != PROJECT_SUBJECT})
    leading = [thing for thing, _ in scores.most_common(-(-first // _FACTS_PER_THING))]
    ranked = sorted(weights, key=lambda f: (-weights[f], -len(set(ends[f]) & set(leading)), -len(links.get(f, ()))))
    facts: dict[Node, None] = {}
    for thing, _ in scores.most_common():
        own = [fact for fact in ranked if thing in ends[fact]]
        room = max(_FACTS_PER_THING - sum(fact in facts for fact in own), 0)
        facts |= dict.fromkeys([fact for fact in own if fact not in facts][:room])
    kept = list(facts | dict.fromkeys(ranked))[:first]
    shared = Counter(thing for fact in kept for thing in ends[fact])
    things = {thing for thing in shared if shared[thing] > 1 and thing.id != PROJECT_SUBJECT}
    for fact in kept:
        things.update(link.target for link in links.get(fact, ()) if link.kind == LinkKind.TRIPLE)
        if ends[fact] and things.isdisjoint(ends[fact]):
            things.add(max(ends[fact], key=lambda thing: scores[thing]))
    further = sorted(shared.keys() - things, key=lambda thing: (-scores[thing], thing))
    things.update(further[: max(first - len(things), 0)])
    return [*sorted(things, key=lambda thing: (-scores[thing], thing)), *kept]


def _joining(walk: Walk, chosen: Sequence[Node], most: int) -> list[Node]:
    """What those facts replaced, the tasks and exchanges with most links to them, and the commits that those made."""
    near = Counter(
        (link.rank, link.other(node))
        for node in chosen
        if node.label == FACT
        for link in walk.links.get(node, ())
        if link.other(node).label != ENTITY and link.other(node) not in chosen
    )
    records = in_turns({node: rank for (rank, node), _ in near.most_common()}, most)
    walk.open(records)
    made = (link.other(node) for node in records for link in walk.links[node] if link.kind == LinkKind.COMMIT)
    commits = list(dict.fromkeys(made))[:most]
    walk.open(commits)
    return [*records, *commits]
