"""Removes a take's previous bake, and keeps whatever the user has edited or added.

An object that is as the bake left it goes. One that was edited is kept with the rest of its unit, where it
does not render. Duplicates and other additions stay where they are, with all the data that they use.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..blender.hierarchy import BAKED, ancestors
from ..blender.references import points_at, retarget
from ..protocols import TakeProperties
from ..stage.stage import remove
from ..storage import fingerprint
from ..storage.kept_work import INTERFACE, listed, reachable, set_aside, uses_by_user
from .sampling.army_samples import ARMY
from .sampling.lookup_table import clock_range
from .writers.collection_mirrors import scene_objects

DISOWNED = ""  # the BAKED mark of what a bake made and has left to the user


class PreviousBake:
    """Finds the data of a take's last bake, and which of it was edited. Creating it changes nothing."""

    def __init__(self, scene: Scene, take: TakeProperties | None) -> None:
        self._home = scene
        self.bake, self.scenery, self.scene = _own_parts(scene, take)
        self.mirrors = (
            [entry.mirror for entry in take.mirrors if entry.mirror] if take and self.scenery else []
        )
        self.collections: set[Collection] = set(filter(None, (self.bake, self.scenery, *self.mirrors)))
        marked = {obj for each in self.collections for obj in each.objects if obj.get(BAKED)}
        # The mirrors also show what the user has put into the authored collections from any bake.
        marked -= scene_objects(scene).difference(self.bake.objects if self.bake else ())
        # A duplicate of a baked object has the same mark, but is the user's.
        ranked = sorted(marked, key=lambda obj: (not _is_duplicate(obj), -obj.session_uid))
        self.objects: set[Object] = set({obj[BAKED]: obj for obj in ranked}.values())
        self._duplicates = marked - self.objects
        self.blocks: set[Any] = set()  # the objects, and all that the bake made for them
        self._edited: set[Any] = set()
        self._names: dict[ID, str] = {}
        if self.objects:
            self._find_blocks()

    def _find_blocks(self) -> None:
        users_of = bpy.data.user_map()
        uses = uses_by_user(users_of)
        foreign = self.collections.union(*(scene.objects for scene in bpy.data.scenes))

        def made_for(block: ID) -> Iterable[ID]:
            used = (each for each in uses[block] if each not in foreign and not each.library)
            return (each for each in used if each.get(BAKED) or _is_key_of(each, block))

        self.blocks = reachable(self.objects, made_for)
        changed = fingerprint.edited(filter(is_stamped, self.blocks), users_of)
        # An edited mesh or node group stands for the objects that show it.
        changed = reachable(changed, lambda it: () if it in self.objects else users_of[it] & self.blocks)
        self._edited = changed & self.objects

    def frame_range(self) -> list[int] | None:
        """Returns the first and last frame, as far as the units' keys and the armies' clocks tell."""
        for obj in self.objects:
            if "rts_unit" in obj and obj.animation_data and obj.animation_data.action:
                return [round(frame) for frame in obj.animation_data.action.frame_range]
        for tree in (block for block in self.blocks if block.id_type == "NODETREE"):
            if found := clock_range(tree):
                return found
        return None

    def remove(self, successors: dict[str, Object], kept_name: str) -> list[str]:
        """Delete the unedited data, and return lines for the report.

        Pointers at an old object are redirected to the successor that has the same mark.
        """
        for obj in self._duplicates:
            obj[BAKED] = DISOWNED
        if not self.objects:
            return []
        for collection in self.collections:
            for obj in self.objects.intersection(collection.objects):
                collection.objects.unlink(obj)
        successor = {obj: successors[obj[BAKED]] for obj in self.objects if obj[BAKED] in successors}
        units: dict[Object, set[Object]] = defaultdict(set)
        for obj in self.objects:
            units[self._top(obj)].add(obj)
        kept = {obj for edited in self._edited for obj in units[self._top(edited)]}
        self._remap_users(successor, kept)

        users_of = bpy.data.user_map()
        uses = uses_by_user(users_of)
        needed = {block for block in self.blocks if self._is_needed(block, users_of[block])}

        def needs(block: ID) -> set[ID]:
            unit = units[self._top(block)] if isinstance(block, Object) and block in self.objects else set()
            return uses[block] & self.blocks | unit

        staying = reachable(kept | needed, needs)
        remove({block for block in self.blocks - staying if block.id_type != "KEY"})
        for block in staying:
            if BAKED in block:
                block[BAKED] = DISOWNED
        kept = staying & self.objects
        return [self._set_aside(kept, kept.intersection(units), kept_name)] if kept else []

    def _top(self, obj: Object) -> Object:
        return [obj, *(above for above in ancestors(obj) if above in self.objects)][-1]

    def _remap_users(self, successor: dict[Object, Object], kept: set[Object]) -> None:
        """Redirect the user's pointers from the old baked objects to their successors."""
        users_of: Any = bpy.data.user_map(subset=list(successor)) if successor else {}
        handed = {
            obj: successor[obj]
            for obj, users in users_of.items()
            if any(_points_at(user, obj) for user in users - self.blocks - self.collections)
        }
        for obj, new in handed.items():
            obj.user_remap(new)
        # Kept units go on using their own parts, and follow the new copies of other units.
        targets = {new: obj for obj, new in handed.items() if obj in kept}
        targets |= {obj: new for obj, new in successor.items() if obj not in kept}
        for block in (*kept, *({obj.data for obj in kept} & self.blocks)):
            retarget(block, targets)

    def _is_needed(self, block: ID, users: set[ID]) -> bool:
        """Whether something of the user's depends on it. Merely listing an object is no dependence."""
        outside = {user.id_type for user in users - self.blocks} - INTERFACE
        listing = {"SCENE", "COLLECTION"} if block in self.objects else set()
        return bool(block.use_fake_user or outside - listing)

    def _set_aside(self, objects: set[Object], tops: set[Object], name: str) -> str:
        for obj in objects:
            obj.name = self._names.get(obj, obj.name).replace("(baked)", "(kept)")
            for key in ("rts_unit", ARMY):  # scripts find the present bake by these
                obj.pop(key, None)
        collection = set_aside(objects, self._home, name)
        return f"Kept {listed(tops)} for your changes, in the switched-off collection '{collection.name}'"

    def free_names(self) -> None:
        """Rename the old blocks, so that the new bake gets the same names and can be matched by them."""
        self._names = {block: block.name for block in self.blocks if block.id_type != "KEY"}
        for block in self._names:
            block.name = f"~{block.session_uid}"

    def restore_names(self) -> None:
        for block, name in self._names.items():
            if exists(block) and block.name == f"~{block.session_uid}":
                block.name = name


