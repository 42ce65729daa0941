"""The crowd: the game's single entry point to movement, like Detour's dtCrowd."""

import numpy as np

from ..base.arrays import Bools, Floats, Ints, all_of, same
from ..base.clock import DECISION_TICKS
from ..base.geometry2d import Points, to_pairs, to_points
from ..base.schema import Place, z_of
from ..base.unit_table import UnitState, per_unit
from ..navigation.geometry.level import Medium
from ..navigation.navigator import Navigator
from ..navigation.work_budget import WorkBudget
from .common.agent_state import JAMMED_AFTER, AgentState
from .common.bodies import Bodies
from .common.move_request import MoveRequest
from .common.navigator_queries import corners_of
from .common.settings import MovementSettings
from .common.vectors import to_point
from .cruise import CruiseControl
from .debug import CrowdDebugView, remaining_paths
from .formations.group_moves import GroupMoves
from .motion import MotionOutcome, MotionPipeline
from .paths.path_follower import PathFollower
from .sleep import SleepScheduler
from .steering.anticipate import AnticipateSteering
from .steering.classic import ClassicSteering
from .steering.model import CheckedSteering, SteeringModel
from .steering.neighbour_list import NeighbourList

REROUTE_TICKS = 10  # the minimum between two rounds of replanning, for ground that changes constantly
STEERING_MODELS: dict[str, type[SteeringModel]] = {
    "anticipate": AnticipateSteering,
    "classic": ClassicSteering,
}


