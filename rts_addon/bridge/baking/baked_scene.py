"""Puts a finished bake into the file, in place of the take's previous one, and deletes a bake.

The baked objects go into `take.bake`, which the authored scene shows in its viewport but never renders. A
second scene mirrors the authored one with those objects in place of the originals, ready to render. It links
the objects and not `take.bake`, so hiding that collection does not empty it.
"""

import json
from typing import Any

import bpy
from bpy.types import ID, Collection, Object, Scene

from ...core.base.problem import Problem
from ..blender.hierarchy import BAKED
from ..protocols import TakeProperties
from ..stage import playhead
from ..stage.stage import remove
from ..storage import fingerprint
from ..storage.kept_work import INTERFACE, listed, set_aside
from . import compositor, gltf
from .followers import Followers
from .previous import PreviousBake, exists, is_stamped
from .scene_settings import RECORD, SceneSettings
from .writers.cameras import TimelineMarker, wanted_markers
from .writers.collection_mirrors import (
    LINKED,
    CollectionMirrors,
    Replacements,
    add_links,
    copy_hidden_objects,
    drop_links,
    new_collection,
    users_additions,
)
from .writers.keyed_visibility import PATHS

HOLDER = "rts_holder"  # on the collection that keeps a bake out of the authored scene's renders: that bake
ENABLED = "rts_enabled"  # on a bake: by visibility switch, the names of the objects that had it on


class DraftBake:
    """Holds the data-blocks of an unfinished bake, outside any scene.

    It is a context manager: unless a take adopts the draft, leaving the `with` deletes all of it.
    """

    def __init__(self, scene: Scene, take: TakeProperties | None) -> None:
        self._scene = scene
        self._previous = PreviousBake(scene, take)
        self.made: list[ID] = []
        self._adopted: list[ID] = []
        self._previous.free_names()
        # For the objects that both scenes show, and for those that replace scenery in the baked scene.
        self.bake: Collection = self.mark(bpy.data.collections.new("Draft"))
        self.scenery: Collection = self.mark(bpy.data.collections.new("Draft"))

    def __enter__(self) -> "DraftBake":
        return self

    def __exit__(self, *_: object) -> None:
        remove(set(filter(exists, self.made)))
        self._previous.restore_names()

    def mark(self, block: ID) -> Any:
        """Register a new block. The mark holds its name, by which the next bake finds its successor."""
        block[BAKED] = block.name
        self.made.append(block)
        return block

    def adopt(
        self,
        take: TakeProperties,
        replacements: Replacements,
        followers: Followers,
        cuts: dict[int, Object | None],
        frames: int,
        events: list[tuple[str, int]],
    ) -> list[str]:
        """Make it the take's bake, and return lines for the report.

        `cuts` are from `add_cameras`, and `events` are the names and frames of more timeline markers.
        """
        source, previous = self._scene, self._previous
        _disown_shared(source, take, previous)
        take.bake = previous.bake or new_collection(f"{take.name} Bake")
        take.scenery = previous.scenery or new_collection(f"{take.name} Scenery")
        take.baked_scene = scene = previous.scene or _empty_copy(source, f"{take.name} Baked")
        if LINKED not in take.scenery:
            _upgrade(source, scene, take.bake, take.scenery)
        if take.scenery not in scene.collection.children_recursive:
            scene.collection.children.link(take.scenery)
        _hold(source, take.bake)

        mirrors = CollectionMirrors(source, take, take.scenery, followers.collections)
        replacements.targets |= mirrors.of
        objects = [*self.bake.objects, *self.scenery.objects]
        copies = followers.copy(replacements, self.mark)
        for obj in self.bake.objects:
            take.bake.objects.link(obj)
        self._adopted = [block for block in self.made if exists(block) and is_stamped(block)]
        self.made = [self.bake, self.scenery]
        last_range = previous.frame_range()
        report = previous.remove({obj[BAKED]: obj for obj in (*objects, *copies)}, f"{take.name} Kept")
        mirrors.fill(replacements, objects, copies)
        _show_additions(scene, take.bake, take.scenery)
        take.bake[ENABLED] = {path: json.dumps(_enabled(take.bake, path)) for path in PATHS}
        markers = wanted_markers(source, replacements.targets, cuts)
        markers += [TimelineMarker(name, frame, None) for name, frame in events]
        settings = SceneSettings(scene, take.scenery, is_new=not previous.scene)
        settings.assume_range(last_range)
        report += settings.update(source, replacements.targets, markers, frames)
        copy_hidden_objects(source, scene, replacements)
        return report

    def stamp(self) -> None:
        """Record the adopted bake as unedited. From here on, every change to it is the user's."""
        fingerprint.stamp(self._adopted)


def prepare_to_show(take: TakeProperties) -> None:
    """Bring the baked scene up to date with what the user has done to the bake in the authored scene."""
    if not (take.baked_scene and take.bake and take.scenery and LINKED in take.scenery):
        return
    _show_additions(take.baked_scene, take.bake, take.scenery)
    # Shift with a collection's switch in the Outliner also sets each object's, which holds in all scenes.
    for path, names in take.bake.get(ENABLED, {}).items():
        if _enabled(take.bake, path):
            continue
        for name in json.loads(names):
            if obj := take.bake.objects.get(name):
                setattr(obj, path, False)


def _show_additions(baked: Scene, bake: Collection, scenery: Collection) -> None:
    """Link what the user has added to the bake's collection into the baked scene too."""
    shown = {*baked.objects, *baked.collection.children_recursive}
    add_links(scenery, [each for each in (*bake.objects, *bake.children) if each not in shown])


