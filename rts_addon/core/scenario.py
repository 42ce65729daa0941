"""A scenario: all that decides the outcome of a play."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from .movement.settings import MovementSettings
from .navigation.ground import NavigationSettings, Obstacle, Terrain
from .orders import Changes, Edit, Order, Target
from .pieces import Factory, Store, Unit, UnitType
from .presets import unit_type_presets
from .problem import Problem
from .schema import NotNegative, Range, decode, require_known

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Scenario:
    format: Annotated[int, Range(1, FORMAT)]
    terrain: Terrain
    units: tuple[Unit, ...]
    seed: Annotated[int, Range(0, 2**64)] = 0
    duration: NotNegative = 60.0
    unit_types: dict[str, UnitType] = field(default_factory=dict)
    obstacles: tuple[Obstacle, ...] = ()
    factories: tuple[Factory, ...] = ()
    stores: tuple[Store, ...] = ()
    movement: MovementSettings = field(default_factory=MovementSettings)
    navigation: NavigationSettings = field(default_factory=NavigationSettings)
    orders: tuple[Order, ...] = ()

    def __post_init__(self) -> None:
        names = Names(self)
        for index, order in sorted(enumerate(self.orders), key=lambda entry: entry[1].time):
            names.admit(order, f"orders[{index}]")


def parse_scenario(data: Any) -> Scenario:
    """A scenario from its JSON form, or a Problem that names the key at fault."""
    if not isinstance(data, dict):
        raise Problem("", "a scenario is a JSON object with the keys format, terrain and units")
    version = data.get("format")
    if isinstance(version, int | float) and version > FORMAT:  # its other keys may be unknown here
        raise Problem(
            "format", f"{version} is newer than this version reads ({FORMAT})", "Update RTS Preview"
        )
    return decode(Scenario, data)


class Names:
    """The ids that orders may use."""

    def __init__(self, scenario: Scenario) -> None:
        self._all: set[str] = set()
        self._types = {*unit_type_presets(), *scenario.unit_types}
        self._units = dict.fromkeys(unit.id for unit in scenario.units)
        self._targets = self._units | dict.fromkeys(factory.id for factory in scenario.factories)
        for key in ("units", "factories", "stores", "obstacles"):
            for index, piece in enumerate(getattr(scenario, key)):
                if piece.id in self._all:
                    raise Problem(f"{key}[{index}].id", f"{piece.id!r} is used twice", "Give each its own id")
                if piece.id is not None:
                    self._all.add(piece.id)
        self._require_types(scenario.units, self._types, "units")

    def admit(self, order: Order, key: str) -> None:
        """Refuse an order that names something unknown, and learn the names that it brings."""
        if isinstance(order, Edit):
            self._admit_changes(order.edit, f"{key}.edit")
            return
        for name in order.units:
            require_known(f"{key}.units", name, self._units, "unit")
        if isinstance(order, Target):
            require_known(f"{key}.target", order.target, self._targets, "Job Factory or unit")

    def _admit_changes(self, changes: Changes, key: str) -> None:
        for name in changes.remove:
            require_known(f"{key}.remove", name, self._all, "id")
        for unit in changes.units:
            require_known(f"{key}.units", unit.id, self._units, "unit")
        self._require_types(changes.units, self._types | set(changes.unit_types), f"{key}.units")
        placed = [
            piece.id for pieces in (changes.factories, changes.stores, changes.obstacles) for piece in pieces
        ]
        if taken := [name for name in placed if name in self._units]:
            raise Problem(key, f"{taken[0]!r} is the id of a unit", "Give each its own id")
        self._types.update(changes.unit_types)
        self._all.update(filter(None, placed))
        self._targets.update(dict.fromkeys(factory.id for factory in changes.factories))

    @staticmethod
    def _require_types(units: tuple[Unit, ...], types: set[str], key: str) -> None:
        for index, unit in enumerate(units):
            if unit.type is not None:
                require_known(f"{key}[{index}].type", unit.type, types, "unit type")
