"""Shows the buildings that were placed during a play, and the rubble of all that have fallen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bpy.types import Collection, Object

from ...core.building_reports import BuildingReport
from ...core.scenario.buildings import BuildingType
from ...core.world import World
from ..stage.stage import TemporaryData
from .building_models import BuildingModels
from .ghost import Ghost, set_risen
from .models import PropModels


@dataclass(frozen=True, eq=False)
class _Shown:
    """A throwaway model, and what it was made for. After a Take Over, an id may mean another building."""

    stamp: object
    root: Object
    made: TemporaryData


class PlacedBuildings:
    """Keeps a model for each placed building that stands or rises, and for each heap of rubble."""

    def __init__(self, collection: Collection, models: BuildingModels) -> None:
        self._collection, self.models = collection, models
        self.ghosts: dict[str, Ghost] = {}  # by id: of the placed buildings that are in sight and not fallen
        self._known_ghosts: dict[object, Ghost] = {}  # by stamp
        self._bodies: dict[str, _Shown] = {}  # by id
        self._rubble: dict[str, _Shown] = {}

    def show(self, world: World, sinking: dict[str, float], unseen: set[str]) -> None:
        """`sinking` has the share of its height that is left of each fallen building."""
        buildings = world.buildings.values()
        placed = [each for each in buildings if self.models.is_placed(each) and sinking.get(each.id, 1)]
        self._keep(self._bodies, placed, self.models.add_placed)
        self._keep(
            self._rubble, [each for each in buildings if each.state == "fallen"], self.models.add_rubble
        )
        for each in placed:
            set_risen(
                self._bodies[each.id].root, each.progress * sinking.get(each.id, 1) * (each.id not in unseen)
            )
        for name, rubble in self._rubble.items():
            set_risen(rubble.root, name not in unseen)
        self._known_ghosts = {_stamp(each): self._ghost(world, each) for each in placed}
        self.ghosts = {
            each.id: self._known_ghosts[_stamp(each)]
            for each in placed
            if each.state != "fallen" and each.id not in unseen
        }

    def _ghost(self, world: World, building: BuildingReport) -> Ghost:
        if known := self._known_ghosts.get(_stamp(building)):
            return known
        name = building.type or ""
        kind = world.rules.building_types.get(name, BuildingType())
        return self.models.ghost(name, kind, np.array(building.position), building.heading)

    def _keep(
        self,
        shown: dict[str, _Shown],
        buildings: list[BuildingReport],
        make: Callable[[BuildingReport, PropModels], Object],
    ) -> None:
        """Have a model in `shown` for each of these buildings, and delete the others."""
        stamps = {each.id: _stamp(each) for each in buildings}
        stale = [name for name, model in shown.items() if stamps.get(name) != model.stamp]
        TemporaryData(block for name in stale for block in shown.pop(name).made).remove_all()
        for building in (each for each in buildings if each.id not in shown):
            made = TemporaryData()
            root = make(building, PropModels(self._collection, made.mark))
            shown[building.id] = _Shown(stamps[building.id], root, made)


def _stamp(building: BuildingReport) -> object:
    return building.type, building.team, building.position, building.heading
