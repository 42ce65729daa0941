"""Tells what the user has changed, so that reading a scene again costs only what is new."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Action, Depsgraph, Object


class ChangeTracker:
    def __init__(self) -> None:
        self._revision = 0
        self._floor = 0
        self._touched: dict[int, int] = {}  # the session_uid of an object or an action -> revision
        self._reshaped: dict[int, int] = {}  # likewise, but for an object that has only moved
        self._watched: dict[int, tuple[Any, Any]] = {}  # by session_uid: an action, and its last look
        self._tuned = 0  # the revision of the last change to a movement setting
        self._other = 0  # and of the last change that may have been more
        self._deaf = False

    @property
    def revision(self) -> int:
        """Grows with every change."""
        self._poll_actions()
        return self._revision

    @property
    def edit_revision(self) -> int:
        """A counter that grows with every change but that of a movement setting."""
        self._poll_actions()
        return self._other

    def watch(self, action: Action) -> None:
        """Blender tells nobody when a pose marker moves."""
        self._watched.setdefault(action.session_uid, (action, _unreported(action)))

    def note_edit(self) -> None:
        self._other = self._revision = self._revision + 1

    def note_tuning(self) -> None:
        self._tuned = self._revision = self._revision + 1

    def only_tuned_since(self, revision: int) -> bool:
        """Then a large level need not be read again for each step of a slider."""
        return self.revision > revision >= self._other

    def note_update(self, depsgraph: Depsgraph) -> None:
        if self._deaf:
            return
        # A slider is followed by an update of the scene alone. So is the hiding of an object.
        is_echo = self._tuned == self._revision and all(
            each.id.id_type == "SCENE" for each in depsgraph.updates
        )
        self._revision += 1
        self._other = self._other if is_echo else self._revision
        for update in depsgraph.updates:
            altered = update.is_updated_geometry or update.is_updated_transform
            if update.id.id_type == "ACTION" or (update.id.id_type == "OBJECT" and altered):
                self._touched[update.id.original.session_uid] = self._revision
                if update.is_updated_geometry:
                    self._reshaped[update.id.original.session_uid] = self._revision

    def note_everything(self) -> None:
        """After undo or loading, anything may differ."""
        self.note_edit()
        self._floor = self._revision
        self._touched.clear()
        self._reshaped.clear()
        self._watched.clear()

    def stamp(self, objects: Iterable[Object]) -> tuple[tuple[int, int], ...]:
        """Equal for as long as none of these objects moves or changes shape. Or for actions: is edited."""
        return tuple((obj.session_uid, self._touched.get(obj.session_uid, self._floor)) for obj in objects)

    def shape_stamp(self, obj: Object) -> int:
        """Equal for as long as the object keeps its shape, wherever it is moved."""
        return self._reshaped.get(obj.session_uid, self._floor)

    @contextmanager
    def ignoring(self) -> Iterator[None]:
        """For our own updates: puppets change in every frame, and that is no edit."""
        was_deaf, self._deaf = self._deaf, True
        try:
            yield
        finally:
            self._deaf = was_deaf

    def _poll_actions(self) -> None:
        for uid, (action, last) in self._watched.items():
            if (state := _unreported(action)) != last:
                self._watched[uid] = action, state
                self.note_edit()
                self._touched[uid] = self._revision


def _unreported(action: Action) -> Any:
    try:
        markers = [(marker.name, marker.frame) for marker in action.pose_markers]
        return markers, action.use_frame_range, action.frame_start, action.frame_end
    except ReferenceError:
        return None


changes = ChangeTracker()
