"""Explicit switches and removals: "we moved from poetry to uv", "dropped Redis from the API"."""

import re
from dataclasses import replace

from ...schema.kinds import FactKind
from .claims import Claim, Setting
from .frames import Usage
from .phrases import VERSION, Thing, bare, head_and_tail, is_project
from .usage import claims_of, use_of
from .values import names_a_setting
from .wording import parts, pattern, says, singular

_ACTOR = r"(?:(?P<actor>we|i|the team) )?(?:(?:have|are|am) )?"
_MOVE = (
    r"""(?P<verb>(?:switch|port|convert|revert|transition|bump|updat|upgrad|downgrad|mov|migrat|chang|swapp?
    |pinn?)(?:e|ed|ing)?"""
    r"|rewr(?:ote|ite|itten|iting)|went|gone|cut|shifted|flipped|jumped|roll(?:ed)?)(?: over| back)?"
)
_FROM = r"(?:away from|from|form(?= \S+ to )|off of|off|out of)"
_TO = r"(?:over |back )?(?:to|onto|into)(?: using| use)?"
_BECOME = r"(?:(?:was|were|is|are|got|ha(?:s|ve)(?: been)?) (?:being )?)"
_ENDS = rf"""(?:{_FROM} (?:using )?(?P<old>.+?) {_TO} (?P<new>.+)|{_TO} (?P<new2>.+?)(?: {_FROM} (?P<old2>.+))?)"""
_REBUILD = r"(?P<verb>rewr(?:ote|ite|itten|iting)|rebuilt|redid|reimplemented)"
_SWITCHES = [
    rf"{_ACTOR}{_MOVE}(?: (?P<subject>.+?))??(?: over| back)? {_ENDS}",
    rf"(?P<subject>.+?) {_BECOME}?(?=\w+(?:ed|ing|en)\b|went|gone){_MOVE} {_ENDS}",
    rf"{_ACTOR}{_REBUILD} (?P<subject>.+?)(?: from (?P<old>.+?))? (?:in|with|using|on) (?P<new>.+)",
    rf"""{_ACTOR}(?P<verb>replac(?:e|ed|ing)|swap(?:ped|ping)?
    |switched(?=.* out ))(?: out)? (?P<old>.+?)(?: out)? (?:with|by
    |for) (?P<new>.+)""",
    rf"""{_ACTOR}(?P<verb>(?:drop(?:ped|ping)?|ditch(?:ed|ing)?|dump(?:ed)?|abandon(?:ed)?|remov(?:e|ed)
    |retired?|left|traded|scrapped|gave up(?: on)?)) (?P<old>.+?) (?:for|in favou?r of|and (?:went with
    |switched to|moved to|use
    |adopted)) (?P<new>.+)""",
    rf"""(?P<old>.+?) {_BECOME}(?P<verb>replaced|superseded|swapped(?: out)?|dropped|ditched|retired|abandoned
    |(?:removed|deprecated|phased out)(?= in fav)) (?:by|with|for
    |in favou?r of) (?P<new>.+)""",
    r"""(?P<new>.+?) (?:has |is )?(?P<verb>replac(?:es|ed|ing)|supersedes|(?:took|taken|takes) over (?:from
    |for)) (?P<old>.+)""",
]
_GONE = (
    "removed|dropped|retired|decommissioned|uninstalled|ripped out|shut down|turned off|phased out|sunset|gone|banned"
)
_REMOVALS = [
    rf"""{_ACTOR}(?P<verb>drop(?:ped|ping)?|remov(?:e|ed|ing)|ditch(?:ed|ing)?|g[eo]t(?:ting)? rid of
    |deleted|purged|rip(?:ped)? out|uninstall(?:ed)?|retired?|decommissioned|abandoned|killed off|phased out
    |(?:mov|migrat|switch)(?:e|ed|ing)? (?:away from|off of|off)|done with|no more) (?P<old>.+)""",
    rf"(?P<old>.+?) {_BECOME}(?P<verb>{_GONE})(?P<tail> .+)?",
]
_SUPPORT = pattern(r"support for (?P<first>.+)|(?P<second>.+?) support(?P<tail> .+)?")
_PAST = pattern(
    r"""ed$|en$|^(?:went|rewrote|rebuilt|redid|left|gave up|cut|took|got|gone|no more|done|replaces|supersedes)
    |ed (?:out|off|away|down)"""
)
_REPLACED = pattern(r"^replac")
_VERSION_VERB = pattern(r"^(?:bump|updat|upgrad|downgrad|pin)")


def is_event(words: str) -> bool:
    return any(parts(pattern(shape), words) for shape in (*_SWITCHES, *_REMOVALS))


def read(words: str, setting: Setting) -> list[Claim]:
    if setting.negated:
        return []
    for shape in _SWITCHES if " support for " not in words else ():
        if (found := parts(pattern(shape), words)) and (claims := _switch(found, setting)):
            return claims
    for shape in _REMOVALS:
        if (found := parts(pattern(shape), words)) and (claims := _removal(found, setting)):
            return claims
    return []


