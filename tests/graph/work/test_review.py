import pytest
from click.testing import CliRunner

from everwhen.api.cli.main import cli as command_line
from everwhen.schema.drafts import FactDraft
from everwhen.schema.errors import Conflict, Forbidden, NotFound
from support.memory import Enum, Memory
from support.sites import files_holding, settle

RULE = "Money is stored as integer cents."


def texts(work, **as_of):
    return [entry["text"] for entry in work.ledger(**as_of)]


def test_only_a_reviewer_decides_and_who_and_when_are_kept(work, reviewer):
    proposal = work.propose("Money is stored as cents.", topic="Invariant")
    with pytest.raises(Forbidden, match="everwhen review"):
        work.decide(proposal)
    with pytest.raises(NotFound, match=proposal):
        reviewer.decide("prop_unknown")
    assert "1 proposal waits" in work.brief()
    reviewer.decide(proposal, text=RULE, by="Dana", at="2025-05-01T00:00:00Z")
    (entry,) = work.ledger()
    assert (entry["text"], entry["topic"], entry["approvedBy"]) == (RULE, "invariants", "Dana")
    assert entry["approvedAt"].startswith("2025-0")
    with pytest.raises(Conflict, match="already approved by Dana"):
        reviewer.decide(proposal, approve=False)
    reviewer.decide(work.propose("Tabs are best."), approve=False, note="Leave that to the formatter.")
    assert '"Tabs are best." The user\'s note: Leave that to the formatter.' in work.brief()
    assert texts(work) == [RULE]


def test_the_ordinary_token_cannot_change_or_forget_an_approved_fact(work, reviewer, client, project):
    proposal = work.propose(RULE)
    reviewer.decide(proposal)
    fact = work.ledger()[0]["id"]
    client.remember(f"{project}-other", [FactDraft("Deploys are weekly", rule="test")])
    for mutation in (
        f'endFact(project: $p, id: "{fact}")',
        f'correctFact(project: $p, id: "{fact}", text: "Floats will do")',
        f'retractFact(project: $p, id: "{fact}")',
        f'remember(project: $p, facts: [{{text: "Floats will do", supersedes: "{fact}"}}])',
        f'forget(project: $p, ids: ["{fact}"])',
        f'forget(project: $p, ids: ["{proposal}"])',
        "forgetProject(project: $p)",
        f'renameProject(project: $p, to: "{project}-new")',
        f'mergeProject(project: $p, into: "{project}-other")',
    ):
        with pytest.raises(Forbidden):
            client.execute(f"mutation($p: String!) {{ {mutation} {{ state }} }}", p=project)
    assert texts(work) == [RULE]


def test_a_named_person_can_rename_and_forget_a_project_with_approved_facts(work, reviewer, cli, project):
    reviewer.decide(work.propose(RULE))
    cli("projects", "rename", project, f"{project}-new", "--by", "Dana")
    assert RULE in cli("ledger", "-p", f"{project}-new").stdout
    cli("forget", "--everything", "--yes", "-p", f"{project}-new", "--by", "Dana")
    assert project not in cli("projects").stdout


def test_approved_facts_lead_the_brief_and_outlast_a_contradiction(work, reviewer, client, project):
    reviewer.decide(work.propose("The request timeout is 30 seconds."))
    work.add("a")
    client.remember(project, [FactDraft("The request timeout is 60 seconds.")])
    lines = work.brief().split("\n")
    assert lines[2] == "Approved facts:"
    assert lines[3].startswith("- The request timeout is 30 seconds.")
    assert sum("30 seconds" in line for line in lines) == 1


def test_a_clash_with_an_approved_fact_takes_a_reviewer_and_its_winner_enters_the_ledger(work, reviewer, project):
    memory, reviewing = Memory(work.client, project), Memory(reviewer.client, project)
    reviewer.decide(work.propose("The request timeout is 30 seconds.", topic="performance"))
    memory.remember("The request timeout is 60 seconds.")
    (clash,) = memory.read("conflicts", "id")
    for keep in ("BOTH", "LATER"):
        with pytest.raises(Forbidden, match="everwhen review"):
            memory.mutate("resolveConflict", id=clash["id"], keep=Enum(keep))
    reviewing.mutate("resolveConflict", id=clash["id"], keep=Enum("LATER"))
    (entry,) = work.ledger()
    assert (entry["text"], entry["topic"]) == ("The request timeout is 60 seconds.", "performance")
    assert memory.texts() == [entry["text"]] and not memory.read("conflicts", "id")
    reviewing.mutate("correctFact", id=entry["id"], text="The request timeout is 90 seconds.")
    assert texts(work) == memory.texts() == ["The request timeout is 90 seconds."]


