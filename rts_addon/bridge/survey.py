"""Finds the tagged things in a scene, and measures them."""

from dataclasses import dataclass, replace
from statistics import median
from typing import Any

import numpy as np

from ..core.navigation.ground import Obstacle, Terrain
from ..core.navigation.landscape import Landscape
from ..core.navigation.survey import survey_terrain
from ..core.pieces import DEFAULT_TEAM, Factory, Store
from ..core.schema import Point
from . import scenery
from .hierarchy import UNIT_ROLES, Hierarchy, Part
from .scenery import ShapeCache
from .size import HEIGHT_WITHOUT_GEOMETRY, Size, measure
from .stage import Visibility

OPEN_GROUND = 100  # unit heights of flat ground round everything, where there is no landscape

_discs, _footprints, _sketches = ShapeCache(), ShapeCache(), ShapeCache()
_last_terrain: dict[str, Any] = {}


@dataclass(frozen=True)
class Actor:
    """A unit in the scene."""

    obj: Any
    parts: list[Part]
    size: Size

    @property
    def unit_type(self) -> Any:
        return self.obj.rts.unit_type


class Survey:
    """One look at a scene. It holds Blender's objects, so it must not be kept across an undo."""

    def __init__(self, scene: Any, view_layer: Any) -> None:
        self.scene, self.view_layer = scene, view_layer
        self.visible = Visibility(scene, view_layer)
        self.hierarchy = Hierarchy(scene.objects)
        self._depsgraph = view_layer.depsgraph
        self.hidden: list[Any] = []
        self._by_role: dict[str, list[Any]] = {}
        for obj in self.hierarchy.tagged():
            members = self.hierarchy.members(obj)
            if any(map(self.visible, [member for member in members if member.type != "EMPTY"] or members)):
                self._by_role.setdefault("UNIT" if obj.rts.role in UNIT_ROLES else obj.rts.role, []).append(
                    obj
                )
            else:
                self.hidden.append(obj)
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
        parts = self.hierarchy.parts(obj)
        return Actor(obj, parts, measure(parts, self.visible))

    def sites(self) -> dict[Any, Factory | Store]:
        """The Job Factories and stores, with their objects' names as ids."""
        objects = [*self.with_role("FACTORY"), *self.with_role("STORE")]
        discs = _discs.shapes(
            objects,
            self.hierarchy,
            self._depsgraph,
            lambda obj, triangles: scenery.disc(obj, triangles, self.unit_height),
            self.unit_height,
        )
        return {obj: _site(obj, *disc) for obj, disc in zip(objects, discs, strict=True)}

    def obstacles(self, land: Landscape | None = None) -> dict[Any, Obstacle | None]:
        """None for one that is in no unit's way. Without the land they are a sketch, which is quicker."""
        objects = self.with_role("OBSTACLE")
        shapes = (_footprints if land else _sketches).shapes(
            objects,
            self.hierarchy,
            self._depsgraph,
            lambda obj, triangles: scenery.obstacle(obj, triangles, self.unit_height, land),
            (self.unit_height, land),
        )
        return {
            obj: Obstacle(obj.matrix_world.translation[:2], radius=obj.rts.radius)
            if obj.rts.radius
            else shape
            for obj, shape in zip(objects, shapes, strict=True)
        }

    def terrain(self) -> tuple[Terrain, Landscape]:
        finest = min((actor.size.fitting_radius for actor in self.actors), default=0.5) / 2
        stamp = self.landscape_stamp(), finest
        if _last_terrain.get("stamp") != stamp or not self.with_role("LANDSCAPE"):
            by_owner = scenery.triangles_by_owner(self._depsgraph, set(self.with_role("LANDSCAPE")))
            triangles = np.concatenate([np.zeros((0, 3, 3)), *map(by_owner.get, self.with_role("LANDSCAPE"))])
            has_area = len(triangles) and np.ptp(triangles[..., :2], axis=(0, 1)).min() > finest
            terrain = survey_terrain(triangles, finest) if has_area else self._open_ground()
            _last_terrain.update(stamp=stamp if has_area else None, found=(terrain, Landscape(terrain)))
        return _last_terrain["found"]

    def landscape_stamp(self) -> list[Any]:
        return [scenery.stamp_of(obj, self.hierarchy) for obj in self.with_role("LANDSCAPE")]

    def _open_ground(self) -> Terrain:
        things = [obj.matrix_world.translation[:2] for objects in self._by_role.values() for obj in objects]
        points, margin = np.array(things or [(0, 0)]), OPEN_GROUND * self.unit_height
        low, high = (
            (points.min(axis=0) - margin).round(2).tolist(),
            (points.max(axis=0) + margin).round(2).tolist(),
        )
        terrain = Terrain(bounds=(tuple(low), tuple(high)))
        level = round(min((actor.size.feet[2] for actor in self.actors), default=0), 4)
        return replace(terrain, heights=np.full((2, 2), level)) if level else terrain


def team_of(obj: Any) -> str:
    return obj.rts.team.strip() or DEFAULT_TEAM


def _site(obj: Any, centre: Point, radius: float) -> Factory | Store:
    tag = obj.rts
    radius = max(tag.radius or radius, 1e-3)
    if tag.role == "STORE":
        return Store(obj.name_full, centre, radius, team_of(obj))
    resource = tag.resource.lower() if tag.job == "GATHER" else None
    return Factory(obj.name_full, tag.job.lower(), centre, radius, tag.amount, tag.per_stroke, resource)
