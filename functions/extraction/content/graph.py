"""The page as the model sees it: a tree whose leaves are the runs of text, with wrappers merged into one node."""

from dataclasses import dataclass

import numpy as np

from functions.extraction.content.words import Ints
from functions.extraction.layout import Layout


@dataclass(slots=True)
class Graph:
    """Nodes are in document order, and 0 is the root."""

    runs: Ints
    """The layout's run for each leaf."""
    leaves: Ints
    """The node of each leaf."""
    first_leaf: Ints
    end_leaf: Ints
    end_node: Ints
    parent: Ints
    previous: Ints
    following: Ints
    """The siblings on either side, or the number of nodes where there is none."""
    elements: Ints
    """The elements that hold text, sorted by node."""
    element_nodes: Ints


def build_graph(layout: Layout, runs: Ints, first_pieces: Ints, end_pieces: Ints) -> Graph:
    count = len(runs)
    first = np.array(layout.ends)[runs].searchsorted(first_pieces, "right")
    end = np.array(layout.starts)[runs].searchsorted(end_pieces)
    elements = np.flatnonzero(end > first)
    # Elements that cover the same leaves are one node. This key sorts the nodes into document order.
    each_leaf = np.arange(count)
    keys = np.concatenate([each_leaf * count + count - 1, first[elements] * (count + 1) + count - end[elements]])
    keys, nodes = np.unique(keys, return_inverse=True)
    leaves, size = nodes[:count], len(keys)
    node_of = np.zeros(len(first), np.intp)
    node_of[elements] = own = nodes[count:]
    first_leaf, end_leaf = keys // (count + 1), count - keys % (count + 1)

    parent = np.zeros(size, np.intp)
    parent[leaves] = node_of[np.array(layout.holders)[runs]]
    above = node_of[np.array(layout.parents)[elements]]
    parent[own[above != own]] = above[above != own]

    by_parent = parent[1:].argsort(kind="stable") + 1
    siblings = parent[by_parent[1:]] == parent[by_parent[:-1]]
    left, right = by_parent[:-1][siblings], by_parent[1:][siblings]
    previous, following = np.full(size, size), np.full(size, size)
    previous[right], following[left] = left, right

    order = own.argsort(kind="stable")
    end_node = first_leaf.searchsorted(end_leaf)
    return Graph(runs, leaves, first_leaf, end_leaf, end_node, parent, previous, following, elements[order], own[order])
