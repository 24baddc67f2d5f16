"""Adding to the shared folder and taking from it, with whatever else people wrote there left as it is."""

from collections.abc import Sequence
from pathlib import Path

from ....schema.errors import BadInput
from ....schema.files import SHARED_FOLDER
from ..decoding import decoded
from ..ledger_markdown import written_facts
from .folder import README

# Two people who share for the first time both add this file, and it merges because it is the same.
_EXPLANATION = """# This project's decisions, rules and lessons

Every other Markdown file here holds entries that apply to this repository. Read them before you change it, whether you
are a person or an agent. `everwhen share` writes them, and everwhen tells them to agents.

Edit, add or delete them as you would any file. An entry is a list item, and all but its text is optional:

    ## decisions

    - Money is stored as integer cents.
      - Reason: Floats lost a cent in March.
      - Since: 2026-03-02
      - Replaces: Money is stored as floats.

Give each new entry a file of its own, so that it merges with what others add.
"""


def add_file(top: Path, path: str, markdown: str) -> None:
    """It never writes over a file or through a link, either of which a commit could have put there."""
    if (top / SHARED_FOLDER).is_symlink():
        raise BadInput(f"{top / SHARED_FOLDER} is a link, and would not be read. Replace it with a folder.")
    (top / SHARED_FOLDER).mkdir(exist_ok=True)
    if not ((top / README).exists() or (top / README).is_symlink()):
        _create(top / README, _EXPLANATION)
    try:
        _create(top / path, markdown)
    except FileExistsError:
        raise BadInput(f"{path} is there already, with other content. Mend, rename or delete it.") from None


def remove_lines(path: Path, stretches: Sequence[tuple[int, int]]) -> None:
    """Each is a first and a last line. A file goes with its last entry."""
    content = path.read_bytes()
    lines = enumerate(decoded(content).split("\n"), 1)
    left = "\n".join(line for number, line in lines if not any(first <= number <= last for first, last in stretches))
    if any(written_facts(left)):
        path.write_text(left, encoding="utf-8", newline="\r\n" if b"\r\n" in content else "\n")
    else:
        path.unlink()


def _create(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)