def _enabled(bake: Collection, path: str) -> list[str]:
    return [obj.name for obj in bake.objects if not getattr(obj, path)]


def remove_bake(scene: Scene, take: TakeProperties) -> list[str]:
    """Delete the take's bake, but for the user's work. Returns lines for a report, on where that is."""
    if not scene.is_editable:
        remedy = "Delete it in the file that it comes from"
        raise Problem(take.name, f"the scene {scene.name} is linked from a library", remedy)
    previous, kept_name = PreviousBake(scene, take), f"{take.name} Kept"
    _disown_shared(scene, take, previous)
    baked = previous.scene
    take.bake = take.scenery = take.baked_scene = None
    take.mirrors.clear()
    mirrors = set(filter(None, (previous.scenery, *previous.mirrors)))
    keeps_scene = baked and (
        SceneSettings(baked, previous.scenery).has_users_changes()
        or set(baked.collection.children) - {previous.scenery}
        or baked.collection.objects
        or _outside_users({baked}, {baked, compositor.tree_of(baked)})
    )
    holders = {each for each in scene.collection.children_recursive if _holds(each, previous.bake)}
    # A scene that stays goes back to the authored cameras.
    cameras = {f"{obj.name} (baked)": obj for obj in scene.objects if obj.type == "CAMERA"}
    report = previous.remove(cameras, kept_name)
    doomed: set[Any] = {previous.bake, *holders} - {None}
    for collection in doomed:
        report += _move_additions_out(collection, scene, doomed, kept_name)
    has_additions = any(map(users_additions, mirrors))
    if baked and (keeps_scene or has_additions):
        report.append(f"Kept the scene '{baked.name}' for your changes to it")
    elif not has_additions and not _outside_users(mirrors, {baked, *mirrors}):
        doomed |= mirrors
    elif not baked and has_additions:
        previous.scenery.use_fake_user = True
        report.append(f"Kept the collection '{previous.scenery.name}', under Blender File in the Outliner")
    if baked and not keeps_scene and not has_additions:
        compositor.release(baked)
        doomed.add(baked)
    remove(doomed)
    return report


def _outside_users(blocks: set[ID], inside: set[Any]) -> set[ID]:
    """Returns the users of these blocks, except for those `inside` and for interface data."""
    users = set().union(*bpy.data.user_map(subset=list(blocks)).values()) if blocks else set()
    return {user for user in users - inside if user.id_type not in INTERFACE}


def _move_additions_out(collection: Collection, scene: Scene, doomed: set[Any], kept_name: str) -> list[str]:
    """Move the user's additions out of a collection that goes. Duplicates of units must not render there."""
    top: Any = scene.collection
    elsewhere = {obj for each in (top, *top.children_recursive) if each not in doomed for obj in each.objects}
    strays: list[Any] = [obj for obj in collection.objects if obj not in elsewhere]
    duplicates = [obj for obj in strays if BAKED in obj]
    moved = [*(set(strays) - set(duplicates)), *(set(collection.children) - doomed - set(top.children))]
    for each in moved:
        (top.objects if isinstance(each, Object) else top.children).link(each)
    report = [f"Moved {listed(moved)} to the Scene Collection"] if moved else []
    if duplicates:
        kept = set_aside(duplicates, scene, kept_name)
        report.append(f"Kept {listed(duplicates)} in the switched-off collection '{kept.name}'")
    return report


def _holds(collection: Collection, bake: Collection | None) -> bool:
    return bool(bake and collection.get(HOLDER) == bake)


def _hold(scene: Scene, bake: Collection) -> None:
    """Put the bake under a parent collection that does not render.

    The bake's own render switch would also apply in the user's other scenes.
    """
    collections = scene.collection, *scene.collection.children_recursive
    if any(_holds(each, bake) for each in collections):
        return
    holder = new_collection(f"{bake.name} (viewport only)")
    holder[HOLDER], holder.hide_render = bake, True
    holder.children.link(bake)
    parents = [each for each in collections if bake in each.children.values()]
    for parent in parents:
        parent.children.unlink(bake)
    (parents or collections)[0].children.link(holder)


def _disown_shared(scene: Scene, take: TakeProperties, previous: PreviousBake) -> None:
    """Unlink the bake that a copied scene still shares with the scene that it was copied from."""
    top = scene.collection
    if take.bake and not previous.bake:
        for child in [each for each in top.children if each == take.bake or _holds(each, take.bake)]:
            top.children.unlink(child)
    if not previous.scenery:
        take.mirrors.clear()


def _upgrade(source: Scene, baked: Scene, bake: Collection, scenery: Collection) -> None:
    """Convert an earlier release's bake, which linked all scenery and `take.bake` without mirrors."""
    top = baked.collection
    scenery[LINKED] = {}
    add_links(scenery, set(scenery.objects).intersection(source.objects))
    drop_links(scenery)
    if bake in top.children.values():
        top.children.unlink(bake)


def _empty_copy(source: Scene, name: str) -> Scene:
    """Create a scene with the source's view layers and render settings, but none of its objects."""
    scene = source.copy()
    scene.name = name
    playhead.drop_notes(scene)
    scene.rts.takes.clear()
    scene.rts.baked_from, scene.use_fake_user = source, False
    for key in (RECORD, fingerprint.FINGERPRINT):
        scene.pop(key, None)
    scene[gltf.SETTINGS_KEY] = gltf.SETTINGS
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for obj in list(scene.collection.objects):
        scene.collection.objects.unlink(obj)
    return scene
