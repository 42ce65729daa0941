"""Draws units that look alike as instances of one rig's cached poses, with a pool of real rigs to share."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Collection

from ...core.base.arrays import Bools, Floats, Ints
from ...core.render_state import RenderState
from ...core.scenario.entities import UnitType
from ..blender.change_tracker import changes
from ..blender.meshes import SHAPED_TYPES
from ..rig.clip_table import ClipTable
from ..rig.puppet import Puppet
from ..scene.scene_unit import SceneUnit
from ..stage.stage import TemporaryData
from .instancing import HEADING, HIDDEN, PITCH, POSE, PROPS, ROLL, SIZE, InstancePoints, pose_group
from .pose_cache import poses_of
from .team_colours import TEAM_COLOUR, object_colour


@dataclass(frozen=True, eq=False)
class BatchSpec:
    """The inputs from which an `InstanceBatch` is built."""

    scene_unit: SceneUnit  # whose looks they all have
    clip_table: ClipTable
    kind: UnitType
    rows: Ints
    grows: bool = False  # more units may join it

    def stamp(self) -> tuple[Any, ...]:
        """Return a value that stays equal for as long as the batch need not be rebuilt."""
        parts, kind = self.scene_unit.parts, self.kind
        looks = changes.stamp(part.obj for part in parts), [(part.shown, part.rendered) for part in parts]
        forward = self.scene_unit.unit_type and self.scene_unit.unit_type.forward
        mixes = kind.range > 0, kind.fires_on_the_move, kind.blend_gaits, kind.transitions
        return self.clip_table, kind.clips, kind.states, mixes, looks, forward


class InstanceBatch:
    """One point cloud of instances for a group of like units, and the spare puppets of their rig."""

    def __init__(self, spec: BatchSpec, collection: Collection, batch_count: int) -> None:
        """`batch_count` is the number of batches that share the pose cache's memory."""
        self.scene_unit = scene_unit = spec.scene_unit
        self.clip_table, self._most_puppets = spec.clip_table, math.inf if spec.grows else len(spec.rows)
        self.set_rows(spec.rows)
        self.stamp = spec.stamp()
        self.originals = originals_of(scene_unit)
        self.spare: list[Puppet] = []
        self._made = TemporaryData()
        self._has_tilted = False
        self._collection, self._name = collection, f"{scene_unit.obj.name} (playing)"
        self._puppets: dict[Puppet, TemporaryData] = {}
        self.poses = poses_of(scene_unit, self.clip_table, spec.kind, self._made.mark, batch_count)
        group = pose_group(self._name, self.poses, self._made.mark)
        self.points = InstancePoints(self._name, group, collection, self._made.mark)
        self.points.obj.color = object_colour(scene_unit)
        self.points.obj.hide_render = not any(
            part.rendered for part in scene_unit.parts if part.obj.type in SHAPED_TYPES
        )

    def set_rows(self, rows: Ints) -> None:
        """Draw these units from now on. Their constants have to be written next."""
        self.rows = rows
        # An army's rows are all in a run, and a slice of them copies nothing.
        self._index = slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] < len(rows) else rows

    def resize_pool(self, count: int) -> None:
        """Create or delete puppets until there are `count`. None may be assigned to a unit meanwhile.

        Adding one in mid-play would have Blender rebuild its depsgraph. A surplus goes, since Blender draws a
        spare one too.
        """
        TemporaryData(
            block for puppet in self.spare[count:] for block in self._puppets.pop(puppet)
        ).remove_all()
        del self.spare[count:]
        scene_unit = self.scene_unit  # whose object may have been deleted, once there are enough
        while len(self._puppets) < min(count, self._most_puppets):
            frame, made = scene_unit.size.frame(scene_unit.unit_type), TemporaryData()
            puppet = Puppet(self._name, scene_unit.parts, frame, self._collection, made.mark)
            puppet.pose(self.clip_table.channels, self.clip_table.channels.rest)
            puppet.hide_bones()
            for obj in puppet.objects:  # an instance has no lamp, and one that came and went would show
                obj.hide_viewport |= obj.type in ("CAMERA", "LIGHT")
                obj.hide_render |= obj.type == "LIGHT"
            self.release(puppet)
            self._puppets[puppet] = made

    def remove(self) -> None:
        TemporaryData(block for made in (self._made, *self._puppets.values()) for block in made).remove_all()

    def release(self, puppet: Puppet) -> None:
        """Take a puppet back as a spare, and hide it by scaling it to nothing."""
        puppet.root.scale = 0, 0, 0
        self.spare.append(puppet)

    def write_constants(self, render_state: RenderState, height: Floats, colour: Floats) -> None:
        """Write what does not change from frame to frame. The arrays are of all units."""
        index = self._index
        self.points.write(render_state.position[index], {SIZE: height[index], TEAM_COLOUR: colour[index]})

    def show(self, render_state: RenderState, instanced: Bools) -> None:
        if not len(self.rows):
            return
        index = self._index
        picks = self.poses.pick(render_state.layers[index])
        pose = np.where(instanced[index] & render_state.shown[index], picks.pose, HIDDEN)
        attributes = {POSE: pose, PROPS: picks.props, HEADING: render_state.heading[index]}
        tilt = render_state.tilt[index]
        self._has_tilted = self._has_tilted or bool(tilt.any())
        if self._has_tilted:
            attributes |= {ROLL: tilt[:, 0], PITCH: tilt[:, 1]}
        self.points.write(render_state.position[index], attributes)


def originals_of(scene_unit: SceneUnit) -> list[int]:
    """Return, for each part, the session_uid of the scene's object that a click on it selects."""
    return [(scene_unit.obj if part.instanced else part.obj).session_uid for part in scene_unit.parts]
