"""Tells whether the user has edited a data-block that the add-on made, by a checksum of its content.

Blender keeps no record of edits, so a bake or a demo stamps each block with a CRC-32 of its settings,
geometry and keys. The checksum leaves out what changes without an edit: animated values, the selection, and
the content of other blocks that it shares. A block without a stamp counts as edited, so doubt keeps data.
"""

import json
import zlib
from collections.abc import Iterable, Mapping
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np
from bpy.types import ID, Action, Mesh, NodeTree, Object

from ..blender.hierarchy import BAKED
from ..blender.rna_walk import layout_of, plain, walk
from ..blender.versions import HAS_SLOTS, curves_by_slot, node_inputs, slot_name
from ..rig.actions import bone_of, players

FINGERPRINT = "rts_fingerprint"  # the custom property that holds the stamp, as JSON
LARGEST_TABLE = 200_000  # loose vertices. A larger mesh without faces is a record that nobody edits by hand

_STRIP = attrgetter(
    *("frame_start", "frame_end", "action_frame_start", "action_frame_end", "repeat", "blend_in"),
    *("blend_out", "blend_type", "extrapolation", "mute", "use_reverse", "use_animated_influence"),
    "use_animated_time",
)
_BONE = attrgetter("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
_SELECTION = (".select", ".hide", ".uv_select", ".vs.", ".es.")  # prefixes of mesh attributes
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}


def stamp(blocks: Iterable[ID]) -> None:
    """Record the present content of these blocks as unedited."""
    actions = _ActionCache()
    for block in blocks:
        found = Checksum(block, actions)
        block[FINGERPRINT] = json.dumps([found.value, [each.name_full for each in found.uses], found.bones])


def edited(blocks: Iterable[ID], users_of: Mapping[ID, set[ID]]) -> set[ID]:
    """Return the blocks that differ from their stamp, or have none. `users_of` is `bpy.data.user_map()`."""
    actions, among = _ActionCache(), set(blocks)
    in_file = {(block.id_type, block.name_full) for block in users_of}

    def is_same(used: ID, name: str) -> bool:
        """Renaming a shared mesh or action is no edit of what uses it, but putting in another one is."""
        is_renamed = (used.id_type, name) not in in_file and not among.issuperset(users_of.get(used, ()))
        return used.name_full == name or is_renamed

    def is_edited(block: ID) -> bool:
        if FINGERPRINT not in block:
            return True
        (value, names, bones), now = json.loads(block[FINGERPRINT]), Checksum(block, actions)
        return value != now.value or not all(map(is_same, now.uses, names)) or bool({*now.bones} - {*bones})

    return set(filter(is_edited, among))


class _ActionCache:
    """Reads each action once, however many blocks play it."""

    def __init__(self) -> None:
        self.curves = cache(curves_by_slot)
        self.paths = cache(lambda *key: {curve.data_path for curve in self._slot(*key)})
        self.checksum = cache(lambda *key: _curves_checksum(self._slot(*key)))

    def _slot(self, action: Action, id_type: str, slot: str) -> list[Any]:
        return self.curves(action, id_type).get(slot, [])


