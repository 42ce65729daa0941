"""Writes what the game makes: shots, chunks and stumps.

They are a few objects that are used again and again, or instances where armies make thousands.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ....core.base.arrays import Floats, Ints
from ...props.instanced_props import ARROW_LENGTH, STUMP, add_model, aim, chunk_models
from ...props.models import PropModels
from ...scatter.entities import ScatteredEntity, as_scattered
from ...scene.army_spawner import MemberTable
from ...scene.scene_scan import SceneScan
from .context import Appearance, BakeContext, body_of
from .instanced_props import BallisticArcs, add_passing, flying, lying
from .keys import PLACE_TOLERANCE

ARC_TOLERANCE = 0.01  # of a unit's height

_Look = tuple[Any, str | None]  # a model of the user's or None, and a resource, as `add_model` takes them
_Spell = tuple[float, ...]  # of one that lies: its first and last sample, its position, heading and size


class PropWriter:
    def __init__(self, bake: BakeContext, scan: SceneScan, collection: Collection) -> None:
        self._bake, self._film, self._scan, self._collection = bake, bake.film, scan, collection
        self._models = PropModels(collection, bake.mark, "baked")

    def add_shots(self, roll: MemberTable) -> None:
        film, shots = self._film, self._film.shots()
        models = [
            scene_unit.unit_type and scene_unit.unit_type.projectile for scene_unit in self._scan.scene_units
        ]
        for model in dict.fromkeys(models):
            fires_it = np.array([other == model for other in models])[roll.scene_unit]
            before = set(self._collection.objects)
            size = np.ones(len(fires_it)) if model else ARROW_LENGTH * film.height
            if len(seen := shots[(fires_it & film.instanced)[shots["source"]]]):
                frame, tolerance = film.frames[seen["sample"]], ARC_TOLERANCE * self._scan.unit_height
                arcs = flying(seen, frame.astype(int), size[seen["source"]], tolerance)
                self._instance((model, None), arcs)
            if len(seen := shots[(fires_it & ~film.instanced)[shots["source"]]]):
                flights = np.split(seen, np.flatnonzero(np.diff(seen["id"])) + 1)
                self._stage(_flight((model, None), each, size[each["source"][0]]) for each in flights)
            if len(sources := shots["source"][fires_it[shots["source"]]]):
                self._file_with(body_of(self._scan.scene_units[roll.scene_unit[sources[0]]]), before)

    def add_chunks(self, objects: dict[str, Object]) -> None:
        """`objects` are the authored Job Factories, by id."""
        own, spells = chunk_models(self._film.world, objects.get), defaultdict[_Look, list[_Spell]](list)
        for stay in self._film.stays:
            chunk, model = stay.chunk, own.get(stay.chunk.resource)
            size = 1 if model else chunk.size
            spells[model, chunk.resource].append(
                (stay.first, stay.last, *chunk.position, chunk.heading, size)
            )
        self._lay(spells)

    def add_stumps(self, objects: dict[str, Object]) -> None:
        film, spells = self._film, defaultdict[_Look, list[_Spell]](list)
        sites: dict[_Look, Any] = {}  # the first that leaves each
        for name, sample in film.emptied.items():
            if (obj := objects.get(name)) and (model := obj.rts.leaves):
                spell = sample, len(film.frames) - 1, *film.foot_of(name), *as_scattered(obj)
                spells[model, STUMP].append(spell)
                sites.setdefault(
                    (model, STUMP), obj.stand.scatterer if isinstance(obj, ScatteredEntity) else obj
                )
        for look, site in sites.items():
            before = set(self._collection.objects)
            self._lay({look: spells[look]})
            self._file_with(site, before)

    def _file_with(self, authored: Any, before: set[Any]) -> None:
        """Have the objects that were added since `before` join this one's collections and view layers."""
        added = [obj for obj in self._collection.objects if obj not in before]
        self._bake.replacements.companions[authored] += added

    def _lay(self, spells: dict[_Look, list[_Spell]]) -> None:
        for look, table in ((look, np.array(rows)) for look, rows in spells.items()):
            if self._film.armies:
                first, last = self._film.frames[table[:, :2].astype(int)].T
                frames = np.ceil(first).astype(int), last.astype(int)
                self._instance(look, lying(*frames, table[:, 2:5], table[:, 5], table[:, 6]))
            else:
                self._stage(
                    _appearance(look, np.union1d(first, last).astype(int), place, (0, 0, heading), size)
                    for first, last, *place, heading, size in table.tolist()
                )

    def _stage(self, appearances: Iterable[Appearance]) -> None:
        tolerance = PLACE_TOLERANCE * self._scan.unit_height
        self._bake.stage(appearances, lambda look: add_model(self._models, self._scan, *look), tolerance)

    def _instance(self, look: _Look, arcs: BallisticArcs) -> None:
        (model, resource), mark = look, self._bake.mark
        name = {None: "Shots", STUMP: "Stumps"}.get(resource, f"Chunks of {resource}")
        name += f", {model.name}" if model else ""
        holder = mark(bpy.data.collections.new(f"{name} Model (baked)"))
        add_model(PropModels(holder, mark, "baked"), self._scan, *look)
        add_passing(self._bake, name, holder, arcs, self._collection)


def _flight(look: _Look, sightings: np.ndarray, size: float) -> Appearance:
    heading, pitch = aim(sightings["direction"])
    turn = np.unwrap(np.column_stack([0 * pitch, pitch, heading]), axis=0)
    return _appearance(look, sightings["sample"], sightings["position"], turn, size)


def _appearance(look: _Look, samples: Ints, position: Any, turn: Any, size: float) -> Appearance:
    values = {"location": position, "rotation_euler": turn, "scale": size}
    each: dict[str, Floats] = {
        path: np.broadcast_to(value, (len(samples), 3)) for path, value in values.items()
    }
    return Appearance(look, samples, each)