def _switch(found: dict[str, str], setting: Setting) -> list[Claim]:
    old_name, old_tail = head_and_tail(found.get("old") or found.get("old2") or "")
    new_name, new_tail = head_and_tail(found.get("new") or found.get("new2") or "")
    subject, about = found.get("subject", ""), f"{old_tail} {new_tail}".strip()
    if old_tail.startswith("with ") and says(_REPLACED, found["verb"]):
        return []  # In "Acme replaced X with Y", Acme is who did it.
    if re.fullmatch(VERSION, new_name):  # "Bumped Postgres from 14 to 16"
        subject, where = head_and_tail(subject)
        moved = setting.phrases.thing(subject)
        if names_a_setting(subject) or not (moved and (moved.is_tool or says(_VERSION_VERB, found["verb"]))):
            return []
        subject, old_name, new_name, about = "", "", f"{subject} {new_name}", f"{where} {about}".strip()
    olds, news = setting.phrases.things(old_name), setting.phrases.things(new_name)
    if not news or (old_name and not olds) or not _is_real_switch(found, olds, news, setting):
        return []
    if not olds and not news[0].is_tool and names_a_setting(subject):
        return []  # "Changed the bucket to acme-logs" is a new value.
    moved_file = news[0].kind in ("file", "folder")
    role = use_of(olds[0], subject, about) if olds else None
    if role and news[0].technology and len(news[0].technology.uses) > 1:
        news = [_in_role(news[0], role.category.name), *news[1:]]
    # "Moved sessions to Postgres" says where they are kept. "Moved billing to Postgres" says what it uses.
    new_role = use_of(news[0], subject, about)
    kept = bool(new_role and new_role.category.store and singular(subject) != subject and not olds)
    usage = Usage(subject, "live" if moved_file or kept else "use", "", tuple(news), about)
    # With the old one named, only that goes. Others of its kind may be in use beside it.
    claims = claims_of(usage, replace(setting, changed=not olds, deliberate=True))
    scope = setting.phrases.scope(subject, about, role)
    if not claims or scope is None:
        return []
    gone = tuple(old.name for old in olds if old.name not in (new.name for new in news))
    withdraws = tuple(withdrawal for name in gone for withdrawal in scope.withdrawals(name))
    if kept and new_role:
        rivals = (name for name in setting.phrases.lexicon.members(new_role) if name != news[0].name)
        withdraws = tuple(each for name in rivals for each in scope.withdrawals(name, new_role.predicate))
    return [
        replace(claim, rule="switch", kind=FactKind.DECISION, withdraws=withdraws, alternatives=gone)
        for claim in claims
    ]


def _in_role(thing: Thing, category: str) -> Thing:
    """Ruff in place of Black is a formatter."""
    assert thing.technology is not None
    uses = [use for use in thing.technology.uses if use.category.name == category] or thing.technology.uses
    return replace(thing, technology=replace(thing.technology, uses=uses))


def _is_real_switch(found: dict[str, str], olds: list[Thing], news: list[Thing], setting: Setting) -> bool:
    """ "Replace the loop with a map" is an edit."""
    if says(_VERSION_VERB, found["verb"]) and not olds:
        return bool(news[0].version) and (news[0].is_tool or setting.deliberate)
    if news[0].kind in ("file", "folder"):
        return setting.deliberate and says(_PAST, found["verb"]) and not is_project(found.get("subject", ""))
    if all(new.is_tool for new in news):
        return True
    named = all(thing.named for thing in (*olds, *news))
    if named and any(old.is_tool for old in olds):
        return True
    unlisted = (setting.phrases.is_unlisted_tool(each) and not each.kind for each in (*olds, *news))
    if olds and setting.deliberate and all(unlisted):
        return True
    told = says(_PAST, found["verb"]) and not setting.by_agent
    ours = found.get("actor", "").lower() == "we" or all(map(setting.phrases.is_unlisted_tool, news))
    return told and bool((named and (olds or news[0].version or ours)) or (olds and (ours or olds[0].is_tool)))


def _removal(found: dict[str, str], setting: Setting) -> list[Claim]:
    phrase, verb = found["old"] + found.get("tail", ""), "use"
    if support := parts(_SUPPORT, phrase):
        phrase, verb = support["first"] or support["second"] + support["tail"], "support"
    name, tail = head_and_tail(re.sub(rf" in (?:version )?{VERSION}$", "", phrase))  # That says when, and not where.
    things = setting.phrases.things(name)
    told = says(_PAST, found["verb"]) and setting.deliberate
    sure = verb == "support" or (found.get("actor", "").lower() == "we" and bare(name) == name)
    if not things or not all(
        thing.is_tool or (told and (sure or (thing.named and not thing.kind))) for thing in things
    ):
        return []
    usage = Usage("", verb, "", tuple(things), re.sub(r"^from\b", "in", tail))
    claims = claims_of(usage, replace(setting, negated=True, deliberate=True))
    return [replace(claim, rule="removal", kind=FactKind.DECISION) for claim in claims]
