"""The interface between the game's unit table and movement."""

from dataclasses import dataclass

from ...base.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Bodies:
    """The per-unit arrays that movement reads and updates. The game writes them in place, between ticks."""

    position: Floats  # [N, 2]
    velocity: Floats  # [N, 2], per second: how the unit really moved in the last tick
    heading: Floats  # [N], radians from +X towards +Y
    radius: Floats  # [N]
    speed: Floats  # [N], natural speed; a unit with 0 is immovable
    team: Ints  # [N]
    solid: Bools  # [N]; false for the dead, which neither move nor block
    rooted: Bools  # [N]; true while working or stunned: it keeps its goal, but neither walks nor is pushed
    speed_factor: Floats  # [N], multiplies the ordered speed; below 1 while the unit is slowed
    leading: Bools  # [N]; a leader or Caravan: its friends avoid it, and do not push it
    haul_direction: Ints  # [N]; for a worker or escort, -1 when empty-handed and 1 when loaded; else 0
    pass_through: Ints  # [N]; 1 passes through friends hauling the other way, 2 through all workers
    queue_group: Ints  # [N]; the id of the fight or crowded work site that it is heading for; else 0
    queue_head: Bools  # [N]; it can get no closer, so the others of its queue group wait behind it
