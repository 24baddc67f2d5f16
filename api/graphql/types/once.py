"""Writing a record whose id may follow from a key."""

from ....graph.accept import Accepted
from ....graph.apply.sent import sent_before
from ....schema.events import Event
from ..context import Context, Receipt


async def submit_once(context: Context, event: Event, wait: bool) -> Receipt:
    def accept() -> Accepted:
        known = sent_before(context.backend, [event])
        return Accepted([event.id], [] if known else [event], known)

    return await context.write(accept, wait)
