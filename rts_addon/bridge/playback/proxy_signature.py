"""Records what a preview's proxies were made from, to tell which edits of the scene they cannot follow."""

from ..scene.army_spawner import MemberTable
from ..scene.scene_scan import SceneScan
from ..scene.scene_unit import SceneUnit


class ProxySignature:
    """A fingerprint of each unit's name, objects, height, forward axis and army."""

    def __init__(self, scan: SceneScan, member_table: MemberTable) -> None:
        self._starting = _starting(scan, member_table)
        self._fingerprints: dict[int, tuple[object, ...]] = {}  # by the tagged object's session_uid
        self._armies: dict[tuple[int, ...], object] = {}  # by those of its parts
        self.add_new(scan)

    def add_new(self, scan: SceneScan) -> None:
        """Take in the units and the models that have been added to the scene."""
        for scene_unit in filter(self.is_new, scan.units_and_models):
            self._fingerprints[scene_unit.obj.session_uid] = _fingerprint(scene_unit)
            self._armies[scene_unit.part_uids] = scene_unit.army

    def matches(self, scan: SceneScan, member_table: MemberTable) -> bool:
        """Whether the same proxies would be made again."""
        now = {each.obj.session_uid: _fingerprint(each) for each in scan.units_and_models}
        return (self._fingerprints, self._starting) == (now, _starting(scan, member_table))

    def is_new(self, scene_unit: SceneUnit) -> bool:
        return scene_unit.obj.session_uid not in self._fingerprints

    def has_other_parts(self, scene_unit: SceneUnit) -> bool:
        """Whether it no longer has the objects that its puppets have."""
        return not self.is_new(scene_unit) and scene_unit.part_uids not in self._armies

    def has_other_army(self, scene_unit: SceneUnit) -> bool:
        return self._armies.get(scene_unit.part_uids, scene_unit.army) != scene_unit.army


def _starting(scan: SceneScan, member_table: MemberTable) -> tuple[object, ...]:
    """The order of the starting units, and their members' sizes, which follow the scene's seed too."""
    starting = scan.scene_units[: member_table.scene_unit.max(initial=-1) + 1]
    return *(each.obj.session_uid for each in starting), member_table.size.round(3).tobytes()


def _fingerprint(scene_unit: SceneUnit) -> tuple[object, ...]:
    forward = scene_unit.unit_type and scene_unit.unit_type.forward
    return scene_unit.obj.name_full, scene_unit.part_uids, scene_unit.scale, forward, scene_unit.army
