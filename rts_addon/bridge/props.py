"""The throwaway objects that show a preview's shots, chunks, stumps and building sites."""

import math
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
from .shots import Swarm, chunk_batches, shot_batches
from .sights import Chunk, Sights
from .surface import Surface
from .survey import Survey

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


class Props:
    def __init__(self, world: World, survey: Survey, collection: Any) -> None:
        self.sights = Sights(world)
        self.chunks: list[Chunk] = []
        self.ghosts: dict[str, Ghost] = {}  # by id
        self._world, self._models = world, Models(collection, stage.mark_throwaway)
        self._shots, self._heaps = Swarm(collection), Swarm(collection)
        self._lying: list[tuple[str, int]] | None = None  # the chunks that show, with their amounts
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
        self._world, self.sights, self.chunks, self._lying = world, Sights(world), [], None
        for swarm in (self._shots, self._heaps):
            swarm.show((), self.survey)

    def strike(self, view_layer: Any, objects: dict[str, Any]) -> None:
        """Put everything out of sight, and give the user's objects back."""
        self.follow(self._world)
        self._give_back(self._cleared | self.ghosts.keys(), view_layer, objects)

    def learn(self, survey: Survey) -> None:
        """Take in an edit of the scene."""
        self.survey = survey
        self._chunk_models: dict[str, Any] | None = None
        self._lying = None

    def show(self, moment: Moment, height: Floats, view_layer: Any, objects: dict[str, Any]) -> None:
        self.flights = self.sights.flights(moment, height)
        self._shots.show(shot_batches(self.flights, self._world.units, height, objects), self.survey)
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

    def _show_chunks(self, objects: dict[str, Any]) -> None:
        lying = [(site.id, site.amount) for site in self._world.sites.chunks.values() if site.present]
        if lying != self._lying:
            self._lying, self.chunks = lying, self.sights.chunks()
            batches = chunk_batches(self.chunks, lambda resource: self._chunk_model(resource, objects))
            self._heaps.show(batches, self.survey)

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
