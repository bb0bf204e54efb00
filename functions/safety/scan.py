"""The injection scan."""

from functions.model.document import Draft, Safety


def inspect(draft: Draft) -> Safety:
    return Safety(sanitization=draft.removed.counts)
