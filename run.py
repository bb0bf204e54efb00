#!/usr/bin/env python3
"""Run a command in the project's environment, setting that up first: `python3 run.py web-fetch example.com`."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"


def uv() -> str:
    """The uv on PATH, or a private copy that is installed on first use."""
    scripts = TOOLS / ("Scripts" if os.name == "nt" else "bin")
    if found := shutil.which("uv", path=scripts) or shutil.which("uv"):
        return found
    venv.create(TOOLS, with_pip=True)
    subprocess.run([scripts / "python", "-m", "pip", "install", "--quiet", "uv"], check=True, stdout=sys.stderr)
    return str(scripts / "uv")


def main(command: list[str]) -> int:
    if not command:
        sys.exit(__doc__)
    # A first fetch need not wait for the test tools.
    packages = ["--no-default-groups"] if command[0].startswith("web-fetch") else ["--all-extras"]
    arguments = [uv(), "run", "--quiet", "--frozen", "--project", str(ROOT), *packages, *command]
    if os.name != "nt":
        os.execv(arguments[0], arguments)  # signals then reach the command
    return subprocess.run(arguments).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
