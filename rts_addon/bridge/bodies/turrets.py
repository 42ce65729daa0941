"""Finds what a model aims with: a turret, a gun or a head, by their names or else by a barrel's shape."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.base.arrays import Floats
from .pieces import PieceTree, RigidPiece

TURRET_WORDS = {"turret", "turntable", "swivel"}
GUN_WORDS = {"gun", "cannon", "canon", "ballista", "launcher", "mortar", "howitzer", "machinegun", "minigun"}
_NO_GUN = {"tail", "arm", "leg", "wing", "rotor", "blade", "pole", "shaft", "oar", "rail", "bowsprit", "boom"}
_HOLDING = {"hand", "palm", "wrist", "forearm"}  # a weapon in a hand is aimed by the clips
SLENDER = 3.5  # a barrel is this many times longer than it is thick
ASKEW = math.radians(12)  # a barrel that rests further from straight ahead than this is turned there


@dataclass(frozen=True, eq=False)
class Turret:
    """The pieces that aim. One piece may both yaw and pitch."""

    yawing: list[RigidPiece]  # the turret, and what lies on it without being its child
    yaw_pivot: Floats
    pitching: list[RigidPiece]
    pitch_pivot: Floats
    rest_yaw: float = 0  # of the barrel, from straight ahead

    @property
    def is_a_bare_gun(self) -> bool:
        return self.yawing[0] in self.pitching


def find_turret(tree: PieceTree, by_shape: bool) -> Turret | None:
    """Return the turret or the bare gun. Without `by_shape`, a piece has to be named as one."""
    turret = _largest(
        [piece for piece in tree.loose if piece.words & TURRET_WORDS and _is_raised(piece, tree)]
    )
    guns = [piece for piece in tree.loose if piece is not turret and _is_named_a_gun(piece)]
    if not guns and (by_shape or turret):
        guns = [piece for piece in tree.loose if piece is not turret and _looks_like_a_barrel(piece, tree)]
    guns = [gun for gun in guns if not any(piece.words & _HOLDING for piece in gun.lineage())]
    if turret:
        guns = [gun for gun in guns if gun not in turret.lineage() and _touches(gun, turret)]
    gun = max(guns, key=lambda piece: piece.extents[:2].max(), default=None)
    turret = turret or (_mount_of(gun, tree) if gun else None)
    if not turret:
        return Turret([gun], (pivot := _trunnion(gun, None)), [gun], pivot) if gun else None
    pivot = _ring_centre(turret)
    guns = _outermost([each for each in guns if gun and _are_twins(each, gun)])
    riders = [piece for piece in tree.loose if piece not in turret.lineage() and _rides(piece, turret)]
    yawing = _outermost([turret, *guns, *riders])
    if not gun:
        return Turret(yawing, pivot, [], pivot)
    x, y = (gun.middle - pivot)[:2]
    rest_yaw = math.atan2(y, x) if gun.extents[1] > math.tan(ASKEW) * gun.extents[0] + gun.extents[2] else 0
    is_backward = not rest_yaw and x < -gun.extents[0] / 4
    return Turret(yawing, pivot, guns, _trunnion(gun, pivot), math.pi if is_backward else rest_yaw)


def find_head(tree: PieceTree) -> Turret | None:
    """Return the head as a turret that turns about its own origin, or about its base."""
    head = _largest([piece for piece in tree.loose if "head" in piece.words])
    if not head:
        return None
    pivot = head.origin if head.joint.bone else _ring_centre(head)
    return Turret([head], pivot, [head], pivot)


def _largest(pieces: list[RigidPiece]) -> RigidPiece | None:
    """Of a `Turret_Base` and the `Turret_Head` on it, only the second turns."""
    turning = [piece for piece in pieces if not piece.words & {"base", "stand", "foot", "ring"}] or pieces
    return max(turning, key=lambda piece: float(np.prod(piece.extents)), default=None)


def _outermost(pieces: list[RigidPiece]) -> list[RigidPiece]:
    unique = list(dict.fromkeys(pieces))
    return [piece for piece in unique if not any(above in unique for above in list(piece.lineage())[1:])]


def _is_raised(piece: RigidPiece, tree: PieceTree) -> bool:
    low, high = tree.points[:, 2].min(), tree.points[:, 2].max()
    return bool(piece.box[0, 2] > low + 0.05 * (high - low))


def _slenderness(piece: RigidPiece) -> float:
    """Its length over its thickness, along its own principal axes."""
    offsets = piece.points - piece.points.mean(axis=0)
    spans = np.sort(np.ptp(offsets @ np.linalg.eigh(offsets.T @ offsets)[1], axis=0))
    return float(spans[2] / max(spans[1], 1e-9))


def _is_named_a_gun(piece: RigidPiece) -> bool:
    """A cart's barrel is a cask."""
    return bool(piece.words & GUN_WORDS) or ("barrel" in piece.words and _slenderness(piece) > 2)


