"""Turns a rig's wheels by the distance that it has driven, and its turret, gun or head by its aim.

The result is a function of the render state alone, so it is the same in play, after a seek and in a bake.
"""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ...core.base.arrays import Floats
from ...core.base.geometry2d import wrapped
from ..blender.change_tracker import changes
from ..blender.hierarchy import Part
from ..blender.meshes import transformed
from ..posing.offsets import Joint, PoseOffsets
from ..posing.rotations import about, to_matrices, to_quaternions, turned, unit
from ..posing.skeleton import JointTree
from ..protocols import UnitTypeProperties
from ..rig.clip_table import ClipTable
from ..rig.size import ModelSize
from .pieces import PieceTree, RigidPiece
from .turrets import Turret, find_head, find_turret
from .wheels import Wheel, find_wheels

ROLLING = ("WHEELS", "TRACKS")
NECK_LIMITS = np.radians([80, 60])  # a head yaws and pitches no further, whatever the aim
_LEFT, _UP = np.array([0, 1.0, 0]), np.array([0, 0, 1.0])
_PITCH, _YAW, _FIRST_WHEEL = 0, 1, 2  # the columns of the angles that drive the hinges


@dataclass(frozen=True, eq=False)
class _Hinge:
    """One rotation of one joint."""

    joint: Joint
    axis: Floats  # in the unit's frame
    pivot: Floats  # in the joint's own space
    angle: int  # its column


class MovingParts:
    """The wheels and the turret of one rig. It holds none of Blender's data."""

    def __init__(
        self, parts: list[Part], size: ModelSize, unit_type: UnitTypeProperties, clip_table: ClipTable
    ) -> None:
        frame = size.frame(unit_type)
        tree = PieceTree(parts, frame)
        wheels = find_wheels(tree) if unit_type.locomotion in ROLLING else []
        turret = find_turret(tree, by_shape=True) if aims_by_itself(unit_type) else None
        head = find_head(tree) if aims_by_itself(unit_type) and not turret else None
        self._hinges = [*_aiming_hinges(turret or head), *_rolling_hinges(wheels, clip_table)]
        self._rest_yaw = turret.rest_yaw if turret else 0
        self._limits = NECK_LIMITS if head else np.full(2, math.pi)
        self._radii = np.array([wheel.radius for wheel in wheels]) / size.height  # in heights
        self._sides = np.array([wheel.centre[1] for wheel in wheels]) / size.height
        self.joints = tuple(dict.fromkeys(hinge.joint for hinge in self._hinges))
        if self.joints:
            self._skeleton = JointTree(parts, frame, clip_table.channels, self.joints)
            self._numbers = [self._skeleton.index[joint] for joint in self.joints]
            self._mirroring = np.array([_mirroring(parts, joint) for joint in self.joints])  # [J, 3]
            self._rest = self._channel_matrices(clip_table.channels.rest[None])[1][0]

    def offsets(self, poses: Floats, odometer: Floats, aim: Floats, height: Floats) -> PoseOffsets:
        """Return what to add to the clips' poses [n, C]. The rest is by row, as in `RenderState`."""
        yaw, pitch = np.clip(aim, -self._limits, self._limits).T
        driven = (odometer[:, :1] / height[:, None]) - odometer[:, 1:] * self._sides  # the outer go further
        angles = np.column_stack([-pitch, yaw - self._rest_yaw, wrapped(driven / self._radii)])
        spaces, clips = self._channel_matrices(poses)
        wanted = clips.copy()
        for hinge in self._hinges:
            number = self.joints.index(hinge.joint)
            matrix, space = wanted[:, number], spaces[:, number, :3, :3]
            pivot = turned(clips[:, number, :3, :3], hinge.pivot) + clips[:, number, :3, 3]
            if hinge.angle >= _FIRST_WHEEL:  # whatever the clip does to turn a wheel is replaced
                matrix[:, :3, :3] = self._rest[number, :3, :3]
                matrix[:, :3, 3] = pivot - self._rest[number, :3, :3] @ hinge.pivot
            axis = unit(np.linalg.pinv(space) @ hinge.axis) * np.sign(np.linalg.det(space))[:, None]
            turn = to_matrices(about(axis, angles[:, hinge.angle]))
            matrix[:, :3, :3] = turn @ matrix[:, :3, :3]
            matrix[:, :3, 3] = pivot + turned(turn, matrix[:, :3, 3] - pivot)
        rotation = to_quaternions(self._rotations(clips).swapaxes(-1, -2) @ self._rotations(wanted))
        return PoseOffsets(self.joints, rotation, (wanted - clips)[..., :3, 3])

    def _channel_matrices(self, poses: Floats) -> tuple[Floats, Floats]:
        """Return the space that each joint's channels are in, and the matrix that they make: [n, J, 4, 4]."""
        spaces, matrices = (each[:, self._numbers] for each in self._skeleton.spaces_and_matrices(poses))
        return spaces, np.linalg.pinv(spaces) @ matrices  # a clip may scale a parent to nothing

    def _rotations(self, matrices: Floats) -> Floats:
        return (unit(matrices[..., :3, :3].swapaxes(-1, -2)) * self._mirroring[..., None]).swapaxes(-1, -2)


