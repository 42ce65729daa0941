"""Makes placeholders for an imported scenario's buildings, building types, spawn points and areas."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bpy.types import Object, Scene

from ...core.base.schema import Place
from ...core.base.teams import team_colour
from ...core.navigation.geometry.level import Obstacle
from ...core.scenario.buildings import DEFAULT_SIZE, Building, BuildingType, footprint_of
from ...core.scenario.entities import SpawnPoint
from ...core.scenario.rule_registry import Rules
from ...core.scenario.triggers import Area
from ..blender.materials import RGB
from ..scene.building_reader import BUILDING_KEYS
from ..storage import imported_values, to_properties
from ..storage.rule_names import find, unit_types_in
from ..takes.id_references import IdReference
from . import placeholders
from .scene_names import SceneNames
from .terrain import STONE

_PAD = [(1, 0), (0.9, 0.05)]  # rings, as shares of the radius and of a unit's height


def as_authored(building: Building, rules: Rules) -> Building:
    """Return a building as a scene holds it: with a type's settings or with its own, but never with both."""
    kind = rules.building_types[building.type] if building.type else BuildingType()
    whole = building.over(kind)
    shape: dict[str, Any] = {
        "size": None if whole.outlines else whole.size or DEFAULT_SIZE,
        "outlines": whole.outlines,
        "height": whole.height,
    }
    if building.type and replace(whole, **shape) == replace(kind, **shape):
        shared: dict[str, Any] = dict.fromkeys(BUILDING_KEYS)
        return replace(building, **shared | shape)
    return replace(building, type=None, **{key: getattr(whole, key) for key in BUILDING_KEYS} | shape)


class BuildingImporter:
    """Makes the objects first, and fills in their tags once all that those may name is there."""

    def __init__(
        self,
        add: Callable[..., Any],
        keep: Callable[[Object, str | None, Any], None],
        meshes: placeholders.PlaceholderMeshes,
        unit_height: float,
    ) -> None:
        """`add` and `keep` are the `LevelImporter`'s."""
        self._add, self._keep, self._meshes, self._unit_height = add, keep, meshes, unit_height
        self.types: dict[str, Any] = {}  # the models, by the scenario's names
        self._made: list[tuple[Any, Building | BuildingType | SpawnPoint]] = []
        self._areas: dict[Area, Any] = {}

    def add_building(self, building: Building, rules: Rules) -> None:
        building = as_authored(building, rules)
        kind = building.over(BuildingType())
        shape = footprint_of(kind, building.position, building.heading)
        obj = self._add_block("Buildings", building.id, shape, kind.height, team_colour(building.team))
        self._keep(obj, building.id, shape)
        obj.rts.role, obj.rts.team, obj.rts.health_share = (
            "BUILDING",
            building.team,
            building.health_share or 1,
        )
        self._made.append((obj, building))

    def add_type(self, name: str, kind: BuildingType, place: Place) -> None:
        shape = footprint_of(kind, place, 0)
        self.types[name] = obj = self._add_block("Models", name, shape, kind.height, STONE)
        self._keep(obj, None, shape)
        obj.rts.role, obj.rts.is_model = "BUILDING", True
        self._made.append((obj, kind))

    def add_spawn_point(self, point: SpawnPoint) -> None:
        pad = placeholders.lathed(self._unit_height / 2, self._unit_height, _PAD)
        mesh = self._meshes.of(point.team, pad, team_colour(point.team))
        obj = self._add("Spawn Points", point.id, mesh, point.position, point.heading)
        self._keep(obj, point.id, imported_values.StartPose(point.position, point.heading))
        obj.rts.role = "SPAWN_POINT"
        for key in ("team", "count", "time", "interval", "waves"):
            setattr(obj.rts, key, getattr(point, key))
        self._made.append((obj, point))

    def area(self, area: Area, name: str) -> Any:
        """Return the object for an area. Equal areas share one."""
        if area not in self._areas:
            shape = Obstacle(area.position, None if area.size else area.radius, area.size, angle=area.angle)
            self._areas[area] = obj = self._add_block("Areas", name, shape, self._unit_height, STONE)
            self._keep(obj, None, area)
            obj.rts.role, obj.display_type, obj.hide_render = "AREA", "WIRE", True
        return self._areas[area]

    def fill_tags(self, scene: Scene, names: SceneNames, reference: Callable[[str], IdReference]) -> None:
        """`reference` converts one of the scene's ids."""
        for obj, record in self._made:
            tag = obj.rts
            if isinstance(record, SpawnPoint):
                if record.type or record.waves:
                    tag.unit_type = find(unit_types_in(scene), names.unit_types.get(record.type, [""])[0])
            elif isinstance(record, Building) and record.type:
                tag.building_type = self.types[record.type]
            else:
                kind = record.over(BuildingType()) if isinstance(record, Building) else record
                trains = tuple(names.rename("unit_types", name) for name in kind.trains)
                to_properties.store_building(tag, replace(kind, trains=trains), scene)
            rally = getattr(record, "rally", None)
            if isinstance(rally, str):
                reference(names.rename("ids", rally)).store(tag.rally_target)
            elif rally and len(rally) > 2:
                tag.rally_target.obj = marker = self._add("Rally Points", f"{obj.name} Rally", None, rally)
                marker.location.z = rally[2]
            elif rally:
                tag.rally = rally

    def _add_block(self, group: str, name: str, shape: Obstacle, height: float, colour: RGB) -> Any:
        mesh = self._meshes.of(group, placeholders.block(shape, [0], height), colour)
        return self._add(group, name, mesh, shape.position, shape.angle)
