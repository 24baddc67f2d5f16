"""The section that `everwhen init` keeps in AGENTS.md."""

from ...schema.errors import BadInput
from ..hosts.install.files import read_text, replace_text
from ..hosts.install.formats.base import Unreadable
from ..importing.own_section import BEGIN, END, MARKED

SECTION = f"""{BEGIN}
## Memory and tasks (everwhen)

- After starting or losing context, run `everwhen rehydrate`. Its approved facts are settled.
- Where there is a `.everwhen/` folder, its files hold this project's decisions, rules and lessons. Read them.
- Find work with `everwhen task ready`, and take it with `everwhen task claim ID --as NAME`.
- Record new work with `everwhen task add TITLE`, progress with `everwhen task update ID --note TEXT`,
  and the end with `everwhen task close ID --reason TEXT`.
- For work that takes several tries, `everwhen goal start TITLE` and record each step. Stop when it says so.
- Propose a lasting fact with `everwhen propose TEXT --reason WHY`. Only a person runs `everwhen review`.
- Before stopping, run `everwhen compact` and `everwhen checkpoint SUMMARY --next STEP`.
{END}"""


def before_and_after(path: str, remove: bool) -> tuple[str, str]:
    try:
        before = read_text(path) or ""
    except Unreadable as error:
        raise BadInput(f"{path} was left alone: {error}.") from None
    mark = "\ufeff" if before.startswith("\ufeff") else ""
    return before, mark + _revised(before.removeprefix(mark), remove, path)


def _revised(text: str, remove: bool, path: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    section = SECTION.replace("\n", newline)
    found = MARKED.search(text)
    if not text.count(BEGIN) == text.count(END) == bool(found):
        raise BadInput(f"The everwhen markers in {path} do not make one pair. Remove them by hand, and try again.")
    if found is None:
        gap = newline * (1 if text.endswith("\n") else 2) if text else ""
        return text if remove else text + gap + section + newline
    kept = found["gap"][: len(newline)] if remove else found["gap"] + section + found["end"]
    return text[: found.start()] + kept + text[found.end() :]


def write(path: str, text: str) -> None:
    # A new file gets the usual mode, which the atomic write then keeps.
    with open(path, "a", encoding="utf-8"):
        pass
    replace_text(path, text or None)
