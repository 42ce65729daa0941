"""Writes the props that the game creates: shots, chunks and stumps.

They are pooled objects, or instances where armies make thousands.
"""

from collections import defaultdict
from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import Collection, Object
from numpy.typing import ArrayLike

from ....core.base.arrays import Floats, Ints
from ...armies.roster import NO_LOOK
from ...props.instanced_props import ARROW_LENGTH, STUMP, add_model, aim, chunk_models
from ...props.models import PropModels
from ...scatter.entities import ScatteredEntity, as_scattered
from ...scene.scene_scan import SceneScan
from .context import Appearance, BakeContext
from .instanced_props import BallisticArcs, add_arc_instancer, fit_flight_arcs, resting_arcs
from .keys import PLACE_TOLERANCE

ARC_TOLERANCE = 0.01  # of a unit's height

_Look = tuple[
    Object | None, str | None
]  # a model of the user's or None, and a resource, as `add_model` takes them
_RestingProp = tuple[float, ...]  # its first and last sample, its position, heading and size


class PropWriter:
    """Writes the shots, chunks and stumps of a bake into one collection."""

    def __init__(self, bake: BakeContext, scan: SceneScan, collection: Collection) -> None:
        self._bake, self._samples, self._scan, self._collection = bake, bake.samples, scan, collection
        self._models = PropModels(collection, bake.mark, "baked")

    def add_shots(self, shooters: dict[int, tuple[Object | None, Object | None]]) -> None:
        """`shooters` has, by slot, its projectile model and the authored object to file its shots beside."""
        samples, shots = self._samples, self._samples.shots()
        is_unit = samples.slots.table.scene_unit != NO_LOOK
        for model in dict.fromkeys(model for model, _ in shooters.values()):
            fires_it = np.zeros(len(is_unit), bool)
            fires_it[[slot for slot, (own, _) in shooters.items() if own == model]] = True
            before = set(self._collection.objects)
            height = np.where(is_unit, samples.height, self._scan.unit_height)
            size = np.ones(len(fires_it)) if model else ARROW_LENGTH * height
            if len(seen := shots[(fires_it & samples.instanced)[shots["source"]]]):
                frame, tolerance = samples.frames[seen["sample"]], ARC_TOLERANCE * self._scan.unit_height
                arcs = fit_flight_arcs(seen, frame.astype(int), size[seen["source"]], tolerance)
                self._add_instanced((model, None), arcs)
            if len(seen := shots[(fires_it & ~samples.instanced)[shots["source"]]]):
                flights = np.split(seen, np.flatnonzero(np.diff(seen["id"])) + 1)
                self._add_pooled(_flight((model, None), each, size[each["source"][0]]) for each in flights)
            if beside := shooters[shots["source"][fires_it[shots["source"]]][0]][1]:
                self._link_beside(beside, before)

    def add_chunks(self, objects: dict[str, Object]) -> None:
        """`objects` are the authored Job Factories, by id."""
        own, resting = (
            chunk_models(self._samples.world, objects.get),
            defaultdict[_Look, list[_RestingProp]](list),
        )
        for span in self._samples.chunk_spans:
            chunk, model = span.chunk, own.get(span.chunk.resource)
            size = 1 if model else chunk.size
            resting[model, chunk.resource].append(
                (span.first, span.last, *chunk.position, chunk.heading, size)
            )
        self._add_resting(resting)

    def add_stumps(self, objects: dict[str, Object]) -> None:
        samples, resting = self._samples, defaultdict[_Look, list[_RestingProp]](list)
        sites: dict[_Look, Object] = {}  # the first that leaves each
        for name, sample in samples.emptied.items():
            if (obj := objects.get(name)) and (model := obj.rts.leaves):
                stump = sample, len(samples.frames) - 1, *samples.foot_of(name), *as_scattered(obj)
                resting[model, STUMP].append(stump)
                sites.setdefault(
                    (model, STUMP), obj.owner.scatterer if isinstance(obj, ScatteredEntity) else obj
                )
        for look, site in sites.items():
            before = set(self._collection.objects)
            self._add_resting({look: resting[look]})
            self._link_beside(site, before)

    def _link_beside(self, authored: Object, before: set[Object]) -> None:
        """Have the objects that were added since `before` join this one's collections and view layers."""
        added = [obj for obj in self._collection.objects if obj not in before]
        self._bake.replacements.companions[authored] += added

    def _add_resting(self, resting: dict[_Look, list[_RestingProp]]) -> None:
        for look, table in ((look, np.array(rows)) for look, rows in resting.items()):
            if self._samples.armies:
                first, last = self._samples.frames[table[:, :2].astype(int)].T
                frames = np.ceil(first).astype(int), last.astype(int)
                self._add_instanced(look, resting_arcs(*frames, table[:, 2:5], table[:, 5], table[:, 6]))
            else:
                self._add_pooled(
                    _appearance(look, np.union1d(first, last).astype(int), place, (0, 0, heading), size)
                    for first, last, *place, heading, size in table.tolist()
                )

    def _add_pooled(self, appearances: Iterable[Appearance]) -> None:
        tolerance = PLACE_TOLERANCE * self._scan.unit_height
        self._bake.key_pooled(appearances, lambda look: add_model(self._models, self._scan, *look), tolerance)

    def _add_instanced(self, look: _Look, arcs: BallisticArcs) -> None:
        (model, resource), mark = look, self._bake.mark
        name = {None: "Shots", STUMP: "Stumps"}.get(resource, f"Chunks of {resource}")
        name += f", {model.name}" if model else ""
        holder = mark(bpy.data.collections.new(f"{name} Model (baked)"))
        add_model(PropModels(holder, mark, "baked"), self._scan, *look)
        add_arc_instancer(self._bake, name, holder, arcs, self._collection)


def _flight(look: _Look, shot_samples: np.ndarray, size: float) -> Appearance:
    heading, pitch = aim(shot_samples["direction"])
    turn = np.unwrap(np.column_stack([0 * pitch, pitch, heading]), axis=0)
    return _appearance(look, shot_samples["sample"], shot_samples["position"], turn, size)


def _appearance(look: _Look, samples: Ints, position: ArrayLike, turn: ArrayLike, size: float) -> Appearance:
    values = {"location": position, "rotation_euler": turn, "scale": size}
    each: dict[str, Floats] = {
        path: np.broadcast_to(value, (len(samples), 3)) for path, value in values.items()
    }
    return Appearance(look, samples, each)
