"""Finds the structures that units can walk on or in: roads, stairs, ramps, bridges, walls and halls.

Shape alone cannot tell a wall with a walkway from one without: what counts is whether a unit gets up there.
So a probe of a unit's height flood-fills a grid by ray casts, from the known ground onto and into each model.
A model that it gets far enough on becomes ground in turn, so stairs lead to a wall, and that to a tower.
"""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from ....core.base.arrays import Bools, Floats
from .level_models import LevelModel
from .shapes import DOWN, UP, floors_at, gentle_area, level_area

# In unit heights: the side of a grid cell, the highest step, the lowest stair, and the lowest ceiling.
CELL, STEP, MIN_RISE, HEADROOM = 0.25, 0.27, 0.03, 0.9
MIN_FLOOR, MIN_ROOM = 0.6, 2.5  # the least area to walk on, and to walk in, in unit heights squared
MIN_UPWARD = 0.7  # the z of a floor's normal
MIN_STAIRS = 3
HIGH_STEP, MIN_HIGH_STAIRS = 0.75, 5  # a long flight may be for larger units, or for a raised Step Height
LARGE = 3  # the narrower side, in unit heights
MAX_STARTS = 4000  # cells round one model from which the probe sets out
_NEIGHBOURS = ((1, 0), (-1, 0), (0, 1), (0, -1))

_Stand = tuple[int, int, float]  # a cell, and the height of a floor in it


def walkways(
    candidates: list[LevelModel], grounds: list[LevelModel], units: list[LevelModel], unit_height: float
) -> dict[LevelModel, str]:
    """The candidates that can be walked on or in, each with the reason to show."""
    low = [each for each in candidates if each.height <= unit_height]
    steps = _stairs(candidates, unit_height, STEP, MIN_STAIRS)
    steps += _stairs(low, unit_height, HIGH_STEP, MIN_HIGH_STAIRS)
    found = dict.fromkeys(steps, "Is one of a flight of steps")
    found |= dict.fromkeys(_stood_on(candidates, units, unit_height), "A unit stands on it")
    found |= {each: "Has ramps or storeys" for each in candidates if _has_storeys(each, unit_height)}
    grounds = [*grounds, *found]
    waiting = [each for each in candidates if each not in found and each.area >= MIN_FLOOR * unit_height**2]
    boxes, fresh = boxes_of(grounds), grounds
    while fresh and waiting:
        fresh_boxes, reached = boxes_of(fresh), {}
        for model in waiting:
            if touching(model, fresh_boxes, unit_height).any():
                near = [grounds[index] for index in np.flatnonzero(touching(model, boxes, unit_height))]
                if reason := _Probe(model, near, unit_height).explore():
                    reached[model] = reason
        found |= reached
        fresh, waiting = list(reached), [model for model in waiting if model not in reached]
        grounds += fresh
        boxes = boxes_of(grounds)
    return found


def boxes_of(models: list[LevelModel]) -> Floats:
    return np.array([model.box for model in models]).reshape(-1, 2, 3)


def touching(model: LevelModel, boxes: Floats, unit_height: float) -> Bools:
    """Which of these bounding boxes [N, 2, 3] are within a step of the model's."""
    gaps = np.maximum(boxes[:, 0] - model.box[1], model.box[0] - boxes[:, 1])
    return (gaps <= STEP * unit_height).all(axis=1)


def _has_storeys(model: LevelModel, unit_height: float) -> bool:
    """Whether a large model has floors between its base and its roof, however those are reached."""
    if min(model.extent[:2]) < LARGE * unit_height:
        return False
    triangles = model.triangles()
    heights = triangles[..., 2].mean(axis=1) - model.box[0, 2]
    between = (heights > STEP * unit_height) & (heights < model.height / 2)
    return gentle_area(triangles[between], MIN_UPWARD) > max(MIN_ROOM * unit_height**2, model.area / 20)


def _stood_on(models: list[LevelModel], units: list[LevelModel], unit_height: float) -> list[LevelModel]:
    """The models with a floor at some unit's feet, well above their base, as a tower with archers has."""
    feet, reach = boxes_of(units), STEP * unit_height
    feet = np.column_stack([feet.mean(axis=1)[:, :2], feet[:, 0, 2]])

    def bears_one(model: LevelModel) -> bool:
        over = ((feet >= model.box[0] + (0, 0, reach)) & (feet <= model.box[1] + (0, 0, reach))).all(axis=1)
        return any(
            list(floors_at(model, x, y, z - reach / 2, z + reach / 2)) for x, y, z in feet[over].tolist()
        )

    return list(filter(bears_one, models))


def _stairs(models: list[LevelModel], unit_height: float, highest: float, fewest: int) -> list[LevelModel]:
    """The models that are single steps: runs of flat-topped neighbours, each a little above the last."""
    treads = [each for each in models if each.width >= unit_height / 2 and each.is_a_block]
    treads.sort(key=lambda model: model.box[1, 2])
    boxes, areas = boxes_of(treads), np.array([model.area for model in treads])
    below, above = np.zeros((2, len(treads)), int)  # the longest run on each side of a tread
    links = []
    for index, model in enumerate(treads):
        rise = (model.box[1, 2] - boxes[:, 1, 2]) / unit_height
        fits = (rise >= MIN_RISE) & (rise <= highest) & (areas < 3 * model.area) & (model.area < 3 * areas)
        lower = np.flatnonzero(fits & touching(model, boxes, unit_height / 2))
        below[index] = below[lower].max(initial=-1) + 1
        links.append(lower)
    for index in reversed(range(len(treads))):
        above[links[index]] = np.maximum(above[links[index]], above[index] + 1)
    runs = zip(treads, below + above + 1, strict=True)
    return [model for model, run in runs if run >= fewest and level_area(model) > model.area / 4]


