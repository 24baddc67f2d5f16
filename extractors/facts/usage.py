"""Statements that something uses, runs on or relates to something else: "the docs are built with Sphinx"."""

import re
from dataclasses import replace

from ...schema.drafts import PROJECT_SUBJECT, Withdrawal
from ...schema.kinds import FactKind
from ...schema.vocabulary import FILLS_ROLE
from ..entities.lexicon import ALWAYS, NEVER, Use
from ..entities.proper_names import is_common
from .claims import Claim, Setting
from .frames import Usage, possible_uses, readings
from .phrases import Scope, Thing, bare, head_and_tail, is_noun_phrase, is_project, prepositional, without_backend
from .verbs import ADDITIVE, DONE_BY_ONE, EPISODES, INSTRUMENT, LIGHT, NEUTRAL, STORING, VERBS
from .wording import participle_of, singular, third_person, word_set

_BY_PEOPLE = word_set("own maintain review approve lead back call require support")
_PREDICATES = {"rely on": "depends on", "need": "depends on", "require": "depends on", "use": "uses"}
_SOURCE_KINDS = ("file", "folder")
_VAGUE_SUBJECTS = frozenset({PROJECT_SUBJECT, "data", "files", "state", "stuff", "things", "app", "code"})


def read(words: str, setting: Setting) -> list[Claim]:
    for usage in readings(words, setting):
        if claims := claims_of(usage, setting):
            return claims
    return []


def claims_of(usage: Usage, setting: Setting) -> list[Claim]:
    if not usage.things or not is_noun_phrase(head_and_tail(usage.subject)[0] if usage.subject else ""):
        return []
    several = replace(setting, added=setting.added or len(usage.things) > 1)
    claims = [_claim(usage, thing, several) for thing in usage.things]
    return [claim for claim in claims if claim] if all(claims) else []


def use_of(thing: Thing, *context: str) -> Use | None:
    words = re.findall(r"[\w/-]+", " ".join(context).lower())
    return thing.technology.use_suggested_by(words) if thing.technology else None


def _claim(usage: Usage, thing: Thing, setting: Setting) -> Claim | None:
    if not _is_telling(usage, thing, setting):
        return None
    use = use_of(thing, usage.subject, usage.verb, usage.written, usage.about, usage.direct_object)
    guessed = [] if use else possible_uses(thing, _job_in(usage), setting)
    use = guessed[0] if guessed else use
    written_in = usage.written == "written" or (usage.verb == "write" and usage.link in ("in", "with"))
    does_its_job = bool(guessed or usage.verb in NEUTRAL or written_in or (use and usage.verb in use.category.cues))
    stored = _is_stored(usage, thing, use)
    if (scope := _scope(usage, use if does_its_job else None, stored, setting)) is None:
        return None
    if thing.version and (does_its_job or usage.verb in ("require", "need", "target")):
        return version_claim(thing, scope, setting, "version" if does_its_job else "min version")
    if usage.verb in ("own", "maintain") and not usage.passive:
        return _ownership(usage, thing, scope, setting)
    if stored:
        base = "stored in" if use else "located in"
        exclusive = setting.changed or scope.subject.lower() not in _VAGUE_SUBJECTS or bool(scope.restated)
    elif use and does_its_job:
        base = use.predicate
        exclusive = use.category.one != NEVER and (setting.changed or _is_sole(usage, use, scope, bool(guessed)))
    else:
        base = _verb_predicate(usage)
        exclusive = (base == "hosted on" and use is None) or _takes_one(usage, thing, scope, setting)
    name = f"{thing.name} {thing.version}".strip()
    denied = None if does_its_job or base == "depends on" else base
    return Claim(
        _rule(base, use, setting) if does_its_job else "relation",
        FactKind.FACT,
        scope.subject,
        scope.predicate(base),
        name,
        thing.kind,
        negated=setting.negated,
        exclusive=exclusive and not setting.added and not setting.negated,
        withdraws=_withdrawals(usage, thing, scope, denied) if setting.negated else (),
    )


def _is_stored(usage: Usage, thing: Thing, use: Use | None) -> bool:
    if use and bare(usage.direct_object or usage.subject).lower() in use.category.cues | {"everything"}:
        return False  # "Stores its data in" names no particular thing.
    storing = usage.verb in STORING or f"{usage.verb} {usage.link}" in ("go to", "go into", "go in", "be in")
    return storing and (use.category.store if use else thing.kind in _SOURCE_KINDS)


def _scope(usage: Usage, use: Use | None, stored: bool, setting: Setting) -> Scope | None:
    subject, about = usage.subject, usage.about
    if usage.direct_object and (stored or is_project(subject)):
        subject, about = usage.direct_object, f"in {subject} {about}"
    elif usage.direct_object:
        about = f"for {usage.direct_object} {about}"
    return setting.phrases.scope(subject, about.strip(), use)


def _is_sole(usage: Usage, use: Use, scope: Scope, guessed: bool) -> bool:
    if guessed:  # Only if it is called by its role. "We cache with memoization" does not say that Redis has gone.
        return usage.verb == "be" or re.search(r"\bas ", usage.about) is not None
    purpose = scope.restated or usage.verb != "use" or re.search(r"\b(?:for|as) ", usage.about)
    return use.category.one == ALWAYS or bool(purpose)


