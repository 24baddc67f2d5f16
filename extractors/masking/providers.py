"""Keys and tokens that announce themselves. Hooks import this: keep it light."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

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
    (("key-",), r"key-[0-9a-f]{32}\b"),
    (("-us",), r"[0-9a-f]{32}-us\d{1,2}\b"),
    ((":AA",), r"(?:bot)?\d{8,10}:AA[\w-]{30,}"),
    (("PMAK-", "NRAK-", "tskey-", "sq0"), r"(?:PMAK-|NRAK-|tskey-|sq0[a-z]{3}-)[\w-]{20,}"),
    (("8Q~", "7Q~"), r"[\w.~-]{3}[78]Q~[\w.~-]{30,}"),
    ((".atlasv1.",), r"\w{14}\.atlasv1\.[\w-]{30,}"),
    (("SG.",), r"SG\.[\w-]{16,}+\.[\w-]{16,}"),
    (("AGE-SECRET-KEY-",), r"AGE-SECRET-KEY-1[0-9A-Z]{50,}"),
    (("sk.eyJ",), r"sk\.eyJ[\w-]{20,}+\.[\w-]++"),
    (("dp.st.",), r"dp\.st\.[\w.-]{30,}"),
    ((".G", ".H", ".X", ".Y"), r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}"),
    (("eyJ",), r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+(?:\.[\w-]++){0,2}"),
)
# `\n` written out, as in JSON, ends the word before it.
_TOKEN_START = r"(?a)(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

# A block whose end is missing, as in cut output, loses the lines that look like its body.
_WHOLE = r"(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{1,40}-----"
_CUT = r"(?:(?:\s|\\+[nr]){1,80}+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))++(?:\s[\w+/]*+=++)?"
# A quote right after the heading, with no body to follow, is code that names the heading.
_PEM = rf"-----BEGIN [A-Z0-9 ]{{1,40}}-----(?![\"'`]\s*+[A-Za-z_]{{1,20}}\s)(?:{_WHOLE}|{_CUT})"


def announced(text: str) -> Spans:
    if "-----BEGIN " in text:
        yield from (found.span() for found in re.finditer(_PEM, text))
    for signs, pattern in _TOKENS:
        if any(sign in text for sign in signs):
            yield from (found.span() for found in re.finditer(_TOKEN_START + pattern, text))
