"""Orders, which are the only way to affect a running world. Each kind is declared here, as one class.

The dataclass is the JSON schema, in which the field named by `KEY` tells the kinds apart. `KIND` and the
fields' annotations (see `order_kind.py`) tell the rest of the add-on how to check, store and show it.

To add a kind, write its class, list it in the unions at the end of this file, and give it a handler in
`systems/orders/dispatch.py`. Files store the kinds' numbers and the fields' names, so those never change.

`Trigger` and `LevelEdit` are here too, since a trigger holds orders, and an edit is an order that holds
triggers.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Literal, get_args

from ..base.problem import Problem
from ..base.schema import Count, Implied, NotNegative, Place, Positive, Range
from ..movement.common.settings import MovementSettings
from ..movement.formations.shapes import FormationType
from ..navigation.geometry.level import NavigationSettings, Obstacle, Terrain
from .buildings import Building, BuildingType
from .entities import DEFAULT_TEAM, Alliances, Factory, SpawnPoint, Store, Unit, UnitType
from .order_kind import (
    BuildingField,
    ChoiceField,
    EntityField,
    FlagField,
    NewIdField,
    NumberField,
    OrderKind,
    PointField,
    RuleField,
    SpawnPointField,
    TeamField,
    UnitsField,
    checked_kinds,
)
from .perception import PerceptionSettings
from .rule_registry import Rules
from .rules.abilities import AT_A_POINT, ON_A_UNIT, Ability
from .rules.job_types import JobType
from .rules.research import Topic
from .rules.skills import STANCE_DESCRIPTIONS, StanceName
from .rules.stats import AtLeastOne
from .triggers import (
    CommandField,
    EndPlay,
    OpenGate,
    RecordField,
    ShowMessage,
    TriggerCondition,
    TriggerPartKind,
    UnitFilter,
)

MOST_QUEUED = 1000  # units in one building's training queue

# The fields that several kinds have.
UnitIds = Annotated[tuple[str, ...], UnitsField()]
Queue = Annotated[bool, FlagField("Queue", "Carry it out after the orders that they have, as with Shift")]
Formation = Annotated[str, RuleField("formations", "Formation", "How they stand", stored_as="formation")]
UnitCount = Annotated[int, Range(1), NumberField("Count", "How many units")]
UnitTypeName = Annotated[str, RuleField("unit_types", "Unit Type", "What they are")]
Heading = Annotated[float, NumberField("Heading", "From +X towards +Y", "ROTATION")]
Cancel = Annotated[bool, FlagField("Cancel", "Cancel it, and get the cost back")]


@dataclass(frozen=True)
class Move:
    """Sends units to a point, where they stop in formation."""

    KEY: ClassVar = "move"
    KIND: ClassVar = OrderKind(
        0, "Move", "Go to a point", lambda text: f"{'attack-move' if text.attack else 'move'} to {text.move}"
    )
    units: UnitIds
    move: Annotated[Place, PointField()]
    time: NotNegative = 0.0
    queue: Queue = False
    speed: Annotated[
        Positive | None, NumberField("Speed", "At 0, that of the slowest of them", "VELOCITY")
    ] = None
    formation: Formation = "square"
    facing: Annotated[  # radians
        float | None,
        NumberField(
            "Facing",
            "From +X towards +Y",
            "ROTATION",
            checkbox_description="Face a given way, and not the way that they came in",
        ),
    ] = None
    width: Annotated[Positive | None, NumberField("Width", "At 0, the formation's own", "LENGTH")] = None
    attack: Annotated[bool, FlagField("Attack", "Fight what they meet on the way")] = False


@dataclass(frozen=True)
class Target:
    """Sends units to the job that a Job Factory or a unit offers, as a right click on it does."""

    KEY: ClassVar = "target"
    KIND: ClassVar = OrderKind(
        1,
        "Target",
        "What a right click on a Job Factory or a unit means",
        lambda text: f"target {text.target}",
    )
    units: UnitIds
    target: Annotated[str, EntityField()]
    time: NotNegative = 0.0
    queue: Queue = False


@dataclass(frozen=True)
class Patrol:
    """Sends units from where they stand through these points and back, for ever, fighting what they meet."""

    KEY: ClassVar = "patrol"
    KIND: ClassVar = OrderKind(
        3,
        "Patrol",
        "Go through some points and back, for ever",
        lambda text: f"patrol to {text.patrol}",
        marker="escort",
    )
    units: UnitIds
    patrol: Annotated[tuple[Place, ...], PointField(many=True)]
    time: NotNegative = 0.0
    queue: Queue = False  # for units on patrol, it adds the points to their round
    formation: Formation = "square"

    def __post_init__(self) -> None:
        if not len(self.patrol):
            raise Problem("patrol", "needs at least one point")


@dataclass(frozen=True)
class Stop:
    """Cancels the units' current and queued orders."""

    KEY: ClassVar = "stop"
    KIND: ClassVar = OrderKind(2, "Stop", "Drop all orders", lambda _: "stop")
    units: UnitIds
    stop: Literal[True] = True
    time: NotNegative = 0.0


