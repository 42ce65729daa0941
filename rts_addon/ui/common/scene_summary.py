"""What the panels and the authoring overlay show of the scene, worked out once for each change.

It holds no Blender data, so undo cannot invalidate it.
"""

import time
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Context, Object

from ...bridge.baking.estimate import BakeEstimator
from ...bridge.blender.caches import Cache
from ...bridge.blender.change_tracker import changes
from ...bridge.blender.hierarchy import is_model, role_of
from ...bridge.checks.scene_check import LEVEL, NO_UNITS, find_problems
from ...bridge.rig.size import ModelSize
from ...bridge.scatter.depsgraph_walk import may_scatter
from ...bridge.scatter.entities import ScatteredEntity
from ...bridge.scatter.sources import sources
from ...bridge.scene.army_spawner import draft_positions
from ...bridge.scene.navigation_level import navigation_level
from ...bridge.scene.scene_scan import SceneScan, team_of
from ...bridge.scene.scene_unit import SceneUnit
from ...bridge.storage.rule_names import job_of
from ...core.base.arrays import Floats
from ...core.base.geometry2d import capsule_outlines, to_pairs
from ...core.base.problem import Problem
from ...core.base.schema import Place
from ...core.navigation.geometry.level import Obstacle
from ...core.navigation.ground.ground import Ground
from ...core.navigation.walkable_surface import NavigationLevel
from ...core.scenario.entities import Factory
from ...core.systems.jobs.sites import obstacle_of
from .redraw import redraw_viewports
from .role_markings import RoleMarking, skirmish_markings

TIME_SHARE = 6  # on a big level, spend at most one part in this many of the time on keeping up
HITCH = 0.04  # seconds that would be felt in sculpting or painting
CAPSULE_SIDES = 22


@dataclass(frozen=True)
class SourceSummary:
    """A source of what the active object scatters."""

    key: tuple[str, str | None]  # in `bpy.data.objects`
    count: int
    use: str  # the name of a `BatchRole`
    tagged: str  # the name of the object whose tag it goes by


@dataclass(frozen=True, eq=False)  # it is the stamp of what is drawn from it
class SceneSummary:
    """The scene's problems, role markings, unit sizes and teams, as plain data."""

    problems: dict[str, list[Problem]]  # by heading
    markings: list[RoleMarking] = field(default_factory=list)
    sizes: dict[int, ModelSize] = field(default_factory=dict)  # by session_uid
    teams: frozenset[str] = frozenset()
    scales: BakeEstimator | None = None
    scattered: list[SourceSummary] | None = None  # None if the active object has no instances
    ground: Ground | None = None
    level: NavigationLevel | None = None  # only while the Walkable Ground overlay is on


@dataclass(frozen=True)
class _CachedSummary:
    view: SceneSummary
    took: float  # seconds
    stale_until: float  # the time until which it is shown even if the scene has changed


_cache: Cache[tuple[object, ...], _CachedSummary] = Cache(limit=1)


def view(context: Context) -> SceneSummary:
    """Return the summary. On a big level it may lag behind the edits, so that editing stays smooth."""
    active = context.view_layer.objects.active
    scene = context.scene
    key = (
        scene.session_uid,
        context.view_layer.name,
        active and active.session_uid,
        scene.rts.overlays.walkable,
    )
    if _cache.is_current(key, changes.edit_revision):
        return _cache[key].view
    started, stale = time.monotonic(), _cache.peek(key)
    if stale and stale.took > HITCH and context.mode not in ("OBJECT", "POSE"):
        return stale.view  # every stroke of a brush on a landscape would have its whole scatter read again
    if stale and started < stale.stale_until and not bpy.app.background:
        if not bpy.app.timers.is_registered(redraw_viewports):
            bpy.app.timers.register(redraw_viewports, first_interval=stale.stale_until - started)
        return stale.view
    summary = _summarise(context)
    took = time.monotonic() - started
    _cache.put(key, changes.edit_revision, _CachedSummary(summary, took, started + min(TIME_SHARE * took, 2)))
    return summary


def size_of(obj: Object) -> ModelSize | None:
    return view(bpy.context).sizes.get(obj.session_uid)


def forget() -> None:
    _cache.clear()
    if bpy.app.timers.is_registered(redraw_viewports):
        bpy.app.timers.unregister(redraw_viewports)


