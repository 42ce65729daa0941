"""`World`, the facade of the simulation: it takes orders, steps the game and answers queries.

The interface, the bridge, the command line and the language ask `World`, and never the systems inside it.
"""

import hashlib
import json
import math
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from . import reports
from .animation.animator import AnimatorStatus, Layers
from .base.arrays import Bools, Floats, Ints
from .base.clock import DT, TICK_RATE, to_ticks
from .base.events import Event, Events
from .base.known_names import find_known, require_known
from .base.own_code import call_own, name_of
from .base.problem import Problem
from .base.schema import decode, encode
from .base.spelling import NameDict
from .base.teams import Relation
from .building_reports import building_digest
from .game import Game
from .ground_queries import GroundQueries
from .movement.debug import CrowdDebugView
from .order_queries import OrderQueries
from .render_state import RenderState, render_state
from .scenario.orders import Edit, Order, Spawn
from .scenario.scenario import Scenario
from .script_queries import ScriptQueries
from .state.team_sight import TeamSight
from .unit_arrays import UnitArrays


class _Amounts(NameDict[int]):
    """A team's stock. A missing resource counts as 0, so that a test can wait for the first of it."""

    def __missing__(self, _resource: str) -> int:
        return 0


class _Headcounts(NameDict[int]):
    """The living units by team. A team whose first unit has yet to come counts as 0."""

    def __init__(self, counts: Iterable[tuple[str, int]] = (), expected: Iterable[str] = ()) -> None:
        super().__init__(counts)
        self._expected = NameDict(dict.fromkeys(expected, 0))

    def __missing__(self, team: str) -> int:
        return self._expected[team]


System = Callable[["World"], object]


