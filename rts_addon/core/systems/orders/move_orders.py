"""Move orders: turns a Move into a group move in formation, and reports units that cannot get there."""

from collections.abc import Callable, Sequence
from math import nan
from typing import Any

import numpy as np

from ...base.arrays import Bools, Floats, Ints, any_of
from ...base.clock import DECISION_TICKS
from ...base.events import EventLog
from ...base.schema import z_of
from ...base.unit_table import UnitState, per_unit
from ...movement.crowd import Crowd
from ...movement.formations.slot_placement import spacing, swing
from ...scenario.orders import Move
from ...scenario.rule_registry import Rules
from ...state.activity import Activity
from ...state.units import Units
from ...state.unreachable import UnreachableReporter

CANNOT_REACH = "cannot reach that point, and goes as near as it can"
OUT_OF_RANGE = "stays, since it is beyond the Caravan's range and Strict Range is on"


class MoveOrders(UnitState):
    """The link between Move orders and movement, for plain moves and for the legs of attack-moves."""

    _warn_if_stranded = per_unit(False)  # [N]; cleared once the warning is given

    def __init__(self, units: Units, rules: Rules, crowd: Crowd, log: EventLog) -> None:
        units.table.attach(self)
        self._units, self._rules, self._crowd, self._log = units, rules, crowd, log
        self._unreachable = UnreachableReporter(units, crowd.navigator, log)
        self._any_may_move = False  # a unit may still have the activity MOVE

    def march(self, rows: Ints, move: Move) -> None:
        """Send units to the move's point as one group."""
        self._warn_if_stranded[rows] = self._any_may_move = True
        self._crowd.march(
            rows, move.move, speed=move.speed, queue=move.queue, **self._formation_options(rows, move)
        )

    def march_each(self, rows: Ints, moves: Sequence[Move]) -> None:
        """Send each unit on a move of its own."""
        self._warn_if_stranded[rows] = self._any_may_move = True
        table = np.empty((len(rows), 5))
        table[:, 0], table[:, 1] = [each.move[0] for each in moves], [each.move[1] for each in moves]
        table[:, 2] = [z_of(each.move) for each in moves]
        table[:, 3] = [nan if each.facing is None else each.facing for each in moves]
        table[:, 4] = [each.speed or nan for each in moves]
        self._crowd.march_each(rows, table)

    def plan_slots(self, rows: Ints, move: Move) -> Floats:
        """Return where each unit would stand after that move, [rows, 3]."""
        return self._crowd.plan_slots(rows, move.move, **self._formation_options(rows, move))

    def cancel(self, rows: Ints) -> None:
        self._units.end(Activity.MOVE, rows)
        self.suppress_warning(rows)

    def suppress_warning(self, rows: Ints) -> None:
        """Do not report it if these units fail to reach the goal of their current move."""
        self._warn_if_stranded[rows] = False

    def end_finished_moves(self) -> None:
        """Make the units idle whose plain move has come to its end."""
        if self._any_may_move:
            moves = self._units.doing(Activity.MOVE)
            self._any_may_move = any_of(moves)
            self._units.activity[moves & ~self._crowd.travelling] = int(Activity.IDLE)

    def report_stranded(self, broken_off: Callable[[], Bools]) -> None:
        """Warn once of each unit whose goal is unreachable, unless it has broken off to fight."""
        # A fight lasts from one decision to the next at least, so a look as often as that misses none.
        if self._log.tick % DECISION_TICKS and not any_of(self._crowd.stranded):
            return
        if any_of(self._units.fighting):
            self._warn_if_stranded &= ~broken_off()
        if not len(stranded := (self._warn_if_stranded & self._crowd.stranded).nonzero()[0]):
            return
        self._warn_if_stranded[stranded] = False
        in_range = self._crowd.navigator.in_range(self._units.point[stranded], self._units.radius[stranded])
        for row, is_in_range in zip(stranded.tolist(), in_range.tolist(), strict=True):
            if is_in_range:
                self._unreachable.report(row, CANNOT_REACH, tuple(self._crowd.ordered[row].tolist()))
            else:
                self._log.report_problem(self._units.ids[row], OUT_OF_RANGE)

    def _formation_options(self, rows: Ints, move: Move) -> dict[str, Any]:
        formation, width = self._rules.formations[move.formation], move.width
        if formation.files and not width and len(rows):
            room, mobility = formation.spacing or spacing(self._crowd.settings), self._units.mobility
            width = (
                formation.files * 2 * float((room * self._units.radius[rows] + swing(mobility, rows)).mean())
            )
        return {
            "formation": formation.shape,
            "facing": move.facing,
            "width": width,
            "spacing": formation.spacing,
        }
