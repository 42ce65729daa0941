"""The shapes of a survey's objects and scattered things. Only what has changed is measured again."""

from collections import Counter
from collections.abc import Callable, Container, Iterable
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.navigation.ground import Obstacle
from ..core.navigation.landscape import Landscape
from ..core.picking import Layer
from . import footing, originals, scenery
from .caches import file_cache
from .changes import changes
from .click_layers import click_layer
from .hierarchy import Hierarchy, instanced_collection, role_of
from .scatter.census import Scatter
from .scatter.kinds import Kind, Use
from .scatter.things import Thing
from .surface import Surface, Surfaces, shows_itself
from .visibility import Visibility

FEW = 16  # so many scattered things are each measured where they stand
MANY = 100  # and so many duplicates of an obstacle

Placed = tuple[Surface, Floats]  # and its matrices, [n, 4, 4]
Shapes = dict[Any, Obstacle | None]  # by object or scattered thing
_Measure = Callable[[list[Any]], Iterable[Obstacle | None]]
# By use and session_uid, with a stamp.
_known: dict[str, dict[int, tuple[Any, Obstacle | None]]] = file_cache({})


class Solids:
    def __init__(
        self,
        depsgraph: Any,
        hierarchy: Hierarchy,
        visibility: Visibility,
        scatter: Scatter,
        extras: Container[Any],
    ) -> None:
        self._depsgraph, self._hierarchy, self._visibility = depsgraph, hierarchy, visibility
        self._scatter, self._extras, self._surfaces = scatter, extras, Surfaces(depsgraph)

    def triangles(self, obj: Any) -> Floats:
        """[T, 3, 3] in the world, of a tagged object or a scattered thing."""
        return triangles_of(self.placed(obj))

    def placed(self, obj: Any) -> list[Placed]:
        """Modifiers included, and the instances that are part of it."""
        if isinstance(obj, Thing):
            return [(kind.batch.surface, matrix[None]) for kind, matrix in obj.pieces]
        parts = (kind.batch for member in self._members(obj) for kind in self._parts(member))
        return self.own_faces(obj) + [
            (each.surface, each.matrix) for each in parts if len(each.surface.corners)
        ]

    def own_faces(self, obj: Any) -> list[Placed]:
        """Of it and its members, without instances."""
        found = []
        for member in self._members(obj):
            is_grass = role_of(obj) == "LANDSCAPE" and member != obj and click_layer(member) is Layer.IGNORE
            evaluated = member.evaluated_get(self._depsgraph)
            if not is_grass and shows_itself(evaluated):
                found.append((self._surfaces.of(member), np.array([evaluated.matrix_world])))
        return [(surface, places) for surface, places in found if len(surface.corners)]

    @cached_property
    def scattered_ground(self) -> list[Placed]:
        kinds = (kind for kinds in self._scatter.kinds.values() for kind in kinds)
        return [(kind.batch.surface, kind.batch.matrix) for kind in kinds if kind.use is Use.GROUND]

    def discs(self, objects: list[Any], things: list[Thing], unit_height: float) -> dict[Any, Any]:
        """What a unit walks up to, as round obstacles."""

        def exactly(some: list[Any]) -> Iterable[Obstacle]:
            return (_disc(obj, self.triangles(obj), unit_height) for obj in some)

        def quickly(some: list[Any]) -> Iterable[Obstacle]:
            return footing.discs(list(map(self._copy, some)), unit_height)

        few = len(things) <= FEW
        shapes = self._of_objects("discs", objects, exactly, unit_height)
        return shapes | _of_things("discs", things, exactly if few else quickly, unit_height, few)

    def footprints(
        self, objects: list[Any], things: list[Thing], unit_height: float, land: Landscape | None
    ) -> Shapes:
        """None for one that is in no unit's way. Without the land they are a sketch, which is quicker."""

        def exactly(some: list[Any]) -> Iterable[Obstacle | None]:
            return (_footprint(obj, self.triangles(obj), unit_height, land) for obj in some)

        def quickly(some: list[Any]) -> Iterable[Obstacle | None]:
            return footing.footprints(list(map(self._copy, some)), unit_height)

        models = {
            obj: instanced_collection(obj) or obj.data for obj in objects if not originals.is_imported(obj)
        }
        counts = Counter(models.values())
        common = {obj: None for obj, model in models.items() if model and counts[model] > MANY}
        use, rare = "footprints" if land else "sketches", [obj for obj in objects if obj not in common]
        shapes = self._of_objects(use, rare, exactly, unit_height, land)
        shapes |= self._of_objects("duplicates", list(common), quickly, unit_height)
        shapes = {obj: shapes[obj] for obj in objects}
        if len(things) <= FEW:
            return shapes | _of_things(use, things, exactly, unit_height, land)
        return shapes | _of_things("duplicates", things, quickly, unit_height)

    def _members(self, obj: Any) -> list[Any]:
        members = (member for member in self._hierarchy.members(obj) if member not in self._extras)
        return list(filter(self._visibility.shows, members))

    def _parts(self, member: Any) -> list[Kind]:
        return [kind for kind in self._scatter.kinds.get(member, ()) if kind.use is Use.PART]

    def _copy(self, obj: Any) -> footing.Copy:
        if isinstance(obj, Thing):
            pieces = [(kind.batch.surface, matrix) for kind, matrix in obj.pieces]
            return footing.Copy(pieces[0][1], pieces)
        pieces = [(surface, matrix) for surface, places in self.placed(obj) for matrix in places]
        return footing.Copy(np.array(obj.matrix_world), pieces)

    def _stamp(self, obj: Any) -> tuple[Any, ...]:
        """Equal for as long as the object's triangles are."""
        members = self._members(obj)
        batches = [kind.batch for member in members for kind in self._parts(member)]
        return changes.stamp(members), obj.matrix_world.copy(), batches

    def _of_objects(self, use: str, objects: list[Any], measure: _Measure, *given: Any) -> Shapes:
        known, stamps = _known.get(use, {}), {obj: (self._stamp(obj), given) for obj in objects}
        stale = [obj for obj in objects if known.get(obj.session_uid, (None,))[0] != stamps[obj]]
        known |= {
            obj.session_uid: (stamps[obj], shape) for obj, shape in zip(stale, measure(stale), strict=True)
        }
        _known[use] = {obj.session_uid: known[obj.session_uid] for obj in objects}
        return {obj: known[obj.session_uid][1] for obj in objects}


