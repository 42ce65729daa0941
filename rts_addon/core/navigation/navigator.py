"""The navigator: the game's single entry point to navigation, like Detour's dtNavMeshQuery.

It keeps a stack of layers for each height of unit that meets different walls. The meshes catch up with
changes in `step`. Its queries are in `level_queries.py` and `path_queries.py`.

The game's navigator is that of the land. If some units swim or fly, it keeps a companion for each such medium
up to date, and `within` and `among` pick the right one for a unit.
"""

import copy
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Ints
from .geometry.level import Medium, NavigationSettings, Obstacle, Terrain
from .geometry.walls import LANDSCAPE
from .ground.ground import HEIGHT_IN_RADII, ground_for, height_classes, smallest_radius
from .layers.layer_stack import LayerStack
from .layers.nav_layer import NavLayer, UnitSizes
from .layers.obstacle_layers import footprints_of, walls_by_layer
from .media import MixedQueries
from .navmesh.mesh import NavMesh
from .path_queries import PathQueries
from .pathfinding.sliced_query import SlicedQuery
from .skyline import Skyline


class Navigator(PathQueries):
    """Owns a level's walls and navigation meshes, and answers path, clearance and visibility queries."""

    _owners: dict[str, int]  # the number of each obstacle, by its id
    _obstacles: dict[int, Obstacle]

    def __init__(
        self,
        terrain: Terrain,
        obstacles: Mapping[str, Obstacle],
        settings: NavigationSettings,
        radii: Floats,
        heights: Floats | None = None,
        rolls: bool = False,
        medium: Medium = Medium.LAND,
    ) -> None:
        """The units' `radii` set the resolution. A mesh that `rolls` is built once `cover` says where."""
        self.medium = medium
        self._companions: dict[int, Navigator] = {}  # by medium
        self._skyline: Skyline | None = None  # built on demand
        self.version = 0  # grows whenever what is walkable has changed
        self.walls_added = 0  # grows whenever a change adds walls
        self._terrain, self._settings, self._rolls = terrain, settings, rolls
        self._knows_units = len(radii) > 0
        smallest = smallest_radius(terrain, radii)
        self._sizes = UnitSizes(smallest, float(np.max(radii, initial=smallest)))
        self._heights = self._classes_of(HEIGHT_IN_RADII * np.asarray(radii) if heights is None else heights)
        self._owners = {name: number for number, name in enumerate(obstacles, LANDSCAPE + 1)}
        self._obstacles = {number: obstacles[name] for name, number in self._owners.items()}
        self._last_owner = LANDSCAPE + len(obstacles)
        self._build()

    @property
    def meshes(self) -> list[NavMesh]:
        return [layer.mesh for each in (self, *self._companions.values()) for layer in each._layers]

    @property
    def work_done(self) -> int:
        work = super().work_done
        for companion in self._companions.values():
            work += companion.work_done
        return work

    @property
    def has_water(self) -> bool:
        return self._terrain.has_water

    @property
    def skyline(self) -> Skyline:
        self._skyline = self._skyline or Skyline(self.ground, self._obstacles.values())
        return self._skyline

    @contextmanager
    def sliced(self, query: SlicedQuery) -> Iterator[None]:
        """Let the path query that is made within this raise `OutOfWorkError` when its allowance is spent."""
        finders = [layer.pathfinder for each in (self, *self._companions.values()) for layer in each._layers]
        for finder in finders:
            finder.query = query
        try:
            yield
        finally:
            for finder in finders:
                finder.query = None

    def open_medium(self, medium: Medium) -> None:
        """Build the companion for a medium, unless it exists. Without any water, boats use the land."""
        if medium not in (Medium.LAND, *self._companions) and (medium == Medium.AIR or self.has_water):
            named = {name: self._obstacles[owner] for name, owner in self._owners.items()}
            radii = np.array([self._sizes.smallest, self._sizes.largest])
            obstacles = named if medium == Medium.WATER else {}
            self._companions[medium] = Navigator(
                self._terrain, obstacles, self._settings, radii, self._heights, medium=medium
            )
            self.version, self.walls_added = self.version + 1, self.walls_added + 1

    def within(self, medium: int) -> "Navigator":
        """Return the navigator for the units of one medium."""
        return self._companions.get(medium, self)

    def among(self, medium: Ints) -> "Navigator | MixedQueries":
        """Return what answers a batch of queries, one for each of these units' media."""
        if not self._companions or not medium.any():
            return self
        navigators = {each: self.within(each) for each in np.flatnonzero(np.bincount(medium)).tolist()}
        return MixedQueries(navigators, medium) if len(navigators) > 1 else self.within(medium.item(0))

    def caches(self) -> list[object]:
        """Return the data that is rebuilt on demand, which a copy of the world may replace with None."""
        own = [cache for cache in (self._waypoints, self._skyline) if cache is not None]
        holders: list[NavLayer | Navigator] = [*self._layers, *self._companions.values()]
        return [*own, *(cache for holder in holders for cache in holder.caches())]

    def place(self, name: str, obstacle: Obstacle) -> None:
        """Add an obstacle, or replace the one of that name."""
        if name not in self._owners:
            self._last_owner = self._owners[name] = self._last_owner + 1
        self._obstacles[self._owners[name]], self._skyline = obstacle, None
        self._pass_on(lambda water: water.place(name, obstacle), Medium.WATER)
        if len(self._heights) > 1 and any(each.clearance for each in footprints_of(obstacle)):
            self._rebuild_if(not np.array_equal(self._group_heights(), self._stack_of_height))
        self._replace(self._owners[name])

    @property
    def obstacle_names(self) -> Collection[str]:
        return self._owners.keys()

    def obstacle_of(self, owner: int) -> Obstacle:
        """Return the obstacle that a wall's `owner` stands for."""
        return self._obstacles[owner]

    def remove(self, name: str) -> None:
        if name in self._owners:
            if self._obstacles.pop(self._owners[name]).top is not None:
                self._skyline = None
            self._pass_on(lambda water: water.remove(name), Medium.WATER)
            self._replace(self._owners.pop(name))

    def with_obstacles(self, obstacles: list[Obstacle]) -> "Navigator":
        """Return a copy that has these obstacles too. Its searches count as this one's work."""
        twin = copy.copy(self)
        twin._companions = {}
        twin._stacks, twin._waypoints = [stack.scratch_copy() for stack in self._stacks], None
        twin._layers = [layer for stack in twin._stacks for layer in stack.layers]
        twin._only, twin._obstacles = self._only and twin._layers[0], dict(self._obstacles)
        for owner, obstacle in enumerate(obstacles, self._last_owner + 1):
            twin._obstacles[owner] = obstacle
            twin._replace(owner)
        for layer, original in zip(twin._layers, self._layers, strict=True):
            layer.tiles.flush()
            layer.pathfinder = original.pathfinder
        return twin

    def revise(
        self,
        terrain: Terrain | None = None,
        settings: NavigationSettings | None = None,
        heights: Floats | None = None,
    ) -> None:
        """Take in a new terrain, new settings or new heights of the units. Each is kept if left out."""
        settings = settings or self._settings
        is_changed = (
            terrain is not None
            or replace(settings, strict_range=self._settings.strict_range) != self._settings
        )
        self._terrain, self._settings = terrain or self._terrain, settings
        if heights is not None and not np.array_equal(classes := self._classes_of(heights), self._heights):
            self._heights, self._stack_of_height = classes, np.zeros(len(classes), np.intp)
            is_changed |= bool(self._terrain.mesh or len(self._clearances()))
        self._rebuild_if(is_changed)
        if not self.has_water:
            self._companions.pop(Medium.WATER, None)
        self._pass_on(lambda other: other.revise(terrain, settings, heights), Medium.WATER, Medium.AIR)

    def admit(self, radii: Floats, heights: Floats) -> None:
        """Take in the sizes of units that come into play. One that is new may cause a rebuild."""
        if not len(radii):
            return
        old = self._sizes
        if self._knows_units:
            radii, heights = np.append(radii, (old.smallest, old.largest)), np.append(heights, self._heights)
        self._knows_units, self._sizes = True, UnitSizes(float(radii.min()), float(radii.max()))
        self._pass_on(lambda other: other.admit(radii, heights), Medium.WATER, Medium.AIR)
        layers = self._layers
        self.revise(heights=heights)
        # The largest radius only sets the margin round a mesh that does not cover the map.
        lacks_margin = self._sizes.largest > old.largest and bool(self.has_floors or self._disc)
        self._rebuild_if(self._layers is layers and (self._sizes.smallest != old.smallest or lacks_margin))

    def cover(self, centre: Floats | Sequence[float], radius: float) -> None:
        """Limit the mesh to a disc. The first call rebuilds it at once; later ones leave that to `step`."""
        if (disc := (complex(centre[0], centre[1]), radius)) != self._disc:
            self._disc = disc
            self.version += max([layer.cover(*disc) for layer in self._layers])

    def step(self) -> None:
        """Rebuild a few tiles. `version` grows when the last is done, which makes units replan."""
        for layer in self._layers:
            behind = bool(layer.tiles.dirty)
            layer.pathfinder.work += layer.tiles.step()
            self.version += behind and not layer.tiles.dirty
        if self._companions:
            self._pass_on(Navigator.step, Medium.WATER)

    def _pass_on(self, change: "Callable[[Navigator], None]", *media: Medium) -> None:
        """Make a change in the companions for these media, and count their new versions as this one's."""
        for other in filter(None, map(self._companions.get, media)):
            version, walls_added = other.version, other.walls_added
            change(other)
            self.version += other.version - version
            self.walls_added += other.walls_added - walls_added

    def _swap_pathfinders(self) -> None:
        super()._swap_pathfinders()
        for other in self._companions.values():
            other._swap_pathfinders()

    def _classes_of(self, heights: Floats) -> Floats:
        return np.array(height_classes(heights) or (HEIGHT_IN_RADII * self._sizes.smallest,))

    def _clearances(self) -> Floats:
        footprints = (each for obstacle in self._obstacles.values() for each in footprints_of(obstacle))
        return np.array([each.clearance for each in footprints if each.clearance])

    def _group_heights(self) -> np.ndarray:
        """Return, for each height, the number of its stack. Heights that meet the same walls share one."""
        clearances = self._clearances()
        kinds = [
            (self.ground.height_class(each), int((clearances < each).sum()))
            for each in self._heights.tolist()
        ]
        return np.array([sorted(set(kinds)).index(kind) for kind in kinds])

    def _build(self) -> None:
        radii = np.array([self._sizes.smallest])
        self.ground = ground_for(self._terrain, self._settings, radii, self._heights, self.medium)
        self._skyline = None
        self._stack_of_height, self._stacks = self._group_heights(), []
        for height in self._heights[np.unique(self._stack_of_height, return_index=True)[1]].tolist():
            by_layer = walls_by_layer(self._obstacles, self.ground, height, self._sizes.smallest)
            layers = [
                NavLayer(self.ground, number, height, walls, self._sizes, self._rolls or bool(self._disc))
                for number, walls in enumerate(by_layer)
            ]
            self._stacks.append(LayerStack(self.ground, layers))
        self._layers = [layer for stack in self._stacks for layer in stack.layers]
        self._only = self._layers[0] if len(self._layers) == 1 else None

    def _rebuild_if(self, needed: bool) -> None:
        if needed:
            self._build()
            self.version, self.walls_added = self.version + 1, self.walls_added + 1
            if self._disc:
                for layer in self._layers:
                    layer.cover(*self._disc)

    def _replace(self, owner: int) -> None:
        """Bring the layers in line with one obstacle, which may be gone."""
        own = {owner: self._obstacles[owner]} if owner in self._obstacles else {}
        changed = False
        for stack in self._stacks:
            by_layer = walls_by_layer(own, self.ground, stack.height, self._sizes.smallest)
            for layer, walls in zip(stack.layers, by_layer, strict=True):
                if layer.replace(owner, walls):
                    changed, self.walls_added = True, self.walls_added + len(walls)
        self.version += changed
