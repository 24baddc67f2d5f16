"""From a clause to triples. What modifies the statement is peeled off, and the rules read what is left."""

import re
from dataclasses import replace

from ...schema.kinds import FactKind
from . import changes, usage, values
from .claims import Claim, Setting
from .phrases import head_and_tail, is_project
from .rewordings import reworded
from .verbs import VERBS
from .wording import base_form, masked, parts, pattern, says, without

_CHANGED = pattern(
    r""",? ?\b(?:from now on|from here on|going forward|as of now|these days|nowadays|(?<!for )now|any ?more
    |any longer|(?:once )?again|once more|instead(?! of))\b(?![-./]),?"""
)
_CHANGING = pattern(r"\b(?:no longer|(?:took|taken) over|ownership)\b")
_ADDED = pattern(r",? ?\b(?:also|too$|as well$|additionally|in addition|sometimes|partly|optionally)\b")
_IDLE = pattern(
    r"""\b(?:currently|still|actually|just|finally|recently|already|everywhere|officially|completely|entirely
    |fully|basically|definitely|simply|exclusively|mostly|usually|for now|for good|by default|at all|after all
    |altogether|at least(?= [a-z]\S* v?\d)|please|btw|fyi|(?:last|this|earlier this) (?:sprint|quarter|morning
    |afternoon|night|release)
    |this (?:week|month)$|over the weekend|(?:in the|over the|last|this) (?:spring|summer|autumn|fall|winter)$
    |a while (?:ago|back)|earlier(?! \w)
    |(?:after|following) (?:the|that|last|a|our) (?:\w+ )?(?:review|incident|outage|audit|discussion|meeting
    |postmortem|retro|upgrade|migration|benchmarks?|feedback)$)\b(?![-./])"""
)
_TRAILING = pattern(
    r"""(?:,? (?:(?<=\d )(?:minimum|or (?:later|newer|higher|above)|and (?:up|above|later))|anyways?|though|tho|then
    |atm|tbh|lol|only|mainly|internally|throughout|across the board|all the way
    |like always|as usual|as before|at present|of course|obviously|ok|okay|thanks|:\)))+$"""
)
_HERE = pattern(r"\b(?:(?:over|around|in) )?here\b,?")
_FRONTED = pattern(r"(?P<where>(?:in|on|for) [^,]+?|locally)(?:, | (?=we ))(?P<statement>.+)")
_DECIDED = pattern(
    r"""(?:(?:we|i|the team) (?:have |all )?(?:decided|agreed|opted|chose|voted)(?: that| to| on)?
    |we (?:will|are going to)|let us|decision(?: is)?:?(?: to)?) (?P<statement>.+)"""
)
_CHOSE = pattern(
    r"""(?:(?:we|i) )?(?:(?:have|are|am|would) )?(?:go(?:ing)? with|went with|chose|chosen|picked|pick
    |adopt(?:ed|ing)?|settled on|decided on|opted for|stick(?:ing)? (?:with|to)|stay(?:ing)? (?:with|on)
    |standardi[sz](?:e|ed|ing) on|start(?:ed)? using|introduced|brought back|use) (?P<rest>.+)"""
)
_TAKEN_ON = pattern(r"(?:we |i )(?:have )?(?:added|set up|installed|brought in) (?P<rest>.+)")
_REJECTED = pattern(r"(?P<statement>.+?),? (?P<word>instead of|rather than|in place of|and not|not|over) (?P<old>.+)")
_STOPPED = pattern(r"(?P<subject>.+? )??(?:(?:have|has) )?(?:stop(?:ped)?|quit|gave up) (?P<verb>\w+ing) (?P<rest>.+)")
_BARE_CHOICE = pattern(r"(?P<new>\S+) (?:instead of|rather than) \S+")
_NEGATION = pattern(
    r"""\b(?:(?:do|does) )?no longer\b|\b(?:do|does) not(?: ever)?\b
    |(?:(?<=is )|(?<=are )|(?<=must )|(?<=should ))not\b|\bnever\b|^not to\b"""
)
_INSTRUCTION = pattern(r"^(?:(?:we|you) )?(?:(?:must|should) )?(?:always|never|only|do not)\b|^(?:we|you) must\b")
_DUTY = pattern(r"^(?:everyone should |(?:(?:we|you) )?(?:must |should (?=always|only))?)(?:always |only )?(?=use )")
_CONDITION = pattern(r"\b(?:if|unless|once|when|whenever|until|except)\b")
_HAPPENED = pattern(
    r"""\b(?:decided|agreed|chose|adopted|stopped|started|picked|went with|used|switched|swapped|moved|migrated
    |replaced|dropped|removed|ditched|upgraded|bumped|changed)\b"""
)
_AND = pattern(r",? (?:and|while|whereas) ")


def is_event(words: str) -> bool:
    return changes.is_event(words) or values.is_event(words) or says(_HAPPENED, words)


def _each_alone(words: str, claims: list[Claim], setting: Setting) -> list[Claim]:
    """Of "we use Jest and Vitest" each member gets a sentence of its own, which stays true if the other goes."""
    places = {}
    tokens = list(re.finditer(r"[^\s,]+", words))
    for length in (1, 2, 3):
        for first, last in zip(tokens, tokens[length - 1 :], strict=False):
            thing = setting.phrases.thing(words[first.start() : last.end()])
            if thing and thing.name not in places:
                places[thing.name] = first.start(), last.end()
    spans = [places.get(claim.object or "") for claim in claims]
    if not (found := [span for span in spans if span]) or len(found) < len(spans):
        return claims
    before, after = words[: min(found)[0]], words[max(found)[1] :]
    return [
        replace(claim, text=before + words[slice(*span)] + after) for claim, span in zip(claims, found, strict=True)
    ]


