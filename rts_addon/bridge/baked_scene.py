"""Where a take's bake lives, and how it is replaced without taking the user's work with it.

The copies go into a collection of the authored scene. The originals still stand there, since a bake changes
nothing of the user's, so a second scene shows the scenery and the copies alone, ready to render.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .hierarchy import BAKED
from .rig.actions import shape_keys_of
from .stage import rescue
from .survey import Survey


def mark_baked(block: Any) -> Any:
    """The mark is its name, by which the next bake knows what succeeds it."""
    block[BAKED] = block.name
    return block


def remove_bake(scene: Any, take: Any) -> None:
    _disown_copies(scene, take)
    doomed = _made_by_bake(take)
    if take.baked_scene and not _has_users_work(take.baked_scene, scene, doomed):
        doomed.add(take.baked_scene)
    _remove(doomed, scene, take.baked_scene, take.bake, take.scenery)
    take.baked_scene = None


@contextmanager
def replacing_bake(scene: Any, take: Any) -> Iterator[None]:
    """Gives the take empty collections to fill. What used the old objects then uses the new ones."""
    _disown_copies(scene, take)
    old, old_bake, old_scenery = _made_by_bake(take), take.bake, take.scenery
    for block in old:
        block.name = f"~{block.session_uid}"  # frees its name
    if not take.baked_scene:  # an existing one is kept, since the user may have set it up for rendering
        take.baked_scene = _empty_copy(scene, f"{take.name} Baked")
    take.bake, take.scenery = (
        mark_baked(bpy.data.collections.new(f"{take.name} {what}")) for what in ("Bake", "Scenery")
    )
    for home, collection in (
        (scene, take.bake),
        (take.baked_scene, take.bake),
        (take.baked_scene, take.scenery),
    ):
        home.collection.children.link(collection)
    try:
        yield
    finally:
        _hand_over(old, [*take.bake.objects, *take.scenery.objects])
        _remove(old, scene, take.baked_scene, old_bake, old_scenery)


def dress(survey: Survey, take: Any, stand_ins: dict[Any, Any], frames: int) -> None:
    """`stand_ins` maps authored objects to their baked copies."""
    source, scene = survey.scene, take.baked_scene
    scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
    scene.frame_start, scene.frame_end = source.frame_start, source.frame_start + frames - 1
    for obj in survey.hierarchy.objects:
        if obj not in stand_ins and (obj == source.camera or survey.visibility.renders(obj)):
            take.scenery.objects.link(obj)
    camera = scene.camera or source.camera
    scene.camera = stand_ins.get(camera, camera)


def _disown_copies(scene: Any, take: Any) -> None:
    """The take of a copied scene starts out pointing at the original's bake."""
    if take.baked_scene and take.baked_scene.rts.baked_from != scene:
        take.baked_scene = take.scenery = None
    scenes: Any = bpy.data.scenes
    elsewhere = [other.bake for home in scenes if home != scene for other in home.rts.takes]
    if take.bake and not take.baked_scene and take.bake in elsewhere:
        if take.bake in scene.collection.children.values():
            scene.collection.children.unlink(take.bake)
        take.bake = None


def _made_by_bake(take: Any) -> set[Any]:
    """A duplicate of a baked object has the same mark, but is the user's."""
    collections = list(filter(None, (take.bake, take.scenery)))
    marked = [obj for collection in collections for obj in collection.objects if BAKED in obj]
    marked.sort(key=lambda obj: (obj.name == obj[BAKED], -obj.session_uid))
    objects = list({obj[BAKED]: obj for obj in marked}.values())
    animated = filter(None, [*objects, *map(shape_keys_of, objects)])
    actions = [block.animation_data.action for block in animated if block.animation_data]
    owned = filter(None, [*actions, *(obj.data for obj in objects)])
    return {*collections, *objects, *(block for block in owned if BAKED in block and block.users == 1)}


def _hand_over(old: set[Any], new: list[Any]) -> None:
    """So that a camera that follows a baked unit, for one, goes on doing so."""
    successors = {obj[BAKED]: obj for obj in new if BAKED in obj}
    objects = [block for block in old if block.id_type == "OBJECT" and block[BAKED] in successors]
    users_of: Any = bpy.data.user_map(subset=objects) if objects else {}
    for obj, users in users_of.items():
        if any(user.id_type != "SCENE" or user.camera == obj for user in users - old):
            obj.user_remap(successors[obj[BAKED]])


def _has_users_work(baked_scene: Any, source: Any, doomed: set[Any]) -> bool:
    return bool(set(baked_scene.objects) - set(source.objects) - doomed)


def _remove(doomed: set[Any], scene: Any, baked_scene: Any, bake: Any, scenery: Any) -> None:
    if bake:
        rescue(bake, [scene, baked_scene] if baked_scene else [scene], doomed)
    if scenery and baked_scene:
        rescue(scenery, [baked_scene], doomed)
    bpy.data.batch_remove(doomed)


def _empty_copy(source: Any, name: str) -> Any:
    """With the source's world, camera and render settings."""
    scene = source.copy()
    scene.name = name
    scene.rts.takes.clear()
    scene.rts.baked_from = source
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for obj in list(scene.collection.objects):
        scene.collection.objects.unlink(obj)
    return scene
