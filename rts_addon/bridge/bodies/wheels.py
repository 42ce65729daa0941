"""Finds a model's wheels: the pieces that are round about an axle across the unit, and reach the ground."""

from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Floats
from .pieces import PieceTree, RigidPiece

WHEEL_WORDS = {"wheel", "tyre", "tire", "axle", "sprocket", "idler", "roller", "roadwheel", "cartwheel"}
_NO_WHEEL = {"track", "tread", "foot", "feet", "leg", "paw", "hoof", "toe", "shield", "head", "body", "hull"}
LEAST_ASPECT = 0.8  # a wheel's least diameter over its greatest. A hexagon has 0.87
ROUND = 1.17  # the furthest that a wheel's vertex is from the axle, in radii. A square's corner is at 1.41
CLEARANCE, NAMED_CLEARANCE = 0.5, 1.6  # radii from a wheel down to the model's lowest point
_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)


@dataclass(frozen=True, eq=False)
class Wheel:
    """A piece that rolls. A hubcap has the `centre` and the `radius` of the wheel that it sits on."""

    piece: RigidPiece
    centre: Floats
    radius: float


def find_wheels(tree: PieceTree) -> list[Wheel]:
    """Return the wheels, with the loose parts on their axles. A name makes up for a rough shape."""
    wheels: list[Wheel] = []

    def is_free(piece: RigidPiece) -> bool:
        return not any(wheel.piece in piece.lineage() for wheel in wheels)

    for piece in tree.loose:
        if is_free(piece) and _is_a_wheel(piece, tree):
            wheels.append(Wheel(piece, _centre(piece), float(piece.extents[[0, 2]].max()) / 2))
    for piece in tree.loose if wheels else ():
        host = next((wheel for wheel in wheels if _sits_on(piece, wheel)), None)
        if host and is_free(piece) and piece not in host.piece.lineage():
            wheels.append(Wheel(piece, host.centre, host.radius))
    return wheels


def _is_a_wheel(piece: RigidPiece, tree: PieceTree) -> bool:
    length, width, height = piece.extents
    radius, is_named = max(length, height) / 2, bool(piece.words & WHEEL_WORDS)
    if min(length, height) <= LEAST_ASPECT * 2 * radius or "spare" in piece.words:
        return False
    clearance = (piece.box[0, 2] - tree.points[:, 2].min()) / radius
    if is_named:
        return bool(clearance < NAMED_CLEARANCE)
    if piece.joint.bone and any(child.children for child in piece.children):  # it bends
        return False
    offsets = piece.points - piece.middle
    spokes = (offsets[:, 0] + 1j * offsets[:, 2]) / radius
    reach = (spokes[:, None] * _DIRECTIONS).real.max(axis=0)  # of its convex hull
    is_round = np.abs(spokes).max() < ROUND and reach.min() > LEAST_ASPECT
    is_a_ball = width > LEAST_ASPECT * 2 * radius and np.linalg.norm(offsets, axis=1).max() < ROUND * radius
    return bool(is_round and not is_a_ball and clearance < CLEARANCE and not piece.words & _NO_WHEEL)


def _centre(piece: RigidPiece) -> Floats:
    """The middle of its box, or its origin if that is near: the box of an odd polygon is off its axle."""
    centre = piece.middle
    if np.hypot(*(piece.origin - centre)[[0, 2]]) < 0.06 * piece.extents[2]:
        centre[[0, 2]] = piece.origin[[0, 2]]
    return centre


def _sits_on(piece: RigidPiece, wheel: Wheel) -> bool:
    is_concentric = np.hypot(*(piece.middle - wheel.centre)[[0, 2]]) < 0.1 * wheel.radius
    is_beside = wheel.piece.holds(piece.middle, 0.3 * wheel.radius)
    return bool(is_concentric and is_beside and piece.extents[[0, 2]].max() <= 2.05 * wheel.radius)
