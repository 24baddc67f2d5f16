"""Standing instructions and their end: "always sign commits", "no more changelog entries", "I prefer tabs"."""

import re
from dataclasses import replace

from ...schema.drafts import Withdrawal
from ...schema.kinds import FactKind
from .claims import Claim, Setting
from .frames import around_verb
from .lasting import is_habit
from .phrases import PREPOSITION, Scope, bare, head_and_tail, is_noun_phrase, prepositional, unquoted
from .states import as_value
from .wording import base_form, masked, participle_of, parts, pattern, singular, third_person

_DUTY = r"(?:must|should|have to|has to|needs? to)"
_STANDING = pattern(rf"(?:(?:we|you|i) )?(?:{_DUTY} )?always (?P<verb>[a-z-]+) (?P<rest>.+)")
_HABIT = pattern(rf"(?:(?:we|you) )?(?:{_DUTY} )?(?P<verb>[a-z-]+) (?P<rest>.+)")
_OWED = pattern(
    rf"""(?P<what>.+?) (?:(?:{_DUTY} (?:always )?be)|is|are) (?:always )?(?P<verb>\w{{2,}}ed
    |mandatory)(?P<tail> (?:{PREPOSITION}) .+)?"""
)
_NO_MORE = pattern(
    r"no more (?P<rest>.+)|(?:we )?(?:dropped|removed|scrapped|lifted) the (?P<rule>.+?) (?:rule|requirement|policy)"
)
_PREFERRED = pattern(
    r"(?:(?:i|we) )?(?:(?:much|really|strongly|generally) )?prefer (?P<new>.+?)(?: (?:over|to) (?P<old>.+))?"
)
_DENIED_OF_OTHER = pattern(
    r"\w(?<!\bwe)(?<!\byou)(?<!\bi)(?<!\band)(?<!\bplease)(?<!\bmust)(?<!\bshould)(?<!ve) (?:no longer|never|stopped)\b"
)
# "No more errors" reports progress.
_TROUBLE = re.compile(r"\b(?:error|warning|failure|crash|issue|problem|question|change|comment|bug)(?:e?s)?$")
_REQUIRING = frozenset({"require", "need"})
_NO_ACTION = frozenset(
    {"be", "have", "get", "see", "know", "think", "want", "like", "care", "mind", "seem", "do", "the", "i", "we", "you"}
)


def standing(words: str, setting: Setting, imperative_counts: bool) -> list[Claim]:
    """`imperative_counts` when the clause was marked as lasting, by "never", "from now on" or "any more"."""
    habit = setting.deliberate and is_habit(words, setting.shape)
    found = parts(_STANDING, words) or (parts(_HABIT, words) if imperative_counts or habit else None)
    ours = found and _is_our_action(found["verb"].lower(), setting)
    if found and ours and (claims := _practice(found["verb"], found["rest"], setting)):
        return claims
    if not setting.deliberate:
        return []
    if (found := parts(_OWED, words)) and (imperative_counts or re.search(rf"\b{_DUTY}|required|mandatory", words)):
        verb = "require" if found["verb"] in ("needed", "mandatory") else base_form(found["verb"], _REQUIRING)
        owed = _practice(verb, found["what"] + found["tail"], setting)
        # Its end also ends the plain statement that they are.
        stated = Withdrawal(as_value(found["verb"] + found["tail"]), bare(found["what"]), "is")
        return [replace(claim, withdraws=(*claim.withdraws, stated)) if claim.withdraws else claim for claim in owed]
    for subject, _, rest in around_verb(words, setting, _REQUIRING):
        if not rest.startswith("to ") and (subject.lower() not in ("we", "i", "you") or imperative_counts):
            return _practice("require", f"{rest} for {subject}", setting)
    return []


def _is_our_action(verb: str, setting: Setting) -> bool:
    if verb in _NO_ACTION or verb != base_form(verb) or (setting.negated and _DENIED_OF_OTHER.search(setting.sentence)):
        return False
    shape = setting.shape
    return shape is None or not shape.present or shape.subject.lower().partition(" ")[0] in ("", "we", "you", "i")