@dataclass(frozen=True)
class Resume:
    """Sends units back on to their routes."""

    KEY: ClassVar = "resume"
    KIND: ClassVar = OrderKind(4, "Resume", "Go back on to the route", lambda _: "resume")
    units: UnitIds
    resume: Literal[True] = True
    time: NotNegative = 0.0
    queue: Queue = False


@dataclass(frozen=True)
class Stance:
    """Changes what units do about enemies by themselves."""

    KEY: ClassVar = "stance"
    KIND: ClassVar = OrderKind(
        5, "Stance", "Change what they do about enemies by themselves", lambda text: f"{text.stance} stance"
    )
    units: UnitIds
    stance: Annotated[
        StanceName,
        ChoiceField("Stance", "What they do about enemies by themselves", STANCE_DESCRIPTIONS, "hold"),
    ]
    time: NotNegative = 0.0


def _ability_aims(key: str, rules: Rules) -> tuple[str, ...]:
    """An ability for a point or an area may also be used on a unit, where that unit stands."""
    target = rules.abilities[key].target if key in rules.abilities else None
    if target in AT_A_POINT:
        return "at", "on"
    return ("on",) if target in ON_A_UNIT else ()


def _ability_summary(text: Any) -> str:
    if text.on:
        return f"{text.ability} on {text.on}"
    return f"{text.ability} at {text.at}" if text.at else text.ability


@dataclass(frozen=True)
class Use:
    """Uses an ability. Of the units that have it ready, the nearest does so."""

    KEY: ClassVar = "ability"
    KIND: ClassVar = OrderKind(6, "Ability", "Use an ability", _ability_summary, aims=_ability_aims)
    units: UnitIds
    ability: Annotated[str, RuleField("abilities", "Ability", "What they use")]
    at: Annotated[Place | None, PointField()] = None  # for a point or an area
    on: Annotated[str | None, EntityField(units_only=True)] = None
    time: NotNegative = 0.0


@dataclass(frozen=True)
class Research:
    """Starts or cancels a team's research of a topic."""

    KEY: ClassVar = "research"
    KIND: ClassVar = OrderKind(
        7,
        "Research",
        "Start or cancel a topic",
        lambda text: f"{'cancel' if text.cancel else 'research'} {text.research}",
    )
    research: Annotated[str, RuleField("research", "Topic", "What is researched")]
    team: Annotated[str, TeamField("Team", "Whose order it is")] = DEFAULT_TEAM
    time: NotNegative = 0.0
    cancel: Cancel = False


@dataclass(frozen=True)
class Train:
    """Adds units to a building's training queue, or with `cancel` takes the last of their type off it."""

    KEY: ClassVar = "train"
    KIND: ClassVar = OrderKind(
        20,
        "Train",
        "Queue units at a building, or cancel them",
        lambda text: f"{'cancel' if text.cancel else 'train'} {text.count} {text.train} at {text.building}",
    )
    train: UnitTypeName
    building: Annotated[str, BuildingField()]
    count: UnitCount = 1
    time: NotNegative = 0.0
    cancel: Cancel = False


@dataclass(frozen=True)
class Rally:
    """Sets where a building's trained units go: to a point, or to a target. With neither, they stay."""

    KEY: ClassVar = "rally"
    KIND: ClassVar = OrderKind(
        21,
        "Rally",
        "Set where a building's new units go",
        lambda text: f"rally {text.rally} at {text.on or text.at or 'its door'}",
    )
    rally: Annotated[str, BuildingField()]
    at: Annotated[Place | None, PointField()] = None
    on: Annotated[str | None, EntityField()] = None  # which goes before `at`
    time: NotNegative = 0.0


@dataclass(frozen=True)
class Build:
    """Places a building, which the units' team pays for at once, and sends them to work on it."""

    KEY: ClassVar = "build"
    KIND: ClassVar = OrderKind(
        22, "Build", "Place a building, and work on it", lambda text: f"build {text.build} at {text.at}"
    )
    units: UnitIds
    build: Annotated[str, RuleField("building_types", "Building Type", "What they build")]
    at: Annotated[Place, PointField()]
    heading: Heading = 0.0
    id: Annotated[str | None, NewIdField()] = None  # TYPE:1, TYPE:2 and so on if left out
    time: NotNegative = 0.0
    queue: Queue = False  # it is still placed at once, and only the work waits