class Checksum:
    """The CRC-32 of one data-block's content.

    `uses` lists the blocks that it points at, which `value` knows only by their position in that list.
    """

    def __init__(self, block: ID, actions: _ActionCache | None = None) -> None:
        self.value = 0
        self.uses: dict[ID, int] = {}
        self.bones: list[int] = []  # a checksum for each posed bone that nothing animates
        self._actions = actions or _ActionCache()
        self._animated: set[tuple[int, str]] = set()  # a struct's address, and the name of a property
        self._add_block(block)

    def _add(self, *values: Any) -> None:
        uses = self.uses
        items = [("ID", uses.setdefault(v, len(uses))) if isinstance(v, ID) else v for v in values]
        self.value = zlib.crc32(repr(items).encode(), self.value)

    def _add_block(self, block: ID) -> None:
        if isinstance(block, Action):
            slots = (curves_by_slot(block, kind) for kind in ("OBJECT", "KEY"))
            self._add(block.name, *(_curves_checksum(curves) for each in slots for curves in each.values()))
            return
        animated_bones = self._add_animation(block)
        self._add(*self._custom_properties(block))
        if isinstance(block, Mesh):
            self._add_mesh(block)
        else:
            self._add_struct(block)
        self._add(*getattr(block, "materials", ()))
        if isinstance(block, Object):
            self._add_object(block, animated_bones)
        elif isinstance(block, NodeTree) and "nodes" in layout_of(block).collections:
            self._add_sockets(block)
        for bone in getattr(block, "bones", ()):
            self._add(plain(bone.matrix_local), bone.length)
        for shape in getattr(block, "key_blocks", ()):
            self._add(_array_checksum(shape.data, "co", 3))
        for part in filter(None, (getattr(block, "shape_keys", None), getattr(block, "node_tree", None))):
            self._add_block(part)

    def _add_struct(self, top: Any) -> None:
        for _, struct in walk(top):
            layout, address, animated = layout_of(struct), struct.as_pointer(), self._animated
            names = [name for name in layout.values if (address, name) not in animated]
            self.value = zlib.crc32(repr([plain(getattr(struct, n)) for n in names]).encode(), self.value)
            self._add(*(getattr(struct, name) for name in layout.pointers))

    def _custom_properties(self, struct: Any) -> list[Any]:
        found, address = [], struct.as_pointer()
        for name, value in struct.items():
            is_registered = name.startswith("rts") or name in struct.bl_rna.properties
            is_group = hasattr(value, "keys") and not isinstance(value, ID)
            if not is_registered and not is_group and (address, name) not in self._animated:
                found += [name, plain(value)]
        return found

    def _add_animation(self, block: ID) -> set[str | None]:
        """Add the drivers and the NLA, and note which properties are animated. Returns the animated bones."""
        animation = getattr(block, "animation_data", None)
        if not animation:
            return set()
        paths = {curve.data_path for curve in animation.drivers}
        for curve in animation.drivers:
            self._add(_curves_checksum([curve]), curve.driver.expression)
            for variable in curve.driver.variables:
                self._add_struct(variable)
        self._add(*((track.name, track.mute, track.is_solo) for track in animation.nla_tracks))
        for track, player in players(block):
            key = player.action, block.id_type, slot_name(player) if HAS_SLOTS else ""
            paths |= self._actions.paths(*key)
            # One action holds the keys of a whole bake, so each block answers for its own slot of it.
            self._add(player.action, player.action.get(BAKED) and self._actions.checksum(*key))
            if track:
                influence = player.use_animated_influence and not player.fcurves.find("influence")
                self._add(_STRIP(player), influence and player.influence, _curves_checksum(player.fcurves))
                self._add(len(player.modifiers))
        for path in paths:
            if ".constraints[" in path or not path.startswith("pose.bones"):
                self._note_animated(block, path)
        return {bone_of(path) for path in paths if ".constraints[" not in path}

    def _note_animated(self, block: ID, path: str) -> None:
        holder, _, name = path[:-2].rpartition('["') if path.endswith('"]') else path.rpartition(".")
        try:
            struct = block.path_resolve(holder) if holder else block
        except ValueError:  # an action may key what this block does not have
            return
        if hasattr(struct, "as_pointer"):
            self._animated.add((struct.as_pointer(), name))

    def _add_object(self, obj: Object, animated_bones: set[str | None]) -> None:
        self._add(*(slot.material for slot in obj.material_slots if slot.link == "OBJECT"))
        for modifier in obj.modifiers:
            is_animated = any(address == modifier.as_pointer() for address, _ in self._animated)
            if modifier.type == "NODES" and not is_animated:
                self._add(*(plain(value) for value, _ in node_inputs(modifier)))
        for bone in obj.pose.bones if obj.pose else ():
            for constraint in bone.constraints:
                self._add_struct(constraint)
            if bone.name not in animated_bones and not bone.matrix_basis.is_identity:
                self.bones.append(zlib.crc32(repr(plain(_BONE(bone))).encode()))

    def _add_sockets(self, tree: Any) -> None:
        for node in tree.nodes:
            for socket in node.outputs if node.type in ("VALUE", "RGB") else node.inputs:
                if (socket.as_pointer(), "default_value") not in self._animated:
                    self._add(plain(getattr(socket, "default_value", None)))
        for link in tree.links:
            ends = link.from_node.name, link.from_socket.identifier, link.to_node.name
            self._add(ends, link.to_socket.identifier, link.is_muted)

    def _add_mesh(self, mesh: Mesh) -> None:
        self._add(mesh.name, len(mesh.vertices), len(mesh.polygons))
        if not mesh.polygons and len(mesh.vertices) > LARGEST_TABLE:
            return
        for name, attribute in sorted(mesh.attributes.items()):
            if name.startswith(_SELECTION) or not attribute.data:
                continue
            properties = attribute.data[0].bl_rna.properties
            prop = next(properties[each] for each in ("vector", "color", "value") if each in properties)
            if numbers := _NUMBERS.get(prop.type):
                self._add(name, _array_checksum(attribute.data, prop.identifier, prop.array_length, numbers))
        if mesh.polygons:
            self._add([(each.group, each.weight) for vertex in mesh.vertices for each in vertex.groups])


def _array_checksum(items: Any, name: str, width: int, numbers: Any = np.float32) -> int:
    values = np.empty(len(items) * max(width, 1), numbers)
    items.foreach_get(name, values)
    return zlib.crc32(values.data)


def _curves_checksum(curves: Iterable[Any]) -> int:
    found = []
    for curve in curves:
        points = curve.keyframe_points
        found += [curve.data_path, curve.array_index, curve.mute, curve.extrapolation]
        found += [_array_checksum(points, name, 2) for name in ("co", "handle_left", "handle_right")]
        found.append(_array_checksum(points, "interpolation", 1, np.int32))
        for _, struct in (each for modifier in curve.modifiers for each in walk(modifier)):
            found += [plain(getattr(struct, name)) for name in layout_of(struct).values]
    return zlib.crc32(repr(found).encode())
