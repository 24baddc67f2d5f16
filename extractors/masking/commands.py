"""Passwords on command lines, and in what commands printed. Hooks import this: keep it light."""

from __future__ import annotations

import re

from ..mask import is_placeholder
from .shapes import DIGEST, ODD, PLAIN, STRANGE, is_address, is_no_value, shape_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .shapes import Spans

# Programs, and their short options that take a secret. Long options are known by their names.
_OPTIONS = {
    "mongo mongosh mongodump mongorestore mongoexport mongoimport sshpass cypher-shell cqlsh login jarsigner": "-p",
    "rabbitmqadmin beeline crackmapexec evil-winrm psexec nomad-login vncviewer rdesktop": "-p",
    "redis-cli valkey-cli keydb-cli redis-benchmark": "-a",
    "sqlcmd bcp osql isql tsql ipmitool mosquitto_pub mosquitto_sub zip unzip": "-P",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password add-internet-password": "-w",
    "unlock-keychain create-keychain": "-p",
    "ssh-keygen": "-N -P",
    "snmpwalk snmpget snmpset snmpbulkwalk": "-c -A -X",
    "openssl": "-k -K -hmac",
    "nuget": "-k -ApiKey",
    "useradd usermod": "-p",
    "security": "-P",
    "codecov doctl": "-t",
    "ab": "-A",
    "twine": "-p",
    "plink pscp putty": "-pw",
    "slappasswd ldappasswd": "-s",
}
# These take it with no space before it.
_ATTACHED = (
    *("mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlsh", "mariadb", "mariadb-dump", "7z", "7za", "rar"),
    *("unrar", "sshpass"),
)
# How many plain arguments come before the secret.
_POSITIONS = {
    "wpa_passphrase": 1,
    "add_user": 1,
    "change_password": 1,
    "authenticate_user": 1,
    "convertto-securestring": 0,
    "htpasswd": 2,
    "mosquitto_passwd": 2,
    "add-authtoken": 0,
    "set-initial-password": 0,
    "obscure": 0,
    "encrypt_string": 0,
    "-setairportnetwork": 2,
    "http-basic": 1,
}
_PROGRAMS = {program: options.split() for programs, options in _OPTIONS.items() for program in programs.split()}
_SIGNS = (
    *(program + " " * (len(program) < 4) for program in _PROGRAMS),
    *_ATTACHED,
    *_POSITIONS,
    " -p ",
    " -w ",
    " -a ",
)
_WORD = r""""[^"\n]{0,500}+"|'[^'\n]{0,500}+'|[^\s"'`]++(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+')?|\\\n|[\n`]"""
_ENDS = ("|", "||", "&&", ";", "\n", "`")

