"""`Scenario`, the validated data that decides the outcome of a play, and its JSON parser."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from ..base.file_io import AnyPath
from ..base.problem import Problem
from ..base.schema import NOT_IN_JSON, Count, NotNegative, Range, decode, encode
from ..movement.common.settings import MovementSettings
from ..movement.formations.shapes import FormationType
from ..navigation.geometry.level import NavigationSettings, Obstacle, Terrain
from .buildings import Building, BuildingType
from .entities import Alliances, Factory, SpawnPoint, Store, Unit, UnitType
from .name_check import NameChecker
from .orders import LevelEdit, Order, Trigger
from .perception import PerceptionSettings
from .preset_inlining import with_presets
from .presets import KINDS, misplaced
from .rule_registry import TABLES
from .rules.abilities import Ability
from .rules.extensions import Extensions, OwnConditions, OwnEffects, OwnSteering
from .rules.job_types import JobType
from .rules.research import Topic

FORMAT = 1
MOST_UNITS = 500_000

_ENTITY_KEYS = ("units", "factories", "stores", "buildings", "spawn_points")
_LEVEL_KEYS = (*TABLES, "research", "stock", "triggers", "alliances", "neutral", *_ENTITY_KEYS)


@dataclass(frozen=True, eq=False)
class Scenario:
    """Holds all that decides the outcome of a play: the level, the rules, the settings and the orders."""

    format: Annotated[int, Range(1, FORMAT)]
    terrain: Terrain
    units: tuple[Unit, ...] = ()
    seed: Annotated[int, Range(0, 2**64)] = 0
    jitter: Annotated[float, Range(0, 10)] = 0.0  # radii by which the seed moves each unit at the start
    duration: NotNegative = 60.0
    unit_types: dict[str, UnitType] = field(default_factory=dict)
    job_types: dict[str, JobType] = field(default_factory=dict)
    abilities: dict[str, Ability] = field(default_factory=dict)
    formations: dict[str, FormationType] = field(default_factory=dict)
    building_types: dict[str, BuildingType] = field(default_factory=dict)
    research: dict[str, Topic] = field(default_factory=dict)
    stock: dict[str, dict[str, Count]] = field(default_factory=dict)  # with which each team starts
    obstacles: tuple[Obstacle, ...] = ()
    factories: tuple[Factory, ...] = ()
    stores: tuple[Store, ...] = ()
    buildings: tuple[Building, ...] = ()
    spawn_points: tuple[SpawnPoint, ...] = ()
    alliances: Alliances = ()
    neutral: tuple[str, ...] = ()  # the teams that neither start a fight nor are attacked unasked
    movement: MovementSettings = field(default_factory=MovementSettings)
    navigation: NavigationSettings = field(default_factory=NavigationSettings)
    perception: PerceptionSettings = field(default_factory=PerceptionSettings)
    triggers: dict[str, Trigger] = field(default_factory=dict)
    orders: tuple[Order, ...] = ()
    extensions: Extensions = field(default_factory=Extensions, metadata=NOT_IN_JSON)

    def __post_init__(self) -> None:
        """Check every name, and store it in the play's one spelling."""
        names, orders = self._admit_all()
        for key in _LEVEL_KEYS:
            object.__setattr__(self, key, getattr(names.speller.level, key))
        object.__setattr__(self, "orders", orders)

    def names(self) -> NameChecker:
        """Return a new checker that knows the level's and the orders' names, for checking further orders."""
        return self._admit_all()[0]

    def level(self) -> LevelEdit:
        """Return the entities and rules that have or hold names, as the edit that would create them."""
        named = tuple(obstacle for obstacle in self.obstacles if obstacle.id is not None)
        return LevelEdit(**{key: getattr(self, key) for key in _LEVEL_KEYS}, obstacles=named)

    def _admit_all(self) -> tuple[NameChecker, tuple[Order, ...]]:
        names, orders = NameChecker(self.level(), self.orders), list(self.orders)
        for index, order in sorted(enumerate(self.orders), key=lambda entry: entry[1].time):
            orders[index] = names.admit(order, f"orders[{index}]")
        return names, tuple(orders)


def parse_scenario(
    data: Any,
    job_types: Mapping[str, JobType] | None = None,
    presets: AnyPath | None = None,
    *,
    effects: OwnEffects | None = None,
    conditions: OwnConditions | None = None,
    steering_models: OwnSteering | None = None,
) -> Scenario:
    """Build a scenario from its JSON form, or raise a Problem that names the key at fault.

    It may also name the given job types, effects, conditions and steering models, and the presets
    in the given folder.
    """
    if not isinstance(data, dict):
        raise Problem("", "a scenario is a JSON object with the keys format, terrain and units")
    data = {key: value for key, value in data.items() if key != "$schema"}  # which is for editors
    version = data.get("format")
    if isinstance(version, int | float) and version > FORMAT:  # its other keys may be unknown here
        raise Problem(
            "format", f"{version} is newer than this version reads ({FORMAT})", "Update RTS Preview"
        )
    if isinstance(units := data.get("units"), list) and len(units) > MOST_UNITS:
        raise Problem("units", f"there are {len(units):,}, and the limit is {MOST_UNITS:,}")
    if job_types and isinstance(data.get("job_types", {}), dict):
        data = data | {"job_types": data.get("job_types", {}) | encode(dict(job_types))}
    folder = Path(presets) if presets else None
    extensions = Extensions(effects or {}, conditions or {}, steering_models or {})
    try:
        with extensions.admitted():
            scenario = decode(Scenario, with_presets(data, folder))
    except Problem as problem:
        for path in misplaced(folder) if folder else ():
            if repr(path.stem) in problem.fault:
                remedy = f"Move {path} into its kind's folder in {folder}: {', '.join(KINDS)}"
                raise Problem(problem.subject, problem.fault, remedy) from None
        raise
    object.__setattr__(scenario, "extensions", extensions)  # `replace` would check every name again
    return scenario
