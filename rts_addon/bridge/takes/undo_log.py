"""Keeps a take in step with the scene when the user undoes or redoes an edit that was made during play.

Blender pushes the undo step of an edit before the preview has seen that edit. So the step holds the changed
scene, and a take that lacks the change. The take's length is missing too, since that is written when the play
ends. Each step therefore carries a marker, and this log keeps what has to be added under each marker.
"""

from dataclasses import dataclass, replace
from itertools import count

import bpy

from ..blender.caches import file_cache
from ..blender.visibility import NOTE
from .recording import Recording
from .take_edits import PackedStep

_MARKER = "undo_marker"  # in the view layer's note of the play, with which it is swept away


@dataclass
class _Entry:
    scene_uid: int
    recording: Recording  # as it was, before any edit that follows
    edit: PackedStep | None = None


_entries: dict[int, _Entry] = file_cache({})
_markers = count(1)


def mark(view_layer: bpy.types.ViewLayer, recording: Recording) -> None:
    """Give a new marker to the undo steps that are pushed from now on."""
    view_layer[NOTE][_MARKER] = marker = next(_markers)
    _entries[marker] = _Entry(recording.scene.session_uid, replace(recording))


def is_marked(view_layer: bpy.types.ViewLayer) -> bool:
    return _MARKER in view_layer[NOTE]


def note_edit(view_layer: bpy.types.ViewLayer, recording: Recording, edit: PackedStep) -> None:
    """Log an edit under the present marker. Call this before the recording gets the edit.

    Any undo step with that marker already shows the edit in its scene.
    """
    if entry := _entries.get(view_layer[NOTE].get(_MARKER)):
        entry.recording, entry.edit = replace(recording), edit


def complete_takes() -> None:
    """Add the missing edit and length to each take, after an undo or a redo.

    Call this before the play's traces are removed from the file.
    """
    for scene in bpy.data.scenes:
        for view_layer in (layer for layer in scene.view_layers if NOTE in layer):
            entry = _entries.get(view_layer[NOTE].get(_MARKER))
            if entry and entry.scene_uid == scene.session_uid:
                recording = replace(entry.recording, scene=scene)
                if entry.edit:
                    recording.add_edit(entry.edit)
                recording.end(recording.furthest.get(recording.serial, 0))
