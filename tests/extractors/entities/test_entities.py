import json
import subprocess

import pytest

from everwhen.extractors.entities.project_names import project_names
from everwhen.extractors.pipeline import Extractor
from everwhen.graph.home import Home
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.settings import Extraction


def kinds(findings):
    return {mention.name: mention.kind for mention in findings.mentions}


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("see ./src/net/retry.py:40.", "src/net/retry.py", "file"),
        (r"see src\net\retry.py", "src/net/retry.py", "file"),
        ("edit the Dockerfile", "Dockerfile", "file"),
        ("it is under internal/planner", "internal/planner", "folder"),
        ("call parseConfig first", "parseConfig", "symbol"),
        ("call `flush()` first", "flush", "symbol"),
        ("pin left-pad@1.3.0", "left-pad", "package"),
        ("try `npm run build -- --watch`", "npm run build", "command"),
        ("pass --dry-run", "--dry-run", "flag"),
        ("export DB_POOL_SIZE", "DB_POOL_SIZE", "environment variable"),
        ("restart payments-gateway-service-v2", "payments-gateway-service-v2", "service"),
        ("open https://docs.example.com/a?b=1.", "https://docs.example.com/a?b=1", "url"),
        ("as in #482", "#482", "issue"),
        ("as in PAY-17", "PAY-17", "issue"),
        ("since 9fceb02", "9fceb02", "commit"),
        ("it raises KeyError", "KeyError", "error"),
        ("ask @dana-k", "@dana-k", "person"),
        ("the migration is for k8s", "Kubernetes", "technology"),
        ("我们决定用Redis处理config.yaml", "config.yaml", "file"),
        ("Мы перешли на postgres", "PostgreSQL", "technology"),
    ],
)
def test_a_name_is_found_with_its_kind(found, text, name, kind):
    assert kinds(found(text))[name] == kind


@pytest.mark.parametrize(
    "text",
    [
        "Update the Handler first. One Service can wait.",
        "Go ahead and render the black box in a moment, and/or make it 1/2 as wide.",
        "It is UTF-8, e.g. for 3.5 of the requests. Thanks! Let's see.",
    ],
)
def test_ordinary_words_are_no_entities(found, text):
    assert found(text).mentions == []


def test_a_person_in_a_fact_is_known_as_one(found):
    assert kinds(found("Billing is maintained by Maria Gonzalez."))["Maria Gonzalez"] == "person"


def test_prose_gives_whole_proper_names(found):
    text = (
        "The Long Road Home is a film by Ingrid van der Berg. She was born in Rio de Janeiro, and admired Victor Hugo."
    )
    names = kinds(found(text, Role.DOCUMENT))
    assert {"The Long Road Home", "Ingrid van der Berg", "Rio de Janeiro", "Victor Hugo"} <= set(names)
    assert not {"She", "Hugo"} & set(names)


def test_mentions_are_capped_and_tool_output_keeps_the_files_it_touched(extractor):
    listing = " ".join(f"src/module_{number}.py" for number in range(500))
    said, shown = extractor.extract([ObservationDraft(listing), ObservationDraft(listing, Role.TOOL, files=("a.py",))])
    assert (len(said.mentions), len(shown.mentions), shown.mentions[0].name) == (32, 12, "a.py")


def with_lexicon(path):
    return Extractor(Home().cache, Extraction("none", (str(path),)))


def test_a_lexicon_adds_technologies_to_a_built_in_role(tmp_path):
    (tmp_path / "mine.toml").write_text('["package manager"]\npython = ["Quiver|qvr"]\n', encoding="utf-16")
    (fact,) = with_lexicon(tmp_path / "mine.toml").extract([ObservationDraft("we use qvr")])[0].facts
    assert (fact.draft.predicate, fact.draft.object, fact.draft.exclusive) == ("python package manager", "Quiver", True)


@pytest.mark.parametrize("content", ["[a", "a = 1", '[a]\none = "twice"', "[a]\nany = 3", None])
def test_a_bad_lexicon_is_named_and_done_without(tmp_path, content):
    if content:
        (tmp_path / "mine.toml").write_text(content)
    extractor = with_lexicon(tmp_path / "mine.toml")
    assert "mine.toml" in extractor.lexicon_problem
    assert extractor.canonical("postgres").name == "PostgreSQL"


def test_a_working_tree_teaches_names(tmp_path, found, daemon, project):
    files = {
        "package.json": json.dumps({"name": "shopfront", "dependencies": {"zibble": "1", "open": "1"}}, indent=2),
        "go.mod": "module example.com/tool\nrequire github.com/acme/wombat/v2 v2.1.0\n",
        "compose.yaml": "services:\n  ledger: {}\n",
        "broken/pyproject.toml": "[project",
        "services/invoicing/main.py": "",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True)
    text = "open shopfront, ledger and invoicing, then look at wombat and zibble"
    assert found(text).mentions == []
    expected = dict.fromkeys(("shopfront", "wombat", "zibble"), "package") | {
        "ledger": "service",
        "invoicing": "service",
    }
    assert kinds(found(text, names=project_names(tmp_path))) == expected

    start = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(tmp_path)})
    daemon.cli("claude-code", input=start, command="everwhen-hook", env={"EVERWHEN_PROJECT": project})
    daemon.client.observe(project, [ObservationDraft(text)], wait=True)
    query = 'query($p: String!) { entity(project: $p, name: "ledger") { kind } }'
    assert daemon.client.execute(query, p=project)["entity"] == {"kind": "service"}
