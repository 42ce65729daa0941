"""Units that look alike: instances of one rig's cached poses, and a few puppets that they take turns with."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.pieces import UnitType
from ...core.world import Moment
from ..changes import changes
from ..meshes import SHAPED_TYPES
from ..puppet import Puppet
from ..repertoire import Repertoire
from ..stage import Made
from ..survey import Actor
from .colours import TEAM_COLOUR, object_colour
from .instancing import HEADING, HIDDEN, POSE, PROPS, SIZE, Points, pose_group
from .pose_cache import poses_of


@dataclass(frozen=True, eq=False)
class Recipe:
    """What a troop is made from."""

    actor: Actor  # whose looks they all have
    repertoire: Repertoire
    kind: UnitType
    rows: Ints

    def stamp(self) -> tuple[Any, ...]:
        """Equal for as long as the troop would be."""
        parts, kind = self.actor.parts, self.kind
        looks = changes.stamp(part.obj for part in parts), [(part.shown, part.rendered) for part in parts]
        forward = self.actor.unit_type and self.actor.unit_type.forward
        return self.repertoire, kind.clips, kind.states, kind.range > 0, looks, forward


class Troop:
    def __init__(self, recipe: Recipe, collection: Any, among: int) -> None:
        """It is one `among` so many troops, which share the pose cache."""
        actor, rows = recipe.actor, recipe.rows
        self.actor, self.repertoire, self.rows, self.stamp = actor, recipe.repertoire, rows, recipe.stamp()
        self.originals = originals_of(actor)
        self.spare: list[Puppet] = []
        self._made = Made()
        self._collection, self._name = collection, f"{actor.obj.name} (playing)"
        self._puppets: dict[Puppet, Made] = {}
        # An army's rows are all in a run, and a slice of them copies nothing.
        self._index = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows
        self.poses = poses_of(actor, self.repertoire, recipe.kind, self._made.mark, among)
        group = pose_group(self._name, self.poses, self._made.mark)
        self.points = Points(self._name, group, collection, self._made.mark)
        self.points.obj.color = object_colour(actor)
        self.points.obj.hide_render = not any(
            part.rendered for part in actor.parts if part.obj.type in SHAPED_TYPES
        )

    def stock(self, count: int) -> None:
        """Have so many puppets, since to add one in mid-play would have Blender rebuild its depsgraph.

        None is lent meanwhile. A surplus goes, since Blender draws a spare one too.
        """
        Made(block for puppet in self.spare[count:] for block in self._puppets.pop(puppet)).remove_all()
        del self.spare[count:]
        actor = self.actor  # whose object may have been deleted, once there are enough
        while len(self._puppets) < min(count, len(self.rows)):
            frame, made = actor.size.frame(actor.unit_type), Made()
            puppet = Puppet(self._name, actor.parts, frame, self._collection, made.mark)
            puppet.pose(self.repertoire.channels, self.repertoire.channels.rest)
            puppet.hide_bones()
            for obj in puppet.objects:  # an instance has no lamp, and one that came and went would show
                obj.hide_viewport |= obj.type in ("CAMERA", "LIGHT")
                obj.hide_render |= obj.type == "LIGHT"
            self.take_back(puppet)
            self._puppets[puppet] = made

    def disband(self) -> None:
        Made(block for made in (self._made, *self._puppets.values()) for block in made).remove_all()

    def take_back(self, puppet: Puppet) -> None:
        puppet.root.scale = 0, 0, 0
        self.spare.append(puppet)

    def dress(self, moment: Moment, height: Floats, colour: Floats) -> None:
        """Write what does not change from frame to frame. The arrays are of all units."""
        index = self._index
        self.points.write(moment.position[index], {SIZE: height[index], TEAM_COLOUR: colour[index]})

    def show(self, moment: Moment, instanced: Bools) -> None:
        index = self._index
        picks = self.poses.pick(moment.layers[index])
        pose = np.where(instanced[index] & moment.shown[index], picks.pose, HIDDEN)
        self.points.write(
            moment.position[index], {POSE: pose, PROPS: picks.props, HEADING: moment.heading[index]}
        )


def originals_of(actor: Actor) -> list[int]:
    """For each part, the session_uid of the object in the scene that a click on it means."""
    return [(actor.obj if part.instanced else part.obj).session_uid for part in actor.parts]