class _Probe:
    """A breadth-first search over one model, from the open ground round it."""

    def __init__(self, model: LevelModel, grounds: list[LevelModel], unit_height: float) -> None:
        self._model, self._grounds, self._height = model, grounds, unit_height
        self._cell, self._step = CELL * unit_height, STEP * unit_height

    def explore(self) -> str:
        """The reason why the model is walkable, or "" if it is not."""
        queue = deque(self._starts())
        seen = {self._key(stand) for stand in queue}
        floor = room = 0.0
        while queue:
            column, row, z = here = queue.popleft()
            for across, along in _NEIGHBOURS:
                there = column + across, row + along, z
                if self._key(there) in seen or not (landing := self._step_to(here, there)):
                    continue
                stand, is_on_it = landing
                if self._key(stand) in seen:
                    continue
                seen.add(self._key(stand))
                if is_on_it or self._is_covered(stand):
                    queue.append(stand)
                    floor += CELL**2 * is_on_it
                    room += CELL**2 * (not is_on_it and self._is_between_walls(stand))
            if floor >= MIN_FLOOR or room >= MIN_ROOM:
                return "Can be walked on" if floor >= MIN_FLOOR else "Can be walked in"
        return ""

    def _starts(self) -> Iterator[_Stand]:
        """The floors of the known ground beside the model's edges that it does not cover."""
        corners = self._model.triangles()[..., :2] / self._cell
        starts, ends = corners.reshape(-1, 2), np.roll(corners, 1, axis=1).reshape(-1, 2)
        lengths = np.abs(ends - starts).max(axis=1)
        counts = np.ceil(lengths / max(1, lengths.sum() / (50 * MAX_STARTS))).astype(int) + 1
        edge = np.repeat(np.arange(len(counts)), counts)
        share = (np.arange(len(edge)) - (counts.cumsum() - counts)[edge]) / counts[edge]
        points = starts[edge] + (ends - starts)[edge] * share[:, None]
        cells = np.unique(np.floor(points) @ (1, 1j))
        cells = np.unique(cells[:, None] + np.array([0, 1, -1, 1j, -1j]))
        low, high = self._model.box[:, 2] + (-self._step, self._step)
        for cell in cells[:: len(cells) // MAX_STARTS + 1].tolist():
            column, row = int(cell.real), int(cell.imag)
            x, y, _ = self._point((column, row, 0))
            for ground in self._grounds:
                stands = ((column, row, z) for z in floors_at(ground, x, y, low, high))
                yield from (stand for stand in stands if not self._is_covered(stand, self._step / 100))

    def _step_to(self, here: _Stand, there: _Stand) -> tuple[_Stand, bool] | None:
        """Where a step to the next cell lands, and whether that is on the model. None if it is barred."""
        origin, reach = self._point(there, self._step + self._cell), 2 * (self._step + self._cell)
        casts = ((each.bvh.ray_cast(origin, DOWN, reach), each) for each in (self._model, *self._grounds))
        hits = [
            (far or 0, abs(normal.z), each is self._model) for (_, normal, _, far), each in casts if normal
        ]
        if not hits:
            return None
        drop, upward, _ = min(hits)
        stand = there[0], there[1], origin[2] - drop
        rise = stand[2] - here[2]
        # A ramp's own rise over the cell comes on top of the step at its lip.
        if upward < MIN_UPWARD or abs(rise) > self._step + self._cell * math.tan(math.acos(min(upward, 1))):
            return None
        heading = there[0] - here[0], there[1] - here[1], 0
        if self._hits(self._point(here, max(self._step, rise + self._step / 4)), heading, self._cell):
            return None
        if self._hits(origin, UP, HEADROOM * self._height - drop):
            return None
        return stand, any(is_own and distance <= drop + self._step / 100 for distance, _, is_own in hits)

    def _is_covered(self, stand: _Stand, lift: float = 0) -> bool:
        return self._hits(self._point(stand, lift or self._step), UP, self._model.height + self._step)

    def _is_between_walls(self, stand: _Stand) -> bool:
        """Whether the model is on two opposite sides too, as it is not under eaves or a tree's crown."""
        origin, reach = self._point(stand, self._height / 2), self._model.width
        return any(
            self._hits(origin, (x, y, 0), reach) and self._hits(origin, (-x, -y, 0), reach)
            for x, y in ((1, 0), (0, 1), (1, 1), (1, -1))
        )

    def _hits(self, origin: tuple[float, ...], direction: tuple[float, ...], reach: float) -> bool:
        return self._model.bvh.ray_cast(origin, direction, reach)[0] is not None

    def _point(self, stand: _Stand, lift: float = 0) -> tuple[float, float, float]:
        return (stand[0] + 0.5) * self._cell, (stand[1] + 0.5) * self._cell, stand[2] + lift

    def _key(self, stand: _Stand) -> tuple[int, int, int]:
        return stand[0], stand[1], round(stand[2] / self._step * 4)
