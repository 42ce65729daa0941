"""Collects the scenery as Blender draws it, and writes it as one glTF file with a node for each entity.

An entity is a tagged object with all that belongs to it, one scattered tree or rock, or an untagged object.
Instances share their mesh. A mesh that takes clicks gets the import hint from which Godot makes its collider.
"""

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.base.arrays import Floats
from ....core.view.picking import Layer
from ...blender.change_tracker import changes
from ...blender.hierarchy import MARKER_ROLES, UNIT_ROLES, is_authored, is_model, owner_of, role_of
from ...blender.meshes import material_uids
from ...geometry.areas import area_of
from ...scatter.classification import SCENERY_ROLES
from ...scatter.entities import tag_holder
from ...scene.scene_scan import SceneScan
from ...stage.stage import TemporaryData
from ...storage.click_layers import click_layer
from ...storage.tag_words import tag_words
from .glb import GlbFile
from .names import SafeNames
from .text_format import Y_UP

MOST_DECORATIONS = 20_000  # instances without a role. Each is a node


@dataclass
class SceneryMesh:
    """One placed mesh of an entity."""

    source: str  # the scratch object that holds its mesh
    matrix: Floats
    layer: Layer
    is_visible: bool
    node: str = ""


@dataclass
class SceneryEntity:
    """A node of the scenery, with its tag in words."""

    name: str
    words: dict[str, Any]
    position: Floats
    meshes: list[SceneryMesh] = field(default_factory=list)
    node: str = ""


class SceneryModel:
    """The scenery's entities and their glTF file."""

    def __init__(self, scan: SceneScan) -> None:
        self._scan, self._made = scan, TemporaryData()
        self._sources: dict[object, Object] = {}
        self.left_out = 0  # decorations past the limit
        with changes.ignoring():
            try:
                self.entities = self._collect()
                scratch = self._made.mark(bpy.data.scenes.new("RTS Scratch"))
                for obj in self._sources.values():
                    scratch.collection.objects.link(obj)
                glb = GlbFile(scratch)
            finally:
                self._made.remove_all()
        self.plain_materials = glb.plain_materials
        self.glb = glb.with_nodes("Scenery", self._nodes(glb))

    def _collect(self) -> list[SceneryEntity]:
        scan, decorations = self._scan, 0
        of_units = {part.obj for each in scan.units_and_models for part in each.parts if not part.instanced}
        scattered = {
            _place_key(scatterer, matrix): entity
            for scatterer, stand in scan.scatter.by_scatterer.items()
            for entity in stand.entities
            for _, matrix in entity.pieces
        }
        entities: dict[Any, SceneryEntity] = {}
        for instance in scan.depsgraph.object_instances:
            obj: Any = instance.object
            holder: Any = (instance.parent if instance.is_instance else obj).original  # type: ignore[union-attr]
            if obj.type != "MESH" or not instance.show_self or not obj.data.polygons or holder in of_units:
                continue
            matrix = np.array(instance.matrix_world)
            if not is_authored(holder) or not scan.visibility.shows(holder) or not np.linalg.det(matrix):
                continue
            entity = scattered.get(_place_key(holder, matrix)) if instance.is_instance else None
            owner = entity or owner_of(holder) or holder
            layer = click_layer(tag_holder(entity) if entity else holder)
            if not entity and layer is Layer.IGNORE and role_of(obj.original) == "LANDSCAPE":
                layer = click_layer(obj.original)  # scattered ground
            is_visible, role = scan.visibility.renders(holder), role_of(tag_holder(owner))
            if role in (*UNIT_ROLES, *MARKER_ROLES) or is_model(tag_holder(owner)):
                continue
            if role == "NONE" and layer is Layer.IGNORE and not is_visible:
                continue
            is_decoration = instance.is_instance and layer is Layer.IGNORE and role == "NONE"
            decorations += is_decoration
            if is_decoration and decorations > MOST_DECORATIONS:
                continue
            if owner not in entities:
                position = np.array(owner.matrix_world.translation)
                entities[owner] = SceneryEntity(owner.name, tag_words(tag_holder(owner)), position)
            entities[owner].meshes.append(SceneryMesh(self._source(obj), matrix, layer, is_visible))
        self.left_out = max(decorations - MOST_DECORATIONS, 0)
        for obj in (obj for role in (*SCENERY_ROLES, *MARKER_ROLES) for obj in scan.with_role(role)):
            entities.setdefault(
                obj, SceneryEntity(obj.name, tag_words(obj), np.array(obj.matrix_world.translation))
            )
        for obj in scan.with_role("AREA"):
            area = area_of(obj, has_floors=False)
            entities[obj].position[:2] = area.position[:2]
            box = area.size and {"width": area.size[0], "depth": area.size[1], "angle": area.angle}
            entities[obj].words.update(box or {"radius": area.radius})
        return sorted(entities.values(), key=lambda entity: entity.name)

    def _source(self, evaluated: Any) -> str:
        key = evaluated.data.as_pointer(), material_uids(evaluated)
        if key not in self._sources:
            mesh = self._made.mark(evaluated.data.copy())
            for index, slot in enumerate(evaluated.material_slots[: len(mesh.materials)]):
                mesh.materials[index] = slot.material.original if slot.material else None
            self._sources[key] = self._made.mark(bpy.data.objects.new(f"Scenery {len(self._sources)}", mesh))
        return self._sources[key].name

    def _nodes(self, glb: GlbFile) -> list[dict[str, Any]]:
        exported, names = glb.mesh_nodes(), SafeNames(["Scenery", "StaticBody3D"])
        for entity in self.entities:
            entity.node = names.new(entity.name)
        nodes: list[dict[str, Any]] = []
        for entity in self.entities:
            entity.meshes = [mesh for mesh in entity.meshes if mesh.source in exported]
            node: dict[str, Any] = {
                "name": entity.node,
                "translation": (Y_UP[:3, :3] @ entity.position).tolist(),
            }
            nodes.append(node)
            for mesh in entity.meshes:
                mesh.node, local = names.new(f"{entity.node} Mesh"), mesh.matrix.copy()
                local[:3, 3] -= entity.position
                name = mesh.node + "-col" * (mesh.layer is not Layer.IGNORE)
                node.setdefault("children", []).append(len(nodes))
                matrix = (Y_UP @ local).T.ravel().tolist()
                nodes.append({"name": name, "mesh": exported[mesh.source]["mesh"], "matrix": matrix})
        return nodes or [{"name": "Nothing"}]


def _place_key(scatterer: Object, matrix: Floats) -> tuple[Object, bytes]:
    return scatterer, (np.round(np.asarray(matrix, np.float32)[:3, 3], 3) + 0).tobytes()
