"""A repository inside another reads that one's memory too."""

from pathlib import Path

from everwhen.api.project import default_project
from everwhen.api.switch import Switch
from support.memory import Memory, triple
from support.sessions import fire, repository


def test_the_inner_project_reads_the_outer_until_that_is_paused_or_forgotten(daemon, client, tmp_path):
    folders = repository(tmp_path / "shop"), repository(tmp_path / "shop" / "libs" / "pay")
    outer, inner = (Memory(client, default_project(str(each), daemon.home)) for each in folders)
    secret = outer.remember("Deploys go out on Tuesdays.", triple("project runs_on Linux"))["ids"][0]
    before = inner.state("project runs_on FreeBSD")["recordedAt"]

    def start(session):
        return fire(daemon, {"hook_event_name": "SessionStart", "session_id": session, "cwd": str(folders[1])})

    start("first")
    inner.state("Dana owns pay")
    client.wait_until_applied()
    assert inner.texts() == ["Dana owns pay", "Deploys go out on Tuesdays.", "project runs on FreeBSD"]
    assert inner.texts(known_at=before) == ["project runs on FreeBSD"]
    assert "Dana owns pay" not in outer.texts()
    assert f"from the enclosing project {outer.project}" in start("second")

    outer.mutate("forget", ids=[secret])
    client.wait_until_applied()
    kept = [path for name in ("told", "briefs") for path in Path(daemon.home.file(name)).rglob("*") if path.is_file()]
    assert not [path for path in kept if "Deploys go out on Tuesdays" in path.read_text()]

    outer.state("Lee owns shop")
    Switch(daemon.home).pause(outer.project)
    start("third")
    assert inner.texts() == ["Dana owns pay", "project runs on FreeBSD"]
