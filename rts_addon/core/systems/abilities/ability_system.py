"""Carries out Use orders: picks the user, walks it into range, plays the cast, and applies the effects."""

import cmath
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...animation.animator import Animator
from ...base.arrays import Floats, Ints, any_of
from ...base.clock import DT, to_ticks
from ...base.events import EventLog
from ...base.known_names import label_of
from ...base.schema import Place, z_of
from ...base.unit_table import UnitState, by_row, per_unit_arrays
from ...movement.crowd import Crowd
from ...scenario.orders import Use
from ...scenario.rules.abilities import AT_A_POINT, ON_A_UNIT, Ability
from ...scenario.rules.effects import CASTER_KINDS
from ...state.activity import Activity
from ...state.footprints import to_footprints
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from ..approach.targets import CLIMB_FACTOR, REACH, Destination, StaticTarget
from ..combat.health import HealthSystem, PendingHit
from ..research.research_state import ResearchState

CASTS_PER_TICK = 100  # the most that are advanced in one tick; any more take turns


@dataclass(frozen=True, eq=False)
class AbilityCast:
    """One use of an ability that has yet to take effect, and what it is aimed at."""

    name: str
    ability: Ability
    aim: Destination


class AbilitySystem(UnitState):
    """Runs the casts of the units whose activity is CAST, and keeps every ability's cooldowns."""

    casts: dict[int, AbilityCast] = by_row()  # by row: those that have yet to land
    _ready_at = per_unit_arrays(0)  # by ability, the tick

    def __init__(
        self,
        units: Units,
        abilities: Mapping[str, Ability],
        research: ResearchState,
        approach: ApproachSystem,
        crowd: Crowd,
        animator: Animator,
        health: HealthSystem,
        log: EventLog,
    ) -> None:
        units.table.attach(self)
        self._units, self._abilities, self._research, self._approach = units, abilities, research, approach
        self._crowd, self._animator, self._health, self._log = crowd, animator, health, log
        self._any_may_cast = False  # a unit may still have the activity CAST
        self.camera: int | None = None  # the unit that is looked through
        self.teleported: list[int] = []  # rows; the game ends their orders, and clears this

    def referenced_rows(self) -> list[int]:
        return [cast.aim for cast in self.casts.values() if isinstance(cast.aim, int)]

    def having(self, rows: Ints, name: str) -> Ints:
        """Return those of the rows whose type has this ability."""
        has = np.array([name in unit_type.abilities for unit_type in self._units.types])
        return rows[has[self._units.type[rows]]]

    def wait(self, rows: Ints, name: str) -> np.ndarray:
        """Return the seconds until each unit has this ability ready."""
        ready_at = self._ready_at[name][rows] if name in self._ready_at else np.zeros(len(rows))
        return np.maximum(ready_at - self._log.tick, 0) * DT

    def refusal(self, rows: Ints, name: str, on: int | None = None) -> str:
        """Say why none of these units can use it now, on that unit if one is given. Empty if one can."""
        return self._eligible(rows, name, on)[1]

    def execute(self, rows: Ints, order: Use, cancel_orders: Callable[[Ints], None]) -> None:
        """Start a Use order, or report why it is refused.

        `cancel_orders` is called for users that have to walk or cast. An ability that takes no time leaves
        their orders alone.
        """
        units, ability = self._units, self._abilities[order.ability]
        on = None if order.on is None else units.row.get(order.on)
        if order.on is not None and on is None:
            self._log.report_problem(units.ids[rows[0]], f"{order.on} is dead, or has yet to come")
            return
        able, refusal = self._eligible(rows, order.ability, on)
        lacks_unit = ability.target in ON_A_UNIT and on is None
        lacks_aim = ability.target != "self" and not (order.on or order.at)
        if lacks_unit or lacks_aim:
            refusal = f"{label_of(order.ability, ability)} has changed, and needs another kind of target"
        if refusal:
            self._log.report_problem(units.ids[rows[0]], refusal)
            return
        aim: Destination | None = on if ability.target != "self" else None
        if ability.target in AT_A_POINT and order.at:
            aim = StaticTarget(
                "that point", complex(*order.at[:2]), 0, z=self._floor_at(order.at, able.item(0))
            )
        if not ability.everyone:  # the nearest uses it, but one that is not casting comes first
            distance = able if aim is None else self._distances(able, aim, CLIMB_FACTOR)
            able = able[np.lexsort((distance, units.doing(Activity.CAST, able)))[:1]]
        casts = {}
        for row in able.tolist():
            cast = AbilityCast(order.ability, ability, row if aim is None else aim)
            if not ability.state and self._in_range(row, cast):
                self._apply(row, cast)
            else:
                casts[row] = cast
        if casts:
            users = np.array(list(casts))
            cancel_orders(users)
            self._crowd.halt(users)
            self.casts |= casts
            units.activity[users], self._any_may_cast = Activity.CAST, True

    def cancel(self, rows: Ints) -> None:
        for row in rows[self._units.doing(Activity.CAST, rows)].tolist():
            self.casts.pop(row, None)
            self._approach.drop(row)
            self._units.stroking[row], self._units.activity[row] = False, Activity.IDLE

    def step(self) -> None:
        """Apply the casts that land in this tick, and advance the others."""
        units, tick = self._units, self._log.tick
        if self.camera is not None and not units.alive[self.camera]:
            self._look_through(None, self.camera)
        if not self._any_may_cast:
            return
        casting = units.doing(Activity.CAST)
        self._any_may_cast = any_of(casting)
        for row in units.strokes_landing(casting, tick).tolist():
            self._apply(row, self.casts.pop(row))
        units.end_strokes(casting, tick)
        rows = (casting & ~units.stroking & ~units.incapacitated(tick)).nonzero()[0]
        if len(rows) > CASTS_PER_TICK:
            rows = np.roll(rows, -tick * CASTS_PER_TICK)[:CASTS_PER_TICK]
        if over := [row for row in rows.tolist() if not self._advance(row, self.casts.get(row))]:
            self.cancel(np.array(over))
            self._crowd.halt(np.array(over))

    def _eligible(self, rows: Ints, name: str, on: int | None) -> tuple[Ints, str]:
        """Return those of the rows that can use the ability now, and the reason if none can."""
        units, ability = self._units, self._abilities[name]
        label = label_of(name, ability)
        if all(effect.kind == "switch_back" for effect in ability.effects):
            return rows, ""  # the way back is open to anyone
        if not len(rows := self.having(rows, name)):
            return rows, f"none of these units has {label}"
        locks = [self._research.blocking_topic(team, name) for team in units.teams]
        lock = locks[units.team[rows[0]]]
        if not len(rows := rows[np.array([not each for each in locks])[units.team[rows]]]):
            return rows, f"{label} needs the research {lock and lock.label}"
        if on is not None and ability.target in ("friend", "enemy"):
            rows = rows[units.friends(rows, on) == (ability.target == "friend")]
            if not len(rows):
                return rows, f"{label} is for {'a friend' if ability.target == 'friend' else 'an enemy'}"
        if on is not None and not units.alive[on]:
            return rows[:0], f"{units.ids[on]} is dead"
        wait = self.wait(rows, name)
        if wait.all():
            return rows[:0], f"{label} is ready in {wait.min():.1f} s"
        rows = rows[(wait == 0) & ~units.statuses.incapacitated(self._log.tick)[rows]]
        return rows, "" if len(rows) else f"a stunned unit cannot use {label}"

    def _reach(self, row: int, cast: AbilityCast) -> float:
        return max(cast.ability.range or np.inf, REACH * self._units.radius.item(row))

    def _floor_at(self, place: Place, row: int) -> float:
        """Return the height of the floor that is aimed at. Without a z, it is the quickest to walk to."""
        units, navigator, z = self._units, self._crowd.navigator, z_of(place)
        if np.isnan(z) and navigator.has_floors:
            start, size = np.append(units.position[row], units.z[row]), (units.radius[row], units.height[row])
            z = navigator.find_path(start, np.array(place[:2]), *size).z[-1]
        return navigator.height_at(np.array([place[:2]]), z).item()

    def _distances(self, rows: Ints, aim: Destination, climb: float = 1) -> Floats:
        """Return the distances to the aim's centre. Height counts where floors lie above each other."""
        units, reach = self._units, self._approach.reach
        rise = (units.z[rows] - reach.floor_of(aim)) * self._crowd.navigator.has_floors
        return np.hypot(np.abs(units.point[rows] - reach.locate(aim)[0]), climb * rise)

    def _in_range(self, row: int, cast: AbilityCast) -> bool:
        """Whether it is near enough. Within a limited range, effects on a unit also need a clear line."""
        units, aim, reach = self._units, cast.aim, self._reach(row, cast)
        if aim == row or not cast.ability.range:
            return True
        if self._distances(np.array([row]), aim).item() - self._approach.locate(aim)[1] > reach:
            return False
        if not isinstance(aim, int) or all(effect.kind in CASTER_KINDS for effect in cast.ability.effects):
            return True
        return self._crowd.navigator.has_line_of_sight(
            units.position[row], units.position[aim], *units.z[[row, aim]], *units.height[[row, aim]]
        ).item()

    def _advance(self, row: int, cast: AbilityCast | None) -> bool:
        """Walk into range or begin the stroke.

        Returns False when the cast is over. One that a hit has interrupted begins again.
        """
        units, rows = self._units, np.array([row])
        if not cast or (isinstance(cast.aim, int) and not units.alive[cast.aim]):
            return False
        if not self._in_range(row, cast):
            if self._approach.failed[row]:
                fault = f"cannot get near enough to use {label_of(cast.name, cast.ability)}"
                self._log.report_problem(units.ids[row], fault)
                return False
            if not self._approach.walking[row]:
                self._approach.send(row, cast.aim, self._reach(row, cast), claims=False)
            return True
        if not cast.ability.state:
            self._apply(row, cast)
            return False
        self._approach.drop(row)
        self._crowd.halt(rows)
        if offset := self._approach.locate(cast.aim)[0] - units.point[row]:
            self._crowd.face(rows, cmath.phase(offset))
        self._animator.begin_stroke(rows, cast.ability.state, self._log.tick)
        return True

    def _apply(self, row: int, cast: AbilityCast) -> None:
        units, ability, tick = self._units, cast.ability, self._log.tick
        if cast.name not in self._ready_at:
            self._ready_at[cast.name] = np.zeros(len(units), int)
        self._ready_at[cast.name][row] = tick + to_ticks(ability.cooldown)
        self._log.note("ability", units.ids[row], detail=cast.name)
        if effects := tuple(effect for effect in ability.effects if effect.kind not in CASTER_KINDS):
            self._health.queue_hits(
                PendingHit(row, other, effects=effects) for other in self._affected(row, cast)
            )
        for effect in ability.effects:
            if effect.kind in CASTER_KINDS:
                CASTER_KINDS[effect.kind].apply(self, row, cast.aim)

    def _affected(self, row: int, cast: AbilityCast) -> list[int]:
        """Return the rows that the effects act on. At a bare point, that is the user itself."""
        units, ability = self._units, cast.ability
        if ability.target != "area":
            return [cast.aim if isinstance(cast.aim, int) and ability.target != "point" else row]
        everyone, centre = np.arange(len(units)), self._approach.locate(cast.aim)[0]
        distance = to_footprints(
            units, self._distances(everyone, cast.aim), np.full(len(units), centre), everyone
        )
        inside = units.alive & (distance <= ability.area_for(units.radius[row]))
        if self._crowd.navigator.has_floors:  # a ceiling shelters those beyond it
            z = self._approach.reach.floor_of(cast.aim)
            chests = np.column_stack([units.position, units.z + units.height / 2])[inside]
            burst = np.tile([centre.real, centre.imag, z + units.height[row] / 2], (len(chests), 1))
            inside[inside] = ~self._crowd.navigator.ground.blocks_sight(burst, chests)
        if ability.affects != "all":
            inside &= (units.friends if ability.affects == "friends" else units.hostile)(slice(None), row)
        return inside.nonzero()[0].tolist()

    def teleport(self, row: int, aim: Destination) -> None:
        """Put the user on the walkable point nearest to its aim, on the floor that it aimed at."""
        units, navigator = self._units, self._crowd.navigator
        (goal, rim), z = self._approach.locate(aim), self._approach.reach.floor_of(aim)
        if rim and aim != row:  # beside that unit, and neither on it nor beyond a wall or an edge
            points, usable = self._approach.reach.probe_rings([row], [aim])
            goal = min(points[usable].tolist(), key=lambda point: abs(point - units.point[row]), default=goal)
        origin = np.append(units.position[row], units.z[row])
        landing = navigator.within(units.medium[row]).landing(
            origin, goal, z, units.radius.item(row), units.height.item(row)
        )
        units.position[row], units.z[row] = landing[:2], landing[2]
        units.velocity[row] = 0
        self.teleported.append(row)

    def switch_camera(self, row: int, aim: Destination) -> None:
        """Look through the unit that is aimed at, or through the user if the aim is a point."""
        self._look_through(aim if isinstance(aim, int) else row, row)

    def switch_back(self, row: int) -> None:
        self._look_through(None, row)

    def _look_through(self, row: int | None, user: int) -> None:
        self.camera = row
        self._log.note("camera", self._units.ids[user], detail="" if row is None else self._units.ids[row])
