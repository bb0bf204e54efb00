"""How the command ends."""

OK = 0
FAILED = 1
INJECTION = 2
USAGE = 64
INTERRUPTED = 130
BROKEN_PIPE = 141


class UsageError(Exception):
    """The command cannot be run as it was typed. The message is one line that names the cause."""
