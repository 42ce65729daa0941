"""Reads a scanned scene as it is now into a `Level`: its units, sites, obstacles, rules and settings."""

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import Any

from bpy.types import Object

from ...core.base.schema import Place, Range, encode
from ...core.editing.level_patch import Level, level_of
from ...core.movement.common.settings import MovementSettings
from ...core.navigation.geometry.level import Medium, Obstacle
from ...core.navigation.ground.ground import Ground
from ...core.scenario.entities import Factory, Store, Unit, UnitType
from ...core.scenario.orders import LevelEdit
from ...core.scenario.perception import PerceptionSettings
from ..blender.hierarchy import role_of
from ..blender.members import member_ids
from ..blender.meshes import placement
from ..protocols import MovementProperties
from ..rig.clip_table import ClipTable
from ..scatter.classification import SCENERY_ROLES
from ..scatter.entities import ScatteredEntity
from ..storage import from_properties, imported_values
from ..storage.scene_rules import SceneRules
from ..takes.record_names import RecordNames
from ..takes.take_edits import OPEN_GROUND, PLACEMENTS
from .building_reader import BuildingReader, scene_ids
from .clip_reader import ClipReader
from .keyed_scenery import KeyedScenery, Scenery
from .scene_scan import SceneScan, team_of
from .scene_unit import SceneUnit, scenario_stats
from .trigger_reader import TriggerReader

FOLLOW = "follow"
CARAVAN_RANGE_IN_HEIGHTS = 12


class LevelReader:
    """Reads one scene, at the start of a play and after each edit, and gives its objects lasting ids."""

    def __init__(self, land: Ground, clips: ClipReader) -> None:
        self.land, self.clips = land, clips
        self.names = RecordNames()
        self.members: dict[str, tuple[str, ...]] = {}  # of armies and scatterers, by their ids
        self.clip_tables: dict[str, ClipTable] = {}  # by the tagged object's id
        self.playing: set[str] = set()  # the tagged units that have been in play

    def read(self, scan: SceneScan) -> Level:
        """Read everything that an edit can change."""
        scenery = (obj for role in SCENERY_ROLES for obj in scan.with_role(role))
        return level_of(self._read_game(scan, SceneRules(scan.scene, self.names.rule_keys))) | {
            PLACEMENTS: self.placements_of(scenery),
            OPEN_GROUND: {} if scan.has_landscape else {"": encode(scan.terrain()[0])},
        }

    def read_keys(self, scan: SceneScan) -> KeyedScenery:
        """Read the scenery that keyframes change during the play."""
        members = dict(self.members)  # a scatterer may have others at another frame
        rules = cache(lambda: SceneRules(scan.scene, self.names.rule_keys))
        keyed = KeyedScenery(scan, lambda part: self._scenery(part, rules()), self.id_of)
        self.members.update(members)
        return keyed

    def id_of(self, obj: Object) -> str:
        """Return the game id of an object or a scattered entity."""
        if isinstance(obj, ScatteredEntity):
            return self.members[self.id_of(obj.owner.scatterer)][obj.index]
        return self.names.object_id(obj)

    def type_name_of(self, scene_unit: SceneUnit) -> str:
        """Return the name that a unit's type has in the scenario."""
        obj = scene_unit.obj
        return self.names.type_name(scene_unit.unit_type, obj if role_of(obj) == "CARAVAN" else None)

    def placements_of(self, objects: Iterable[Object]) -> dict[str, Any]:
        """Return the transforms of these objects, by id."""
        return {self.id_of(obj): {"matrix": list(map(list, placement(obj)))} for obj in objects}

    def _read_game(self, scan: SceneScan, rules: SceneRules) -> LevelEdit:
        settings, routes = scan.scene.rts, scan.routes(self.land.layers > 1)
        unit_types: dict[str, UnitType] = {}
        playing_as: dict[Any, dict[str, None]] = {}
        units = []
        for index, scene_unit in enumerate((*scan.unit_models, *scan.scene_units)):
            type_name = self.type_name_of(scene_unit)
            if type_name not in unit_types:
                unit_types[type_name] = self._unit_type(scan, rules, scene_unit)
            if scene_unit.unit_type:
                playing_as.setdefault(scene_unit.unit_type, {})[type_name] = None
            self.clip_tables[self.id_of(scene_unit.obj)] = self.clips.clip_table(scene_unit)
            if index < len(scan.unit_models):
                continue
            route = routes.get(scene_unit.obj.rts.route)
            units.append(self._unit(rules, scene_unit, type_name, unit_types[type_name], route))
        for name in self.members.keys() - {unit.id for unit in units} - self.playing:
            del self.members[name]
        sites = self._scenery(scan, rules)
        ids, has_floors = scene_ids(scan, rules, self.names), self.land.layers > 1
        buildings = BuildingReader(scan, rules, ids, has_floors)
        return LevelEdit(
            movement=read_movement(settings.movement),
            navigation=scan.navigation,
            perception=PerceptionSettings(settings.obstacles_block_sight),
            unit_types=unit_types,
            job_types=rules.job_types,
            abilities=rules.abilities,
            formations=rules.formations,
            research=rules.research(playing_as, buildings.type_names),
            building_types=buildings.building_types(),
            buildings=buildings.buildings(),
            spawn_points=buildings.spawn_points(),
            alliances=tuple(filter(None, (from_properties.teams(each.teams) for each in settings.alliances))),
            neutral=from_properties.teams(settings.neutral),
            triggers=TriggerReader(scan, rules, ids, has_floors).triggers(),
            stock=rules.stock(),
            units=tuple(units),
            obstacles=tuple(site for site in sites if isinstance(site, Obstacle)),
            factories=tuple(site for site in sites if isinstance(site, Factory)),
            stores=tuple(site for site in sites if isinstance(site, Store)),
        )

    def _scenery(self, scan: SceneScan, rules: SceneRules) -> list[Scenery]:
        for scatterer, stand in scan.scatter.by_scatterer.items():
            self.members[self.id_of(scatterer)] = member_ids(self.id_of(scatterer), stand.grouping.numbers)
        job_named = cache(partial(rules.resolve, "job_types"))
        sites = {
            obj: playable_site(site, self.id_of(obj), job_named)
            for obj, site in scan.sites(self.land.layers > 1).items()
        }
        shapes = scan.obstacles(self.land).items()
        sites |= {obj: replace(shape, id=self.id_of(obj)) for obj, shape in shapes if shape}
        if any(scene_unit.medium == Medium.AIR for scene_unit in scan.units_and_models):
            return [_with_top(site, obj, scan) for obj, site in sites.items()]
        return list(sites.values())

    def _unit_type(self, scan: SceneScan, rules: SceneRules, scene_unit: SceneUnit) -> UnitType:
        tag = scene_unit.obj.rts
        shared = (
            rules.unit_type(scene_unit.unit_type, scene_unit.obj.name) if scene_unit.unit_type else UnitType()
        )
        measured: dict[str, Any] = _stats(scene_unit) | self.clips.animation(scan, scene_unit)
        measured["scale"] = scene_unit.scale
        if tag.role == "CARAVAN":
            usual = CARAVAN_RANGE_IN_HEIGHTS * scan.unit_height
            measured["caravan_range"] = from_properties.length(tag.navigation_range or usual)
        return replace(shared, **measured)

    def _unit(
        self,
        rules: SceneRules,
        scene_unit: SceneUnit,
        type_name: str,
        kind: UnitType,
        route: tuple[Place, ...] | None,
    ) -> Unit:
        name, tag, size = self.id_of(scene_unit.obj), scene_unit.obj.rts, scene_unit.size
        overrides: dict[str, Any] = {
            key: value for key, value in _stats(scene_unit).items() if value != getattr(kind, key)
        }
        if tag.is_elder and FOLLOW not in kind.offers:
            overrides["offers"] = (*kind.offers, *rules.offerable([FOLLOW], name))
        z = (round(size.feet[2], 4),) if self.land.layers > 1 else ()
        start = imported_values.StartPose((*size.feet[:2], *z), size.heading(scene_unit.unit_type))
        if scene_unit.unit_type and scene_unit.unit_type.forward == imported_values.FORWARD:
            start = imported_values.recall(scene_unit.obj, imported_values.StartPose) or start
        return Unit(
            name,
            start.position,
            type_name,
            team_of(scene_unit.obj),
            start.heading,
            scale=scene_unit.scale,
            stance=None if tag.stance == "TYPE" else tag.stance.lower(),
            health_share=from_properties.typed(tag.health_share) if tag.health_share < 1 else None,
            route=route,
            **overrides,
        )


