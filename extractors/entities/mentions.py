"""All the entities that a text names, from every matcher."""

from collections import Counter
from collections.abc import Iterable

from ...schema.drafts import Mention, ObservationDraft
from ...schema.files import path_and_name
from ...schema.kinds import Role
from ...schema.limits import NAME_CHARS
from ...schema.names import entity_key
from .code_names import code_names, command_name, looks_like_code, path_name, quoted_names
from .lexicon import Lexicon
from .listed_names import TaughtNames, Technologies
from .proper_names import proper_names
from .spans import Named, without_overlaps

MENTIONS_PER_TEXT = 32
MENTIONS_PER_TOOL_OUTPUT = 12
_CHANGED_SYMBOLS = 100
_SCANNED_CHARS = 50_000
_SCANNED_TOOL_CHARS = 4_000
# A listing or a diff is full of symbols that nobody will ask about.
_TOOL_KINDS = frozenset({"file", "error", "technology", "package", "service", "issue", "command"})
_PLENTIFUL_KINDS = frozenset({"symbol", "commit", "flag", "url"})


class Recogniser:
    def __init__(self, lexicon: Lexicon) -> None:
        self._technologies = Technologies(lexicon)

    def technical_names(self, text: str, taught: TaughtNames, eager: bool = False) -> list[Named]:
        return without_overlaps(
            [*self._technologies.find(text, eager), *taught.find(text), *code_names(text), *quoted_names(text)]
        )

    def names(self, text: str, taught: TaughtNames, edited: bool) -> list[Named]:
        technical = self.technical_names(text, taught)
        proper = list(proper_names(text, edited))
        if edited:  # "Victor Hugo" is not the site generator.
            inside = {index for named in proper if " " in named.mention.name for index in range(named.start, named.end)}
            technical = [each for each in technical if each.start - 1 not in inside and each.end not in inside]
        taken = {index for named in technical for index in range(named.start, named.end)}
        proper = [named for named in proper if taken.isdisjoint(range(named.start, named.end))]
        return sorted(technical + proper, key=lambda named: named.start)

    def mentions(self, draft: ObservationDraft, taught: TaughtNames) -> list[Mention]:
        stated = [Mention(path_name(path), "file") for path in draft.files]
        if draft.command and (command := command_name(draft.command.strip())):
            stated.append(Mention(command, "command"))
        if draft.role == Role.TOOL:
            found = self.technical_names(draft.text[:_SCANNED_TOOL_CHARS], taught)
            found = [named for named in found if named.mention.kind in _TOOL_KINDS]
            most = max(MENTIONS_PER_TOOL_OUTPUT, len(stated[:100]))
        else:
            found = self.names(draft.text[:_SCANNED_CHARS], taught, edited=draft.role == Role.DOCUMENT)
            most = MENTIONS_PER_TEXT + len(stated[:100])
        return distinct(
            [*distinct([*stated, *_by_salience(named.mention for named in found)])[:most], *_symbols(draft)]
        )


def distinct(mentions: Iterable[Mention]) -> list[Mention]:
    """One for each entity, in order, preferring one that has a kind."""
    kept: dict[str, Mention] = {}
    for mention in mentions:
        key = entity_key(mention.name)
        if 0 < len(key) <= NAME_CHARS and (key not in kept or (kept[key].kind is None and mention.kind)):
            kept[key] = mention
    return list(kept.values())


def _symbols(draft: ObservationDraft) -> list[Mention]:
    """Those that a text could name. One that is a plain word, such as `run`, is found through its file."""
    names = (path_and_name(each)[1] for each in (*draft.removed, *draft.symbols))
    return [Mention(name, "symbol") for name in names if looks_like_code(name)][:_CHANGED_SYMBOLS]


def _by_salience(mentions: Iterable[Mention]) -> list[Mention]:
    counts = Counter(mentions)
    return sorted(counts, key=lambda mention: (-min(counts[mention], 3), mention.kind in _PLENTIFUL_KINDS))
