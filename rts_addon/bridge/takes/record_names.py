"""Gives a scene's objects, unit types and rules the names that they have in a scenario."""

import bpy

from ...core.editing.level_patch import RecordKey
from ..blender.members import member_id, split_id
from ..protocols import EditedRecordProperties
from ..storage.rule_names import NOUNS
from ..storage.scene_rules import Keys
from .take_edits import RecordSource

_DELETED = 0  # in the place of a session_uid


class RecordNames:
    """Maps data-blocks to scenario names. Each keeps its first name for a whole play, even if renamed."""

    def __init__(self) -> None:
        self.id_by_uid: dict[int, str] = {}  # of objects, by session_uid
        self.rule_keys: Keys = {}
        self._uid_by_id: dict[str, int] = {}
        self._type_names: dict[int, str] = {}  # by session_uid
        self._type_sources: dict[str, RecordSource] = {}

    def object_id(self, obj: bpy.types.Object) -> str:
        if obj.session_uid not in self.id_by_uid:
            name = obj.name_full
            while name in self._uid_by_id:
                name += "'"  # it has taken the name of something that was renamed or deleted during play
            self.assign(obj, name)
        return self.id_by_uid[obj.session_uid]

    def assign(self, obj: bpy.types.Object, name: str) -> None:
        self.id_by_uid[obj.session_uid], self._uid_by_id[name] = name, obj.session_uid

    def type_name(self, unit_type: bpy.types.ID | None, caravan: bpy.types.Object | None) -> str:
        """Return a unit type's name. A Caravan gets a unit type to itself, since its range is its own."""
        uid = unit_type.session_uid if unit_type else 0
        if uid not in self._type_names:
            name = unit_type.name_full if unit_type else "Unit"
            while name in self._type_names.values():
                name += "'"
            self._type_names[uid] = name
        name = self._type_names[uid] + (f" ({self.object_id(caravan)})" if caravan else "")
        self._type_sources[name] = RecordSource(caravan.session_uid if caravan else 0, unit_type_uid=uid)
        return name

    def unit_type_named(self, name: str) -> bpy.types.ID | None:
        """Return the unit type that has this name in the scenario, whatever it is called now."""
        uid = self._type_sources.get(name, RecordSource()).unit_type_uid
        return next((tree for tree in bpy.data.node_groups if tree.session_uid == uid), None)

    def source_of(self, key: RecordKey) -> RecordSource:
        """Return the object, unit type or rule that a record was read from."""
        section, name = key
        if section == "unit_types":
            return self._type_sources.get(name, RecordSource())
        if section in NOUNS:
            uids = (uid for (kind, uid), known in self.rule_keys.items() if (kind, known) == key)
            return RecordSource(rule_uid=next(uids, 0))
        if section == "stock":
            return RecordSource()
        if name in self._uid_by_id:
            return RecordSource(self._uid_by_id[name])
        owner, number = split_id(name)
        return RecordSource(self._uid_by_id.get(owner, 0), number)

    def key_of(self, row: EditedRecordProperties) -> RecordKey:
        """Return the present name of a row in a take's table of edited records. It reverses `source_of`."""
        section, name = row.section, row.name
        if section == "unit_types":
            name = self.type_name(row.unit_type, row.obj) if row.unit_type else name
        elif section in NOUNS:
            name = self.rule_keys.get((section, row.rule_uid), name)
        elif row.obj:
            name = member_id(self.object_id(row.obj), row.member) if row.member else self.object_id(row.obj)
        elif name and section != "stock":
            while self._uid_by_id.setdefault(name, _DELETED) != _DELETED:
                name += "'"  # another object has taken the deleted one's name
        return section, name
