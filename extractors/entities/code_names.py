"""Names that their shape gives away, in text of any language: files, symbols, flags, addresses, errors."""

import re
from collections.abc import Iterator

from ...schema.drafts import Mention
from .spans import Named

_EXTENSIONS = (
    "py|pyi|ipynb|js|jsx|mjs|cjs|ts|tsx|vue|svelte|astro|go|mod|sum|rs|java|kt|kts|scala|rb|erb|php|cs|csproj|fs|swift|c|h|cc|cpp"
    "|hpp|ex|exs|erl|hs|ml|clj|dart|zig|lua|pl|sh|bash|zsh|ps1|bat|sql|graphql|proto|html|css|scss|less|md|mdx|rst|txt|adoc|json"
    "|jsonl|jsonc|yaml|yml|toml|ini|cfg|conf|xml|csv|tsv|lock|env|tf|tfvars|hcl|nix|gradle|properties|cmake|mk|svg|png|jpg|pdf"
    "|log|db|sqlite|gz|zip|jar|whl|wasm|pem|plist|prisma|tmpl|j2"
)
_TOP_FOLDERS = "src|libs?|apps?|bin|cmd|pkg|internal|tests?|docs?|scripts|packages|services|config|tools|examples|infra"
_PART = r"[\w@.-]{1,80}"

# Each alternative is a kind of entity. ASCII, so that a name is found in the middle of Chinese text.
_SHAPES = re.compile(
    rf"""(?<![\w@./\\-])(?:
      (?P<url>https?://[\w.:-]{{1,200}}(?:[/?\#][\w./?\#&=%~+:@-]{{0,300}})?
        | (?:[a-z\d-]{{1,60}}\.){{1,5}}(?:com|org|net|io|dev|app|ai|co|cloud|internal
        |local)(?![\w-])(?:/[\w./-]{{1,200}})?)
    | (?P<package>@[a-z][\w-]{{0,60}}/[a-z][\w.-]{{0,60}}(?![\w/]) | [a-z][\w.-]{{0,60}}(?=(?:==|>=|~=
        |@\^?v?)\d+\.\d))
    | (?P<file>(?:[A-Za-z]:\\|~?/)?(?:{_PART}[/\\]){{0,20}}
        (?:{_PART}\.(?:{_EXTENSIONS})(?!\(|\.\w) | (?:Make|Docker|Gem|Just|Proc|Jenkins|Rake|Pip)file
           | \.(?:env(?:\.\w+)?|[a-z]{{2,20}}(?:rc|ignore|config|attributes|-version))))(?![\w-])
    | (?P<folder>(?:~/|\.{{1,2}}/|/(?=\w+/))(?:{_PART}/){{0,20}}[\w-]{{2,80}}/? | (?:{_PART}/){{1,20}}(?![\w*<{{])
        | (?:{_TOP_FOLDERS})(?:/[\w-]{{1,80}}){{1,20}})
    | (?P<flag>--[a-z][a-z\d]{{0,40}}(?:-[a-z\d]{{1,40}}){{0,8}})
    | (?P<issue>(?:[\w-]{{1,40}}/[\w.-]{{1,60}})?\#\d{{2,6}}\b | (?!UTF|SHA|ISO|RFC|AES|GPT|TLS|RSA|MD
        |HTTP)[A-Z]{{2,10}}-\d{{1,7}}(?:-\d+)?\b)
    | (?P<error>(?:[A-Z][A-Za-z\d]{{1,60}})(?:Error|Exception|Warning)\b | ERR_[A-Z_]{{3,60}} | SIG(?:SEGV|KILL
        |TERM|ABRT|PIPE|BUS)\b
        | E(?:NOENT|ACCES|PERM|PIPE|EXIST|MFILE|NOSPC|NOMEM|BUSY|ADDRINUSE|CONNRE[A-Z]+|TIMEDOUT
        |NOTFOUND)\b | (?:TS|CS|E)\d{{4}}\b)
    | (?P<variable>[A-Z][A-Z\d]{{0,40}}(?:_[A-Z\d]{{1,40}}){{1,10}}\b | (?<=\$)[A-Z]{{3,40}}\b)
    | (?P<commit>(?=[a-f]*\d)(?=\d*[a-f])(?:[a-f\d]{{40}}|[a-f\d]{{7,12}})(?![\w-]))
    | (?P<service>[a-z][a-z\d]{{0,40}}(?:-[a-z\d]{{1,40}}){{0,6}}-(?:service|svc|api|worker|gateway|server|db
        |proxy)(?:-v\d+)?(?![\w-]))
    | (?P<symbol>[A-Za-z_]\w{{1,60}}(?:(?:\.|::)[A-Za-z_]\w{{0,60}}){{0,5}}(?=\(\))
        | (?:[a-z]{{2,40}}|[A-Z][a-z\d]{{1,40}}|[A-Z]{{2,8}})(?:[A-Z]{{1,8}}[a-z][a-z\d]{{1,40}}){{1,8}}[A-Z]{{0,8}}\b
        | _{{0,2}}[a-z][a-z\d]{{0,40}}(?:_[a-z\d]{{1,40}}){{1,10}}\b)
    | (?P<person>@[A-Za-z][A-Za-z\d-]{{1,38}}(?![\w/(]|\.\w))
    )""",
    re.ASCII | re.VERBOSE,
)
# Only a word with one of these in it can have such a shape, and most words have none.
_UNUSUAL_WORD = re.compile(r"(?<![!-~])[!-~]*?(?:[_/\\@#$\d]|[.:=-][\w-]|[A-Za-z][A-Z]|\(\)|file\b)[!-~]*", re.ASCII)
_LONGEST_WORD = 400
_QUOTED_CODE = re.compile(r"(?<!`)`([^`\n]{2,120})`(?!`)")
_IDENTIFIER = re.compile(r"([A-Za-z_][\w-]*(?:(?:\.|::|/)[A-Za-z_][\w-]*)*)(?:\(.*\))?", re.ASCII)
_PROGRAMS = re.compile(
    r"(?:git|gh|npm|npx|pnpm|yarn|bun|uv|pip|poetry|cargo|go|make|just|mise|docker|kubectl|helm|terraform|dotnet|mvn|gradle"
    r"|bundle|rake|composer|brew|apt|deno|systemctl)(?: (?:run|compose))? [a-z][\w:-]*(?![\w./])"
)
_DECORATORS = frozenset(
    {"@param", "@returns", "@return", "@type", "@property", "@media", "@import", "@override", "@test"}
)
_KEYWORDS = frozenset(
    {"true", "false", "none", "null", "nil", "self", "this", "else", "for", "int", "str", "err", "any"}
)


