"""Expands each tagged unit that is an army into its members, placed in formation or scattered."""

import math
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.geometry2d import Points, to_pairs, to_points
from ...core.base.problem import Problem
from ...core.base.schema import z_of
from ...core.navigation.geometry.level import Terrain
from ...core.navigation.ground.ground import HEIGHT_IN_RADII, grounded
from ...core.navigation.navigator import Navigator
from ...core.scenario import spawn_placement
from ...core.scenario.buildings import BuildingType, footprint_of
from ...core.scenario.entities import Unit, UnitType
from ...core.scenario.orders import LevelEdit
from ...core.scenario.rule_registry import Rules
from ...core.scenario.spawn_placement import FreeGround, SpawnFloor
from ...core.systems.jobs.sites import ground_taken
from ..blender.caches import Cache, file_cache
from ..blender.change_tracker import changes
from ..blender.members import member_ids, split_id
from ..blender.meshes import mesh_of, placement, transformed
from ..storage import imported_values
from ..storage.army import MOST_IN_ARMY, MOST_IN_SCENE, Army
from .scene_scan import SceneScan
from .scene_unit import SceneUnit


@dataclass(frozen=True, eq=False)
class MemberTable:
    """Maps each unit of the world to the scene unit that it comes from. Every array is [N], by row."""

    scene_unit: Ints  # index into `SceneScan.scene_units`, or in a `Roster` into its looks
    size: Floats  # a factor on the size of that scene unit's model
    height: Floats
    spawned: Bools  # it is a member of an army, or was trained or spawned


@dataclass(frozen=True, eq=False)
class _Members:
    ids: tuple[str, ...]
    places: Points
    z: Floats  # NaN where no floor has to be named
    headings: Floats
    scales: Floats


_last_placed: Cache[None, dict[str, _Members]] = file_cache(Cache())


