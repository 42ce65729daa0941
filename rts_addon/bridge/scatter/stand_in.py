"""Shows a scatterer's instances without the entities that are gone, and leaves the scatterer unchanged.

Where it can, it deletes from the instances that the scatterer's own nodes make, which keeps their wind, their
attributes and their density in a render. That cannot reach particles or nested instances. Then it instances
everything anew, from what was read. The nodes choose, by whether they find the entities where they were.
"""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Collection, Mesh, NodeSocket, NodeTree, Object

from ...core.base.arrays import Bools, Floats
from ..blender.hierarchy import ancestors
from ..blender.references import local_copy
from ..blender.render_mask import unmask
from ..stage.node_builder import NodeBuilder, with_nodes
from ..stage.stage import Mark
from .classification import ClassifiedBatch
from .depsgraph_walk import has_nodes, may_scatter
from .entities import ScatteredEntity
from .scatter_index import ScatterIndex

ALWAYS, NEVER = -1e9, 1e9  # frames from which an entity is gone
NEAR = 1e-5  # of the scatter's width: what single floats make of one place
_BATCH, _PLACE, _GONE_FROM, _SOUGHT = "rts_kind", "rts_place", "rts_gone_from", "rts_sought"


class StandIn:
    """The objects that replace a scatterer in a play or a bake, so that single entities can be hidden.

    The scatterer's own faces are a separate object, or a landscape would be sent to the GPU again for every
    tree.
    """

    def __init__(
        self,
        scatter: ScatterIndex,
        scatterer: Object,
        collection: Collection,
        mark: Mark,
        use: str = "playing",
    ) -> None:
        self._mark, self._name = mark, f"{scatterer.name} ({use})"
        self._batches, owner = scatter.batches[scatterer], scatter.by_scatterer[scatterer]
        self.grouping = owner.grouping
        entity_of = dict(zip(owner.batches, owner.grouping.entity_of, strict=True))
        batches = [classified.batch for classified in self._batches]
        self._entity = np.concatenate(
            [
                entity_of.get(classified, np.full(len(classified.batch.order), -1))
                for classified in self._batches
            ]
        )
        self._top = np.concatenate([batch.path[:, 0] for batch in batches])
        self._order = np.concatenate([batch.order for batch in batches])
        places = np.array(scatterer.matrix_world.inverted_safe()) @ np.concatenate(
            [b.matrix for b in batches]
        )
        self._origin = places[:, :3, 3]
        self._near = NEAR * max(
            float(np.abs(self._origin).max()), float(np.abs(scatterer.matrix_world.translation).max()), 1e-3
        )
        self._has_only_nodes = has_nodes(scatterer) and not scatterer.is_instancer
        self._gone_from: Floats = np.full(len(places), NEVER, np.float32)
        self._mesh = self._points(places)
        scattered = with_nodes(f"{self._name} Instances", self._mesh, self._nodes(scatterer), mark)
        scattered.matrix_world, scattered.color = scatterer.matrix_world, scatterer.color
        self.objects = [scattered, *([self._own_faces(scatterer)] if scatter.has_faces(scatterer) else [])]
        for obj in self.objects:
            obj.hide_render = not scatter.visibility.renders(scatterer)
            collection.objects.link(obj)

    def hide_entities(self, gone: Mapping[ScatteredEntity, float]) -> None:
        """Hide each of these entities from its frame on, and show all others."""
        # The last is for what is no entity.
        by_entity = np.full(len(self.grouping.numbers) + 1, NEVER, np.float32)
        by_entity[[entity.index for entity in gone]] = list(gone.values())
        if np.array_equal(gone_from := by_entity[self._entity], self._gone_from):
            return
        self._gone_from = gone_from
        self._mesh.attributes[_GONE_FROM].data.foreach_set("value", gone_from)
        self._mesh.attributes[_SOUGHT].data.foreach_set("value", self._sought(gone_from))
        self._mesh.update()

    def _sought(self, gone_from: Floats) -> Bools:
        """Mark the first piece of each top-level instance to delete, or none if too much would go."""
        sought, going = np.zeros(len(gone_from), bool), np.flatnonzero(gone_from < NEVER)
        firsts: dict[int, int] = {}
        for row in going[self._order[going].argsort()].tolist():
            firsts.setdefault(int(self._top[row]), row)
        entities = np.flatnonzero(self._entity >= 0)
        tops, origins = self._top[entities], self._origin[entities].T.copy()
        for top, row in firsts.items():
            on_the_spot = np.abs(origins - self._origin[row, :, None]).max(axis=0) <= self._near
            if (gone_from[entities[on_the_spot | (tops == top)]] != gone_from[row]).any():
                return sought
        sought[list(firsts.values())] = self._has_only_nodes
        return sought

    def _points(self, places: Floats) -> Mesh:
        mesh = self._mark(bpy.data.meshes.new(self._name))
        mesh.vertices.add(len(places))
        mesh.vertices.foreach_set("co", np.ascontiguousarray(self._origin, np.float32).ravel())
        counts = [len(each.batch.order) for each in self._batches]
        for name, kind, values in (
            (_BATCH, "INT", np.arange(len(counts), dtype=np.int32).repeat(counts)),
            (_PLACE, "FLOAT4X4", np.ascontiguousarray(places.transpose(0, 2, 1), np.float32).ravel()),
            (_GONE_FROM, "FLOAT", self._gone_from),
            (_SOUGHT, "BOOLEAN", np.zeros(len(places), bool)),
        ):
            mesh.attributes.new(name, kind, "POINT").data.foreach_set("value", values)
        return mesh

    def _nodes(self, scatterer: Object) -> NodeTree:
        tree = NodeBuilder(f"{self._name} Instances", self._mark)
        frame = tree.math("ADD", tree.add("GeometryNodeInputSceneTime").outputs["Frame"], 1e-3)
        reinstanced = self._reinstanced(tree, tree.math("LESS_THAN", frame, tree.attribute(_GONE_FROM)))
        if not self._has_only_nodes:
            return tree.finish(reinstanced)
        own = tree.add("GeometryNodeSeparateComponents", {0: tree.geometry_of(scatterer)}).outputs[
            "Instances"
        ]
        sought = tree.out(
            "GeometryNodeMeshToPoints",
            {"Mesh": tree.geometry, "Selection": tree.attribute(_SOUGHT, "BOOLEAN")},
        )
        nearest, here = (
            tree.out("GeometryNodeSampleNearest", {0: sought}),
            tree.out("GeometryNodeInputPosition"),
        )

        def of_nearest(value: NodeSocket, kind: str) -> NodeSocket:
            return tree.out(
                "GeometryNodeSampleIndex", {0: sought, "Value": value, "Index": nearest}, data_type=kind
            )

        gap = tree.add(
            "ShaderNodeVectorMath", {0: here, 1: of_nearest(here, "FLOAT_VECTOR")}, operation="DISTANCE"
        )
        is_found = tree.math("LESS_THAN", gap.outputs["Value"], self._near)
        is_due = tree.math("GREATER_THAN", frame, of_nearest(tree.attribute(_GONE_FROM), "FLOAT"))
        goes = tree.math("MULTIPLY", is_found, is_due)
        rest = tree.out("GeometryNodeDeleteGeometry", {0: own, "Selection": goes}, domain="INSTANCE")
        found = tree.add("GeometryNodeAttributeStatistic", {0: own, "Attribute": is_found}, domain="INSTANCE")
        count = tree.add("GeometryNodeAttributeDomainSize", {0: sought}, component="POINTCLOUD").outputs[
            "Point Count"
        ]
        all_found = tree.math(
            "MULTIPLY",
            count,
            tree.math("GREATER_THAN", found.outputs["Sum"], tree.math("SUBTRACT", count, 0.5)),
        )
        return tree.finish(
            tree.out(
                "GeometryNodeSwitch",
                {"Switch": all_found, "False": reinstanced, "True": rest},
                input_type="GEOMETRY",
            )
        )

    def _reinstanced(self, tree: NodeBuilder, is_there: NodeSocket) -> NodeSocket:
        models = tree.join(*(self._model(tree, classified) for classified in self._batches))
        inputs = {"Points": tree.geometry, "Selection": is_there, "Instance": models, "Pick Instance": True}
        placed = tree.out(
            "GeometryNodeInstanceOnPoints", inputs | {"Instance Index": tree.attribute(_BATCH, "INT")}
        )
        return tree.out(
            "GeometryNodeSetInstanceTransform", {0: placed, "Transform": tree.attribute(_PLACE, "FLOAT4X4")}
        )

    def _model(self, tree: NodeBuilder, classified: ClassifiedBatch) -> NodeSocket:
        """Instance the source, or a copy of its mesh if the source has instances or would not show."""
        is_plain = classified.batch.is_object and not may_scatter(classified.source)
        # Blender shows the child of a vertex instancer through that instancer alone.
        is_free = is_plain and all(
            above.instance_type not in ("VERTS", "FACES") for above in ancestors(classified.source)
        )
        obj = classified.source if is_free else self._copy_of_mesh(classified)
        return tree.add("GeometryNodeObjectInfo", {"Object": obj, "As Instance": True}).outputs["Geometry"]

    def _copy_of_mesh(self, classified: ClassifiedBatch) -> Object:
        """Create an object with the batch's mesh: from its source if unchanged, or else a bare one."""
        surface, name = classified.batch.surface, f"{self._name} Model"
        if classified.batch.is_like_source:
            return with_nodes(
                name, self._mark(bpy.data.meshes.new(name)), self._faces_of(classified.source), self._mark
            )
        mesh = self._mark(bpy.data.meshes.new(name))
        mesh.from_pydata(surface.points.tolist(), [], surface.corners.tolist())
        mesh.materials.append(
            next((m for m in bpy.data.materials if m.name_full == classified.batch.material), None)
        )
        return self._mark(bpy.data.objects.new(name, mesh))

    def _faces_of(self, obj: Object) -> NodeTree:
        tree = NodeBuilder(f"{self._name} Faces", self._mark)
        return tree.finish(
            tree.out("GeometryNodeDeleteGeometry", {0: tree.geometry_of(obj)}, domain="INSTANCE")
        )

    def _own_faces(self, scatterer: Object) -> Object:
        """Copy the scatterer without its instances, keeping its materials and object settings."""
        copy = self._mark(local_copy(scatterer, self._name))
        copy.property_unset("rts")
        unmask(copy)
        copy.modifiers.clear()
        copy.instance_type = "NONE"
        copy.modifiers.new("Nodes", "NODES").node_group = self._faces_of(scatterer)
        return copy
