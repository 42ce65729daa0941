"""The rings under a crowd, of which only every other point is looked up on the ground."""

import numpy as np
from bl_ext.user_default.rts_preview.core.base.geometry2d import capsule_outlines, to_pairs
from bl_ext.user_default.rts_preview.ui.overlay.ground_draw import COARSE_SIDES, _half_draped


def test_rings_round_discs_and_long_bodies_lie_on_a_slope():
    def on_slope(_centres, flat):
        return np.dstack([flat, flat @ (0.4, -0.3) + 2])

    middles = np.array([(3.0, 1), (-8, 5)])
    outlines = capsule_outlines(np.array([0.5, 1]), np.array([0, 3 + 2j]), COARSE_SIDES)
    flat, centres = middles[:, None] + to_pairs(outlines), on_slope(None, middles[:, None])[:, 0]
    assert np.allclose(_half_draped(centres, flat, on_slope), on_slope(None, flat))
