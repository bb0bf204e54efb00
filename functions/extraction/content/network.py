"""The content model: a small network that passes messages along the page's tree, evaluated by numpy alone."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from functions.extraction.content.features import Bag, Features
from functions.extraction.content.words import Floats, Hashes

WEIGHTS = Path(__file__).with_name("weights.npz")
NEIGHBOURS = 7  # itself, its parent, the siblings on either side, all below it, all above it, its heading
_SERIAL_PRODUCT = 250_000

Weights = Mapping[str, NDArray[Any]]


@cache
def shipped_weights() -> Weights:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def masses(features: Features) -> Floats:
    """How much each node counts in the average of a subtree."""
    mass = np.full(len(features.measures), 2, np.float32)
    mass[features.graph.leaves] += np.sqrt(features.sizes)
    return mass


def known_words(bag: Bag, vocabulary: Hashes) -> Bag:
    """The words of the bag that the model has learned, as positions in its vocabulary."""
    positions = vocabulary.searchsorted(bag.hashes).clip(max=len(vocabulary) - 1)
    known = np.flatnonzero(vocabulary.take(positions) == bag.hashes)
    return Bag(bag.nodes[known], positions[known].astype(np.uint32), bag.weights[known])


def score(features: Features, weights: Weights) -> Floats:
    """For each leaf, the probability that it is main content."""
    graph, size = features.graph, len(features.measures)
    names = _embed(known_words(features.names, weights["names"]), weights["name_vectors"], size)
    words = _embed(known_words(features.words, weights["words"]), weights["word_vectors"], size)
    state = _layer(np.hstack([features.measures, names, words]), weights["input"], weights["input_bias"])

    # In document order a subtree is a range, so sums over subtrees and over ancestors are differences of running sums.
    mass = masses(features)
    running_mass = np.append(0, mass.cumsum(dtype=np.float64))
    per_mass = (1 / (running_mass[graph.end_node] - running_mass[:-1])).astype(np.float32)[:, None]
    by_end = graph.end_node.argsort(kind="stable")
    closed = graph.end_node[by_end].searchsorted(np.arange(size), "right")
    per_depth = ((np.arange(1, size + 1) - closed) ** -0.5).astype(np.float32)[:, None]
    adjacent = np.stack(
        [np.arange(size), graph.parent, graph.previous, graph.following, graph.parent, graph.parent, features.headings],
        1,
    )
    width = state.shape[1]
    padded = np.zeros((size + 1, width), np.float32)
    running: NDArray[Any] = np.zeros((size + 1, 3 * width), np.float32 if size < 5000 else np.float64)
    pairs = np.result_type(running, np.complex64)  # as complex numbers, two columns are summed in the time of one
    for matrix, bias in zip(weights["layers"], weights["layer_biases"], strict=True):
        padded[:-1] = state
        terms = np.hstack([state * mass[:, None], state, state.take(by_end, axis=0)], dtype=running.dtype)
        terms.view(pairs).cumsum(axis=0, out=running[1:].view(pairs))
        below, opened, ended = running[:, :width], running[:, width : 2 * width], running[:, 2 * width :]
        seen = padded.take(adjacent, axis=0)
        seen[:, 4] = (below[graph.end_node] - below[:-1]) * per_mass
        seen[:, 5] = (opened[1:] - ended[closed]) * per_depth
        state += _layer(seen.reshape(size, -1), matrix, bias)
    logits = (state[graph.leaves] * weights["output"]).sum(axis=1) + weights["output_bias"]
    scores: Floats = 1 / (1 + np.exp(-logits.clip(-20, 20)))
    return scores


def _embed(bag: Bag, vectors: Floats, size: int) -> Floats:
    sums = np.zeros((size, vectors.shape[1]), np.float32)
    if len(starts := np.flatnonzero(np.diff(bag.nodes, prepend=-1))):
        sums[bag.nodes[starts]] = np.add.reduceat(vectors.T.take(bag.hashes, axis=1) * bag.weights, starts, axis=1).T
    return sums


def _layer(inputs: Floats, matrix: Floats, bias: Floats) -> Floats:
    """Multiplies in slices too small for BLAS to wake its threads, which would spin for longer than a page takes."""
    rows = _SERIAL_PRODUCT // matrix.size
    even = len(inputs) // rows * rows
    slices = inputs[:even].reshape(-1, rows, len(matrix)) @ matrix
    out: Floats = np.concatenate([slices.reshape(even, len(bias)), inputs[even:] @ matrix])
    out += bias
    np.maximum(out, 0, out=out)
    return out
