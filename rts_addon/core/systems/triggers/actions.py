"""Carries out the actions of triggers, and keeps what they leave behind: messages, open gates, the winner."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Ints
from ...base.clock import DT, to_ticks
from ...base.events import EventLog
from ...base.known_names import require_known
from ...base.problem import Problem
from ...navigation.navigator import Navigator
from ...scenario.name_check import require_aim
from ...scenario.order_kind import BuildingField, EntityField, RuleField, SpawnPointField
from ...scenario.orders import (
    Command,
    Edit,
    GiveOrder,
    LevelEdit,
    Order,
    Spawn,
    Trigger,
    units_of,
    with_fields,
)
from ...scenario.rule_registry import TABLES, Rules
from ...scenario.scenario import MOST_UNITS
from ...scenario.triggers import EndPlay, OpenGate, ShowMessage, UnitFilter
from ...state.stock import Stock
from ...state.units import Units
from ..jobs.site_registry import SiteRegistry
from ..research.research_state import ResearchState
from ..spawning.spawner import Spawner
from .names import NOUNS, Names, lack_of
from .selection import UnitSelector, group_of

Execute = Callable[[Order], None]


@dataclass(eq=False)
class TriggerActions:
    """Does what triggers say. An action that cannot be done is reported once, and the rest are done."""

    units: Units
    selector: UnitSelector
    rules: Rules
    research: ResearchState
    stock: Stock
    sites: SiteRegistry
    navigator: Navigator
    spawner: Spawner
    log: EventLog
    winner: str | None = None
    _messages: dict[str, int] = field(default_factory=dict)  # the tick at which each text goes
    _opened: set[str] = field(default_factory=set)
    _reported: set[tuple[str, str]] = field(default_factory=set)  # triggers and their faults

    @property
    def messages(self) -> tuple[str, ...]:
        return tuple(text for text, until in self._messages.items() if until > self.log.tick)

    @property
    def opened_gates(self) -> frozenset[str]:
        """The obstacles that triggers have removed, and that no edit has put back."""
        return frozenset(name for name in self._opened if name not in self.navigator.obstacle_names)

    def announce(self, name: str, trigger: Trigger) -> None:
        """Show a trigger's messages, and declare its winner."""
        for action in trigger.then:
            if isinstance(action, ShowMessage):
                self._messages.pop(action.message, None)
                self._messages[action.message] = self.log.tick + max(to_ticks(action.seconds), 1)
                self.log.note("message", name, action.seconds, action.message)
            elif isinstance(action, EndPlay) and not self.is_team(action.winner):
                self.report(name, f"there is no team {action.winner!r}")
            elif isinstance(action, EndPlay) and self.winner is None:
                self.winner = action.winner
                self.log.note("won", action.winner, detail=name)

    def give_orders(self, name: str, trigger: Trigger, execute: Execute) -> str:
        """Give a trigger's orders, and open its gates. Return why it has to be stopped, if it has."""
        spawned = np.zeros(0, int)
        for action in trigger.then:
            try:
                if fault := lack_of(trigger, action):
                    raise Problem(name, *fault)
                if isinstance(action, OpenGate):
                    self._open(action.open, execute)
                elif isinstance(action, GiveOrder) and isinstance(action.order, Spawn):
                    if self.spawner.refusal(action.order.count):
                        return f"would spawn past the limit of {MOST_UNITS:,} units"
                    last = self.units.serial.max(initial=-1)
                    execute(self._checked(action.order))
                    spawned = np.append(spawned, np.flatnonzero(self.units.serial > last))
                elif isinstance(action, GiveOrder):
                    self._give(action, spawned, execute)
            except Problem as problem:
                self.report(name, problem.fault, problem.remedy)
        return ""

    def report(self, name: str, fault: str, remedy: str = "") -> None:
        if (name, fault) not in self._reported:
            self._reported.add((name, fault))
            self.log.report_problem(name, f"{fault}. {remedy}" if remedy else fault)

    def forget_problems(self, name: str) -> None:
        self._reported = {entry for entry in self._reported if entry[0] != name}

    def is_team(self, name: str) -> bool:
        stores = self.sites.stores.values()
        return name in self.units.teams or name in self.stock.by_team or any(s.team == name for s in stores)

    def add_names_in_play(self, names: Names) -> None:
        """Add the names that the running game has, since edits and orders may have brought new ones."""
        units = self.units
        groups = [*map(group_of, units.row), *self.spawner.points, *self.spawner.series]
        found = {table: getattr(self.rules, table) for table in TABLES} | {
            "teams": [*units.teams, *self.stock.by_team],
            "resources": [resource for amounts in self.stock.by_team.values() for resource in amounts],
            "research": self.research.topics,
            "obstacles": [*self._gates(), *sorted(self._opened)],
            "buildings": [units.ids[row] for row in np.flatnonzero(units.building)],
            "spawn_points": self.spawner.points,
            "groups": groups,
            "targets": [*groups, *self.sites.factories],
        }
        for sort, more in found.items():
            names[sort].update(dict.fromkeys(more))

    def _gates(self) -> list[str]:
        """Return the obstacles that have an id, and are not the ground that something else stands on."""
        others = self.sites.factories, self.sites.stores, self.units.row
        named = (name for name in self.navigator.obstacle_names if not name.startswith("\0"))
        return [name for name in named if not any(name in each for each in others)]

    def _open(self, gate: str, execute: Execute) -> None:
        if gate not in self.opened_gates:
            require_known("open", gate, self._gates(), "obstacle")
            execute(Edit(LevelEdit(remove=(gate,))))
            self._opened.add(gate)
            self.log.note("opened", gate)

    def _give(self, action: GiveOrder, spawned: Ints, execute: Execute) -> None:
        order = self._checked(action.order)
        if order.KIND.has_units:
            if action.to:
                rows = self.selector.rows(action.to)
            elif names := units_of(order):
                rows = np.concatenate([self._living(name) for name in names])
            else:
                rows = spawned[self.units.serial[spawned].argsort()]
            if not len(rows):
                return
            order = with_fields(order, {"units": tuple(map(self.units.ids.__getitem__, rows.tolist()))})
        execute(order)

    def _living(self, name: str) -> Ints:
        row = self.units.row.get(name)
        is_unit = row is not None and not self.units.building[row]
        return self.units.rows([name]) if is_unit else self.selector.rows(UnitFilter(group=name))

    def _checked(self, order: Command) -> Command:
        """Return the order with the present time, or refuse it for a name that the systems cannot take."""
        for rule in order.KIND.fields_of(RuleField):
            known = self.research.topics if rule.table == "research" else getattr(self.rules, rule.table)
            if (key := getattr(order, rule.name)) is not None:
                require_known(rule.name, key, known, rule.label.lower())
        for entity in order.KIND.fields_of(EntityField):
            name = getattr(order, entity.name)
            is_site = name in self.sites.factories and not entity.units_only
            if name is not None and name not in self.units.row and not is_site:
                raise _missing("groups" if entity.units_only else "targets", name)
        for building in order.KIND.fields_of(BuildingField):
            row = self.units.row.get(name := getattr(order, building.name))
            if row is None or not self.units.building[row]:
                raise _missing("buildings", name)
        for point in order.KIND.fields_of(SpawnPointField):
            if (name := getattr(order, point.name)) is not None and name not in self.spawner.points:
                raise _missing("spawn_points", name)
        require_aim(order, self.rules, "order")
        return with_fields(order, {"time": (self.log.tick - 1) * DT})


def _missing(sort: str, name: str) -> Problem:
    return Problem("order", f"there is no {NOUNS[sort]} {name!r}")
