"""Brings the baked scene's settings up to date with the authored scene's, by a three-way merge.

Each bake records what it has written. At the next one, a setting that still has that value takes the
authored scene's present one, and a setting that the user has changed in the baked scene stays. The same
record tells whether a baked scene holds any work of the user's.
"""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from bpy.types import ID, Collection, Object, Scene

from ..blender.rna_walk import layout_of, plain, walk
from ..blender.versions import curves_by_slot
from ..rig.actions import players
from . import compositor
from .shared_actions import active_action, share_action
from .writers.cameras import TimelineMarker, made_markers

RECORD = "rts_settings"  # the custom property of a baked scene that holds what the last bake wrote
_GROUPS = ("render", "cycles", "eevee", "display", "display_settings", "view_settings")
_OWN = ("world", "background_set", "frame_step", "use_gravity", "gravity")
_ENTRY_FLAGS = ("exclude", "holdout", "indirect_only", "hide_viewport")
_COLLECTION_FLAGS = ("hide_render", "hide_viewport", "lineart_usage")

_Fields = dict[str, tuple[Any, str]]  # by a key that is the same in both scenes: a struct and a property


class SceneSettings:
    """The settings of one baked scene, with the record of its last bake."""

    def __init__(self, scene: Scene, scenery: Collection | None, is_new: bool = False) -> None:
        self._scene, self._scenery, self._is_new = scene, scenery, is_new
        record = scene.get(RECORD)
        self._is_recorded = record is not None and not is_new  # earlier releases kept no record
        self._notes: dict[str, Any] = json.loads(record["notes"]) if self._is_recorded else {}
        self._pointers: dict[str, Any] = dict(record["pointers"]) if self._is_recorded else {}
        self._values: dict[str, int] = self._notes.get("values", {})

    def has_users_changes(self) -> bool:
        scene, notes = self._scene, self._notes
        return (
            not self._is_recorded
            or notes["outline"] != _outline(scene)
            or notes["range"] != [scene.frame_start, scene.frame_end]
            or notes["compositor"] != compositor.checksum(scene)
            or set(notes["layers"]) != set(scene.view_layers.keys())
            or set(self._recorded_markers()) != set(_markers(scene))
            or self.has_own_camera()
            or not all(self._is_as_written(key, *field) for key, field in self._fields().items())
        )

    def update(
        self, source: Scene, targets: Mapping[Any, Any], markers: list[TimelineMarker], frames: int
    ) -> list[str]:
        """Merge in the source's settings, and return lines for the report.

        `targets` maps authored blocks to their baked copies.
        """
        scene, notes = self._scene, self._notes
        follows_compositor = self._is_new or compositor.is_as_copied(scene, source, notes.get("compositor"))
        if not self.has_own_camera() and (self._is_recorded or not _is_users(scene.camera, source)):
            scene.camera = targets.get(source.camera, source.camera)
        self._point("camera", targets.get(source.camera, source.camera))
        self._update_markers(markers)
        self._update_view_layers(source)
        self._update_action(source)
        self._update_fields(source, targets)
        if follows_compositor:
            compositor.copy(source, scene, self._is_new)
            notes["compositor"] = compositor.checksum(scene)
        notes.setdefault("compositor", None)
        notes.setdefault("outline", _outline(scene) if self._is_new else None)
        wanted = [source.frame_start, source.frame_start + frames - 1]
        if self._is_new or notes.get("range") == [scene.frame_start, scene.frame_end]:
            scene.frame_end = wanted[1]
            scene.frame_start = wanted[0]
        notes["range"] = wanted
        self._store()
        if wanted == [scene.frame_start, scene.frame_end]:
            return []
        own = f"{scene.frame_start} to {scene.frame_end}"
        return [f"'{scene.name}' keeps its own frame range, {own}. The bake ends at {wanted[1]}"]

    def assume_range(self, frames: list[int] | None) -> None:
        """Take this as the range that the last bake wrote, if there is no record of that."""
        self._notes.setdefault("range", frames)

    def record(self) -> None:
        """Take the present settings of a scene that the add-on has just built as those that it wrote."""
        scene = self._scene
        self._point("camera", scene.camera)
        self._update_markers(_markers(scene))
        self._record_fields({key: getattr(*field) for key, field in self._fields().items()})
        self._notes |= {"outline": _outline(scene), "range": [scene.frame_start, scene.frame_end]}
        self._notes |= {"compositor": compositor.checksum(scene), "layers": scene.view_layers.keys()}
        self._store()

    def _store(self) -> None:
        notes = json.dumps(self._notes | {"values": self._values}, separators=(",", ":"))
        self._scene[RECORD] = {"notes": notes, "pointers": self._pointers}

    def _point(self, key: str, block: ID | None) -> None:
        """Record a pointer as a pointer, so that it survives a rename."""
        self._pointers.pop(key, None)
        self._pointers |= {key: block} if block else {}

    def has_own_camera(self) -> bool:
        """Whether the user has chosen its camera. One that a marker has switched to does not count."""
        scene = self._scene
        given = None, self._pointers.get("camera"), *(marker.camera for marker in scene.timeline_markers)
        return self._is_recorded and scene.camera not in given

    def _recorded_markers(self) -> list[TimelineMarker]:
        pairs = enumerate(self._notes.get("markers", ()))
        return [
            TimelineMarker(name, frame, self._pointers.get(f"marker {index}"))
            for index, (name, frame) in pairs
        ]

    def _update_markers(self, wanted: list[TimelineMarker]) -> None:
        """Replace the last bake's markers. One that the user has moved or deleted does not come back."""
        markers, present = self._scene.timeline_markers, _markers(self._scene)
        recorded = set(self._recorded_markers())
        if not self._is_recorded:
            recorded = set(present if self._is_new else made_markers(present, wanted))
        for marker, entry in list(zip(markers, present, strict=True)):
            if entry in recorded:
                markers.remove(marker)
        own, removed_by_user = set(present) - recorded, recorded.difference(present)
        for entry in wanted:
            if entry not in removed_by_user and entry not in own:
                marker = markers.new(entry.name, frame=entry.frame)
                marker.camera, marker.select = entry.camera, False
        self._notes["markers"] = [(entry.name, entry.frame) for entry in wanted]
        self._pointers = {key: each for key, each in self._pointers.items() if not key.startswith("marker")}
        for index, entry in enumerate(wanted):
            self._point(f"marker {index}", entry.camera)

    def _update_view_layers(self, source: Scene) -> None:
        layers, recorded = self._scene.view_layers, self._notes.get("layers", ())
        for authored in source.view_layers:
            if authored.name not in layers and authored.name not in recorded:
                layers.new(authored.name)
            for kind in ("aovs", "lightgroups") if authored.name in layers else ():
                passes = getattr(layers[authored.name], kind)
                for missing in getattr(authored, kind)[len(passes) :]:
                    passes.add().name = missing.name
        for layer in [
            each for each in layers if each.name in recorded and each.name not in source.view_layers
        ]:
            fields = _layer_fields(layer, self._scenery, lambda collection: collection)
            if len(layers) > 1 and all(self._is_as_written(_key(path), *field) for path, field in fields):
                layers.remove(layer)
        self._notes["layers"] = source.view_layers.keys()

    def _update_action(self, source: Scene) -> None:
        """Play the authored scene's keys on its settings, unless the baked scene has an action of its own."""
        if active_action(self._scene) in (self._pointers.get("action"), active_action(source)):
            share_action(source, self._scene)
            self._point("action", active_action(source))

    def _update_fields(self, source: Scene, targets: Mapping[Any, Any]) -> None:
        wanted = {key: getattr(*field) for key, field in _fields(source, None, targets.get).items()}
        wanted = {
            key: targets.get(each, each) if isinstance(each, ID) else each for key, each in wanted.items()
        }
        followed = {key for key, field in self._fields().items() if self._follows(key, *field)}
        for _ in range(2):  # one setting may decide which values another can have, as a file format does
            for key, (struct, name) in self._fields().items():
                if key in followed and key in wanted and plain(getattr(struct, name)) != plain(wanted[key]):
                    with suppress(TypeError, AttributeError):
                        setattr(struct, name, wanted[key])
        written = {key: getattr(*field) for key, field in self._fields().items() if key in followed}
        self._record_fields({key: written.get(key, value) for key, value in wanted.items()})

    def _record_fields(self, values: dict[str, Any]) -> None:
        self._values = {key: _checksum(value) for key, value in values.items()}
        self._pointers = {key: each for key, each in self._pointers.items() if not key.isdigit()}
        self._pointers |= {key: value for key, value in values.items() if isinstance(value, ID)}

    def _follows(self, key: str, struct: Any, name: str) -> bool:
        if self._is_recorded or self._is_new:
            return self._is_as_written(key, struct, name)
        # Without a record any value may be the user's, but for what those bakes always wrote or never had.
        is_new = name in _ENTRY_FLAGS or getattr(struct, name) is None
        return is_new or name in ("fps", "fps_base")

    def _is_as_written(self, key: str, struct: Any, name: str) -> bool:
        if key not in self._values:
            return True
        value = getattr(struct, name)
        return (
            value == self._pointers.get(key)
            if isinstance(value, ID)
            else self._values[key] == _checksum(value)
        )

    def _fields(self) -> _Fields:
        return _fields(self._scene, self._scenery, lambda collection: collection)


