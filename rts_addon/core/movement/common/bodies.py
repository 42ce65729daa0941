"""The interface between the game's unit table and movement."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Bools, Floats, Ints, all_of
from ...base.teams import TeamRelations
from ...base.unit_table import Column, UnitTable
from .mobility import Mobility
from .narrowing import NarrowState

# Two units are on different floors if one stands above this share of the other's height,
OVERHEAD = 0.9
STEEPEST_CONTACT = 0.7  # and further up than this share of their radii, since wide ones may meet on a slope

FRIENDS, ENEMIES = 1, 2  # the bits of a mask: units of its own and allied teams, and all others
EVERYONE = FRIENDS | ENEMIES

Rows = Ints | int | slice


@dataclass(eq=False, slots=True)
class Cylinders:
    """The collision shapes of some units, each standing at a height. Every array is [N]."""

    radius: Floats
    height: Floats
    z: Floats  # means the nearest floor; NaN means any
    medium: Ints

    def __getitem__(self, chosen: Ints | Bools) -> "Cylinders":
        return Cylinders(self.radius[chosen], self.height[chosen], self.z[chosen], self.medium[chosen])

    def at(self, z: Floats | float) -> "Cylinders":
        """Return the same shapes on other floors."""
        return Cylinders(self.radius, self.height, np.full(len(self.radius), z), self.medium)

    @classmethod
    def alike(cls, count: int, radius: Floats | float, height: float, z: Floats | float) -> "Cylinders":
        """Return shapes that are in the medium of whichever navigator is asked about them."""
        return cls(
            np.full(count, radius), np.full(count, height), np.full(count, z), np.zeros(count, np.int8)
        )


@dataclass(frozen=True, eq=False)
class Bodies(NarrowState):
    """The per-unit arrays that movement reads and updates. The game writes them in place, between ticks."""

    position: Floats  # [N, 2]
    z: Floats  # [N], the height of the floor that it stands on, or of a flyer itself
    velocity: Floats  # [N, 2], per second: how the unit really moved in the last tick
    heading: Floats  # [N], radians from +X towards +Y
    radius: Floats  # [N]
    height: Floats  # [N], the headroom that it needs
    speed: Floats  # [N], natural speed; a unit with 0 is immovable
    team: Ints  # [N]
    solid: Bools  # [N]; false for the dead, which neither move nor block
    rooted: Bools  # [N]; true while working or stunned: it keeps its goal, but neither walks nor is pushed
    speed_factor: Floats  # [N], multiplies the ordered speed; below 1 while the unit is slowed
    priority: Ints  # [N], avoidance priority: friends with a lower one avoid it, and do not push it
    collides_with: Ints  # [N], a collision mask. Two units touch only if each one's mask has the other
    yields_to: Ints  # [N], a mask of those who may push it while it has no goal. Without them it stands firm
    patient: Bools  # [N]; it queues behind friends that wait (`Crowd.wait`), and is slow to give up
    relations: TeamRelations
    mobility: Mobility
    table: UnitTable  # to which movement attaches its own state

    def __post_init__(self) -> None:
        self.table.attach(self)  # so that the fields follow the game's arrays when those grow

    def narrow(self, rows: Ints) -> dict[str, Column]:
        return {
            name: getattr(self, name)[rows] for name in (*self.inputs(), "radius", "height", "speed", "team")
        }

    def inputs(self) -> tuple[str, ...]:
        return "z", "heading", "solid", "priority", "collides_with", "yields_to", "patient"

    def outputs(self) -> tuple[str, ...]:
        return "z", "heading"

    def cylinders(self, rows: Ints) -> Cylinders:
        return Cylinders(self.radius[rows], self.height[rows], self.z[rows], self.mobility.medium[rows])

    def friends(self, first: Rows, second: Rows) -> Bools:
        """Whether each two units are of one team, or of allied ones."""
        return self.relations.friends(self.team[first], self.team[second])

    def hostile(self, first: Rows, second: Rows) -> Bools:
        """Whether each two units are enemies. A neutral unit is neither an enemy nor a friend."""
        return self.relations.hostile(self.team[first], self.team[second])

    def relation(self, first: Ints, second: Ints) -> Ints:
        """Return FRIENDS or ENEMIES for each two units."""
        return ENEMIES - self.friends(first, second)

    def collide(self, first: Ints, second: Ints) -> Bools:
        """Whether the collision masks of each two units let them touch."""
        return (self.collides_with[first] & self.collides_with[second] & self.relation(first, second)) != 0

    def on_one_floor(self, first: Ints, second: Ints, z: Floats | None = None) -> Bools:
        """Whether each two units stand level enough to touch, if they are near enough in plan.

        Flyers keep apart from each other at any height, and touch nobody else. `z` [N] replaces their own.
        """
        z = self.z if z is None else z
        rise = z[second] - z[first]
        slope = STEEPEST_CONTACT * (self.radius[first] + self.radius[second])
        mobility = self.mobility
        if len(mobility.capsules):
            slope += STEEPEST_CONTACT * (mobility.half_length[first] + mobility.half_length[second])
        level = np.abs(rise) <= slope
        if not all_of(level):
            level |= np.abs(rise) <= OVERHEAD * self.height[np.where(rise > 0, first, second)]
        if len(mobility.flyers):
            one, other = mobility.flies[first], mobility.flies[second]
            return np.where(one | other, one & other, level)
        return level
