"""Commands that add an optional part to this very installation, however it was made."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec


def install_command(extra: str) -> str:
    """It names the extra's own packages: our name may find nothing in an index, or a stranger's package."""
    from importlib import metadata  # slow to import

    try:
        requirements = [line.partition(";") for line in metadata.requires("web-fetch-serverless") or []]
        packages = [package for package, _, marker in requirements if f"extra == '{extra}'" in marker]
    except metadata.PackageNotFoundError:  # a checkout that is run in place
        packages = [f".[{extra}]"]
    quoted = " ".join(f'"{package}"' for package in packages)
    if find_spec("pip"):
        return f"{python_command('pip')} install {quoted}"
    # An environment without pip is uv's, and `uv run` says where uv is, since that may be off PATH.
    return f"{_quote(os.environ.get('UV', 'uv'))} pip install --python {_quote(sys.executable)} {quoted}"


def python_command(module: str) -> str:
    """The scripts of a tool's dependencies are not on PATH."""
    return f"{_quote(sys.executable)} -m {module}"


def _quote(path: str) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(path)
