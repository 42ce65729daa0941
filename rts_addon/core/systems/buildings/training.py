"""Training: each building works through its queue, and sends the units that come out to its rally point."""

import cmath

import numpy as np

from ...base.clock import to_ticks
from ...base.events import EventLog
from ...base.known_names import label_of
from ...base.schema import Place
from ...scenario.entities import Unit
from ...scenario.orders import MOST_QUEUED, Move, Rally, Target, Train
from ...scenario.rule_registry import Rules
from ...state.stock import Stock
from ...state.units import Units
from ..jobs.site_registry import SiteRegistry
from ..research.research_state import ResearchState
from ..spawning.spawner import Spawner
from .building_state import BuildingState
from .building_system import BuildingSystem
from .exits import find_exit

RETRY_TICKS = 10  # between two tries of a trained unit to come out


class TrainingSystem:
    """Carries out Train and Rally orders. A unit is paid for when its training starts."""

    def __init__(
        self,
        rules: Rules,
        units: Units,
        buildings: BuildingSystem,
        spawner: Spawner,
        sites: SiteRegistry,
        stock: Stock,
        research: ResearchState,
        log: EventLog,
    ) -> None:
        self._rules, self._units, self._buildings, self._spawner = rules, units, buildings, spawner
        self._sites, self._stock, self._research, self._log = sites, stock, research, log
        self._busy: dict[BuildingState, None] = {}  # those that may have a queue

    def refusal(self, building: BuildingState, name: str) -> str:
        """Say why a unit of this type would not start its training at the building now. Empty if it would."""
        return self._bar(building, name) or self._hindrance(building, name)

    def train(self, order: Train) -> None:
        """Lengthen or shorten a queue, or report why not."""
        if not (building := self._find(order.building)):
            return
        if order.cancel:
            self._cancel(building, order.train, order.count)
        elif bar := self._bar(building, order.train, order.count):
            self._log.report_problem(order.building, bar)
        else:
            building.queue += [order.train] * order.count
            self._busy[building] = None

    def set_rally(self, order: Rally) -> None:
        if building := self._find(order.rally):
            building.rally = order.on or order.at

    def share_done(self, building: BuildingState) -> float:
        """Return how far the first of the queue has come, from 0 to 1."""
        return 0.0 if building.paid is None else min(building.ticks / self._ticks_needed(building), 1.0)

    def step(self) -> list[Move | Target]:
        """Advance every queue, and return the orders that send the new units to their rally points."""
        orders = []
        for building in list(self._busy):
            if building.paid is not None:
                building.ticks += 1
                late = building.ticks - self._ticks_needed(building)
                if late >= 0 and not (building.waiting and late % RETRY_TICKS):
                    orders += self._release(building)
            if not building.queue:
                del self._busy[building]
            elif building.paid is None:
                self._start(building)
        return orders

    def _find(self, name: str) -> BuildingState | None:
        if not (building := self._buildings.by_id.get(name)):
            self._log.report_problem(name, "is not there, or not any more")
        return building

    def _ticks_needed(self, building: BuildingState) -> int:
        return max(to_ticks(self._rules.unit_types[building.queue[0]].train_time), 1)

    def _bar(self, building: BuildingState, name: str, count: int = 1) -> str:
        """Say why these units cannot even be queued."""
        if building.stage == "fallen":
            return "has fallen"
        if name not in building.kind.trains:
            return f"does not train {label_of(name)}"
        if lock := self._research.blocking_topic(building.spec.team, name, "unlocks_units"):
            return f"{label_of(name)} needs the research {lock.label}"
        return (
            f"has room for {MOST_QUEUED:,} in its queue" if len(building.queue) + count > MOST_QUEUED else ""
        )

    def _hindrance(self, building: BuildingState, name: str) -> str:
        """Say what a queued unit has to wait for."""
        if building.stage == "rising":
            return "is still being built"
        lack = self._stock.lack(building.spec.team, self._rules.unit_types[name].cost)
        return f"{label_of(name)} {lack}" if lack else ""

    def _start(self, building: BuildingState) -> None:
        hindrance = self._hindrance(building, building.queue[0])
        if building.stage == "rising":  # which is no problem
            return
        self._wait(building, hindrance)
        if not hindrance:
            building.paid, building.ticks = self._rules.unit_types[building.queue[0]].cost, 0
            self._stock.pay(building.spec.team, building.paid)

    def _wait(self, building: BuildingState, reason: str) -> None:
        """Note why the queue stands still, and report that if it has only just stopped."""
        if reason and not building.waiting:
            self._log.report_problem(building.spec.id, reason)
        building.waiting = reason

    def _cancel(self, building: BuildingState, name: str, count: int) -> None:
        for index in [index for index, each in enumerate(building.queue) if each == name][::-1][:count]:
            del building.queue[index]
            if index == 0:
                self._buildings.stop_training(building)

    def _release(self, building: BuildingState) -> list[Move | Target]:
        """Let the trained unit come out, and return its order, if it gets one."""
        units, type_name, home = self._units, building.queue[0], building.spec.id
        kind, (target, goal) = self._rules.unit_types[type_name], self._rally_of(building)
        if full := self._spawner.refusal(1):
            self._wait(building, full)
            return []
        if not (door := find_exit(units, self._spawner.navigator_for(kind), building.row, kind, goal)):
            self._wait(building, f"its exit is blocked, so {label_of(type_name)} waits inside")
            return []
        (name,) = self._spawner.new_ids(home, 1)
        heading = cmath.phase(complex(*door[:2]) - units.point[building.row])
        self._spawner.add([Unit(name, door, type_name, building.spec.team, heading, scale=kind.scale)])
        self._log.note("trained", name, detail=home)
        del building.queue[0]
        building.paid, building.ticks, building.waiting = None, 0, ""
        if target is not None:
            return [Target((name,), target)]
        return [Move((name,), goal)] if goal else []

    def _rally_of(self, building: BuildingState) -> tuple[str | None, Place | None]:
        """Return the id of the rally target if there is one, and the place to which new units go."""
        units, rally = self._units, building.rally
        if not isinstance(rally, str):
            return None, rally
        if len(rows := units.rows([rally])) and rows[0] != building.row:
            return rally, (*units.position[rows[0]].tolist(), units.z.item(rows[0]))
        if not (site := self._sites.factories.get(rally)):
            return None, None
        if not site.present:  # the tree has been felled, so they take the nearest like it
            group = self._sites.offering(site.spec.job)
            nearest = map(
                group.sites.__getitem__, np.argsort(group.distances(site.centre, site.z), kind="stable")
            )
            alike = (each for each in nearest if each.present and each.resource == site.resource != "")
            site = next(alike, site)
        return site.id if site.present else None, site.spec.position
