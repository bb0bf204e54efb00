"""`HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`."""

import os
import re
from contextlib import suppress
from functools import lru_cache

from functions.model.hosts import HostRule, parse_rule
from functions.net.guard import as_subject, listed, with_subdomains


def proxy_for(scheme: str, host: str, port: int) -> str | None:
    """The URL of the proxy to use, if any."""
    proxy = _variable(f"{scheme}_proxy") or _variable("all_proxy")
    exempt = _variable("no_proxy")
    if not proxy or exempt == "*" or listed(_exemptions(exempt), as_subject(host), port):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


@lru_cache(maxsize=1)
def _exemptions(no_proxy: str) -> list[HostRule]:
    rules = []
    for entry in re.split(r"[,\s]+", no_proxy):
        with suppress(ValueError):  # the variable also serves programs with other syntaxes
            rules.append(parse_rule(entry.lstrip("*.")))
    return with_subdomains(rules)
