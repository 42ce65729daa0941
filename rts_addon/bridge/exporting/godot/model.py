"""Turns a unit into one skeleton with skinned meshes, and samples its poses as transforms of the joints.

Every object and every bone of the unit becomes a joint, and a rigid mesh is skinned to its object's. So
constraints, drivers, several armatures and animated objects all come down to plain bone tracks.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.base.arrays import Floats
from ...blender.hierarchy import armature_of
from ...blender.meshes import SHAPED_TYPES
from ...rig.actions import shape_keys_of
from ...rig.channels import Channels
from ...rig.scratch_rig import ScratchRig
from ...scene.scene_unit import SceneUnit
from .glb import GlbFile
from .names import SafeNames

SKELETON = "Model/Skeleton3D"
# From a unit's frame, with +X ahead and +Z up, to Godot's, with -Z ahead and +Y up.
_TO_GODOT = Matrix(((0, -1, 0, 0), (0, 0, 1, 0), (-1, 0, 0, 0), (0, 0, 0, 1)))
_LEAST_SCALE = 1e-4  # Godot cannot invert a transform that is scaled to nothing


@dataclass(frozen=True)
class SkinJoint:
    """A bone of the exported skeleton: one of the unit's objects, or a bone of that."""

    name: str
    part: int
    bone: str | None
    parent: int | None


@dataclass(frozen=True, eq=False)
class JointPoses:
    """A series of poses."""

    joints: Floats  # [n, joint, 10]: position, quaternion as x, y, z, w, and scale, in the parent's space
    shapes: Floats  # [n, shape key]