_VALUE = r"""(?P<value>"[^"\n]{1,500}+"|'[^'\n]{1,500}+'|[^\s"'`|<>-][^\s"'`|]{0,500}+)"""
_READERS = (
    r"(?:-stdin\b|--stdin\b|--with-token|\bsudo(?: -\w){0,3} -\w?S|chpasswd|\b\w{0,9}passwd\b|\bkinit\b"
    r"|passphrase-fd|\bcryptsetup\b|\bsecrets? (?:create|put|set|versions)"
    r"|\bpass insert|\benv add|\blogin\b|encrypt_string)"
)
_STORES = ("secret", "kv put", "credstash")
_STORING = r"(?:\bsecrets?[ :](?:set|put|add|create|generic)|\b(?:kv|credstash) put|\bset-secret)\b"
_SETTING = r"""(?: |literal=)["']?(?!type=)\w[\w.-]{0,80}+=""" + _VALUE
_USER = r"""["']?[^\s:%,"']{0,100}+"""
# Substrings of which one must be there, a pattern with a group `value`, and the least shape of that.
_FORMS = (
    (
        ("echo ", "printf ", "yes "),
        rf"\b(?:echo|printf|yes)(?: -\w+| ['\"]?%s(?:\\n)?['\"]?){{0,3}} {_VALUE} ?\|[^\n|]{{0,200}}?{_READERS}",
        0,
    ),
    (("base64",), rf"\b(?:echo|printf)(?: -\w+){{0,3}} {_VALUE} ?\| ?base64\b", ODD),
    (
        ("<<",),
        rf"(?m)^(?=[^\n]{{0,200}}?<<-? ?['\"]?[A-Z])[^\n]{{0,200}}?{_READERS}"
        r"[^\n]{0,200}+\n(?P<value>\S{4,500}+)\n[A-Z]+$",
        0,
    ),
    (
        ("passwd -", "hash-password"),
        rf"(?m)(?:\bopenssl passwd|\bmkpasswd|hash-password)(?: -m \S+| -salt \S+| -[\w-]+){{1,4}} {_VALUE}$",
        0,
    ),
    (("securestring",), rf"(?i)(?<!\S){_VALUE} ?\| ?ConvertTo-SecureString", 0),
    # What a store of secrets is given is one, whatever it is called: by an option, after its name, or as `name=value`.
    (_STORES, rf"{_STORING}[^\n|;`]{{0,150}}?(?: -b ?| --(?:body|value|data|plaintext)[ =]){_VALUE}", 0),
    (_STORES, rf"""(?m){_STORING} ["']?(?=\w*[A-Z_:/-])[\w:/.-]{{3,80}}+["']? {_VALUE}(?= -|`|$)""", PLAIN),
    (("<<<",), rf"{_READERS}[^\n|<]{{0,200}}+<<< ?{_VALUE}", 0),
    (
        ("curl", "http", "wget", "xh ", "etcdctl"),
        rf"(?<!\S)(?:-[a-zA-Z]{{0,3}}[uU]|--(?:proxy-)?user|-a|--auth)[ =]?{_USER}"
        r":(?!\d+\b(?!\S)|\$)(?P<value>[^\s\"'`\\]++)",
        0,
    ),
    (("smb", "rpcclient", "winexe", "net "), rf"(?<!\S)(?:-U|--user)[ =]?{_USER}%(?P<value>[^\s\"'`]++)", 0),
    (("lftp",), rf"\blftp [^\n]{{0,100}}?-u {_USER},(?P<value>[^\s\"'`]++)", 0),
    (
        ("sqlplus", "expdp", "impdp", "rman", "thin:", "sqlldr"),
        r"""(?:\b(?:sqlplus|expdp|impdp|sqlldr|rman target)(?: -\w+){0,3} ["']?|thin:)\w{1,60}/"""
        r"""(?P<value>[^\s'`]{1,200}(?=@)|[^\s@'`]++)""",
        0,
    ),
    (("pass:",), r"""-pass(?:in|out|word)? ["']?pass:(?P<value>[^\s"'`]++)""", 0),
    ((" /p",), rf"(?i)(?: /(?:p|pass|password|pwd):|\bsigntool\b[^\n]{{0,200}}? /p ){_VALUE}", 0),
    (("curl",), r"""(?<!\S)(?:-u|--user) ["']?(?P<value>[\w+/=-]{16,500}+):(?![^\s"'])""", DIGEST),
    (
        ("echo ", "printf "),
        rf"(?i)\b(?:echo|printf)(?: -\w+){{0,3}} {_VALUE} ?(?:>>?|\| ?(?:sudo )?tee) ?\S{{0,80}}?"
        r"(?:pass(?!ed|ing)|secret|token|key\b)",
        PLAIN,
    ),
    (("net use",), rf"(?i)\bnet (?:user [\w.-]+|use [^\n]{{0,100}}?/user:\S+) (?![/*]){_VALUE}", 0),
    (("net use",), rf"(?i)\bnet use (?:\w: )?\\\\\S{{1,200}}+ (?![/*]){_VALUE}", 0),
    (("mc alias", "mc config"), rf"\bmc (?:alias set|config host add)(?: \S{{1,200}}){{3}} {_VALUE}", 0),
    (("vault ",), rf"\bvault (?:login|(?:operator )?unseal) {_VALUE}", DIGEST),
    (("auth ",), rf"(?m)(?:^|> |redis-cli )(?:AUTH|auth)(?: \w{{1,40}})? {_VALUE}[ \t]*$", DIGEST),
    (("--secret-string",), rf"--secret-string[ =](?![\"']?[{{$]|file:){_VALUE}", 0),
    (("send ",), r"""(?i)assword[^\n]{0,20}\s{1,20}send (?:-- )?"(?P<value>[^"\\\n]{1,200})""", 0),
)
# Commands whose whole purpose is to print a secret.
_PRINTING = (
    r"(?i)\b(?:(?:(?:echo|printf) [^\n|;&$]{0,40}\$\{?(?:env:)?|printenv |(?:config|configure)[ :]get )[\w.]{0,60}?"
    r"(?:pass(?:word|wd)?|secret|token|key|pwd?)(?<!\Wpwd)\b|(?:kubectl|oc) [^\n|]{0,60}?get secrets?\b"
    r"|gcloud secrets|op (?:read|item get)"
    r"|vault (?:kv get|read)|pass show|bw get|auth (?:print-\w+-)?token|get-login-password|find-\w+-password"
    r"|secrets? (?:show|get)|credential fill|get-secret-value|with-decryption|openssl rand|pwgen|wg genkey"
    r"|cat \S{0,80}?(?:passw\w{0,4}|secrets?/\w+|secret|token)(?:\.txt)?(?!\S))"
)