@dataclass(frozen=True)
class Spawn:
    """Brings new units into play, on free ground round a point or a spawn point."""

    KEY: ClassVar = "spawn"
    KIND: ClassVar = OrderKind(
        10,
        "Spawn",
        "Bring new units into play",
        lambda text: f"spawn {text.count} {text.spawn} at {text.spawn_point or text.at}",
    )
    spawn: UnitTypeName
    at: Annotated[Place | None, PointField()] = None
    id: Annotated[str | None, NewIdField()] = None  # its units are ID#0, ID#1 and so on
    team: Annotated[str | None, TeamField("Team", "Whose order it is", may_be_new=True)] = None
    count: UnitCount = 1
    spawn_point: Annotated[str | None, SpawnPointField()] = None  # which goes before `at`
    heading: Heading = 0.0
    time: NotNegative = 0.0

    @property
    def series(self) -> str:
        """The part of its units' ids before the number."""
        return self.id or self.spawn_point or self.spawn


Queueable = Move | Target | Patrol | Resume | Build  # the kinds that have the field `queue`
Command = Queueable | Stop | Stance | Use | Research | Train | Rally | Spawn  # what a player can order


def _order_summary(action: "GiveOrder") -> str:
    return action.order.KIND.label.lower() + (f": {action.to}" if action.to else "")


@dataclass(frozen=True)
class GiveOrder:
    """Gives an order: to the units that `to` chooses, else to its own, else to those just spawned."""

    KEY: ClassVar = "order"
    KIND: ClassVar = TriggerPartKind(0, "Order", "Give an order, spawn or train", _order_summary)
    order: Annotated[Command, CommandField(), Implied(("units",))]
    to: Annotated[UnitFilter | None, RecordField("To", "Which units get the order", UnitFilter)] = None


TriggerAction = GiveOrder | OpenGate | ShowMessage | EndPlay


@dataclass(frozen=True)
class Trigger:
    """Carries out its actions, in order, when all of its conditions hold. See `triggers.py` for both."""

    when: tuple[TriggerCondition, ...] = ()
    then: tuple[TriggerAction, ...] = ()
    every: NotNegative | None = None  # seconds after which it fires again, if its conditions hold
    times: AtLeastOne | None = None  # the most that it fires; if left out, once, or with `every` for ever


@dataclass(frozen=True)
class LevelEdit:
    """Holds the new form of each part of the level that changes. A unit with a new id is added."""

    movement: MovementSettings | None = None
    navigation: NavigationSettings | None = None
    perception: PerceptionSettings | None = None
    unit_types: dict[str, UnitType] = field(default_factory=dict)
    job_types: dict[str, JobType] = field(default_factory=dict)
    abilities: dict[str, Ability] = field(default_factory=dict)
    formations: dict[str, FormationType] = field(default_factory=dict)
    building_types: dict[str, BuildingType] = field(default_factory=dict)
    research: dict[str, Topic] | None = None  # the whole tree; what a team has researched stays
    stock: dict[str, dict[str, Count]] | None = None  # the starting stock; teams get the difference
    units: tuple[Unit, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    factories: tuple[Factory, ...] = ()
    stores: tuple[Store, ...] = ()
    buildings: tuple[Building, ...] = ()
    remove: tuple[str, ...] = ()  # ids; removed before the rest is applied
    terrain: Terrain | None = None
    triggers: dict[str, Trigger] | None = None  # all of them; one that keeps its name keeps its past firings
    spawn_points: tuple[SpawnPoint, ...] = ()
    alliances: Alliances | None = None  # all of them
    neutral: tuple[str, ...] | None = None  # all neutral teams

    def __post_init__(self) -> None:
        if any(obstacle.id is None for obstacle in self.obstacles):
            raise Problem("obstacles", "an obstacle that is placed during play needs an id")

    def sites(self) -> tuple[Any, ...]:
        """Return all entities but the units."""
        return *self.factories, *self.stores, *self.obstacles, *self.buildings, *self.spawn_points


@dataclass(frozen=True)
class Edit:
    """Changes the level during play."""

    KEY: ClassVar = "edit"
    edit: LevelEdit
    time: NotNegative = 0.0


Order = Command | Edit  # an Edit has no KIND, since a take stores it as patches

ORDER_KINDS = checked_kinds(get_args(Command))
CONDITION_KINDS = tuple(part.KIND for part in get_args(TriggerCondition) if hasattr(part, "KIND"))
ACTION_KINDS = tuple(part.KIND for part in get_args(TriggerAction))


def units_of(order: Order) -> tuple[str, ...]:
    """Return the ids of the units that get an order. Some kinds have none."""
    return getattr(order, "units", ())


def with_fields(order: Command, values: dict[str, Any]) -> Command:
    """Return a copy of the order with these values, for code that finds the fields through its `KIND`."""
    return replace(order, **values) if values else order
