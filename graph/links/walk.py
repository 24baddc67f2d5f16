"""A walk over the graph: the links read so far, and the step from some entities and records to the next records."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ...schema.drafts import PROJECT_SUBJECT
from ...schema.errors import LimitExceeded
from ...schema.names import entity_key
from ...schema.work.tasks import Task
from ..queries.exchanges import exchanges_by_id
from ..queries.history import find_fact
from ..queries.names import MOST_FACTS_ABOUT, MOST_MENTIONS, Names
from ..queries.observations import observations_by_id
from ..queries.spellings import has_a_file_name
from ..queries.view import View
from ..work.queries.tasks import linked_tasks
from . import steps
from .code import Codes
from .files import codes_tied_to
from .kinds import ENTITY, EXCHANGE, FACT, OBSERVATION, RANKS, TASK, Direction, Link, LinkKind, Node, in_turns

_MOST_TRIPLES = 200_000
# In one step, links other than triples are followed from so many entities, to so many facts and other records.
_WIDEST_STEP = 60
_TRIPLES_OF_A_HUB = 1_000
_BY_MENTIONS = {LinkKind.FIX, LinkKind.CHANGED, LinkKind.MENTION}
_RECORD_ID = re.compile(r"(fact|exc|obs|task)_[0-9a-f]+")


class Walk:
    """A hub is reached like any entity, and left only by triples, unless the walk starts or ends there."""

    def __init__(self, view: View, kinds: Collection[LinkKind], starts: Sequence[str]) -> None:
        self.view, self._kinds = view, frozenset(kinds)
        self.names = Names(view, counting=True).learn(starts)
        self.links: dict[Node, dict[Link, None]] = {}
        # Triples by their start, other records newest first.
        self.order: dict[Node, tuple[int, str]] = {}
        self._triples: dict[Node, int] = {}
        self._opened: set[Node] = set()
        self._tied: set[str] = set()
        self.starts = [node for name in starts if (node := self._record(name) or self._entity(name))]
        self.open([node for node in self.starts if node.label != ENTITY])

    def step(
        self,
        frontier: Sequence[Node],
        seen: Collection[Node],
        most_facts: int = _MOST_TRIPLES,
        most_others: int = _WIDEST_STEP,
        only_to: Iterable[Node] | None = None,
        direction: Direction = Direction.BOTH,
        predicates: Sequence[str] | None = None,
    ) -> list[Node]:
        """The records that are one link from the frontier and not `seen`, the surest first."""
        entities = [node for node in frontier if node.label == ENTITY]
        triples: list[tuple[Node, list[steps.Found]]] = []
        if LinkKind.TRIPLE in self._kinds and (keys := self._keys(filter(self._triples_of, entities))):
            to = None if only_to is None else self._keys(node for node in only_to if node.label == ENTITY)
            versions = [node.id for node in seen if node.label == FACT]
            triples = steps.triples_of(
                self.view, keys, direction, most_facts, seen=versions, predicates=predicates, to=to
            )
        if len(triples) == _MOST_TRIPLES:
            raise LimitExceeded(
                f"One step of this search reaches {_MOST_TRIPLES:,} facts, which is the limit. Allow fewer hops."
            )
        self._note([*(each for _, found in triples for each in found), *self._from_entities(entities)])
        by_triple = dict.fromkeys(fact for fact, _ in triples)
        near = {node: rank for node, rank in self._next_to(frontier) if node not in seen and node not in by_triple}
        facts = [node for node in near if node.label == FACT][: min(most_facts, _WIDEST_STEP)]
        others = [*facts, *in_turns({node: near[node] for node in near if node.label != FACT}, most_others)]
        self.open([*others, *(list(by_triple)[:_WIDEST_STEP] if self._kinds - {LinkKind.TRIPLE} else ())])
        return [*by_triple, *others]

    def open(self, records: Sequence[Node]) -> None:
        """Reads the links of these records."""
        if unread := [record for record in records if record.label != TASK and record not in self._opened]:
            self._opened.update(unread)
            self._note(list(steps.links_of(self.view, unread)))
        untied = [record.id for record in unread if record.label == FACT and record.id not in self._tied]
        if untied and LinkKind.CODE in self._kinds:
            self._note(list(steps.ties_of(self.view, Codes(self.view, untied, self.names).of.values())))

    def ends(self, record: Node) -> list[Node]:
        return list(dict.fromkeys(link.target for link in self.links.get(record, ()) if link.target.label == ENTITY))

    def usable(self, node: Node) -> Iterator[Link]:
        """Its links, less those that would pass through a hub."""
        for link in self.links.get(node, ()):
            is_free = link.target.label != ENTITY or link.kind == LinkKind.TRIPLE
            if is_free or self._ways_out(link.target)[link.kind in _BY_MENTIONS]:
                yield link

    def cost(self, frontier: Sequence[Node]) -> int:
        """Roughly how many links a step from there reads. Triples are counted as of now, so only a hub's count."""
        hubs = (triples for node in frontier if (triples := self._triples_of(node)) > _TRIPLES_OF_A_HUB)
        return len(frontier) + sum(hubs) + sum(map(self._mentions, frontier))

    @cached_property
    def tasks(self) -> Mapping[str, Task]:
        tasks, versions = linked_tasks(self.view)
        links = [Link(Node(TASK, t.id), "concerns", Node(ENTITY, entity_key(path))) for t in tasks for path in t.files]
        resting = ((task, version) for task in tasks for fact in task.facts for version in versions.get(fact, ()))
        links += [Link(Node(TASK, task.id), "rests on", Node(FACT, version)) for task, version in resting]
        self._note([steps.Found(link) for link in links])
        return {task.id: task for task in tasks}

    def _from_entities(self, entities: Sequence[Node]) -> Iterator[steps.Found]:
        rarest = sorted((node for node in entities if any(self._ways_out(node))), key=self._mentions)[:_WIDEST_STEP]
        with_facts = self._keys(node for node in rarest if self._ways_out(node)[0])
        if with_facts and self._kinds & {LinkKind.ABOUT, LinkKind.SUPERSEDES}:
            yield from steps.facts_about(self.view, with_facts)
        things = (self.names.known(key) for key in with_facts if LinkKind.CODE in self._kinds)
        if files := {each["id"]: each for thing in things if thing and thing.is_file for each in thing.members}:
            codes = codes_tied_to(self.view, self.names, list(files.values()))
            self._tied.update(code.fact["version_id"] for code in codes)
            yield from steps.ties_of(self.view, (code for code in codes if not code.fact["negated"]))
        mentioned = self._keys(node for node in rarest if self._ways_out(node)[1] and self._mentions(node))
        if mentioned and self._kinds & _BY_MENTIONS:
            hubs = [node.id for node in rarest if node in self.starts and self._mentions(node) > MOST_MENTIONS]
            yield from steps.mentions_of(self.view, mentioned, self._keys(self.starts), hubs)

    def _next_to(self, frontier: Sequence[Node]) -> list[tuple[Node, int]]:
        if LinkKind.TASK in self._kinds:
            _ = self.tasks
        ranks: dict[Node, int] = {}
        for node in frontier:
            for link in self.usable(node):
                if (other := link.other(node)).label != ENTITY and link.kind != LinkKind.TRIPLE:
                    ranks[other] = min(link.rank, ranks.get(other, len(RANKS)))
        return sorted(ranks.items(), key=lambda each: (each[1], self.order.get(each[0], (0, each[0].id))))

    def _record(self, id: str) -> Node | None:
        match (shape := _RECORD_ID.fullmatch(id)) and shape[1]:
            case "fact" if fact := find_fact(self.view, id):
                return Node(FACT, fact["version_id"])
            case "exc" if exchanges_by_id(self.view, [id]):
                return Node(EXCHANGE, id)
            case "obs" if observations_by_id(self.view, [id]):
                return Node(OBSERVATION, id)
            case "task" if id in self.tasks:
                return Node(TASK, id)
        return None

    def _entity(self, name: str) -> Node | None:
        return Node(ENTITY, thing.key) if (thing := self.names(name)) else None

    def _note(self, found: Sequence[steps.Found]) -> None:
        found = [each for each in found if each.link.kind in self._kinds]
        ends = {each.link.target.id: each.has_other_links for each in found if each.link.target.label == ENTITY}
        self.names.learn(
            key for key, more in ends.items() if not self.names.known(key) and (more or has_a_file_name(key))
        )
        for link, order, triples, _ in found:
            if link.target.label == ENTITY:
                thing = self.names.known(link.target.id)
                link = link._replace(target=Node(ENTITY, thing.key)) if thing else link
                self._triples[link.target] = triples
            for end in (link.source, link.target):
                self.links.setdefault(end, {})[link] = None
                if order[1] and end.label != ENTITY and (order[1] == end.id or not order[0]):
                    self.order[end] = max(order, self.order.get(end, order))

    def _keys(self, entities: Iterable[Node]) -> list[str]:
        things = ((node, self.names.known(node.id)) for node in entities)
        keys = (
            key for node, thing in things for key in ([each["key"] for each in thing.members] if thing else [node.id])
        )
        return list(dict.fromkeys(keys))

    def _triples_of(self, node: Node) -> int:
        thing = self.names.known(node.id) if node.label == ENTITY else None
        return thing.triples if thing else self._triples.get(node, 0)

    def _mentions(self, node: Node) -> int:
        return thing.mentions if node.label == ENTITY and (thing := self.names.known(node.id)) else 0

    def _ways_out(self, entity: Node) -> tuple[bool, bool]:
        """Whether the facts about it may be followed, and whether its mentions may."""
        if entity in self.starts:
            return True, True
        if entity.id == PROJECT_SUBJECT:
            return False, False
        if not (thing := self.names.known(entity.id)):
            return True, False
        is_rare = thing.mentions <= MOST_MENTIONS
        # However often a file is edited, two facts about it have to do with each other. Two about git have not.
        is_code = thing.is_file or thing.entity.get("kind") == "symbol"
        return thing.facts_about <= MOST_FACTS_ABOUT and (is_rare or is_code), is_rare
