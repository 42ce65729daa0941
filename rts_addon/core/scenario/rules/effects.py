"""Effects: what a hit or an ability does. `EFFECT_KINDS` declares each kind in one row.

The schema's choices, the status timers, the animation conditions and the behaviour all follow from that row,
and it holds the words, number and icon that the interface needs. There are three sorts of row:

- `InstantKind` acts on the victim at once.
- `StatusKind` puts a Status Effect on the victim, which lasts for the effect's `seconds`.
- `CasterKind` acts on the unit that uses an ability, so an attack cannot have it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Protocol

from ...base.open_choices import OpenChoice, further_in
from ...base.problem import Problem
from ...base.schema import NotNegative, Range

EffectField = Literal["amount", "seconds", "factor"]
ScaledStat = Literal["speed"]  # a system applies one by multiplying with `Statuses.factor`


class HealthActions(Protocol):
    """What an effect can do to its victim. `HealthSystem` provides it. `row` and `source` are units' rows."""

    def damage(self, row: int, amount: float, source: int) -> None: ...
    def heal(self, row: int, amount: float, source: int) -> None: ...
    def id_of(self, row: int) -> str: ...
    def health_of(self, row: int) -> float: ...
    def full_health_of(self, row: int) -> float: ...


class CasterActions(Protocol):
    """What an effect can do to the user of an ability. `AbilitySystem` provides it."""

    def teleport(self, row: int, aim: Any) -> None: ...
    def switch_camera(self, row: int, aim: Any) -> None: ...
    def switch_back(self, row: int) -> None: ...


class StatusCondition(NamedTuple):
    """The condition under which animation transitions can ask about a status (see `CONDITIONS`)."""

    name: str
    bit: int  # stored in .blend files: take one that no condition has, and never change it
    description: str


class FactorRange(NamedTuple):
    """The inclusive limits and the default of an effect's `factor`."""

    low: float = 0.05
    high: float = 1
    default: float = 0.5


@dataclass(frozen=True, kw_only=True)
class EffectKind:
    """What every kind of effect declares. One that the calling program passes in needs no interface."""

    intent: Literal["harm", "help", "neutral"]  # harm makes the victim and its friends fight back
    factor: FactorRange = FactorRange()  # noqa: RUF009  (it is immutable)
    # The rest is for the interface.
    number: int = -1  # stored in .blend files: take the next free one, and never change it
    label: str = ""
    description: str = ""  # the tooltip of the kind
    summary: str = ""  # for the tooltip of an ability; a format string over the effect's fields
    fields: tuple[EffectField, ...] = ()  # those of `Effect` that it reads
    icon: str = ""  # a key of `_STROKES` in ui/overlay/icons.py, for an ability's button and a unit's badge
    tint: tuple[float, float, float] = (1, 1, 1)  # of that icon


@dataclass(frozen=True, kw_only=True)
class InstantKind(EffectKind):
    """A kind of effect that acts on its victim at once."""

    apply: Callable[[HealthActions, int, "Effect", int], None]  # with the victim, the effect and its source


@dataclass(frozen=True, kw_only=True)
class StatusKind(EffectKind):
    """A Status Effect. It does not stack: of those that are running, the strongest holds."""

    strength: EffectField | None = None  # the field that says how strong it is
    stronger: Callable[[float, float], float] = max  # picks the stronger of two strengths
    incapacitates: bool = False  # it interrupts the unit, which then neither moves, acts nor uses abilities
    scales: ScaledStat | None = None  # the stat that is multiplied by its strength
    # Called once a second and when it ends, with the victim, its strength times the seconds, and its source.
    pulse: Callable[[HealthActions, int, float, int], None] | None = None
    condition: StatusCondition | None = None


@dataclass(frozen=True, kw_only=True)
class CasterKind(EffectKind):
    """A kind of effect that acts on the user of an ability."""

    apply: Callable[[CasterActions, int, Any], None]  # with the user, and the unit or point that it aims at


def _hurt(health: HealthActions, victim: int, amount: float, source: int) -> None:
    health.damage(victim, amount, source)


