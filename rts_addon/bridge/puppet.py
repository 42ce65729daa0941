"""A copy of a unit's objects that can be moved and posed without touching the user's own."""

from collections.abc import Callable, Iterator
from typing import Any

import bpy
from mathutils import Matrix

from ..core.arrays import Floats
from .channels import ROOT_ATTRIBUTES, Channels
from .hierarchy import Part, instanced_collection

_TAG = "rts"


class Puppet:
    """`root` stands at the unit's feet with +X ahead. Meshes, materials and armatures stay shared."""

    def __init__(
        self, name: str, parts: list[Part], frame: Matrix, collection: Any, mark: Callable[[Any], Any]
    ) -> None:
        self.root = mark(bpy.data.objects.new(name, None))
        self.root.empty_display_size = 1e-4
        collection.objects.link(self.root)
        self.objects = [mark(_copy(part.obj, f"{name}:{part.obj.name}")) for part in parts]
        self._own_pose: dict[Channels, Floats] = {}
        copy_of = {part.obj: copy for part, copy in zip(parts, self.objects, strict=True)}
        for part, copy in zip(parts, self.objects, strict=True):
            copy.hide_viewport, copy.hide_render = not part.shown, not part.rendered
            if _shape_key_drivers(copy):  # they belong to the mesh, and have to read this rig
                copy.data = mark(_copy(copy.data, copy.name))
            _strip(copy)
            self._attach(copy, part, frame)
            _redirect(copy, copy_of)
            collection.objects.link(copy)

    def place(self, position: list[float], heading: float) -> None:
        self.root.location = position
        self.root.rotation_euler[2] = heading

    def pose(self, channels: Channels, values: Floats) -> None:
        if channels not in self._own_pose:
            self._own_pose[channels] = self._read_bones(channels)[channels.unkeyed]
        values = values.copy()
        values[channels.unkeyed] = self._own_pose[channels]
        for block in channels.blocks:
            obj = self.objects[block.part]
            if block.all_bones:
                obj.pose.bones.foreach_set(block.path, values[block.columns])
            else:
                _write(obj, block.path, values[block.columns].tolist())
        for part in {block.part for block in channels.blocks}:
            self.objects[part].update_tag()  # neither foreach_set nor a custom property tells the depsgraph

    def _read_bones(self, channels: Channels) -> Floats:
        values = channels.rest.copy()
        for block in channels.blocks:
            if block.all_bones:
                self.objects[block.part].pose.bones.foreach_get(block.path, values[block.columns])
        return values

    def _attach(self, copy: Any, part: Part, frame: Matrix) -> None:
        if part.parent is not None:
            copy.parent = self.objects[part.parent]
            copy.matrix_parent_inverse = part.obj.matrix_parent_inverse  # setting the parent cleared it
        if not part.is_root:
            return
        # All that placed it in the level goes into the parent inverse, which leaves its transform to clips.
        copy.constraints.clear()
        copy.parent_type = "OBJECT"
        copy.parent = self.root
        copy.matrix_parent_inverse = frame.inverted() @ part.matrix
        copy.rotation_mode = "QUATERNION"
        for path in ROOT_ATTRIBUTES:
            for name in (path, f"delta_{path}"):
                setattr(copy, name, copy.bl_rna.properties[name].default_array[:])
            if copy.animation_data:
                copy.driver_remove(path)


def _copy(block: Any, name: str) -> Any:
    copy = block.copy()
    copy.name = name
    return copy


def _shape_key_drivers(obj: Any) -> list[Any]:
    keys = obj.data.shape_keys if obj.type == "MESH" else None
    return list(keys.animation_data.drivers) if keys and keys.animation_data else []


def _strip(copy: Any) -> None:
    """Take off the tag and the animation. Drivers stay, since they are part of the rig."""
    copy.property_unset(_TAG)
    if instanced_collection(copy):  # its objects are parts of their own
        copy.instance_type, copy.instance_collection = "NONE", None
    if copy.rigid_body:  # the game moves it, and it must not knock the user's bodies about
        copy.rigid_body.kinematic = True
        copy.rigid_body.collision_collections = [False] * len(copy.rigid_body.collision_collections)
    animation = copy.animation_data
    if animation and animation.drivers:
        animation.use_tweak_mode = False
        animation.action = None
        for track in list(animation.nla_tracks):
            animation.nla_tracks.remove(track)
    else:
        copy.animation_data_clear()


def _redirect(copy: Any, copy_of: dict[Any, Any]) -> None:
    """Point modifiers, constraints and drivers at the puppet's own objects."""
    for holder in _object_users(copy):
        for name in _object_pointers(holder):
            if (target := getattr(holder, name)) in copy_of:
                setattr(holder, name, copy_of[target])


def outside_targets(parts: list[Part]) -> list[Any]:
    """What the unit's bones are constrained to, but would leave behind."""
    own = {part.obj for part in parts}
    constraints = [
        c for part in parts if part.obj.pose for bone in part.obj.pose.bones for c in bone.constraints
    ]
    targets = (getattr(c, name, None) for c in constraints if c.enabled for name in ("target", "pole_target"))
    return [target for target in dict.fromkeys(targets) if target and target not in own]


def _object_users(obj: Any) -> Iterator[Any]:
    yield from obj.modifiers
    for owner in (obj, *(obj.pose.bones if obj.pose else ())):
        for constraint in owner.constraints:
            yield constraint
            yield from getattr(constraint, "targets", ())
    for curve in (*(obj.animation_data.drivers if obj.animation_data else ()), *_shape_key_drivers(obj)):
        for variable in curve.driver.variables:
            yield from variable.targets


def _object_pointers(holder: Any) -> list[str]:
    return [
        prop.identifier
        for prop in holder.bl_rna.properties
        if prop.type == "POINTER" and not prop.is_readonly and prop.fixed_type.identifier in ("Object", "ID")
    ]


def _write(obj: Any, path: str, values: list[float]) -> None:
    current = obj.path_resolve(path)
    value: Any = values
    if not hasattr(current, "__len__"):
        value = values[0] if isinstance(current, float) else type(current)(round(values[0]))
    if path.endswith('"]'):  # a custom property
        holder, _, name = path[:-2].rpartition('["')
        (obj.path_resolve(holder) if holder else obj)[bpy.utils.unescape_identifier(name)] = value
    else:
        holder, _, name = path.rpartition(".")
        setattr(obj.path_resolve(holder) if holder else obj, name, value)
