#!/usr/bin/env python3
"""Run a command in the project's environment, setting that up first: `python3 run.py web-fetch example.com`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"


def uv() -> str:
    """The uv on PATH, or a private copy that is installed on first use."""
    scripts = TOOLS / ("Scripts" if os.name == "nt" else "bin")
    if found := shutil.which("uv", path=scripts) or shutil.which("uv"):
        return found
    pip = [str(scripts / "python"), "-m", "pip", "--quiet", "--disable-pip-version-check"]
    for step in [sys.executable, "-m", "venv", str(TOOLS)], [*pip, "install", "uv"]:
        if subprocess.run(step, stdout=sys.stderr).returncode:
            sys.exit("Could not install uv. Mend the error above, or install it yourself: https://docs.astral.sh/uv/")
    return str(scripts / "uv")


def main(command: list[str]) -> int:
    if not command or command[0].startswith("-"):
        sys.exit(__doc__)
    if not (ROOT / ".venv").exists():
        print("Installing the project's packages, which happens once...", file=sys.stderr, flush=True)
    # A first fetch need not wait for the test tools.
    packages = ["--no-default-groups"] if command[0].startswith("web-fetch") else ["--all-extras"]
    arguments = [uv(), "run", "--quiet", "--frozen", "--project", str(ROOT), *packages, *command]
    if os.name != "nt":
        os.execv(arguments[0], arguments)  # signals then reach the command
    return subprocess.run(arguments).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
