"""The throwaway objects that show a preview's shots, chunks, stumps and building sites."""

import math
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.jobs.sites import FactorySite
from ..core.picking import Layer
from ..core.world import Moment, World
from . import stage
from .click_layers import click_layer
from .hierarchy import role_of
from .models import Models
from .sights import Chunk, Sights
from .surface import Surface
from .survey import Survey

ARROW_LENGTH = 0.5  # as a share of the shooter's height
NOTHING = (0, 0, 0)  # the scale of what is out of use. Hiding it would make Blender rebuild its depsgraph


@dataclass(frozen=True, eq=False)
class Ghost:
    """A building that is not finished."""

    triangles: Floats  # [T, 3, 3], as it will be
    normals: Floats  # [T, 3]
    top: tuple[float, float, float]
    surface: Surface
    layer: Layer
    rising: Any  # the object that holds a copy of it by its foot


class _Pool:
    """Objects are used again, because adding or removing one is slow in a large scene."""

    def __init__(self) -> None:
        self._used: dict[Hashable, tuple[Hashable, Any]] = {}  # by key: the look, and the object
        self._spare: dict[Hashable, list[Any]] = {}  # by look
        self._makers: dict[Hashable, Callable[[], Any]] = {}  # by look

    def keep_only(self, keys: set[Any]) -> None:
        for key in self._used.keys() - keys:
            look, obj = self._used.pop(key)
            obj.scale = NOTHING
            self._spare.setdefault(look, []).append(obj)

    def get(self, key: Hashable, look: Hashable, make: Callable[[], Any]) -> tuple[Hashable, Any]:
        """What a key has once been given, it keeps."""
        if key not in self._used:
            self._makers[look] = make
            if not self._spare.setdefault(look, []):
                self._add_spares(look, 1 + len(self._used) // 2)  # many cost Blender little more than one
            self._used[key] = look, self._spare[look].pop()
        return self._used[key]

    def double(self) -> None:
        """Have as many to spare as are in use."""
        for look, count in Counter(look for look, _ in self._used.values()).items():
            self._add_spares(look, count - len(self._spare[look]))

    def _add_spares(self, look: Hashable, count: int) -> None:
        for _ in range(count):
            self._spare[look].append(obj := self._makers[look]())
            obj.scale = NOTHING


class Props:
    def __init__(self, world: World, survey: Survey, collection: Any) -> None:
        self.sights = Sights(world)
        self.chunks: list[Chunk] = []
        self.ghosts: dict[str, Ghost] = {}  # by id
        self._world, self._models = world, Models(collection, stage.mark_throwaway)
        self._shots, self._heaps = _Pool(), _Pool()
        self._cleared: set[str] = set()  # the emptied factories, which are out of sight
        self._stumps: dict[str, Any] = {}  # by id, also those that a seek has put out of use
        self._known_ghosts: dict[str, Ghost] = {}  # likewise
        self.stood_in_for: set[Any] = set()
        self.learn(survey)

    @property
    def out_of_sight(self) -> set[str]:
        """The ids of the Job Factories that are emptied, or not yet built."""
        return self._cleared | self.ghosts.keys()

    def follow(self, world: World) -> None:
        """Show this world from now on: another moment of the same level."""
        self._world, self.sights, self.chunks = world, Sights(world), []
        self._shots.keep_only(set())
        self._heaps.keep_only(set())

    def stock_up(self, world: World, height: Floats, objects: dict[str, Any]) -> None:
        """Make the shots and chunks of a moment that is wound past, so that a seek to it need add none."""
        self.follow(world)
        self._show_shots(world.moment(), height, objects)
        self._show_chunks(objects)
        self._shots.double()
        self._heaps.double()

    def strike(self, view_layer: Any, objects: dict[str, Any]) -> None:
        """Put everything out of sight, and give the user's objects back."""
        self.follow(self._world)
        self._give_back(self._cleared | self.ghosts.keys(), view_layer, objects)

    def learn(self, survey: Survey) -> None:
        """Take in an edit of the scene."""
        self.survey = survey
        self._chunk_models: dict[str, Any] | None = None

    def show(self, moment: Moment, height: Floats, view_layer: Any, objects: dict[str, Any]) -> None:
        self._show_shots(moment, height, objects)
        self._show_chunks(objects)
        buildings, emptied = self.sights.buildings(), set(self.sights.emptied)
        if back := (self.ghosts.keys() - buildings.keys()) | (self._cleared - emptied):
            self._give_back(back, view_layer, objects)
        self._show_buildings(buildings, view_layer, objects)
        for name in emptied - self._cleared:
            if name in objects:
                self._clear(self._world.sites.factories[name], objects[name], view_layer)
        self._cleared = emptied

    def _give_back(self, names: set[str], view_layer: Any, objects: dict[str, Any]) -> None:
        for name in names:
            if stand_in := self.ghosts.pop(name).rising if name in self.ghosts else self._stumps.get(name):
                stand_in.scale = NOTHING
        members = self.survey.hierarchy.members
        stage.unhide(view_layer, (each for name in names & objects.keys() for each in members(objects[name])))

    def _show_shots(self, moment: Moment, height: Floats, objects: dict[str, Any]) -> None:
        self.flights = flights = self.sights.flights(moment, height)
        self._shots.keep_only(set(flights.id.tolist()))
        columns = (flights.id, flights.source, flights.position, flights.direction)
        for key, source, position, (x, y, z) in zip(*(column.tolist() for column in columns), strict=True):
            shooter = objects.get(self._world.units.ids[source])
            model = shooter and shooter.rts.unit_type and shooter.rts.unit_type.projectile
            is_own, obj = self._prop(self._shots, key, model, None)
            obj.location, obj.rotation_euler = (
                position,
                (0, -math.atan2(z, math.hypot(x, y)), math.atan2(y, x)),
            )
            obj.scale = (1 if is_own else ARROW_LENGTH * height[source],) * 3

    def _show_chunks(self, objects: dict[str, Any]) -> None:
        shown, self.chunks = set(self.chunks), self.sights.chunks()
        self._heaps.keep_only({chunk.id for chunk in self.chunks})
        for chunk in self.chunks:
            if chunk not in shown:
                model = self._chunk_model(chunk.resource, objects)
                is_own, obj = self._prop(self._heaps, chunk.id, model, chunk.resource)
                obj.location, obj.rotation_euler[2] = chunk.position, chunk.heading
                obj.scale = (1 if is_own else chunk.size,) * 3

    def _prop(self, pool: _Pool, key: Hashable, model: Any, resource: str | None) -> tuple[bool, Any]:
        """A shot, or a chunk of the resource. The flag says that it is a copy of a model of the user's."""

        def make() -> Any:
            if model:
                return self._models.copy(self.survey, model, standing=resource is not None)
            return self._models.arrow() if resource is None else self._models.heap(resource)

        look, obj = pool.get(key, model.session_uid if model else resource, make)
        return isinstance(look, int), obj

    def _chunk_model(self, resource: str, objects: dict[str, Any]) -> Any:
        if self._chunk_models is None:
            self._chunk_models = {
                site.resource: obj.rts.chunk_object
                for site in reversed(self._world.sites.factories.values())
                if (obj := objects.get(site.id)) and role_of(obj) == "FACTORY" and obj.rts.chunk_object
            }
        return self._chunk_models.get(resource)

    def _show_buildings(self, buildings: dict[str, float], view_layer: Any, objects: dict[str, Any]) -> None:
        for name, progress in buildings.items():
            if name not in self.ghosts and name in objects:
                if name not in self._known_ghosts:
                    site = self._world.sites.factories[name]
                    self._known_ghosts[name] = self._ghost(site, objects[name], view_layer)
                self.ghosts[name] = self._known_ghosts[name]
                stage.hide(view_layer, self.survey.hierarchy.members(objects[name]))
            if ghost := self.ghosts.get(name):
                scale = (1, 1, float(np.float32(progress))) if progress else NOTHING
                if ghost.rising.scale[:] != scale:
                    ghost.rising.scale = scale

    def _ghost(self, site: FactorySite, obj: Any, view_layer: Any) -> Ghost:
        survey = self.survey
        triangles = survey.triangles(obj)
        if not len(triangles):
            triangles = self._plot(site)
        points = triangles.reshape(-1, 3)
        foot = (*site.spec.position, points[:, 2].min())
        rising = self._models.copy_parts(survey.hierarchy.parts(obj, survey.visibility), foot)
        rising.location = foot
        corners = np.arange(len(points)).reshape(-1, 3)
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        top = (*site.spec.position, points[:, 2].max())
        return Ghost(triangles, normals, top, Surface(points, corners), click_layer(obj), rising)

    def _plot(self, site: FactorySite) -> Floats:
        """A low pyramid, for a site that has no faces."""
        rim = site.centre + site.radius * np.exp(1j * np.linspace(0, math.tau, 9))
        points = self._world.on_ground(np.column_stack([rim.real, rim.imag]))
        top = np.add(points[:-1].mean(axis=0), (0, 0, site.radius / 2))
        return np.stack([points[:-1], points[1:], np.tile(top, (8, 1))], axis=1)

    def _clear(self, site: FactorySite, obj: Any, view_layer: Any) -> None:
        if site.id in self._stumps:
            self._stumps[site.id].scale = 1, 1, 1
        elif obj.rts.leaves:
            stump = self._stumps[site.id] = self._models.copy(self.survey, obj.rts.leaves, standing=True)
            stump.location = self._world.on_ground(np.array([site.spec.position]))[0]
        stage.hide(view_layer, self.survey.hierarchy.members(obj))
