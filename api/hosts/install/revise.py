"""Works out the next text of one file. Uninstalling is revising it to hold nothing of ours."""

import re
from dataclasses import dataclass, field
from typing import Any

from .document import ABSENT, Document, dotted, taken_back
from .formats.base import KeyPath
from .ledger import Record, digest_of
from .plan import Allowance, Config, Edit, Entry, Hook, OwnFile, Part

# Our program as the first word of a command. A user's script that calls it is the user's.
_OUR_HOOK = re.compile(r"""(?:& )?(?:(["']).*?[/\\]|(?:\S*[/\\])?)everwhen-hook(?:\.exe)?(?(1)\1)(?: |$)""", re.I)
_OUR_HOOK_PROGRAM = re.compile(r"(?:^|[/\\])everwhen-hook(?:\.exe)?$", re.I)
_OUR_SERVER = re.compile(r"(?:^|[/\\])everwhen(?:\.exe)?$", re.I)
_OUR_FILE = "Written by `everwhen install`"


@dataclass(frozen=True)
class Revision:
    """None for `text` means no file, and for `record` that nothing in the file is ours."""

    text: str | None
    record: Record | None
    # What the user wrote and we left in place of ours.
    kept: list[str] = field(default_factory=list)


def revise_own_file(file: OwnFile, text: str | None, record: Record | None, wanted: bool, force: bool) -> Revision:
    ours = text is not None and (
        text == file.text or (record.digest == digest_of(text) if record else _OUR_FILE in text)
    )
    earlier = record.displaced if record else []
    if text is not None and not ours and not (force and (wanted or record)):
        return Revision(text, record, ["the file"] if wanted or record else [])
    if not wanted:
        return Revision(earlier[0][1] if earlier else None, None)
    displaced = earlier if ours or text is None or record else [[[], text]]
    return Revision(file.text, Record(digest_of(file.text), displaced=displaced))


def revise_config(config: Config, text: str | None, record: Record | None, parts: set[Part], force: bool) -> Revision:
    wanted = [edit for edit in config.edits if edit.part in parts]
    if text is None:
        return _put_in(config, None, wanted, force) if wanted else Revision(None, None)
    document = Document(text, config.format)
    if wanted and record and _is_current(document, wanted, record, force):
        return Revision(text, record)
    base = _take_out(config, document, record, wanted, force)
    if not wanted:
        return Revision(base, None)
    return _put_in(config, base, wanted, force)


def is_present(document: Document, edit: Edit) -> bool:
    if isinstance(edit, Hook):
        return bool(_our_hooks(document, edit.path))
    found = document.get(edit.path)
    if isinstance(edit, Allowance):
        return isinstance(found, list) and edit.value in found
    return found is not ABSENT


def _is_current(document: Document, wanted: list[Edit], record: Record, force: bool) -> bool:
    """Nothing has changed on our side, so the user's later adjustments of our entries stay."""
    # A rule that the user had before us was never written.
    ours = [edit for edit in wanted if not _is_shared(edit)]
    ours = [edit for edit in ours if not isinstance(edit, Allowance) or [list(edit.path), edit.value] in record.written]
    if record.written != [[list(edit.path), edit.value] for edit in ours]:
        return False
    if force:
        return record.digest == digest_of(document.text)
    return all(is_present(document, edit) for edit in wanted)


def _is_shared(edit: Edit) -> bool:
    return isinstance(edit, Entry) and edit.shared


def _put_in(config: Config, text: str | None, wanted: list[Edit], force: bool) -> Revision:
    document, record, kept = Document(text or "", config.format), Record(existed=text is not None), []
    for edit in wanted:
        found = document.get(edit.path)
        if isinstance(edit, Allowance) and is_present(document, edit):
            continue
        if isinstance(edit, Entry) and found is not ABSENT:
            if edit.shared or found == edit.value:
                continue
            if not force:
                kept.append(dotted(edit.path))
                continue
            record.displaced.append([list(edit.path), found])
        record.made += [list(path) for path in document.missing(edit.path)]
        if isinstance(edit, Entry):
            document.put(edit.path, edit.value)
        else:
            document.append(edit.path, edit.value)
        if not _is_shared(edit):
            record.written.append([list(edit.path), edit.value])
    record.digest, record.splices = digest_of(document.text), document.splices
    return Revision(document.text, record, kept)


