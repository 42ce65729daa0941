"""Finds every unit that a take ever has, and gives each a slot in the arrays of a bake.

The world's rows cannot serve, since their number grows and they change hands. So a take that may bring in
units is played once beforehand. Each real rig then gets a slot to itself, and instances of one look share
the slots as they shared the rows, so that an hour of waves is as wide as its largest.
"""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, is_dataclass, replace
from typing import Any

import numpy as np

from ....core.base.arrays import Bools, Ints
from ....core.render_state import RenderState
from ....core.scenario.entities import UnitType
from ....core.scenario.orders import Build, Edit, Order, Spawn, Train
from ....core.scenario.scenario import Scenario
from ....core.world import World
from ...armies.roster import NO_LOOK, Roster
from ...scene.army_spawner import MemberTable

ABSENT = -1  # the row of a slot whose unit is not in play


@dataclass(frozen=True)
class Arrival:
    """A unit or a building that is not among the starting units, as it first appears."""

    id: str
    row: int
    look: int
    size: float
    height: float
    spawned: bool
    position: tuple[float, float, float]
    heading: float


class Census:
    """The arrivals of a take, and the tick at which it is won, if it is. `count` fills them in."""

    def __init__(self, scenario: Scenario, roster: Roster) -> None:
        self.roster, self.arrivals = roster, dict[str, Arrival]()
        self.kinds: dict[int, UnitType] = {}  # by look, as its first unit had it
        self.won_at: int | None = None
        self._scenario = scenario
        self._seen: MemberTable | None = None

    @property
    def needs_a_play(self) -> bool:
        """Whether anything in the take could add a row or end the play."""
        scenario, starting = self._scenario, {unit.id for unit in self._scenario.units}
        return bool(scenario.spawn_points or scenario.triggers) or any(
            _may_add(order, starting) for order in scenario.orders
        )

    def count(self, start: World, ticks: int) -> Generator[float, None, None]:
        """Yield the fraction that is done. The world `start` is only read."""
        self._note_arrivals(start)
        if not self.needs_a_play:
            return
        world = World(self._scenario)
        while world.tick < ticks and not world.winner:
            world.step()
            self._note_arrivals(world)
            yield world.tick / ticks
        self.won_at = world.tick if world.winner else None

    def copies(self) -> Counter[int]:
        """Count the trained and spawned units, by look."""
        looks = (each.look for each in self.arrivals.values() if each.look != NO_LOOK)
        return Counter(look for look in looks if self.roster.looks[look].copies_for)

    def _note_arrivals(self, world: World) -> None:
        roster, units = self.roster, world.units
        roster.follow(units)
        if (table := roster.table) is self._seen:
            return
        self._seen = table
        for look in range(len(self.kinds), len(roster.looks)):
            self.kinds[look] = units.type_of(roster.rows_of((look,))[0])
        for row, name in enumerate(units.ids[roster.start_count :], roster.start_count):
            if name and name not in self.arrivals:
                look, size, height, spawned = (column.item(row) for column in vars(table).values())
                x, y = units.position[row].tolist()
                place = (x, y, units.z.item(row)), units.heading.item(row)
                self.arrivals[name] = Arrival(name, row, look, size, height, spawned, *place)


def _may_add(order: Order, starting: set[str]) -> bool:
    if not isinstance(order, Edit):
        return isinstance(order, Spawn | Train | Build)
    edit = order.edit
    adds_units = any(unit.id not in starting for unit in edit.units)
    return bool(adds_units or edit.buildings or edit.spawn_points or edit.triggers)


class Slots:
    """Numbers the units of a bake, and converts a world's arrays from rows to those numbers.

    The starting units come first, as in the world. Those of one look are side by side.
    """

    def __init__(self, census: Census, start: World, instanced_looks: set[int]) -> None:
        self._first = first = census.roster.start_count
        self.ids = start.units.ids[:first]  # by slot. Of instances that share one, the first
        self.of = {name: slot for slot, name in enumerate(self.ids)}
        shared: dict[object, int] = {}
        self._later: list[Arrival] = []
        for arrival in sorted(census.arrivals.values(), key=lambda arrival: arrival.look):
            takes_turns = arrival.look in instanced_looks and census.roster.looks[arrival.look].copies_for
            key = (arrival.look, arrival.row) if takes_turns else arrival.id
            if key not in shared:
                shared[key] = len(self.ids)
                self.ids.append(arrival.id)
                self._later.append(arrival)
            self.of[arrival.id] = shared[key]
        later = (
            [getattr(each, key) for each in self._later] for key in ("look", "size", "height", "spawned")
        )
        columns = zip(vars(census.roster.table).values(), later, strict=True)
        self.table = MemberTable(*(np.append(old[:first], np.array(new, old.dtype)) for old, new in columns))
        self._unit_ids: list[str] | None = None
        self._held: RenderState | None = None
        self._follow(start)

    def by_row(self, world: World) -> Ints:
        """[N]: the slot of each of the world's rows. That of a vacant row means nothing."""
        self._follow(world)
        return self._by_row

    def flags(self, world: World, flags: Bools) -> Bools:
        """Convert a mask from rows to slots."""
        self._follow(world)
        return np.append(flags, False)[self._rows]

    def render_state(self, world: World, by_row: RenderState) -> RenderState:
        """Convert all but the shots. An absent unit is not shown, and stays as it was or will first be."""
        if not self._later:
            return by_row
        self._follow(world)
        absent = self._rows == ABSENT
        state: RenderState = _gathered(by_row, self._rows, self._held)
        state.shown[absent] = False
        if not self._held:
            waiting = [self._later[slot - self._first] for slot in np.flatnonzero(absent).tolist()]
            state.position[absent] = np.reshape([each.position for each in waiting], (-1, 3))
            state.heading[absent], state.layers.weight[absent, 0] = [each.heading for each in waiting], 1
        self._held = state
        return state

    def _follow(self, world: World) -> None:
        if (ids := world.units.ids) is self._unit_ids:
            return
        self._unit_ids, self._by_row = ids, np.arange(len(ids))
        self._by_row[self._first :] = [self.of.get(name, ABSENT) for name in ids[self._first :]]
        taken = np.flatnonzero(self._by_row != ABSENT)
        self._rows = np.full(len(self.ids), ABSENT)
        self._rows[self._by_row[taken]] = taken


def _gathered(now: Any, rows: Ints, earlier: Any) -> Any:
    """Return these rows of an array, or of each in a dataclass. For ABSENT it has the earlier values."""
    if isinstance(now, np.ndarray):
        values = np.zeros((len(rows), *now.shape[1:]), now.dtype) if earlier is None else earlier.copy()
        values[rows != ABSENT] = now[rows[rows != ABSENT]]
        return values
    if not is_dataclass(now) or isinstance(now, type):
        return now
    by_unit = {key: value for key, value in vars(now).items() if key != "shots"}
    return replace(
        now, **{k: _gathered(each, rows, getattr(earlier, k, None)) for k, each in by_unit.items()}
    )