_known: WeakKeyDictionary[ClipTable, tuple[object, MovingParts]] = WeakKeyDictionary()


def moving_parts_of(
    parts: list[Part], size: ModelSize, unit_type: UnitTypeProperties | None, clip_table: ClipTable
) -> MovingParts | None:
    """Return a rig's moving parts, or None if it has none. A walker that does not aim is not searched."""
    if not unit_type or not (unit_type.locomotion in ROLLING or aims_by_itself(unit_type)):
        return None
    settings = unit_type.forward, unit_type.locomotion, aims_by_itself(unit_type)
    stamp = settings, changes.stamp(part.obj for part in parts)
    if clip_table not in _known or _known[clip_table][0] != stamp:
        _known[clip_table] = stamp, MovingParts(parts, size, unit_type, clip_table)
    found = _known[clip_table][1]
    return found if found.joints else None


def aims_by_itself(unit_type: UnitTypeProperties) -> bool:
    """Whether some part of it turns to the target while the body does not."""
    has_a_turret = unit_type.turret_turn_rate or unit_type.turret_arc or unit_type.turret_elevation
    return not unit_type.can_move or bool(has_a_turret and unit_type.attack == "RANGED")


def _hinge(piece: RigidPiece, axis: Floats, pivot: Floats, angle: int) -> _Hinge:
    return _Hinge(piece.joint, axis, transformed(pivot, np.linalg.pinv(piece.matrix)), angle)


def _aiming_hinges(turret: Turret | None) -> list[_Hinge]:
    """A gun that is no child of its turret pitches first, and is then carried round."""
    if not turret:
        return []
    across = np.array([-math.sin(turret.rest_yaw), math.cos(turret.rest_yaw), 0])
    return [
        *(_hinge(piece, across, turret.pitch_pivot, _PITCH) for piece in turret.pitching),
        *(_hinge(piece, _UP, turret.yaw_pivot, _YAW) for piece in turret.yawing),
    ]


def _rolling_hinges(wheels: list[Wheel], clip_table: ClipTable) -> list[_Hinge]:
    return [
        _hinge(_spun_piece(wheel.piece, clip_table), _LEFT, wheel.centre, column)
        for column, wheel in enumerate(wheels, _FIRST_WHEEL)
    ]


def _spun_piece(outermost: RigidPiece, clip_table: ClipTable) -> RigidPiece:
    """Of a wheel and the empties or bones that hold only it, return the one that the clips turn the most."""
    chain = [outermost]
    while not len(chain[-1].own_points) and len(chain[-1].children) == 1:
        chain += chain[-1].children

    def spin(piece: RigidPiece) -> float:
        part, prefix = piece.joint.part, piece.joint.path("rotation_")
        channels = clip_table.channels.column.items()
        own = [column for (of, path, _), column in channels if of == part and path.startswith(prefix)]
        return float(clip_table.spread[own].max(initial=0))

    return max(chain, key=spin)


def _mirroring(parts: list[Part], joint: Joint) -> Floats:
    """The signs of a joint's scale, without which its matrix does not tell its rotation."""
    owner = joint.owner([part.obj for part in parts])
    return np.where(np.multiply(owner.scale, getattr(owner, "delta_scale", 1)) < 0, -1, 1)
