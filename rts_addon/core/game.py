"""The systems of a play, wired together, and the order in which they run."""

from collections import deque
from itertools import takewhile

import numpy as np

from .abilities.casting import Casting
from .animation.animator import Animator
from .combat.fights import Fights
from .combat.health import Health
from .combat.weapons import Weapons
from .dispatch import Dispatch, is_lone_move
from .events import Journal
from .jobs.errands import Errands
from .jobs.escorts import Escorts
from .jobs.sites import Sites, ground_taken
from .jobs.workforce import Workforce
from .movement.crowd import Crowd
from .navigation.navigator import Navigator
from .orders import Changes, Edit, Order, Research
from .perception import Perception
from .research.studies import Studies
from .rules import Rules
from .scenario import Scenario
from .stock import Stock
from .units import Units

ORDERS_AT_ONCE = 500  # in a tick; a run of moves for single units counts as one


class Game:
    def __init__(self, scenario: Scenario) -> None:
        self.journal = journal = Journal()
        self.rules = rules = Rules().learn(scenario)
        self.units = units = Units(scenario.units, rules.unit_types)
        if scenario.jitter:
            units.scatter(scenario.jitter, np.random.default_rng([scenario.seed, 1]))
        obstacles = {each.id or f"\0{index}": each for index, each in enumerate(scenario.obstacles)}
        obstacles |= ground_taken(scenario.factories, scenario.stores, rules.job_types)
        self.navigator = navigator = Navigator(
            scenario.terrain, obstacles, scenario.navigation, units.radius, rolls=bool(units.caravan.any())
        )
        self.crowd = crowd = Crowd(units.bodies, navigator, scenario.movement)
        self.animator = animator = Animator(units, np.random.default_rng(scenario.seed))
        self.perception = Perception(units, navigator, scenario.perception)
        self.stock = stock = Stock(scenario.stock, journal)
        self.sites = sites = Sites(
            scenario.factories, scenario.stores, rules.job_types, navigator, stock, journal
        )
        self.studies = Studies(scenario.research, units, stock, journal)
        self.health = health = Health(units, animator, journal)
        self.weapons = Weapons(units, animator, health, journal)
        self.errands = errands = Errands(units, crowd, navigator)
        self.workforce = Workforce(
            units, sites, rules.job_types, errands, crowd, animator, health, stock, journal
        )
        self.fights = Fights(units, self.perception, errands, crowd, self.weapons, journal)
        self.escorts = Escorts(units, errands, crowd, self.workforce.results.deliver)
        self.casting = Casting(
            units, rules.abilities, self.studies, errands, crowd, animator, health, journal
        )
        self.dispatch = Dispatch(
            units, sites, rules, crowd, self.workforce, self.fights, self.escorts, self.casting, journal
        )
        self._backlog: deque[Order] = deque()
        self.last_heading = units.heading.copy()
        self._find_caravan()
        self._carry_mesh()

    def step(self, orders: list[Order]) -> None:
        self.journal.turn_page()
        self._backlog += orders
        has_orders = bool(self._backlog)
        self._take_orders()
        self._carry_mesh()
        self.navigator.step()
        if self.studies.step():
            self._take_in_figures()
        self.dispatch.step()
        self.workforce.step()
        self.sites.free_ground()
        self.casting.step()
        self._land_teleports()
        self.fights.step(lambda: (self.dispatch.watchful(), self.dispatch.marching()))
        self.escorts.step(self.journal.tick)
        self._land_blows()
        self.errands.step(self.journal.tick, at_once=has_orders)
        self._move()
        self.animator.step(self.journal.tick)

    def _take_orders(self) -> None:
        """In the order given. Where thousands come in one tick, the rest wait for the next."""
        backlog, budget = self._backlog, ORDERS_AT_ONCE
        while backlog and budget:
            if lone_moves := list(takewhile(is_lone_move, backlog)):
                self.dispatch.send_apart([backlog.popleft() for _ in lone_moves])
            else:
                self._obey(backlog.popleft())
            budget -= 1

    def _obey(self, order: Order) -> None:
        if isinstance(order, Edit):
            self._apply(order.edit)
        elif isinstance(order, Research):
            self.studies.obey(order)
        else:
            self.dispatch.disperse(order)
            self._land_teleports()

    def _apply(self, changes: Changes) -> None:
        self.rules.learn(changes)
        for name in changes.remove:
            if name in self.units.row:
                self.health.remove(self.units.row[name])
            else:
                self.sites.remove(name)
        self._bury_fallen()
        if changes.movement:
            self.crowd.settings = changes.movement
        if changes.navigation:
            self.navigator.retune(changes.navigation)
        if changes.perception:
            self.perception.settings = changes.perception
        if changes.research is not None:
            self.studies.revise(changes.research)
        if changes.units or changes.unit_types:
            rows = [(self.units.row[unit.id], unit.route) for unit in changes.units]
            rerouted = [row for row, route in rows if route != self.units.authored[row].route]
            self.units.revise(changes.units)
            self.dispatch.reroute(np.array(rerouted, int))
        if changes.stock is not None:
            self.stock.restart(changes.stock)
        for obstacle in changes.obstacles:
            self.navigator.place(str(obstacle.id), obstacle)
        self.sites.relearn(changes.job_types)
        for factory in changes.factories:
            self.sites.place(factory)
        for store in changes.stores:
            self.sites.place(store)
        self._take_in_figures()
        self.workforce.reconsider()
        self._find_caravan()

    def _take_in_figures(self) -> None:
        for system in (self.animator, self.crowd, self.fights, self.escorts):
            system.refresh()

    def _find_caravan(self) -> None:
        rows = np.flatnonzero(self.units.caravan).tolist()
        self.caravan = (rows[0], self.units.type_of(rows[0]).caravan_range or 0.0) if rows else None

    def _carry_mesh(self) -> None:
        if self.caravan:
            self.navigator.cover(self.units.position[self.caravan[0]], self.caravan[1])

    def _land_teleports(self) -> None:
        if self.casting.teleported:
            rows, self.casting.teleported = np.array(self.casting.teleported), []
            self.dispatch.release(rows[~self.casting.busy[rows]])
            self.crowd.halt(rows)

    def _land_blows(self) -> None:
        blows = self.health.land_blows()
        self._bury_fallen()
        if blows:
            sources, victims = np.array([blow[:2] for blow in blows]).T
            self.fights.answer(victims, sources, self.dispatch.watchful())

    def _bury_fallen(self) -> None:
        if self.health.fallen:
            rows, self.health.fallen = np.array(self.health.fallen), []
            self.dispatch.release(rows)
            self.crowd.retire(rows)

    def _move(self) -> None:
        units = self.units
        units.rooted[:] = (units.stroking & ~self.fights.in_passing) | units.reeling(self.journal.tick)
        units.haste[:] = self.health.speed_factors() * self.escorts.restraint
        self._note_throngs()
        if self.workforce.jobs or self.escorts.retinue_of or units.errand.any():
            self._note_errands()
        self.last_heading[:] = units.heading
        self.crowd.step()

    def _note_throngs(self) -> None:
        """A team's fights count as one, and are numbered below 0."""
        units = self.units
        self.errands.note_throngs()
        if np.count_nonzero(units.fighting):
            np.copyto(units.throng, -1 - units.team, where=units.fighting | self.dispatch.sweeps.sweeping)

    def _note_errands(self) -> None:
        units = self.units
        working, escorting = self.workforce.employed, self.escorts.escorting & ~units.fighting
        units.errand[:] = np.where(units.load > 0, 1, -1) * (working | escorting)
        under_way = (working & self.errands.walking) | escorting
        in_a_throng = units.throng > 0  # carriers would never get out through it
        units.squeezing[:] = (
            np.maximum(self.errands.jams.squeezing(self.journal.tick), in_a_throng) * under_way
        )
