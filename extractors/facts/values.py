"""Settings and their values: "the gateway timeout is 45s", "set DB_POOL_SIZE=50 in prod"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...schema.drafts import PROJECT_SUBJECT
from ...schema.kinds import FactKind
from ..mask import MASK
from .claims import Claim, Setting
from .frames import around_verb
from .phrases import VERSION, Scope, bare, head_and_tail, is_noun_phrase, is_project, unquoted
from .usage import version_claim
from .wording import base_form, masked, parts, pattern, says, singular, third_person, without, word_set

_NUMBER = r"(?:[$€£~]?\d+(?:[.,:_]\d+)*|one|two|three|four|five|six|seven|eight|nine|ten|twelve)"
_UNIT = r"""(?:%|percent|[kmgt]i?b|[kmg]|ms|s|secs?|seconds?|milliseconds?|mins?|minutes?|h|hrs?|hours?|d|days?|w
    |weeks?|months?|years?|bytes?|px|rpm|rps|qps|x|times|am|pm|chars|characters|columns|spaces)"""
_RATE = r"(?: ?/ ?\w+| (?:per|an?) (?:second|sec|minute|min|hour|day|week|month))"
_SCHEDULE = r"""hourly|daily|nightly|weekly|biweekly|monthly|quarterly|midnight|noon|the \d\d?(?:st|nd|rd|th)
    |(?:mon|tues|wednes|thurs|fri|satur|sun)days?"""
# Before a word it is an ordinal, as in "a second signature".
_SECOND = r"second(?! \w)"
_QUANTITY = (
    rf"(?:{_NUMBER} ?(?:{_UNIT}|(?:req|requests|calls)(?={_RATE}))?{_RATE}?(?: (?:UTC|GMT|[CEP][DES]?T))?|{_SCHEDULE}"
    rf"|(?:half |(?<=every ))(?:an? )?(?:{_SECOND}|minute|hour|day|night|week|month|year)"
    rf"|an? (?:{_SECOND}|minute|hour|day|week|month|year))"
)
_LEADING_QUANTITY = pattern(rf"(?:about |around |only )?(?P<value>{_QUANTITY})(?P<rest>,? .+)?")
_DURATION = pattern(rf"{_NUMBER} ?(?:ms|s|h|d|(?:sec|second|min|minute|hr|hour|day|week|month|year)s?)(?: long)?")
_BYTES = pattern(rf"{_NUMBER} ?[kmgt]i?b")
_COUNT = pattern(rf"(?P<number>{_NUMBER}) (?!{_UNIT}$)(?P<noun>[a-z]+s)")
_CHANGE = r"""(?:set|chang(?:e|ed)|bump(?:ed)?|rais(?:e|ed)|lower(?:ed)?|increas(?:e|ed)|decreas(?:e|ed)
    |reduc(?:e|ed)|cut|dropped|upped|extend(?:ed)?|shorten(?:ed)?|renam(?:e|ed)|mov(?:e|ed)|updat(?:e|ed)
    |switch(?:ed)?|scal(?:e|ed)|capped|limited|pinned|went|doubled|reverted|put|halved|tripled
    |boosted|trimmed|tightened|relaxed|loosened|adjusted|tuned|brought|shr[au]nk|grew|rescheduled)"""
_TO = r"(?:(?:up|down|back) )?(?:from (?P<old>.+?) )?(?:(?:up|down|back) )?(?:to|at)"
_CHANGED = [
    rf"(?:(?:we|i) )?(?:have )?(?P<verb>{_CHANGE})(?: up| down)? (?P<name>.+?)(?: {_TO} | ?= ?)(?P<value>.+)",
    rf"""(?P<name>.+?) (?:(?:is|are|was|were|got|ha(?:s|ve)(?: been)?) )?(?P<verb>{_CHANGE}
    |defaults?) {_TO} (?P<value>.+)""",
]
_STATED = pattern(
    r"""(?P<name>.+?)(?: (?:is|are|equals|stays|remains)(?: (?:back|down|up) (?:to|at)| at| called
    | named| on(?= v?\d+\.\d))? | ?= ?)(?P<value>.+)"""
)
_LICENSED = ("licensed under", "released under", "published under", "distributed under")
_ATTRIBUTE_OF_VERB = dict.fromkeys(_LICENSED, "licence") | {"called": "name", "named": "name"}
_SAID_BY_VERB = pattern(
    rf"(?P<name>.+?) (?:is|are) (?P<verb>{'|'.join(_ATTRIBUTE_OF_VERB)}) (?:the )?(?P<value>.+?)(?: licen[cs]e)?"
)
_PROJECT_NAMED = pattern(r"(?:the|our|this) (?:repo|repository|project) is (?P<value>_+|[\w.-]+/[\w./-]+)")
_PORT = pattern(
    r"""(?:(?:we )?(?:moved?|changed?|switch(?:ed)?|run) )?(?P<name>.+?) (?:(?:(?:is|are|was|has) )?(?:runs?
    |running|listens?|listening|serves?|served|exposed|moved|lives?|binds?|starts?
    |available) |is |are )?(?:from (?:port )?\d+ )?(?:on|at|to|uses?) (?:port |localhost:
    |:|(?<=listens on ))(?P<value>\d{2,5})(?P<tail> .+)?"""
)
_UP = pattern(r"\b(?:running|listening|available)\b")
_ATTRIBUTES = word_set(
    """timeout port version limit size branch region name codename url endpoint host hostname domain
    address owner lead maintainer contact level length width count threshold interval retention quota budget
    deadline schedule prefix suffix format encoding timezone locale language licence license bucket namespace
    directory folder path image algorithm strategy policy target duration delay capacity concurrency
    replicas retries channel id model currency window period cap entrypoint sla slo factor ratio weight depth age
    price email reviewer day scheme convention theme editor shell manager captain dri memory ram"""
)
_MODIFIERS = word_set(
    """default max min rate pool batch page retry log line base idle read write connect release primary main soft
    hard tech"""
)
_SIZED = ("pool", "heap", "batch")
# After the name of an attribute: "the line length limit" is the line length.
_SAYS_NO_MORE = word_set("time period limit setting value duration length")
_SYNONYMS = {
    "maximum": "max",
    "minimum": "min",
    "expiry": "duration",
    "expiration": "duration",
    "lifetime": "duration",
    "ttl": "duration",
    "frequency": "interval",
    "cadence": "interval",
    "license": "licence",
    "time-out": "timeout",
    "dir": "directory",
    "ram": "memory",
}
_MEASURING = {
    "expire": "duration",
    "last": "duration",
    "time": "timeout",
    "keep": "retention",
    "retain": "retention",
    "retry": "retries",
}
_ALSO_NOUNS = word_set("release deploy poll sync refresh")
_MEASURING_VERBS = _ALSO_NOUNS.union(_MEASURING) | word_set(
    """run use have allow need require happen ship rotate start cache cost get go accept hold wait purge delete send
    fire generate"""
)
# A job that "starts at 1am" and is then "moved to 3am" has one time.
_HAPPENS = {"value", *(f"{verb} {link}" for verb in ("runs", "starts", "happens", "goes") for link in ("at", "on"))}
_MOMENT = pattern(r"\d\d?(?::\d\d ?(?:am|pm)?| ?(?:am|pm))(?: [A-Z]{3})?|midnight|noon|[a-z]{3,6}days?")
_PERIODS = {"hourly": "hour", "daily": "day", "nightly": "night", "weekly": "week", "monthly": "month"}
_MEASURED = pattern(
    rf"""(?P<what>.+? )??(?:out )?(?P<link>(?:after|for|in|at|every|on|up to
    |within) )?(?P<value>{_QUANTITY})(?P<rest> .+)?"""
)
_PASSIVE = pattern(r"(?P<name>.+?) (?:is|are|gets?) (?P<verb>\w+ed|kept|sent|run|valid) (?P<rest>.+)")
# "The path is wrong" judges the setting, and gives no value.
_JUDGEMENT = pattern(
    r"""^(?:too|very|so|not|no|a|an|way|quite|pretty|much|more|less|fine|good|bad|ok|okay|wrong|right|correct
    |incorrect|solid|clean|ready|done|broken|empty|off|up|in|on|out|gone|same|different|new|old|stale|clear
    |unclear|high|low|long|short|small|large|big|null|nil|valid|invalid|optional|important|safe|green|red|weird
    |odd|slow|fast|ahead|behind|there|here|set|unset|dirty|great|built|written|made|kept|run|sent
    |\w+(?:ed|ing|ly|able|ible|ous|ful|less|ive|ant|ent))\b(?![-./])"""
)
# In "raised it to 4 GB after the crashes" that is when it was raised, and not when it applies.
_OCCASION = pattern(r" after (?:the|that|last|yesterday's) .+")
_RENAMED_PROJECT = word_set("repo repository project")
_CODE_KINDS = ("environment variable", "symbol", "flag")


def is_event(words: str) -> bool:
    return any(parts(pattern(shape), words) for shape in _CHANGED)


def names_a_setting(phrase: str) -> bool:
    return bool(_split_attribute(head_and_tail(phrase)[0])[1])


def read(words: str, setting: Setting) -> list[Claim]:
    return [claim] if (claim := next(filter(None, _readings(words, setting)), None)) else []


def _readings(words: str, setting: Setting) -> Iterator[Claim | None]:
    # An agent's "the server is running on port 5173" is about a process that it has just started.
    if (found := parts(_PORT, words)) and not (setting.by_agent and says(_UP, words)):
        yield _claim(setting.phrases.scope(found["name"], found["tail"].strip()), "port", found["value"], setting)
    for shape in _CHANGED:
        if (found := parts(pattern(shape), words)) and (claim := _setting(found, setting, changed=True)):
            stated = found["verb"].lower() in ("default", "defaults", "capped", "limited", "pinned")
            yield claim if stated else replace(claim, rule="changed value", kind=FactKind.DECISION)
    if found := parts(_SAID_BY_VERB, words):
        attribute = _ATTRIBUTE_OF_VERB[found["verb"].lower()]
        names_attribute = attribute == "name" and _split_attribute(found["name"])[1]  # "The main branch is called"
        if setting.deliberate and not names_attribute and _is_literal(found["value"], setting):
            yield _claim(setting.phrases.scope(found["name"]), attribute, bare(found["value"]), setting)
    if (found := parts(_PROJECT_NAMED, words)) and setting.changed and setting.deliberate:
        yield _claim(Scope(), "name", found["value"], setting)
    if found := parts(_STATED, words):
        yield _setting(found, setting, changed=False)
    if setting.deliberate:
        if found := parts(_PASSIVE, words):
            verb = "last" if found["verb"] == "valid" else base_form(found["verb"], _MEASURING_VERBS)
            yield _measure(found["name"], verb, found["rest"], setting, any_verb=found["rest"].startswith("every "))
        for name, verb, rest in around_verb(words, setting, _MEASURING_VERBS):
            yield _measure(name, verb, rest, setting)


def _setting(found: dict[str, str], setting: Setting, changed: bool) -> Claim | None:
    name, where = head_and_tail(found["name"])
    if counted := re.fullmatch(r"(?:the )?(max |maximum |min |minimum )?number of (.+)", found["name"], re.IGNORECASE):
        name, where = head_and_tail((counted[1] or "") + counted[2])
    if bare(name) in _RENAMED_PROJECT and found.get("verb", "").lower().startswith("renam"):
        value = head_and_tail(found["value"])[0]
        return _claim(Scope(), "name", value, setting) if setting.deliberate and _is_literal(value, setting) else None
    if is_project(name) or not is_noun_phrase(name) or name.lower().startswith(("its ", "from ")):
        return None
    thing = setting.phrases.thing(name)
    is_code = thing is not None and thing.kind in _CODE_KINDS
    owner, attribute = (name, "") if is_code else _split_attribute(name)
    value, tail, is_quantity = _value(without(_OCCASION, found["value"]) if changed else found["value"])
    if not value or (not is_quantity and not _is_literal(value, setting)):
        return None
    if attribute.endswith("manager") and (not value.istitle() or setting.phrases.lexicon.find(value)):
        return None  # A package manager is no person.
    if attribute == "language" and setting.phrases.lexicon.find(value):
        return None  # What it is written in.
    if not is_code and found.get("verb") is None and re.search(r"\w=", setting.sentence):
        return None  # A line of a log or a form.
    if not attribute and thing and thing.technology and re.fullmatch(VERSION, value) and setting.deliberate:
        scope = setting.phrases.scope("", f"{where} {tail}".strip())
        return version_claim(replace(thing, version=value.removeprefix("v")), scope, setting) if scope else None
    is_naming = not attribute and not is_code and found.get("verb", "").lower() == "renamed" and name != bare(name)
    if attribute or is_naming:
        worth_keeping = is_quantity or setting.deliberate
    elif is_code:
        worth_keeping = (is_quantity or changed or thing.kind != "symbol") and setting.deliberate  # type: ignore[union-attr]
    else:
        worth_keeping = is_quantity and setting.deliberate and (changed or setting.changed or not value.isdigit())
    if not worth_keeping or (setting.by_agent and not changed):
        return None
    if is_naming:
        attribute = "name"
    elif not attribute and not is_code and (amount := parts(_COUNT, value)):  # "Scaled the API to 6 replicas"
        return _amount(amount["number"], amount["noun"], f"in {name} {where} {tail}".strip(), setting)
    return _claim_on(owner, attribute, f"{where} {tail}".strip(), value, setting)


def _amount(value: str, noun: str, where: str, setting: Setting) -> Claim | None:
    """ "A 30 minute timeout" and "100 max connections" give a setting. "1 approval" and "2 approvals" give a count."""
    owner, attribute = _split_attribute(noun)
    if not attribute:
        return _claim(setting.phrases.scope(third_person(singular(noun)), where), "value", value, setting)
    return _claim(setting.phrases.scope(owner, where), attribute, value, setting)


def _claim_on(owner: str, attribute: str, where: str, value: str, setting: Setting) -> Claim | None:
    """One setting gets one subject and predicate, however it was put."""
    if attribute == "count" and owner:  # "The API worker count" is the number of workers in the API.
        place, _, noun = owner.rpartition(" ")
        return _amount(value, noun, f"in {place} {where}".strip() if place else where, setting)
    if attribute in ("bucket", "region", "branch", "image", "base image") and setting.phrases.lexicon.find(owner):
        owner = ""  # "The S3 bucket" is the bucket.
    if not attribute and owner.lower().endswith(_SIZED) and value[0].isdigit():
        owner, attribute = _split_attribute(f"{owner} size")
    if attribute in ("", "length") and _DURATION.fullmatch(value) and owner.islower() and "_" not in owner:
        attribute = "duration"  # "The trial is 30 days" says how long it lasts.
    if attribute == "limit" and _BYTES.fullmatch(value):
        attribute = "max size"
    return _claim(setting.phrases.scope(owner, where), attribute or "value", value, setting)


def _split_attribute(name: str) -> tuple[str, str]:
    """ "The max upload size" and "the upload size limit" are the "max size" of "upload"."""
    words = [_SYNONYMS.get(word.lower(), word) for word in bare(name).split()]
    words = [word for word in words if word.lower() not in ("supported", "allowed")]
    if len(words) > 1 and words[-2].lower() == "retry" and words[-1].lower() in ("count", "limit"):
        words[-2:] = ["retries"]
    if [word.lower() for word in words[-2:]] == ["size", "limit"] and "max" not in words:
        words.insert(0, "max")
    if len(words) > 1 and words[-1].lower() in _SAYS_NO_MORE and words[-2].lower() in _ATTRIBUTES:
        words.pop()
    head = words.pop().lower() if words and words[-1].lower() in _ATTRIBUTES else ""
    modifiers = [word.lower() for word in words if word.lower() in (_MODIFIERS if head else ("max", "min", "default"))]
    kept_out = ("default", "max") if head == "retries" or "line" in modifiers else ("default",)
    if modifiers == ["log"] and head == "retention":
        modifiers = []
    owner = " ".join(word for word in words if word.lower() not in modifiers)
    # "The default page size" is the page size. The default branch is not just the branch.
    kept = [word for word in modifiers if word not in kept_out or head in ("branch", "")]
    return owner, " ".join([*kept, head]).strip()


def _value(phrase: str) -> tuple[str, str, bool]:
    if (found := parts(_LEADING_QUANTITY, phrase)) and not found["rest"].startswith(" of "):
        noun, tail = head_and_tail(f"_{found['rest']}")
        if len(noun.split()) <= 2 and not says(_COMPARED, noun):
            return f"{found['value']}{noun[1:]}", tail, True
    return *head_and_tail(phrase), False


_COMPARED = pattern(r"\b(?:\w+er|more|less|off|short|old|ahead|behind|late|away|done|of|too|left|and|or)$")


def _is_literal(value: str, setting: Setting) -> bool:
    if says(_JUDGEMENT, value) or not is_noun_phrase(value):
        return False
    return (
        " " not in masked(value)
        or re.fullmatch(r"\S+ v?\d[\d.]*", value) is not None
        or (value.istitle() and len(value.split()) <= 3)
        or bool(setting.phrases.lexicon.find(value))
    )


def _measure(name: str, verb: str, rest: str, setting: Setting, any_verb: bool = False) -> Claim | None:
    """ "Refresh tokens last 30 days", "we run 4 workers", "backups run at 2am"."""
    found = parts(_MEASURED, rest)
    if not found or not (any_verb or verb in _MEASURING_VERBS) or (verb == "go" and re.match(r"\d\.\d", rest)):
        return None  # The last is the language, with its version.
    what, link = found["what"].strip(), found["link"].strip().lower()
    noun, tail = head_and_tail(f"_{found['rest']}")
    noun = noun[1:].strip()
    tools = (each.is_tool for each in setting.phrases.things(what.removeprefix("on ")))
    if not is_noun_phrase(noun) or says(_COMPARED, noun) or any(tools):
        return None
    subject, about = (what, f"in {name} {tail}") if what and what != "out" else (name, tail)
    if noun and not link and verb not in _MEASURING:
        if is_project(name) and verb in ("have", "need", "get"):
            return None
        return _amount(found["value"], noun, f"in {name} {tail}".strip(), setting)
    if found["value"].isdigit() and not noun and verb not in _MEASURING:
        return None
    scope = setting.phrases.scope(subject, about.strip())
    periodic = link == "every" or re.fullmatch(r"\w+ly", found["value"]) is not None
    if scope and scope.subject == PROJECT_SUBJECT and (periodic or link in ("at", "on")) and verb in _ALSO_NOUNS:
        scope, verb = replace(scope, subject=third_person(verb)), "run"  # "We release on" is "releases are on".
    predicate = _MEASURING.get(verb) or f"{third_person(verb)} {'every' if periodic else link}".strip()
    if periodic and verb in ("run", "happen", "go", "fire"):
        predicate = "interval"
    value = _PERIODS.get(found["value"].lower(), found["value"])
    return _claim(scope, predicate, f"{value} {noun}".strip(), setting)


def _claim(scope: Scope | None, attribute: str, value: str, setting: Setting) -> Claim | None:
    if scope is None or MASK in value or (scope.subject == PROJECT_SUBJECT and attribute == "value"):
        return None
    if attribute.endswith(("duration", "timeout", "retention", "interval", "retries")):  # Each token has its own.
        scope = replace(scope, subject=singular(scope.subject))
    if attribute in _HAPPENS and scope.subject != PROJECT_SUBJECT and _MOMENT.fullmatch(value):
        attribute = "day" if "day" in value.lower() else "time"
    return Claim(
        "value",
        FactKind.FACT,
        scope.subject,
        scope.predicate(attribute),
        value=unquoted(value),
        negated=setting.negated,
        exclusive=not setting.added and not setting.negated,
    )
