"""The sections of the brief, in the order in which they are shown."""

from ...extractors.exchanges.words import subject_terms
from ...extractors.summaries.wording import shortened
from ...schema.branches import is_abandoned
from ..links.stale import with_staleness
from ..outbox.append import now
from ..queries.branches import standing
from ..queries.provenance import outdated
from ..queries.shared import shared_facts
from ..queries.stops import last_stop
from ..queries.view import View
from ..upkeep.lives import pinned_records
from ..work.offline import offline_work
from ..work.queries.standing import open_work
from ..work.situation import Situation
from . import work_lines
from .ask import Ask
from .brief_facts import fact_offers, offline_fact_offers
from .items import Item, Offer
from .ready import SHARED_HEADING

_PINNED_CHARS = 600
_TERSE_CHARS = 160
_STEPS = 4
_TASKS = 5
_SHARED = 50


def ledger_offers(ask: Ask, view: View) -> list[Offer]:
    """The approved facts, which lead every brief."""
    return [Offer(work_lines.ledger_items(ask, work_lines.marked_ledger(view)), 0.75)]


def pinned_offers(ask: Ask, view: View) -> list[Offer]:
    """What somebody pinned, however old it is."""
    records = pinned_records(view)
    observation_ids = [record["id"] for record in records if "version_id" not in record]
    stale = outdated(view, observation_ids) if observation_ids else {}
    marked = {fact["id"]: fact for fact in with_staleness(view, [each for each in records if "version_id" in each])}
    records = [record | where for record, where in zip(records, standing(view, records), strict=True)]
    items = [
        ask.fact_item("Pinned", marked[record["id"]])
        if "version_id" in record
        else ask.observation_item("Pinned", record, shortened(record["text"], _PINNED_CHARS))
        for record in records
        if not (stale.get(record["id"]) or is_abandoned(record))
    ]
    return [Offer(items, 0.3)]


def shared_offers(ask: Ask, view: View) -> list[Offer]:
    """What was taken in from the shared folder. A hook tells its own working tree's in place of these."""
    return [Offer([ask.fact_item(SHARED_HEADING, fact) for fact in shared_facts(view, _SHARED)], 0.25)]


def work_offers(ask: Ask, view: View) -> list[Offer]:
    """The short form of `rehydrate`: what to do next, goals, the last checkpoint, tasks, and what is left open."""
    return _work_offers(ask, Situation(open_work(view), view.valid_at))


def offline_work_offers(ask: Ask) -> list[Offer]:
    return _work_offers(ask, Situation(offline_work(ask.backend, ask.project), now()))


def _work_offers(ask: Ask, situation: Situation) -> list[Offer]:
    suggestion = situation.suggestion()
    # Any other suggestion only repeats the line of a task or a checkpoint.
    about_a_goal = suggestion and any(goal["id"] == suggestion.id for goal in situation.goals)
    # A session's last words have a section of their own.
    written = situation.written if situation.written in situation.checkpoints else None
    checkpoint = written and work_lines.checkpoint_item(ask, written)
    since = situation.put_down_at or (situation.stop or {}).get("at")
    return [
        Offer([Item(work_lines.NEXT, suggestion.text)] if suggestion and about_a_goal else [], 0.1, since),
        Offer([work_lines.goal_item(goal) for goal in situation.goals], 0.12),
        Offer(work_lines.step_items(situation.goals, _STEPS), 0.12),
        Offer([checkpoint] if checkpoint else [], 0.12),
        Offer([work_lines.task_item(work_lines.CLAIMED, task, situation) for task in situation.claimed[:_TASKS]], 0.1),
        Offer([work_lines.task_item(work_lines.READY, task, situation) for task in situation.ready[:_TASKS]], 0.08),
        Offer(work_lines.question_items(ask, situation)[:_TASKS], 0.05),
        Offer(work_lines.left_items(ask, situation), 0.15),
        Offer(work_lines.rejection_items(situation), 0.15),
        Offer(work_lines.review_items(situation), 0.05),
    ]


def last_session_offers(ask: Ask, view: View) -> list[Offer]:
    """The last exchange of the last conversation: its request and its outcome. What it left open is part of `work`."""
    stop = last_stop(view)
    if not (stop and stop["is_clear"] and stop["asked"]):
        return []
    # With no outcome to show, only a terse request says what the session was about.
    if not stop["answered"] and len(stop["asked"]["text"]) > _TERSE_CHARS:
        return []
    items = [
        Item(
            "Last session",
            line["text"],
            (ask.day(line["at"]), speaker, stop["host"], stop["branch_note"]),
            line["source"],
        )
        for part, speaker in (("asked", "user"), ("answered", "assistant"))
        if (line := stop[part]) and subject_terms(line["text"])
    ]
    return [Offer(items, 0.2)]


# The briefs on disk hold these names.
SECTIONS = {
    "ledger": ledger_offers,
    "pinned": pinned_offers,
    "work": work_offers,
    "facts": fact_offers,
    "shared": shared_offers,
    "last_session": last_session_offers,
}
# While the graph is down. For the other sections, their items from the brief on disk stand in.
OFFLINE_SECTIONS = {"work": offline_work_offers, "facts": offline_fact_offers}
