"""What a play's cast was made from, to tell which edits of the scene it cannot follow."""

from typing import Any

from ..scene.army_spawner import MemberTable
from ..scene.scene_scan import SceneScan, SceneUnit


class ProxySignature:
    def __init__(self, scan: SceneScan, roll: MemberTable) -> None:
        self._armies = {_objects_of(scene_unit): scene_unit.army for scene_unit in scan.scene_units}
        self._looks = _looks_of(scan, roll)

    def matches(self, scan: SceneScan, roll: MemberTable) -> bool:
        """Whether the same cast would be made again."""
        return self._looks == _looks_of(scan, roll)

    def has(self, scene_unit: SceneUnit) -> bool:
        """False for one that is new, or no longer has the objects that its puppets have."""
        return _objects_of(scene_unit) in self._armies

    def has_army_of(self, scene_unit: SceneUnit) -> bool:
        return self._armies.get(_objects_of(scene_unit)) == scene_unit.army


def _looks_of(scan: SceneScan, roll: MemberTable) -> tuple[Any, ...]:
    """The members' sizes follow the scene's seed too."""
    return *map(_look_of, scan.scene_units), roll.size.round(3).tobytes()


def _look_of(scene_unit: SceneUnit) -> tuple[Any, ...]:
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