class UnitModel:
    """A unit's glTF file, and the means to sample poses for it while its scratch rig is open."""

    def __init__(self, rig: ScratchRig, scene_unit: SceneUnit, channels: Channels) -> None:
        self._rig, self._objects, self._parts = rig, rig.puppet.objects, scene_unit.parts
        self._channels = channels
        self._hiding = [column for (_, path, _), column in channels.column.items() if path == "hide_viewport"]
        self._names = SafeNames(["Model", "Skeleton3D", "Unit Root"])
        self.joints: list[SkinJoint] = []
        self._index: dict[tuple[int, str | None], int] = {}
        for part, obj in enumerate(self._objects):  # bones first, so that they keep their names
            for bone in obj.pose.bones.keys() if obj.pose else ():
                self._add_joint(part, bone)
        for part in range(len(self._objects)):
            self._add_joint(part, None)
        self.meshes: dict[int, str] = {}  # by part: the node's path
        self.shapes: dict[str, tuple[int, str]] = {}  # by track path: the part and the shape key
        for obj in self._objects:
            obj.hide_viewport = False  # or it would not be evaluated
        self.rest = self.sample(channels.rest[None]).joints[0]
        glb = GlbFile(rig.view_layer.id_data)  # type: ignore[arg-type]
        self.plain_materials = glb.plain_materials
        self.glb = glb.with_nodes("Model", self._nodes(glb))

    def sample(self, poses: Floats) -> JointPoses:
        """Evaluate rows of channel values with the rig's constraints and drivers."""
        joints, shapes = (
            np.zeros((len(poses), len(self.joints), 10)),
            np.zeros((len(poses), len(self.shapes))),
        )
        for row, pose in enumerate(poses.copy()):
            pose[self._hiding] = 0
            self._rig.puppet.pose(self._channels, pose)
            self._rig.view_layer.update()
            objects = [obj.evaluated_get(self._rig.view_layer.depsgraph) for obj in self._objects]
            joints[row] = self._local_transforms(objects)
            for column, (part, key) in enumerate(self.shapes.values()):
                keys: Any = shape_keys_of(self._objects[part])
                shapes[row, column] = keys.evaluated_get(self._rig.view_layer.depsgraph).key_blocks[key].value
        return JointPoses(joints, shapes)

    def meshes_under(self, top: int) -> list[str]:
        """Return the paths of a part's mesh, and of the meshes that it carries."""

        def is_under(part: int | None) -> bool:
            return part is not None and (part == top or is_under(self._parts[part].parent))

        return [path for part, path in self.meshes.items() if is_under(part)]

    def _add_joint(self, part: int, bone: str | None) -> int:
        """Add a joint after its ancestors."""
        if (part, bone) not in self._index:
            obj, above, parent = self._objects[part], self._parts[part].parent, None
            name = self._names.new(self._parts[part].obj.name if bone is None else bone)
            if bone is not None:
                holder = obj.pose.bones[bone].parent
                parent = self._add_joint(part, holder.name if holder else None)
            elif above is not None and not self._parts[part].is_root:
                pose = self._objects[above].pose
                is_held = obj.parent_type == "BONE" and pose and obj.parent_bone in pose.bones
                parent = self._add_joint(above, obj.parent_bone if is_held else None)
            self._index[part, bone] = len(self.joints)
            self.joints.append(SkinJoint(name, part, bone, parent))
        return self._index[part, bone]

    def _local_transforms(self, objects: list[Any]) -> list[tuple[float, ...]]:
        """Each is relative to its parent as Godot composes that, so shear that is lost moves no joint."""
        rows, composed = [], list[Matrix]()
        for joint in self.joints:
            obj = objects[joint.part]
            world = _TO_GODOT @ obj.matrix_world
            if joint.bone is not None:
                world @= obj.pose.bones[joint.bone].matrix
            above = Matrix.Identity(4) if joint.parent is None else composed[joint.parent]
            position, rotation, scale = (above.inverted_safe() @ world).decompose()
            size = [each if abs(each) > _LEAST_SCALE else _LEAST_SCALE for each in scale[:]]
            rotation.normalize()
            composed.append(above @ Matrix.LocRotScale(position, rotation, size))
            rows.append((*position[:], rotation.x, rotation.y, rotation.z, rotation.w, *size))
        return rows

    def _nodes(self, glb: GlbFile) -> list[dict[str, Any]]:
        """Return the joints, a root for them and the meshes, and rewrite the skins to match."""
        nodes: list[dict[str, Any]] = [
            {"name": joint.name, "translation": rest[:3], "rotation": rest[3:7], "scale": rest[7:]}
            for joint, rest in zip(self.joints, self.rest.tolist(), strict=True)
        ]
        nodes.append({"name": "Unit Root"})
        for index, joint in enumerate(self.joints):
            nodes[-1 if joint.parent is None else joint.parent].setdefault("children", []).append(index)
        skins: list[dict[str, Any]] = [{"joints": list(range(len(nodes)))}]  # which makes each of them a bone
        exported = glb.mesh_nodes()
        for part, obj in enumerate(self._objects):
            if (node := exported.get(obj.name)) and self._shows(part):
                name = self._names.new(f"{self._parts[part].obj.name} Mesh")
                mesh = dict(glb.document["meshes"][node["mesh"]])
                skins.append(self._skin(glb, node, mesh, obj, part))
                self.meshes[part] = f"{SKELETON}/{name}"
                self._name_shapes(mesh, part)
                nodes.append({"name": name, "mesh": mesh, "skin": len(skins) - 1})
        glb.document["skins"], glb.document["meshes"] = skins, [n["mesh"] for n in nodes if "mesh" in n]
        for index, node in enumerate(nodes[len(self.joints) + 1 :]):
            node["mesh"] = index
        return nodes

    def _shows(self, index: int) -> bool:
        """Whether a part is a prop or is visible. Of a unit that never renders, the viewport decides."""
        renders = any(each.rendered and each.obj.type in SHAPED_TYPES for each in self._parts)
        part = self._parts[index]
        return index in self._channels.props or (part.shown and (part.rendered or not renders))

    def _skin(self, glb: GlbFile, node: Any, mesh: dict[str, Any], obj: Object, part: int) -> dict[str, Any]:
        """Return the mesh's skin on the new joints. A rigid mesh is given weights for its own."""
        if "skin" in node and (armature := _deformer(obj)) in self._objects:
            skin, owner = glb.document["skins"][node["skin"]], self._objects.index(armature)
            bones = (glb.document["nodes"][joint]["name"] for joint in skin["joints"])
            joints = [self._index.get((owner, bone), self._index[owner, None]) for bone in bones]
            return {"joints": joints, "inverseBindMatrices": skin["inverseBindMatrices"]}
        mesh["primitives"] = [dict(each) for each in mesh["primitives"]]
        for primitive in mesh["primitives"]:
            count = glb.document["accessors"][primitive["attributes"]["POSITION"]]["count"]
            primitive["attributes"] = primitive["attributes"] | {
                "JOINTS_0": glb.add_vectors(np.zeros((count, 4), np.uint16)),
                "WEIGHTS_0": glb.add_vectors(np.tile(np.array([1, 0, 0, 0], np.float32), (count, 1))),
            }
        return {"joints": [self._index[part, None]]}

    def _name_shapes(self, mesh: dict[str, Any], part: int) -> None:
        names = SafeNames()
        if keys := {names.new(key): key for key in mesh.get("extras", {}).get("targetNames", ())}:
            mesh["extras"] = {"targetNames": list(keys)}
            self.shapes |= {f"{self.meshes[part]}:{name}": (part, key) for name, key in keys.items()}


def _deformer(obj: Any) -> Object | None:
    return next((m.object for m in obj.modifiers if m.type == "ARMATURE" and m.object), armature_of(obj))
