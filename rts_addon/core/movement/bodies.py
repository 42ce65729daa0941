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
