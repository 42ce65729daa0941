"""The conditions that a trigger waits for, and its actions. Each kind is declared here, as one class.

As with orders, the dataclass is the JSON schema, in which the field named by `KEY` tells the kinds apart.
`KIND` and the fields' annotations tell the rest of the add-on how to check, store and show it. `Trigger`
itself and the action `GiveOrder` are in `orders.py`, since they hold orders and an edit holds them.

To add a kind, write its class, list it in its union, and give it a row in `systems/triggers/conditions.py` or
a case in `actions.py` there. Files store the kinds' numbers and the fields' names, so those never change.
"""

import dataclasses
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, get_type_hints

from ..base.open_choices import OpenChoice
from ..base.problem import Problem
from ..base.schema import Count, NotNegative, Place, Positive
from .entities import DEFAULT_TEAM
from .order_kind import (
    DeclaredField,
    FlagField,
    NumberField,
    PointField,
    RuleField,
    TeamField,
    complete_field,
)
from .rules.stats import AtLeastOne


@dataclass(frozen=True)
class TextField(DeclaredField):
    """Free text, or with `names`, the name of a resource, of a trigger, or of a spawn or an army."""

    label: str
    description: str
    names: Literal["resources", "triggers", "groups"] | None = None


@dataclass(frozen=True)
class ObjectField(DeclaredField):
    """The id of something in the level."""

    label: str
    description: str


@dataclass(frozen=True)
class SizeField(DeclaredField):
    """Two lengths, along x and y."""

    label: str
    description: str


@dataclass(frozen=True)
class RecordField(DeclaredField):
    """A nested `record`, whose own fields are declared too."""

    label: str
    description: str
    record: type


@dataclass(frozen=True)
class CommandField(DeclaredField):
    """An order of any kind in `ORDER_KINDS`. Its `time` is not read, and its `units` may be empty."""


@functools.cache
def declared_fields(record: Any) -> dict[str, Any]:
    """Return the declarations of the fields of a condition, an action or a record nested in one, by name."""
    hints = get_type_hints(record, include_extras=True)
    return {
        each.name: complete_field(f"{record.__name__}.{each.name}", each, hints[each.name])
        for each in dataclasses.fields(record)
    }


@dataclass(eq=False)
class TriggerPartKind:
    """Describes one kind of condition or action to the interface. It is the `KIND` of its class."""

    number: int  # of its enum item. Files store it, so a new kind takes a free one
    label: str
    description: str  # the tooltip
    summary: Callable[[Any], str]  # returns the words for one such condition or action in a list

    def __set_name__(self, part_class: Any, _name: str) -> None:
        self.part_class = part_class

    @property
    def identifier(self) -> str:
        """The identifier of its enum item."""
        return str(self.part_class.KEY.upper())

    @property
    def fields(self) -> dict[str, Any]:
        return declared_fields(self.part_class)


AnyTeam = Annotated[str | None, TeamField("Team", "Only units of this team. Leave it empty for any")]
AnyType = Annotated[
    str | None,
    RuleField("unit_types", "Unit Type", "Only units of this type. Leave it empty for any", "unit_type"),
]


@dataclass(frozen=True)
class Area:
    """A disc, or with `size` a box. If its position has a z, it covers only that floor."""

    position: Annotated[Place, PointField()]
    radius: Annotated[Positive, NumberField("Radius", "Of a round area", "LENGTH")] = 5.0
    size: Annotated[tuple[Positive, Positive] | None, SizeField("Size", "Of a rectangular area")] = None
    angle: Annotated[float, NumberField("Angle", "By which a rectangle is turned", "ROTATION")] = 0.0


@dataclass(frozen=True)
class UnitFilter:
    """Chooses the living units that match every key that is given."""

    team: AnyTeam = None
    type: AnyType = None
    area: Annotated[Area | None, RecordField("Area", "Only units that are inside an area", Area)] = None
    group: Annotated[
        str | None, TextField("Group", "Only the units of this spawn or army, or this one unit", "groups")
    ] = None
    idle: Annotated[bool, FlagField("Idle", "Only units that have no order and are not fighting")] = False

    def __str__(self) -> str:
        words = ("idle" if self.idle else "", self.team, self.type or "units")
        places = (f"of {self.group}" if self.group else "", "in the area" if self.area else "")
        return " ".join(filter(None, (*words, *places)))


@dataclass(frozen=True)
class TimeReached:
    """Holds once this many seconds have passed, since the start or since another trigger last fired."""

    KEY: ClassVar = "time"
    KIND: ClassVar = TriggerPartKind(
        0,
        "Time",
        "A time has come",
        lambda part: f"{part.time:g} s after {part.after}" if part.after else f"at {part.time:g} s",
    )
    time: Annotated[NotNegative, NumberField("Time", "How long to wait", "TIME_ABSOLUTE")]
    after: Annotated[
        str | None, TextField("After", "Count from when this trigger fired, not from the start", "triggers")
    ] = None