class ArmySpawner:
    """Places the members of all armies on free ground, and substitutes them for their tagged units.

    `level` has the units that the play starts with. The scan's scene units begin with those, in that order.
    """

    def __init__(self, scan: SceneScan, level: LevelEdit, terrain: Terrain) -> None:
        require_few_enough(scan)
        self._scan, self._level, self._terrain = scan, level, terrain
        self._starting = scan.scene_units[: len(level.units)]
        self._armies = dict(_last_placed.get(None, self._stamp(), self._place_all))
        self.members = {name: army.ids for name, army in self._armies.items()}
        self._require_own_names()
        self.member_table = self._member_table()

    def add_army(self, scan: SceneScan, scene_unit: SceneUnit, unit: Unit, kind: UnitType) -> None:
        """Place an army that joins later. It keeps clear of the starting level's walls, but not of units."""
        types = self._level.unit_types | {str(unit.type): kind}
        alone = copy(scan)
        alone.scene_units = [scene_unit]
        spawner = ArmySpawner(alone, replace(self._level, units=(unit,), unit_types=types), self._terrain)
        self._armies |= spawner._armies
        self.members |= spawner.members

    def units(self, tagged: tuple[Unit, ...]) -> tuple[Unit, ...]:
        """Return these units, with each army replaced by its members."""
        return tuple(member for unit in tagged for member in self._members_of(unit))

    def ids(self, tagged: tuple[str, ...]) -> tuple[str, ...]:
        """Return these ids, with each army's replaced by those of its members."""
        return tuple(member for name in tagged for member in self.members.get(name, (name,)))

    def _stamp(self) -> object:
        """All that decides where the members stand, so that a second Play need not place them again."""
        armies = [
            (
                replace(each.army, mesh=None),
                each.size,
                each.size.heading(each.unit_type),
                each.army.placing == "MESH" and _mesh_triangles(self._scan, each.army).tobytes(),
                imported_values.is_imported(each.obj) and changes.edit_revision,
            )
            if each.army
            else None
            for each in self._starting
        ]
        return any(armies) and (self._terrain, self._level, self._scan.scene.rts.seed, armies)

    def _place_all(self) -> dict[str, _Members]:
        return {
            unit.id: self._place(scene_unit, scene_unit.army, unit)
            for scene_unit, unit in zip(self._starting, self._level.units, strict=True)
            if scene_unit.army
        }

    def _member_table(self) -> MemberTable:
        armies, scene_units = self._armies, self._starting
        sizes = [armies[u.id].scales / u.scale if u.id in armies else [1.0] for u in self._level.units]
        index = np.arange(len(sizes)).repeat([len(each) for each in sizes])
        size = np.concatenate([[], *sizes])
        height = np.array([each.size.height for each in scene_units])[index] * size
        spawned = np.array([bool(each.army) for each in scene_units], bool)[index]
        return MemberTable(index, size, height, spawned)

    def _members_of(self, unit: Unit) -> list[Unit]:
        if not (army := self._armies.get(unit.id)):
            return [unit]
        columns = to_pairs(army.places), army.z, army.headings, army.scales
        return [
            unit.copy_at(name, (x, y) if math.isnan(z) else (x, y, z), heading, scale)
            for name, (x, y), z, heading, scale in zip(army.ids, *(c.tolist() for c in columns), strict=True)
        ]

    @cached_property
    def _ground(self) -> FreeGround:
        level, scene_units = self._level, self._starting
        sites = ground_taken(level.factories, level.stores, Rules().extend(level).job_types)
        for building in level.buildings:
            kind = building.over(level.building_types[building.type] if building.type else BuildingType())
            sites[building.id] = footprint_of(kind, building.position, building.heading)
        rows = grounded(np.array([scene_unit.medium for scene_unit in scene_units]))
        radii, heights = np.array(list(map(self._size, level.units)))[rows].T
        assert level.navigation
        obstacles = {str(each.id): each for each in level.obstacles} | sites
        # A mesh that rolls is not built, and the walls alone tell where a unit fits.
        ground = FreeGround(Navigator(self._terrain, obstacles, level.navigation, radii, heights, rolls=True))
        alone = [index for index, scene_unit in enumerate(scene_units) if not scene_unit.army]
        places = [level.units[index].position for index in alone]
        ground.occupy(
            to_points([each[:2] for each in places]), radii[alone], np.array(list(map(z_of, places)))
        )
        return ground

    def _size(self, unit: Unit) -> tuple[float, float]:
        """The unit's radius and height at the start of the take, which an edit may have changed since."""
        kind = self._level.unit_types[str(unit.type)]
        radius = unit.radius or kind.radius
        return radius, unit.height or kind.height or HEIGHT_IN_RADII * radius

    def _place(self, scene_unit: SceneUnit, army: Army, unit: Unit) -> _Members:
        ground, radius = self._ground, self._size(unit)[0]
        ids = member_ids(unit.id, range(army.count))
        if (imported := imported_values.recall_members(scene_unit.obj, unit.scale)) is not None:
            ground.occupy(places := to_points(imported[:, :2]), radius, imported[:, 4])
            return _Members(ids, places, imported[:, 4], imported[:, 2], imported[:, 3])
        places, z = self._free_places(scene_unit, army, unit)
        ground.occupy(places, radius, z)
        size, turn = np.random.default_rng([*_seed(self._scan, army), 1]).uniform(-1, 1, (army.count, 2)).T
        max_turn = 0 if army.placing == "FORMATION" else math.pi
        digits = 5 - math.floor(math.log10(radius))  # which keep an exported scenario short
        return _Members(
            ids,
            np.round(places, digits),
            np.round(z, digits - 2),
            unit.heading + np.round(turn * max_turn, 3),
            unit.scale * np.round(1 + size * army.size_variation, 3),
        )

    def _free_places(self, scene_unit: SceneUnit, army: Army, unit: Unit) -> tuple[Points, Floats]:
        """Return where the members stand, and their z. They keep to their original's floor if it holds all.

        If not, they spread over ledges too. Where floors overlap, only a chosen mesh takes them to another.
        """
        has_floors = self._ground.navigator.has_floors
        length = unit.length or self._level.unit_types[str(unit.type)].length or 0
        for keeps_to_floor in (True, False):
            floor = SpawnFloor(
                self._ground, unit.position, *self._size(unit), keeps_to_floor, scene_unit.medium
            )
            if army.placing == "FORMATION":
                slots, centre = army.slots(floor.radius, length), complex(*unit.position[:2])
                places = spawn_placement.place_formation(slots, centre, unit.heading, floor)
            else:
                places = _scattered(self._scan, scene_unit, army, max(floor.radius, length / 2), floor.fits)
            if len(places) == army.count:
                return places, floor.heights(places) if has_floors else np.full(len(places), np.nan)
            if has_floors and len(places) and army.placing != "MESH":
                raise _no_room(scene_unit, army, len(places), "its floor")
        raise _no_room(scene_unit, army, len(places))

    def _require_own_names(self) -> None:
        level = self._level
        entities: list[Any] = [*level.units, *level.sites()]
        for entity in entities:
            owner = split_id(entity.id or "")[0]
            if entity.id in self.members.get(owner, ()):
                raise Problem(entity.id, f"has the name of a member of the army {owner}", "Rename it")


