"""The manual's links lead somewhere, and its tutorial does what it says."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
DOCS = CHECKOUT / "docs"
PAGES = sorted([*CHECKOUT.glob("*.md"), *DOCS.glob("*.md"), CHECKOUT / "tests/training/README.md"])
ID = re.compile(r"\b[a-z]+_[0-9a-f]{20}\b")
OMITTED = "…"


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def test_every_link_leads_to_a_file_and_its_heading():
    broken = [
        f"{page.name} -> {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert {page.resolve() for page in DOCS.glob("*.md") if page != index} <= {target for target, _ in links(index)}


def tutorial_steps() -> list[tuple[str, list[str]]]:
    """Each command, and the lines that are shown under it."""
    blocks = re.findall(r"```console\n(.*?)```", (DOCS / "tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    steps = [step.splitlines() for step in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]]
    return [(command, [line for line in shown if line not in ("", OMITTED)]) for command, *shown in steps]


def alike(line: str) -> str:
    """Without what differs from one reader to the next: ids, numbers and the author's name."""
    return re.sub(r"\[0-0-0, [^,]+,", "[0-0-0, NAME,", re.sub(r"\d+", "0", ID.sub("ID", line)))


@pytest.mark.skipif(sys.platform == "win32", reason="The tutorial is written for a POSIX shell.")
def test_the_tutorial_prints_what_it_shows(daemon, tmp_path, request):
    (tmp_path / ".gitconfig").write_text("[user]\nname = Dana\nemail = dana@example.com\n")
    reader = {"HOME": str(tmp_path), "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    request.addfinalizer(lambda: daemon.cli("uninstall", "--tool", "claude-code", env=reader))
    folder, real_ids = tmp_path, {}
    steps = tutorial_steps()
    assert len(steps) > 10

    for written, shown in steps:
        command = ID.sub(lambda found: real_ids[found[0]], written)
        ran = subprocess.run(
            ["sh", "-ec", f"{command}\necho\npwd"],
            cwd=folder,
            env=daemon.env | reader,
            input="",
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert ran.returncode == 0, f"{command}\n{ran.stderr}"
        *printed, folder = ran.stdout.splitlines()
        rest = iter(printed)
        for line in shown:
            same = next((each for each in rest if alike(each) == alike(line)), None)
            assert same, f"{command}\ndid not print\n{line}\nin its place in\n{ran.stdout}"
            real_ids.update(zip(ID.findall(line), ID.findall(same), strict=True))
