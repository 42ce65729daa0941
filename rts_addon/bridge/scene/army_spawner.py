"""Turns the tagged units that stand for armies into their members."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.base.arrays import Bools, Floats, Ints
from ...core.base.geometry2d import Points, to_pairs, to_points
from ...core.base.problem import Problem
from ...core.navigation.geometry.heightfield import Heightfield
from ...core.scenario import spawn_placement
from ...core.scenario.entities import Unit
from ...core.scenario.orders import LevelEdit
from ...core.scenario.rule_registry import Rules
from ...core.scenario.spawn_placement import FreeGround
from ...core.systems.jobs.sites import ground_taken
from ..blender.members import member_ids, split_id
from ..blender.meshes import mesh_of, placement, transformed
from ..storage import imported_values
from ..storage.army import MOST_IN_ARMY, MOST_IN_SCENE, Army
from .scene_scan import SceneScan, SceneUnit


@dataclass(frozen=True, eq=False)
class MemberTable:
    """By the world's row. All are [N]."""

    actor: Ints  # index into the survey's actors
    size: Floats  # a factor on the size of that actor's model
    height: Floats
    spawned: Bools


@dataclass(frozen=True, eq=False)
class _Members:
    ids: tuple[str, ...]
    places: Points
    headings: Floats
    scales: Floats


