"""Finds the scene's objects by entity id and by session_uid during play."""

from bpy.types import Object, Scene

from ..blender.change_tracker import changes
from ..scene.scenario_builder import ScenarioBuilder


class ObjectIndex:
    """A cache of two lookup tables, rebuilt after each edit so that it never gives a deleted object."""

    def __init__(self, scene: Scene, builder: ScenarioBuilder) -> None:
        self._scene, self._builder = scene, builder
        self._stamp = -1, -1
        self._by_uid: dict[int, Object] = {}
        self._by_id: dict[str, Object] = {}

    def by_uid(self) -> dict[int, Object]:
        self._refresh()
        return self._by_uid

    def by_id(self) -> dict[str, Object]:
        """Each member of an army maps to the army's tagged object."""
        self._refresh()
        return self._by_id

    def _refresh(self) -> None:
        id_by_uid, members = self._builder.id_by_uid, self._builder.members
        stamp = changes.revision, len(id_by_uid)
        if self._stamp == stamp:
            return
        by_uid = {obj.session_uid: obj for obj in self._scene.objects}
        by_id = {name: by_uid[uid] for uid, name in id_by_uid.items() if uid in by_uid}
        for name in members.keys() & by_id.keys():
            by_id |= dict.fromkeys(members[name], by_id[name])
        self._stamp, self._by_uid, self._by_id = stamp, by_uid, by_id