EFFECT_KINDS: dict[str, EffectKind] = {
    "damage": InstantKind(
        number=0,
        label="Damage",
        description="Take health away at once",
        summary="deals {amount:g} damage",
        fields=("amount",),
        intent="harm",
        icon="damage",
        tint=(1, 0.45, 0.35),
        apply=lambda health, victim, effect, source: health.damage(victim, effect.amount, source),
    ),
    "heal": InstantKind(
        number=1,
        label="Heal",
        description="Give health back at once",
        summary="heals {amount:g}",
        fields=("amount",),
        intent="help",
        icon="heal",
        tint=(0.45, 1, 0.5),
        apply=lambda health, victim, effect, source: health.heal(victim, effect.amount, source),
    ),
    "stun": StatusKind(
        number=2,
        label="Stun",
        description="Keep it from moving and acting for a while",
        summary="stuns for {seconds:g} s",
        fields=("seconds",),
        intent="harm",
        icon="stun",
        tint=(1, 0.9, 0.3),
        incapacitates=True,
        condition=StatusCondition("stunned", 8, "It is stunned"),
    ),
    "slow": StatusKind(
        number=3,
        label="Slow",
        description="Lower its speed for a while",
        summary="slows to {factor:.0%} for {seconds:g} s",
        fields=("factor", "seconds"),
        intent="harm",
        icon="slow",
        tint=(0.5, 0.85, 1),
        strength="factor",
        stronger=min,
        scales="speed",
        condition=StatusCondition("slowed", 9, "It is slowed"),
    ),
    "damage_over_time": StatusKind(
        number=4,
        label="Damage over Time",
        description="Take health away each second, for a while",
        summary="deals {amount:g} damage a second for {seconds:g} s",
        fields=("amount", "seconds"),
        intent="harm",
        icon="damage_over_time",
        tint=(0.75, 1, 0.25),
        strength="amount",
        pulse=_hurt,
        condition=StatusCondition("hurting", 10, "It takes damage over time"),
    ),
    "teleport": CasterKind(
        number=5,
        label="Teleport",
        description="Put the user at the target",
        summary="teleports the unit",
        intent="neutral",
        icon="teleport",
        tint=(0.8, 0.6, 1),
        apply=lambda abilities, user, aim: abilities.teleport(user, aim),
    ),
    "switch_camera": CasterKind(
        number=6,
        label="Switch Camera",
        description="Look through the unit's camera",
        summary="looks through the unit's camera",
        intent="neutral",
        icon="switch_camera",
        tint=(0.55, 0.85, 1),
        apply=lambda abilities, user, aim: abilities.switch_camera(user, aim),
    ),
    "switch_back": CasterKind(
        number=7,
        label="Switch Back",
        description="Return to the view from before Switch Camera",
        summary="gives your own view back",
        intent="neutral",
        icon="switch_back",
        tint=(0.55, 0.85, 1),
        apply=lambda abilities, user, _aim: abilities.switch_back(user),
    ),
}
STATUS_KINDS = {name: kind for name, kind in EFFECT_KINDS.items() if isinstance(kind, StatusKind)}
CASTER_KINDS = {name: kind for name, kind in EFFECT_KINDS.items() if isinstance(kind, CasterKind)}
# What any of these kinds allows. `Effect` holds each to its own kind's range.
FACTOR_LIMITS = Range(
    min(kind.factor.low for kind in EFFECT_KINDS.values()),
    max(kind.factor.high for kind in EFFECT_KINDS.values()),
)

if TYPE_CHECKING:  # a type checker cannot follow a Literal that is computed
    EffectName = str
else:
    EffectName = Annotated[Literal[tuple(EFFECT_KINDS)], OpenChoice("effects")]


@dataclass(frozen=True)
class Effect:
    """One thing that a hit or an ability does. Its kind decides which of the other keys are read."""

    kind: EffectName
    amount: NotNegative = 20.0  # of health; each second, for damage over time
    seconds: NotNegative = 3.0
    factor: NotNegative | None = None  # on a stat; its kind's default if left out

    def __post_init__(self) -> None:
        if not (kind := EFFECT_KINDS.get(self.kind) or further_in("effects").get(self.kind)):
            return  # `decode` refuses an unknown one, or resolves its spelling
        low, high, default = kind.factor
        if self.factor is None:
            object.__setattr__(self, "factor", default)
        elif not low <= self.factor <= high:
            raise Problem("factor", f"expected a number from {low:g} to {high:g}, found {self.factor:g}")


def require_blow_effects(effects: tuple[Effect, ...]) -> None:
    """Refuse the effects that only an ability can have, among those of an attack or an Action Skill."""
    for index, effect in enumerate(effects):
        if effect.kind in CASTER_KINDS:
            raise Problem(f"effects[{index}]", f"a blow cannot {effect.kind}", "Make that an ability")
