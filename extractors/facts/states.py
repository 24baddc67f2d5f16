"""Plain statements that no other rule reads. A triple lets a later denial, or the opposite, end them."""

import re
from dataclasses import replace

from ...schema.drafts import PROJECT_SUBJECT, Withdrawal
from ...schema.kinds import FactKind
from . import lasting
from .claims import Claim, Setting
from .phrases import bare, is_noun_phrase, is_project, prepositional, unquoted
from .wording import base_form, masked, parts, pattern, says, singular, third_person

# Each word with the property that it is a value of, and that value.
_OPPOSITES = {
    "enabled": ("state", "on"), "turned on": ("state", "on"), "switched on": ("state", "on"),
    "disabled": ("state", "off"), "turned off": ("state", "off"), "switched off": ("state", "off"),
    "public": ("visibility", "public"), "private": ("visibility", "private"),
    "read-only": ("access", "read-only"), "writable": ("access", "writable"),
}  # fmt: skip
_IN_STATE = pattern(rf"(?P<subject>.+?) (?:is|are) (?P<state>{'|'.join(_OPPOSITES)})(?P<tail> (?:in|on|for) .+)?")
_PUT_IN_STATE = pattern(r"we (?:have )?(?P<state>enabled|disabled) (?P<subject>.+?)(?P<tail> (?:in|on|for) .+)?")
_IS = pattern(r"(?P<subject>.+?) (?:is|are) (?P<rest>.+)")
_OWES = pattern(r"(?P<subject>.+?) (?:must|has to|have to|needs? to) (?P<verb>[a-z]+) (?P<rest>.+)")
_DENIED = pattern(r"(?:no longer|n['’]?t|\bnot) (\w+)|(?:stopped|quit) (\w+ing)")
_GOES_ON = pattern(r"[,;:—–(_]| (?:-|but|and|so) ")
_LONGEST_REST_WORDS = 5


def read(words: str, setting: Setting) -> list[Claim]:
    if not setting.deliberate:
        return []
    claim = _switched(words, setting) or _related(words, setting)
    return [claim] if claim else []


def _switched(words: str, setting: Setting) -> Claim | None:
    found = parts(_IN_STATE, words) or parts(_PUT_IN_STATE, words)
    if not found or is_project(found["subject"]) or not is_noun_phrase(found["subject"]):
        return None
    if (scope := setting.phrases.scope(found["subject"], found["tail"].strip())) is None:
        return None
    attribute, value = _OPPOSITES[found["state"].lower()]
    predicate, negated = scope.predicate(attribute), setting.negated
    return Claim(
        "state", FactKind.FACT, 0.7, scope.subject, predicate, value=value, negated=negated, exclusive=not negated
    )


def _related(words: str, setting: Setting) -> Claim | None:
    ended = setting.negated and setting.changed
    # A sentence that goes on is kept whole, and one triple would not sum it up.
    whole = setting.explained or not says(_GOES_ON, setting.sentence)
    owed = not setting.negated and lasting.obliges(setting)
    stated = whole and not setting.negated and (owed or lasting.states(words, setting))
    if not (ended or stated) or not (cut := _cut(words, setting)):
        return None
    subject, verb, rest = cut
    phrases = [subject, *(phrase for _, phrase in prepositional(rest))]
    if len(masked(rest).split()) > _LONGEST_REST_WORDS or not all(map(is_noun_phrase, phrases)):
        return None
    if ended and (is_project(subject) or lasting.is_about_work_in_hand(subject, verb, rest)):
        return None
    if not (value := as_value(rest)) or (scope := setting.phrases.scope(subject)) is None:
        return None
    predicate = scope.predicate("is" if verb == "be" else third_person(verb))
    claim = Claim("statement", FactKind.FACT, 0.5, scope.subject, predicate, value=value, negated=setting.negated)
    if ended:  # "Uploads are not scanned any more" also ends "every upload is scanned" and "we scan uploads".
        withdraws = scope.withdrawals(value, predicate.partition(" (")[0])
        if verb == "be" and " " not in rest and rest.endswith("ed"):
            withdraws += (Withdrawal(as_value(subject), PROJECT_SUBJECT, base_form(rest)),)
        return replace(claim, withdraws=withdraws)
    return replace(claim, rule="obligation", kind=FactKind.RULE, confidence=0.7) if owed else claim


def as_value(rest: str) -> str:
    """The same for "sends an ETag" and "sends ETags"."""
    return " ".join(singular(word) for word in unquoted(bare(rest)).lower().split())


def _cut(words: str, setting: Setting) -> tuple[str, str, str] | None:
    """The subject, the verb in its base form, and the rest."""
    if found := parts(_OWES, words):
        return found["subject"], found["verb"].lower(), found["rest"]
    if found := parts(_IS, words):
        return found["subject"], "be", found["rest"]
    # The word after a denial is the verb, whatever the parse made of it.
    denied = _DENIED.search(setting.sentence) if setting.negated else None
    written = denied[1] or base_form(denied[2]) if denied else setting.shape.written if setting.shape else ""
    verb = re.search(rf" {re.escape(written)} ", masked(words), re.IGNORECASE) if written else None
    return (words[: verb.start()], base_form(written), words[verb.end() :]) if verb else None