def code_names(text: str) -> Iterator[Named]:
    for word in _UNUSUAL_WORD.finditer(text):
        if word.end() - word.start() > _LONGEST_WORD:
            continue
        for match in _SHAPES.finditer(text, word.start(), word.end()):
            kind = match.lastgroup or ""
            written = match.group().rstrip(".:?")
            name = path_name(written) if kind in ("file", "folder") else written
            if len(name) > 1 and any(map(str.isalnum, name)) and name.lower() not in _DECORATORS:
                kind = "environment variable" if kind == "variable" else kind
                yield Named(match.start(), match.start() + len(written), Mention(name, kind))


def quoted_names(text: str) -> Iterator[Named]:
    """What backticks mark as code although its shape is that of a word."""
    for quoted in _QUOTED_CODE.finditer(text):
        if command := command_name(quoted[1]):
            yield Named(quoted.start(1), quoted.start(1) + len(command), Mention(command, "command"))
        elif (name := _IDENTIFIER.fullmatch(quoted[1])) and len(name[1]) > 2 and name[1].lower() not in _KEYWORDS:
            yield Named(quoted.start(1), quoted.start(1) + len(name[1]), Mention(name[1], "symbol"))


def command_name(command_line: str) -> str | None:
    """`npm run build -- --watch` is the command `npm run build`."""
    match = _PROGRAMS.match(command_line)
    return match.group() if match else None


def looks_like_code(name: str) -> bool:
    return any(named.mention == Mention(name, "symbol") for named in code_names(name))


def path_name(path: str) -> str:
    return path.replace("\\", "/").removeprefix("@").removeprefix("./").rstrip("/")
