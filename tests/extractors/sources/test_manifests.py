import pytest

from everwhen.extractors.sources.git.manifests import read_manifest


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("package.json", '\ufeff{"dependencies": {"a": "^1"}, "devDependencies": {"b": "*"}}', {"a": "^1", "b": "*"}),
        ("requirements-dev.txt", "-r x.txt\nA_b[c]==1 \\\n  --hash=x\nd  # why\n", {"a-b": "==1", "d": ""}),
        ("pyproject.toml", '[dependency-groups]\ndev = ["a>=1", {include-group = "x"}]', {"a": ">=1"}),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3"\nA = {version = "1"}', {"a": "1"}),
        ("Cargo.toml", '[dependencies]\na = "1"\n[dev-dependencies]\nb = {path = ".."}', {"a": "1", "b": ""}),
        (
            "go.mod",
            "require x/a v1.0\nrequire (\n\tx/b v2.0\n\tx/c v3.0 // indirect\n)",
            {"x/a": "v1.0", "x/b": "v2.0"},
        ),
        ("Gemfile", "gem 'a', '~> 1'\n# gem 'c'\ngem \"b\"", {"a": "~> 1", "b": ""}),
        (
            "pom.xml",
            '<p xmlns="urn:x"><dependency><groupId>g</groupId><artifactId>a</artifactId></dependency></p>',
            {"g:a": ""},
        ),
        ("build.gradle.kts", '  testImplementation("g:a:1")', {"g:a": "1"}),
        ("App.csproj", '<Project><PackageReference Include="A" Version="1"/></Project>', {"A": "1"}),
        ("package.json", '{"dependencies": {\n<<<<<<< HEAD', None),
        ("package.json", "[]", None),
    ],
)
def test_direct_dependencies_are_read(name: str, text: str, expected: dict[str, str] | None) -> None:
    assert read_manifest(name, text.encode()) == expected
