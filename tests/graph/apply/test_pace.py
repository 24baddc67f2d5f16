"""A backlog's batches follow what its events cost."""

from everwhen.graph.apply.pace import Pace

QUEUED = list(range(400))


def settled(pace, seconds_each):
    for _ in range(10):
        count = len(pace.cut(QUEUED))
        pace.note(count, count * seconds_each)
    return len(pace.cut(QUEUED))


def test_batches_grow_while_cheap_shrink_when_dear_and_never_dwindle_away():
    pace = Pace()
    assert [settled(pace, seconds) for seconds in (0.001, 0.01, 1, 0.005)] == [400, 50, 20, 100]
    pace.note(1, 0.05)
    assert len(pace.cut(QUEUED)) == 100
