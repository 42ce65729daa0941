"""Orders: the only way to affect a running world. `KEY` tells them apart in JSON."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from .movement.formations import FORMATIONS
from .movement.settings import MovementSettings
from .navigation.ground import NavigationSettings, Obstacle
from .pieces import Factory, Store, Unit, UnitType
from .problem import Problem
from .schema import NotNegative, Point, Positive, require_known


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

    def __post_init__(self) -> None:
        require_known("formation", self.formation, FORMATIONS, "formation")


@dataclass(frozen=True)
class Target:
    """What a right click on a Job Factory or a unit means."""

    KEY: ClassVar = "target"
    units: tuple[str, ...]
    target: str
    time: NotNegative = 0.0
    queue: bool = False


@dataclass(frozen=True)
class Stop:
    KEY: ClassVar = "stop"
    units: tuple[str, ...]
    stop: Literal[True] = True
    time: NotNegative = 0.0


@dataclass(frozen=True)
class Changes:
    """Parts of the scenario, in their new form. A unit keeps its place, and none can be added."""

    movement: MovementSettings | None = None
    navigation: NavigationSettings | None = None
    unit_types: dict[str, UnitType] = field(default_factory=dict)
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
    edit: Changes
    time: NotNegative = 0.0


Command = Move | Target | Stop
Order = Move | Target | Stop | Edit
