"""Fires a scenario's triggers.

Conditions are tested at the end of a tick. A message or a winner counts at once. Orders and gates wait for
the start of the next tick, as a player's orders do, so a trigger cannot set off another within one tick. All
state is here, so triggers seek and replay with the world, and their orders are never recorded in a take.
"""

from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...base.arrays import Ints
from ...base.clock import to_ticks
from ...base.events import EventLog, of_kind
from ...base.own_code import call_own
from ...base.spelling import NameIndex
from ...scenario.orders import GiveOrder, LevelEdit, Order, Trigger
from ...scenario.scenario import Scenario
from ...scenario.triggers import CustomCondition, EndPlay, UnitFilter
from ...state.units import Units
from .actions import TriggerActions
from .conditions import CONDITION_TESTS, WatchedWorld
from .names import defined_names, unknown_names
from .selection import UnitSelector

# A trigger is stopped if it fires this often within this time, unless its `times` will soon end it anyway.
RUNAWAY_FIRINGS, RUNAWAY_SECONDS, FEW_TIMES = 60, 10, 1000


@dataclass(eq=False)
class _History:
    """What one trigger has done so far."""

    firings: int = 0
    ticks: deque[int] = field(default_factory=lambda: deque(maxlen=RUNAWAY_FIRINGS))  # of the latest
    is_armed: bool = True  # its conditions have failed since it last fired
    is_stopped: bool = False
    losses: dict[tuple[str, str | None], int] = field(default_factory=dict)  # since then, by team and type


