"""Building types, and the buildings of a scenario."""

import re
from dataclasses import dataclass, field, fields, replace
from typing import Annotated

from ..base.problem import Problem
from ..base.schema import Count, NotNegative, Place, Point, Positive, Range
from ..navigation.geometry.level import Obstacle
from .entities import DEFAULT_TEAM, Outlines, require_polygons

PLACED_ID = "{}:{}"  # of a building that a Build order gives no id: its type, and a count of those from 1
DEFAULT_SIZE = (4.0, 4.0)

_PLACED = re.compile(r"(.+):[1-9][0-9]*")


def placed_type(name: str) -> str | None:
    """Return the building type in an id of the form `PLACED_ID`, or None for any other id."""
    return found[1] if (found := _PLACED.fullmatch(name)) else None


def _require_footprint(size: Point | None, outlines: Outlines | None) -> None:
    if size and outlines:
        raise Problem("", "has both size and outlines", "Give its footprint in one way")
    require_polygons(outlines)


@dataclass(frozen=True)
class BuildingType:
    """What the buildings of one kind share, and what it takes for workers to put one up."""

    label: str = ""  # from its name if left out
    size: tuple[Positive, Positive] | None = None  # along its heading, and across. Or else `outlines`
    outlines: Outlines | None = None
    height: Positive = 3.0
    health: Positive = 500.0
    store: bool = False  # its team's workers deliver to it
    trains: tuple[str, ...] = ()  # unit types
    researches: tuple[str, ...] = ()  # topics, which a team can then research only with such a building
    damage: NotNegative = 0.0  # of each shot; at 0 it never shoots
    range: Positive = 10.0  # from its footprint to its enemy's rim
    cooldown: NotNegative = 1.5
    projectile_speed: Positive | None = None
    vision: NotNegative | None = None  # from its footprint; follows the range if left out
    cost: dict[str, Count] = field(default_factory=dict)
    build_time: NotNegative = 20.0  # seconds of one worker's strokes

    def __post_init__(self) -> None:
        _require_footprint(self.size, self.outlines)


@dataclass(frozen=True)
class Building:
    """One building, as it starts. A key that is left out comes from its type."""

    id: str
    position: Place
    type: str | None = None
    team: str = DEFAULT_TEAM
    heading: float = 0.0  # turns its footprint
    size: tuple[Positive, Positive] | None = None
    outlines: Outlines | None = None
    height: Positive | None = None
    health: Positive | None = None
    store: bool | None = None
    trains: tuple[str, ...] | None = None
    researches: tuple[str, ...] | None = None
    damage: NotNegative | None = None
    range: Positive | None = None
    cooldown: NotNegative | None = None
    projectile_speed: Positive | None = None
    vision: NotNegative | None = None
    rally: Place | str | None = None  # where its trained units go: a point, or the id of a target
    health_share: Annotated[float, Range(0.001, 1)] | None = None  # with which it starts

    def __post_init__(self) -> None:
        _require_footprint(self.size, self.outlines)

    def over(self, kind: BuildingType) -> BuildingType:
        """Return its type with its own values laid over it."""
        own = {name: value for name in _OWN_KEYS if (value := getattr(self, name)) is not None}
        if self.size or self.outlines:
            own |= {"size": self.size, "outlines": self.outlines}
        return replace(kind, **own)


_OWN_KEYS = [
    each.name for each in fields(Building) if each.name in {key.name for key in fields(BuildingType)}
]


def footprint_of(kind: BuildingType, position: Place, heading: float) -> Obstacle:
    """Return the ground that a building of this type takes up."""
    size = None if kind.outlines else kind.size or DEFAULT_SIZE
    return Obstacle(position, size=size, outlines=kind.outlines, angle=heading)
