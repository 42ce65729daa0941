"""Finds a rig's legs from its mesh and its clips, and proves each by moving it in Blender."""

import zlib
from collections.abc import Callable, Hashable
from functools import partial

import numpy as np
from mathutils import Matrix

from ...core.base.arrays import Floats
from ...core.base.problem import Problem
from ...core.legs.foot_planter import BIPED_STEP, QUICK_STEP
from ...core.legs.motion import StandingPose
from ..blender.hierarchy import Part
from ..blender.meshes import read_all
from ..posing.offsets import Joint, with_offsets
from ..posing.rotations import IDENTITY, lengths
from ..posing.skeleton import JointTree
from ..rig.clip_table import ClipTable
from ..rig.scratch_rig import open_scratch_rig
from .contacts import ContactTable
from .feet import Foot, find_feet
from .leg_ik import LegGoals, LegSolver
from .leg_rig import LegRig
from .limbs import Limb, propose_limbs
from .survey import RigReader, RigSurvey, all_joints, survey_rig
from .tail import Tail, find_tail

MOST_LEGS = 64
TRIAL = np.array([0.05, 0.0, 0.1])  # how far a foot is moved to try its leg, in lengths of that leg
FLOATING_REACH = 0.4  # heights: stands in for the length of a leg where the feet have none
SHORT_LEG = 0.35  # heights: such legs take quicker steps
_NO_IK = "so it plays without foot IK"


def find_legs(
    parts: list[Part], frame: Matrix, height: float, clip_table: ClipTable, gaits: list[tuple[str, int]]
) -> LegRig | Problem:
    """Return the legs, or why there are none. `gaits` are the clips that take steps, the main one first."""
    if not gaits:
        return Problem("", f"it has no gait to find its legs by, {_NO_IK}", "Wire a Walk or a Run")
    make_skeleton = partial(JointTree, parts, frame @ Matrix.Scale(height, 4), clip_table.channels)
    skeleton = make_skeleton(all_joints(parts))
    with open_scratch_rig(parts, frame) as rig:
        reader = RigReader(rig, list(skeleton.index), height)
        survey = survey_rig(reader, skeleton, clip_table, gaits)
        feet = find_feet(survey)
        if not 0 < len(feet) <= MOST_LEGS:
            fault = f"no legs were found: nothing near the ground swings back and forth in its gait, {_NO_IK}"
            return Problem("", fault, "Check Forward, or turn Foot IK off")
        limbs = []
        for foot in feet:
            works = partial(_moves_the_foot, reader, survey, clip_table, make_skeleton, foot)
            if not (limb := next(filter(works, propose_limbs(survey, foot, feet)), None)):
                name = survey.joints[foot.joint].bone or parts[survey.joints[foot.joint].part].obj.name
                fault = f"no leg or IK control was found that moves the foot {name}, {_NO_IK}"
                return Problem("", fault, "Bake the rig's constraints into its actions, or turn Foot IK off")
            limbs.append(limb)
    tail = find_tail(survey, feet)
    solver = LegSolver(survey, feet, limbs, make_skeleton, tail)
    soles = np.stack([foot.track for foot in feet], axis=1)
    standing = _standing_pose(solver, survey, soles[0], tail)
    return LegRig(
        clip_table, solver, ContactTable(clip_table, solver, survey, soles, standing.reach), standing
    )


def shape_of(parts: list[Part], frame: Matrix, height: float) -> Hashable:
    """Return a key that is equal for rigs of the same proportions, whatever their place and size."""
    to_unit, found = (frame @ Matrix.Scale(height, 4)).inverted(), []
    for part in parts:
        if part.is_root:
            matrix = np.array(to_unit @ part.matrix)[:3]
            scale = np.abs(matrix[:, :3]).max() or 1
            found += [*(matrix / (scale, scale, scale, 1)).round(3).ravel().tolist(), f"{scale:.3g}"]
        if part.obj.type == "ARMATURE":
            found.append(zlib.crc32(read_all(part.obj.data.bones, "head_local", np.float32, 3).data))
        found.append((part.shown, len(part.obj.data.vertices) if part.obj.type == "MESH" else 0))
    return tuple(found)


def _moves_the_foot(
    reader: RigReader,
    survey: RigSurvey,
    clip_table: ClipTable,
    make_skeleton: Callable[[list[Joint]], JointTree],
    foot: Foot,
    limb: Limb,
) -> bool:
    """Lift the foot by IK on this limb, and see whether the mesh follows while the hip stays."""
    solver = LegSolver(survey, [foot], [limb], make_skeleton)
    sample = survey.walk.start + int(foot.track[survey.walk, :, 2].min(axis=1).argmin())
    poses = survey.poses[sample : sample + 1]
    pose = solver.pose(poses)
    lift = TRIAL * (lengths(pose.end - pose.hip)[0, 0] or FLOATING_REACH)
    still = IDENTITY[None]
    goals = LegGoals(
        pose, pose.end + lift, still[None], np.zeros((1, 1)), still, np.zeros((1, 3)), np.zeros(1)
    )
    channels, posed = with_offsets(clip_table.channels, reader.rig.puppet, poses, [solver.solve(goals)])
    reader.rig.puppet.pose(channels, posed[0])
    moved = reader.read()[1][foot.vertices].mean(axis=0) - foot.centre[sample]
    return bool(lengths(moved - lift) < 0.4 * lengths(lift))


def _standing_pose(solver: LegSolver, survey: RigSurvey, soles: Floats, tail: Tail | None) -> StandingPose:
    """Measure the standing pose, whose soles are [L, Q, 3]."""
    hips, middles = solver.pose(survey.poses[:1]).hip[0], soles.mean(axis=1)
    half_size = np.maximum(np.abs(soles - middles[:, None]).max(axis=1)[:, :2], 0.01) @ (1, 1j)
    reach = float(np.where(solver.has_hip, lengths(hips - middles), FLOATING_REACH).mean())
    hip_height = float(np.where(solver.has_hip, (hips - middles)[:, 2], FLOATING_REACH).mean())
    ticks = BIPED_STEP if len(soles) <= 2 and reach > SHORT_LEG else QUICK_STEP
    return StandingPose(
        middles[:, :2] @ (1, 1j), half_size, reach, hip_height, ticks, tail.length if tail else 0
    )
