"""Manages the temporary objects that show a preview's shots, chunks, stumps and building sites."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Collection, Object, ViewLayer

from ...core.base.arrays import Floats
from ...core.systems.jobs.sites import FactorySite
from ...core.view.picking import Layer
from ...core.world import RenderState, World
from ..blender.change_tracker import changes
from ..blender.hierarchy import role_of
from ..blender.surface import Surface
from ..scatter.entities import ScatteredEntity
from ..scene.scene_scan import SceneScan
from ..stage import stage
from ..storage.click_layers import click_layer
from .depleted_sites import DepletedSites
from .instanced_props import InstancedProps, chunk_batches, chunk_models, shot_batches, stump_batches
from .models import PropModels
from .prop_state import Chunk, PropState

NOTHING = (0, 0, 0)  # the scale of what is out of use. Hiding it would make Blender rebuild its depsgraph


@dataclass(frozen=True, eq=False)
class Ghost:
    """An unfinished building: the outline that is drawn and picked, and the copy that rises in it."""

    triangles: Floats  # [T, 3, 3], as it will be
    normals: Floats  # [T, 3]
    top: tuple[float, float, float]
    surface: Surface
    layer: Layer
    rising: Object  # the object that holds a copy of it by its foot


class Props:
    """Keeps a preview's shots, chunks, stumps and building sites in step with its world."""

    def __init__(self, world: World, scan: SceneScan, collection: Collection) -> None:
        self.prop_state = PropState(world)
        self.chunks: list[Chunk] = []
        self.ghosts: dict[str, Ghost] = {}  # by id
        self._world, self._models = world, PropModels(collection, stage.mark_throwaway)
        self._shots, self._chunk_instances = InstancedProps(collection), InstancedProps(collection)
        self._shown_amounts: list[tuple[str, int]] | None = None  # the chunks that show, with their amounts
        self._emptied: list[str] = []
        self._is_outdated = False  # in what is out of sight
        self._known_ghosts: dict[str, Ghost] = {}  # also those that a seek has put out of use
        self.depleted_sites, self._stumps = DepletedSites(collection), InstancedProps(collection)
        self.set_scan(scan)

    @property
    def out_of_sight(self) -> set[str]:
        """The ids of the Job Factories that are emptied, or not yet built."""
        return {*self._emptied, *self.ghosts}

    def set_world(self, world: World) -> None:
        """Show this world from now on. It must be another moment of the same level, as after a seek."""
        self._world = world
        self.prop_state = PropState(world)
        self.chunks = []
        self._shown_amounts = None
        for instances in (self._shots, self._chunk_instances):
            instances.show((), self.scan)

    def clear(self, view_layer: ViewLayer) -> None:
        """Hide all props, and restore the user's objects."""
        self.set_world(self._world)
        self._stumps.show((), self.scan)
        self._show_buildings({}, {})
        self.depleted_sites.restore(self.scan, view_layer)

    def scan_again(self, view_layer: ViewLayer) -> SceneScan:
        """Rescan the scene after an edit. A scatterer can only be read while it shows."""
        scan = SceneScan.now(self.scan.scene, view_layer)
        if scan.scatter.outdated:
            with changes.ignoring():
                self.depleted_sites.restore(scan, view_layer)
                scan = SceneScan.now(scan.scene, view_layer)
        self.set_scan(scan)
        return scan

    def set_scan(self, scan: SceneScan) -> None:
        self.scan, self._is_outdated = scan, True
        self._chunk_models: dict[str, Object] | None = None
        self._shown_amounts = None

    def show(
        self, render_state: RenderState, height: Floats, view_layer: ViewLayer, objects: dict[str, Object]
    ) -> None:
        self.flights = self.prop_state.flights(render_state, height)
        self._shots.show(shot_batches(self.flights, self._world.units, height, objects), self.scan)
        self._show_chunks(objects)
        unbuilt = set(self.ghosts)
        self._show_buildings(self.prop_state.buildings(), objects)
        if self._is_outdated or self._emptied != self.prop_state.emptied or unbuilt != self.ghosts.keys():
            self._emptied, self._is_outdated = list(self.prop_state.emptied), False
            self._hide_sites(view_layer, objects)

    def _entity_of(self, name: str, objects: dict[str, Object]) -> Any:
        """Returns the Job Factory's object or scattered entity, or None if the user has removed it."""
        obj = objects.get(name)
        if obj and (entity := self.scan.scatter.entity(obj, name)):
            return entity
        return (
            obj
            if obj and role_of(obj) == "FACTORY" and obj not in self.scan.scatter.replaced_by_instances
            else None
        )

    def _hide_sites(self, view_layer: ViewLayer, objects: dict[str, Object]) -> None:
        found = {name: self._entity_of(name, objects) for name in (*self._emptied, *self.ghosts)}
        self.depleted_sites.hide_only(list(filter(None, found.values())), self.scan, view_layer)
        emptied, sites = list(filter(found.get, self._emptied)), self._world.sites.factories
        feet = self._world.ground.on_floors(sites[name].spec.position for name in emptied)
        self._stumps.show(stump_batches([found[name] for name in emptied], feet), self.scan)

    def _show_chunks(self, objects: dict[str, Object]) -> None:
        amounts = self.prop_state.chunk_amounts()
        if amounts != self._shown_amounts:
            self._shown_amounts, self.chunks = amounts, self.prop_state.chunks()
            batches = chunk_batches(self.chunks, lambda resource: self._chunk_model(resource, objects))
            self._chunk_instances.show(batches, self.scan)

    def _chunk_model(self, resource: str, objects: dict[str, Object]) -> Object | None:
        if self._chunk_models is None:
            self._chunk_models = chunk_models(self._world, lambda name: self._entity_of(name, objects))
        return self._chunk_models.get(resource)

    def _show_buildings(self, buildings: dict[str, float], objects: dict[str, Object]) -> None:
        for name in self.ghosts.keys() - buildings.keys():
            self.ghosts.pop(name).rising.scale = NOTHING
        for name, progress in buildings.items():
            if name not in self.ghosts and (obj := self._entity_of(name, objects)):
                if name not in self._known_ghosts:
                    self._known_ghosts[name] = self._ghost(self._world.sites.factories[name], obj)
                self.ghosts[name] = self._known_ghosts[name]
            if ghost := self.ghosts.get(name):
                scale = (1, 1, float(np.float32(progress))) if progress else NOTHING
                if ghost.rising.scale[:] != scale:
                    ghost.rising.scale = scale

    def _ghost(self, site: FactorySite, obj: Object) -> Ghost:
        scan = self.scan
        triangles = scan.static_geometry.triangles(obj)
        if not len(triangles):
            triangles = self._placeholder(site)
        points = triangles.reshape(-1, 3)
        foot = (site.centre.real, site.centre.imag, points[:, 2].min())
        rising = self._models.copy_parts(scan.parts(obj), foot)
        rising.location = foot
        corners = np.arange(len(points)).reshape(-1, 3)
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        top = (site.centre.real, site.centre.imag, points[:, 2].max())
        layer = obj.pieces[0][0].layer if isinstance(obj, ScatteredEntity) else click_layer(obj)
        return Ghost(triangles, normals, top, Surface(points, corners), layer, rising)

    def _placeholder(self, site: FactorySite) -> Floats:
        """Returns the triangles of a low pyramid, for a site that has no faces."""
        rim = site.centre + site.radius * np.exp(1j * np.linspace(0, math.tau, 9))
        points = self._world.on_ground(np.column_stack([rim.real, rim.imag]), site.z)
        top = np.add(points[:-1].mean(axis=0), (0, 0, site.radius / 2))
        return np.stack([points[:-1], points[1:], np.tile(top, (8, 1))], axis=1)
