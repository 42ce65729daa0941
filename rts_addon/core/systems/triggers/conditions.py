"""The tests behind the built-in conditions of triggers.

Each has the interface of a condition that the calling program passes in: it is called with the world, and
with the condition's keys as keyword arguments. One that names a team, a type or a group that has not been in
play does not hold, so a typo cannot win the game, and "no enemy is left" waits for the first enemy.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Protocol

from ...base.clock import to_ticks
from ...scenario.triggers import (
    Area,
    AreaEntered,
    CountReached,
    Died,
    LossesReached,
    StockReached,
    TimeReached,
    UnitFilter,
)

if TYPE_CHECKING:
    from .trigger_system import TriggerSystem


class WatchedWorld(Protocol):
    """The part of `World` that the built-in conditions read."""

    @property
    def tick(self) -> int: ...
    @property
    def stock(self) -> Mapping[str, Mapping[str, int]]: ...
    @property
    def triggers(self) -> "TriggerSystem": ...


def time_reached(world: WatchedWorld, time: float, after: str | None) -> bool:
    start = 0 if after is None else world.triggers.last_firing(after)
    return start is not None and world.tick - start >= to_ticks(time)


def area_entered(world: WatchedWorld, enter: Area, team: str | None, type: str | None, at_least: int) -> bool:
    return len(world.triggers.selector.rows(UnitFilter(team, type, enter))) >= at_least


def stock_reached(world: WatchedWorld, stock: str, at_least: int, team: str) -> bool:
    return world.stock.get(team, {}).get(stock, 0) >= at_least


def count_reached(world: WatchedWorld, count: UnitFilter, at_least: int, at_most: int | None) -> bool:
    found = len(world.triggers.selector.rows(count))
    is_within = at_least <= found and (at_most is None or found <= at_most)
    return is_within and (found > 0 or world.triggers.has_been_in_play(count))


def died(world: WatchedWorld, dies: str) -> bool:
    return world.triggers.is_dead(dies)


def losses_reached(world: WatchedWorld, losses: int, team: str | None, type: str | None) -> bool:
    return world.triggers.losses(team, type) >= losses


CONDITION_TESTS: dict[type, Callable[..., object]] = {
    TimeReached: time_reached,
    AreaEntered: area_entered,
    StockReached: stock_reached,
    CountReached: count_reached,
    Died: died,
    LossesReached: losses_reached,
}
