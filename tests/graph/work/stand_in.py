"""Stands in for an agent. It knows nothing but what `everwhen rehydrate` tells it, and writes one file an iteration.

With a second argument it stops after that many files, says so, and waits to be killed.
"""

import json
import re
import subprocess
import sys
from pathlib import Path


def everwhen(*arguments):
    command = [sys.executable, "-m", "everwhen.api.cli.main", *arguments, "--project", sys.argv[1], "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


known = everwhen("rehydrate")
goal = next(each for each in known["goals"] if each["id"] == known["next"]["id"])
written = {name for step in known["steps"] for name in re.findall(r"wrote (\w+\.txt)", step["text"])}
for count, name in enumerate((each for each in re.findall(r"\w+\.txt", goal["text"]) if each not in written), 1):
    Path(name).open("x").close()
    everwhen("goal", "step", goal["id"], "act", f"wrote {name}")
    if sys.argv[2:] == [str(count)]:
        print("stuck", flush=True)
        sys.stdin.read()
everwhen("goal", "step", goal["id"], "verify", "all files exist", "--passed")
everwhen("goal", "done", goal["id"])
