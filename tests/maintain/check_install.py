"""Install everwhen into a new environment as a user would, and run the demo far from the checkout."""

import argparse
import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGES = ("schema", "extractors", "graph", "api")


def build_wheel(folder: Path) -> Path:
    command = [sys.executable, "-m", "build", "--outdir", str(folder), str(CHECKOUT)]
    subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)
    wheel = next(folder.glob("*.whl"))
    tracked = subprocess.check_output(["git", "ls-files", *PACKAGES], cwd=CHECKOUT, text=True).splitlines()
    with zipfile.ZipFile(wheel) as archive:
        if missing := sorted({f"everwhen/{name}" for name in tracked} - set(archive.namelist())):
            sys.exit(f"The wheel lacks {', '.join(missing)}. See package-data in pyproject.toml.")
    return wheel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", choices=("wheel", "git"), default="wheel")
    source = parser.parse_args().source
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        requirement = str(build_wheel(folder)) if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
        venv.create(folder / "environment", with_pip=True, symlinks=sys.platform != "win32")
        programs = folder / "environment" / ("Scripts" if sys.platform == "win32" else "bin")
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        environment["EVERWHEN_HOME"] = str(folder / "home")

        def run(program: str, *arguments: str) -> None:
            subprocess.run([programs / program, *arguments], check=True, cwd=folder, env=environment, input=b"")

        run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement)
        run("everwhen", "--version")
        run("everwhen-hook", "claude-code")
        run("everwhen", "demo")
        run("everwhen", "down")
    print(f"Installed from {source}, and the demo ran.")


if __name__ == "__main__":
    main()
