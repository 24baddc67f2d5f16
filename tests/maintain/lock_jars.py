"""Rewrite graph/server/jars.txt for a Neo4j version. Needs Maven: `make jars NEO4J=2026.08.1`."""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

LOCK = Path(__file__).parents[2] / "graph" / "server" / "jars.txt"
BROWSER_LIBRARIES = {"cytoscape": "3.33.1", "graphiql": "2.4.7", "react": "18.3.1", "react-dom": "18.3.1"}
# The HTTP server and the Parquet importer, which the managed server never loads.
UNUSED = ("hadoop", "parquet", "snappy", "jetty", "jersey", "hk2", "javassist")
HEADER = "# group:artifact:version[:classifier] bytes sha256. Written by tests/maintain/lock_jars.py.\n"
LISTED = re.compile(r"(?m)^ +([^:]+):([^:]+):jar:(?:([^:]+):)?([^:]+):(?:compile|runtime):(.+?\.jar)")


def pom(version: str) -> str:
    alone = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
    wanted = [("org.neo4j", "neo4j", version, "")]
    wanted += [("org.webjars.npm", name, pinned, alone) for name, pinned in BROWSER_LIBRARIES.items()]
    dependencies = "".join(
        f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{pinned}</version>{rest}"
        "</dependency>"
        for group, name, pinned, rest in wanted
    )
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>lock</groupId><artifactId>lock</artifactId>"
        f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
    )


def resolved(version: str, *maven_options: str) -> dict[str, Path]:
    """Each jar that Maven fetched for it, by its coordinates."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(pom(version))
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:list"
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=list.txt"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", goal, *options, *maven_options], cwd=folder, check=True)
        listing = Path(folder, "list.txt").read_text()
    return {
        ":".join(filter(None, (group, name, pinned, classifier))): Path(path)
        for group, name, classifier, pinned, path in LISTED.findall(listing.partition("resolved:")[2])
        if not name.startswith(UNUSED)
    }


def main(version: str, *maven_options: str) -> None:
    lines = []
    for coordinates, path in resolved(version, *maven_options).items():
        content = path.read_bytes()
        lines.append(f"{coordinates} {len(content)} {hashlib.sha256(content).hexdigest()}\n")
    LOCK.write_text(HEADER + "".join(sorted(lines)))


if __name__ == "__main__":
    main(*sys.argv[1:])
