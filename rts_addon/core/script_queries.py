"""The queries about triggers, chosen units and Job Factories that scripts need. `World` inherits them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .base.known_names import find_known
from .base.schema import decode, encode, z_of
from .base.spelling import NameDict
from .game import Game
from .scenario.triggers import UnitFilter
from .systems.triggers.trigger_system import TriggerSystem


@dataclass(frozen=True)
class FactoryReport:
    """A Job Factory or a loose chunk, as `World.factories` lists it."""

    position: tuple[float, float, float]
    job: str
    resource: str  # empty where its amount is work, as at a building site
    amount: int  # what is left


class ScriptQueries:
    """Reads a running game for scripts and for the interface."""

    game: Game

    @property
    def triggers(self) -> TriggerSystem:
        return self.game.triggers

    @property
    def winner(self) -> str | None:
        """The team with which a trigger has ended the play."""
        return self.triggers.actions.winner

    @property
    def messages(self) -> tuple[str, ...]:
        """The messages of triggers that are on show, the oldest first."""
        return self.triggers.actions.messages

    @property
    def firings(self) -> dict[str, int]:
        """How often each trigger has fired."""
        return NameDict(self.triggers.firings)

    @property
    def opened_gates(self) -> frozenset[str]:
        """The ids of the obstacles that triggers have removed."""
        return self.triggers.actions.opened_gates

    @property
    def factories(self) -> dict[str, FactoryReport]:
        """The Job Factories by id, with the emptied ones, and the loose chunks that lie about."""
        sites = self.game.sites.factories
        listed = {
            name: site for name, site in sites.items() if site.present or (site.finished and not site.dropped)
        }
        places = [site.spec.position for site in listed.values()]
        points = np.array([place[:2] for place in places], float).reshape(-1, 2)
        heights = self.game.navigator.height_at(points, np.array(list(map(z_of, places)), float)).tolist()
        return NameDict(
            (name, FactoryReport((place[0], place[1], z), site.spec.job, site.resource, site.amount))
            for (name, site), place, z in zip(listed.items(), places, heights, strict=True)
        )

    def select(
        self,
        *,
        team: str | None = None,
        type: str | None = None,
        area: dict[str, Any] | None = None,
        group: str | None = None,
        idle: bool = False,
    ) -> tuple[str, ...]:
        """Return the ids of the living units that match all of these, as a trigger's filter chooses them."""
        units = self.game.units
        keys = {
            "team": NameDict(dict.fromkeys(units.teams)).spelling_of(team),
            "type": type and find_known("type", type, self.game.rules.unit_types, "unit type"),
            "area": area,
            "group": group,
            "idle": idle,
        }
        rows = self.triggers.selector.rows(decode(UnitFilter, encode(keys), "select"))
        return tuple(map(units.ids.__getitem__, rows.tolist()))
