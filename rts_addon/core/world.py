"""The running game."""

import hashlib
import json
from collections import deque
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .animation.animator import Animator, Layers
from .arrays import Bools, Floats
from .clock import DT, to_ticks
from .combat import Combat
from .dispatch import Dispatch
from .events import Event, Journal
from .jobs.errands import Errands
from .jobs.sites import Sites, ground_taken
from .jobs.workforce import Workforce
from .movement.crowd import Crowd
from .navigation.navigator import Navigator
from .orders import Changes, Edit, Order
from .scenario import Names, Scenario
from .schema import decode, encode, require_known
from .units import Units


@dataclass(frozen=True, eq=False)
class Moment:
    """What there is to show."""

    position: Floats  # [N, 3]
    heading: Floats  # [N]
    shown: Bools  # [N]
    layers: Layers


@dataclass(frozen=True)
class UnitReport:
    position: tuple[float, float, float]
    heading: float
    health: float
    state: str  # what its state machines show
    job_vector: tuple[str, ...]  # the step under way, then those that follow
    load: int


class World:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._journal = Journal()
        self._names = Names(scenario)
        for order in scenario.orders:
            if isinstance(order, Edit):
                self._names.admit(order, "orders")
        self._timed = deque(sorted(scenario.orders, key=lambda order: to_ticks(order.time)))
        self._given: list[Order] = []

        self.units = Units(scenario.units, scenario.unit_types)
        obstacles = {
            obstacle.id or f"\0{index}": obstacle for index, obstacle in enumerate(scenario.obstacles)
        }
        obstacles |= ground_taken([*scenario.factories, *scenario.stores])
        self.navigator = Navigator(scenario.terrain, obstacles, scenario.navigation, self.units.radius)
        self.movement = Crowd(self.units.bodies, self.navigator, scenario.movement)
        self.sites = Sites(scenario.factories, scenario.stores, self.navigator, self._journal)
        self.animator = Animator(self.units, np.random.default_rng(scenario.seed))
        self._combat = Combat(self.units, self.animator, self._journal)
        errands = Errands(self.units, self.movement, self.navigator)
        self.workforce = Workforce(
            self.units, self.sites, errands, self.movement, self._combat, self._journal
        )
        self._dispatch = Dispatch(self.units, self.sites, self.workforce, self.movement, self._journal)
        self._last_heading = self.units.heading.copy()
        self._find_caravan()
        self._follow_caravan()

    def step(self) -> None:
        """Advance by one tick."""
        due = self._take_due_orders()
        self._journal.turn_page()
        for order in due:
            self._obey(order)
        self._follow_caravan()
        self.navigator.step()
        self._dispatch.step()
        self.workforce.step()
        self._land_blows()
        self._move()
        self.animator.step(self.tick)

    def give(self, order: Order) -> Order:
        """Give an order for the next tick. Returns it with its time, as a take would hold it."""
        timed = decode(type(order), encode(replace(order, time=self.time)), "order")
        self._names.admit(timed, "order")
        self._given.append(timed)
        return timed

    @property
    def tick(self) -> int:
        return self._journal.tick

    @property
    def time(self) -> float:
        return self.tick * DT

    @property
    def events(self) -> list[Event]:
        """What happened in the last tick."""
        return self._journal.events

    @property
    def stock(self) -> dict[str, dict[str, int]]:
        teams = [*self.units.teams, *(store.team for store in self.sites.stores.values()), *self.sites.stock]
        return {team: dict(self.sites.stock.get(team, {})) for team in teams}

    @property
    def alive(self) -> dict[str, int]:
        counts = np.bincount(self.units.team[self.units.alive], minlength=len(self.units.teams))
        return dict(zip(self.units.teams, counts.tolist(), strict=True))

    def unit(self, name: str) -> UnitReport:
        units = self.units
        require_known("unit", name, units.row, "unit")
        row = units.row[name]
        job = self.workforce.jobs.get(row)
        x, y = units.position[row].tolist()
        return UnitReport(
            position=(x, y, float(self.navigator.height_at(units.position[row : row + 1])[0])),
            heading=float(units.heading[row]),
            health=float(units.health[row]),
            state=self.animator.state_name(row),
            job_vector=tuple(step.name for step in job.vector) if job else (),
            load=int(units.load[row]),
        )

    def find_path(self, start: ArrayLike, goal: ArrayLike, radius: float = 0.5) -> Floats:
        """Corners [K, 2], both ends included. An unreachable goal gives the nearest reachable point."""
        return self.navigator.find_path(np.asarray(start, float), np.asarray(goal, float), radius).corners

    def has_job_at(self, target: str, names: tuple[str, ...]) -> bool:
        """Whether this Job Factory or unit has a valid job for any of the named units."""
        if target not in self.units.row and target not in self.sites.factories:
            return False
        found = self._dispatch.target_named(target)
        return any(self.workforce.can_take(row, found) for row in self.units.rows(names).tolist())

    def on_ground(self, points: Floats) -> Floats:
        """[N, 2] -> [N, 3]"""
        return np.column_stack([points, self.navigator.height_at(points)])

    def moment(self, lag: float = 0.0) -> Moment:
        """The world as it was a share of a tick ago, which lets any frame rate look smooth."""
        units = self.units
        lag = min(lag, self.tick)
        turned = (units.heading - self._last_heading + np.pi) % (2 * np.pi) - np.pi
        return Moment(
            position=self.on_ground(units.position - units.velocity * (lag * DT)),
            heading=units.heading - turned * lag,
            shown=units.shown_until > self.tick,
            layers=self.animator.layers(self.tick - lag),
        )

    def state_hash(self) -> str:
        units = self.units
        amounts = [(site.amount, site.cut) for site in self.sites.factories.values()]
        digest = hashlib.sha256(json.dumps([self.tick, self.stock, amounts], sort_keys=True).encode())
        for array in (
            units.position,
            units.velocity,
            units.heading,
            units.health,
            units.load,
            self.animator.state,
        ):
            digest.update(array.astype("<f8").tobytes())
        return digest.hexdigest()

    def _take_due_orders(self) -> list[Order]:
        due = []
        while self._timed and to_ticks(self._timed[0].time) <= self.tick:
            due.append(self._timed.popleft())
        due, self._given = due + self._given, []
        return due

    def _obey(self, order: Order) -> None:
        if isinstance(order, Edit):
            self._apply(order.edit)
        else:
            self._dispatch.disperse(order)

    def _apply(self, changes: Changes) -> None:
        for name in changes.remove:
            if name in self.units.row:
                self._combat.remove(self.units.row[name])
                self._dispatch.release(np.array([self.units.row[name]]))
            else:
                self.sites.remove(name)
        if changes.movement:
            self.movement.settings = changes.movement
        if changes.navigation:
            self.navigator.retune(changes.navigation)
        if changes.units or changes.unit_types:
            self.units.revise(changes.unit_types, changes.units)
            self.animator.refresh()
        for obstacle in changes.obstacles:
            self.navigator.place(str(obstacle.id), obstacle)
        for factory in changes.factories:
            self.sites.place(factory)
        for store in changes.stores:
            self.sites.place(store)
        self.movement.refresh()
        self.workforce.reconsider()
        self._find_caravan()

    def _find_caravan(self) -> None:
        ranges = np.array([unit_type.caravan_range or 0 for unit_type in self.units.types])[self.units.type]
        self.caravan = next(((int(row), float(ranges[row])) for row in np.flatnonzero(ranges)), None)

    def _follow_caravan(self) -> None:
        if self.caravan:
            self.navigator.cover(self.units.position[self.caravan[0]], self.caravan[1])

    def _land_blows(self) -> None:
        blows = self._combat.land_blows()
        fallen = [blow.victim for blow in blows if not self.units.alive[blow.victim]]
        if fallen:
            self._dispatch.release(np.array(fallen))
            self.movement.refresh()
        for blow in blows:
            self._dispatch.answer_blow(blow.victim, blow.attacker)

    def _move(self) -> None:
        units = self.units
        units.rooted[:] = units.stroking | units.reeling(self.tick)
        self._last_heading[:] = units.heading
        self.movement.step()