def read(words: str, setting: Setting) -> list[Claim]:
    # "Web runs on port 3000 and the API runs on port 8000"
    for joint in _AND.finditer(masked(words)):
        left, right = words[: joint.start()], words[joint.end() :]
        if (first := _statement(left, setting)) and (second := _statement(right, setting)):
            halves = ((first, left), (second, right))
            return [replace(claim, text=claim.text or half) for claims, half in halves for claim in claims]
    claims = _statement(words, setting)
    return _each_alone(words, claims, setting) if len(claims) > 1 else claims


def _statement(words: str, setting: Setting) -> list[Claim]:
    instruction = says(_INSTRUCTION, words) and not re.match(r"we do not", words, re.IGNORECASE)
    setting = replace(setting, changed=says(_CHANGED, words) or says(_CHANGING, words), added=says(_ADDED, words))
    words = without(_IDLE, without(_ADDED, without(_CHANGED, words)))
    words = without(_TRAILING, words)
    words = without(_HERE, words)
    if fronted := parts(_FRONTED, words):
        words = f"{fronted['statement']} {fronted['where']}"
    if setting.changed and parts(_BARE_CHOICE, words):
        words = f"we use {words}"
    words = reworded(words)
    decided = None if parts(_CHOSE, words) else parts(_DECIDED, words)
    said = words
    words, setting = _affirmed(decided["statement"] if decided else words, setting)
    words, rejected = _without_rejected(words if words == said else reworded(words), setting)
    words, setting, chosen = _as_use(words, setting)
    claims = _by_rule(words, replace(setting, changed=setting.changed and not rejected))
    if says(_CONDITION, words):  # It holds only sometimes, so it replaces nothing.
        claims = [replace(claim, exclusive=False, withdraws=()) for claim in claims]
    if instruction or decided or chosen or rejected or (setting.negated and setting.changed):
        kind = FactKind.RULE if instruction else FactKind.DECISION
        claims = [replace(claim, kind=kind) if claim.kind == FactKind.FACT else claim for claim in claims]
    return [_rejecting(claim, rejected, setting) for claim in claims] if rejected else claims


def _as_use(words: str, setting: Setting) -> tuple[str, Setting, bool]:
    """Every way of choosing something becomes "we use" it. The flag says that it was a choice."""
    if (taken_on := parts(_TAKEN_ON, words)) and not setting.negated:
        tools = setting.phrases.things(head_and_tail(taken_on["rest"])[0])
        if tools and all(tool.is_tool for tool in tools):
            return f"we use {taken_on['rest']}", replace(setting, added=True), True
    chosen = parts(_CHOSE, without(_DUTY, words, ""))
    if chosen is None or words.lower().startswith(("we use ", "i use ")):
        return words, setting, False
    return f"we use {chosen['rest']}", setting, True


def _by_rule(words: str, setting: Setting) -> list[Claim]:
    return changes.read(words, setting) or values.read(words, setting) or usage.read(words, setting)


def _affirmed(words: str, setting: Setting) -> tuple[str, Setting]:
    """The statement that a negative clause denies."""
    if stopped := parts(_STOPPED, words):
        words = f"{stopped['subject'] or 'we '}{base_form(stopped['verb'], VERBS)} {stopped['rest']}"
        return words, replace(setting, negated=True, changed=True)
    if len(_NEGATION.findall(masked(words))) == 1:
        words = re.sub(r"^(we|you) (?:need|have) to ", r"\1 ", without(_NEGATION, words), flags=re.IGNORECASE)
        if used := re.fullmatch(r"(.+) (?:is|are) (used|supported)", words):
            words = f"we {base_form(used[2])} {used[1]}"
        if setting.changed:
            words = re.sub(r"^we (?:do|are doing) (?=\w)", "we use ", words, flags=re.IGNORECASE)
        return words, replace(setting, negated=True)
    return words, setting


def _without_rejected(words: str, setting: Setting) -> tuple[str, tuple[str, ...]]:
    found = parts(_REJECTED, words)
    if not found or setting.negated or (found["word"] == "over" and not parts(_CHOSE, words)):
        return words, ()
    name, tail = head_and_tail(re.sub(r"^(?:on|in|with|using|to|by) ", "", found["old"]))
    if not (things := setting.phrases.things(name)):
        return words, ()
    return f"{found['statement']} {tail}".strip(), tuple(thing.name for thing in things)


def _rejecting(claim: Claim, rejected: tuple[str, ...], setting: Setting) -> Claim:
    withdraws = claim.withdraws
    if claim.object and claim.subject and claim.predicate:
        where = claim.predicate.partition("(")[2].rstrip(")")
        scope = setting.phrases.scope(
            "" if is_project(claim.subject) else claim.subject, f"in {where}" if where else ""
        )
        withdraws += tuple(each for name in rejected if scope for each in scope.withdrawals(name))
    return replace(claim, alternatives=rejected, withdraws=withdraws)