def triangles_of(placed: Iterable[Placed]) -> Floats:
    found = [surface.triangles(matrix) for surface, places in placed for matrix in places]
    return found[0] if len(found) == 1 else np.concatenate([np.zeros((0, 3, 3)), *found])


def _of_things(use: str, things: list[Thing], measure: _Measure, *given: Any) -> Shapes:
    """Kept with each scatterer's grouping, and so for as long as that is."""
    stands = [
        (stand.grouping.worked_out, list(own)) for stand, own in groupby(things, lambda thing: thing.stand)
    ]
    stamped = [(known, own, (given, [thing.index for thing in own])) for known, own in stands]
    stale = [entry for entry in stamped if entry[0].get(use, (None,))[0] != entry[2]]
    shapes = iter(measure([thing for _, own, _ in stale for thing in own]))
    for known, own, stamp in stale:
        known[use] = stamp, [next(shapes) for _ in own]
    return {thing: shape for known, own in stands for thing, shape in zip(own, known[use][1], strict=True)}


def _disc(obj: Any, triangles: Floats, unit_height: float) -> Obstacle:
    if (known := _imported_shape(obj, triangles)) and known.radius:
        return known
    if not len(triangles):
        return scenery.without_faces(obj)
    return scenery.disc(obj.matrix_world.translation[:], triangles, unit_height)


def _footprint(obj: Any, triangles: Floats, unit_height: float, land: Landscape | None) -> Obstacle | None:
    if known := _imported_shape(obj, triangles):
        return known
    if not len(triangles):
        return scenery.without_faces(obj)
    return scenery.obstacle(obj.matrix_world.translation[:], triangles, unit_height, land)


def _imported_shape(obj: Any, triangles: Floats) -> Obstacle | None:
    """Unless something has been parented to it since."""
    known = None if isinstance(obj, Thing) else originals.recall(obj, Obstacle)
    return known if known and len(triangles) == len(obj.data.loop_triangles) else None
