"""The rings under a crowd, each of which is flat, in a plane that is fitted to the ground."""

import numpy as np
from bl_ext.user_default.rts_preview.ui.overlay.ground_draw import _ring_planes


def test_rings_round_discs_and_long_bodies_lie_on_a_slope():
    def on_slope(_centres, flat):
        return np.dstack([flat, flat @ (0.4, -0.3) + 2])

    feet = on_slope(None, np.array([[(3.0, 1)], [(-8, 5)]]))[:, 0]
    centres, ahead, left = _ring_planes(feet, np.array([0.5, 1]), np.array([0, 3 + 4j]), on_slope)
    points = np.stack([centres, centres + ahead, centres + left], axis=1)
    assert np.allclose(points, on_slope(None, points[..., :2])) and np.allclose(centres, feet)
    assert np.allclose(ahead[:, :2], [(0.5, 0), (0.6, 0.8)])
    assert np.allclose(left[:, :2], [(0, 0.5), (-0.8, 0.6)])
