"""The functions and types that commits and edits change."""

import pytest

from everwhen.extractors.sources.definitions import defined_by
from everwhen.extractors.sources.git.hunks import commits_of_lines
from everwhen.extractors.sources.git.reading import Reading
from everwhen.extractors.sources.tool_calls import ToolCall
from support.repositories import Repository


@pytest.mark.parametrize(
    ("path", "line", "name"),
    [
        ("a.go", "func (c *Conn) Close() error {", "Close"),
        ("a.go", "type Conn interface {", "Conn"),
        ("a.rs", "    pub(crate) async fn poll<T>(&self) {", "poll"),
        ("a.ts", "export const load = async (id: string): Promise<void> => {", "load"),
        ("a.java", "  public static List<String> names(int most) throws IOException {", "names"),
        ("a.java", "  } else if (ready) {", None),
        ("a.js", "  for (const each of all) {", None),
        ("a.py", "    class of service is ignored here", None),
    ],
)
def test_a_line_that_opens_a_definition_names_it(path, line, name):
    assert defined_by(line, path) == name


def test_an_edit_names_what_it_changed_and_not_what_it_only_quoted():
    def symbols(tool, given):
        return ToolCall(tool, given, "/shop", "/shop").fields("", False).get("symbols")

    kept = "def kept():\n    pass\n"
    edit = {"file_path": "/shop/a.py", "old_string": kept, "new_string": f"def added():\n    pass\n\n{kept}"}
    assert symbols("Edit", edit) == ["a.py#added"]
    patch = (
        "*** Begin Patch\n*** Update File: b.go\n@@ func Run() {\n-\told()\n+\tnew()\n }\n func Next() {\n*** End Patch"
    )
    assert symbols("apply_patch", {"input": patch}) == ["b.go#Run"]


def test_a_commit_tells_what_it_changed_removed_and_rewrote_but_not_where_a_clone_is_cut_off(tmp_path):
    def module(small, word, extra):
        body = "".join(f"        {word}_{n} = {n}\n" for n in range(8))
        rest = "".join(f"CONSTANT_{n} = 'enough for git to see the same file'\n" for n in range(30))
        return (
            f"class A:\n    def small(self):\n        return {small}\n\n    def large(self):\n{body}\n\n{extra}{rest}"
        )

    repository = Repository(tmp_path / "shop")
    repository.commit("2024-01-01", "Start", {"a.py": module(1, "old", "def gone():\n    pass\n\n\n")})
    files = {"a.py": module(2, "new", ""), "private.py": "def hidden():\n    pass\n"}
    repository.commit("2024-01-02", "Change", files)

    def newest(top):
        (commit,) = Reading(top, lambda path: "private" in path.rpartition("/")[2], lambda _: False).newest(1)
        return commit.symbols, commit.removed, commit.rewritten

    assert newest(repository.path) == (("a.py#small", "a.py#large"), ("a.py#gone",), ("a.py#large",))
    repository.git("clone", "--depth=1", repository.path.as_uri(), str(tmp_path / "shallow"))
    assert newest(tmp_path / "shallow") == ((), (), ())
    assert (
        len(commits_of_lines(repository.path, "a.py", "3,3")),
        commits_of_lines(tmp_path / "shallow", "a.py", "3,3"),
    ) == (2, [])
