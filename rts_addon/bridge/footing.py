"""The ground that many copies of a model take up.

Measuring thousands one by one would take seconds. A model is measured in a few standard poses, of size and of
lean, and each copy takes the shape of the nearest, turned and stretched to fit.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.navigation.ground import Obstacle
from ..core.navigation.outlines import area
from ..core.plane import to_points
from . import scenery
from .caches import file_cache
from .surface import Surface

SIZE_STEPS, LEAN_STEPS = 4, 2  # in a doubling; in the length of an axis
ROUND = 0.75  # the share of its disc that a footprint fills, from which the disc will do
SMALL = 0.25  # in unit heights: the radius up to which it always will
MOST_KEPT = 4096

_measured: dict[Any, Obstacle | None] = file_cache({})


@dataclass(frozen=True, eq=False)
class Copy:
    """Matrices are [4, 4], to the world."""

    matrix: Floats
    pieces: Sequence[tuple[Surface, Floats]]


def discs(copies: list[Copy], unit_height: float) -> list[Any]:
    """What a unit walks up to, as round obstacles."""
    return _shapes(copies, unit_height, outlined=False)


def footprints(copies: list[Copy], unit_height: float) -> list[Obstacle | None]:
    """With the ground level with each one's foot. One that has tumbled gets a disc, which costs far less."""
    return _shapes(copies, unit_height, outlined=True)


def _shapes(copies: list[Copy], unit_height: float, outlined: bool) -> list[Obstacle | None]:
    if not copies:
        return []
    matrix = np.array([copy.matrix for copy in copies], float)
    poses = _standard_poses(matrix[:, :3, :3])
    stretch = (matrix[:, :3, :3] @ np.linalg.pinv(poses))[:, :2, :2]
    alike = defaultdict(list)
    for index, (copy, pose) in enumerate(zip(copies, poses, strict=True)):
        alike[_model_of(copy), pose.tobytes(), unit_height, outlined].append(index)
    if len(_measured) > MOST_KEPT:
        _measured.clear()
    shapes: list[Obstacle | None] = [None] * len(copies)
    for key, indices in alike.items():
        if key not in _measured:
            _measured[key] = _measure(copies[indices[0]], poses[indices[0]], unit_height, outlined)
        if model := _measured[key]:
            for index, shape in zip(
                indices, _placed(model, stretch[indices], matrix[indices, :2, 3]), strict=True
            ):
                shapes[index] = shape
    return shapes


def _standard_poses(axes: Floats) -> Floats:
    """[n, 3, 3], the same however each is turned about the vertical."""
    size = np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)
    unit = axes / size
    flat = unit[:, 0] + 1j * unit[:, 1]
    level = flat[np.arange(len(flat)), (np.abs(flat) * (2, 1.5, 1)).argmax(axis=1)]
    flat *= np.exp(-1j * np.angle(level))[:, None]
    lean = np.round(np.stack([flat.real, flat.imag, unit[:, 2]], axis=1) * LEAN_STEPS) + 0.0
    lean /= np.maximum(np.linalg.norm(lean, axis=1, keepdims=True), 1)
    return lean * 2 ** (np.round(np.log2(size) * SIZE_STEPS) / SIZE_STEPS)


def _arrangement(copy: Copy) -> Floats:
    """[pieces, 4, 4], in the copy's own space."""
    return (
        np.round(np.linalg.pinv(copy.matrix) @ np.array([place for _, place in copy.pieces], float), 3) + 0.0
    )


def _model_of(copy: Copy) -> tuple[Any, ...]:
    is_plain = all(place is copy.matrix for _, place in copy.pieces)
    return *(surface.digest for surface, _ in copy.pieces), is_plain or _arrangement(copy).tobytes()


def _measure(copy: Copy, pose: Floats, unit_height: float, outlined: bool) -> Obstacle | None:
    if not copy.pieces:
        return None
    matrix = np.eye(4)
    matrix[:3, :3] = pose
    placed = zip(copy.pieces, matrix @ _arrangement(copy), strict=True)
    triangles = np.concatenate([surface.triangles(place) for (surface, _), place in placed])
    if not outlined or np.count_nonzero(pose[2]) > 1:
        return scenery.disc((0, 0, 0), triangles, unit_height)
    if not (shape := scenery.obstacle((0, 0, 0), triangles, unit_height, None)):
        return None
    loops = list(map(to_points, shape.outlines or ()))
    corners = np.concatenate(loops)
    middle = complex(corners.real.min() + corners.real.max(), corners.imag.min() + corners.imag.max()) / 2
    radius = float(np.abs(corners - middle).max())
    if radius > SMALL * unit_height and sum(map(area, loops)) < ROUND * np.pi * radius**2:
        return shape
    return Obstacle((middle.real, middle.imag), radius=radius)


def _placed(model: Obstacle, stretch: Floats, origin: Floats) -> list[Obstacle]:
    """`stretch` is [n, 2, 2], and `origin` [n, 2]."""
    places = map(tuple, np.round(origin + (stretch * model.position).sum(axis=2), 5).tolist())
    if model.radius:
        radii = np.round(model.radius * np.linalg.norm(stretch, axis=1).max(axis=1), 5)
        return [
            Obstacle(at, radius=max(radius, 1e-3)) for at, radius in zip(places, radii.tolist(), strict=True)
        ]
    loops = [
        np.round((stretch[:, None] * np.array(loop)[:, None]).sum(axis=3), 5).tolist()
        for loop in model.outlines or ()
    ]
    return [
        Obstacle(at, outlines=tuple(tuple(map(tuple, loop)) for loop in own))
        for at, own in zip(places, zip(*loops, strict=True), strict=True)
    ]