def _fields(scene: Scene, top: Collection | None, mirror_of: Callable[[Any], Any]) -> _Fields:
    """`top` is the collection whose children are compared, or None for the scene's own."""
    found = [(name, (scene, name)) for name in _OWN]
    for group in _GROUPS:
        found += _struct_fields(getattr(scene, group), group) if hasattr(scene, group) else ()
    for layer in scene.view_layers:
        found += _layer_fields(layer, top, mirror_of)
    animated = _animated_paths(scene)
    return {_key(path): field for path, field in found if path not in animated}


def _struct_fields(top: Any, prefix: str) -> Iterator[tuple[str, tuple[Any, str]]]:
    for path, struct in walk(top, prefix):
        layout = layout_of(struct)
        yield from ((f"{path}.{name}", (struct, name)) for name in (*layout.values, *layout.pointers))


def _layer_fields(
    layer: Any, top: Collection | None, mirror_of: Callable[[Any], Any]
) -> Iterator[tuple[str, tuple[Any, str]]]:
    yield from _struct_fields(layer, f"layers/{layer.name}")
    root = layer.layer_collection
    tops = [entry for entry in root.children if entry.collection == top] if top else [root]
    entries = [(f"layers/{layer.name}", entry) for entry in tops]
    for path, parent in entries:
        for entry in parent.children:
            if mirror := mirror_of(entry.collection):
                entries.append((f"{path}/{mirror.name}", entry))
                yield from ((f"{path}/{mirror.name}.{flag}", (entry, flag)) for flag in _ENTRY_FLAGS)
                yield from ((f"{mirror.name}.{flag}", (entry.collection, flag)) for flag in _COLLECTION_FLAGS)


