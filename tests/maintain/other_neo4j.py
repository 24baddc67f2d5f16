"""Runs a command while a fresh Neo4j of another release is the user's own server: VERSION COMMAND... Needs Maven."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from everwhen.graph.server.java import find_java, java_environment, java_options
from everwhen.graph.server.probe import answers_a_read
from everwhen.graph.store.address import Neo4jAddress
from everwhen.schema.settings import Neo4j
from support.homes import SHORT_LIVED
from support.waiting import wait_for

from .lock_jars import resolved

# On loopback, reporting nothing, and planning as seldom as docs/running.md advises. Older releases lack some keys.
_CONFIGURATION = """
server.config.strict_validation.enabled=false
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
client.allow_telemetry=false
dbms.fleet_manager.enabled=false
server.fleet_discovery.enabled=false
server.memory.pagecache.size=256m
dbms.cypher.min_replan_interval=60s
dbms.cypher.statistics_divergence_threshold=0.9
internal.cypher.replan_algorithm=none
internal.cypher.use_parameter_size=false
"""


def main(version: str, *command: str) -> int:
    java, jars = find_java(Neo4j()), resolved(version)
    class_path = os.pathsep.join(map(str, jars.values()))
    options = java_options(java, Neo4j(java_options=tuple(SHORT_LIVED.split(","))))
    run_java = [java.program, *options, "-cp", class_path]
    # Releases name their main class differently.
    entry = zipfile.Path(jars[f"org.neo4j:neo4j:{version}"], "META-INF/services/org.neo4j.server.startup.EntryPoint")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = Neo4jAddress(f"bolt://127.0.0.1:{port}", "neo4j", secrets.token_hex(16), "neo4j", managed=False)
    with tempfile.TemporaryDirectory() as folder:
        (conf := Path(folder, "conf")).mkdir()
        (conf / "neo4j.conf").write_text(_CONFIGURATION.format(port=port))
        environment = java_environment() | {"NEO4J_HOME": folder, "NEO4J_CONF": str(conf)}
        set_password = ["org.neo4j.cli.AdminTool", "dbms", "set-initial-password", address.password]
        subprocess.run([*run_java, *set_password], env=environment, check=True)
        serve = [entry.read_text().strip(), f"--home-dir={folder}", f"--config-dir={conf}", "--console-mode"]
        with subprocess.Popen([*run_java, *serve], env=environment) as server:
            try:
                wait_for(lambda: server.poll() is not None or answers_a_read(address), 600, f"Neo4j {version}")
                given = {"URI": address.uri, "PRIVATE_URI": address.uri, "PASSWORD": address.password}
                given |= {"USER": address.user, "DATABASE": address.database}
                variables = {f"EVERWHEN_NEO4J_{name}": value for name, value in given.items()}
                return server.poll() or subprocess.run(command, env=os.environ | variables, check=False).returncode
            finally:
                server.kill()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
