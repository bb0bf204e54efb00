"""Finds thousands of words and phrases at once, and says which concepts they stand for.

It is a trie of hashes that all of a text's tokens descend together, so there is nothing to compile at start-up.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from functions.safety.folding import DIGIT, Folded, Indexes

Hashes = NDArray[np.uint64]

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NODE_BITS = 20
_TO_NODE = np.uint64(64 - _NODE_BITS)
_INNER, _LAST = 1, 2


@dataclass(frozen=True, slots=True)
class Lexicon:
    nodes: NDArray[np.uint8]
    """By the top bits of a hash: whether a phrase goes on, or ends, here."""
    phrases: Hashes
    """Sorted."""
    concepts: Hashes
    """Two bit sets for each phrase: its concepts in the middle of a word, and at the end of one."""

    @classmethod
    def build(cls, entries: Mapping[str, int]) -> "Lexicon":
        """Takes folded phrases with their concept bits. One that ends in `*` may stop in the middle of a word."""
        nodes = np.zeros(1 << _NODE_BITS, np.uint8)
        concepts: dict[int, list[int]] = {}
        for phrase, bits in entries.items():
            state = 0
            for char in phrase.removesuffix("*"):
                nodes[state >> int(_TO_NODE)] |= _INNER
                state = (state + ord(char)) * int(MULTIPLIER) % 2**64
            nodes[state >> int(_TO_NODE)] |= _LAST
            both = concepts.setdefault(state, [0, 0])
            both[0] |= bits if phrase.endswith("*") else 0
            both[1] |= bits
        phrases = sorted(concepts)
        return cls(nodes, np.array(phrases, np.uint64), np.array([concepts[key] for key in phrases], np.uint64))

    def look_up(self, folded: Folded, starts: Indexes) -> Hashes:
        """For each token, the concepts of all phrases that begin with it."""
        found = np.zeros(len(starts), np.uint64)
        codes = folded.codes.astype(np.uint64)
        at, states = starts, np.zeros(len(starts), np.uint64)
        steps = []
        while len(at):
            states = (states + codes.take(at, mode="clip")) * MULTIPLIER
            nodes = self.nodes.take((states >> _TO_NODE).view(np.intp))
            at = at + 1
            steps.append((at, states, nodes))
            going = (nodes & _INNER).view(np.bool_).nonzero()[0]
            at, states = at.take(going), states.take(going)
        if not steps:
            return found
        lengths = np.repeat(np.arange(1, len(steps) + 1), [len(step[0]) for step in steps])
        ends, states, nodes = (np.concatenate(column) for column in zip(*steps, strict=True))
        last = (nodes >= _LAST).nonzero()[0]
        rows = self.phrases.searchsorted(states[last]) % len(self.phrases)
        real = self.phrases[rows] == states[last]
        last, rows = last[real], rows[real]
        word_ends = (folded.kinds.take(ends[last], mode="clip") < DIGIT) | (ends[last] >= len(codes))
        tokens = starts.searchsorted(ends[last] - lengths[last])
        np.bitwise_or.at(found, tokens, self.concepts[rows, word_ends.astype(np.intp)])
        return found
