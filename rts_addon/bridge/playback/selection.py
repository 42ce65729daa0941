"""The units that the player has selected in a game."""

import numpy as np

from ...core.base.arrays import Bools


class UnitSelection:
    """A mask over the units' rows, with a cache of their ids, since an army's are expensive to list."""

    def __init__(self, unit_ids: list[str], mask: Bools | None = None) -> None:
        self._unit_ids = unit_ids
        self.mask: Bools = np.zeros(len(unit_ids), bool) if mask is None else mask
        self._cached_mask = np.zeros(len(unit_ids), bool)
        self._cached_ids: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        if not np.array_equal(self._cached_mask, self.mask):
            self._cached_mask = self.mask.copy()
            self._cached_ids = tuple(np.array(self._unit_ids, object)[self.mask])
        return self._cached_ids
