"""The triangle index finds the same triangles with a loose grid as without."""

import numpy as np

from rts_addon.core.navigation.ground import triangle_index


def test_a_loose_grid_finds_the_same_triangles(monkeypatch):
    chance = np.random.default_rng(0)
    sizes = chance.choice([0.1, 1, 1, 1, 8], (3000, 1, 1))
    vertices = (chance.uniform(0, 30, (3000, 1, 3)) + sizes * chance.uniform(0, 1, (3000, 3, 3))).reshape(
        -1, 3
    )
    points = chance.uniform(-2, 40, (3000, 2)) @ (1, 1j)

    def found(least):
        monkeypatch.setattr(triangle_index, "MIN_LOOSE", least)
        index = triangle_index.TriangleIndex(vertices, np.arange(9000).reshape(-1, 3), 0.05)
        hits, boxed = index.columns(points), index.in_boxes(points, points + 0.7 + 0.4j)
        return [sorted(zip(*pairs, strict=True)) for pairs in ((hits.row, hits.triangle), boxed)]

    loose = found(0)
    assert all(loose) and loose == found(10**9)