def ended(words: str, setting: Setting) -> list[Claim]:
    found = parts(_NO_MORE, words)
    if not found or not setting.deliberate:
        return []
    rest = found["rest"] or found["rule"]
    first, _, after = rest.partition(" ")
    verb, rest = (base_form(first), after) if first.endswith("ing") and after else ("require", rest)
    if _TROUBLE.search(head_and_tail(rest)[0]):
        return []
    return _practice(verb, rest, replace(setting, negated=True, changed=True))


def preference(words: str, setting: Setting) -> list[Claim]:
    found = parts(_PREFERRED, words)
    if not found or setting.negated or setting.by_agent:
        return []
    (new_name, new_tail), (old_name, old_tail) = head_and_tail(found["new"]), head_and_tail(found["old"])
    new, old = setting.phrases.thing(new_name), setting.phrases.thing(old_name)
    scope = setting.phrases.scope("", f"{new_tail} {old_tail}".strip())
    if new is None or scope is None or new_name.startswith("to ") or (old_name and old is None):
        return []
    claim = Claim("preference", FactKind.PREFERENCE, 0.85, scope.subject, scope.predicate("prefers"))
    claim = (
        replace(claim, object=new.name, object_kind=new.kind) if new.is_tool else replace(claim, value=new.name.lower())
    )
    if old:
        claim = replace(claim, alternatives=(old.name,), withdraws=scope.withdrawals(old.name, "prefers"))
    return [claim]


def _practice(verb: str, rest: str, setting: Setting) -> list[Claim]:
    phrases = prepositional(rest)
    if not phrases or len(masked(rest).split()) > 12 or not all(is_noun_phrase(phrase) for _, phrase in phrases):
        return []
    (link, what), others = phrases[0], phrases[1:]
    if verb.lower() in _REQUIRING and not link and (done := re.fullmatch(r"([a-z]{3,}ed) (\S+)", bare(what))):
        verb, what = base_form(done[1]), done[2]  # To require signed commits is to sign commits.
    if not (value := _general(what)):
        return []
    # Order and "before" or "after" matter in an instruction. Which of "in", "for" and "per" was used does not.
    conditions = (
        f"{'' if word in ('in', 'for', 'per', 'on', 'to') else word} {_general(each)}".strip() for word, each in others
    )
    scope = Scope(
        qualifiers=tuple(each for each in conditions if each not in ("", "we", "you", "i", "this repo", "repo"))
    )
    action = f"{'require' if verb.lower() in _REQUIRING else verb.lower()} {link}".strip()
    withdraws: tuple[Withdrawal, ...] = ()
    if setting.negated and setting.changed:
        # "No more changelog entries" ends any instruction about them. "Stop squashing commits" ends one.
        spellings = dict.fromkeys((value, unquoted(bare(what)).lower()))
        withdraws = tuple(
            w for each in spellings for w in scope.withdrawals(each, None if action in ("require", "use") else action)
        )
        if not link and action not in ("require", "use"):  # "Basic auth is not accepted" ends "the API accepts" it.
            withdraws += scope.withdrawals(value, third_person(action))
            passive = " ".join([participle_of(action), *(f"{word} {each}" for word, each in others)])
            withdraws += (Withdrawal(as_value(passive), bare(what), "is"),)
        # "We no longer test on Windows" and "we no longer sign releases with GPG" end that use of it.
        tools = (thing for word, each in phrases if word and (thing := setting.phrases.thing(each)) and thing.named)
        withdraws += tuple(Withdrawal(tool.name, verb if link else bare(what)) for tool in tools)
    rule = "ended practice" if withdraws else "practice"
    claim = Claim(rule, FactKind.RULE, 0.8, scope.subject, scope.predicate(action), value=value)
    return [replace(claim, negated=setting.negated, withdraws=withdraws)]


def _general(phrase: str) -> str:
    """ "A changelog entry" and "changelog entries" are the same thing."""
    *first, last = unquoted(bare(phrase)).lower().split() or [""]
    return " ".join([*first, singular(last) if last.isalpha() else last])
