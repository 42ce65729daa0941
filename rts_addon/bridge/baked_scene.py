"""Where a take's bake lives, and how it is replaced without taking the user's work with it.

The copies go into a collection of the authored scene. The originals still stand there, since a bake changes
nothing of the user's, so a second scene shows the scenery and the copies alone, ready to render.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy

from .baking import gltf
from .baking.cameras import remove_markers
from .hierarchy import BAKED
from .rig.actions import players, shape_keys_of
from .stage import remove, rescue
from .survey import Survey


@dataclass(frozen=True)
class _Bake:
    """What there is of a take's last bake."""

    bake: Any = None
    scenery: Any = None
    scene: Any = None
    things: frozenset[Any] = frozenset()  # the collections and objects
    data: frozenset[Any] = frozenset()  # which go if nothing of the user's has come to use them


class Draft:
    """A bake in the making, in no scene. Unless a take adopts it, leaving the `with` takes all of it back."""

    def __init__(self, scene: Any, take: Any, name: str) -> None:
        self._scene, self._old = scene, _last_bake(scene, take) if take else _Bake()
        self._made: list[Any] = []
        self._names = {block: block.name for block in self._old.things | self._old.data}
        for block in self._names:
            block.name = f"~{block.session_uid}"  # frees its name
        self.bake, self.scenery = (
            self.mark(bpy.data.collections.new(f"{name} {what}")) for what in ("Bake", "Scenery")
        )

    def __enter__(self) -> "Draft":
        return self

    def __exit__(self, *_: Any) -> None:
        bpy.data.batch_remove(list(filter(_exists, self._made)))
        for block, name in self._names.items():
            if _exists(block):
                block.name = name

    def mark(self, block: Any) -> Any:
        """The mark is its name, by which the next bake knows what succeeds it."""
        block[BAKED] = block.name
        self._made.append(block)
        return block

    def adopt(self, take: Any, survey: Survey, stand_ins: dict[Any, Any], frames: int) -> Any:
        """Returns the scene that shows it. `stand_ins` maps authored objects to their baked copies."""
        source, old = self._scene, self._old
        for obj in survey.hierarchy.objects:
            if obj not in stand_ins and (obj == source.camera or survey.visibility.renders(obj)):
                self.scenery.objects.link(obj)
        # An existing one is kept, since the user may have set it up for rendering.
        scene = old.scene or _empty_copy(source, f"{take.name} Baked")
        self._made = []
        _let_go(source, take, old)
        take.bake, take.scenery, take.baked_scene = self.bake, self.scenery, scene
        for home, collection in ((source, self.bake), (scene, self.bake), (scene, self.scenery)):
            home.collection.children.link(collection)
        remove_markers(scene)
        _hand_over(set(old.things), [*self.bake.objects, *self.scenery.objects])
        _remove(old, source, scene, set(old.things))
        scene.render.fps, scene.render.fps_base = source.render.fps, source.render.fps_base
        scene.frame_end = source.frame_start + frames - 1
        scene.frame_start = source.frame_start
        camera = scene.camera or source.camera
        scene.camera = stand_ins.get(camera, camera)
        for marker in scene.timeline_markers:
            marker.camera = stand_ins.get(marker.camera, marker.camera)
        return scene


def remove_bake(scene: Any, take: Any) -> None:
    old = _last_bake(scene, take)
    _let_go(scene, take, old)
    doomed = set(old.things)
    if old.scene and _has_users_work(old.scene, scene, doomed):
        remove_markers(old.scene)
    elif old.scene:
        doomed.add(old.scene)
    _remove(old, scene, old.scene, doomed)


def _exists(block: Any) -> bool:
    with suppress(ReferenceError):
        return bool(block.name)
    return False


def _last_bake(scene: Any, take: Any) -> _Bake:
    """The take of a copied scene starts out pointing at the original's bake, which is not its own."""
    bake, scenery, shown = take.bake, take.scenery, take.baked_scene
    if shown and shown.rts.baked_from != scene:
        shown = scenery = None
    scenes: Any = bpy.data.scenes
    if not shown and bake in [other.bake for home in scenes if home != scene for other in home.rts.takes]:
        bake = None
    collections = list(filter(None, (bake, scenery)))
    # A duplicate of a baked object has the same mark, but is the user's.
    marked = [obj for collection in collections for obj in collection.objects if BAKED in obj]
    marked.sort(key=lambda obj: (obj.name == obj[BAKED], -obj.session_uid))
    objects = list({obj[BAKED]: obj for obj in marked}.values())
    return _Bake(bake, scenery, shown, frozenset([*collections, *objects]), _used_by(objects))


def _used_by(objects: list[Any]) -> frozenset[Any]:
    """All that a bake made for them, however deep: actions, meshes, nodes and what the nodes read."""
    found: set[Any] = set()
    last = set(objects)
    while last:
        used = {block for user in last for block in _uses(user) if block}
        last = {block for block in used - found if BAKED in block and not block.library}
        found |= last
    return frozenset(found.difference(objects))


def _uses(block: Any) -> list[Any]:
    if block.id_type == "OBJECT":
        animated = filter(None, (block, shape_keys_of(block)))
        return [
            block.data,
            *(user.action for each in animated for _, user in players(each)),
            *(slot.material for slot in block.material_slots),
            *(modifier.node_group for modifier in block.modifiers if modifier.type == "NODES"),
        ]
    if block.id_type == "NODETREE":
        sockets = (socket for node in block.nodes for socket in node.inputs)
        return [socket.default_value for socket in sockets if socket.type in ("OBJECT", "COLLECTION")]
    return list(block.objects) if block.id_type == "COLLECTION" else []


def _let_go(scene: Any, take: Any, old: _Bake) -> None:
    if not old.bake and take.bake in scene.collection.children.values():
        scene.collection.children.unlink(take.bake)
    take.bake = take.scenery = take.baked_scene = None


def _hand_over(old: set[Any], new: list[Any]) -> None:
    """So that a camera that follows a baked unit, for one, goes on doing so."""
    successors = {obj[BAKED]: obj for obj in new if BAKED in obj}
    objects = [block for block in old if block.id_type == "OBJECT" and block[BAKED] in successors]
    users_of: Any = bpy.data.user_map(subset=objects) if objects else {}
    for obj, users in users_of.items():
        if any(user.id_type != "SCENE" or obj in _cameras_of(user) for user in users - old):
            obj.user_remap(successors[obj[BAKED]])


def _cameras_of(scene: Any) -> list[Any]:
    return [scene.camera, *(marker.camera for marker in scene.timeline_markers)]


def _has_users_work(baked_scene: Any, source: Any, doomed: set[Any]) -> bool:
    return bool(set(baked_scene.objects) - set(source.objects) - doomed)


def _remove(old: _Bake, scene: Any, baked_scene: Any, doomed: set[Any]) -> None:
    if old.bake:
        rescue(old.bake, [scene, baked_scene] if baked_scene else [scene], doomed)
    if old.scenery and baked_scene:
        rescue(old.scenery, [baked_scene], doomed)
    remove(doomed)
    left = old.data
    while unused := {block for block in left if not block.users}:  # a mesh holds on to its material
        left = left - unused
        bpy.data.batch_remove(unused)


def _empty_copy(source: Any, name: str) -> Any:
    """With the source's world, camera and render settings."""
    scene = source.copy()
    scene.name = name
    scene.rts.takes.clear()
    scene.rts.baked_from = source
    scene[gltf.SETTINGS_KEY] = gltf.SETTINGS
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for obj in list(scene.collection.objects):
        scene.collection.objects.unlink(obj)
    return scene
