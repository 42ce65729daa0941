"""Finds the tagged things in a scene, and measures them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.navigation.ground import Obstacle, Terrain
from ..core.navigation.landscape import Landscape
from ..core.navigation.survey import survey_terrain
from ..core.pieces import DEFAULT_TEAM, Factory, Store
from ..core.schema import Point
from . import originals, scenery, specs
from .armies.army import Army, army_of
from .changes import changes
from .hierarchy import UNIT_ROLES, Hierarchy, Part, role_of
from .routes import placement, route_of
from .rulebook import Rulebook
from .size import HEIGHT_WITHOUT_GEOMETRY, Size, measure
from .visibility import Visibility

OPEN_GROUND = 100  # unit heights of flat ground round everything, where there is no landscape
RANGE_IN_VISIONS = 0.75

_Cache = dict[int, tuple[Any, Any]]  # by session_uid: a stamp, and what was worked out
_discs: _Cache = {}
_footprints: _Cache = {}
_sketches: _Cache = {}
_routes: _Cache = {}
_last_terrain: dict[str, Any] = {}


@dataclass(frozen=True)
class Actor:
    """A unit in the scene."""

    obj: Any
    parts: list[Part]
    size: Size
    army: Army | None = None

    @property
    def unit_type(self) -> Any:
        return self.obj.rts.unit_type


class Survey:
    """One look at a scene. It holds Blender's objects, so it must not be kept across an undo."""

    def __init__(self, scene: Any, view_layer: Any) -> None:
        self.scene, self.depsgraph = scene, view_layer.depsgraph
        self.visibility = Visibility(view_layer)
        self.hierarchy = Hierarchy(scene.objects)
        self.hidden: list[Any] = []
        self._by_role: dict[str, list[Any]] = {}
        tagged = sorted(self.hierarchy.tagged(), key=originals.rank)
        self.models = {model for obj in tagged for model in _models_of(obj)}
        # A stump, chunk, projectile or route is no part of the thing under which it is filed.
        extras = (model for model in self.models if role_of(model) == "NONE")
        self._extras = {member for model in extras for member in self.hierarchy.members(model)}
        for obj in tagged:
            members, role = (
                self.hierarchy.members(obj),
                "UNIT" if obj.rts.role in UNIT_ROLES else obj.rts.role,
            )
            solid = [member for member in members if member.type != "EMPTY"] or members
            shown = any(map(self.visibility.shows, solid))
            (self._by_role.setdefault(role, []) if shown else self.hidden).append(obj)
        self.actors = [self.actor(obj) for obj in self.with_role("UNIT")]
        heights = [actor.size.height for actor in self.actors] or [HEIGHT_WITHOUT_GEOMETRY]
        self.unit_height = float(f"{median(heights):.2g}")

    @classmethod
    def now(cls, scene: Any, view_layer: Any) -> "Survey":
        """With pending changes evaluated first, which drawing code must not ask for."""
        view_layer.update()
        return cls(scene, view_layer)

    def with_role(self, role: str) -> list[Any]:
        return self._by_role.get(role, [])

    def actor(self, obj: Any) -> Actor:
        parts = self.hierarchy.parts(obj, self.visibility)
        route = obj.rts.route if role_of(obj) in UNIT_ROLES else None
        size = measure([part for part in parts if part.obj != route or part.obj == obj])
        return Actor(obj, parts, size, army_of(obj) if role_of(obj) == "UNIT" else None)

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.scene)

    def routes(self) -> dict[Any, tuple[Point, ...] | None]:
        """By the curves that units name. None for one that has no length, or was deleted."""
        curves = {actor.obj.rts.route for actor in self.actors} - {None}
        kept = {}
        for curve in curves.intersection(self.hierarchy.objects):
            stamp, known = (changes.stamp([curve]), placement(curve)), _routes.get(curve.session_uid)
            kept[curve] = known if known and known[0] == stamp else (stamp, route_of(curve, self.depsgraph))
        _routes.clear()
        _routes.update({curve.session_uid: entry for curve, entry in kept.items()})
        return dict.fromkeys(curves) | {curve: entry[1] for curve, entry in kept.items()}

    def sites(self) -> dict[Any, Factory | Store]:
        """The Job Factories and stores, with their objects' names as ids."""
        return self._sites

    @cached_property
    def _sites(self) -> dict[Any, Factory | Store]:
        objects = [*self.with_role("FACTORY"), *self.with_role("STORE")]
        discs = self._shapes(_discs, objects, _disc, self.unit_height)
        return {obj: _site(obj, *disc) for obj, disc in discs.items()}

    def obstacles(self, land: Landscape | None = None) -> dict[Any, Obstacle | None]:
        """None for one that is in no unit's way. Without the land they are a sketch, which is quicker."""
        cache, objects = _footprints if land else _sketches, self.with_role("OBSTACLE")
        shapes = self._shapes(cache, objects, _obstacle, self.unit_height, land)
        for obj in objects:
            if obj.rts.radius:
                shapes[obj] = Obstacle(obj.matrix_world.translation[:2], radius=obj.rts.radius)
        return shapes

    def terrain(self) -> tuple[Terrain, Landscape]:
        finest = min((actor.size.fitting_radius for actor in self.actors), default=0.5) / 2
        stamp = self.landscape_stamp(), finest
        if _last_terrain.get("stamp") != stamp or not self.with_role("LANDSCAPE"):
            if terrain := self._imported_terrain():
                _last_terrain.update(stamp=stamp, found=(terrain, Landscape(terrain)))
                return _last_terrain["found"]
            by_owner = scenery.triangles_by_owner(
                self.depsgraph, set(self.with_role("LANDSCAPE")), self._extras
            )
            triangles = np.concatenate([np.zeros((0, 3, 3)), *map(by_owner.get, self.with_role("LANDSCAPE"))])
            has_area = len(triangles) and np.ptp(triangles[..., :2], axis=(0, 1)).min() > finest
            terrain = survey_terrain(triangles, finest) if has_area else self._open_ground()
            _last_terrain.update(stamp=stamp if has_area else None, found=(terrain, Landscape(terrain)))
        return _last_terrain["found"]

    def landscape_stamp(self) -> list[Any]:
        return list(map(self._stamp, self.with_role("LANDSCAPE")))

    def _stamp(self, obj: Any) -> tuple[Any, ...]:
        """Equal for as long as the object's triangles are."""
        members = (member for member in self.hierarchy.members(obj) if member not in self._extras)
        return changes.stamp(filter(self.visibility.shows, members)), obj.matrix_world.copy()

    def _shapes(
        self, cache: _Cache, objects: list[Any], work_out: Callable[..., Any], *given: Any
    ) -> dict[Any, Any]:
        """What `work_out` makes of each object's triangles, done again only for those that have changed."""
        stamps = {obj: (self._stamp(obj), given) for obj in objects}
        kept = {obj: cache[obj.session_uid] for obj in objects if obj.session_uid in cache}
        out_of_sight = self.visibility.stood_in_for  # emptied, so there are no triangles to go by
        stale = {o for o in objects if o not in kept or (kept[o][0] != stamps[o] and o not in out_of_sight)}
        for obj, triangles in scenery.triangles_by_owner(self.depsgraph, stale, self._extras).items():
            kept[obj] = stamps[obj], work_out(obj, triangles, *given)
        cache.clear()
        cache.update({obj.session_uid: entry for obj, entry in kept.items()})
        return {obj: kept[obj][1] for obj in objects}

    def _imported_terrain(self) -> Terrain | None:
        pieces = [member for obj in self.with_role("LANDSCAPE") for member in self.hierarchy.members(obj)]
        return originals.recall(pieces[0], Terrain) if len(pieces) == 1 else None

    def _open_ground(self) -> Terrain:
        things = [obj.matrix_world.translation[:2] for objects in self._by_role.values() for obj in objects]
        points, margin = np.array(things or [(0, 0)]), OPEN_GROUND * self.unit_height
        margin += max((_extent(actor) for actor in self.actors), default=0)
        low, high = np.round([points.min(axis=0) - margin, points.max(axis=0) + margin], 2).tolist()
        terrain = Terrain(bounds=(tuple(low), tuple(high)))
        level = round(min((actor.size.feet[2] for actor in self.actors), default=0), 4)
        return replace(terrain, heights=np.full((2, 2), level)) if level else terrain