class Crowd(UnitState):
    """Takes move requests for units and advances all of them by one tick at a time.

    Throughout, `rows` are indices into the arrays of `Bodies`.
    """

    _medium = per_unit(Medium.LAND, np.int8)  # in which it was last placed

    def __init__(self, bodies: Bodies, navigator: Navigator, settings: MovementSettings) -> None:
        self.bodies, self.navigator, self.settings = bodies, navigator, settings
        self._agents = agents = AgentState(bodies)
        agents.table.attach(self)
        self.travelling = agents.travelling  # [N], has a goal that it has neither reached nor given up
        self.stranded = agents.stranded  # [N], its last goal was unreachable; set after the search
        self.in_reserve = agents.queueing  # [N], waiting its turn behind friends that `wait`
        self.open_ahead = agents.clear_ahead  # [N], told to `wait`, and no longer has a unit ahead
        self.budget = WorkBudget(navigator, agents.count)  # the game renews it for each tick
        self._follower = PathFollower(agents, navigator)
        self._group_moves = GroupMoves(agents, self._follower, navigator)
        self.ordered = self._group_moves.ordered  # [N, 3], where its current move order sends it
        self._neighbours = NeighbourList(agents)
        self._sleep = SleepScheduler(agents, self._neighbours)
        self._motion = motion = MotionPipeline(agents, self._neighbours, navigator)
        self._walls, self._view, self._elevation = motion.walls, motion.view, motion.constraints.elevation
        self._models = {name: model(self._view) for name, model in STEERING_MODELS.items()}
        self.squeezed = motion.constraints.long_bodies.squeezed  # [N], a long body and it overlap
        self._cruise = CruiseControl(
            agents, navigator, self._group_moves, self._follower, motion.constraints, self._sleep
        )
        self._tick = 0
        self._known_settings = settings
        self._walls_version = self._paths_version = navigator.version, navigator.walls_added
        self._next_reroute = 0
        self._take_new_ground()

    def on_enter(self, rows: Ints) -> None:
        self._take_new_bodies()
        self._elevation.place(rows)

    def march(
        self,
        rows: Ints,
        target: Place,
        *,
        formation: str = "square",
        facing: float | None = None,
        width: float | None = None,
        speed: float | None = None,
        spacing: float | None = None,
        queue: bool = False,
    ) -> None:
        """Move units to a target in formation.

        With `queue`, units that are already on a group move go there afterwards, and the others at once.
        """
        self._group_moves.request(
            rows, MoveRequest(to_point(target), formation, facing, width, speed, spacing, z_of(target)), queue
        )

    def march_each(self, rows: Ints, moves: Floats) -> None:
        """Like `march` for each unit by itself. `moves` [rows, 5] has x, y, z, facing and speed, or NaN."""
        self._group_moves.request_each(rows, moves)

    def plan_slots(
        self,
        rows: Ints,
        target: Place,
        *,
        formation: str = "square",
        facing: float | None = None,
        width: float | None = None,
        spacing: float | None = None,
    ) -> Floats:
        """Return where each unit would stand after that group move, as [rows, 3]. Changes nothing."""
        order = MoveRequest(to_point(target), formation, facing, width, spacing=spacing, z=z_of(target))
        slots = corners_of(to_points(self.bodies.position), self.bodies.z)
        able = self._agents.filter_can_walk(rows)
        if len(able):
            slots[able] = self._group_moves.preview_slots(able, order, self.settings)
        points = to_pairs(slots["point"][rows])
        surface = self.navigator.among(
            np.where(self._medium[rows] == Medium.AIR, Medium.LAND, self._medium[rows])
        )
        return np.column_stack([points, surface.height_at(points, slots["z"][rows])])

    def approach(
        self,
        rows: Ints,
        points: Floats,
        pace: Floats | float = 1.0,
        z: Floats | float = np.nan,
        sought: Ints | int = -1,
    ) -> None:
        """Send each unit to its own point, [rows, 2], on the floor nearest to `z`, for a job or a fight.

        `pace` scales its natural speed. `sought` is the row of the unit that it walks up to, if any.
        """
        agents = self._agents
        if not all_of(able := agents.can_walk(rows)):
            pace, z, sought = (np.broadcast_to(each, len(rows))[able] for each in (pace, z, sought))
            rows, points = rows[able], points[able]
        self._group_moves.cancel(rows)
        agents.reset_for_order(rows, at_work=True)
        agents.sought[rows] = sought
        agents.scale_pace(rows, pace)
        agents.start_walking(rows, to_points(points), z)
        self._follower.request(rows)

    def halt(self, rows: Ints, at_work: Bools | bool = False) -> None:
        """Cancel all goals and stop. Unless it is `at_work`, a unit gives up its spot to a friend that is."""
        agents = self._agents
        agents.at_work[rows], agents.sought[rows] = at_work, -1
        self._group_moves.cancel(rows)
        self._follower.drop(rows)
        agents.stop(rows)
        agents.scale_pace(rows, 1.0)
        agents.target[rows] = agents.position[rows]
        agents.travelling[rows] = agents.clear_ahead[rows] = agents.queueing[rows] = False
        agents.queue_head[rows], agents.jam_time[rows], agents.facing[rows] = False, 0, np.nan
        self._sleep.wake(rows)

    def wait(self, rows: Ints, headings: Floats) -> None:
        """Stop units that can get no closer to what they face. `patient` friends queue behind them."""
        self.halt(rows, at_work=True)
        self.face(rows, headings)
        self._agents.queue_head[rows] = True

    def jammed(self, rows: Ints) -> Bools:
        """Whether each unit has been trying to walk for a moment, and has hardly left the spot."""
        return self._agents.jam_time[rows] >= JAMMED_AFTER

    def face(self, rows: Ints, headings: Floats | float) -> None:
        """Turn the units to these headings once they are standing or rooted."""
        self._agents.facing[rows] = headings
        self._sleep.wake(rows)

    def add_steering_model(self, name: str, model: type[SteeringModel]) -> None:
        """Let the settings choose a model of the calling program's."""
        self._models[name] = CheckedSteering(self._view, name, model)

    def refresh(self) -> None:
        """Call this after changing the radius, speed, solidity or mobility of some bodies."""
        agents = self._agents
        self.halt(np.flatnonzero(~agents.can_walk(np.arange(agents.count))))
        agents.refresh_pace()
        self.halt(changed := np.flatnonzero(self._medium != agents.mobility.medium))
        self._take_new_bodies()
        self._elevation.place(changed)

    def retire(self, rows: Ints) -> None:
        """A faster `refresh` for bodies that have only stopped being solid."""
        self.halt(rows)
        self._neighbours.drop_non_solid()
        self._agents.summarise_rules()
        self._elevation.wake()

    def step(self) -> None:
        """Advance one tick, and write the position, velocity and heading of the bodies."""
        self._tick += 1
        self._sync_with_game()
        if self._group_moves.busy or self._cruise.is_on or self._sleep.is_anybody_restless():
            model = self._models[self.settings.steering]
            self._update_paths(model)
            if not self._cruise.step(self._tick, self.settings, model.lets_units_cruise):
                self._move(model)
        if len(self._agents.mobility.flyers):
            self._sleep.wake(self._elevation.fly())

    def _move(self, model: SteeringModel) -> None:
        agents = self._agents
        self._sleep.begin_tick(self.settings, model.lets_units_sleep)
        outcome = self._motion.step(model, self.settings, self._tick)
        rows = self._sleep.end_tick(outcome.active, outcome.contacts)
        to_points(self.bodies.position)[rows] = agents.position[rows]
        to_points(self.bodies.velocity)[rows] = agents.velocity[rows]
        self._handle_arrivals(outcome)

    @property
    def awake_count(self) -> int:
        """How many rows steering went through when it last ran."""
        return len(self._agents.row[self._sleep.rows])

    @property
    def cruising_count(self) -> int:
        """How many units walk straight on, without steering."""
        return int(np.count_nonzero(self._agents.cruising))

    def way_left(self, rows: Ints) -> Floats:
        """Return the length of each unit's remaining path, as far as that is known yet."""
        agents = self._agents
        return np.abs(agents.steer_target[rows] - agents.position[rows]) + agents.distance_beyond[rows]

    def debug_view(self) -> CrowdDebugView:
        agents = self._agents
        rows = np.flatnonzero(agents.travelling)
        return CrowdDebugView(
            paths=remaining_paths(agents, self._follower, self._group_moves),
            slots=np.column_stack([to_pairs(agents.goal[rows]), agents.goal_z[rows]]),
            slot_radii=self.bodies.radius[rows],
            separation=self._view.separation,
            steering=to_pairs(self._view.steered.copy()),
        )

    def _sync_with_game(self) -> None:
        """Pick up what the game changed between ticks: rooting, teleports, settings and obstacles."""
        agents, bodies = self._agents, self.bodies
        if len(changed := agents.read_rules()):
            self._sleep.wake(changed)
        if not same(bodies.position, to_pairs(agents.position)):  # quicker than comparing points
            position = to_points(bodies.position)
            moved = (position != agents.position).nonzero()[0]
            self._relocate(moved, position[moved])
        if self.settings is not self._known_settings:
            self._known_settings = self.settings
            agents.jostle_distance[:] = agents.queueing[:] = agents.giving_way[:] = agents.making_room[:] = 0
            self._neighbours.invalidate()
            self._group_moves.request_replan()
            self._sleep.wake(slice(None))
        self._sync_with_navigator()

    def _relocate(self, rows: Ints, points: Points) -> None:
        """Put units at new positions. Idle ones adopt the spot, and walking ones search for a new path."""
        agents = self._agents
        self._cruise.stop()
        agents.position[rows] = points
        self._elevation.place(rows)
        idle = rows[~agents.travelling[rows]]
        self._group_moves.cancel(idle)
        self._follower.drop(idle)
        agents.stop(idle)
        agents.target[idle] = agents.goal[idle]
        self._follower.restart(rows[agents.walking[rows]])
        self._sleep.wake(rows)

    def _sync_with_navigator(self) -> None:
        """Invalidate cached wall distances and paths if the walkable ground has changed."""
        version = self.navigator.version, self.navigator.walls_added
        if self.navigator.ground is not self._ground:
            self._take_new_ground()
        if version != self._walls_version:
            self._walls.invalidate(only_removed=version[1] == self._walls_version[1])
            self._walls_version = version
            self._sleep.check_all()
            self._elevation.wake()
        if version != self._paths_version and self._tick >= self._next_reroute:
            self._follower.on_ground_changed(only_removed=version[1] == self._paths_version[1])
            self._paths_version, self._next_reroute = version, self._tick + REROUTE_TICKS
            self._group_moves.request_replan()

    def _take_new_ground(self) -> None:
        self._ground = self.navigator.ground
        self._take_new_bodies()
        self._elevation.place(np.arange(self._agents.count))

    def _take_new_bodies(self) -> None:
        self._cruise.stop()
        self._medium[:] = self._agents.mobility.medium
        self._agents.summarise_rules()
        self._motion.refresh()
        self._sleep.check_all()
        self._neighbours.invalidate()

    def _update_paths(self, model: SteeringModel) -> None:
        agents, budget = self._agents, self.budget
        if plans := model.is_about_to_plan():  # a walker takes about as long as a mesh edge
            budget.charge(int(np.count_nonzero(agents.walking & ~agents.cruising)))
        # Only a plan or the beat makes a tick full, so paths get at least one in three, however busy it is.
        is_full = (plans or self._tick % DECISION_TICKS == 0) and budget.spent
        if self._follower.roadblocks.update(self._tick):
            self._follower.on_ground_changed(only_removed=False)
            self._group_moves.request_replan()
        with_cruisers = self._tick >= self._cruise.next_review
        self._group_moves.step(self._tick, self.settings, budget, with_cruisers, is_full)
        self._follower.step(self._tick, budget, is_full)

    def _handle_arrivals(self, outcome: MotionOutcome) -> None:
        """Close the paths of finished walks, and request new ones for the units that were displaced."""
        agents = self._agents
        if len(outcome.escaping):
            self._relocate(outcome.escaping, agents.position[outcome.escaping])
        if len(outcome.arrived):
            self._follower.drop(outcome.arrived)
        self._group_moves.on_arrival(outcome.arrived)
        if len(rows := outcome.returning) and len(rows := rows[~agents.travelling[rows]]):
            agents.start_walking(rows, agents.goal[rows], self.bodies.z[rows])
            self._follower.request(rows)
