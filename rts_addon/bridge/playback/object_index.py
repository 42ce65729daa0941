"""Finds the scene's objects by entity id and by session_uid during play."""

from bpy.types import Object, Scene

from ...core.scenario.orders import Command, with_fields
from ..blender.caches import Cache
from ..blender.change_tracker import changes
from ..scene.scenario_builder import ScenarioBuilder

_Tables = tuple[dict[int, Object], dict[str, Object]]  # by session_uid, and by entity id


class ObjectIndex:
    """A cache of two lookup tables, rebuilt after each edit so that it never gives a deleted object."""

    def __init__(self, scene: Scene, builder: ScenarioBuilder) -> None:
        self._scene, self._builder = scene, builder
        self._cache: Cache[None, _Tables] = Cache()

    def by_uid(self) -> dict[int, Object]:
        return self._tables()[0]

    def by_id(self) -> dict[str, Object]:
        """Each member of an army maps to the army's tagged object."""
        return self._tables()[1]

    def without_deleted(self, command: Command) -> Command | None:
        """Take the units whose objects have been deleted out of an order. Returns None if it had no others.

        A take would keep such a unit by its name, which another object may have by the time of a replay.
        """
        deleted = set(self._builder.id_by_uid.values()).difference(self.by_id())
        if not deleted or not (units := getattr(command, "units", ())):
            return command
        deleted.update(*(self._builder.members.get(name, ()) for name in tuple(deleted)))
        left = tuple(name for name in units if name not in deleted)
        return with_fields(command, {"units": left}) if left else None

    def _tables(self) -> _Tables:
        return self._cache.get(None, (changes.revision, len(self._builder.id_by_uid)), self._build)

    def _build(self) -> _Tables:
        id_by_uid, members = self._builder.id_by_uid, self._builder.members
        by_uid = {obj.session_uid: obj for obj in self._scene.objects}
        by_id = {name: by_uid[uid] for uid, name in id_by_uid.items() if uid in by_uid}
        for name in members.keys() & by_id.keys():
            by_id |= dict.fromkeys(members[name], by_id[name])
        return by_uid, by_id
