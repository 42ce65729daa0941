"""The units, unit types, Job Factories and stores of a scenario."""

import re
from dataclasses import dataclass, field, fields
from typing import Annotated

from ..base.problem import Problem
from ..base.schema import Count, NotNegative, Place, Point, Positive, Range
from .animation.clips import AnimationSpec
from .rules.effects import Effect, require_blow_effects
from .rules.skills import Skill, StanceName
from .rules.stats import UNIT_STATS, AtLeastOne, Locomotion, UnitStats

DEFAULT_TEAM = "blue"
VISION_IN_RADII, VISION_IN_RANGES = 16, 1.25  # by default a unit sees the further of these
MEMBER_ID = "{}#{}"  # of a spawned unit: the name of its series, and a count from 0

_MEMBER = re.compile(r"(.+)#(0|[1-9][0-9]{0,17})", re.DOTALL)

Alliances = tuple[tuple[str, ...], ...]  # each holds teams that are friends of each other
Outlines = tuple[tuple[Point, ...], ...]  # simple polygons, relative to a position


@dataclass(frozen=True)
class UnitType(UnitStats, AnimationSpec):
    """What the units of one kind share: their stats, their animation, and the jobs and skills they have."""

    jobs: tuple[str, ...] | None = None  # the work that it takes; all if left out. Any unit can escort
    skills: tuple[Skill, ...] = ()
    caravan_range: Positive | None = None  # makes it a Caravan, which the navigation mesh surrounds
    fires_on_the_move: bool = False
    stagger: NotNegative | None = None  # seconds for which a hit stops it; its hit clip's length if left out
    effects: tuple[Effect, ...] = ()  # of each attack, besides its damage
    stance: StanceName = "aggressive"
    abilities: tuple[str, ...] = ()
    offers: tuple[str, ...] = ()  # the jobs that it gives to its friends, as an elder gives follow
    walks_through_friends: bool = False  # while it works, so that workers never jam
    locomotion: Locomotion = "legs"
    scale: Positive = 1.0  # the `Unit.scale` of those that are spawned or trained
    cost: dict[str, Count] = field(default_factory=dict)  # paid when its training starts

    def __post_init__(self) -> None:
        super().__post_init__()
        require_blow_effects(self.effects)


@dataclass(frozen=True)
class Unit:
    """One unit, as it starts. A stat or a setting that is left out comes from its type."""

    id: str
    position: Place
    type: str | None = None
    team: str = DEFAULT_TEAM
    heading: float = 0.0
    radius: Positive | None = None
    speed: NotNegative | None = None
    health: Positive | None = None
    vision: NotNegative | None = None
    damage: NotNegative | None = None
    scale: Positive = 1.0  # of its model, and so of its clips' speeds
    range: NotNegative | None = None
    stance: StanceName | None = None
    offers: tuple[str, ...] | None = None
    health_share: Annotated[float, Range(0.001, 1)] | None = None  # with which it starts
    route: tuple[Place, ...] | None = None  # it follows this by itself; in a loop, if the ends meet
    height: Positive | None = None
    length: Positive | None = None
    turning_radius: Positive | None = None

    def __post_init__(self) -> None:
        if self.route is not None and len({tuple(point[:2]) for point in self.route}) < 2:
            raise Problem("route", "needs at least two different points")

    def copy_at(self, id: str, position: Place, heading: float, scale: float) -> "Unit":
        """Return a unit like this one. It takes a third of the time of `replace`, which counts in an army."""
        copy = object.__new__(Unit)
        vars(copy).update(vars(self), id=id, position=position, heading=heading, scale=scale)
        return copy


# The stats for which a single unit may have a value of its own.
PER_UNIT_STATS = tuple(each.name for each in fields(Unit) if each.name in UNIT_STATS)


@dataclass(frozen=True)
class FactoryType:
    """A Job Factory preset: the keys of a `Factory` that do not depend on where it stands."""

    job: str
    radius: Positive | None = None
    amount: Count = 30
    per_stroke: AtLeastOne = 5
    resource: str | None = None
    places: AtLeastOne | None = None
    drops_chunks: bool = False
    cost: dict[str, Count] | None = None


@dataclass(frozen=True)
class Factory:
    """A Job Factory: a place, such as a tree or a building site, that gives its job to units sent there."""

    id: str
    job: str
    position: Place
    radius: Positive = 0.5
    amount: Count = FactoryType.amount  # of its resource, or of work
    per_stroke: AtLeastOne = FactoryType.per_stroke
    resource: str | None = None  # the job's own if left out
    places: AtLeastOne | None = None  # how many work at it at once; as many as fit if left out
    drops_chunks: bool = False  # what is cut falls as loose chunks, which anyone may gather
    cost: dict[str, Count] | None = None  # the job's own if left out
    outlines: Outlines | None = None  # its footprint, which `radius` then only bounds; a disc if left out
    top: float | None = None  # the z of its highest point, which flyers clear

    def __post_init__(self) -> None:
        require_polygons(self.outlines)


@dataclass(frozen=True)
class Store:
    """A drop-off point, to which a team's units deliver resources."""

    id: str
    position: Place
    radius: Positive = 1.0
    team: str = DEFAULT_TEAM
    outlines: Outlines | None = None  # as a Job Factory's
    top: float | None = None  # likewise

    def __post_init__(self) -> None:
        require_polygons(self.outlines)


@dataclass(frozen=True)
class SpawnPoint:
    """A named place at which a team's units come into play: in timed waves, or when an order says so."""

    id: str
    position: Place
    type: str | None = None
    team: str = DEFAULT_TEAM
    count: AtLeastOne = 1  # of each wave
    time: NotNegative = 0.0  # of the first wave
    interval: Positive = 10.0  # seconds from one wave to the next
    waves: Count = 1  # with 0, only orders and triggers spawn here
    rally: Place | None = None  # to which new units go, fighting what they meet
    heading: float = 0.0


def split_member_id(name: str) -> tuple[str, int] | None:
    """Return the series and the number in an id of the form `MEMBER_ID`, or None for any other id."""
    return (found[1], int(found[2])) if (found := _MEMBER.fullmatch(name)) else None


def require_polygons(outlines: Outlines | None) -> None:
    if outlines is not None and min((len(set(map(tuple, outline))) for outline in outlines), default=0) < 3:
        raise Problem("outlines", "needs at least one outline, and each needs at least 3 different points")