def on_command_lines(text: str, lower: str) -> Spans:
    if any(sign in lower for sign in (_SIGNS if " -" in text else _POSITIONS)):
        yield from _arguments(text)
    if "=" in text and any(sign in lower for sign in _STORES):
        for command in re.finditer(rf"{_STORING}(?:\\\n|[^\n|;`]){{1,2000}}+", text):
            for found in re.compile(_SETTING).finditer(text, *command.span()):
                yield from _secret(found["value"], found.start("value"), 0)
    for signs, pattern, least in _FORMS:
        if any(sign in lower for sign in signs):
            for found in re.finditer(pattern, text):
                yield from _secret(found["value"], found.start("value"), least)
    if "\n" in text and ("$ " in text or "% " in text or "❯ " in text):
        yield from _printed(text)


def prints_secrets(command: str) -> bool:
    signs = ("pass", "secret", "token", "key", "pw", "op ", "vault", "bw ", "decrypt", "rand", "cred")
    return any(sign in command.lower() for sign in signs) and bool(
        re.search(_PRINTING, command[:2_000].partition("<<")[0])
    )


def _printed(text: str) -> Spans:
    """In a pasted terminal session, the line after a command that prints a secret."""
    for found in re.finditer(r"(?m)[$%❯] ([^\n]{1,400}+)\n([^\s]{4,4000}+)[ \t\r]*+$", text):
        if prints_secrets(found[1]) and not is_no_value(found[2]) and found[2] != "```":
            yield from _secret(found[2], found.start(2), 0)


def _arguments(text: str) -> Spans:
    options: list[str] = []
    previous, attaches, names_user, countdown = "", False, False, -1
    guesses: list[tuple[int, int]] = []
    for found in re.finditer(_WORD, text.replace("\\\n", "  ") + "\n"):
        word = found[0]
        if word in _ENDS:
            yield from guesses if names_user else ()
            options, attaches, names_user, countdown, guesses = [], False, False, -1, []
        elif word[0] == "-" and word not in _POSITIONS:
            names_user |= word in ("-u", "-U", "--user", "--username", "-D")
            if attaches and word.startswith(("-p", "-hp")) and (value := word.partition("p")[2]):
                yield from _secret(value, found.end() - len(value), 0)
            elif word[:2] in options and (value := word[2:].removeprefix("=")):
                yield from _secret(value, found.end() - len(value), 0 if word[2] in "=\"'" else ODD)
            if countdown > 0 and word[1:2] != "-" and "n" in word:  # `htpasswd -nb` takes no file.
                countdown -= 1
        elif previous in options:
            yield from _secret(word, found.start(), 0)
        elif previous in ("-p", "-P", "-w", "-a", "-pw") and ":" not in word:
            # With a program that we do not know, it takes a user's name beside it, or a very odd word.
            guesses += _secret(word, found.start(), ODD)
            names_user |= (
                previous == "-p"
                and shape_of(word.strip("\"'")) == STRANGE
                and not word.strip("\"'").isidentifier()
                and "/" not in word
            )
        elif countdown >= 0:
            countdown -= 1
            if countdown < 0:
                yield from _secret(
                    word, found.start(), 0 if word[0] in "\"'" or _ends_command(text, found.end()) else ODD
                )
        else:
            program = word.rpartition("/")[2].lstrip("$(").lower().removesuffix(".exe")
            # What `sshpass` runs has options of its own.
            options = _PROGRAMS.get(program, [] if program in ("ssh", "scp", "sftp", "rsync") else options)
            attaches = program in _ATTACHED or (attaches and program not in ("ssh", "scp"))
            countdown = _POSITIONS.get(program.partition(".")[0], -1)
        previous = word


def _ends_command(text: str, end: int) -> bool:
    return text[end : end + 2].strip(" ")[:1] in ("", "\n", "`", "|", ">", "&")


def _secret(word: str, start: int, least_shape: int) -> Spans:
    if word[0] in "\"'" and word[-1] == word[0]:
        word, start = word[1:-1], start + 1
    else:
        word = word.rstrip(";,.)")
    is_ports = ":" in word and word.replace(":", "").replace(".", "").isdigit()
    if (
        is_placeholder(word)
        or is_address(word)
        or is_ports
        or (is_no_value(word) and word not in ("password", "secret"))
    ):
        return
    if least_shape == PLAIN and (" " in word or "=" in word[:-2]):
        return
    if not least_shape or shape_of(word.rpartition(":")[2] or word) >= least_shape:
        yield start, start + len(word)
