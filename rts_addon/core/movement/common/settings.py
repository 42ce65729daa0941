"""The scene-wide settings of movement. All lengths are relative to the unit's size."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ...base.open_choices import OpenChoice
from ...base.schema import Range


@dataclass(frozen=True)
class MovementSettings:
    """How units steer, keep apart and stand in formation."""

    # Anticipate avoids collisions before they happen; Classic pushes apart what already touches.
    steering: Annotated[Literal["anticipate", "classic"], OpenChoice("steering_models")] = "anticipate"
    # The distance that each unit keeps around its centre, as a factor on its radius.
    separation_distance: Annotated[float, Range(1, 3)] = 1.15
    # How hard units push apart when they are nearer than that, as a factor on their speed.
    separation_strength: Annotated[float, Range(0, 10)] = 1.0
    # The room that each unit has in a formation, as a factor on its width.
    formation_spacing: Annotated[float, Range(1.1, 5)] = 1.5
    # How far ahead a unit looks for collisions under Anticipate, in its own radii.
    look_ahead: Annotated[float, Range(1, 16)] = 6.0
    # The fastest that a unit turns, in radians a second.
    turn_rate: Annotated[float, Range(1, 30)] = 9.0
    # Classic's weight on the direction to the target.
    classic_target_weight: Annotated[float, Range(0.1, 10)] = 1.0
    # Classic's weight on separation.
    classic_separation_weight: Annotated[float, Range(0, 10)] = 1.0
    # Classic's weight on the push away from a touched obstacle.
    classic_obstacle_weight: Annotated[float, Range(0, 10)] = 1.35
