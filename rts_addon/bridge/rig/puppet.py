"""Copies a unit's objects into a puppet, which can be moved and posed without touching the originals."""

import bpy
import numpy as np
from bpy.types import ID, Collection, Object
from mathutils import Matrix

from ...core.base.arrays import Floats
from ..blender.data_paths import read_numbers, write_numbers
from ..blender.hierarchy import Part, instanced_collection
from ..blender.references import local_copy, retarget, retarget_copy
from ..blender.render_mask import unmask
from ..stage.stage import Mark
from .actions import SHAPES, shape_keys_of
from .channels import AT_REST, ROOT_ATTRIBUTES, ChannelBlock, Channels

_TAG = "rts"


class Puppet:
    """A posable copy of a unit, used for proxies, bakes and measurements.

    Its `root` stands at the unit's feet with +X ahead. Meshes, materials and armatures stay shared.
    """

    def __init__(
        self, name: str, parts: list[Part], frame: Matrix, collection: Collection, mark: Mark
    ) -> None:
        self.root = mark(bpy.data.objects.new(name, None))
        self.root.empty_display_size = 1e-4
        collection.objects.link(self.root)
        self.objects = [mark(local_copy(part.obj, f"{name}:{part.obj.name}")) for part in parts]
        self._mark = mark
        self._copy_of = {part.obj: copy for part, copy in zip(parts, self.objects, strict=True)}
        self._channels: Channels | None = None
        self._blocks: list[ChannelBlock] = []  # those of the channels that this rig has properties for
        self._changing: list[ChannelBlock] = []
        self._bones: dict[tuple[int, str], Floats] = {}  # by part and attribute: its value for every bone
        self._unhidden: list[tuple[Object, bool, bool]] = []
        self._placed: tuple[list[float], list[float]] | None = None
        for part, copy in zip(parts, self.objects, strict=True):
            unmask(copy)
            copy.hide_viewport, copy.hide_render = not part.shown, not part.rendered
            if (keys := shape_keys_of(copy)) and keys.animation_data:
                self._own_mesh(copy)
            _strip(copy)
            self._attach(copy, part, frame)
        self._point_at_own_parts()
        for copy in self.objects:
            collection.objects.link(copy)

    def hide_bones(self) -> None:
        """Hide the armatures and empties in the viewport."""
        for obj in self.objects:
            obj.hide_viewport |= obj.type in ("ARMATURE", "EMPTY")

    def unshare(self) -> None:
        """Copy the data, materials and node groups that read the original rig, and have them read this."""
        for copy in self.objects:
            retarget_copy(copy, self._copy_of, self._mark)

    def place(self, position: list[float], rotation: list[float]) -> None:
        """Move the root. The rotation is roll, pitch and heading."""
        if self._placed != (position, rotation):
            self._placed = position, rotation
            self.root.location = position
            self.root.rotation_euler = rotation

    def pose(self, channels: Channels, values: Floats) -> None:
        """Write one row of channel values to the objects and bones."""
        if channels is self._channels:
            self._write(self._changing, values)
            return
        if self._channels:  # a channel that only the old clips keyed goes to rest
            self._write(self._blocks, self._channels.rest)
        self._bind(channels)
        self._write(self._blocks, values)

    def _write(self, blocks: list[ChannelBlock], values: Floats) -> None:
        to_tag = set()  # neither foreach_set nor a custom property tells the depsgraph
        for block in blocks:
            obj = self.objects[block.part]
            if block.places is not None:
                bones = self._bones[block.part, block.path]
                bones[block.places] = values[block.columns]
                obj.pose.bones.foreach_set(block.path, bones)
                to_tag.add(obj)
            elif block.path in ROOT_ATTRIBUTES:  # the commonest by far, and quicker without a path to resolve
                if getattr(obj, block.path)[:] != (numbers := tuple(values[block.columns].tolist())):
                    setattr(obj, block.path, numbers)
            elif write_numbers(obj, block.path, values[block.columns].tolist()) and block.path.endswith("]"):
                to_tag.add(obj)
        for obj in to_tag:
            obj.update_tag(refresh={"OBJECT"})  # its data is shared, so a tag on that would reach every rig

    def _bind(self, channels: Channels) -> None:
        lacking = {block for block in channels.blocks if not _has_property(self.objects[block.part], block)}
        self._channels = channels
        self._blocks = [block for block in channels.blocks if block not in lacking]
        self._changing = [block for block in channels.changing if block not in lacking]
        for block in self._blocks:
            obj = self.objects[block.part]
            if block.places is not None:  # a bone that nothing keys keeps this rig's own pose
                bones = np.empty(len(obj.pose.bones) * len(AT_REST[block.path]), np.float32)
                obj.pose.bones.foreach_get(block.path, bones)
                self._bones[block.part, block.path] = bones
            elif block.path.startswith(SHAPES) and obj.data not in self._copy_of.values():
                self._own_mesh(obj)
                self._point_at_own_parts()
        for obj, *hidden in self._unhidden:
            obj.hide_viewport, obj.hide_render = hidden
        props = [self.objects[part] for part in channels.props if self.objects[part].type != "EMPTY"]
        self._unhidden = [(obj, obj.hide_viewport, obj.hide_render) for obj in props]
        for obj in props:  # the states say when it shows, however the user has left it
            obj.hide_viewport = obj.hide_render = False

    def _point_at_own_parts(self) -> None:
        own = set(self._copy_of.values())
        for copy in self.objects:
            retarget(copy, self._copy_of)
            if copy.data in own:
                retarget(copy.data, self._copy_of)

    def _own_mesh(self, copy: Object) -> None:
        """Give the object a mesh of its own. Shape keys belong to the mesh, so it cannot be shared."""
        shared = copy.data
        copy.data = self._mark(local_copy(shared, copy.name))
        self._copy_of |= {shared: copy.data, shared.shape_keys: copy.data.shape_keys}
        _drop_actions(copy.data.shape_keys)

    def _attach(self, copy: Object, part: Part, frame: Matrix) -> None:
        if part.parent is not None:
            copy.parent = self.objects[part.parent]
            copy.matrix_parent_inverse = part.obj.matrix_parent_inverse  # setting the parent cleared it
        if not part.is_root:
            return
        # All that placed it in the level goes into the parent inverse, which leaves its transform to clips.
        copy.constraints.clear()
        copy.parent_type = "OBJECT"
        copy.parent = self.root
        copy.matrix_parent_inverse, stretch = top_placement(part, frame)
        copy.rotation_mode = "QUATERNION"
        for path in ROOT_ATTRIBUTES:
            for name in (path, f"delta_{path}"):
                setattr(copy, name, copy.bl_rna.properties[name].default_array[:])
            if copy.animation_data:
                copy.driver_remove(path)
        copy.delta_scale = stretch.tolist()


