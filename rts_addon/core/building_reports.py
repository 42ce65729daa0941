"""Read-only reports on the buildings of a running game, for the interface, tests and scripts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .base.arrays import Ints
from .base.known_names import find_known
from .base.schema import Place, decode
from .base.spelling import NameDict
from .game import Game
from .scenario.entities import Outlines
from .scenario.name_check import NameChecker
from .systems.buildings.building_state import BUILD, BuildingState, Stage, turned_outlines


@dataclass(frozen=True)
class BuildingReport:
    """One building as it is now, as `World.building` returns it."""

    id: str
    type: str | None
    team: str
    position: tuple[float, float, float]
    heading: float
    outlines: Outlines  # its footprint, in world space
    height: float
    state: Stage  # a fallen one is rubble
    health: float
    full_health: float
    progress: float  # of its construction, from 0 to 1
    researches: tuple[str, ...]  # topics
    queue: tuple[str, ...]  # unit types; the first is in training, or is next
    training: float  # how far that one has come, from 0 to 1
    rally: Place | str | None
    waiting: str  # why the queue does not move on; empty if it does


class BuildingQueries:
    """What `World` answers about buildings. A refusal is a reason in words, and is empty if there is none."""

    game: Game
    _names: NameChecker

    @property
    def buildings(self) -> dict[str, BuildingReport]:
        """Every building by id, the fallen too."""
        return NameDict({name: _report(self.game, each) for name, each in self.game.buildings.by_id.items()})

    def building(self, name: str) -> BuildingReport:
        return _report(self.game, self._building(name))

    def train_options(self, name: str) -> dict[str, str]:
        """Return the unit types that a building trains, each with why it could not start on one now."""
        building = self._building(name)
        return NameDict({each: self.game.training.refusal(building, each) for each in building.kind.trains})

    def build_options(self, team: str) -> dict[str, str]:
        """Return the building types, each with why the team could not place one now."""
        game, team = self.game, self._team(team)
        return NameDict({each: game.buildings.refusal(team, each) for each in game.rules.building_types})

    def builders(self, rows: Ints) -> Ints:
        """Return those of these units that can put up a building."""
        return rows[self.game.job_system.can_take(rows, BUILD)]

    def placement_refusal(self, team: str, type: str, at: ArrayLike, heading: float = 0.0) -> str:
        """Say why the team's building of this type would not fit at a point, turned to this heading."""
        types = self.game.rules.building_types
        kind = types[find_known("type", type, types, "building type")]
        place: Place = decode(Place, np.asarray(at, object).tolist(), "at")
        with self.game.navigator.aside():
            return self.game.buildings.placement.refusal(
                self._team(team), kind, place, decode(float, heading, "heading")
            )

    def _building(self, name: str) -> BuildingState:
        by_id = self.game.buildings.by_id
        return by_id[find_known("building", name, by_id, "building")]

    def _team(self, team: str) -> str:
        return find_known("team", team, self._names.teams, "team")


def _report(game: Game, building: BuildingState) -> BuildingReport:
    units, spec, row = game.units, building.spec, building.row
    x, y = units.position[row].tolist()
    outlines = turned_outlines(building.kind, spec.heading)
    is_early = building.stage == "rising" and bool(building.queue)
    return BuildingReport(
        id=spec.id,
        type=spec.type,
        team=spec.team,
        position=(x, y, units.z.item(row)),
        heading=spec.heading,
        outlines=tuple(tuple((x + dx, y + dy) for dx, dy in outline) for outline in outlines),
        height=building.kind.height,
        state=building.stage,
        health=units.health.item(row),
        full_health=units.full_health.item(row),
        progress=building.progress,
        researches=building.kind.researches,
        queue=tuple(building.queue),
        training=game.training.share_done(building),
        rally=building.rally,
        waiting=game.training.refusal(building, building.queue[0]) if is_early else building.waiting,
    )


def building_digest(game: Game) -> list[object]:
    """Return what the state hash needs of the buildings, besides their rows."""
    buildings = game.buildings.by_id.items()
    return [(name, each.stage, each.progress, each.queue, each.ticks, each.rally) for name, each in buildings]
