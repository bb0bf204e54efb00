"""Recognises an answer by the hash and length of a short phrase, so that no piece of a page is stored."""

from hashlib import blake2s


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def digest(phrase: str) -> str:
    return blake2s(phrase.encode(), digest_size=8).hexdigest()


def holds_answer(text: str, answer: str, length: int) -> bool:
    """`answer` is the digest of the phrase's letters, and `length` their number."""
    text = letters(text)
    return any(digest(text[start : start + length]) == answer for start in range(len(text) - length + 1))