class World(ScriptQueries, OrderQueries, UnitArrays):
    """One running game of a scenario. The same scenario and orders always give the same game.

    The queries that take `rows` are for the interface, whose selection may be a whole army. A row is a unit's
    index in the arrays of `units`.
    """

    def __init__(self, scenario: Scenario, systems: Iterable[System] = ()) -> None:
        """Each of `systems` is called with the world at the end of every tick."""
        if not isinstance(scenario, Scenario):
            remedy = "Make one with load_scenario(path) or parse_scenario(data)"
            raise Problem("World", f"a {type(scenario).__name__} is no scenario", remedy)
        self._systems = tuple(systems) if isinstance(systems, Iterable) else ()
        if not isinstance(systems, Iterable) or not all(map(callable, self._systems)):
            raise Problem("systems", "expected a list of functions that take the world")
        self.scenario, self._is_stepping = scenario, False
        self._names = scenario.names()
        self._given: list[Order] = []  # for the next tick
        self._history: list[Order] = []  # all that were given
        # The fraction of a tick that `run` was asked for and has not played. It may be negative.
        self._owed = 0.0
        self.game = game = Game(scenario)
        self.units, self.sites, self.rules, self.animator = game.units, game.sites, game.rules, game.animator
        self.navigator, self.movement = game.navigator, game.crowd
        self.expect(scenario.orders)

    def step(self) -> None:
        """Advance by one tick."""
        if self._is_stepping:
            raise Problem("step", "was called from within a step", "Give orders, and return")
        due = []
        while self._timed and to_ticks(self._timed[0].time) <= self.tick:
            due.append(self._timed.popleft())
        due, self._given = due + self._given, []
        self._is_stepping = True
        try:
            self.game.step(due)
            self.triggers.step(self)
            for system in self._systems:
                call_own(f"system {name_of(system)}", system, self)
        finally:
            self._is_stepping = False

    def run(self, seconds: float) -> Events:
        """Play on for this long, and return what happened. Part of a tick carries over to the next call."""
        if not math.isfinite(seconds):
            raise Problem("run", f"{seconds} is no length of time", "Give a number of seconds")
        seconds = max(seconds, 0)
        ticks = to_ticks(seconds)
        self._owed += seconds * TICK_RATE - ticks
        carried = round(round(self._owed, 9))  # so that float error never tips exactly half a tick over
        self._owed -= carried
        events = Events()
        for _ in range(ticks + carried):
            self.step()
            events += self.events
        return events

    def run_until(self, condition: Callable[[], object], within: float = 120.0) -> Events:
        """Play on until the condition holds. Failing that, a Problem tells what the units are doing."""
        __tracebackhide__ = True  # pytest then points at the test's own line
        if not callable(condition):
            remedy = "Give a function, such as `lambda: world.winner`"
            raise Problem("run_until", f"{condition!r} is a value, which can never change", remedy)
        events, last = Events(), self.tick + round(within * TICK_RATE, 9)
        while not condition():
            if self.tick >= last:
                raise Problem(
                    "run_until", f"it did not happen within {within:g} s. {reports.summarize(self.game)}"
                )
            self.step()
            events += self.events
        return events

    def expect(self, orders: Iterable[Order]) -> None:
        """Replace the orders that are yet to come by those of these that are."""
        coming = (order for order in orders if to_ticks(order.time) >= self.tick)
        self._timed = deque(sorted(coming, key=lambda order: to_ticks(order.time)))
        self._given, self._history = [], []

    def learn_names(self, orders: Iterable[Order]) -> None:
        """Let later orders name the units that these bring. They have to be valid for the scenario."""
        for order in orders:
            if isinstance(order, Spawn) or (
                isinstance(order, Edit)
                and (order.edit.units or order.edit.spawn_points or order.edit.triggers)
            ):
                with suppress(Problem):  # it may name something else that is new
                    self._names.admit(order, "order")

    def give(self, order: Order) -> Order:
        """Give an order for the next tick. Returns it with its time, as a take would hold it."""
        if not isinstance(order, get_args(Order)):
            raise Problem(
                "give", f"a {type(order).__name__} is no order", "Give a Move, a Target or the like"
            )
        with self.scenario.extensions.admitted():
            timed = decode(type(order), encode(replace(order, time=self.time)), "order")
        timed = self._names.admit(timed, "order")
        self._given.append(timed)
        self._history.append(timed)
        return timed

    def as_scenario(self) -> Scenario:
        """Return the play so far: the scenario with the orders that were given, and this duration."""
        return replace(self.scenario, orders=(*self.scenario.orders, *self._history), duration=self.time)

    @property
    def tick(self) -> int:
        return self.game.journal.tick

    @property
    def time(self) -> float:
        return self.tick * DT

    @property
    def events(self) -> list[Event]:
        """What happened in the last tick."""
        return self.game.journal.events

    @property
    def stock(self) -> dict[str, dict[str, int]]:
        by_team = self.game.stock.by_team
        teams = [*self.units.teams, *(store.team for store in self.sites.stores.values()), *by_team]
        return NameDict({team: _Amounts(by_team.get(team, {})) for team in teams})

    @property
    def alive(self) -> dict[str, int]:
        counts = np.bincount(self.units.team[self.units.solid], minlength=len(self.units.teams))
        return _Headcounts(zip(self.units.teams, counts.tolist(), strict=True), self._names.teams)

    @property
    def camera(self) -> str | None:
        """The unit that Switch Camera looks through."""
        row = self.game.casting.camera
        return None if row is None else self.units.ids[row]

    @property
    def clip_names(self) -> tuple[str, ...]:
        """The names that the clip indices of a render state's layers refer to."""
        return tuple(self.animator.names)

    @property
    def ground(self) -> GroundQueries:
        """The queries about the level's floors that drawing and picking need."""
        return GroundQueries(self.navigator)

    @property
    def start_problems(self) -> list[tuple[str, str]]:
        """The units that could not start where the scenario has them, each with the reason."""
        return self.game.start_problems

    def on_blocked_ground(self) -> Bools:
        """[N]: the living units that stand where their kind cannot, such as in a wall."""
        units = self.units
        return (
            ~self.navigator.among(units.medium).fits(units.position, 0, units.z, units.height) & units.solid
        )

    def unit(self, name: str) -> reports.UnitReport:
        row = self._row(name)
        return reports.GONE if row is None else reports.report_unit(self.game, row)

    def inspect(self, name: str) -> reports.Inspection:
        row = self._row(name)
        return reports.GONE_INSPECTION if row is None else reports.inspect_unit(self.game, row)

    def relation(self, team: str, other: str) -> Relation:
        """Return how two teams stand to each other now: "friend", "enemy" or "neutral"."""
        known = NameDict(dict.fromkeys([*self.stock, *self._names.teams]))
        one, other = (
            find_known("team", known.spelling_of(each), list(known), "team") for each in (team, other)
        )
        return self.units.relations.between(one, other)

    def sight(self, team: str) -> TeamSight:
        """Return what a team and its allies see now."""
        return TeamSight(self.units, self.game.perception, self.navigator, team)

    def animation_layers(self, rows: Ints) -> Layers:
        """Return the clips that these units blend at this tick."""
        return self.animator.layers(self.tick, rows)

    def animator_status(self, row: int) -> AnimatorStatus:
        """Describe one unit's state machines and its blend of clips."""
        return self.animator.reading(row, self.tick)

    def resources(self) -> dict[str, dict[str, int]]:
        return NameDict(reports.count_resources(self.game))

    def find_path(self, start: ArrayLike, goal: ArrayLike, radius: float = 0.5, height: float = 0) -> Floats:
        """Return the quickest path's corners, ends included: [K, 3] if a point has a z, else [K, 2].

        An unreachable goal gives the nearest reachable point. The least `height` is the shortest unit's.
        """
        ends = [np.asarray(point, float) for point in (start, goal)]
        if not all(end.shape in ((2,), (3,)) and np.isfinite(end).all() for end in ends) or not radius >= 0:
            raise Problem("find_path", "needs two finite points of 2 or 3 numbers, and a radius of 0 or more")
        with self.navigator.aside():
            path = self.navigator.find_path(ends[0], ends[1], radius, height)
        return self.on_ground(path.corners, path.z) if max(map(len, ends)) == 3 else path.corners

    def crowd_debug_view(self) -> CrowdDebugView:
        """Return the paths, formation slots and steering vectors that the debug overlays draw."""
        return self.movement.debug_view()

    def navmesh_stamp(self) -> object:
        """Return a cache key for `ground.navmesh_edges`. A moving Caravan changes it every ten ticks."""
        return self.navigator, self.navigator.version, self.tick // 10 if self.game.caravan else 0

    def is_walkable(self, points: Floats) -> Bools:
        """[N, 2] or [N, 3] -> [N]: whether each point is on open ground. A z means the nearest floor."""
        places = np.atleast_2d(np.asarray(points, float))
        return self.ground.fits(places[:, :2], 0, places[:, 2] if places.shape[1] == 3 else math.nan)

    def height_at(self, points: ArrayLike, z: Floats | float = math.nan) -> Floats:
        """[N, 2] or [N, 3] -> [N]: the height of the floor nearest to their z or `z`, or the highest."""
        places = np.atleast_2d(np.asarray(points, float))
        return self.navigator.height_at(places[:, :2], places[:, 2] if places.shape[1] == 3 else z)

    def on_ground(self, points: ArrayLike, z: Floats | float = math.nan) -> Floats:
        """[N, 2] or [N, 3] -> [N, 3]: the points with that height."""
        return np.column_stack([np.atleast_2d(np.asarray(points, float))[:, :2], self.height_at(points, z)])

    def render_state(self, lag: float = 0.0) -> RenderState:
        """Interpolate the state of `lag` ticks ago, from 0 to 1, so that any frame rate looks smooth."""
        return render_state(self.game, lag)

    def state_hash(self) -> str:
        """Return a digest of the state, to check that two runs are the same."""
        units = self.units
        amounts = [(site.amount, site.cut) for site in self.sites.factories.values()]
        plain = [self.tick, self.stock, amounts, self.game.studies.started()]
        plain += units.ids[len(self.scenario.units) :]
        plain += building_digest(self.game)
        digest = hashlib.sha256(json.dumps(plain, sort_keys=True).encode())
        for array in (
            units.position,
            units.velocity,
            units.heading,
            units.aim,
            units.altitude,
            units.health,
            units.load,
            self.animator.state,
        ):
            digest.update(array.astype("<f8").tobytes())
        return digest.hexdigest()

    def _row(self, name: str) -> int | None:
        """Return a unit's row, or None if it has been dead for so long that another unit has that."""
        name = self._names.speller.spell("units", str(name))
        if self.game.spawner.is_gone(name):
            return None
        if name not in self.units.row and self._names.is_unit(name):
            raise Problem("unit", f"{name!r} has not come into play yet", "See world.ids for those that have")
        require_known("unit", name, self.units.row, "unit")
        return self.units.row[name]