def _animated_paths(scene: Scene) -> set[str]:
    slots = (curves_by_slot(player.action, "SCENE") for _, player in players(scene))
    curves = [curve for slot in slots for curves in slot.values() for curve in curves]
    drivers = scene.animation_data.drivers if scene.animation_data else ()
    return {curve.data_path for curve in (*curves, *drivers)}


def _key(path: str) -> str:
    """Returns a hash of the path that is short enough to name a custom property."""
    return str(zlib.crc32(path.encode()))


def _checksum(value: Any) -> int:
    return 0 if isinstance(value, ID) else zlib.crc32(repr(plain(value)).encode())


def _markers(scene: Scene) -> list[TimelineMarker]:
    return [TimelineMarker(marker.name, marker.frame, marker.camera) for marker in scene.timeline_markers]


def _is_users(camera: Object | None, source: Scene) -> bool:
    """Whether the user has added it to a baked scene that has no record."""
    return bool(camera and camera.name not in source.objects)


def _outline(scene: Scene) -> list[Any]:
    """Summarize what else a user may do to a scene: rename it, or add strips, keys and properties."""
    editor = scene.sequence_editor
    strips = editor and len(editor.strips if hasattr(editor, "strips") else editor.sequences)
    own = [name for name, value in scene.items() if not hasattr(value, "keys")]
    source = scene.rts.baked_from
    animated = _animated_paths(scene) - (_animated_paths(source) if source else set())
    return [scene.name, strips or 0, len(animated), sorted(own), scene.use_fake_user]
