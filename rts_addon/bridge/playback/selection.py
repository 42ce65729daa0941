"""Sets of units that follow their ids while rows change hands: the selection and the control groups."""

import numpy as np

from ...core.base.arrays import Bools
from ...core.scenario.entities import DEFAULT_TEAM
from ...core.state.units import Units
from ...core.world import World


class UnitSelection:
    """Some units or else one building, and the team that is commanded.

    The units are a mask over the rows, with a cache of their ids, since an army's are expensive to list.
    """

    def __init__(self, units: Units) -> None:
        self._unit_ids = units.ids
        self.mask: Bools = np.zeros(len(units), bool)
        self.building: str | None = None
        self.revision = 0  # grows when units are chosen or rows change hands, but not when some die
        self._team = ""
        self._cached_mask = self.mask.copy()
        self._cached_ids: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        if not np.array_equal(self._cached_mask, self.mask):
            self._cached_mask = self.mask.copy()
            self._cached_ids = tuple(np.array(self._unit_ids, object)[self.mask])
        return self._cached_ids

    def choose(self, units: Units, mask: Bools) -> None:
        """Select the units in a mask. If it has none, but a building, select that."""
        self.follow(units)
        self.revision += 1
        self.mask = mask & ~units.building
        self.building = units.ids[mask.argmax()] if mask.any() and not self.mask.any() else None

    def drop_dead(self, units: Units) -> None:
        self.follow(units)
        self.mask = self.mask & units.alive
        if not len(units.rows([self.building or ""])):
            self.building = None

    def team(self, world: World) -> str:
        """Return the team that was last selected from. At first it is one that has a store or a building."""
        units = world.units
        self.follow(units)
        if self.mask.any() or self.building in units.row:
            self._team = units.team_of(units.row[self.building] if self.building else int(self.mask.argmax()))
        if self._team in units.teams:
            return self._team
        owners = [store.team for store in world.sites.stores.values()]
        owners += map(units.team_of, np.flatnonzero(units.building).tolist())
        return next((team for team in (*owners, *units.teams) if team in units.teams), DEFAULT_TEAM)

    def follow(self, units: Units) -> None:
        """Move the mask to the rows that its units have now. Those that are not in play drop out."""
        if units.ids is not self._unit_ids:
            self.mask, self._unit_ids = mask_of(units, self.ids), units.ids
            self._cached_mask, self._cached_ids = np.zeros_like(self.mask), ()
            self.revision += 1


class UnitGroup:
    """A fixed set of ids. A member that a seek takes out of play is in the group again once it is back."""

    def __init__(self, ids: tuple[str, ...]) -> None:
        self.ids = ids
        self._unit_ids: list[str] | None = None
        self._mask = np.zeros(0, bool)

    def living(self, units: Units) -> Bools:
        """[N]: its members that are alive."""
        if units.ids is not self._unit_ids:
            self._mask, self._unit_ids = mask_of(units, self.ids), units.ids
        return self._mask & units.alive


def mask_of(units: Units, ids: tuple[str, ...]) -> Bools:
    """[N]: those of the named units that are in play, alive or dead."""
    mask = np.zeros(len(units), bool)
    mask[list(map(units.row.__getitem__, units.row.keys() & ids))] = True
    return mask
