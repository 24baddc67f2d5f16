"""The bounds of a goal's loop and the detectors on its steps, without a database."""

import pytest

from everwhen.extractors.loops.recorded import warning_for
from everwhen.schema.errors import BadInput, Forbidden
from everwhen.schema.work.loop import STEPS_PER_ITERATION, advance


class Loop:
    def __init__(self):
        self.steps = []

    def take(self, phase, text="", reviewer=False, **step):
        goal = {"id": "goal_1", "max_iterations": 12, "max_failures": 3}
        text = text or f"step {len(self.steps)}"
        self.steps.append(advance(goal, self.steps, {"phase": phase, "text": text, **step}, reviewer))
        self.steps[-1]["warning"] = warning_for(self.steps)
        return self.steps[-1]["status"]

    @property
    def warnings(self):
        return [step["warning"].partition(":")[0] for step in self.steps if step["warning"]]


@pytest.fixture
def loop():
    return Loop()


def test_three_failures_in_a_row_block_and_a_pass_starts_the_count_again(loop):
    statuses = [loop.take("VERIFY", passed=passed) for passed in (False, False, True, False, False, False)]
    assert statuses == ["ACTIVE"] * 5 + ["BLOCKED"]
    with pytest.raises(BadInput, match="It can become: active, aborted"):
        loop.take("ACT")
    loop.take("STATUS", status="ACTIVE")
    assert loop.take("VERIFY", passed=False) == "ACTIVE"


def test_twelve_iterations_abort_unless_the_last_one_passes():
    for last, status in ((False, "ABORTED"), (True, "ACTIVE")):
        loop = Loop()
        assert [loop.take("VERIFY", passed=number % 2 == 0) for number in range(11)] == ["ACTIVE"] * 11
        assert loop.take("VERIFY", passed=last) == status
    assert loop.take("OBSERVE") == "ABORTED"


def test_a_loop_that_never_verifies_is_bounded_too(loop):
    statuses = [loop.take(phase) for _ in range(12) for phase in ("OBSERVE", "ACT")]
    assert set(statuses) == {"ACTIVE"}
    assert loop.take("OBSERVE") == "ABORTED"
    loop = Loop()
    for _ in range(STEPS_PER_ITERATION):
        loop.take("ACT")
    with pytest.raises(BadInput, match="verification next"):
        loop.take("ACT")


def test_done_needs_a_pass_after_the_last_action(loop):
    loop.take("VERIFY", passed=True)
    loop.take("ACT")
    with pytest.raises(BadInput, match="passing verification"):
        loop.take("STATUS", status="DONE")
    loop.take("VERIFY", passed=True)
    assert loop.take("STATUS", status="DONE") == "DONE"


def test_a_risky_action_waits_and_an_approval_covers_it_once(loop):
    push = {"action": "git push origin main --force"}
    assert loop.take("ACT", action="git push origin feature-f") == "ACTIVE"
    assert loop.take("DECIDE", **push) == "WAITING"
    with pytest.raises(Forbidden):
        loop.take("STATUS", status="ACTIVE")
    loop.take("STATUS", status="ACTIVE", reviewer=True, refused=True)
    assert loop.take("DECIDE", **push) == "WAITING"
    loop.take("STATUS", status="ACTIVE", reviewer=True)
    assert loop.take("ACT", **push) == "ACTIVE"
    assert loop.take("ACT", **push) == "WAITING"


def test_a_blind_retry_warns_once_and_an_edit_in_between_makes_it_none(loop):
    for action in ("pytest", "edit a.py", "pytest"):
        loop.take("ACT", action=action, passed=action != "pytest")
    assert loop.warnings == []
    loop.take("ACT", action="pytest", passed=False)
    loop.take("ACT", action="pytest", passed=False)
    assert loop.warnings == ["Blind retry"]


def test_phantom_progress_ignores_times_but_not_counts(loop):
    for count in (7, 4, 2):
        loop.take("OBSERVE", f"of all the many tests in the whole suite of this project {count} fail in 1.{count}s")
    assert loop.warnings == []
    for seconds in (1.5, 2.25, 3):
        loop.take("OBSERVE", f"of all the many tests in the whole suite of this project 2 fail in {seconds}s")
    assert loop.warnings == ["Phantom progress"]


def test_two_changes_of_approach_without_a_pass_warn(loop):
    for approach, passed in (("a", False), ("b", True), ("c", False), ("d", False)):
        loop.take("ACT", approach=approach)
        loop.take("VERIFY", passed=passed)
    assert loop.warnings == []
    loop.take("ACT", approach="e")
    loop.take("VERIFY", passed=False)
    assert loop.warnings == ["Pivot exhaustion"]