class TriggerSystem:
    """Holds the triggers of a play and their histories, and answers the questions of their conditions."""

    def __init__(
        self, scenario: Scenario, units: Units, selector: UnitSelector, actions: TriggerActions, log: EventLog
    ) -> None:
        self._scenario, self._units, self._log = scenario, units, log
        self.selector, self.actions = selector, actions
        self._triggers: Mapping[str, Trigger] = {}
        self._histories: dict[str, _History] = {}
        self._testing = _History()  # that of the trigger whose conditions are being tested
        self._fired: list[tuple[str, Trigger]] = []  # in the last tick; their orders are yet to be given
        self._unchecked: list[str] = []  # new triggers, whose names are yet to be checked
        self.revise(scenario.triggers)

    def revise(self, triggers: Mapping[str, Trigger]) -> None:
        """Replace the triggers. One that keeps its name keeps its history, and a change restarts it."""
        changed = [name for name, trigger in triggers.items() if trigger != self._triggers.get(name)]
        self._triggers, self._unchecked = triggers, self._unchecked + changed
        self._histories = {name: self._histories.get(name) or _History() for name in triggers}
        for name in changed:
            self._histories[name].is_stopped = False
            self.actions.forget_problems(name)

    def give_orders(self, execute: Callable[[Order], None]) -> bool:
        """Carry out the orders and open the gates of the triggers that fired in the last tick.

        Returns whether there was any order.
        """
        if not self._fired:
            return False
        fired, self._fired = self._fired, []
        for name, trigger in fired:
            if (reason := self.actions.give_orders(name, trigger, execute)) and name in self._histories:
                self._stop(name, reason)
        return any(isinstance(action, GiveOrder) for _, each in fired for action in each.then)

    def step(self, world: WatchedWorld) -> None:
        """Fire the triggers whose conditions hold, in the scenario's order."""
        if not self._triggers or self.actions.winner is not None:
            return
        if self._unchecked:
            self._report_unknown_names()
        self._count_deaths()
        for name, trigger in self._triggers.items():
            self._testing = history = self._histories[name]
            if self._is_due(trigger, history):
                if not self._holds(world, name):
                    history.is_armed = True
                elif history.is_armed:
                    self._fire(name, trigger, history)
                    waits = trigger.every is None and self._is_due(trigger, history)
                    history.is_armed = not (waits and self._holds(world, name))
            if self.actions.winner is not None:
                break

    @property
    def firings(self) -> dict[str, int]:
        return {name: history.firings for name, history in self._histories.items()}

    @property
    def can_end_play(self) -> bool:
        return any(isinstance(action, EndPlay) for each in self._triggers.values() for action in each.then)

    def last_firing(self, name: str) -> int | None:
        """Return the tick at which a trigger last fired, if it has."""
        history = self._histories.get(NameIndex(self._histories).resolve(name))
        return history.ticks[-1] if history and history.ticks else None

    def losses(self, team: str | None, unit_type: str | None) -> int:
        """Count the units that have died since the trigger that is being tested last fired."""
        lost = self._testing.losses.items()
        return sum(count for key, count in lost if team in (None, key[0]) and unit_type in (None, key[1]))

    def is_dead(self, group: str) -> bool:
        """Whether a unit or a building is dead, or a group has had members and all of them are."""
        rows = self.selector.members(group)
        if len(buildings := rows[self._units.building[rows]]):
            rows = buildings  # and not the units that it has trained
        return self._has_existed(group, rows) and not self._units.alive[rows].any()

    def has_been_in_play(self, wanted: UnitFilter) -> bool:
        """Whether a filter's team has been in play, its type is defined, and its group has had members."""
        return (
            (wanted.team is None or self.actions.is_team(wanted.team))
            and (wanted.type is None or wanted.type in self.actions.rules.unit_types)
            and (wanted.group is None or self._has_existed(wanted.group, self.selector.members(wanted.group)))
        )

    def _has_existed(self, group: str, rows: Ints) -> bool:
        return bool(len(rows)) or self.actions.spawner.has_had(group)

    def _is_due(self, trigger: Trigger, history: _History) -> bool:
        most = trigger.times or (1 if trigger.every is None else np.inf)
        if history.is_stopped or history.firings >= most:
            return False
        return not history.ticks or self._log.tick - history.ticks[-1] >= to_ticks(trigger.every or 0)

    def _holds(self, world: WatchedWorld, name: str) -> bool:
        for part in self._triggers[name].when:
            if isinstance(part, CustomCondition):
                test = self._scenario.extensions.conditions[part.condition]
                subject = f"condition {part.condition} of trigger {name}"
                holds = call_own(subject, bool, call_own(subject, test, world, **part.arguments))
            else:
                holds = bool(CONDITION_TESTS[type(part)](world, **vars(part)))
            if not holds:
                return False
        return True

    def _fire(self, name: str, trigger: Trigger, history: _History) -> None:
        tick = self._log.tick
        is_rapid = len(history.ticks) == RUNAWAY_FIRINGS and tick - history.ticks[0] < to_ticks(
            RUNAWAY_SECONDS
        )
        if is_rapid and (trigger.times or np.inf) > FEW_TIMES:
            reason = f"fired {RUNAWAY_FIRINGS} times within {RUNAWAY_SECONDS} s, and would go on for ever"
            self._stop(name, f"{reason}. Have it wait longer between firings, or limit their number")
            return
        history.firings += 1
        history.ticks.append(tick)
        history.losses = {}
        self._log.note("trigger", name, history.firings)
        self.actions.announce(name, trigger)
        self._fired.append((name, trigger))

    def _stop(self, name: str, reason: str) -> None:
        self._histories[name].is_stopped = True
        self._log.report_problem(name, f"this trigger is stopped, since it {reason}")

    def _count_deaths(self) -> None:
        units, lost = self._units, Counter[tuple[str, str | None]]()
        for event in of_kind(self._log.events, "death"):
            row = units.row[event.subject]
            if not units.building[row]:
                lost[units.team_of(row), units.authored[row].type] += 1
        for history in self._histories.values() if lost else ():
            history.losses = dict(Counter(history.losses) + lost)

    def _report_unknown_names(self) -> None:
        levels = self._scenario.level(), LevelEdit(triggers=dict(self._triggers))
        names = defined_names(levels, self._scenario.orders)
        self.actions.add_names_in_play(names)
        new = {name: self._triggers[name] for name in self._unchecked if name in self._triggers}
        for problem in unknown_names(new, names):
            self.actions.report(problem.subject, problem.fault, problem.remedy)
        self._unchecked = []
