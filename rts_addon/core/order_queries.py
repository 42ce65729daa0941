"""The queries about what units and teams can be ordered to do. `World` inherits them."""

import numpy as np

from . import reports
from .base.arrays import Bools, Floats, Ints
from .base.spelling import NameDict
from .building_reports import BuildingQueries
from .scenario.orders import Move
from .systems.research.research_state import TopicProgress


class OrderQueries(BuildingQueries):
    """Tells which abilities, topics and jobs are open, and where a move would end, without ordering any."""

    def abilities(self, names: tuple[str, ...]) -> list[reports.AbilityReport]:
        """Those that any of the named units has."""
        return self.ability_reports(self.game.units.rows(names))

    def ability_reports(self, rows: Ints) -> list[reports.AbilityReport]:
        """As `abilities`, for units given by row."""
        return reports.report_abilities(self.game, rows)

    def ability_owners(self, rows: Ints, ability: str) -> Ints:
        """Return those of the rows whose unit type has this ability."""
        return self.game.casting.having(rows, ability)

    def ability_waits(self, rows: Ints, ability: str) -> Floats:
        """Return the seconds until each of these units has the ability ready."""
        return self.game.casting.wait(rows, ability)

    def ability_refusal(self, rows: Ints, ability: str, on: int | None = None) -> str:
        """Say why none of these units can use it now, on that unit if one is given. Empty if one can."""
        return self.game.casting.refusal(rows, ability, on)

    def idle_units(self) -> Bools:
        """[N]: the units that have no order and are not fighting."""
        return self.game.dispatch.current.idle() & ~self.game.units.fighting

    def research_refusal(self, team: str, topic: str) -> str:
        """Say why the team cannot start this topic now. Empty if it can."""
        return self.game.studies.refusal(team, topic)

    def research_options(self, team: str) -> dict[str, str]:
        """Return the topics, each with why the team could not start it now."""
        team = self._team(team)
        return NameDict({each: self.research_refusal(team, each) for each in self.game.studies.topics})

    def research(self, team: str) -> dict[str, TopicProgress]:
        return NameDict(self.game.studies.of(self._team(team)))

    def jobs_at(self, target: str, names: tuple[str, ...]) -> list[str]:
        """The valid jobs that this Job Factory or unit has for any of the named units."""
        offers, units = self.game.dispatch.offers, self.game.units
        found = offers.find(target)
        rows = units.rows(names)
        return list(dict(offers.jobs_at(rows, [found], np.zeros(len(rows), int))))

    def plan_slots(self, move: Move) -> Floats:
        """[units, 3]: where each would stand after that move."""
        with self.game.navigator.aside():
            return self.game.dispatch.move_orders.plan_slots(self.game.units.rows(move.units), move)
