"""Secrets known by their place in an address, a header, a file or a statement. Hooks import this."""

from __future__ import annotations

import re

from ..mask import is_placeholder
from .shapes import DIGEST, ODD, PLAIN, RANDOM, REFERENCE, STRANGE, is_address, is_no_value, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

_LITERAL = r"""[bN]?(?P<quote>["'])(?P<secret>[^"'\n]{1,500}+)(?P=quote)"""
_USERS = ("admin", "root", "postgres", "user", "guest", "deploy", "elastic", "neo4j")
# Lower-case substrings of which one must be there, a pattern with a group `secret`, and the least shape of that.
_FORMS = (
    # Addresses.
    (("://",), r"""://[^\s/:"'<>]{0,200}+:(?P<secret>[^\s/"'`<>]{1,500})@(?=[\w\[$<{/])""", REFERENCE),
    (("://",), r"""://[\w.-]{1,60}+:(?!\d+/)(?P<secret>[^\s@"'`<>]{1,100}+)@[\w.-]""", REFERENCE),
    (("://",), r"://(?P<secret>[\w=+-]{28,200}+):?@", DIGEST),
    (("@tcp(", "@unix(", "@/"), r"""\w:(?P<secret>[^\s:"'`]{1,200})@(?:tcp\(|unix\(|/\w)""", REFERENCE),
    (
        ("@",),
        r"""(?<![^\s"'=`])[\w.-]{1,60}+:(?!//)(?P<secret>[^\s:/"'`]{4,100})@(?!sha\d)[a-z\d][\w-]*+[.:/\s]""",
        ODD,
    ),
    (("@",), r"""@[a-z\d.-]{3,80}+(?: / |:| \| )(?P<secret>[^\s"'`/:]{6,100}+)(?!\S)""", STRANGE),
    (("hooks.slack.com/",), r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,})", REFERENCE),
    (("hook",), r"(?i)hook[\w.]{0,20}+/(?:[\w@.-]{1,80}+/){0,5}(?P<secret>[\w-]{20,200}+)", RANDOM),
    (("webhook",), r"(?i)/(?:incomingwebhook|api/webhooks)/(?P<secret>[\w/-]{30,300}+)", REFERENCE),
    (("infura", "alchemy", "quiknode"), r"\.(?:io|com|pro)/(?:v\d/)?(?P<secret>[\w-]{28,80}+)", DIGEST),
    (
        ("sig=", "signature=", "code="),
        r"(?i)[?&](?:sig|code|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{16,})",
        REFERENCE,
    ),
    (("key=", "appid="), r"(?i)[?&](?:key|appid)=(?P<secret>[\w%+/=-]{12,})", DIGEST),
    # Headers.
    (
        ("authorization",),
        r"(?i)authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,2}"
        r"(?:bearer|basic|token|api-?key|key|bot|ssws|oauth|splunk) +"
        r"(?P<secret>[\w.~+/=:|-]{4,}+)(?!\()",
        REFERENCE,
    ),
    (
        ("x-", "proxy-", "authorization"),
        r"(?i)(?<![\w-])(?:(?:x|proxy)-(?:\w{1,20}-){0,3}(?:auth\w{0,10}|secret|token|(?<!idempotency-)key|signature)"
        r"""(?:-(?:key|token|256))?|authorization)[\\"'\]]{0,3} ?[:=, ] ?[\\"']{0,2}(?P<secret>[\w+/=-]{16,500}+)""",
        DIGEST,
    ),
    # A line of its own, under a heading that names a secret.
    (
        ("auth", "secret", "token", "key", "credential", "pass"),
        r"(?im)^(?:(?:#{1,6}|//|;) |\*\*|\[|(?=[^\n]{1,60}(?::$|\n[=-]{3})))(?:[\w'-]{1,20} ){0,4}"
        r"(?:auth|secret|token|(?<!public )(?<!cache )key|credential|password)s?(?: (?:for |\()[^\n]{1,40})?"
        r"[\]*:]{0,3}\s{1,9}(?:(?:```\w{0,9}|[=-]{3,80})\s{1,9})?(?:[-*>] )?`?(?P<secret>[\w+/=-]{16,500}+)`?$",
        DIGEST,
    ),
    (("bearer ", "basic "), r"(?i)\b(?:bearer|basic) +(?P<secret>[\w.~+/=|-]{12,}+)", DIGEST),
    (
        ("cookie",),
        r"""(?i)(?:\bcookie["']?: ["']?|--cookie ["']?)(?P<secret>[\w.-]{1,80}=[^\s"'`\\;]{8}[^\r\n"'`\\]*)""",
        REFERENCE,
    ),
    (("sid=", "session="), r"(?i)(?:\b|_)(?:sid|session)=(?P<secret>[\w%.+/:-]{16,})", DIGEST),
    # Files: `.pgpass`, hashes of passwords, PuTTY's keys, and network equipment.
    (
        (":",),
        r"""(?m)(?:^|(?<=[\s"'`]))[\w.*-]{1,200}+:(?:\d{4,5}|\*):[\w*-]{1,63}+:[\w.@*-]{1,63}+:(?P<secret>[^\s"'`]{3,200}+)""",
        PLAIN,
    ),
    (("$",), r"(?P<secret>\$(?:2[aby]|apr1|[156y]|argon2i?d?)\$[\w$./+=,]{20,300}+)", REFERENCE),
    (
        ("{plain", "sha}", "{crypt}", "{noop}"),
        r"\{(?:PLAIN|S?SHA|CRYPT|noop)\}(?P<secret>[^\s:\"']{4,300}+)",
        REFERENCE,
    ),
    (("@",), r"""(?<![^\s"'=`])\w{1,40}+/(?P<secret>[^\s/"'`]{6,100})@[a-z][\w.-]*+[:/]""", STRANGE),
    (("private-lines:",), r"Private-Lines: \d+\s+(?P<secret>(?:[\w+/=]{4,80}+\r?\n?){1,80})(?<![\r\n])", REFERENCE),
    (("secret ", "password "), r"\b(?:secret|password) [05789] (?P<secret>\S{6,200}+)", DIGEST),
    (("community ",), r"(?:snmp-server |\br[ow])community (?P<secret>\S{3,200}+)", PLAIN),
    ((" psk ",), rf": PSK {_LITERAL}", REFERENCE),
    # SQL.
    (("identified ",), rf"(?i)\bidentified (?:with \w+ )?(?:by|as) (?:password )?{_LITERAL}", REFERENCE),
    (
        ("identified by",),
        r"\b(?:IDENTIFIED BY|identified by(?= \S+;)) (?!RANDOM|PASSWORD)(?P<secret>[^\s;'\"]{3,200}+)",
        PLAIN,
    ),
    (("password for",), rf"(?i)\bset password for \S{{1,100}} ?= ?(?:password\()?{_LITERAL}", REFERENCE),
    (("password from",), rf"(?i)\bpassword from \S{{1,100}} to {_LITERAL}", REFERENCE),
    (("password $$",), r"(?i)password \$\$(?P<secret>[^\n]{1,200}?)\$\$", REFERENCE),
    ((" key ",), r"(?:isakmp|-server(?: host \S{1,60})?) key (?:[0-7] )?(?P<secret>\S{4,200}+)", DIGEST),
    # A password that says what it is, and Vault's "secret id", which is one.
    (
        ("passw", "secret"),
        r"(?i)(?<![\w./$-])(?P<secret>[a-z]{0,20}(?:password|passwd|secret)[a-z]{0,20}+\d{3,8}+!?)(?![\w(/=-]|\.\w| =)",
        REFERENCE,
    ),
    (("secret",), r"(?i)secret[ _-]id\W{1,6}(?P<secret>[\da-f-]{36})", DIGEST),
    (("pragma ",), rf"(?i)\bpragma (?:re)?key ?= ?{_LITERAL}", REFERENCE),
    # A user and a password together.
    (
        _USERS,
        rf"""(?<![\w/])(?:{"|".join(_USERS)})(?:["'`]? / ["'`]?|[:/])"""
        r"""(?P<secret>[^\s"'`:/,;()=]{6,100}+)(?!=\w)(?<!\.)(?![(:/])""",
        ODD,
    ),
    (_USERS, rf"""\b(?:{"|".join(_USERS)})["'](?::|,| =>)? ["'](?P<secret>[^\s"']{{6,100}}+)["']""", STRANGE),
    (
        ("user", "login", "account", "cred", "auth", "passw"),
        r"""(?m)(?:^[ \t]{0,40}+|[(\[{])["'][a-z][\w.@-]{1,60}+["'](?:[,:]| =>)? {0,9}"""
        r"""["'](?P<secret>[^\s"':]{6,100}+)["'](?=,?[ \r]*$|[)\]}]| "")""",
        STRANGE,
    ),
    (('" "md5', '" "scram'), r'''" "(?P<secret>md5[\da-f]{32}|SCRAM-SHA-256\$[^\s"]{20,300}+)"''', REFERENCE),
    (
        ("userlist", "auth_file"),
        r"""(?m)^"[\w.@-]{1,60}+" +"(?P<secret>[^"\n]{3,200}+)\"""",
        PLAIN,
    ),
    # The answer to something that asks for a password.
    (
        ("ask", "prompt", "want", "need"),
        r"(?i)\b(?:ask|prompt|want|need)(?:s|ed|ing)? (?:\w{1,9} ){0,3}"
        r"(?:sudo|root|log ?in|sign in|auth\w*|cred\w+|pass(?:word|phrase|code)|unlock)\b[^\n.]{0,40}?[?,.:;—-]? "
        r"""(?:just )?(?:use|type|enter|try|give it|put in|it's|it is|mine is) ["'`]?"""
        r"""(?P<secret>[^\s"'`]{5,100}?)(?=["'`]?(?:[.,;!)]?(?:\s*$|\n)|[.,;] | (?:and|for|there|when|if|to)\b))""",
        ODD,
    ),
    (("auth ",), r"(?m)^\s{0,40}(?:stats|proxy|basic) auth \w{1,60}:(?P<secret>\S{3,200}+)", PLAIN),
    (("user ",), r"(?i)\b(?:set)?user \S{1,60}+ (?:on )?>(?P<secret>[^\s<>]{3,200}+)(?!\S)", PLAIN),
    (("%3d",), r"(?i)(?:password|secret|token|key)%3D(?P<secret>(?:(?!%26)[^\s&]){4,500}+)", PLAIN),
    (
        ("btoa(", "b64encode(", "buffer.from("),
        r"""(?:btoa|b64encode|Buffer\.from)\(b?["'][\w.@-]{1,60}+:(?P<secret>[^\s"']{4,200}+)["']""",
        PLAIN,
    ),
)


def in_known_places(text: str, lower: str) -> Spans:
    for signs, pattern, least in _FORMS:
        if any(sign in lower for sign in signs) and (signs != (":",) or text.count(":") > 3):
            for found in re.finditer(pattern, text):
                value = found["secret"]
                if not is_placeholder(value) and (least == REFERENCE or _is_value(value, least)):
                    yield found.span("secret")


def _is_value(value: str, least: int) -> bool:
    if least > PLAIN:
        return shape_of(value) >= least
    return not (is_address(value) or is_no_value(value) or (value.replace(":", "").isdigit() and ":" in value))
