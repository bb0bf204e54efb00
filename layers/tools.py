"""The programs that the build runs."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from layers.catalog import BUILD, PYTHON, ROOT
from run import uv as find_uv


def run(*command: str | Path, feed: str | None = None) -> str:
    """Gives its output, or ends the build with it."""
    try:
        done = subprocess.run(command, cwd=ROOT, input=feed, capture_output=True, text=True)
    except FileNotFoundError:
        sys.exit(f"The build needs {command[0]}, which is not on PATH.")
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def uv(*arguments: str | Path, feed: str | None = None) -> str:
    return run(find_uv(), *arguments, feed=feed)


def conda_forge(name: str, *arguments: str) -> Path | None:
    """The folder that micromamba has installed a package in, or None where there is no micromamba."""
    prefix = BUILD.parent / "tools" / name
    if not prefix.exists() and shutil.which("micromamba"):
        run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", *arguments)
    return prefix if prefix.exists() else None


@cache
def lambda_python() -> Path:
    """The version that Lambda runs, which alone can write its bytecode."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    if installed := sorted(pyenv.glob(f"versions/{PYTHON}.*/bin/python")):
        return installed[-1]
    find = ("python", "find", "--no-project", "--system", PYTHON)
    if subprocess.run([find_uv(), *find], capture_output=True).returncode:
        if prefix := conda_forge("python", f"python={PYTHON}"):
            return prefix / "bin" / "python"
        uv("python", "install", PYTHON)
    return Path(uv(*find).strip())


def precompile(folder: Path, mounted_at: str) -> None:
    """Lambda's folders are read-only, so without this every cold start would compile its imports."""
    options = ("-q", "-f", "-j0", "--invalidation-mode", "unchecked-hash", "-s", folder, "-p", mounted_at)
    run(lambda_python(), "-I", "-m", "compileall", *options, folder)