def team_of(obj: Any) -> str:
    return obj.rts.team.strip() or DEFAULT_TEAM


def figures_of(size: Size, unit_type: Any) -> dict[str, float]:
    """With the range, which is 0 for melee."""
    figures = size.figures(unit_type)
    if not unit_type or unit_type.attack == "MELEE":
        return figures | {"range": 0.0}
    return figures | {"range": specs.typed(unit_type.range or RANGE_IN_VISIONS * figures["vision"])}


def _extent(actor: Actor) -> float:
    """How far from it its army may stand."""
    if not actor.army:
        return 0
    return actor.army.extent(actor.size.figures(actor.unit_type)["radius"], actor.size.feet)


def _models_of(obj: Any) -> list[Any]:
    tag = obj.rts
    named = [tag.leaves, tag.chunk_object] if tag.role == "FACTORY" else []
    if tag.role in UNIT_ROLES:
        named = [tag.route, tag.unit_type and tag.unit_type.projectile]
    return [model for model in named if model and model != obj]


def _disc(obj: Any, triangles: Floats, unit_height: float) -> tuple[Point, float]:
    known = _imported_shape(obj, triangles)
    return (
        (known.position, known.radius)
        if known and known.radius
        else scenery.disc(obj, triangles, unit_height)
    )


def _obstacle(obj: Any, triangles: Floats, unit_height: float, land: Landscape | None) -> Obstacle | None:
    return _imported_shape(obj, triangles) or scenery.obstacle(obj, triangles, unit_height, land)


def _imported_shape(obj: Any, triangles: Floats) -> Obstacle | None:
    """Unless something has been parented to it since."""
    known = originals.recall(obj, Obstacle)
    return known if known and len(triangles) == len(obj.data.loop_triangles) else None


def _site(obj: Any, centre: Point, radius: float) -> Factory | Store:
    tag = obj.rts
    radius = max(tag.radius or radius, 1e-3)
    if tag.role == "STORE":
        return Store(obj.name_full, centre, radius, team_of(obj))
    figures: dict[str, Any] = vars(specs.factory(tag)) | {"radius": radius}
    return Factory(obj.name_full, position=centre, **figures)