def _summarise(context: Context) -> SceneSummary:
    if context.scene.rts.baked_from:  # its scenery is tagged, but nothing is played there
        return SceneSummary({})
    active = context.view_layer.objects.active
    is_blank = all(role_of(obj) == "NONE" for obj in context.scene.objects)
    if context.view_layer.depsgraph is None or (is_blank and not (active and may_scatter(active))):
        return SceneSummary({LEVEL: [NO_UNITS]})
    scan = SceneScan(context.scene, context.view_layer)
    try:
        ground = scan.terrain()[1]
        obstacles = scan.obstacles(ground)
        level = (
            navigation_level(scan) if context.scene.rts.overlays.walkable and scan.units_and_models else None
        )
    except Problem:  # it is among the scene's problems
        ground, level, obstacles = None, None, scan.obstacles()
    routes, places = scan.routes(with_z=True), _army_places(scan, ground) if ground else {}
    markings = [
        _unit_marking(unit, routes.get(unit.obj.rts.route), places.get(unit.obj))
        for unit in scan.units_and_models
        if not is_model(unit.obj) or scan.visibility.shows(unit.obj)
    ]
    markings += skirmish_markings(scan)
    for obj, site in scan.sites(with_z=True).items():
        ring = obstacle_of(site)
        if isinstance(site, Factory):
            markings.append(_marking(obj, job_of(obj.rts) or "No Job", ring))
        else:
            markings.append(_marking(obj, "Store", ring, site.team))
    markings += [_marking(obj, "Obstacle", shape) for obj, shape in obstacles.items()]
    markings += [_marking(obj, "Landscape", None) for obj in scan.with_role("LANDSCAPE")]
    return SceneSummary(
        find_problems(scan),
        markings,
        {scene_unit.obj.session_uid: scene_unit.size for scene_unit in scan.units_and_models},
        frozenset(marking.team for marking in markings if marking.team),
        BakeEstimator(scan) if scan.units_and_models else None,
        _scattered(scan, active) if active else None,
        ground,
        level,
    )


def _scattered(scan: SceneScan, active: Object) -> list[SourceSummary] | None:
    if not (kinds := scan.scatter.batches_of(scan.hierarchy.members(active))):
        return None
    return [
        SourceSummary(
            (each.obj.name, each.obj.library.filepath if each.obj.library else None),
            each.count,
            each.first.role.name,
            each.first.tagged.name if each.first.tagged else "",
        )
        for each in sources(kinds)
    ]


def _army_places(scan: SceneScan, ground: Ground) -> dict[Object, Floats]:
    places = {}
    for scene_unit in scan.scene_units:
        if scene_unit.army:
            points = draft_positions(scan, scene_unit)
            z = ground.height_at(points, np.full(len(points), scene_unit.size.feet[2]))
            places[scene_unit.obj] = np.column_stack([to_pairs(points), z])
    return places


def _unit_marking(scene_unit: SceneUnit, route: tuple[Place, ...] | None, army: Floats | None) -> RoleMarking:
    obj, size, kind = scene_unit.obj, scene_unit.size, scene_unit.unit_type
    stats, (x, y, z) = size.stats(kind), size.feet
    ring, body = (
        Obstacle((x, y), radius=stats["radius"]),
        (stats["radius"], stats["height"], scene_unit.medium),
    )
    if (half_axis := stats["length"] / 2 - stats["radius"]) > 0 and army is None:
        axis = np.array([half_axis * np.exp(1j * size.heading(kind))])
        outline = to_pairs(capsule_outlines(np.array([stats["radius"]]), axis, CAPSULE_SIDES)[0, :-1])
        ring = Obstacle((x, y), outlines=(tuple(map(tuple, outline.tolist())),))
    label = kind.name if kind and obj.rts.role == "UNIT" else obj.rts.role.title()
    label += " (Model)" if is_model(obj) else ""
    label += " (Elder)" if obj.rts.is_elder else ""
    label += f" x{scene_unit.army.count:,}" if scene_unit.army else ""
    uid, heading = obj.session_uid, size.heading(kind)
    return RoleMarking(uid, "UNIT", label, z, ring, (x, y), team_of(obj), heading, route, body, army)


def _marking(obj: Object, label: str, shape: Obstacle | None, team: str = "") -> RoleMarking:
    origin, role = obj.matrix_world.translation, obj.rts.role
    place = shape.position if shape else (origin.x, origin.y)
    position, height = (place[0], place[1]), place[2] if len(place) > 2 else origin.z
    if isinstance(obj, ScatteredEntity):
        member = obj.owner.scatterer.session_uid, str(obj.number)
        return RoleMarking(0, role, label, height, shape, position, team, member=member)
    return RoleMarking(obj.session_uid, role, label, height, shape, position, team)
