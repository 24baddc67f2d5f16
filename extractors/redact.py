"""Masking secrets before anything is stored. Hooks import this module, so a pattern is compiled only when a
substring test says that it may match. Every pattern takes linear time, and redacting twice changes nothing more.
"""

from __future__ import annotations

import re

from .mask import MASK, is_placeholder

# Credentials that announce themselves: substrings of which one must be there, and the whole credential.
# None may start inside a run of its own characters, which is also what keeps the search linear.
_TOKENS = (
    (("sk-",), r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{12,}|[\w-]{0,12}[^\W_]{16}[\w-]*)"),
    (("k_live_", "k_test_"), r"[sr]k_(?:live|test)_\w{10,}"),
    (("whsec_",), r"whsec_[\w+/=]{20,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}\w*"),
    (("github_pat_",), r"github_pat_\w{22,}"),
    (("glpat-", "gldt-", "glrt-", "glptt-"), r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.[\w-]+)*"),
    (("AKIA", "ASIA", "ABIA", "ACCA"), r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b"),
    (("AIza",), r"AIza[\w-]{30,}"),
    (("ya29.",), r"ya29\.[\w.-]{20,}"),
    (("GOCSPX-",), r"GOCSPX-[\w-]{20,}"),
    (("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-\d[\w-]{8,}"),
    (("npm_",), r"npm_[A-Za-z0-9]{30,}"),
    (("pypi-Ag",), r"pypi-Ag[\w-]{30,}"),
    (("hf_",), r"hf_[A-Za-z0-9]{30,}"),
    (("gsk_", "xai-", "pplx-", "r8_", "tvly-"), r"(?:gsk_|xai-|pplx-|r8_|tvly-(?:dev-|prod-)?)[A-Za-z0-9]{30,}"),
    (("nvapi-", "dckr_pat_", "sb_secret_"), r"(?:nvapi-|dckr_pat_|sb_secret_)[\w-]{24,}"),
    (("_v1_", "shpat_", "shpss_", "sbp_", "dapi"), r"(?:do[opr]_v1_|shpat_|shpss_|sbp_|dapi)[0-9a-f]{32,}"),
    (("lin_api_", "ntn_", "glsa_", "pul-"), r"(?:lin_api_|ntn_|glsa_|pul-)[A-Za-z0-9]{32,}\w*"),
    (("sntry", "ATATT3", "hvs.", "dp.pt."), r"(?:sntry[su]_|ATATT3|hvs\.|dp\.pt\.)[\w+/=-]{24,}"),
    (("SG.",), r"SG\.[\w-]{16,}+\.[\w-]{16,}"),
    (("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[0-9A-Z]{50,}"),
    (("eyJ",), r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+(?:\.[\w-]++){0,2}"),
)
# `\n` written out, as in JSON, ends the word before it.
_TOKEN_START = r"(?a)(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

_WORD = r"""(?:"[^"\n]{1,500}+"|'[^'\n]{1,500}+'|[^\s"'`\\;|&-][^\s"'`\\;|&]*+)"""
# Secrets known by what stands before them, which is kept: lower-case substrings, and a pattern with a group `secret`.
_IN_CONTEXT = (
    (("://",), r"""://[^\s/:@"'<>]{0,200}+:(?P<secret>[^\s/"'`<>]{1,500})@(?=[\w\[$<{])"""),
    (("://",), r"://(?P<secret>[A-Za-z0-9_-]{32,200}+)@"),
    (("hooks.slack.com/",), r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,})"),
    (("/api/webhooks/",), r"/api/webhooks/\d{10,30}/(?P<secret>[\w-]{30,})"),
    (("sig=", "signature="), r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{16,})"),
    (
        ("authorization",),
        r"(?i)authorization[\\\"'\]]{0,3} ?[:=,] ?[\\\"']{0,2}(?:bearer|basic|token|apikey|bot) +"
        r"(?P<secret>[\w.~+/=:-]{4,}+)(?!\()",
    ),
    (("authorization",), r"(?i)authorization[\\\"']{0,2}: ?[\\\"']{0,2}(?P<secret>(?=[a-z]{0,99}\d)[\w.~+/=-]{16,})"),
    (("bearer ",), r"(?i)\bbearer +(?P<secret>(?=[a-z._-]{0,99}\d)[\w.~+/=-]{12,})"),
    (("cookie: ",), r"(?i)\bcookie: (?P<secret>[\w.-]{1,80}=[^\s\"'`\\;]{8}[^\r\n\"'`\\]*)"),
    (("curl ",), r"(?<!\S)(?:-u|--user)[ =][\"']?[^\s:\"']{1,100}:(?P<secret>[^\s\"'`\\]++)"),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[\w-]{{0,10}} [^\n|;&]{{0,200}}?(?<= )-p(?P<secret>{_WORD})"),
    (("sshpass", " login "), rf"\b(?:sshpass|(?:docker|podman) login)\b[^\n|;&]{{0,120}}? -p +(?P<secret>{_WORD})"),
    (
        ("identified by", "password '"),
        r"(?i)\b(?:identified by|(?:with|login|encrypted) password) '(?P<secret>[^'\n]+)'",
    ),
    (
        ("password is ", "passphrase is ", "key is ", "token is ", "secret is "),
        r"(?i)\b(?:pass(?:word|phrase)|(?:api|access|secret) (?:key|token)|secret) is [\"'`]?"
        r"(?P<secret>(?=[^\s\d]{0,60}\d)(?=[^\sa-z]{0,60}[a-z])[^\s\"'`]{5,}[^\s\"'`.,;)])",
    ),
)
_SECRET_WORDS = ("pass", "pwd", "secret", "token", "key", "credential", "auth")


def redact(text: str) -> str:
    """The text with secrets masked, `<private>` spans dropped, and lone surrogates replaced."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    # A mask can complete the shape of another secret, so go on until nothing changes.
    for _ in range(4):
        before, text = text, _redact_once(text)
        if text == before:
            break
    return text


def _redact_once(text: str) -> str:
    lower = text.lower()
    if "<private" in lower:
        text = _without_private_spans(text)
        lower = text.lower()
    if "-----BEGIN " in text:
        text = _without_pem_blocks(text)
    for signs, pattern in _TOKENS:
        if any(sign in text for sign in signs):
            text = re.sub(_TOKEN_START + pattern, MASK, text)
    for signs, pattern in _IN_CONTEXT:
        if any(sign in lower for sign in signs):
            text = re.sub(pattern, _mask_secret, text)
    if any(word in lower for word in _SECRET_WORDS):
        from .assignments import mask_assignments

        text = mask_assignments(text)
    return text


def _mask_secret(match: re.Match[str]) -> str:
    if is_placeholder(match["secret"]):
        return match[0]
    start, end = (position - match.start() for position in match.span("secret"))
    return match[0][:start] + MASK + match[0][end:]


def _without_private_spans(text: str) -> str:
    """Spans nest, and one that is never closed runs to the end. A tag in backquotes is only being talked about."""
    kept, depth, position = [], 0, 0
    for tag in re.finditer(r"(?i)<(/?)private\s{0,8}>", text):
        if not depth and (tag[1] or text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`"):
            continue
        if not depth:
            kept.append(text[position : tag.start()])
        depth += -1 if tag[1] else 1
        position = tag.end()
    return "".join(kept) + ("" if depth else text[position:])


def _without_pem_blocks(text: str) -> str:
    """A block whose end is missing, as in cut output, loses the lines that look like its body."""
    whole = r"(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{1,40}-----"
    cut = r"(?:(?:\s|\\+[nr]){1,80}+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))++(?:\s[\w+/]*+=++)?"
    # A quote right after the heading, with no body to follow, is code that names the heading.
    return re.sub(rf"-----BEGIN [A-Z0-9 ]{{1,40}}-----(?![\"'`]\s*+[A-Za-z_]{{1,20}}\s)(?:{whole}|{cut})", MASK, text)
