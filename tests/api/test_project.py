import re
import shutil

import pytest

from everwhen.api.branch import current_branch
from everwhen.api.project import default_project, is_above_projects, session_folder
from everwhen.api.repository import normal_remote
from everwhen.api.switch import Switch
from everwhen.graph.folders import note_folder
from everwhen.graph.home import Home
from support.sessions import git, repository


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("EVERWHEN_HOME", str(tmp_path / "everwhen"))
    Home().ensure()
    return Home()


def project(folder):
    return default_project(str(folder))


@pytest.mark.parametrize("remote", [None, "git@example.com:acme/api.git"])
def test_subfolders_worktrees_and_clones_share_a_project_and_a_namesake_does_not(tmp_path, remote):
    one = repository(tmp_path / "one" / "api", remote)
    (one / "src" / "deep").mkdir(parents=True)
    git(one, "worktree", "add", "-b", "feature/x", tmp_path / "worktree")
    git(tmp_path, "clone", one, "clone")
    git(tmp_path, "clone", (tmp_path / "clone").as_uri(), "second")
    git(tmp_path, "clone", "--bare", one, "bare.git")
    git(tmp_path, "clone", "bare.git", "third")
    related = [one / "src" / "deep", *(tmp_path / name for name in ("worktree", "clone", "second", "third"))]

    assert re.fullmatch(r"api-[0-9a-f]{6}", project(one))
    assert {project(folder) for folder in related} == {project(one)}
    assert project(repository(tmp_path / "two" / "api", remote and remote.replace("acme", "other"))) != project(one)
    assert [current_branch(str(folder)) for folder in (*related[:2], tmp_path)] == ["main", "feature/x", None]


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:Acme/api.git",
        "https://github.com/acme/api/",
        "https://dana:secret@GitHub.com:443/acme/api.git",
        "ssh://git@ssh.github.com:443/acme/api.git",
        "git://github.com/acme/api",
    ],
)
def test_every_form_of_a_remote_is_one_address(url):
    assert normal_remote(url) == "github.com/acme/api"


@pytest.mark.parametrize("url", ["/srv/api.git", "../api", "C:\\src\\api", "file:///srv/api", "./a:b"])
def test_a_path_is_not_an_address(url):
    assert normal_remote(url) is None


def test_clones_that_name_each_other_still_get_a_project(tmp_path):
    repository(tmp_path / "a", "../b")
    assert project(repository(tmp_path / "b", "../a")).startswith(("a-", "b-"))


def test_outside_git_it_is_the_folder(tmp_path):
    assert project(tmp_path / "a" / "my notes").startswith("my-notes-")
    assert project(tmp_path / "a" / "my notes") != project(tmp_path / "b" / "my notes")


def test_a_folder_of_another_system_is_not_taken_for_the_current_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(repository(tmp_path / "here"))
    assert project("Q:\\Users\\dana\\shop").startswith("shop-")


def test_the_repository_setting_and_the_variable_override_it(tmp_path, monkeypatch):
    folder = git(repository(tmp_path / "api"), "config", "everwhen.project", 'shop #1 "é"')
    assert project(folder) == 'shop #1 "é"'
    monkeypatch.setenv("EVERWHEN_PROJECT", "chosen")
    assert project(folder) == "chosen"


def test_a_session_leaves_its_first_folder_only_for_a_repository(tmp_path):
    (tmp_path / "notes").mkdir()
    inner = str(repository(tmp_path / "api"))
    assert session_folder(str(tmp_path / "notes"), str(tmp_path)) == str(tmp_path)
    assert session_folder(inner, str(tmp_path)) == inner


def test_the_top_of_the_disk_and_the_home_folder_are_above_projects(tmp_path, monkeypatch):
    home = tmp_path / "users" / "dana"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    above, projects = [home.anchor, home, home.parent], [home / "shop", f"{home}-shop", home.parent / "dan"]
    assert [folder for folder in (*above, *projects) if is_above_projects(str(folder))] == above


