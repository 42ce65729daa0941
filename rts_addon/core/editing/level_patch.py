"""Patches, which are the field-by-field differences between two states of a level.

An `Edit` order carries whole records, so replaying a stored one would also put back every field that the user
has changed since. A patch holds only the fields that changed, as JSON values, and so can be laid over a level
that has moved on.
"""

from collections.abc import Callable
from typing import Any

from ..base.schema import decode, encode
from ..movement.common.settings import MovementSettings
from ..movement.formations.shapes import FormationType
from ..navigation.geometry.level import NavigationSettings, Obstacle
from ..scenario.buildings import Building, BuildingType
from ..scenario.entities import Factory, SpawnPoint, Store, Unit, UnitType
from ..scenario.orders import LevelEdit, Trigger
from ..scenario.perception import PerceptionSettings
from ..scenario.rules.abilities import Ability
from ..scenario.rules.job_types import JobType
from ..scenario.rules.research import Topic
from ..scenario.scenario import Scenario
from .trigger_references import IDS, map_nested_references

Level = dict[str, dict[str, Any]]  # records by section and name. Their order breaks ties in the game
RecordKey = tuple[str, str]  # a section and a name
Fields = dict[str, Any]  # JSON values by field. None stands for a field that is left out
Patch = dict[RecordKey, Fields]

PRESENT = ""  # the pseudo-field that says whether the record is in the level

# The sections, with the class of their records. A record of any other section is a flat JSON object.
SETTINGS = {"movement": MovementSettings, "navigation": NavigationSettings, "perception": PerceptionSettings}
TABLES = {
    "unit_types": UnitType,
    "job_types": JobType,
    "abilities": Ability,
    "formations": FormationType,
    "building_types": BuildingType,
}
ENTITIES = {
    "units": Unit,
    "obstacles": Obstacle,
    "factories": Factory,
    "stores": Store,
    "buildings": Building,
    "spawn_points": SpawnPoint,
}
TEAM_LISTS = ("alliances", "neutral")  # each has one record with an empty name, or none if the list is empty
WHOLE_TABLES = ("research", "stock", "triggers", *TEAM_LISTS)  # an Edit replaces these as a whole
_CLASSES: dict[str, type] = SETTINGS | TABLES | ENTITIES | {"research": Topic, "triggers": Trigger}

_SHAPE = "shape"  # an obstacle's fields only make sense together, so they are patched as one
_NESTED = ("clips", "states")  # tables of a unit type, whose entries are patched one by one
# The fields that name other records, with the section that those are in.
_REFERENCES = {
    **dict.fromkeys(("type", "unit_types", "trains", "unlocks_units"), "unit_types"),
    **dict.fromkeys(("job", "jobs", "offers"), "job_types"),
    **dict.fromkeys(("abilities", "unlocks"), "abilities"),
    **dict.fromkeys(("children", "researches"), "research"),
    "unlocks_buildings": "building_types",
}


def level_of(source: LevelEdit | Scenario) -> Level:
    """Return the records of a scenario or of an edit. A setting is one record, with an empty name."""
    level: Level = {key: {"": value} if (value := getattr(source, key)) else {} for key in SETTINGS}
    level |= {
        key: dict(getattr(source, key) or {}) for key in (*TABLES, *WHOLE_TABLES) if key not in TEAM_LISTS
    }
    for key in TEAM_LISTS:
        level[key] = {"": {key: encode(teams)}} if (teams := getattr(source, key)) else {}
    return level | {key: {each.id: each for each in getattr(source, key) if each.id} for key in ENTITIES}


def changes_of(level: Level, remove: tuple[str, ...] = ()) -> LevelEdit:
    """Convert records back to an edit, as the reverse of `level_of`. Sections may be missing."""
    parts: dict[str, Any] = {key: level[key][""] for key in SETTINGS if level.get(key)}
    parts |= {key: level[key] for key in (*TABLES, *WHOLE_TABLES) if key in level}
    parts |= {key: tuple(level[key].values()) for key in ENTITIES if key in level}
    for key in parts.keys() & TEAM_LISTS:
        parts[key] = getattr(decode(LevelEdit, level[key].get("", {key: []})), key)
    return LevelEdit(**parts, remove=remove)


def fields_of(section: str, record: Any) -> Fields:
    """Return a record as flat JSON fields, without its id."""
    fields = {
        field: value for field, value in encode(record).items() if section not in ENTITIES or field != "id"
    }
    if section == "obstacles":
        return {_SHAPE: fields}
    if section == "unit_types":
        for table in _NESTED:
            fields |= {f"{table}/{name}": value for name, value in fields.pop(table, {}).items()}
    return fields


def record_of(key: RecordKey, fields: Fields) -> Any:
    """Build a record from its flat fields. Fields that do not fit together raise a Problem."""
    section, name = key
    values = {field: value for field, value in fields.items() if field != PRESENT and value is not None}
    if section not in _CLASSES:
        return values
    if section == "obstacles":
        values = dict(values[_SHAPE])
    for field in [field for field in values if "/" in field]:
        table, _, entry = field.partition("/")
        values.setdefault(table, {})[entry] = values.pop(field)
    return decode(_CLASSES[section], values | {"id": name} if section in ENTITIES else values, name)


def changed_fields(old: Fields, new: Fields) -> Fields:
    """Return the new values of the fields that differ."""
    return {field: new.get(field) for field in old | new if old.get(field) != new.get(field)}


def map_references(section: str, fields: Fields, rename: Callable[[str, Any], Any]) -> Fields:
    """Pass each name of another record through `rename(section, name)`.

    A name for which it gives None is dropped from its list, or together with its field.
    """
    if section not in _CLASSES:
        return fields
    if section == "triggers":
        return map_nested_references(fields, rename)
    mapped = {}
    references = _REFERENCES | {"type": "building_types"} if section == "buildings" else _REFERENCES
    for field, value in fields.items():
        if value is not None and field == "upgrades":
            mapped[field] = [map_references(section, upgrade, rename) for upgrade in value]
        elif field == "rally" and isinstance(value, str | int):  # a target, and not a place
            mapped[field] = rename(IDS, value)
        elif value is None or field not in references:
            mapped[field] = value
        elif isinstance(value, list):
            names = (rename(references[field], name) for name in value)
            mapped[field] = [name for name in names if name is not None]
        elif (name := rename(references[field], value)) is not None:
            mapped[field] = name
    return mapped