def test_rewording_and_retiring_keep_the_past(work, reviewer):
    first = reviewer.decide(work.propose("The API uses Postgres.", topic="pitfalls"))["recordedAt"]
    reviewer.decide(work.propose("The API uses Postgres. Mind its locks.", replaces=work.ledger()[0]["id"]))
    (entry,) = work.ledger()
    assert (entry["text"], entry["topic"]) == ("The API uses Postgres. Mind its locks.", "pitfalls")
    reviewer.decide(work.propose(None, replaces=entry["id"]))
    assert texts(work) == []
    assert not work.read("facts(asOf: $asOf) { nodes { id } }")["nodes"]
    assert texts(work, knownAt=first) == ["The API uses Postgres."]


def test_the_budget_warns_at_four_fifths(work, reviewer):
    size = "ledger(asOf: $asOf) { tokens warning }"
    reviewer.decide(work.propose("Use it" + " a" * 790))
    assert work.read(size)["tokens"] < 800
    assert work.read(size)["warning"] is None
    reviewer.decide(work.propose(RULE))
    assert "80% of its 1,000 tokens" in work.read(size)["warning"]


def test_forgetting_an_approved_fact_takes_its_proposal_and_review(work, reviewer, daemon):
    reviewer.decide(work.propose("The codename is PLUM-7302."), note="PLUM-7302 it is")
    reviewer.forget(work.ledger()[0]["id"])
    settle(work.client)
    assert not work.nodes_holding("PLUM-7302")
    assert not files_holding(daemon, "PLUM-7302")


def test_the_ledger_goes_to_markdown_and_back(work, reviewer, daemon, project, tmp_path):
    awkward = "Never do this:\n\n```sh\n# rm it\n- x <!-- y\n```"
    for text in (RULE, "Deploys go through CI.", "Logs are JSON.", awkward):
        reviewer.decide(work.propose(text))
    file = tmp_path / "a new folder" / "LEDGER.md"
    daemon.cli("review", "export", file, "--project", project)
    assert daemon.json("review", "import", file, "--project", project) == []
    reviewer.decide(work.propose("Approved after the export."))
    edited = file.read_text().replace("through CI", "through CI only").replace("  Logs are JSON.\n", "")
    file.write_text(edited + "\n## Pitfalls\n\n- The cache lies after a restart.\n")
    daemon.cli("review", "import", file, "--project", project)
    assert len(daemon.json("review", "--project", project)) == 3
    assert "Logs are JSON." in texts(work)
    daemon.cli("review", "import", file, "--approve", "--project", project)
    assert texts(work) == [
        *(RULE, awkward, "Approved after the export.", "Deploys go through CI only."),
        "The cache lies after a restart.",
    ]


@pytest.mark.parametrize(
    "command",
    [
        "review add Anything --by anyone",
        "review approve ID --by anyone",
        "review reject ID --by anyone",
        "review retire ID --by anyone",
        "review forget ID --by anyone",
        "review import FILE --approve --by anyone",
        "goal approve ID --by anyone",
        "forget ID --by anyone",
        "projects rename a b --by anyone",
        "projects merge a b --by anyone",
        "open --review --no-browser",
        "restore FILE --yes",
        "bolt",
        "share --yes",
    ],
)
def test_no_flag_lets_an_agent_decide(daemon, project, command):
    variables = {"EVERWHEN_HOME": daemon.home.path, "EVERWHEN_PROJECT": project, "CLAUDECODE": "1"}
    arguments = [__file__ if word == "FILE" else word for word in command.split()]
    result = CliRunner().invoke(command_line, arguments, env=variables)
    assert result.exit_code and "inside an agent" in f"{result.output}{result.exception}"


def test_an_agent_is_told_to_leave_review_to_a_person(work, daemon, project):
    approve = ("review", "approve", work.propose(RULE), "--project", project)
    assert "a person's" in daemon.cli(*approve, env={"CLAUDECODE": "1"}, check=False).stderr
    assert daemon.json("status", "--project", project)["project"]["proposals"] == 1
    daemon.cli(*approve)
    assert RULE in daemon.cli("ledger", "--project", project).stdout
