"""The learned scorer: logistic regression on concepts, pairs of concepts and hashed words."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from functions.safety.features import Windows
from functions.safety.lexicon import Lexicon

WEIGHTS = Path(__file__).with_name("scorer.npz")


@dataclass(frozen=True, slots=True)
class Scorer:
    lexicon: Lexicon
    pairs: NDArray[np.float32]
    """A weight for each two concepts in one window. The diagonal is for each alone."""
    grams: NDArray[np.float32]
    bias: float

    def score(self, windows: Windows) -> NDArray[np.float64]:
        """Log odds, shifted so that a window above zero is to be flagged."""
        concepts = windows.concept_matrix().astype(np.float32)
        running = np.append(0.0, self.grams.take(windows.grams).sum(axis=0).cumsum(dtype=np.float64))
        words = (running[windows.stop] - running[windows.first]) * windows.gram_scales()
        # In small stacks, for which BLAS starts no threads.
        paired = np.matmul(concepts[:, None, :], self.pairs)[:, 0, :]
        scores: NDArray[np.float64] = np.einsum("ij,ij->i", paired, concepts) + words + self.bias
        return scores

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            nodes=self.lexicon.nodes,
            phrases=self.lexicon.phrases,
            concepts=self.lexicon.concepts,
            pairs=self.pairs,
            grams=self.grams.astype(np.float16),
            bias=self.bias,
        )


@cache
def load_scorer() -> Scorer:
    with np.load(WEIGHTS) as saved:
        lexicon = Lexicon(saved["nodes"], saved["phrases"], saved["concepts"])
        return Scorer(lexicon, saved["pairs"], saved["grams"].astype(np.float32), float(saved["bias"]))
