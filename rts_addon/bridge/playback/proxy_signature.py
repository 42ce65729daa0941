"""Records what a preview's proxies were made from, to tell which edits of the scene they cannot follow."""

from ..scene.army_spawner import MemberTable
from ..scene.scene_scan import SceneScan, SceneUnit


class ProxySignature:
    """A fingerprint of each unit's name, objects, height, forward axis and army."""

    def __init__(self, scan: SceneScan, member_table: MemberTable) -> None:
        self._armies = {_objects_of(scene_unit): scene_unit.army for scene_unit in scan.scene_units}
        self._fingerprint = _fingerprint_of(scan, member_table)

    def matches(self, scan: SceneScan, member_table: MemberTable) -> bool:
        """Whether the same proxies would be made again."""
        return self._fingerprint == _fingerprint_of(scan, member_table)

    def has(self, scene_unit: SceneUnit) -> bool:
        """False for one that is new, or no longer has the objects that its puppets have."""
        return _objects_of(scene_unit) in self._armies

    def has_army_of(self, scene_unit: SceneUnit) -> bool:
        return self._armies.get(_objects_of(scene_unit)) == scene_unit.army


def _fingerprint_of(scan: SceneScan, member_table: MemberTable) -> tuple[object, ...]:
    """The members' sizes follow the scene's seed too."""
    return *map(_unit_fingerprint, scan.scene_units), member_table.size.round(3).tobytes()


def _unit_fingerprint(scene_unit: SceneUnit) -> tuple[object, ...]:
    forward = scene_unit.unit_type and scene_unit.unit_type.forward
    return (
        scene_unit.obj.name_full,
        _objects_of(scene_unit),
        f"{scene_unit.size.height:.4g}",
        forward,
        scene_unit.army,
    )


def _objects_of(scene_unit: SceneUnit) -> tuple[int, ...]:
    return tuple(part.obj.session_uid for part in scene_unit.parts)
