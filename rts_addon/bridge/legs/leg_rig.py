"""A rig's legs as foot IK uses them: it reads the feet from clips, and gives IK goals for a footing."""

from dataclasses import dataclass

import numpy as np

from ...core.animation.layers import Layers
from ...core.base.arrays import Floats
from ...core.base.geometry2d import Points, to_pairs
from ...core.legs.motion import BodyPlaces, ClipFeet, Footing, StandingPose
from ..posing.rotations import CONJUGATE, about, between, dot, from_channels, to_matrices, turned
from ..rig.channels import quaternion_product
from ..rig.clip_table import ClipTable
from .contacts import ContactTable
from .leg_ik import UP, LegGoals, LegSolver
from .tail import lift_clear

# How far the hips come down, in lengths of a leg. A foot that needs more peels off the ground.
DEEPEST_DROP = 0.3
DROP_FOR_DRIFT = 0.1  # for a locked foot that the body has left behind


@dataclass(frozen=True, eq=False)
class LegRig:
    """The legs of all units that have one shape and one clip table. It holds none of Blender's data."""

    clip_table: ClipTable
    solver: LegSolver
    contacts: ContactTable
    standing: StandingPose

    def clip_feet(self, layers: Layers) -> ClipFeet:
        contacts = self.contacts.blend(layers)
        sole = self.solver.pose(self.clip_table.poses(layers)).sole + contacts.sole_error
        points, z = sole[..., 0] + 1j * sole[..., 1], sole[..., 2]
        centre = points.mean(axis=2)
        return ClipFeet(
            centre,
            points - centre[..., None],
            z - z.min(axis=2, keepdims=True),
            contacts.lift,
            contacts.is_down,
            contacts.to_go,
            contacts.travel,
            contacts.gait,
            np.count_nonzero(layers.weight, axis=1) == 1,
            contacts.lying,
        )

    def goals(
        self, layers: Layers, poses: Floats, bodies: BodyPlaces, tilt: Floats, footing: Footing
    ) -> LegGoals:
        """Return what takes the poses [n, C] to a footing, under roots that have this roll and pitch [n, 2].

        The work is done in each unit's upright frame, in its heights.
        """
        pose, contacts, size = self.solver.pose(poses), self.contacts.blend(layers), bodies.size[:, None]
        to_unit = np.exp(-1j * bodies.heading)[:, None]
        sole = pose.sole + contacts.sole_error
        base = np.concatenate([sole[..., :2].mean(axis=2), sole[..., 2:].min(axis=2)], axis=2)
        # Between two ticks a locked foot keeps to its spot, and any other to the curve of its clip.
        spot = np.where(
            footing.is_locked,
            (footing.spot - bodies.position[:, None]) * to_unit / size,
            base[..., 0] + 1j * base[..., 1] + footing.drift * to_unit / size,
        )
        lift = contacts.lift * (1 - footing.stall[:, None])
        lift += np.maximum(footing.hop / size - np.maximum(lift, 0), 0)
        z = (footing.level - bodies.z[:, None]) / size + lift
        turns = quaternion_product(_laid_on(footing.slope * to_unit), about(UP, footing.yaw))
        targets = np.dstack([spot.real, spot.imag, z]) + turned(to_matrices(turns), pose.end - base)

        # A standing body pitches about its hips, so that its legs stay upright.
        body_turn = _laid_on(footing.body_slope * to_unit[:, 0])
        body_axes = to_matrices(body_turn)
        pivot = UP * (contacts.floor + self.standing.hip_height * (1 - contacts.lying))[:, None]
        shift = pivot - turned(body_axes, pivot)
        shift[:, 2] += (footing.body_level - bodies.z) / bodies.size - contacts.floor
        shift[:, :2] += to_pairs(footing.body_shift * to_unit[:, 0] / bodies.size)
        hips = turned(body_axes[:, None], pose.hip) + shift[:, None]
        reach, drift = self.solver.reach(pose), to_pairs(footing.drift * to_unit / size)
        for_the_ground = self._drop(hips - targets + np.dstack([drift, np.zeros(reach.shape)]), reach)
        drop = np.minimum(
            self._drop(hips - targets, reach), for_the_ground + DROP_FOR_DRIFT * self.standing.reach
        )
        drop *= 1 - contacts.lying
        shift[:, 2] -= drop
        # A foot that is still out of reach peels straight up. Drawn towards its hip, it would scrape along.
        targets[..., 2] += np.maximum(_too_high(hips - targets, reach) - drop[:, None], 0)

        tail_lift = np.zeros(len(shift))
        if pose.tail.size:
            tail = turned(body_axes[:, None], pose.tail) + shift[:, None]
            clearance = pose.tail[:, 1:, 2] - contacts.floor[:, None]
            tail_lift = lift_clear(tail, clearance, -footing.tail_rise) * (1 - contacts.lying)

        targets = turned(body_axes.swapaxes(1, 2)[:, None], targets - shift[:, None])
        turns = quaternion_product((body_turn * CONJUGATE)[:, None], turns)
        if tilt.any():
            untilt = from_channels("XYZ", np.column_stack([tilt, np.zeros(len(tilt))])) * CONJUGATE
            body_turn, shift = quaternion_product(untilt, body_turn), turned(to_matrices(untilt), shift)
        return LegGoals(pose, targets, turns, footing.yaw, body_turn, shift, tail_lift)

    def _drop(self, legs: Floats, reach: Floats) -> Floats:
        """Return how far the hips have to come down [n] for legs [n, L, 3], from foot to hip, to reach."""
        needed = np.minimum(_too_high(legs, reach), np.sqrt(dot(legs, legs)) * 2 - reach * 2)
        return np.clip(needed.max(axis=1), 0, DEEPEST_DROP * self.standing.reach)


def _too_high(legs: Floats, reach: Floats) -> Floats:
    """Return by how much [n, L] each hip is too high for its leg [n, L, 3], from foot to hip, to reach."""
    highest = np.sqrt(np.maximum(reach**2 - dot(legs[..., :2], legs[..., :2]), (reach / 2) ** 2))
    return legs[..., 2] - highest


def _laid_on(slope: Points) -> Floats:
    """Return the quaternions that lay something level on these gradients."""
    return between(UP, np.concatenate([-to_pairs(slope), np.ones((*slope.shape, 1))], axis=-1))
