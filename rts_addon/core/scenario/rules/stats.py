"""Unit stats: the numbers of a unit type. `UnitStats` declares each in one field.

Everything else follows from that field: the scenario key and its limits, the array in `Units.stats`, the
research upgrade, the Blender property and its place in the panels, preset scaling, export and import. To add
a stat, add a field, and read `units.stats[name]` in the system that it affects.
"""

# ruff: noqa: RUF009  (`_stat` returns a `dataclasses.field`)

import math
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_type_hints

from ...base.schema import LARGEST, NotNegative, Positive, Range

# What a stat measures. That decides its Blender property, and whether presets scale it. A "count" is whole,
# and a "share" runs from 0 to 1.
Quantity = Literal[
    "length", "velocity", "acceleration", "angle", "turn_rate", "seconds", "amount", "count", "share"
]
# Where the Unit Type panel shows it. A "ranged" stat counts only for a type that shoots.
StatSection = Literal["main", "work", "training", "combat", "ranged", "body", "turret"]

AtLeastOne = Annotated[int, Range(1)]
Share = Annotated[float, Range(0, 1)]
TurnRate = Annotated[float, Range(0.01, 100)]  # radians a second

Locomotion = Literal["legs", "wheels", "tracks", "air", "water"]
LOCOMOTIONS: dict[Locomotion, str] = {  # .blend files store the positions, so a new one goes at the end
    "legs": "It walks, turns on the spot and can step aside",
    "wheels": "It keeps a turning circle, and reverses where that is too wide",
    "tracks": "It drives only along its length, and pivots on the spot",
    "air": "It flies straight, over the ground and over obstacles. Melee cannot reach it",
    "water": "It keeps to water, as a boat or a swimmer does",
}


class Upgradable(NamedTuple):
    """Marks a stat as one that research can change, and gives its item in an upgrade's menu of stats."""

    number: int  # stored in .blend files: take the next free one, and never change it
    description: str
    keeps_zero: bool = False  # a unit whose base value is 0 stays at 0, so no tower starts to move


@dataclass(frozen=True)
class Stat:
    """The declaration of one unit stat. `UNIT_STATS` holds one for each field of `UnitStats`."""

    default: float | None  # None means that the game derives it from other stats. A panel shows that as 0
    lowest: float  # from the field's annotation
    highest: float  # likewise, and infinite if that sets none
    label: str
    description: str  # the tooltip
    quantity: Quantity
    section: StatSection
    soft_max: float = 100  # the end of an amount's slider
    from_size: bool = False  # at 0 in a panel, `bridge/rig/size.py` derives it from the unit's model
    upgrade: Upgradable | None = None

    @property
    def is_spatial(self) -> bool:
        """Whether it grows with the size of the scene."""
        return self.quantity in ("length", "velocity", "acceleration")


def _stat(default: float | None, label: str, description: str, **more: Any) -> Any:
    """Return a dataclass field that carries the arguments of its `Stat`."""
    return field(default=default, metadata={"label": label, "description": description, **more})


