"""The throwaway rigs that show single units during play."""

from collections import defaultdict

from bpy.types import Collection, Object

from ..armies.instance_batch import originals_of
from ..armies.roster import Roster
from ..rig.puppet import Puppet
from ..scene.scene_unit import SceneUnit
from ..stage.stage import TemporaryData


class UnitProxy:
    """A puppet that shows one unit for as long as that is in play, with the data that was made for it."""

    def __init__(self, name: str, scene_unit: SceneUnit, size: float, collection: Collection) -> None:
        self.made, self.originals, self._size = TemporaryData(), originals_of(scene_unit), float(size)
        frame = scene_unit.size.frame(scene_unit.unit_type)
        self.puppet = Puppet(f"{name} (playing)", scene_unit.parts, frame, collection, self.made.mark)
        self.puppet.hide_bones()
        self.puppet.root.scale = (self._size,) * 3
        self._hidden: dict[Object, tuple[bool, bool]] = {}  # with their flags from before
        self._state = True, False

    def hand_to(self, name: str, size: float) -> None:
        """Have a hidden proxy stand for another unit of the same look."""
        self.puppet.root.name, self._size = f"{name} (playing)", float(size)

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


class OwnRigs:
    """The proxies of the units that are no instances. One that is given back waits for the next unit.

    So waves that come and die add no more to the file than the largest of them.
    """

    def __init__(self, roster: Roster, collection: Collection) -> None:
        self._roster, self._collection = roster, collection
        self.by_row: dict[int, UnitProxy] = {}
        self._owners: dict[int, tuple[str, int]] = {}  # by row: the unit's id and its look
        self._spare: dict[int, list[UnitProxy]] = defaultdict(list)  # by look

    @property
    def looks(self) -> list[int]:
        """The look of each proxy in use. A seek may have changed the roster's rows since they were given."""
        return [look for _, look in self._owners.values()]

    def assign(self, rows: list[int], ids: list[str]) -> list[int]:
        """Give these units a proxy, and take it from all others. Returns the rows that got one."""
        table = self._roster.table
        wanted = {
            row: (ids[row], look) for row, look in zip(rows, table.scene_unit[rows].tolist(), strict=True)
        }
        for row, (_, look) in self._owners.items() - wanted.items():
            del self._owners[row]
            self._spare[look].append(proxy := self.by_row.pop(row))
            proxy.set_shown(False, keep_size=False)
        new = []
        for row in sorted(wanted.keys() - self._owners.keys()):
            name, look = wanted[row]
            if self._spare[look]:
                proxy = self._spare[look].pop()
                proxy.hand_to(name, table.size[row])
            elif scene_unit := self._roster.scene_units.get(look):
                proxy = UnitProxy(name, scene_unit, table.size[row], self._collection)
            else:
                continue
            self.by_row[row], self._owners[row] = proxy, wanted[row]
            new.append(row)
        return new

    def remove_spare(self, looks: set[int]) -> None:
        """Delete the waiting proxies of these looks."""
        spare = (proxy for look in looks for proxy in self._spare.pop(look, ()))
        TemporaryData(block for proxy in spare for block in proxy.made).remove_all()
