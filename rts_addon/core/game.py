"""The simulation: creates the systems of a play, wires them together, and runs them in order in each tick.

Start at `Game.step`. The rest of the program uses the game through `World`.
"""

import numpy as np

from .animation.animator import Animator
from .animation.posture import Posture
from .base.arrays import Ints
from .base.clock import DECISION_TICKS
from .base.events import EventLog
from .base.teams import TeamRelations
from .base.unit_table import UnitState, per_unit
from .movement.crowd import Crowd
from .navigation.ground.ground import grounded
from .navigation.navigator import Navigator
from .scenario.entities import Unit
from .scenario.orders import LevelEdit, Order
from .scenario.rule_registry import Rules
from .scenario.scenario import Scenario
from .state.activity import Activity
from .state.order_queue import OrderQueue
from .state.perception import Perception
from .state.shore import sort_out_starts
from .state.stock import Stock
from .state.units import Units
from .systems.abilities.ability_system import AbilitySystem
from .systems.approach.approach_system import ApproachSystem
from .systems.approach.goal_planner import GoalPlanner
from .systems.buildings.building_system import BuildingSystem
from .systems.buildings.training import TrainingSystem
from .systems.combat.combat_system import CombatSystem
from .systems.combat.health import HealthSystem
from .systems.combat.weapons import WeaponSystem
from .systems.crowd_rules import CrowdRules
from .systems.jobs.escorts import EscortSystem
from .systems.jobs.job_system import JobSystem
from .systems.jobs.site_registry import SiteRegistry
from .systems.jobs.sites import ground_taken
from .systems.orders.dispatch import OrderDispatcher
from .systems.orders.order_batches import in_batches
from .systems.research.research_state import ResearchState
from .systems.spawning.spawner import Spawner
from .systems.triggers.actions import TriggerActions
from .systems.triggers.selection import UnitSelector
from .systems.triggers.trigger_system import TriggerSystem

# Units choose where to walk in the tick of their order. After more orders than this, all leave that to the
# next batch, up to two ticks later, since starting the orders has been work enough.
MANY_ORDERS = 200


