"""The direct dependencies that a package manifest declares, each with its version requirement."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import Any
from xml.etree import ElementTree

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

Dependencies = dict[str, str]
# Folders whose manifests are not the project's own.
OTHER_PEOPLES = ("node_modules", "vendor", "third_party", "testdata", "fixtures")
_PARTS_OF_A_KEY = 200


def read_manifest(name: str, content: bytes) -> Dependencies | None:
    """None when it cannot be parsed, as with conflict markers: that says nothing about what was removed."""
    reader = next(reader for pattern, reader in READERS.items() if fnmatchcase(name, pattern))
    try:
        return reader(content.decode(json.detect_encoding(content), "replace"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, ElementTree.ParseError):
        return None


def _toml(text: str) -> dict[str, Any]:
    # The parser's time grows with the square of the parts of a key.
    if any(piece.count(".") > _PARTS_OF_A_KEY for piece in re.split(r"[\n,=]", text)):
        raise ValueError("A key has too many parts.")
    return tomllib.loads(text)


def _table(*tables: dict[str, Any]) -> Dependencies:
    return {
        name: str(wanted.get("version", "") if isinstance(wanted, dict) else wanted if isinstance(wanted, str) else "")
        for table in tables
        for name, wanted in table.items()
    }


def _requirements(lines: Iterable[object]) -> Dependencies:
    found: Dependencies = {}
    for line in lines:
        try:
            requirement = Requirement(re.split(r"\s#|\s--|\\$", str(line))[0].strip())
        except InvalidRequirement:
            continue
        found[canonicalize_name(requirement.name)] = str(requirement.specifier)
    return found


def _pyproject(text: str) -> Dependencies:
    data = _toml(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    lists = [
        *data.get("dependency-groups", {}).values(),
        *project.get("optional-dependencies", {}).values(),
        tool.get("uv", {}).get("dev-dependencies", []),
        project.get("dependencies", []),
    ]
    poetry = tool.get("poetry", {})
    groups = (group.get("dependencies", {}) for group in poetry.get("group", {}).values())
    tables = _table(*groups, poetry.get("dev-dependencies", {}), poetry.get("dependencies", {}))
    named: Dependencies = {canonicalize_name(name): wanted for name, wanted in tables.items() if name != "python"}
    return named | _requirements(line for lines in lists for line in lines)


def _sections(load: Callable[[str], Any], *sections: str) -> Callable[[str], Dependencies]:
    return lambda text: _table(*(load(text).get(section) or {} for section in sections))


def _cargo(text: str) -> Dependencies:
    data = _toml(text)
    holders = [*data.get("target", {}).values(), data, data.get("workspace", {})]
    return _table(*(each.get(f"{kind}dependencies", {}) for each in holders for kind in ("dev-", "build-", "")))


def _go(text: str) -> Dependencies:
    required = "\n".join(map("".join, re.findall(r"(?ms)^require[ \t]*+\((.*?)(?:^\)|\Z)|^require ([^\n(]+)", text)))
    return dict(re.findall(r"(?m)^[ \t]*+([^\s/]\S*+) (v\S++)(?!.*// indirect)", required))


def _maven(text: str) -> Dependencies:
    return {
        f"{each.findtext('{*}groupId')}:{each.findtext('{*}artifactId')}": each.findtext("{*}version") or ""
        for each in ElementTree.fromstring(text).iterfind(".//{*}dependency")
    }


def _dotnet(text: str) -> Dependencies:
    references = ElementTree.fromstring(text).iterfind(".//{*}PackageReference[@Include]")
    return {each.attrib["Include"]: each.get("Version") or each.findtext("{*}Version") or "" for each in references}


def _matching(pattern: str) -> Callable[[str], Dependencies]:
    return lambda text: dict(re.findall(pattern, text, re.MULTILINE))


_GRADLE = _matching(
    r"""^[ \t]*+(?:\w*[iI]mplementation|api|\w+Only|kapt|ksp)[ (]+["']([\w.-]++:[\w.-]++):?([^"']*+)["']"""
)
READERS: dict[str, Callable[[str], Dependencies]] = {
    "package.json": _sections(
        json.loads, "peerDependencies", "optionalDependencies", "devDependencies", "dependencies"
    ),
    "composer.json": _sections(json.loads, "require-dev", "require"),
    "pyproject.toml": _pyproject,
    "requirements*.txt": lambda text: _requirements(text.splitlines()),
    "Pipfile": _sections(_toml, "dev-packages", "packages"),
    "Cargo.toml": _cargo,
    "go.mod": _go,
    "Gemfile": _matching(r"""^[ \t]*+gem\s++["']([^"']+)["'](?:\s*,\s*["']([^"']+)["'])?"""),
    "pom.xml": _maven,
    "build.gradle": _GRADLE,
    "build.gradle.kts": _GRADLE,
    "*.csproj": _dotnet,
}
