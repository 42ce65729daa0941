"""Reads a scene's buildings, building types and spawn points, and says what their tags name in vain."""

from dataclasses import fields, replace
from functools import cache
from typing import Any

from bpy.types import Object

from ...core.base.problem import Problem
from ...core.base.schema import Place
from ...core.scenario.buildings import Building, BuildingType
from ...core.scenario.entities import SpawnPoint
from ..blender.hierarchy import TARGET_ROLES, role_of
from ..blender.members import member_id, member_ids
from ..rig.size import yaw_of
from ..scatter.entities import ScatteredEntity
from ..storage import from_properties, imported_values
from ..storage.army import MOST_IN_ARMY
from ..storage.rule_names import job_of
from ..storage.scene_rules import SceneRules, no_model
from ..takes.id_references import TARGETS, SceneIds, comes_into_play, name_of
from ..takes.record_names import RecordNames
from .scene_scan import SceneScan, team_of

# The keys of a building type that a single building may have too.
BUILDING_KEYS = [each.name for each in fields(Building) if each.name in vars(BuildingType())]
_ROLES = {
    "buildings": "BUILDING",
    "spawn_points": "SPAWN_POINT",
    "obstacles": "OBSTACLE",
    "factories": "FACTORY",
}


def scene_ids(scan: SceneScan, rules: SceneRules, names: RecordNames) -> SceneIds:
    """Return the resolver for the references in the level itself, before any scenario is built from it."""
    members = {
        names.object_id(scatterer): member_ids(names.object_id(scatterer), stand.grouping.numbers)
        for scatterer, stand in scan.scatter.by_scatterer.items()
    }
    armies = {names.object_id(unit.obj): unit.army for unit in scan.scene_units if unit.army}
    members |= {name: member_ids(name, range(min(army.count, MOST_IN_ARMY))) for name, army in armies.items()}

    def id_of(obj: Object) -> str:
        if isinstance(obj, ScatteredEntity):
            return member_id(names.object_id(obj.owner.scatterer), obj.number)
        return names.object_id(obj)

    @cache
    def known(section: str) -> set[str]:
        if section == "unit_types":
            return {names.type_name(each, None) for each in scan.unit_types}
        if section == "building_types":
            return set(map(id_of, scan.building_types))
        if section == "units":
            owners = [id_of(unit.obj) for unit in scan.scene_units]
            return {name for owner in owners for name in members.get(owner, (owner,))}
        objects = scan.entities_with_role(_ROLES[section])
        if section == "factories":  # one without a job type plays as an obstacle
            has_job = cache(lambda job: rules.resolve("job_types", job))
            objects = [obj for obj in objects if has_job(job_of(obj.rts))]
        return set(map(id_of, objects))

    return SceneIds(names, members, known)


def shape_keys(scan: SceneScan, obj: Object) -> dict[str, Any]:
    """Return the keys of a building or a building type that its model decides."""
    shape, (base, top) = scan.building_shape(obj), scan.building_span(obj)
    height = max(float(f"{top - base:.4g}"), from_properties.LEAST_LENGTH)
    return {"size": shape.size, "outlines": shape.outlines, "height": height}


class BuildingReader:
    """Converts the tags of buildings and spawn points. Its problems go to those of the `SceneRules`."""

    def __init__(self, scan: SceneScan, rules: SceneRules, ids: SceneIds, has_floors: bool) -> None:
        self._scan, self._rules, self._ids, self._has_floors = scan, rules, ids, has_floors
        self._unit_types = {each: [ids.names.type_name(each, None)] for each in scan.unit_types}
        self.type_names = {obj: [ids.names.object_id(obj)] for obj in scan.building_types}

    def building_types(self) -> dict[str, BuildingType]:
        return {name: self._settings_of(obj) for obj, (name,) in self.type_names.items()}

    def buildings(self) -> tuple[Building, ...]:
        return tuple(map(self._building, self._scan.with_role("BUILDING")))

    def spawn_points(self) -> tuple[SpawnPoint, ...]:
        return tuple(map(self._spawn_point, self._scan.with_role("SPAWN_POINT")))

    def _settings_of(self, obj: Object) -> BuildingType:
        """Return what the object's own tag and shape say, as a building type."""
        return replace(
            from_properties.building_type(obj.rts),
            trains=self._rules.types("unit_type", obj.rts.trains, self._unit_types, obj.name, "trains"),
            researches=self._rules.require_all("research", obj.rts.researches, obj.name, "researches"),
            **shape_keys(self._scan, obj),
        )

    def _building(self, obj: Object) -> Building:
        tag, shape = obj.rts, self._scan.building_shape(obj)
        (kind,) = self.type_names.get(tag.building_type, [None])
        if tag.building_type and not kind:
            self._rules.problems.append(no_model("building_type", tag.building_type.name, obj.name, "has"))
        own = shape_keys(self._scan, obj)
        if not kind:
            own = {key: value for key, value in vars(self._settings_of(obj)).items() if key in BUILDING_KEYS}
        needs_z = self._has_floors and len(shape.position) < 3
        return Building(
            self._ids.names.object_id(obj),
            (*shape.position, self._scan.building_span(obj)[0]) if needs_z else shape.position,
            kind,
            team_of(obj),
            shape.angle,
            rally=self._rally(obj),
            health_share=from_properties.typed(tag.health_share) if tag.health_share < 1 else None,
            **own,
        )

    def _spawn_point(self, obj: Object) -> SpawnPoint:
        """One without a unit type sends no waves, though orders can still spawn there."""
        tag = obj.rts
        (kind,) = self._unit_types.get(tag.unit_type, [None])
        if tag.waves and not kind:
            empty = Problem(
                obj.name, "has no unit type, so it sends no waves", "Choose one, or set Waves to 0"
            )
            missing = tag.unit_type and no_model("unit_type", tag.unit_type.name, obj.name, "spawns")
            self._rules.problems.append(missing or empty)
        start = imported_values.recall(obj, imported_values.StartPose)
        rally = self._rally(obj)
        if isinstance(rally, str):  # it rallies only at a place
            rally = _place_of(marker) if (marker := tag.rally_target.obj) else None
        return SpawnPoint(
            self._ids.names.object_id(obj),
            start.position if start else _place_of(obj)[: 3 if self._has_floors else 2],
            kind,
            team_of(obj),
            tag.count,
            from_properties.typed(tag.time),
            from_properties.typed(tag.interval),
            tag.waves if kind else 0,
            rally,
            start.heading if start else round(yaw_of(obj.matrix_world), 6),
        )

    def _rally(self, obj: Object) -> Place | str | None:
        """Return where the new units of a building or a spawn point go: a target's id, or a place."""
        tag = obj.rts
        reference = tag.rally_target
        if not name_of(reference):
            return tuple(map(from_properties.typed, tag.rally)) if tag.use_rally else None
        marker = reference.obj
        is_target = not marker or role_of(marker) in TARGET_ROLES or marker in self._scan.scatter.by_scatterer
        if is_target or comes_into_play(reference):
            if target := self._ids.one(reference, *TARGETS):
                return target
        elif marker in self._scan.hierarchy.objects:
            return _place_of(marker)
        fault = f"rallies at {name_of(reference)}, which is gone or hidden, so its new units stay"
        self._rules.problems.append(Problem(obj.name, fault, "Choose another under Rally At"))
        return None


def _place_of(obj: Object) -> Place:
    return tuple(map(from_properties.typed, obj.matrix_world.translation))
