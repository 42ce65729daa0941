"""Projects points of the world to the pixels of one view, and culls them against its frustum."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Bools, Floats

_LEAST_DEPTH = 1e-9  # a point with less is behind the eye


class Projection:
    """One view's map from the world to its pixels, which count from the bottom left corner."""

    def __init__(self, matrix: Iterable[Iterable[float]], lens: float, width: int, height: int) -> None:
        """`matrix` is the view-projection matrix, and `lens` the first entry of the projection's own."""
        x, y, _, depth = matrix
        self._half_width, self._half_height = width / 2, height / 2
        # The rows give a point's offset from the centre in pixels, times its depth, and then that depth.
        self._rows = [each * width / 2 for each in x], [each * height / 2 for each in y], list(depth)
        rows = np.array(self._rows)
        self._linear, self._offset = rows[:, :3], rows[:, 3:]
        self._half_size = np.array([[width / 2], [height / 2]])
        self._focal_length = lens * width / 2  # the pixels to a unit of length at a depth of 1

    def pixel_of(self, x: float, y: float, z: float) -> tuple[float, float] | None:
        """Return one point's pixel, or None if it is out of view. For a few points it beats `locate`."""
        (xx, xy, xz, x0), (yx, yy, yz, y0), (dx, dy, dz, d0) = self._rows
        if (depth := dx * x + dy * y + dz * z + d0) <= _LEAST_DEPTH:
            return None
        across, up = (xx * x + xy * y + xz * z + x0) / depth, (yx * x + yy * y + yz * z + y0) / depth
        in_view = abs(across) <= self._half_width and abs(up) <= self._half_height  # which NaN is not
        return (across + self._half_width, up + self._half_height) if in_view else None

    def project(self, points: Floats) -> tuple[Floats, Bools]:
        """Return the pixels [N, 2] of points [N, 3], and which of them are in view."""
        pixels, outside, _ = self.locate(points)
        return pixels, outside <= 0

    def locate(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each point's pixel, its distance outside the view, and the pixels to a unit of length there.

        The distance is a length in the world. It is not positive in view, and infinite behind the eye.
        """
        clip = self._clip(points)  # in place from here on, since this runs on whole armies
        pixels, depth = clip[:2], clip[2]
        behind = depth <= _LEAST_DEPTH
        depth[behind] = 1
        pixels /= depth
        zoom = self._focal_length / depth
        beyond = np.abs(pixels)
        beyond -= self._half_size
        outside = np.maximum(*beyond)
        outside /= zoom
        outside[behind] = np.inf
        pixels += self._half_size
        return pixels.T, outside, zoom

    def may_show(self, starts: Floats, ends: Floats) -> Bools:
        """False for each segment that has both ends beyond one side of the view."""
        clips = np.stack([self._clip(starts), self._clip(ends)])
        offsets, edges = clips[:, :2], clips[:, 2:] * self._half_size
        return ~((offsets > edges).all(axis=0) | (offsets < -edges).all(axis=0)).any(axis=0)

    def pixel_size(self, points: Floats) -> Floats:
        """[N]: the length in the world that one pixel covers at each point."""
        return np.abs(self._clip(points)[2]) / self._focal_length

    def _clip(self, points: Floats) -> Floats:
        """[3, N]. Long rows are several times quicker to work on than short ones."""
        clip = self._linear @ points.T
        clip += self._offset
        return clip