def test_a_repositorys_own_settings_cannot_choose_the_users_project(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (tmp_path / ".git/config").write_text("[everwhen]\nproject = @user\n")
    assert default_project(str(tmp_path)).startswith(tmp_path.name)


def published(tmp_path, source, folder, remote):
    git(tmp_path, "clone", source, folder)
    return git(tmp_path / folder, "remote", "set-url", "origin", remote)


def test_a_project_follows_a_first_remote_a_changed_one_and_a_moved_folder(tmp_path, home):
    folder = repository(tmp_path / "api")
    name = project(folder)
    Switch(home).pause(name)
    assert project(git(folder, "remote", "add", "origin", "git@example.com:dana/api.git")) == name
    git(folder, "remote", "set-url", "origin", "git@example.org:acme/backend.git")
    folder = folder.rename(tmp_path / "backend")
    assert Switch(home).refusal(project(folder)) == "project is paused"
    for number, remote in enumerate(("https://example.com/dana/api", "https://example.org/acme/backend")):
        assert project(repository(tmp_path / f"clone{number}", remote)) == name
    assert project(repository(tmp_path / "api")) != name


def test_it_follows_a_move_to_another_disk_and_not_a_copy(tmp_path):
    name = project(repository(tmp_path / "api"))
    assert project(shutil.copytree(tmp_path / "api", tmp_path / "copy")) != name
    shutil.copytree(tmp_path / "api", tmp_path / "moved")
    shutil.rmtree(tmp_path / "api")
    assert project(tmp_path / "moved") == name


def test_a_fork_joins_its_source_and_the_children_of_a_template_stay_apart(tmp_path):
    template = git(repository(tmp_path / "starter"), "commit", "--allow-empty", "-m", "Scaffold")
    source = git(published(tmp_path, template, "source", "git@example.com:a/x"), "commit", "--allow-empty", "-m", "Own")
    name = project(published(tmp_path, source, "api", "git@example.com:acme/api.git"))
    assert project(published(tmp_path, source, "fork", "git@example.com:dana/api.git")) == name
    behind = published(tmp_path, template, "behind", "git@example.com:lee/api.git")
    assert project(git(behind, "remote", "add", "upstream", "https://example.com/acme/api")) == name

    assert project(published(tmp_path, template, "sibling", "git@example.com:other/api.git")) != name
    shop = published(tmp_path, source, "shop", "git@example.com:acme/shop.git")
    assert project(git(shop, "remote", "add", "upstream", "https://example.com/acme/api")) != name


@pytest.mark.skipif(not shutil.which("ssh"), reason="It asks ssh.")
def test_an_ssh_alias_is_its_host(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".ssh").mkdir()
    (tmp_path / ".ssh" / "config").write_text("Host work example.com-work\n  HostName example.com\n")
    remotes = ("work:acme/api.git", "ssh://git@example.com-work/acme/api", "https://example.com/acme/api")
    assert len({project(repository(tmp_path / str(n), remote)) for n, remote in enumerate(remotes)}) == 1
    assert project(repository(tmp_path / "other", "home:acme/api.git")) != project(tmp_path / "0")


def test_a_name_that_has_memories_from_before_is_kept(tmp_path, home):
    elsewhere = Home(tmp_path / "no home")
    local, fork = repository(tmp_path / "local"), repository(tmp_path / "fork", "git@example.com:dana/api.git")
    names = [default_project(str(each), elsewhere) for each in (local, fork)]
    note_folder(home, names[0], str(local))
    Switch(home).pause(names[1])
    git(local, "remote", "add", "origin", "git@example.com:dana/local.git")
    project(repository(tmp_path / "source", "git@example.com:acme/api.git"))
    git(fork, "remote", "add", "upstream", "git@example.com:acme/api.git")
    assert [project(local), project(fork)] == names