class Game(UnitState):
    """Owns the state and the systems of one play.

    It is deterministic: the same orders give the same ticks.
    """

    last_heading = per_unit(0.0)  # a tick ago, for interpolation
    last_z = per_unit(0.0)

    def __init__(self, scenario: Scenario) -> None:
        self.journal = log = EventLog()
        self.rules = rules = Rules().extend(scenario)
        self.units = units = Units(
            scenario.units, rules.unit_types, TeamRelations(scenario.alliances, scenario.neutral)
        )
        if scenario.jitter:
            units.scatter(scenario.jitter, np.random.default_rng([scenario.seed, 1]))
        obstacles = {each.id or f"\0{index}": each for index, each in enumerate(scenario.obstacles)}
        obstacles |= ground_taken(scenario.factories, scenario.stores, rules.job_types)
        self.navigator = navigator = Navigator(
            scenario.terrain,
            obstacles,
            scenario.navigation,
            units.radius[grounded(units.medium)],
            units.height[grounded(units.medium)],
            rolls=bool(units.caravan.any()),
        )
        self.spawner = Spawner(scenario, units, rules.unit_types, navigator, log)
        self.start_problems = sort_out_starts(units, navigator)  # ids and faults, told in the first tick
        self.crowd = crowd = Crowd(units.bodies, navigator, scenario.movement)
        for name, model in scenario.extensions.steering_models.items():
            crowd.add_steering_model(name, model)
        self._crowd_rules = CrowdRules(units)
        self.animator = animator = Animator(units, np.random.default_rng(scenario.seed))
        self.posture = Posture(units, navigator)
        self.perception = Perception(units, navigator, scenario.perception)
        self.stock = stock = Stock(scenario.stock, log)
        self.sites = sites = SiteRegistry(
            scenario.factories, scenario.stores, rules.job_types, navigator, stock, log
        )
        self.studies = ResearchState(scenario.research, units, stock, log)
        self.health = health = HealthSystem(units, animator, log)
        for name, kind in scenario.extensions.effects.items():
            health.add_effect(name, kind)
        self.approach = approach = ApproachSystem(units, crowd, navigator)
        self._approach_goals = GoalPlanner(units, approach, crowd, navigator)
        self.weapons = WeaponSystem(units, approach.reach, animator, health, log)
        queue = OrderQueue(units.table)
        self.job_system = JobSystem(
            units, queue, sites, rules.job_types, approach, crowd, animator, health, stock, log
        )
        self.combat = CombatSystem(units, self.perception, approach, crowd, self.weapons, log)
        self.escorts = EscortSystem(units, approach, crowd, self.job_system.results.deliver)
        self.casting = AbilitySystem(
            units, rules.abilities, self.studies, approach, crowd, animator, health, log
        )
        economy = self.spawner, sites, stock, self.studies, log
        self.buildings = BuildingSystem(rules.building_types, units, navigator, *economy)
        self.training = TrainingSystem(rules, units, self.buildings, *economy)
        self.dispatch = OrderDispatcher(
            units,
            queue,
            sites,
            rules,
            crowd,
            self.job_system,
            self.combat,
            self.escorts,
            self.casting,
            self.studies,
            self.spawner,
            self.buildings,
            self.training,
            log,
        )
        selector = UnitSelector(units, navigator, self.dispatch.current.idle)
        actions = TriggerActions(
            units, selector, rules, self.studies, stock, sites, navigator, self.spawner, log
        )
        self.triggers = TriggerSystem(scenario, units, selector, actions, log)
        units.table.attach(self)
        self.on_enter(np.arange(len(units)))
        self.buildings.revise(scenario.buildings)
        self._centre_navmesh_on_caravan()

    def on_enter(self, rows: Ints) -> None:
        units = self.units
        self.last_heading[rows], self.last_z[rows] = units.heading[rows], units.z[rows]
        self._find_caravan()

    def step(self, orders: list[Order]) -> None:
        """Advance by one tick, in which these orders are given."""
        self.journal.next_tick()
        tick = self.journal.tick
        for name, fault in self.start_problems if tick == 1 else ():
            self.journal.report_problem(name, fault)

        self.crowd.budget.renew(len(self.units))
        self._spawn_waves()
        has_orders = self.triggers.give_orders(self._execute) or bool(orders)
        self._execute_orders(orders)
        self._update_navigation()
        self._update_research()
        self.dispatch.step()
        self._update_jobs()
        self._update_buildings()
        self._update_abilities()
        self._update_combat()
        self.escorts.step(tick)
        self._resolve_hits()
        self._approach_goals.step(tick, at_once=has_orders and len(orders) <= MANY_ORDERS)
        self._update_crowd_rules(at_once=has_orders)
        self._update_movement()
        self._update_animation()

    def _spawn_waves(self) -> None:
        self.spawner.step()
        self.dispatch.rally_new_units()

    def _execute_orders(self, orders: list[Order]) -> None:
        for batch in in_batches(orders) if orders else ():
            self._execute(*batch)
        self.crowd.budget.charge(len(orders))  # each takes about as long as a mesh edge

    def _execute(self, *orders: Order) -> None:
        self.dispatch.execute(*orders)
        while self.dispatch.edits:
            self._apply_edit(self.dispatch.edits.pop(0))
        self._stop_teleported_units()

    def _update_navigation(self) -> None:
        self._centre_navmesh_on_caravan()
        self.navigator.step()

    def _update_research(self) -> None:
        if self.studies.step():
            self._refresh_stats()

    def _update_jobs(self) -> None:
        self.job_system.step()
        self.sites.clear_depleted_obstacles()

    def _update_buildings(self) -> None:
        self.buildings.step()
        for order in self.training.step():
            self.dispatch.execute(order)
        if self.buildings.changed:
            self.buildings.changed = False
            self._refresh_stats()
            self.job_system.replan_all()

    def _update_abilities(self) -> None:
        self.casting.step()
        self._stop_teleported_units()

    def _update_combat(self) -> None:
        self.combat.step(self.dispatch.current.auto_attacking, self.dispatch.current.may_fire_on_move)

    def _resolve_hits(self) -> None:
        """Apply the tick's hits, remove those who died, and let the victims and their friends answer."""
        hits = self.health.resolve_hits()
        self._remove_dead_units()
        if hits:
            sources, victims = np.array([(hit.source, hit.victim) for hit in hits]).T
            self.combat.raise_alarm(victims, sources)

    def _update_crowd_rules(self, at_once: bool) -> None:
        if at_once or self.journal.tick % DECISION_TICKS == 0:  # in which most goals are chosen
            self._crowd_rules.step(self.crowd.travelling, self.approach.in_line(), self.escorts.leading)

    def _update_movement(self) -> None:
        """Tell movement what the other systems have decided (see `Bodies`), and move the units."""
        units, tick = self.units, self.journal.tick
        stands = units.stroking & ~self.combat.firing_on_move & ~self.crowd.squeezed
        units.rooted[:] = stands | units.incapacitated(tick)
        np.multiply(
            units.statuses.factor("speed", tick), self.escorts.leader_speed_factor, units.speed_factor
        )
        self.last_heading[:], self.last_z[:] = units.heading, units.z
        self.crowd.step()
        self.dispatch.move_orders.end_finished_moves()

    def _update_animation(self) -> None:
        self.animator.step(self.journal.tick)
        self.posture.step(self.last_heading, self.last_z)
        for row, name in self.animator.passed_markers:
            self.journal.note("marker", self.units.ids[row], detail=name)

    def _apply_edit(self, changes: LevelEdit) -> None:
        """Bring the running game in line with an edit of its scenario."""
        self.rules.extend(changes)
        for name in changes.remove:
            if name in self.units.row:
                self.health.remove(self.units.row[name])
            else:
                self.sites.remove(name)
                self.spawner.remove_point(name)
            self.buildings.remove(name)
        self._remove_dead_units()
        if changes.movement:
            self.crowd.settings = changes.movement
        if changes.perception:
            self.perception.settings = changes.perception
        if changes.triggers is not None:
            self.triggers.revise(changes.triggers)
        if changes.research is not None:
            self.studies.revise(changes.research)
        if changes.units or changes.unit_types:
            self._revise_units([unit for unit in changes.units if unit.id in self.units.row])
        if changes.alliances is not None or changes.neutral is not None:
            self.units.relations.revise(changes.alliances, changes.neutral, self.units.teams)
            self.combat.cease_fire()
            self.escorts.leave_strangers()
        walkers = np.flatnonzero((self.units.serial >= 0) & ~self.units.building)
        walkers = walkers[grounded(self.units.medium[walkers])]
        self.navigator.revise(changes.terrain, changes.navigation, self.units.height[walkers])
        if changes.stock is not None:
            self.stock.restart(changes.stock)
        for obstacle in changes.obstacles:
            self.navigator.place(str(obstacle.id), obstacle)
        self.sites.update_job_types(changes.job_types)
        for factory in changes.factories:
            self.sites.place(factory)
        for store in changes.stores:
            self.sites.place(store)
        for point in changes.spawn_points:
            self.spawner.place_point(point)
        self.buildings.revise(changes.buildings)
        self.spawner.add([unit for unit in changes.units if self.spawner.is_new(unit.id)])
        self._refresh_stats()
        self.job_system.replan_all()
        self._find_caravan()

    def _revise_units(self, revised: list[Unit]) -> None:
        rows = [(self.units.row[unit.id], unit.route) for unit in revised]
        rerouted = [row for row, route in rows if route != self.units.authored[row].route]
        self.units.revise(revised)
        self.dispatch.current.reroute(np.array(rerouted, int))

    def _refresh_stats(self) -> None:
        self._crowd_rules.refresh()
        for system in (self.animator, self.posture, self.crowd, self.combat, self.escorts):
            system.refresh()

    def _find_caravan(self) -> None:
        """Note the first Caravan's row and range, if there is one."""
        rows = np.flatnonzero(self.units.caravan).tolist()
        self.caravan = (rows[0], self.units.type_of(rows[0]).caravan_range or 0.0) if rows else None

    def _centre_navmesh_on_caravan(self) -> None:
        if self.caravan:
            self.navigator.cover(self.units.position[self.caravan[0]].tolist(), self.caravan[1])

    def _stop_teleported_units(self) -> None:
        """End the orders of units that have just teleported. One that is casting finishes its clip."""
        if self.casting.teleported:
            rows, self.casting.teleported = np.array(self.casting.teleported), []
            self.dispatch.current.cancel_all(rows[~self.units.doing(Activity.CAST, rows)])
            self.crowd.halt(rows)

    def _remove_dead_units(self) -> None:
        if self.health.newly_dead:
            rows, self.health.newly_dead = np.array(self.health.newly_dead), []
            self.dispatch.current.cancel_all(rows)
            self.crowd.retire(rows)
            self.buildings.note_deaths(rows)
