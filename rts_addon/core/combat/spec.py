"""Effects, Action Skills and stances, as a scenario gives them."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from ..problem import Problem
from ..schema import NotNegative, Range

EffectKind = Literal[
    "damage", "heal", "stun", "slow", "damage_over_time", "teleport", "switch_camera", "switch_back"
]
StanceName = Literal["aggressive", "defensive", "hold", "passive"]

STANCES: tuple[StanceName, ...] = get_args(StanceName)
# The keys of an Effect that each kind reads.
EFFECT_KEYS: dict[str, tuple[str, ...]] = {
    "damage": ("amount",),
    "heal": ("amount",),
    "stun": ("seconds",),
    "slow": ("factor", "seconds"),
    "damage_over_time": ("amount", "seconds"),
    "teleport": (),
    "switch_camera": (),
    "switch_back": (),
}
ONLY_IN_ABILITIES = ("teleport", "switch_camera", "switch_back")


@dataclass(frozen=True)
class Effect:
    kind: EffectKind
    amount: NotNegative = 20.0  # of health; each second, for damage over time
    seconds: NotNegative = 3.0
    factor: Annotated[float, Range(0.05, 1)] = 0.5  # on the speed of a slowed unit


@dataclass(frozen=True)
class Skill:
    """An Action Skill: a heavy blow that takes the place of an attack whenever it is ready."""

    damage: NotNegative = 25.0
    stun: NotNegative = 1.5  # seconds
    cooldown: NotNegative = 6.0  # seconds
    state: str = "skill"
    radius: NotNegative = 0.0  # it also strikes the enemies this near its victim
    effects: tuple[Effect, ...] = ()

    def __post_init__(self) -> None:
        require_blow_effects(self.effects)


def require_blow_effects(effects: tuple[Effect, ...]) -> None:
    for index, effect in enumerate(effects):
        if effect.kind in ONLY_IN_ABILITIES:
            raise Problem(f"effects[{index}]", f"a blow cannot {effect.kind}", "Make that an ability")
