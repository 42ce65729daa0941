"""Shows a preview's shots, chunks and stumps as instances, since thousands come and go."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...core.base.arrays import Floats
from ...core.state.units import Units
from ...core.world import World
from ..armies.instancing import HEADING, PITCH, SIZE, InstancePoints, model_group
from ..blender.hierarchy import role_of, settings_holder
from ..scatter.entities import as_scattered
from ..scene.scene_scan import SceneScan
from ..stage.stage import mark_throwaway
from .models import PropModels
from .prop_state import Chunk, Flights

ARROW_LENGTH = 0.5  # as a share of the shooter's height

STUMP = ""  # which is no resource's name


@dataclass(frozen=True, eq=False)
class PropBatch:
    """The transforms of all props that share one model."""

    model: Object | None  # the user's, or None for the plain one
    resource: str | None  # None for shots, and STUMP for stumps
    position: Floats  # [n, 3]
    heading: Floats
    pitch: Floats
    size: Floats  # of the plain model. The user's is as large as it is, unless it is a stump


class InstancedProps:
    """Shows batches of props, with one instancer object for each look."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._points: dict[Hashable, InstancePoints] = {}  # by look
        self._in_use: set[Hashable] = set()

    def show(self, batches: Iterable[PropBatch], scan: SceneScan) -> None:
        """Show these batches and no others. Each must have a different look."""
        unused, self._in_use = self._in_use, set()
        for batch in batches:
            look = batch.model.session_uid if batch.model else None, batch.resource
            if look not in self._points:
                self._points[look] = self._new_points(batch, scan)
            size = np.ones(len(batch.size)) if batch.model and batch.resource != STUMP else batch.size
            self._points[look].write(batch.position, {HEADING: batch.heading, PITCH: batch.pitch, SIZE: size})
            self._in_use.add(look)
        for unneeded in unused - self._in_use:
            self._points[unneeded].write(np.zeros((0, 3)), {})

    def _new_points(self, batch: PropBatch, scan: SceneScan) -> InstancePoints:
        name = {None: "Shots", STUMP: "Stumps"}.get(batch.resource, "Chunks") + " (playing)"
        holder = mark_throwaway(bpy.data.collections.new(name))
        add_model(PropModels(holder, mark_throwaway), scan, batch.model, batch.resource)
        return InstancePoints(
            name, model_group(name, holder, mark_throwaway), self._collection, mark_throwaway
        )


def add_model(models: PropModels, scan: SceneScan, model: Object | None, resource: str | None) -> Object:
    """Create one model: a copy of the user's, or else the plain arrow or heap."""
    if model:
        return models.copy(scan, model, standing=resource is not None)
    return models.arrow() if resource is None else models.heap(resource)


def aim(direction: Floats) -> tuple[Floats, Floats]:
    """Returns the heading and the pitch that point +X along these directions, [n, 3]."""
    x, y, z = direction.T
    return np.arctan2(y, x), -np.arctan2(z, np.hypot(x, y))


def chunk_models(world: World, object_of: Callable[[str], Any]) -> dict[str, Object]:
    """Returns, for each resource, the first chunk model that one of its Job Factories names."""
    return {
        site.resource: obj.rts.chunk_object
        for site in reversed(world.sites.factories.values())
        if (obj := object_of(site.id)) and obj.rts.chunk_object
    }


def projectile_of(shooter: Object | None) -> Object | None:
    """Returns the model of a unit's or a building's shots, if it has one."""
    holder = shooter and (
        settings_holder(shooter).rts if role_of(shooter) == "BUILDING" else shooter.rts.unit_type
    )
    return holder.projectile if holder else None


def shot_batches(
    flights: Flights, units: Units, height: Floats, object_of: Callable[[int], Object | None]
) -> list[PropBatch]:
    """`height` [P] sets the size of a plain arrow, and `object_of` gives a shooter's object by its row."""
    kinds = np.where(units.building[flights.source], -1 - flights.source, units.type[flights.source])
    kinds_by_model: dict[Object | None, list[int]] = {}
    for kind, first in zip(*np.unique(kinds, return_index=True), strict=True):
        kinds_by_model.setdefault(projectile_of(object_of(flights.source.item(first))), []).append(kind)
    columns = *aim(flights.direction), ARROW_LENGTH * height
    chosen = {model: np.isin(kinds, of_model) for model, of_model in kinds_by_model.items()}
    return [
        PropBatch(model, None, flights.position[rows], *(column[rows] for column in columns))
        for model, rows in chosen.items()
    ]


def chunk_batches(chunks: list[Chunk], model_of: Callable[[str], Object | None]) -> list[PropBatch]:
    by_resource: dict[str, list[tuple[float, ...]]] = {}
    for chunk in chunks:
        by_resource.setdefault(chunk.resource, []).append((*chunk.position, chunk.heading, 0, chunk.size))
    tables = {resource: np.array(rows) for resource, rows in by_resource.items()}
    return [PropBatch(model_of(name), name, table[:, :3], *table[:, 3:].T) for name, table in tables.items()]


def stump_batches(emptied: list[Any], feet: Floats) -> list[PropBatch]:
    """Returns what these objects and scattered entities leave behind at `feet` [n, 3]."""
    by_model: dict[Object | None, list[tuple[float, ...]]] = {}
    for entity, foot in zip(emptied, feet.tolist(), strict=True):
        if model := entity.rts.leaves:
            turn, size = as_scattered(entity)
            by_model.setdefault(model, []).append((*foot, turn, 0, size))
    tables = {model: np.array(rows) for model, rows in by_model.items()}
    return [PropBatch(model, STUMP, table[:, :3], *table[:, 3:].T) for model, table in tables.items()]
