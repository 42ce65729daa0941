"""What a play's cast was made from, to tell which edits of the scene it cannot follow."""

from typing import Any

from ..scene.army_spawner import MemberTable
from ..scene.scene_scan import SceneScan, SceneUnit


class ProxySignature:
    def __init__(self, survey: SceneScan, roll: MemberTable) -> None:
        self._armies = {_objects_of(actor): actor.army for actor in survey.actors}
        self._looks = _looks_of(survey, roll)

    def matches(self, survey: SceneScan, roll: MemberTable) -> bool:
        """Whether the same cast would be made again."""
        return self._looks == _looks_of(survey, roll)

    def has(self, actor: SceneUnit) -> bool:
        """False for one that is new, or no longer has the objects that its puppets have."""
        return _objects_of(actor) in self._armies

    def has_army_of(self, actor: SceneUnit) -> bool:
        return self._armies.get(_objects_of(actor)) == actor.army


def _looks_of(survey: SceneScan, roll: MemberTable) -> tuple[Any, ...]:
    """The members' sizes follow the scene's seed too."""
    return *map(_look_of, survey.actors), roll.size.round(3).tobytes()


def _look_of(actor: SceneUnit) -> tuple[Any, ...]:
    forward = actor.unit_type and actor.unit_type.forward
    return actor.obj.name_full, _objects_of(actor), f"{actor.size.height:.4g}", forward, actor.army


def _objects_of(actor: SceneUnit) -> tuple[int, ...]:
    return tuple(part.obj.session_uid for part in actor.parts)
