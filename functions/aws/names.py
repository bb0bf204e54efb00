"""What the functions and the stack must agree on."""

from enum import StrEnum

PAYLOAD_PREFIX = "payloads/"
CACHE_PREFIX = "cache/"
SECRET_PREFIX = "web-fetch/"
CACHE_DAYS = 7


class Metric(StrEnum):
    PAGES = "Pages"
    CACHE_HITS = "CacheHits"
    FAILURES = "Failures"
    CACHE_FAULTS = "CacheFaults"