def exists(block: ID) -> bool:
    try:
        return bool(block.name)
    except ReferenceError:
        return False


def is_stamped(block: ID) -> bool:
    """Whether it gets its own fingerprint. Actions and shape keys count in that of their users."""
    return block.id_type not in ("ACTION", "KEY", "COLLECTION")


def _is_duplicate(obj: Object) -> bool:
    return bool(obj.name != obj[BAKED])


def _is_key_of(block: ID, owner: ID) -> bool:
    return isinstance(block, bpy.types.Key) and block.user == owner


def _points_at(user: Any, obj: Object) -> bool:
    """Whether a user really points at the object. Blender lists a scene as using all that it shows."""
    if user.id_type != "SCENE":
        return True
    own = user.camera, *(marker.camera for marker in user.timeline_markers), *user.collection.objects
    return obj in own or points_at(user, {obj})


def _own_parts(scene: Scene, take: TakeProperties | None) -> tuple[Any, Any, Any]:
    """Returns the take's bake, scenery and baked scene, each None unless it belongs to this scene.

    The take of a copied scene starts out pointing at the original's bake.
    """
    if not take:
        return None, None, None
    if take.baked_scene and take.baked_scene.rts.baked_from == scene:
        return take.bake, take.scenery, take.baked_scene
    others = [other for home in bpy.data.scenes if home != scene for other in home.rts.takes]
    shared = {part for other in others for part in (other.bake, other.scenery)}
    scenery = None if take.baked_scene or take.scenery in shared else take.scenery
    return None if take.bake in shared else take.bake, scenery, None
