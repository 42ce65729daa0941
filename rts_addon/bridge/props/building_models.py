"""Creates the models of placed buildings and of rubble, for a play and for a bake alike."""

import zlib

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from mathutils.geometry import tessellate_polygon

from ...core.base.arrays import Floats
from ...core.building_reports import BuildingReport
from ...core.scenario.buildings import BuildingType
from ...core.scenario.entities import Outlines
from ...core.systems.buildings.building_state import turned_outlines
from ...core.view.picking import Layer
from ..armies.team_colours import paint
from ..blender.hierarchy import settings_holder
from ..blender.materials import RGB
from ..scene.scenario_builder import ScenarioBuilder
from ..scene.scene_scan import SceneScan
from ..storage.click_layers import click_layer
from .ghost import Ghost
from .models import PropModels

PLAIN_COLOUR: RGB = (0.72, 0.66, 0.56)
RUBBLE_COLOUR: RGB = (0.42, 0.39, 0.36)
STONES = 60
STONE_SIZE = 0.11  # of the side of a square that has the footprint's area
_CUBE = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])[
    np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])[
        :, [0, 1, 2, 0, 2, 3]
    ]
].reshape(-1, 3, 3)


class BuildingModels:
    """Finds the buildings' objects in one scan of the scene, and makes copies and stand-ins for them."""

    def __init__(self, scan: SceneScan, builder: ScenarioBuilder) -> None:
        self._scan, self._tagged_ids = scan, set(builder.id_by_uid.values())
        self._objects = {
            builder.id_of(obj): obj for obj in (*scan.with_role("BUILDING"), *scan.building_types)
        }
        self._shapes: dict[Object, tuple[Floats, Floats]] = {}

    def has_model(self, type_name: str) -> bool:
        return self._objects.get(type_name) in self._scan.building_types

    def is_placed(self, building: BuildingReport) -> bool:
        """Whether it was put up during play, and so has no object of its own."""
        return building.id not in self._tagged_ids

    def object_of(self, building: BuildingReport) -> Object | None:
        """Return its own object, or for a placed one its type's model."""
        return self._objects.get(building.type or "" if self.is_placed(building) else building.id)

    def ghost(self, name: str, kind: BuildingType, position: Floats, heading: float) -> Ghost:
        """Return the shape of a building of this type. One that has no model is its footprint, extruded."""
        model = self._objects.get(name)
        triangles = self._shape(model)[1] if model else np.zeros(0)
        if not len(triangles):
            triangles = _prism(turned_outlines(kind, 0), kind.height)
        turn = np.array(Matrix.Rotation(heading, 3, "Z"))
        return Ghost(triangles @ turn.T + position, click_layer(model) if model else Layer.PASS)

    def add_placed(self, building: BuildingReport, models: PropModels) -> Object:
        """Create a placed building at its full height. Returns its root, which is at its foot."""
        if (model := self.object_of(building)) and len(self._shape(model)[1]):
            root = models.copy_parts(self._scan.parts(model), self._shape(model)[0].tolist(), building.id)
            root.rotation_euler.z = building.heading
        else:
            triangles = _prism(building.outlines, building.height) - (*building.position[:2], 0)
            root = models.of_triangles(building.id, PLAIN_COLOUR, triangles)
        root.location = building.position
        paint([root, *root.children_recursive], building.team)
        return root

    def add_rubble(self, building: BuildingReport, models: PropModels) -> Object:
        """Create what a building leaves: the model that its tag names, or else stones on its footprint."""
        obj = self.object_of(building)
        if model := obj and (obj.rts.leaves or settings_holder(obj).rts.leaves):
            root = models.copy(self._scan, model, standing=True)
            root.name = f"{building.id} Rubble ({models.use})"
            root.rotation_euler.z = building.heading
        else:
            root = models.of_triangles(f"{building.id} Rubble", RUBBLE_COLOUR, _stones(building))
        root.location = building.position
        return root

    def _shape(self, model: Object) -> tuple[Floats, Floats]:
        """Return the middle of a model's footprint at its base, and its triangles relative to that."""
        if model not in self._shapes:
            scan = self._scan
            triangles = scan.static_geometry.triangles_of_parts(scan.parts(model))
            pivot = np.array([*scan.building_shape(model).position[:2], scan.building_span(model)[0]])
            self._shapes[model] = pivot, triangles - pivot
        return self._shapes[model]


def _floor(outlines: Outlines) -> Floats:
    """Return the triangles [T, 3, 3] that fill these polygons, at z = 0."""
    rings = [np.pad(np.array(ring, float), ((0, 0), (0, 1))) for ring in outlines]
    filled = (ring[np.array(tessellate_polygon([list(map(Vector, ring))]), int)] for ring in rings)
    return np.concatenate([triangles.reshape(-1, 3, 3) for triangles in filled])


def _prism(outlines: Outlines, height: float) -> Floats:
    """Return the triangles of the walls and the flat roof over these polygons."""
    up, found = np.array([0, 0, height]), []
    for ring in outlines:
        start = np.pad(np.array(ring, float), ((0, 0), (0, 1)))
        end = np.roll(start, -1, axis=0)
        found += [np.stack([start, end, end + up], axis=1), np.stack([start, end + up, start + up], axis=1)]
    return np.concatenate([*found, _floor(outlines) + up])


def _stones(building: BuildingReport) -> Floats:
    """Return the triangles of blocks strewn over a footprint, relative to the building's position."""
    floor = _floor(building.outlines) - (*building.position[:2], 0)
    areas = np.abs(np.cross(floor[:, 1] - floor[:, 0], floor[:, 2] - floor[:, 0])[:, 2]) / 2 + 1e-30
    random = np.random.default_rng(zlib.crc32(building.id.encode()))
    corners = floor[random.choice(len(floor), STONES, p=areas / areas.sum())]
    centres = (random.dirichlet((1.5, 1.5, 1.5), STONES)[..., None] * corners).sum(axis=1)
    largest = min(STONE_SIZE * float(np.sqrt(areas.sum())), building.height / 8)
    blocks = _CUBE * (largest * random.uniform(0.3, 1, (STONES, 1, 1, 3)))
    turns = np.linalg.qr(random.normal(size=(STONES, 3, 3)))[0]
    turns *= np.linalg.det(turns)[:, None, None]  # a mirrored block would be inside out
    return (blocks @ turns[:, None] + centres[:, None, None]).reshape(-1, 3, 3)