def require_few_enough(scan: SceneScan) -> None:
    """Raise a `Problem` if an army, or the whole scene, has more units than the limit."""
    counts = {
        scene_unit.obj.name: scene_unit.army.count if scene_unit.army else 1
        for scene_unit in scan.scene_units
    }
    largest = max(counts, key=counts.__getitem__, default="")
    if largest and counts[largest] > MOST_IN_ARMY:
        fault = f"an army of {counts[largest]:,} is past the limit of {MOST_IN_ARMY:,}"
        raise Problem(largest, fault, "Lower its Count")
    if (total := sum(counts.values())) > MOST_IN_SCENE:
        fault = f"that makes {total:,} units, and the limit for a scene is {MOST_IN_SCENE:,}"
        raise Problem(largest, fault, f"Lower the armies' Counts by {total - MOST_IN_SCENE:,} in all")


def draft_positions(scan: SceneScan, scene_unit: SceneUnit) -> Points:
    """Return where an army would stand if nothing were in the way. It is quick enough for an overlay."""
    assert scene_unit.army
    if (imported := imported_values.recall_members(scene_unit.obj, 1)) is not None:
        return to_points(imported[:, :2])
    army = replace(scene_unit.army, count=min(scene_unit.army.count, MOST_IN_ARMY))
    stats = scene_unit.size.stats(scene_unit.unit_type)
    if army.placing != "FORMATION":
        return _scattered(scan, scene_unit, army, max(stats["radius"], stats["length"] / 2))
    turn = np.exp(1j * scene_unit.size.heading(scene_unit.unit_type))
    return complex(*scene_unit.size.feet[:2]) + turn * army.slots(stats["radius"], stats["length"])


def army_problems(scan: SceneScan) -> list[Problem]:
    """Return the armies' problems that would stop a play, as far as they show without the terrain."""
    try:
        require_few_enough(scan)
    except Problem as problem:
        return [problem]
    scattered = [(a, a.army) for a in scan.scene_units if a.army and a.army.placing != "FORMATION"]
    room = [(scene_unit, army, len(draft_positions(scan, scene_unit))) for scene_unit, army in scattered]
    return [_no_room(scene_unit, army, held) for scene_unit, army, held in room if held < army.count]


def _seed(scan: SceneScan, army: Army) -> list[int]:
    return [scan.scene.rts.seed, army.seed]


def _scattered(
    scan: SceneScan,
    scene_unit: SceneUnit,
    army: Army,
    radius: float,
    fits: spawn_placement.Fits | None = None,
) -> Points:
    if army.placing == "AREA":
        centre, heading = complex(*scene_unit.size.feet[:2]), scene_unit.size.heading(scene_unit.unit_type)
        triangles = spawn_placement.rectangle(centre, heading, *army.sides(radius))
    else:
        triangles = _mesh_triangles(scan, army)
    return spawn_placement.scatter(army.count, triangles, radius, _seed(scan, army), fits)


def _mesh_triangles(scan: SceneScan, army: Army) -> Floats:
    """Return the triangles [T, 3, 2] of the mesh that the army stands on, seen from above."""
    if not army.mesh:
        return np.zeros((0, 3, 2))
    points, corners = mesh_of(army.mesh.evaluated_get(scan.depsgraph))
    return transformed(points, placement(army.mesh))[:, :2][corners]


def _no_room(scene_unit: SceneUnit, army: Army, held: int, ground: str = "the landscape") -> Problem:
    if army.placing == "MESH" and not army.mesh:
        return Problem(scene_unit.obj.name, "its army has no mesh to stand on", "Choose one under Army")
    if army.placing == "MESH" and army.mesh:
        where = army.mesh.name
    else:
        where = ground if army.placing == "FORMATION" else "its area"
    fault = f"the free ground of {where} holds {held:,} of its army of {army.count:,}"
    return Problem(scene_unit.obj.name, fault, f"Lower its Count, or enlarge {where}")
