"""Measures foot slide (foot skating) from the vertices of a character that walks straight over flat ground.

It needs no bone names: whatever part of the mesh is on the ground counts as a foot. It is plain numpy, and
`vertex_tracks` reads its input from Blender.
"""

import numpy as np

CONTACT_SHARE = 0.02  # of the character's height, within which a vertex is on the ground


def foot_slide(tracks: np.ndarray) -> float:
    """The speed of the planted foot over that of the body, from vertex positions [frames, vertices, 3].

    A foot that stays put gives 0, and one that is dragged along gives 1. The planted foot of a frame is the
    slowest vertex that is on the ground both then and in the next. Frames in the air are left out, and the
    result is the median of the rest.
    """
    points, heights = tracks[..., 0] + 1j * tracks[..., 1], tracks[..., 2]
    body_step = abs((points[-1] - points[0]).mean()) / (len(tracks) - 1)
    if not body_step:
        raise ValueError("The character does not travel, so its foot slide has no meaning.")
    ground = np.median(heights.min(axis=1))  # a median, since a toe may dip below the ground
    contact_height = ground + CONTACT_SHARE * (heights.max() - heights.min())
    in_the_air = np.maximum(heights[:-1], heights[1:]) >= contact_height
    steps = np.ma.masked_array(np.abs(np.diff(points, axis=0)), mask=in_the_air)
    return float(np.median(steps.min(axis=1).compressed()) / body_step)
