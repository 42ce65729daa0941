"""Writes triggers into a scene, field by field. `scene/trigger_reader.py` does the reverse."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bpy.types import Object, Scene

from ...core.scenario.order_kind import NumberField, RuleField
from ...core.scenario.orders import Trigger
from ...core.scenario.triggers import Area, CommandField, ObjectField, RecordField, TextField, declared_fields
from ..blender.members import Members
from ..storage import to_properties
from ..storage.rule_names import find, unit_types_in
from . import order_storage, takes
from .id_references import reference_to


@dataclass(frozen=True)
class TriggerWriter:
    """Adds triggers to a scene. They name objects and unit types as the scene does."""

    scene: Scene
    object_of: Mapping[str, Object]
    members: Members
    area_object: Callable[[Area, str], Object]  # from an area, and a name for it

    @takes.edits.writing()
    def add(self, name: str, trigger: Trigger) -> None:
        entry = to_properties.add_rule(self.scene, "triggers", name)
        for parts, stored in ((trigger.when, entry.when), (trigger.then, entry.then)):
            for part in parts:
                new = stored.add()
                new.kind = part.KEY.upper()
                self._record(new, part, f"{name} Area")
        entry.times = trigger.times or 0
        if trigger.every is not None:
            entry.every = trigger.every

    def _record(self, entry: Any, record: Any, area_name: str) -> None:
        for name, field in declared_fields(record.__class__).items():
            if (value := getattr(record, name)) is not None:
                self._field(entry, field, value, area_name)

    def _field(self, entry: Any, field: Any, value: Any, area_name: str) -> None:
        match field:
            case TextField(names="groups") | ObjectField():
                reference_to(value, self.object_of, self.members).store(getattr(entry, field.name))
            case CommandField():
                order_storage.write(getattr(entry, field.name), value, self.object_of, self.members)
            case RecordField() if field.record is Area:
                setattr(entry, field.name, self.area_object(value, area_name))
            case RecordField():
                self._record(getattr(entry, field.name), value, area_name)
            case _:
                setattr(entry, field.name, value)
        if isinstance(field, RuleField) and (unit_type := find(unit_types_in(self.scene), value)):
            setattr(entry, field.stored, unit_type)
        if isinstance(field, NumberField | RecordField) and hasattr(entry, f"use_{field.name}"):
            setattr(entry, f"use_{field.name}", True)
