"""Finds the connected components of a graph, by union-find with path halving."""

from collections.abc import Iterable

import numpy as np

from .arrays import Ints


def component_roots(count: int, edges: Iterable[tuple[int, int]]) -> Ints:
    """[count]: for each node, the one node that stands for its component."""
    parent = list(range(count))

    def root(node: int) -> int:
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for one, other in edges:
        parent[root(other)] = root(one)
    return np.array([root(node) for node in range(count)], int)