class ArmySpawner:
    """`level` has one unit for each actor, in their order."""

    def __init__(self, survey: SceneScan, level: LevelEdit, land: Heightfield) -> None:
        require_few_enough(survey)
        self._survey, self._level, self._land = survey, level, land
        self._armies = {
            unit.id: self._place(actor, actor.army, unit)
            for actor, unit in zip(survey.actors, level.units, strict=True)
            if actor.army
        }
        self.members = {name: army.ids for name, army in self._armies.items()}
        self._require_own_names()
        armies = self._armies
        sizes = [armies[unit.id].scales / unit.scale if unit.id in armies else [1.0] for unit in level.units]
        actor, size = np.arange(len(sizes)).repeat(list(map(len, sizes))), np.concatenate([[], *sizes])
        self.roll = MemberTable(
            actor,
            size,
            np.array([each.size.height for each in survey.actors])[actor] * size,
            np.array([bool(each.army) for each in survey.actors], bool)[actor],
        )

    def units(self, tagged: tuple[Unit, ...]) -> tuple[Unit, ...]:
        """Those that these stand for."""
        return tuple(member for unit in tagged for member in self._members_of(unit))

    def ids(self, tagged: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(member for name in tagged for member in self.members.get(name, (name,)))

    def _members_of(self, unit: Unit) -> list[Unit]:
        if not (army := self._armies.get(unit.id)):
            return [unit]
        own = ("id", "position", "heading", "scale")
        shared = {key: value for key, value in vars(unit).items() if key not in own}
        columns = to_pairs(army.places), army.headings, army.scales
        return [
            Unit(name, (x, y), heading=heading, scale=scale, **shared)
            for name, (x, y), heading, scale in zip(army.ids, *(c.tolist() for c in columns), strict=True)
        ]

    @cached_property
    def _ground(self) -> FreeGround:
        level, actors = self._level, self._survey.actors
        sites = ground_taken(level.factories, level.stores, Rules().learn(level).job_types)
        radii = np.array(list(map(self._radius, level.units)))
        assert level.navigation
        ground = FreeGround(self._land, (*level.obstacles, *sites.values()), level.navigation, radii.min())
        alone = [index for index, actor in enumerate(actors) if not actor.army]
        ground.occupy(to_points([level.units[index].position for index in alone]), radii[alone])
        return ground

    def _radius(self, unit: Unit) -> float:
        """At the take's start. The scene may have a later one."""
        return unit.radius or self._level.unit_types[str(unit.type)].radius

    def _place(self, actor: SceneUnit, army: Army, unit: Unit) -> _Members:
        ground, radius = self._ground, self._radius(unit)
        ids = member_ids(unit.id, range(army.count))
        if (kept := imported_values.recall_members(actor.obj, unit.scale)) is not None:
            ground.occupy(places := to_points(kept[:, :2]), radius)
            return _Members(ids, places, kept[:, 2], kept[:, 3])
        if army.placing == "FORMATION":
            centre = complex(*unit.position)
            places = spawn_placement.draw_up(army.slots(radius), centre, unit.heading, radius, ground)
        else:
            places = _scattered(self._survey, actor, army, radius, lambda points: ground.fits(points, radius))
            ground.occupy(places, radius)
        if len(places) < army.count:
            raise _no_room(actor, army, len(places))
        size, turn = np.random.default_rng([*_seed(self._survey, army), 1]).uniform(-1, 1, (army.count, 2)).T
        return _Members(
            ids,
            np.round(places, 5 - math.floor(math.log10(radius))),  # which keeps an exported scenario short
            unit.heading + np.round(turn * math.pi * (army.placing != "FORMATION"), 3),
            unit.scale * np.round(1 + size * army.size_variation, 3),
        )

    def _require_own_names(self) -> None:
        level = self._level
        pieces: list[Any] = [*level.units, *level.factories, *level.stores, *level.obstacles]
        for piece in pieces:
            owner = split_id(piece.id or "")[0]
            if piece.id in self.members.get(owner, ()):
                raise Problem(piece.id, f"has the name of a member of the army {owner}", "Rename it")


def require_few_enough(survey: SceneScan) -> None:
    counts = {actor.obj.name: actor.army.count if actor.army else 1 for actor in survey.actors}
    largest = max(counts, key=counts.__getitem__, default="")
    if largest and counts[largest] > MOST_IN_ARMY:
        fault = f"an army of {counts[largest]:,} is past the limit of {MOST_IN_ARMY:,}"
        raise Problem(largest, fault, "Lower its Count")
    if (total := sum(counts.values())) > MOST_IN_SCENE:
        fault = f"that makes {total:,} units, and the limit for a scene is {MOST_IN_SCENE:,}"
        raise Problem(largest, fault, f"Lower the armies' Counts by {total - MOST_IN_SCENE:,} in all")


def sketch(survey: SceneScan, actor: SceneUnit) -> Points:
    """Where its army would stand if nothing were in the way. Quick enough for an overlay."""
    assert actor.army
    if (kept := imported_values.recall_members(actor.obj, 1)) is not None:
        return to_points(kept[:, :2])
    army = replace(actor.army, count=min(actor.army.count, MOST_IN_ARMY))
    if army.placing != "FORMATION":
        return _scattered(survey, actor, army, _radius(actor))
    turn = np.exp(1j * actor.size.heading(actor.unit_type))
    return complex(*actor.size.feet[:2]) + turn * army.slots(_radius(actor))


def army_problems(survey: SceneScan) -> list[Problem]:
    """What would stop a play, as far as that shows without the ground."""
    try:
        require_few_enough(survey)
    except Problem as problem:
        return [problem]
    scattered = [(a, a.army) for a in survey.actors if a.army and a.army.placing != "FORMATION"]
    room = [(actor, army, len(sketch(survey, actor))) for actor, army in scattered]
    return [_no_room(actor, army, held) for actor, army, held in room if held < army.count]


def _radius(actor: SceneUnit) -> float:
    return actor.size.figures(actor.unit_type)["radius"]


def _seed(survey: SceneScan, army: Army) -> list[int]:
    return [survey.scene.rts.seed, army.seed]


def _scattered(
    survey: SceneScan, actor: SceneUnit, army: Army, radius: float, fits: spawn_placement.Fits | None = None
) -> Points:
    if army.placing == "AREA":
        centre, heading = complex(*actor.size.feet[:2]), actor.size.heading(actor.unit_type)
        triangles = spawn_placement.rectangle(centre, heading, *army.sides(radius))
    elif army.mesh:
        points, corners = mesh_of(army.mesh.evaluated_get(survey.depsgraph))
        triangles = transformed(points, placement(army.mesh))[:, :2][corners]
    else:
        triangles = np.zeros((0, 3, 2))
    return spawn_placement.scatter(army.count, triangles, radius, _seed(survey, army), fits)


def _no_room(actor: SceneUnit, army: Army, held: int) -> Problem:
    if army.placing == "MESH" and not army.mesh:
        return Problem(actor.obj.name, "its army has no mesh to stand on", "Choose one under Army")
    where = {"FORMATION": "the landscape", "AREA": "its area"}.get(army.placing) or army.mesh.name
    fault = f"the free ground of {where} holds {held:,} of its army of {army.count:,}"
    return Problem(actor.obj.name, fault, f"Lower its Count, or enlarge {where}")