def _stats(scene_unit: SceneUnit) -> dict[str, Any]:
    stats = scenario_stats(scene_unit.size, scene_unit.unit_type)
    return stats | {"speed": 0.0} if scene_unit.unit_type and not scene_unit.unit_type.can_move else stats


def _with_top(site: Factory | Store | Obstacle, obj: Any, scan: SceneScan) -> Scenery:
    """Add how high it reaches, which only flyers ask. What is imported stays as its file had it."""
    if not isinstance(obj, ScatteredEntity) and imported_values.recall(obj, Obstacle) is not None:
        return site
    return replace(site, top=round(scan.static_geometry.height_range(obj)[1], 4))


def playable_site(
    site: Factory | Store, name: str, job_named: Callable[[str], str | None]
) -> Factory | Store | Obstacle:
    """Give a site its id and job. A Job Factory without a job type becomes a plain obstacle."""
    if isinstance(site, Store):
        return replace(site, id=name)
    if not (job := job_named(site.job)):
        return Obstacle(
            site.position, None if site.outlines else site.radius, outlines=site.outlines, id=name
        )
    return site if (site.id, site.job) == (name, job) else replace(site, id=name, job=job)


def read_movement(authored: MovementProperties) -> MovementSettings:
    values: dict[str, Any] = {"steering": authored.steering.lower()}
    for field in dataclasses.fields(MovementSettings):
        for allowed in getattr(field.type, "__metadata__", ()):
            if not isinstance(allowed, Range):
                continue
            # Blender's floats are single: a limit such as 1.1 comes back as a hair beyond it.
            values[field.name] = min(max(round(getattr(authored, field.name), 6), allowed.low), allowed.high)
    return MovementSettings(**values)
