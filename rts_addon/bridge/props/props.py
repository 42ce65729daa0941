"""Manages the temporary objects that show a preview's shots, chunks, stumps, sites and gates."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from bpy.types import Collection, Object, ViewLayer

from ...core.base.arrays import Bools, Floats
from ...core.base.events import Event
from ...core.render_state import RenderState
from ...core.systems.jobs.sites import FactorySite
from ...core.world import World
from ..blender.change_tracker import changes
from ..blender.hierarchy import role_of
from ..scatter.entities import ScatteredEntity
from ..scene.scene_scan import SceneScan
from ..stage import stage
from ..storage.click_layers import click_layer
from .depleted_sites import DepletedSites
from .ghost import Ghost, set_risen
from .instanced_props import InstancedProps, chunk_batches, chunk_models, shot_batches, stump_batches
from .models import PropModels, foot_of
from .prop_state import Chunk, PropState

_HIDEABLE_ROLES = "FACTORY", "OBSTACLE", "BUILDING"


class Props:
    """Keeps a preview's props, and the scenery that rises or goes, in step with its world."""

    def __init__(self, world: World, scan: SceneScan, collection: Collection) -> None:
        self.prop_state = PropState(world)
        self.chunks: list[Chunk] = []
        self.ghosts: dict[str, Ghost] = {}  # by id
        self.sinking: dict[str, float] = {}  # as `PropState.sinking` gave it
        self._world, self._collection = world, collection
        self._shots, self._chunk_instances = InstancedProps(collection), InstancedProps(collection)
        self._shown_amounts: list[tuple[str, int]] | None = None  # the chunks that show, with their amounts
        self._emptied: list[str] = []
        self._is_outdated = False  # in what is out of sight
        self._gone: set[str] = set()  # the gates and buildings that have sunk, are sinking or are not seen
        self._known_ghosts: dict[str, Ghost] = {}  # also those that a seek has put out of use
        self._copies: dict[str, tuple[Object, stage.TemporaryData]] = {}  # of what rises or sinks, by id
        self.depleted_sites, self._stumps = DepletedSites(collection), InstancedProps(collection)
        self.set_scan(scan)

    @property
    def out_of_sight(self) -> set[str]:
        """The ids of the emptied and unbuilt Job Factories, and of the hidden gates and buildings."""
        return {*self._emptied, *self.ghosts, *self._gone}

    def set_world(self, world: World, recent: Iterable[list[Event]] = ()) -> None:
        """Show this world from now on. It must be another moment of the same level, as after a seek."""
        self._world = world
        self.prop_state = PropState(world, recent)
        self.chunks = []
        self._shown_amounts = None
        for instances in (self._shots, self._chunk_instances):
            instances.show((), self.scan)

    def clear(self, view_layer: ViewLayer) -> None:
        """Hide all props, and restore the user's objects."""
        self.set_world(self._world)
        self._stumps.show((), self.scan)
        self._show_copies({}, {})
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

    def show_shots(
        self,
        render_state: RenderState,
        height: Floats,
        hidden: Bools,
        object_of: Callable[[int], Object | None],
    ) -> None:
        """A shot shows unless its shooter and its victim are both `hidden`."""
        units, shots = self._world.units, render_state.shots
        self.flights = self.prop_state.flights(render_state, height)
        if hidden.any():
            self.flights = self.flights.only(~(hidden[shots.source] & hidden[shots.victim]))
        sources = self.flights.source
        self.shooter_height = np.where(units.building[sources], self.scan.unit_height, height[sources])  # [P]
        self._shots.show(shot_batches(self.flights, units, self.shooter_height, object_of), self.scan)

    def show_sites(self, unseen: set[str], view_layer: ViewLayer, objects: dict[str, Object]) -> None:
        """`unseen` are the ids of the buildings that the fog of war hides."""
        self._show_chunks(objects)
        before, rising = self.out_of_sight, self.prop_state.buildings()
        self.sinking = self.prop_state.sinking()
        self._gone = {*self.sinking, *unseen} & objects.keys()
        self._find_ghosts(rising, objects)
        sinking = {name: share for name, share in self.sinking.items() if share and name not in unseen}
        self._show_copies(rising | sinking, objects)
        if self._is_outdated or self._emptied != self.prop_state.emptied or before != self.out_of_sight:
            self._emptied, self._is_outdated = list(self.prop_state.emptied), False
            self._hide_sites(view_layer, objects)

    def _entity_of(self, name: str, objects: dict[str, Object]) -> Any:
        """Returns a piece of scenery's object or scattered entity, or None if the user has removed it."""
        obj = objects.get(name)
        if obj and (entity := self.scan.scatter.entity(obj, name)):
            return entity
        is_hideable = obj and role_of(obj) in _HIDEABLE_ROLES
        return obj if is_hideable and obj not in self.scan.scatter.replaced_by_instances else None

    def _hide_sites(self, view_layer: ViewLayer, objects: dict[str, Object]) -> None:
        found = {name: self._entity_of(name, objects) for name in self.out_of_sight}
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

    def _find_ghosts(self, rising: dict[str, float], objects: dict[str, Object]) -> None:
        for name in rising.keys() - self._known_ghosts.keys():
            if obj := self._entity_of(name, objects):
                triangles = self.scan.static_geometry.triangles(obj)
                layer = obj.pieces[0][0].layer if isinstance(obj, ScatteredEntity) else click_layer(obj)
                site = self._world.sites.factories[name]
                self._known_ghosts[name] = Ghost(
                    triangles if len(triangles) else self._placeholder(site), layer
                )
        self.ghosts = {name: self._known_ghosts[name] for name in rising if name in self._known_ghosts}

    def _show_copies(self, shares: dict[str, float], objects: dict[str, Object]) -> None:
        """Show a copy of each of these pieces of scenery, at this share of its height."""
        over = (block for name in self._copies.keys() - shares.keys() for block in self._copies.pop(name)[1])
        stage.TemporaryData(over).remove_all()
        for name, share in shares.items():
            if name not in self._copies and (obj := self._entity_of(name, objects)):
                made, foot = stage.TemporaryData(), foot_of(self.scan, obj)
                root = PropModels(self._collection, made.mark).copy_parts(self.scan.parts(obj), foot)
                root.location, self._copies[name] = foot, (root, made)
            if name in self._copies:
                set_risen(self._copies[name][0], share)

    def _placeholder(self, site: FactorySite) -> Floats:
        """Returns the triangles of a low pyramid, for a site that has no faces."""
        rim = site.centre + site.radius * np.exp(1j * np.linspace(0, math.tau, 9))
        points = self._world.on_ground(np.column_stack([rim.real, rim.imag]), site.z)
        top = np.add(points[:-1].mean(axis=0), (0, 0, site.radius / 2))
        return np.stack([points[:-1], points[1:], np.tile(top, (8, 1))], axis=1)
