"""Paths as users type them."""

import os
from pathlib import Path


def expand_home(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises for a user with no home, as in containers
