"""The throwaway rig that shows one unit during play."""

from typing import Any

from bpy.types import Collection

from ..armies.instance_batch import originals_of
from ..rig.puppet import Puppet
from ..scene.scene_scan import SceneUnit
from ..stage.stage import TemporaryData


class UnitProxy:
    """A puppet that belongs to one unit for a whole play, with the data that was made for it."""

    def __init__(self, name: str, scene_unit: SceneUnit, size: float, collection: Collection) -> None:
        self.made, self.originals, self._size = TemporaryData(), originals_of(scene_unit), float(size)
        frame = scene_unit.size.frame(scene_unit.unit_type)
        self.puppet = Puppet(f"{name} (playing)", scene_unit.parts, frame, collection, self.made.mark)
        self.puppet.hide_bones()
        self.puppet.root.scale = (self._size,) * 3
        self._hidden: dict[Any, tuple[bool, bool]] = {}  # with their flags from before
        self._state = True, False

    def set_shown(self, shown: bool, keep_size: bool) -> None:
        """Scale it to nothing, since hiding makes Blender rebuild its depsgraph. A seek brings the dead back.

        Lamps shine at any scale, and are hidden. With `keep_size` all of it is, so that a camera or another
        child of it does not collapse.
        """
        if self._state == (shown, keep_size):
            return
        self._state = shown, keep_size
        self.puppet.root.scale = (self._size * (shown or keep_size),) * 3
        for obj, flags in self._hidden.items():
            obj.hide_viewport, obj.hide_render = flags
        hidden = [obj for obj in self.puppet.objects if not shown and (keep_size or obj.type == "LIGHT")]
        self._hidden = {obj: (obj.hide_viewport, obj.hide_render) for obj in hidden}
        for obj in hidden:
            obj.hide_viewport = obj.hide_render = True
