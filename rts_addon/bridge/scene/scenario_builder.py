"""Builds a `Scenario` from a tagged scene and a take, and turns later edits of the scene into patches."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.base.clock import DT
from ...core.base.problem import Problem
from ...core.base.schema import Place, Range, decode, encode
from ...core.editing.level_history import EditStep, LevelHistory
from ...core.editing.level_patch import Level, changes_of, level_of
from ...core.movement.common.settings import MovementSettings
from ...core.navigation.geometry.level import Obstacle, Terrain
from ...core.scenario.entities import Factory, Store, Unit, UnitType
from ...core.scenario.order_kind import RuleField
from ...core.scenario.orders import Command, Edit, LevelEdit, with_fields
from ...core.scenario.perception import PerceptionSettings
from ...core.scenario.scenario import FORMAT, Scenario
from ..blender.members import member_ids
from ..blender.meshes import placement
from ..protocols import MovementProperties, TakeProperties
from ..rig.clip_table import ClipTable
from ..rig.size import measure
from ..scatter.classification import ENTITY_ROLES
from ..scatter.entities import ScatteredEntity
from ..storage import from_properties, imported_values
from ..storage.army import army_of
from ..storage.rule_names import key_of
from ..storage.scene_rules import SceneRules
from ..takes import take_edits, takes
from ..takes.record_names import RecordNames
from ..takes.take_edits import OPEN_GROUND, PLACEMENTS, PackedStep, Placements
from .army_spawner import ArmySpawner
from .clip_cache import clip_reader
from .clip_reader import ClipReader
from .keyed_scenery import KeyedScenery, Scenery
from .removed_objects import parts_in_take
from .scene_scan import SceneScan, SceneUnit, stats_of, team_of

FOLLOW = "follow"
CARAVAN_RANGE_IN_HEIGHTS = 12


class ScenarioBuilder:
    """Builds the scenario that a scene plays with a take, and keeps the ids of the scene's objects."""

    def __init__(
        self, scan: SceneScan, take: TakeProperties | None = None, earlier: "ScenarioBuilder | None" = None
    ) -> None:
        """Scan and build within `at_start`. An `earlier` builder of the scene shares its sampled clips."""
        self.names = RecordNames()
        self.id_by_uid = self.names.id_by_uid
        self.members: dict[str, tuple[str, ...]] = {}  # of armies and scatterers, by their ids
        self.clip_tables: dict[str, ClipTable] = {}  # by the tagged object's id
        terrain, self._land = scan.terrain()
        self._playing: set[str] = set()  # the tagged units that the play began with
        with nullcontext(earlier._clips) if earlier else clip_reader(scan) as clips:
            self._clips: ClipReader = clips
            level = self._read(scan)
        self._present = {obj.session_uid for obj in scan.hierarchy.objects}
        self._edited_keys = [self.names.key_of(row) for row in take.edited] if take else []
        baselines, steps = take_edits.read(take, self._edited_keys) if take else ({}, {})
        self.history = LevelHistory(level, baselines, (step for each in steps.values() for step in each))
        start = changes_of(self.history.start)
        self._playing = {unit.id for unit in start.units}
        if (ground := self.history.start[OPEN_GROUND]) != level[OPEN_GROUND]:
            self._land = scan.ground_of(terrain := decode(Terrain, ground[""]))
        rows = zip(self._edited_keys, take.edited if take else (), strict=True)
        self._removed = {name: row.obj or row.stand_in for (_, name), row in rows if row.stand_in}
        self.add_removed_units(scan)
        self._spawner = ArmySpawner(scan, start, terrain)
        self.member_table = self._spawner.member_table
        self.members.update(self._spawner.members)
        parts: dict[str, Any] = {
            key: value for key, value in vars(start).items() if key not in ("remove", "terrain")
        }
        parts["units"] = self._spawner.units(start.units)
        try:
            scenario = Scenario(FORMAT, terrain, seed=scan.scene.rts.seed, **parts)
        except Problem as problem:
            if not take or not steps:
                raise
            fault = f"the values from before its edits no longer fit the scene ({problem.fault})"
            raise Problem(take.name, fault, "Press Apply Edits from Start, under Takes") from None
        edits = {index: list(filter(None, map(self.edit_order, each))) for index, each in steps.items()}
        ids = takes.SceneIds(self.id_by_uid, self.members, take_edits.removed_names(take) if take else set())
        self.keyed = self._read_keys(scan)
        keyed = tuple(self.keyed.orders)
        orders, problems = takes.read_orders(take, scenario, ids, edits, keyed) if take else (keyed, [])
        self.scenario = replace(scenario, orders=orders, duration=takes.length_of(take))
        # What the take names and the scene no longer has, and the edits that no longer fit.
        refused = (*problems, *self._misfits())
        self.refusals = list(dict.fromkeys(f"{take.name}: {each}" for each in refused)) if take else []
        self.refusals += self.keyed.notes

    def add_removed_units(self, scan: SceneScan) -> None:
        """Add to the scan the units that the take's edits remove, since they play until then."""
        for index, name in enumerate(self.history.start["units"]):
            if name not in self.history.scene["units"]:
                obj = self._removed[name]
                self.names.assign(obj, name)
                parts = parts_in_take(scan, obj)
                scene_unit = SceneUnit(obj, parts, measure(parts), army_of(obj))
                scan.scene_units.insert(index, scene_unit)
                self.clip_tables[name] = self._clips.clip_table(scene_unit)

    def read_edit(self, scan: SceneScan, frozen: set[str], tick: int) -> EditStep | None:
        """Record what differs from the last scan. `frozen` units stay as they were, and new ones wait."""
        old, new = self.history.scene, self._read(scan)
        kept = {name: unit for name, unit in old["units"].items() if name in frozen}
        new["units"] = {name: unit for name, unit in new["units"].items() if name in self._playing} | kept
        used = {unit.type for unit in new["units"].values()} | new["unit_types"].keys() & old["unit_types"]
        used |= {
            name for topic in new["research"].values() for up in topic.upgrades for name in up.unit_types
        }
        new["unit_types"] = {
            n: kind for n, kind in (old["unit_types"] | new["unit_types"]).items() if n in used
        }
        new[OPEN_GROUND] = new[OPEN_GROUND] if new[OPEN_GROUND] and old[OPEN_GROUND] else old[OPEN_GROUND]
        self._keep_placements(scan, old, new)
        self.keyed.leave_out_changes(old, new)
        return self.history.record(tick, new)

    def read_tuning(self, scene: Scene, tick: int) -> EditStep | None:
        """Like `read_edit`, but quicker, for when only the movement settings may differ."""
        return self.history.record(
            tick, self.history.scene | {"movement": {"": _movement(scene.rts.movement)}}
        )

    def edit_order(self, step: EditStep) -> Edit | None:
        """Return the order that applies this step, with armies expanded into their members."""
        if not (changes := step.changes):
            return None
        units, remove = self._spawner.units(changes.units), self._spawner.ids(changes.remove)
        return Edit(replace(changes, units=units, remove=remove), takes.stored_time(step.tick))

    def pack(self, step: EditStep, take: TakeProperties | None) -> PackedStep:
        """Serialize a step for this builder's take, or a copy of it. The take may have been deleted since."""
        del self._edited_keys[len(take.edited) if take else 0 :]
        return take_edits.pack(step, self.history.baselines, self._edited_keys, self.names.source_of)

    def placements(self) -> Placements:
        """Return the transforms of the scenery that is moved, added or removed during the take."""
        tracks = self.history.tracks(PLACEMENTS)
        unkeyed = {name: track for name, track in tracks.items() if not self.keyed.controls(name)}
        return take_edits.placements(unkeyed, self.id_by_uid)

    def id_of(self, obj: Object) -> str:
        """Return the game id of an object or a scattered entity."""
        if isinstance(obj, ScatteredEntity):
            return self.members[self.id_of(obj.owner.scatterer)][obj.index]
        return self.names.object_id(obj)

    def named_now(self, scene: Scene, command: Command) -> Command:
        """Return the command with the present names of its rules, which may have been renamed in play."""
        keys = {
            field.name: key_of(entry.name)
            for field in command.KIND.fields_of(RuleField)
            for entry in getattr(scene.rts, field.table)
            if (key := getattr(command, field.name))
            and self.names.rule_keys.get((field.table, entry.uid)) == key
        }
        return with_fields(command, keys)

    def _read_keys(self, scan: SceneScan) -> KeyedScenery:
        members = dict(self.members)  # a scatterer may have others at another frame
        rules = cache(lambda: SceneRules(scan.scene, self.names.rule_keys))
        keyed = KeyedScenery(scan, lambda part: self._scenery(part, rules()), self.id_of)
        self.members.update(members)
        return keyed

    def _misfits(self) -> Iterator[Problem]:
        """Yield a problem for each recorded edit that no longer applies to the scene."""
        for problem in self.history.problems:
            yield Problem(
                problem.subject, f"its earlier value no longer fits ({problem.fault})", "It starts as it is"
            )
        for step in (step for step in self.history.steps if step.problem):
            yield Problem(
                "", f"the edit at {step.tick * DT:.1f} s no longer fits ({step.problem})", "It is skipped"
            )

    def _keep_placements(self, scan: SceneScan, old: Level, new: Level) -> None:
        """Keep an object that only gains or loses its tag from counting as added or removed."""
        for name in new[PLACEMENTS].keys() - old[PLACEMENTS]:
            is_back = (PLACEMENTS, name) in self.history.baselines
            if self.names.source_of((PLACEMENTS, name)).object_uid in self._present and not is_back:
                old[PLACEMENTS][name] = new[PLACEMENTS][name]
        if lost := old[PLACEMENTS].keys() - new[PLACEMENTS]:
            objects = (obj for obj in scan.hierarchy.objects if self.id_by_uid.get(obj.session_uid) in lost)
            new[PLACEMENTS] |= self._placements(filter(scan.visibility.shows, objects))

    def _placements(self, objects: Iterable[Object]) -> dict[str, Any]:
        return {self.id_of(obj): {"matrix": list(map(list, placement(obj)))} for obj in objects}

    def _read(self, scan: SceneScan) -> Level:
        """Read everything that an edit can change."""
        scenery = (obj for role in ENTITY_ROLES for obj in scan.with_role(role))
        return level_of(self._read_game(scan, SceneRules(scan.scene, self.names.rule_keys))) | {
            PLACEMENTS: self._placements(scenery),
            OPEN_GROUND: {} if scan.has_landscape else {"": encode(scan.terrain()[0])},
        }

    def _read_game(self, scan: SceneScan, rules: SceneRules) -> LevelEdit:
        settings, routes = scan.scene.rts, scan.routes(self._land.layers > 1)
        unit_types: dict[str, UnitType] = {}
        playing_as: dict[Any, dict[str, None]] = {}
        units = []
        for scene_unit in scan.scene_units:
            type_name = self.names.type_name(
                scene_unit.unit_type, scene_unit.obj if scene_unit.obj.rts.role == "CARAVAN" else None
            )
            if type_name not in unit_types:
                unit_types[type_name] = self._unit_type(scan, rules, scene_unit)
            if scene_unit.unit_type:
                playing_as.setdefault(scene_unit.unit_type, {})[type_name] = None
            route = routes.get(scene_unit.obj.rts.route)
            units.append(self._unit(rules, scene_unit, type_name, unit_types[type_name], route))
        for name in self.members.keys() - {unit.id for unit in units} - self._playing:
            del self.members[name]
        sites = self._scenery(scan, rules)
        return LevelEdit(
            movement=_movement(settings.movement),
            navigation=scan.navigation,
            perception=PerceptionSettings(settings.obstacles_block_sight),
            unit_types=unit_types,
            job_types=rules.job_types,
            abilities=rules.abilities,
            formations=rules.formations,
            research=rules.research(playing_as),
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
        sites = [
            playable_site(site, self.id_of(obj), job_named)
            for obj, site in scan.sites(self._land.layers > 1).items()
        ]
        shapes = scan.obstacles(self._land).items()
        sites += [replace(shape, id=self.id_of(obj)) for obj, shape in shapes if shape]
        return sites

    def _unit_type(self, scan: SceneScan, rules: SceneRules, scene_unit: SceneUnit) -> UnitType:
        tag = scene_unit.obj.rts
        shared = (
            rules.unit_type(scene_unit.unit_type, scene_unit.obj.name) if scene_unit.unit_type else UnitType()
        )
        measured: dict[str, Any] = _stats(scene_unit) | self._clips.animation(scan, scene_unit)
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
        self.clip_tables[name] = self._clips.clip_table(scene_unit)
        overrides: dict[str, Any] = {
            key: value for key, value in _stats(scene_unit).items() if value != getattr(kind, key)
        }
        if tag.is_elder and FOLLOW not in kind.offers:
            overrides["offers"] = (*kind.offers, *rules.offerable([FOLLOW], name))
        z = (round(size.feet[2], 4),) if self._land.layers > 1 else ()
        start = imported_values.StartPose((*size.feet[:2], *z), size.heading(scene_unit.unit_type))
        if scene_unit.unit_type and scene_unit.unit_type.forward == imported_values.FORWARD:
            start = imported_values.recall(scene_unit.obj, imported_values.StartPose) or start
        return Unit(
            name,
            start.position,
            type_name,
            team_of(scene_unit.obj),
            start.heading,
            scale=float(f"{size.height:.4g}"),
            stance=None if tag.stance == "TYPE" else tag.stance.lower(),
            health_share=from_properties.typed(tag.health_share) if tag.health_share < 1 else None,
            route=route,
            **overrides,
        )


def same_level(one: Scenario, other: Scenario) -> bool:
    """Whether the same orders would play alike in both."""
    if any(
        vars(one)[key] != vars(other)[key] for key in vars(one).keys() - {"terrain", "orders", "duration"}
    ):
        return False
    return one.terrain is other.terrain or _same_values(one.terrain, other.terrain)


def _same_values(one: Any, other: Any) -> bool:
    """Compare two dataclasses that may hold arrays, field by field."""
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.array_equal(one, other, equal_nan=True)
    if type(one) is not type(other):
        return False
    if not dataclasses.is_dataclass(one):
        return bool(one == other)
    return all(_same_values(getattr(one, f.name), getattr(other, f.name)) for f in dataclasses.fields(one))


def _stats(scene_unit: SceneUnit) -> dict[str, Any]:
    stats = stats_of(scene_unit.size, scene_unit.unit_type)
    return stats | {"speed": 0.0} if scene_unit.unit_type and not scene_unit.unit_type.can_move else stats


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


def _movement(authored: MovementProperties) -> MovementSettings:
    values: dict[str, Any] = {"steering": authored.steering.lower()}
    for field in dataclasses.fields(MovementSettings):
        for allowed in getattr(field.type, "__metadata__", ()):
            assert isinstance(allowed, Range)
            # Blender's floats are single: a limit such as 1.1 comes back as a hair beyond it.
            values[field.name] = min(max(round(getattr(authored, field.name), 6), allowed.low), allowed.high)
    return MovementSettings(**values)
