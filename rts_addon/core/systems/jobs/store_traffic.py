"""One-way traffic at a busy store: carriers come in at the front, and leave by the back.

Workers who turn round at the store run into those behind them. Above about two loads a second, the carriers
close round the store and nobody gets out. Walking on past it keeps the whole crowd there moving one way, and
the two streams cross further out, where there is room. So that no crush builds up, a carrier waits at its
tree while the road ahead of it is full (ramp metering).
"""

import cmath

import numpy as np

from ...base.geometry2d import cross, to_pairs, unit
from ...base.unit_table import UnitState, per_unit
from ...navigation.navigator import Navigator
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from ..approach.targets import SLOT_GAP, Destination
from .site_registry import SiteRegistry
from .sites import StoreSite

# In the worker's radii, from the store's rim.
STORE_REACH = 2.6  # a load is handed over from further off than work is done
BUSY_REACH = 4.5  # and at a busy store, from the second rank too
WATCHED_GAP = 24.0  # carriers within this count towards being busy
EXIT_GAPS = (20.0, 10.0)  # of the point by which a worker leaves; the first that is in the open
RETURN_GAP = 22.5  # of the point beside the store by which it then goes back
ROAD_SPACING = 9.0  # the road is full with as many carriers on each such stretch as fit round the store

EXIT_ANGLE, RETURN_ANGLE = 2.4, 1.6  # radians round the store, from where the carriers come to those points
BUSY_SHARE = 1.5  # a store is busy with this many carriers near for each that fits round it
CALM_SHARE = 1.2  # and stays so down to this many, so that its traffic does not keep changing direction
ONE_SIDED = 0.5  # the least mean resultant length of their bearings at which the store has a back
CHECK_TICKS, HOLD_TICKS = 6, 30


class StoreTraffic(UnitState):
    """Finds the stores that are busy, and the way out of each."""

    held_until = per_unit(0)  # [N], the tick at which a waiting carrier asks again

    def __init__(
        self, units: Units, sites: SiteRegistry, approach: ApproachSystem, navigator: Navigator
    ) -> None:
        units.table.attach(self)
        self._units, self._sites, self._approach, self._navigator = units, sites, approach, navigator
        self._busy: dict[Destination, complex] = {}  # with the mean direction from it to its carriers

    def step(self, tick: int) -> None:
        if tick % CHECK_TICKS:
            return
        units, chooser, was_busy, self._busy = self._units, self._approach.chooser, self._busy, {}
        for store in self._sites.stores.values():
            if not (slots := chooser.slots.get(store)):
                continue
            others, room = chooser.demand(next(iter(slots.approaching)), store)
            enough = room * (CALM_SHARE if store in was_busy else BUSY_SHARE)
            if others < enough:
                continue
            rows = np.array(list(slots.approaching))
            rows = rows[
                np.abs(units.point[rows] - store.centre) < store.radius + WATCHED_GAP * units.radius[rows]
            ]
            if len(rows) > enough:
                self._busy[store] = complex(unit(units.point[rows] - store.centre).mean())
                self._approach.widen_reach(rows, BUSY_REACH * units.radius[rows])

    def reach(self, row: int, store: Destination) -> float:
        """Return the distance from the store's rim within which the unit hands in its load."""
        return (BUSY_REACH if store in self._busy else STORE_REACH) * self._units.radius.item(row)

    def holds_back(self, row: int, store: Destination, tick: int) -> bool:
        """Whether a carrier has to wait before it sets out, because too many are ahead of it."""
        units, approach = self._units, self._approach
        slots = approach.chooser.slots.get(store)
        if not isinstance(store, StoreSite) or not slots or row in slots.approaching:
            return False
        others, room = approach.chooser.demand(row, store)
        most = room * (1 + approach.gap(row, store) / (ROAD_SPACING * units.radius.item(row)))
        if others < most:
            return False
        distances = np.abs(units.point[[row, *slots.approaching]] - store.centre)
        if full := bool(np.count_nonzero(distances < distances[0]) >= most):
            self.held_until[row] = tick + HOLD_TICKS + row % HOLD_TICKS
        return full

    def way_out(self, row: int) -> list[complex]:
        """Return the points by which the unit should leave, if it has just delivered to a busy store.

        The second makes a loop of it. A worker who turned straight back would meet those who follow it.
        """
        units, store = self._units, self._approach.destination.get(row)
        if not isinstance(store, StoreSite) or abs(front := self._busy.get(store, 0j)) < ONE_SIDED:
            return []
        side = 1 if cross(front, units.point.item(row) - store.centre) > 0 else -1
        radius, z = units.radius.item(row), units.z.item(row)

        def point_at(gap: float, angle: float) -> complex:
            ring = self._approach.reach.ring(store, row, gap)
            offset = cmath.rect(store.radius + RETURN_GAP * radius, cmath.phase(front) + side * angle)
            return ring.point(ring.sector_near(store.centre + offset))

        start, far, near = (point_at(gap, EXIT_ANGLE) for gap in (SLOT_GAP, *EXIT_GAPS))
        beside = point_at(RETURN_GAP, RETURN_ANGLE)
        legs = to_pairs([start, start, far]), to_pairs([far, near, beside])
        to_far, to_near, onward = self._navigator.within(units.medium[row]).in_sight(
            *legs, radius, z, units.height.item(row)
        )
        if to_far:
            return [far, beside] if onward else [far]
        return [near] if to_near else []
