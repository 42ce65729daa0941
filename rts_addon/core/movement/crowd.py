"""All walking units, and the orders that the game gives them. `rows` are indices into `Bodies`."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Bools, Floats, Ints
from ..clock import DT
from ..navigation.navigator import Navigator
from ..plane import Points, to_pairs, to_points
from .anticipate import Anticipation
from .arrival import Arrival
from .bodies import Bodies
from .budget import Budget
from .classic import classic_velocity
from .contacts import Contacts
from .debug import DebugView, remaining_paths
from .facing import Facing
from .marches import Marches
from .neighbours import Neighbours
from .orders import March
from .pairs import Pairs
from .routes import Routes
from .separation import separation
from .settings import MovementSettings
from .vectors import to_point
from .walkers import Walkers
from .walls import Walls

REROUTE_TICKS = 10  # the least between two rounds of re-routing, for ground that changes all the time


class Crowd:
    def __init__(self, bodies: Bodies, navigator: Navigator, settings: MovementSettings) -> None:
        self.bodies, self.navigator, self.settings = bodies, navigator, settings
        self._walkers = walkers = Walkers(bodies)
        self.travelling = walkers.travelling  # [N], has a goal that it has neither reached nor given up
        self.stranded = walkers.stranded  # [N], its last goal was unreachable; known once it is searched
        self.in_reserve, self.open_ahead = walkers.in_reserve, walkers.open_ahead
        self._routes = Routes(walkers, navigator)
        self._marches = Marches(walkers, self._routes, navigator)
        self._neighbours = Neighbours(walkers)
        self._walls = Walls(walkers, navigator)
        self._anticipation = Anticipation(walkers, self._neighbours)
        self._contacts = Contacts(walkers, self._walls, self._neighbours)
        self._facing = Facing(walkers)
        self._arrival = Arrival(walkers, self._neighbours)
        self._separation = self._steering = np.zeros(walkers.count, complex)  # of the last tick, a second
        self._tick = 0
        self._at_rest = False  # nothing will move until something is changed from outside
        self._known_settings = settings
        self._walls_ground = self._routes_ground = navigator.version, navigator.walls_raised
        self._next_reroute = 0

    def march(
        self,
        rows: Ints,
        target: ArrayLike,
        *,
        formation: str = "square",
        facing: float | None = None,
        width: float | None = None,
        speed: float | None = None,
        spacing: float | None = None,
        queue: bool = False,
    ) -> None:
        """Move as a group. With `queue`, those on a march go there afterwards, and the others at once."""
        self._marches.give(rows, March(to_point(target), formation, facing, width, speed, spacing), queue)
        self._at_rest = False

    def march_alone(self, row: int, order: March) -> None:
        """As `march` for one unit, but quick enough for thousands of such orders in a tick."""
        self._marches.note_lone(row, order)
        self._at_rest = False

    def plan_slots(
        self,
        rows: Ints,
        target: ArrayLike,
        *,
        formation: str = "square",
        facing: float | None = None,
        width: float | None = None,
        spacing: float | None = None,
    ) -> Floats:
        """[rows, 2]: where each would stand after that march. Changes nothing."""
        order = March(to_point(target), formation, facing, width, spacing=spacing)
        slots = to_points(self.bodies.position).copy()
        able = self._walkers.able(rows)
        if len(able):
            slots[able] = self._marches.preview(able, order, self.settings)
        return to_pairs(slots[rows])

    def approach(self, rows: Ints, points: Floats, pace: Floats | float = 1.0) -> None:
        """Send each to a point of its own, [rows, 2], at a factor on its natural speed."""
        walkers = self._walkers
        able = walkers.can_walk(rows)
        rows, pace = rows[able], np.broadcast_to(pace, len(able))[able]
        self._marches.cancel(rows)
        walkers.take_order(rows, at_work=True)
        walkers.hurry(rows, pace)
        walkers.set_off(rows, to_points(points)[able])
        self._routes.request(rows)
        self._at_rest = False

    def halt(self, rows: Ints, at_work: Bools | bool = False) -> None:
        """Drop all goals, and stand here. Unless it is at work, it gives the spot up to a friend who is."""
        walkers = self._walkers
        walkers.at_work[rows] = at_work
        self._marches.cancel(rows)
        self._routes.drop(rows)
        walkers.stand(rows)
        walkers.hurry(rows, 1.0)
        walkers.target[rows] = walkers.position[rows]
        walkers.travelling[rows] = walkers.open_ahead[rows] = walkers.in_reserve[rows] = False
        walkers.facing[rows] = np.nan
        self._at_rest = False

    def face(self, rows: Ints, headings: Floats | float) -> None:
        """Turn to these headings when standing or rooted."""
        self._walkers.facing[rows] = headings
        self._at_rest = False

    def refresh(self) -> None:
        """Call this after changing the radius, speed or solidity of some bodies."""
        walkers = self._walkers
        self.halt(np.flatnonzero(~walkers.can_walk(np.arange(walkers.count))))
        walkers.refresh_pace()
        self._neighbours.forget()

    def retire(self, rows: Ints) -> None:
        """Call this in place of `refresh` when bodies have only ceased to be solid."""
        self.halt(rows)
        self._neighbours.strike_off()

    def step(self) -> None:
        """One tick. Writes the position, velocity and heading of the bodies."""
        self._tick += 1
        self._notice_changes()
        if self._at_rest:
            return
        self._walls.update()
        self._find_ways()
        self._neighbours.update(self.settings)
        pairs = self._neighbours.pressing()
        velocity = self._steer(pairs)
        self._move(self._walls.confine(velocity))
        self._settle(pairs)
        self._neighbours.end_tick()

    def way_left(self, rows: Ints) -> Floats:
        """How far each has yet to walk, as far as it knows."""
        walkers = self._walkers
        return np.abs(walkers.aim[rows] - walkers.position[rows]) + walkers.beyond[rows]

    def debug_view(self) -> DebugView:
        walkers = self._walkers
        rows = np.flatnonzero(walkers.travelling)
        return DebugView(
            paths=remaining_paths(walkers, self._routes, self._marches),
            slots=to_pairs(walkers.goal[rows]),
            slot_radii=self.bodies.radius[rows],
            separation=to_pairs(self._separation.copy()),
            steering=to_pairs(self._steering.copy()),
        )

    def _notice_changes(self) -> None:
        """Catch up with what the game did between the ticks."""
        walkers, bodies = self._walkers, self.bodies
        free = bodies.solid & ~bodies.rooted & (bodies.speed > 0)
        if np.count_nonzero(free != walkers.free):
            walkers.free = free
            self._at_rest = False
        walkers.anyone_leads = bool(bodies.leading.any())
        walkers.all_give_way = not walkers.anyone_leads and bool(
            (free == bodies.solid).all() and (bodies.team == bodies.team[:1]).all()
        )
        position = to_points(bodies.position)
        if len(moved := np.flatnonzero(position != walkers.position)):
            self._relocate(moved, position[moved])
        if self.settings is not self._known_settings:
            self._known_settings = self.settings
            walkers.jostled[:] = walkers.in_reserve[:] = 0
            self._neighbours.forget()
            self._marches.reconsider()
            self._at_rest = False
        self._notice_new_ground()

    def _relocate(self, rows: Ints, points: Points) -> None:
        walkers = self._walkers
        walkers.position[rows] = points
        idle = rows[~walkers.travelling[rows]]
        self._marches.cancel(idle)
        self._routes.drop(idle)
        walkers.stand(idle)
        walkers.target[idle] = walkers.goal[idle]
        self._routes.start_over(rows[walkers.walking[rows]])
        self._at_rest = False

    def _notice_new_ground(self) -> None:
        ground = self.navigator.version, self.navigator.walls_raised
        if ground != self._walls_ground:
            self._walls.forget(only_freed=ground[1] == self._walls_ground[1])
            self._walls_ground, self._at_rest = ground, False
        if ground != self._routes_ground and self._tick >= self._next_reroute:
            self._routes.ground_changed(only_freed=ground[1] == self._routes_ground[1])
            self._routes_ground, self._next_reroute = ground, self._tick + REROUTE_TICKS
            self._marches.reconsider()

    def _find_ways(self) -> None:
        budget = Budget(self.navigator)
        self._marches.step(self.settings, budget)
        self._routes.step(self._tick, budget)

    def _steer(self, pairs: Pairs) -> Points:
        walkers, settings = self._walkers, self.settings
        apart = separation(walkers, pairs, settings)
        self._separation = apart * walkers.pace
        if settings.steering == "classic":
            self._steering = classic_velocity(walkers, apart, settings) * walkers.free
        else:
            self._steering = self._anticipation.velocity(self._separation, settings) * walkers.free
        velocity = self._walls.slide(self._steering.copy())
        self._facing.turn(velocity, settings)
        if settings.steering == "classic":
            return velocity
        return self._contacts.resolve(self._facing.restrain(velocity), pairs)

    def _move(self, velocity: Points) -> None:
        walkers = self._walkers
        walkers.velocity = velocity
        walkers.position += velocity * DT
        self.bodies.position[:] = to_pairs(walkers.position)
        self.bodies.velocity[:] = to_pairs(velocity)

    def _settle(self, pairs: Pairs) -> None:
        """End the walks that are over, send back those who made room, and notice when all is still."""
        walkers, buried = self._walkers, self._walls.buried
        if len(escaping := buried[walkers.velocity[buried] != 0]):
            self._relocate(escaping, walkers.position[escaping])
        arrived = self._arrival.finished(self._tick)
        self._routes.drop(arrived)
        self._marches.finish(arrived)
        if len(returning := self._arrival.returning(pairs, self.settings)):
            walkers.set_off(returning, walkers.goal[returning])
            self._routes.request(returning)
        busy = self._marches.busy or self._facing.busy or self._arrival.busy
        self._at_rest = not (busy or walkers.walking.any() or walkers.velocity.any())
