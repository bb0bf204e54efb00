"""The one error family. Exit statuses, HTTP statuses and MCP errors all derive from its codes."""

from dataclasses import dataclass
from typing import Literal

ErrorCode = Literal[
    "invalid_url",
    "invalid_request",
    "blocked_address",
    "robots_disallowed",
    "out_of_scope",
    "network",
    "tls",
    "timeout",
    "too_many_redirects",
    "http_error",
    "too_large",
    "unsupported_content",
    "empty_content",
    "bot_block",
    "login_wall",
    "selector_no_match",
    "section_not_found",
    "cache_miss",
    "snapshot_changed",
    "browser_unavailable",
    "llm_failed",
    "injection_detected",
    "overloaded",
    "unauthorized",
    "internal",
]


@dataclass(frozen=True, slots=True)
class ErrorInfo:
    code: ErrorCode
    message: str
    hint: str = ""
    retryable: bool = False


class FetchError(Exception):
    """A failure that the caller gets as a result. `message` names the cause and `hint` says what to do next."""

    def __init__(self, code: ErrorCode, message: str, hint: str = "", retryable: bool = False) -> None:
        super().__init__(code, message, hint, retryable)  # all in `args`, so that it crosses process boundaries
        self.info = ErrorInfo(code, message, hint, retryable)

    def __str__(self) -> str:
        return self.info.message


class ConfigError(Exception):
    """The operator's settings cannot be used. The message is one line that names the cause."""
