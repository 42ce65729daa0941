"""What movement knows of the units. The game writes these arrays in place, between ticks."""

from dataclasses import dataclass

from ..arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Bodies:
    position: Floats  # [N, 2]
    velocity: Floats  # [N, 2], a second: what the unit really moved in the last tick
    heading: Floats  # [N], radians from +X towards +Y
    radius: Floats  # [N]
    speed: Floats  # [N], natural speed; a unit with 0 is immovable
    team: Ints  # [N]
    solid: Bools  # [N]; false for the dead, who neither move nor stand in the way
    rooted: Bools  # [N]; true while working or stunned: it keeps its goal, but neither walks nor is pushed
    haste: Floats  # [N], a factor on whatever speed it is ordered to; below 1 while it is slowed
    leading: Bools  # [N]; its friends keep out of its way, and do not push it
    errand: Ints  # [N]; of a worker or escort, -1 with empty hands and 1 with a load; else 0
    squeezing: Ints  # [N]; at 1 it slips past walking friends on the opposite errand, at 2 past all workers
    throng: Ints  # [N]; numbers the fight or the place of work that it is bound for; else 0
    shut_in: Bools  # [N]; it can get no further there, so those of its throng wait behind it