def _looks_like_a_barrel(piece: RigidPiece, tree: PieceTree) -> bool:
    """A slender piece that lies along the unit, high up and near its centre line, and reaches ahead."""
    low, high = tree.points.min(axis=0), tree.points.max(axis=0)
    x, y, z = (piece.middle - low) / np.maximum(high - low, 1e-9)
    is_slender = piece.extents[0] > max(SLENDER * piece.extents[1:].max(), 0.15 * (high - low)[0])
    return bool(is_slender and x > 0.55 and abs(y - 0.5) < 0.2 and z > 0.5 and not piece.words & _NO_GUN)


def _touches(gun: RigidPiece, turret: RigidPiece) -> bool:
    gap = np.maximum(gun.box[0] - turret.box[1], turret.box[0] - gun.box[1])
    return bool(gap.max() < 0.1 * turret.extents.max())


def _are_twins(one: RigidPiece, other: RigidPiece) -> bool:
    return bool(np.abs(one.box - other.box)[:, [0, 2]].max() <= 0.1 * other.extents.max())


def _mount_of(gun: RigidPiece, tree: PieceTree) -> RigidPiece | None:
    """The turret of a gun, where no name tells it: the largest raised piece that the gun sticks out of."""
    low, height = tree.points[:, 2].min(), np.ptp(tree.points[:, 2])

    def is_a_mount(piece: RigidPiece) -> bool:
        shape = piece.own_points if len(piece.own_points) else piece.points
        is_high = piece.box[0, 2] > low + 0.3 * height and shape[:, 2].max() > gun.middle[2]
        is_stout = np.ptp(shape[:, 1]) > 1.5 * gun.extents[1:].min()
        is_smaller = np.ptp(shape[:, 0]) < 0.8 * np.ptp(tree.points[:, 0])
        return bool(is_high and is_stout and is_smaller and _touches(gun, piece))

    return _largest([piece for piece in tree.loose if gun not in piece.lineage() and is_a_mount(piece)])


def _rides(piece: RigidPiece, turret: RigidPiece) -> bool:
    """Whether a loose piece, such as a hatch or an aerial, lies on the turret."""
    foot = np.append(piece.middle[:2], piece.box[0, 2])
    is_above_its_ring = foot[2] > turret.box[0, 2] + 0.1 * turret.extents[2]
    return is_above_its_ring and turret.holds(foot, 0.05 * turret.extents.max())


def _ring_centre(turret: RigidPiece) -> Floats:
    """Its origin if that is near the middle of its base, as a modeller puts it, or else that middle."""
    points = turret.own_points if len(turret.own_points) else turret.points
    base = points[points[:, 2] <= points[:, 2].min() + 0.15 * np.ptp(points[:, 2])]
    low, high = base.min(axis=0), base.max(axis=0)
    is_placed = (np.abs(turret.origin - (low + high) / 2) <= (high - low) * (0.3, 0.1, 0))[:2].all()
    if turret.holds(turret.origin, 0.1 * turret.extents[2]) and (is_placed or turret.joint.bone):
        return turret.origin
    return np.append((low + high)[:2] / 2, low[2])


def _trunnion(gun: RigidPiece, ring: Floats | None) -> Floats:
    """Where a gun hinges: at its origin if that was placed, or else at its breech, or its middle if bare."""
    is_placed = gun.holds(gun.origin, 0.15 * gun.extents.max())
    if ring is None:
        return gun.origin if is_placed else gun.middle
    distances = np.hypot(*(gun.points - ring)[:, :2].T)
    breech = gun.points[distances <= distances.min() + 0.15 * np.ptp(distances)].mean(axis=0)
    is_near = np.linalg.norm(gun.origin - breech) < 0.4 * gun.extents.max()
    return gun.origin if is_placed and is_near else breech
