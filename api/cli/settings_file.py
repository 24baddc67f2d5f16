"""Showing and changing one setting, for `everwhen settings`."""

import dataclasses
import os
import re
import tomllib
from collections.abc import MutableMapping
from typing import Any

import tomlkit

from ...extractors.redact import redact_name
from ...graph import settings
from ...graph.home import Home, replace_private_file
from ...schema.errors import SetupError
from ..reviewer import require_person

NAMES = {
    f"{name}.{field.name}": (section, field)
    for name, section in settings.all_sections().items()
    for field in dataclasses.fields(section)
}
_SECRET_NAME = re.compile(r"(password|key|token|secret)$")
_MASK = "********"


def path_of(home: Home) -> str:
    return home.file(settings.FILE_NAME)


def shown(home: Home, name: str) -> dict[str, Any]:
    """The value that applies, with secrets masked, and its source: a variable's name, `file` or `default`."""
    settings.refuse_unknown([name], NAMES, "There is no setting")
    (section, field), (table, _, key) = NAMES[name], name.partition(".")
    value, variable = getattr(settings.load(home, section), key), settings.variable_name(table, key)
    source = "file" if key in settings.read_file(path_of(home)).get(table, {}) else "default"
    return {
        "name": name,
        "value": _MASK if value and (not field.repr or _SECRET_NAME.search(key)) else _redacted(value),
        "source": variable if os.environ.get(variable) else source,
    }


def change(home: Home, name: str, text: str | None) -> None:
    """None unsets. The section must be right without the variables, since the daemon may not see them."""
    settings.refuse_unknown([name], NAMES, "There is no setting")
    (section, _), (table, _, key), path = NAMES[name], name.partition("."), path_of(home)
    settings.read_file(path)  # The stricter parser says what is wrong with a damaged file.
    document = settings.read_file(path, tomlkit.parse)
    if not isinstance(document.get(table, {}), MutableMapping):
        raise SetupError(f"In {path}, {table} must be a section: write [{table}] and put its keys below.")
    if name == "neo4j.private_uri" and text:
        require_person("The decision to call a server private")
    before = tomlkit.dumps(document)
    if text is not None:
        document.setdefault(table, {})[key] = settings.from_text(text, settings.key_types(section)[key])
    elif document.get(table, {}).pop(key, None) is None:
        return
    revised = tomlkit.dumps(document)
    if before.count("\r\n") == before.count("\n") > 0:  # tomlkit ends the lines that it adds with LF alone.
        revised = re.sub(r"\r?\n", "\r\n", revised)
    try:
        checked: object = settings.section_from(tomllib.loads(revised), {}, path, section)
        settings.zone_named(getattr(checked, "zone", ""))
    except (SetupError, ValueError) as error:
        raise SetupError(f"Nothing was changed. {error}") from None
    home.ensure()
    # A link, as dotfile managers make, goes on pointing at the file.
    replace_private_file(os.path.realpath(path), revised)


def _redacted(value: object) -> object:
    """An address or a command may hold a secret too."""
    if isinstance(value, tuple):
        return [_redacted(item) for item in value]
    return redact_name(value) if isinstance(value, str) else value