def _withdrawals(usage: Usage, thing: Thing, scope: Scope, predicate: str | None) -> tuple[Withdrawal, ...]:
    name = f"{thing.name} {thing.version}".strip()
    found = scope.withdrawals(name, predicate)
    if thing.kind:
        return found
    found += scope.withdrawals(singular(name), predicate)
    if predicate and is_project(usage.subject):  # As a practice has it: "we pin dependencies".
        found += scope.withdrawals(singular(name), f"{usage.verb} {usage.link}".strip())
    return tuple(dict.fromkeys(found))


def _is_means(usage: Usage) -> bool:
    return usage.link in INSTRUMENT or (usage.verb, usage.link) == ("track", "in")


def _job_in(usage: Usage) -> list[str]:
    """The words that say what the object is for, the job itself last."""
    if usage.verb in ("use", "be"):
        purposes = [phrase for link, phrase in prepositional(usage.about) if link in ("for", "as")]
        return without_backend(bare(purposes[0])).split() if purposes else []
    if not _is_means(usage):
        return []
    topic = bare(usage.direct_object or usage.subject).split()
    return topic if usage.verb in LIGHT | {"send"} else [*topic, usage.verb]


def _takes_one(usage: Usage, thing: Thing, scope: Scope, setting: Setting) -> bool:
    """ "It runs on X now" replaces something. "It sends webhooks now" adds something."""
    if _is_means(usage) and usage.verb in DONE_BY_ONE and not setting.changed:
        return scope.subject.lower() not in _VAGUE_SUBJECTS and setting.phrases.is_unlisted_tool(thing)
    if usage.link:
        return setting.changed and usage.verb not in (ADDITIVE | {"use"}) - {"maintain"}
    return setting.changed and usage.verb in ("return", "target", "speak", "run")


def _rule(predicate: str, use: Use | None, setting: Setting) -> str:
    several = setting.added or setting.negated or predicate == "uses" or (use is not None and use.category.one == NEVER)
    return "usage" if several else FILLS_ROLE


def _is_telling(usage: Usage, thing: Thing, setting: Setting) -> bool:
    """ "The loop uses a counter" has the shape, and is not worth an entity."""
    if usage.verb in ("go", "do", "make", "check", "keep") and not usage.link:
        return False
    if usage.verb not in VERBS and not thing.technology:
        by_tool = usage.link in INSTRUMENT and (usage.link != "by" or setting.phrases.is_unlisted_tool(thing))
        if not by_tool:
            return False
    if usage.verb == "come" and usage.link != "from":
        return False
    if usage.passive and usage.verb in EPISODES:
        return False
    if thing.is_tool or (thing.kind in _SOURCE_KINDS and usage.verb in STORING | {"define", "pin", "go"}):
        return not (is_project(usage.subject) and usage.verb in ("need", "test", "read", "call") and not thing.version)
    if setting.negated and not setting.changed and not is_project(usage.subject):
        return False
    if not setting.deliberate:
        return False
    if usage.subject.lower() in ("i", "you") and usage.verb != "use":
        return False
    if usage.verb == "review":  # Also a noun, and an order.
        return usage.subject.istitle() and not is_common(usage.subject)
    if usage.verb in ("own", "maintain", "depend", "support"):
        return True
    if thing.named:
        return not thing.name[0].isdigit()
    return usage.verb == "use" and thing.generic


def _verb_predicate(usage: Usage) -> str:
    """The same for "we build images with", "images are built by" and "images get built using"."""
    if usage.link in INSTRUMENT and usage.verb in LIGHT:
        return "handled by"
    if usage.verb == "be":
        return "runs on" if usage.link else "uses"
    if usage.passive or (usage.direct_object and is_project(usage.subject)):
        if usage.verb in ("host", "deploy") and usage.link not in INSTRUMENT:
            return "hosted on"
        link = "with" if usage.link in INSTRUMENT and usage.verb not in _BY_PEOPLE else usage.link
        return f"{usage.written or participle_of(usage.verb)} {link}"
    phrase = f"{usage.verb} {usage.link}".strip()
    return _PREDICATES.get(phrase) or f"{third_person(usage.verb)} {usage.link}".strip()


def _ownership(usage: Usage, owned: Thing, scope: Scope, setting: Setting) -> Claim:
    """Turned round, so that a change of owner stays within one slot."""
    return Claim(
        "relation" if setting.added else FILLS_ROLE,
        FactKind.FACT,
        owned.name,
        scope.predicate(f"{participle_of(usage.verb)} by"),
        bare(usage.subject) if scope.subject != PROJECT_SUBJECT else PROJECT_SUBJECT,
        negated=setting.negated,
        exclusive=setting.changed and not setting.added and not setting.negated,
    )


def version_claim(thing: Thing, scope: Scope, setting: Setting, base: str = "version") -> Claim:
    where = {part.lower() for part in (scope.subject, *scope.qualifiers)} - {PROJECT_SUBJECT}
    return Claim(
        "version",
        FactKind.FACT,
        thing.name,
        Scope(qualifiers=tuple(sorted(where))).predicate(base),
        value=thing.version,
        negated=setting.negated,
        exclusive=not setting.added and not setting.negated,
    )
