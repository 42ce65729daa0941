"""Action Skills and stances, as a scenario declares them."""

from dataclasses import dataclass
from typing import Literal, get_args

from ...base.schema import NotNegative
from .effects import Effect, require_blow_effects

StanceName = Literal["aggressive", "defensive", "hold", "passive"]

STANCES: tuple[StanceName, ...] = get_args(StanceName)
STANCE_DESCRIPTIONS = (  # files store a stance by its position here
    ("aggressive", "It attacks the enemies that it sees, and chases them a good way"),
    ("defensive", "It fights near its post, and goes back to it"),
    ("hold", "It attacks what it can reach without moving"),
    ("passive", "It attacks only when it is ordered to"),
)


@dataclass(frozen=True)
class Skill:
    """An Action Skill: a heavy blow that takes the place of an attack whenever it is ready."""

    damage: NotNegative = 25.0
    stun: NotNegative = 1.5  # seconds
    cooldown: NotNegative = 6.0  # seconds
    state: str = "skill"
    radius: NotNegative = 0.0  # it also hits the enemies this near its victim
    effects: tuple[Effect, ...] = ()

    def __post_init__(self) -> None:
        require_blow_effects(self.effects)
