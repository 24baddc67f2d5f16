"""What git can tell of a branch, in real repositories and with no daemon."""

import json
import time
from pathlib import Path

import pytest

from everwhen.api.branch import NOTES, current_branch, said_in, unlanded_branch
from everwhen.api.daemon.watched_branch import Look, Watched
from everwhen.graph.home import Home
from support.branches import Clone
from support.sessions import git, repository


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path / "shop")


def watch(folder):
    """As when something is said there."""
    home = Home(folder.parent / "home")
    assert said_in(home, "shop", str(folder))["unlanded"]
    (note,) = Path(home.file(NOTES)).iterdir()
    watched = Watched.of_note(json.loads(note.read_text()))
    note.unlink()
    return watched


def news(watched):
    outcome = Look(watched.common, time.time_ns() // 1_000).at(watched)
    return outcome and outcome.get("into", outcome["state"])


def test_a_branch_without_commits_has_not_landed_and_is_not_known_to_be_abandoned(clone):
    watched = watch(clone.run("switch -c spike").path)
    assert news(watched) is None
    clone.run("switch main").commit("other.py").run("switch spike", "merge main")
    assert news(watched) is None
    clone.run("switch main", "branch -d spike")
    assert news(watched) == "UNKNOWN"


@pytest.mark.parametrize(("ending", "state"), [("merge spike", "LANDED"), ("status", "ABANDONED")])
def test_all_of_it_may_happen_between_two_looks(clone, ending, state):
    watched = watch(clone.run("switch -c spike").path)
    clone.commit("db.py").run("switch main", ending, "branch -D spike")
    assert news(watched) == state


@pytest.mark.parametrize(
    ("kept", "message", "state"), [(7, "Use a pool (#4)", "LANDED"), (7, "Other", "UNKNOWN"), (1, "Other", "ABANDONED")]
)
def test_a_squash_that_was_changed_on_its_way(clone, kept, message, state):
    lines = [f"line {number}\n" for number in range(10)]
    watched = watch(clone.run("switch -c spike").commit("db.py", "".join(lines), "Use a pool").path)
    clone.run("switch main").commit("db.py", "".join(lines[:kept]), message).run("branch -D spike")
    assert news(watched) == state


def test_a_deleted_branch_may_still_land_or_come_back(clone):
    clone.run("switch -c spike").commit("db.py").run("tag kept")
    watched, other = watch(clone.path), watch(clone.path)
    clone.run("switch main", "branch -D spike")
    assert [news(watched), news(watched), news(other)] == ["ABANDONED", None, "ABANDONED"]
    assert clone.run("branch again kept") and news(other) == "again"
    assert clone.run("cherry-pick kept") and news(watched) == "LANDED"


def test_work_goes_on_after_a_landing_under_a_new_name_and_in_another_branch(clone):
    watched = watch(clone.run("switch -c spike").commit("db.py").path)
    clone.run("switch main", "merge --squash spike", "commit -m Squashed", "switch spike")
    assert [news(watched), news(watched)] == ["LANDED", None]
    assert clone.commit("pool.py") and news(watched) is None
    assert clone.run("branch -m pool") and news(watched) == "pool"
    watched = watch(clone.path)
    assert clone.run("switch -c big main", "merge pool", "branch -d pool") and news(watched) == "big"


def test_a_name_that_is_used_again_is_another_branch(clone):
    first = watch(clone.run("switch -c fix").commit("a.py").path)
    clone.run("switch main", "branch -D fix").commit("b.py").run("switch -c fix").commit("c.py")
    second = watch(clone.path)
    assert not first.is_the_same(second)
    assert [news(first), news(second)] == ["ABANDONED", None]


def test_detached_heads(clone, tmp_path):
    watched = watch(clone.run("switch --detach").path)
    assert clone.commit("db.py") and news(watched) is None
    assert clone.run("switch main") and news(watched) == "ABANDONED"

    git(clone.path, "worktree", "add", "--detach", tmp_path / "task")
    watched = watch(tmp_path / "task")
    assert watched.branch == "detached HEAD of task"
    assert git(tmp_path / "task", "switch", "-c", "named") and news(watched) == "named"


def test_which_branches_wait(clone, tmp_path):
    clone.run("switch -c spike").commit("db.py")
    git(clone.path, "rebase", "--exec", "git rev-parse HEAD", "main")
    git(clone.path, "-c", "sequence.editor=echo break >", "rebase", "--interactive", "main")
    assert current_branch(str(clone.path)) == unlanded_branch(str(clone.path)) == "spike"

    odd = git(repository(tmp_path / "odd"), "branch", "-m", "production")
    assert unlanded_branch(str(git(odd, "switch", "-c", "spike"))) is None
    git(git(odd, "switch", "production").parent, "clone", odd, "copy")
    assert unlanded_branch(str(tmp_path / "copy")) is None
    assert unlanded_branch(str(git(tmp_path / "copy", "switch", "spike"))) == "spike"
