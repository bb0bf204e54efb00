"""`HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`."""

import os
from contextlib import suppress
from functools import lru_cache

from functions.model.hosts import HostRule, parse_rule
from functions.net.guard import as_subject, listed, with_subdomains


def proxy_for(scheme: str, host: str, port: int) -> str | None:
    """The URL of the proxy to use, if any."""
    proxy = _variable(f"{scheme}_proxy") or _variable("all_proxy")
    exempt = tuple(_variable("no_proxy").replace(",", " ").split())
    if not proxy or "*" in exempt or listed(_exemptions(exempt), as_subject(host), port):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


@lru_cache(maxsize=1)
def _exemptions(entries: tuple[str, ...]) -> list[HostRule]:
    rules = []
    for entry in entries:
        with suppress(ValueError):  # the variable also serves programs with other syntaxes
            rules.append(parse_rule(entry.lstrip("*.")))
    return with_subdomains(rules)