def _take_out(config: Config, document: Document, record: Record | None, wanted: list[Edit], force: bool) -> str | None:
    """The text without us, or None if the file was only ours."""
    if record and record.digest == digest_of(document.text):
        text = taken_back(document.text, record.splices)
        return text if record.existed else None
    before = document.text
    paths = [tuple(path) for path, _ in record.written] if record else []
    for path in dict.fromkeys([*paths, *(edit.path for edit in config.edits if isinstance(edit, Hook))]):
        for found in reversed(_our_hooks(document, path)):
            document.remove(found)
            paths.append(path)
    for path in _our_entries(config, document, record, wanted, force):
        document.remove(path)
        paths.append(path)
    for path, rule in _our_allowances(config, document, record):
        if isinstance(rules := document.get(path), list) and rule in rules:
            document.remove((*path, rules.index(rule)))
            paths.append(path)
    for path, value in record.displaced if record else []:
        if document.get(tuple(path)) is ABSENT:
            document.put(tuple(path), value)
    _remove_empty_containers(document, record, paths)
    may_be_ours = not record.existed if record else document.text != before
    return None if may_be_ours and _holds_nothing(config, document) else document.text


def _our_entries(
    config: Config, document: Document, record: Record | None, wanted: list[Edit], force: bool
) -> list[KeyPath]:
    """An entry that the user has adjusted goes when it is no longer wanted, but an update does not replace it."""
    staying = set() if force else {edit.path for edit in wanted}
    if record:
        known = [(tuple(path), value) for path, value in record.written]
    else:
        known = [(edit.path, edit.value) for edit in config.edits if isinstance(edit, Entry) and not edit.shared]
    return [
        path
        for path, value in known
        if (found := document.get(path)) == value
        or (isinstance(found, dict) and path not in staying and (record is not None or _runs_our_server(found)))
    ]


def _our_allowances(config: Config, document: Document, record: Record | None) -> list[tuple[KeyPath, str]]:
    """Without a record only the whole set is taken for ours: the host writes single ones when the user says so."""
    if record:
        return [(tuple(path), value) for path, value in record.written if isinstance(value, str)]
    rules = [edit for edit in config.edits if isinstance(edit, Allowance)]
    return [(rule.path, rule.value) for rule in rules] if all(is_present(document, rule) for rule in rules) else []


def _runs_our_server(entry: dict[str, Any]) -> bool:
    command = entry.get("command")
    program = command[0] if isinstance(command, list) and command else command
    return isinstance(program, str) and bool(_OUR_SERVER.search(program))


def _runs_our_hook(handler: Any) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    if not isinstance(command, str):
        return False
    return bool(_OUR_HOOK_PROGRAM.search(command) if "args" in handler else _OUR_HOOK.match(command))


def _our_hooks(document: Document, path: KeyPath) -> list[KeyPath]:
    """Of a group that also holds a handler of the user's, only our handler."""
    items = document.get(path)
    found: list[KeyPath] = []
    for index, item in enumerate(items if isinstance(items, list) else ()):
        group = item.get("hooks") if isinstance(item, dict) else None
        handlers = group if isinstance(group, list) and group else [item]
        ours = [position for position, handler in enumerate(handlers) if _runs_our_hook(handler)]
        if len(ours) == len(handlers):
            found.append((*path, index))
        else:
            found += [(*path, index, "hooks", position) for position in ours]
    return found


def _remove_empty_containers(document: Document, record: Record | None, emptied: list[KeyPath]) -> None:
    if record:
        candidates = {tuple(path) for path in record.made}
    else:
        candidates = {path[:depth] for path in emptied for depth in range(1, len(path) + 1)}
    for path in sorted(candidates, key=lambda path: (-len(path), dotted(path))):
        if document.get(path) in ({}, []):
            document.remove(path)


def _holds_nothing(config: Config, document: Document) -> bool:
    """Not even a comment; a required key such as the version does not count."""
    rest = Document(document.text, config.format)
    for edit in config.edits:
        if _is_shared(edit) and rest.get(edit.path) == edit.value:
            rest.remove(edit.path)
    return "".join(rest.text.split()) in ("", "{}")
