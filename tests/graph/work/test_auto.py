import shlex
import sys

HOSTILE = 'Fix `touch pwned` $(touch pwned); "quotes" {prompt_file}'


def python(code, *arguments):
    return shlex.join([sys.executable, "-c", code, *arguments])


RECORDS = python("import sys; open('prompts', 'a').write(sys.stdin.read() + chr(12))")
SECOND_TIME = python("import sys; n = open('prompts').read().count(chr(12)); sys.exit(n < 2 and 'error: too few')")


def test_auto_works_through_ready_tasks_and_passes_their_text_as_data(work, daemon, project, tmp_path):
    work.add("a", title=HOSTILE)
    work.add("b", blockers=["a"])
    planner = python("import sys; print('Plan of', len(sys.argv), 'words')", "{prompt}")
    arguments = ("auto", "--agent", RECORDS, "--planner", planner, "--verify", SECOND_TIME, "--project", project)
    assert [each["title"] for each in daemon.json(*arguments, "--dry-run", cwd=tmp_path)["work"]] == [HOSTILE]
    assert not list(tmp_path.iterdir())
    assert work.ready() == ["a"]
    results = daemon.json(*arguments, cwd=tmp_path)
    assert [(goal["status"], goal["iteration"]) for goal in results] == [("DONE", 2), ("DONE", 1)]
    assert work.task("b", "status") == {"status": "CLOSED"}
    first, second, *_ = (tmp_path / "prompts").read_text().split(chr(12))
    assert f"## Assignment\n{HOSTILE}" in first
    assert "## Plan\nPlan of 2 words" in first
    assert "error: too few" in second
    assert [path.name for path in tmp_path.iterdir()] == ["prompts"]


def test_auto_stops_at_the_bounds_and_a_failing_agent_passes_nothing(work, daemon, project, tmp_path):
    work.add("a")
    work.add("b")
    commands = ("--agent", python("raise SystemExit('error: not logged in')"), "--verify", python("pass"))
    finished = daemon.cli("auto", *commands, "--project", project, cwd=tmp_path, check=False)
    assert finished.returncode == 1
    assert "blocked: 3 failures in a row" in finished.stderr
    assert work.task("a", "status") == {"status": "BLOCKED"}
    assert work.ready() == ["b"]


def test_a_prompt_inside_a_script_is_refused(daemon, project):
    commands = ("--agent", python("print('{prompt}')"), "--verify", python("pass"))
    assert "a word of its own" in daemon.cli("auto", *commands, "--project", project, check=False).stderr


def test_run_starts_the_agent_with_the_brief_and_gives_its_exit_code(work, daemon, project):
    work.add("a", title=HOSTILE)
    agent = (sys.executable, "-c", "import sys; print(sys.argv[1]); sys.exit(7)")
    finished = daemon.cli("run", "--project", project, *agent, check=False)
    assert finished.returncode == 7
    assert HOSTILE in finished.stdout