def top_placement(part: Part, frame: Matrix) -> tuple[Matrix, Floats]:
    """Split a top object's matrix in a unit's frame into a parent inverse and an uneven scale.

    That scale stays with the object, or a clip that turns it would shear it.
    """
    scale = np.multiply(part.obj.scale, part.obj.delta_scale)
    stretch = scale / np.abs(scale).mean() if scale.all() else np.ones(3)
    return frame.inverted() @ part.matrix @ Matrix.Diagonal((*(1 / stretch), 1)), stretch


def _strip(copy: Object) -> None:
    """Take off the tag and the animation. Drivers stay, since they are part of the rig."""
    copy.property_unset(_TAG)
    if instanced_collection(copy):  # its objects are parts of their own
        copy.instance_type, copy.instance_collection = "NONE", None
    if copy.rigid_body:  # the game moves it, and it must not knock the user's bodies about
        copy.rigid_body.kinematic = True
        copy.rigid_body.collision_collections = [False] * len(copy.rigid_body.collision_collections)
    _drop_actions(copy)


def _drop_actions(block: ID) -> None:
    animation = block.animation_data
    if animation and animation.drivers:
        animation.use_tweak_mode = False
        animation.action = None
        animation.action_influence, animation.action_blend_type = 1, "REPLACE"
        for track in list(animation.nla_tracks):
            track.is_solo = False  # or the bake's tracks would stay silent for its sake
            animation.nla_tracks.remove(track)
    else:
        block.animation_data_clear()


def outside_targets(parts: list[Part]) -> list[Object]:
    """Return the objects outside the unit that its bones are constrained to."""
    own = {part.obj for part in parts}
    constraints = [
        c for part in parts if part.obj.pose for bone in part.obj.pose.bones for c in bone.constraints
    ]
    targets = (getattr(c, name, None) for c in constraints if c.enabled for name in ("target", "pole_target"))
    return [target for target in dict.fromkeys(targets) if target and target not in own]


def _has_property(obj: Object, block: ChannelBlock) -> bool:
    """Whether the object has the property, which an edit in play may remove. Blender ignores such a curve."""
    if block.places is not None:
        return True
    return len(read_numbers(obj, block.path)) == block.columns.stop - block.columns.start