@dataclass(frozen=True)
class UnitStats:
    """The numeric keys of a unit type. `UnitType` inherits them, and the panels list them in this order."""

    radius: Positive = _stat(
        0.5,
        "Radius",
        "The room that a unit of this type takes up",
        quantity="length",
        section="main",
        from_size=True,
    )
    height: Positive | None = _stat(
        None,  # follows the radius
        "Height",
        "The headroom that a unit of this type needs",
        quantity="length",
        section="main",
        from_size=True,
    )
    speed: NotNegative = _stat(
        3.0,
        "Speed",
        "The natural speed of a unit of this type",
        quantity="velocity",
        section="main",
        from_size=True,
        upgrade=Upgradable(0, "The natural speed", keeps_zero=True),
    )
    vision: NotNegative | None = _stat(
        None,  # follows the radius and the range
        "Vision",
        "How far a unit of this type sees enemies and work",
        quantity="length",
        section="main",
        from_size=True,
        upgrade=Upgradable(3, "How far a unit sees"),
    )
    health: Positive = _stat(
        100.0,
        "Health",
        "The damage that kills it",
        quantity="amount",
        section="main",
        soft_max=1000,
        upgrade=Upgradable(1, "The full health"),
    )
    damage: NotNegative = _stat(
        10.0,
        "Damage",
        "Of each attack. At 0 it never fights",
        quantity="amount",
        section="main",
        soft_max=200,
        upgrade=Upgradable(2, "Of each attack", keeps_zero=True),
    )
    capacity: AtLeastOne = _stat(
        15,
        "Capacity",
        "How much it carries in one trip",
        quantity="count",
        section="work",
        upgrade=Upgradable(6, "How much a unit carries"),
    )
    train_time: NotNegative = _stat(
        5.0, "Train Time", "How long a building takes to train one", quantity="seconds", section="training"
    )
    range: NotNegative = _stat(
        0.0,  # melee. A range is measured from the unit's centre to its enemy's rim
        "Range",
        "How far a unit of this type shoots",
        quantity="length",
        section="ranged",
        from_size=True,
        upgrade=Upgradable(4, "How far a ranged unit shoots", keeps_zero=True),
    )
    projectile_speed: Positive | None = _stat(
        None,
        "Shot Speed",
        "Of its projectiles. At 0 it follows from the range",
        quantity="velocity",
        section="ranged",
    )
    cooldown: NotNegative = _stat(
        0.0,  # counted from the start of an attack
        "Cooldown",
        "The least time from one attack to the next. At 0 the action sets the pace",
        quantity="seconds",
        section="combat",
        upgrade=Upgradable(5, "The time between attacks"),
    )
    corpse_time: NotNegative = _stat(
        3.0,
        "Corpse Time",
        "How long its corpse lies once the Death action has played",
        quantity="seconds",
        section="combat",
    )
    length: Positive | None = _stat(
        None,  # a disc, as is any length of up to two radii
        "Length",
        "From nose to tail. Beyond twice the radius it makes the body a capsule",
        quantity="length",
        section="body",
        from_size=True,
    )
    turn_rate: TurnRate | None = _stat(
        None,
        "Turn Rate",
        "The fastest that its body turns, in a second. At 0 it follows from the length and the locomotion",
        quantity="turn_rate",
        section="body",
    )
    acceleration: Positive | None = _stat(
        None,
        "Acceleration",
        "How quickly it gains and loses speed. At 0 it follows from the length and the locomotion",
        quantity="acceleration",
        section="body",
    )
    turning_radius: Positive | None = _stat(
        None,
        "Turning Radius",
        "Of the tightest circle that it can drive or sail",
        quantity="length",
        section="body",
        from_size=True,
    )
    altitude: Positive | None = _stat(
        None,
        "Altitude",
        "How high it flies over the ground and over obstacles. At 0 it follows from the radius",
        quantity="length",
        section="body",
    )
    turret_turn_rate: TurnRate | None = _stat(
        None,
        "Turret Turn Rate",
        "How far its turret, gun or head turns in a second. At 0 it has none, and the whole body aims",
        quantity="turn_rate",
        section="turret",
    )
    turret_arc: Annotated[float, Range(0.001, 3.1416)] | None = _stat(
        None,
        "Turret Arc",
        "How far the turret turns to either side of straight ahead. At 0 it turns all the way round",
        quantity="angle",
        section="turret",
    )
    turret_elevation: Annotated[float, Range(0.001, 1.5708)] | None = _stat(
        None,
        "Turret Elevation",
        "How far the gun tilts up or down. At 0 it has no limit",
        quantity="angle",
        section="turret",
    )


def _limits(annotation: Any) -> tuple[float, float]:
    """Return the lower and upper limit of an `Annotated[number, Range]`, which may be optional."""
    first, second = get_args(annotation)
    if not isinstance(second, Range):
        return _limits(first)
    return second.low, second.high if second.high < LARGEST else math.inf


_ANNOTATIONS = get_type_hints(UnitStats, include_extras=True)
UNIT_STATS = {
    each.name: Stat(getattr(UnitStats, each.name), *_limits(_ANNOTATIONS[each.name]), **each.metadata)
    for each in fields(UnitStats)
}
UPGRADABLE_STATS = dict(
    sorted(
        ((name, stat.upgrade) for name, stat in UNIT_STATS.items() if stat.upgrade),
        key=lambda item: item[1].number,
    )
)
SIZE_STATS = tuple(name for name, stat in UNIT_STATS.items() if stat.from_size)
