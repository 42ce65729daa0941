"""Orders: the only way to affect a running world. `KEY` tells them apart in JSON."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from ..base.problem import Problem
from ..base.schema import Count, NotNegative, Point, Positive
from ..movement.common.settings import MovementSettings
from ..movement.formations.shapes import FormationType
from ..navigation.geometry.level import NavigationSettings, Obstacle
from .entities import DEFAULT_TEAM, Factory, Store, Unit, UnitType
from .perception import PerceptionSettings
from .rules.abilities import Ability
from .rules.job_types import JobType
from .rules.research import Topic
from .rules.skills import StanceName


@dataclass(frozen=True)
class Move:
    KEY: ClassVar = "move"
    units: tuple[str, ...]
    move: Point
    time: NotNegative = 0.0
    queue: bool = False
    speed: Positive | None = None
    formation: str = "square"
    facing: float | None = None  # radians; the way it came in if left out
    width: Positive | None = None
    attack: bool = False  # an attack-move: they fight what they meet, and then go on


@dataclass(frozen=True)
class Target:
    """What a right click on a Job Factory or a unit means."""

    KEY: ClassVar = "target"
    units: tuple[str, ...]
    target: str
    time: NotNegative = 0.0
    queue: bool = False


@dataclass(frozen=True)
class Patrol:
    """From where they stand through these points and back, for ever, fighting what they meet."""

    KEY: ClassVar = "patrol"
    units: tuple[str, ...]
    patrol: tuple[Point, ...]
    time: NotNegative = 0.0
    queue: bool = False  # for units on patrol, it adds the points to their round
    formation: str = "square"

    def __post_init__(self) -> None:
        if not self.patrol:
            raise Problem("patrol", "needs at least one point")


@dataclass(frozen=True)
class Stop:
    KEY: ClassVar = "stop"
    units: tuple[str, ...]
    stop: Literal[True] = True
    time: NotNegative = 0.0


@dataclass(frozen=True)
class Resume:
    """Back on to their routes."""

    KEY: ClassVar = "resume"
    units: tuple[str, ...]
    resume: Literal[True] = True
    time: NotNegative = 0.0
    queue: bool = False


@dataclass(frozen=True)
class Stance:
    KEY: ClassVar = "stance"
    units: tuple[str, ...]
    stance: StanceName
    time: NotNegative = 0.0


@dataclass(frozen=True)
class Use:
    """Of the units that have the ability ready, the nearest uses it."""

    KEY: ClassVar = "ability"
    units: tuple[str, ...]
    ability: str
    at: Point | None = None  # for a point or an area
    on: str | None = None  # a unit
    time: NotNegative = 0.0


@dataclass(frozen=True)
class Research:
    KEY: ClassVar = "research"
    research: str
    team: str = DEFAULT_TEAM
    time: NotNegative = 0.0
    cancel: bool = False  # which gives the cost back


@dataclass(frozen=True)
class LevelEdit:
    """Parts of the scenario, in their new form. A unit keeps its place, and none can be added."""

    movement: MovementSettings | None = None
    navigation: NavigationSettings | None = None
    perception: PerceptionSettings | None = None
    unit_types: dict[str, UnitType] = field(default_factory=dict)
    job_types: dict[str, JobType] = field(default_factory=dict)
    abilities: dict[str, Ability] = field(default_factory=dict)
    formations: dict[str, FormationType] = field(default_factory=dict)
    research: dict[str, Topic] | None = None  # the whole tree; what a team has researched stays
    stock: dict[str, dict[str, Count]] | None = None  # the starting stock; teams get the difference
    units: tuple[Unit, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    factories: tuple[Factory, ...] = ()
    stores: tuple[Store, ...] = ()
    remove: tuple[str, ...] = ()  # ids; removed before the rest is applied

    def __post_init__(self) -> None:
        if any(obstacle.id is None for obstacle in self.obstacles):
            raise Problem("obstacles", "an obstacle that is placed during play needs an id")


@dataclass(frozen=True)
class Edit:
    KEY: ClassVar = "edit"
    edit: LevelEdit
    time: NotNegative = 0.0


Queueable = Move | Target | Patrol | Resume
Command = Queueable | Stop | Stance | Use | Research
Order = Command | Edit