@dataclass(frozen=True)
class AreaEntered:
    """Holds while enough units are inside an area."""

    KEY: ClassVar = "enter"
    KIND: ClassVar = TriggerPartKind(
        1,
        "Enter Area",
        "Units are inside an area",
        lambda part: f"{part.at_least} {UnitFilter(part.team, part.type, part.enter)}",
    )
    enter: Annotated[Area, RecordField("Area", "Where they have to be", Area)]
    team: AnyTeam = None
    type: AnyType = None
    at_least: Annotated[AtLeastOne, NumberField("At Least", "How many have to be inside")] = 1


@dataclass(frozen=True)
class StockReached:
    """Holds while a team has enough of a resource."""

    KEY: ClassVar = "stock"
    KIND: ClassVar = TriggerPartKind(
        2,
        "Stock",
        "A team has enough of a resource",
        lambda part: f"{part.team} has {part.at_least} {part.stock}",
    )
    stock: Annotated[str, TextField("Resource", "What is counted", "resources")]
    at_least: Annotated[AtLeastOne, NumberField("At Least", "How much it has to have")] = 1
    team: Annotated[str, TeamField("Team", "Whose stock is counted")] = DEFAULT_TEAM


def _count_summary(part: "CountReached") -> str:
    if part.at_most is None:
        return f"at least {part.at_least} {part.count}"
    return f"{f'{part.at_least} to' if part.at_least else 'at most'} {part.at_most} {part.count}"


@dataclass(frozen=True)
class CountReached:
    """Holds while the number of some living units is within limits."""

    KEY: ClassVar = "count"
    KIND: ClassVar = TriggerPartKind(3, "Unit Count", "There are so many units, or so few", _count_summary)
    count: Annotated[UnitFilter, RecordField("Units", "Which units are counted", UnitFilter)]
    at_least: Annotated[Count, NumberField("At Least", "The fewest that there may be")] = 0
    at_most: Annotated[
        Count | None,
        NumberField("At Most", "The most that there may be", checkbox_description="Set an upper limit"),
    ] = None

    def __post_init__(self) -> None:
        if self.at_most is not None and self.at_most < self.at_least:
            raise Problem("at_most", "is below at_least, so the condition can never hold")


@dataclass(frozen=True)
class Died:
    """Holds once a unit has died or a building has fallen, or all units of a spawn or an army are dead."""

    KEY: ClassVar = "dies"
    KIND: ClassVar = TriggerPartKind(
        4, "Death", "A unit, a building or a whole spawn is dead", lambda part: f"{part.dies} dies"
    )
    dies: Annotated[str, TextField("Who", "A unit, a building, a spawn or an army", "groups")]


@dataclass(frozen=True)
class LossesReached:
    """Holds once this many units have died since the trigger last fired, or since the start."""

    KEY: ClassVar = "losses"
    KIND: ClassVar = TriggerPartKind(
        5,
        "Losses",
        "Some number of units have died",
        lambda part: f"{part.losses} {UnitFilter(part.team, part.type)} die",
    )
    losses: Annotated[AtLeastOne, NumberField("Losses", "How many have to die")]
    team: AnyTeam = None
    type: AnyType = None


@dataclass(frozen=True)
class CustomCondition:
    """Holds while a function that the calling program has passed in under this name returns true."""

    KEY: ClassVar = "condition"  # it has no KIND, since Blender has no such functions to offer
    condition: Annotated[str, OpenChoice("conditions")]
    arguments: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class OpenGate:
    """Removes an obstacle."""

    KEY: ClassVar = "open"
    KIND: ClassVar = TriggerPartKind(1, "Open Gate", "Remove an obstacle", lambda part: f"open {part.open}")
    open: Annotated[str, ObjectField("Gate", "The obstacle that is removed")]


@dataclass(frozen=True)
class ShowMessage:
    """Shows a line of text for a while."""

    KEY: ClassVar = "message"
    KIND: ClassVar = TriggerPartKind(2, "Message", "Show a message", lambda part: f'say "{part.message}"')
    message: Annotated[str, TextField("Message", "What is shown")]
    seconds: Annotated[Positive, NumberField("Seconds", "How long it is shown", "TIME_ABSOLUTE")] = 5.0


@dataclass(frozen=True)
class EndPlay:
    """Ends the play with a winner."""

    KEY: ClassVar = "winner"
    KIND: ClassVar = TriggerPartKind(
        3, "End Play", "End the play with a winner", lambda part: f"{part.winner} wins"
    )
    winner: Annotated[str, TeamField("Winner", "The team that has won")]


TriggerCondition = (
    TimeReached | AreaEntered | StockReached | CountReached | Died | LossesReached | CustomCondition
)
