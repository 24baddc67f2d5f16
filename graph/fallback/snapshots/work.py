"""What `rehydrate` and the brief need in an outage."""

from ...database import Row
from ...queries.view import View
from ...queries.work.standing import ledger_lines, open_work


def snapshot(view: View) -> Row:
    return {"ledger": ledger_lines(view), "work": open_work(view)}
