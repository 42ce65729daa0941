"""Records each army member's transform and pose at each frame, and builds the nodes that play them back."""

import numpy as np
from bpy.types import Collection, NodeSocket, NodeTree, Object

from ....core.base.arrays import Floats
from ....core.render_state import RenderState
from ...armies.instancing import HEADING, HIDDEN, PITCH, POSE, PROPS, ROLL, SIZE, pose_group
from ...armies.pose_cache import CachedPoses
from ...armies.team_colours import TEAM_COLOUR, linear_colour
from ...stage.node_builder import NodeBuilder
from ...stage.stage import Mark
from .lookup_table import POSITION, LookupTable, add_instancer, add_scaled, clock, store, table
from .trajectories import Trajectories

ARMY = "rts_army"  # on its object: the id of the army
MEMBER = "member"  # on each instance: the number in the unit's id
TELEPORTED = "leapt"
# Nodes compute in floats. Those hold each integer up to 16 million, and each multiple of this up to 134.
ALIGNMENT = 8


def frame_bytes(count: int, has_props: bool, tilts: bool) -> int:
    """Returns the bytes that a frame of an army adds: position, heading, pose, teleport flag, props, tilt."""
    return _aligned(count) * (12 + 4 + 4 + 1 + 4 * has_props + 8 * tilts)


class ArmySamples:
    """The per-frame record of one instanced army, whose members have the given slots."""

    def __init__(self, name: str, team: str, rows: slice, poses: CachedPoses, frame_count: int) -> None:
        self.name = name
        self.rows = rows
        self._team = team
        self._poses = poses
        self._count = rows.stop - rows.start
        self._shape = frame_count, _aligned(self._count)
        self.trajectories = Trajectories(np.arange(frame_count, dtype=float), self._count, has_joints=False)
        self._picks = {POSE: np.zeros((frame_count, self._count), np.int16)}
        if any(piece.visibility.prop is not None for piece in poses.groups):
            self._picks[PROPS] = np.zeros((frame_count, self._count), np.int32)

    def record(self, frame: int, render_state: RenderState) -> None:
        picks = self._poses.pick(render_state.layers[self.rows])
        self.trajectories.record(frame, render_state, self.rows)
        self._picks[POSE][frame] = np.where(render_state.shown[self.rows], picks.pose, HIDDEN)
        if PROPS in self._picks:
            self._picks[PROPS][frame] = picks.props

    def write(self, height: Floats, first_frame: float, collection: Collection, mark: Mark) -> Object:
        """Create the army's object, with a vertex for each member. `height` is by slot."""
        name, numbers = f"{self.name} (baked)", np.arange(self._count)
        members = {
            POSITION: self.trajectories.position[0],
            MEMBER: numbers,
            "id": numbers,  # by which motion blur knows an instance again
            SIZE: height[self.rows],
            TEAM_COLOUR: np.tile(linear_colour(self._team), (self._count, 1)),
        }
        groups = {
            "Record": self._playback_group(first_frame, mark),
            "Poses": pose_group(f"{self.name} Poses (baked)", self._poses, mark),
        }
        obj = add_instancer(name, table(name, members, mark), groups, collection, mark)
        obj[ARMY] = self.name
        return obj

    def _playback_group(self, first_frame: float, mark: Mark) -> NodeTree:
        """Build the Record group. It interpolates transforms, and takes poses from the nearest frame."""
        tree, trajectories = NodeBuilder(name := f"{self.name} Record (baked)", mark), self.trajectories
        angles = {HEADING: trajectories.heading}
        if (tilt := trajectories.pairs.get("tilt")) is not None:
            angles |= {ROLL: tilt[..., 0], PITCH: tilt[..., 1]}
        columns = {
            POSITION: trajectories.position,
            **angles,
            TELEPORTED: trajectories.teleported,
            **self._picks,
        }
        record = LookupTable(
            tree, name, {key: self._flattened(array) for key, array in columns.items()}, mark
        )
        time = clock(tree, first_frame, len(trajectories.frames))
        before, after, nearest = (
            self._row(tree, tree.math(rounding, time)) for rounding in ("FLOOR", "CEIL", "ROUND")
        )
        share = tree.math("FRACT", time)
        stepping = {"Switch": record.at(TELEPORTED, after), "False": share, "True": tree.math("ROUND", share)}
        share = tree.out("GeometryNodeSwitch", stepping, input_type="FLOAT")
        start = record.at(POSITION, before)
        step = tree.out(
            "ShaderNodeVectorMath", {0: record.at(POSITION, after), 1: start}, operation="SUBTRACT"
        )

        def angle(key: str) -> NodeSocket:
            first = record.at(key, before)
            return tree.math(
                "MULTIPLY_ADD", tree.math("SUBTRACT", record.at(key, after), first), share, first
            )

        values = {
            POSITION: ("FLOAT_VECTOR", add_scaled(tree, start, step, share)),
            **{key: ("FLOAT", angle(key)) for key in angles},
            **{key: ("INT", record.at(key, nearest)) for key in self._picks},
        }
        return tree.finish(store(tree, tree.geometry, values))

    def _row(self, tree: NodeBuilder, frame: NodeSocket) -> NodeSocket:
        """Returns each member's row at a frame. Before Blender 4.3 only Accumulate Field adds integers."""
        first = tree.math("MULTIPLY", frame, self._shape[1])
        steps = {"Switch": tree.out("GeometryNodeInputIndex"), "False": first, "True": 1}
        step = tree.out("GeometryNodeSwitch", steps, input_type="INT")
        return tree.add("GeometryNodeAccumulateField", {"Value": step}, data_type="INT").outputs["Leading"]

    def _flattened(self, array: np.ndarray) -> np.ndarray:
        """Pad each frame to the alignment, and lay the frames end to end."""
        if spare := self._shape[1] - self._count:
            array = np.pad(array, [(0, spare if axis == 1 else 0) for axis in range(array.ndim)])
        return array.reshape(-1, *array.shape[2:])


def _aligned(count: int) -> int:
    return count + -count % ALIGNMENT
