"""The throwaway rig that shows one unit during play."""

from bpy.types import Collection, Object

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
        self._hidden: dict[Object, tuple[bool, bool]] = {}  # with their flags from before
        self._state = True, False

    def set_shown(self, shown: bool, keep_size: bool) -> None:
        """Show or hide it, by its scale, since a hide flag makes Blender rebuild its depsgraph.

        Lamps shine at any scale, and so get the flag. With `keep_size` all its objects do, so that a camera
        or another child of it does not collapse. Nothing is deleted, because a seek brings the dead back.
        """
        if self._state == (shown, keep_size):
            return
        self._state = shown, keep_size
        self.puppet.root.scale = (self._size if shown or keep_size else 0,) * 3
        for obj, flags in self._hidden.items():
            obj.hide_viewport, obj.hide_render = flags
        hidden = [obj for obj in self.puppet.objects if not shown and (keep_size or obj.type == "LIGHT")]
        self._hidden = {obj: (obj.hide_viewport, obj.hide_render) for obj in hidden}
        for obj in hidden:
            obj.hide_viewport = obj.hide_render = True
