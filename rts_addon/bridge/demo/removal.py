"""Removes a demo from a file, and keeps what the user has added to it or edited in it.

A data-block goes only if the demo made it, it is still as it was made, and nothing that stays uses it.
"""

import bpy
from bpy.types import ID, Object, Scene

from ..baking.baked_scene import remove_bake
from ..baking.scene_settings import SceneSettings
from ..blender.hierarchy import ancestors
from ..stage.stage import remove
from ..storage import fingerprint
from ..storage.kept_work import INTERFACE, KEPT, listed, reachable, set_aside, switch_off, uses_by_user
from . import game_settings


def remove_demo(scene: Scene, home: Scene) -> list[str]:
    """Remove a demo's scene, and move kept objects to `home`. Returns report lines on what is where."""
    is_set_up = SceneSettings(scene, None).has_users_changes() or game_settings.is_edited(scene)
    report = [line for take in scene.rts.takes for line in remove_bake(scene, take)]
    for baked in (each for each in bpy.data.scenes if each.rts.baked_from == scene):
        baked.rts.demo.is_demo = False
    for collection in [each for each in scene.collection.children if KEPT in each]:
        switch_off(collection, home)
        scene.collection.children.unlink(collection)

    users_of = bpy.data.user_map()
    uses = uses_by_user(users_of)
    used = reachable([scene], lambda block: (each for each in uses[block] if _can_go(each)))
    outside = {block for block in used - {scene} if _has_other_users(users_of[block] - used)}
    own = used - reachable(outside, lambda block: uses[block] & used - {scene}) - {scene}
    changed = fingerprint.edited(
        (each for each in own if each.id_type not in ("KEY", "COLLECTION")), users_of
    )
    changed |= set(filter(game_settings.is_edited, own))
    objects = _objects_to_keep(changed, own)
    roots = {*changed, *objects, *_settings_of(scene, uses)} if is_set_up else changed | objects
    kept = reachable(roots, lambda block: uses[block] & own)

    name = f"{scene.name} (kept)"
    if placed := kept.intersection(scene.objects):
        collection = set_aside(placed, home, name)
        tops = listed(obj for obj in placed if obj.parent not in placed)
        report.append(f"Kept {tops} in the switched-off collection '{collection.name}'")
    if is_set_up:
        scene.name, scene.rts.demo.is_demo = name, False
        scene.rts.takes.clear()
        report.append(f"Kept the scene '{scene.name}' for your changes to its settings")
    remove({block for block in own - kept if block.id_type != "KEY"} | (set() if is_set_up else {scene}))
    if unused := [block for block in changed if not block.users]:
        for block in unused:
            block.use_fake_user = True
        report.append(f"Kept {listed(unused)} with a fake user, under Blender File in the Outliner")
    return report


def _objects_to_keep(changed: set[ID], own: set[ID]) -> set[Object]:
    """Returns the edited objects and those with edited geometry, each with its whole hierarchy."""
    objects = {block for block in own if isinstance(block, Object)}
    tops = {[obj, *ancestors(obj)][-1] for obj in objects if obj in changed or obj.data in changed}
    return {obj for obj in objects if [obj, *ancestors(obj)][-1] in tops}


def _settings_of(scene: Scene, uses: dict[ID, set[ID]]) -> set[ID]:
    """Returns the blocks that a scene needs once it is empty, such as its world and its compositor."""
    return {block for block in uses[scene] if block.id_type not in ("OBJECT", "COLLECTION", "SCENE")}


def _can_go(block: ID) -> bool:
    return not (block.id_type == "SCENE" or block.use_fake_user or block.library)


def _has_other_users(users: set[ID]) -> bool:
    return any(user.id_type not in INTERFACE for user in users)
