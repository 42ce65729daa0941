"""Tracks which objects and actions the user has changed, so that caches expire only what is stale."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bpy.types import Action, Depsgraph, Object


class ChangeTracker:
    """Counts edits in a revision number, and remembers the revision at which each object last changed.

    It is fed by depsgraph updates and property callbacks. Edits that Blender does not report are polled.
    """

    def __init__(self) -> None:
        self._revision = 0
        self._floor = 0  # the revision of every block that has not changed since the last undo or load
        self._touched: dict[int, int] = {}  # the session_uid of an object or an action -> revision
        self._reshaped: dict[int, int] = {}  # likewise, but only for changes of geometry
        self._watched: dict[int, tuple[Action, object]] = {}  # by session_uid: an action, and its last state
        self._tuned = 0  # the revision of the last change to a movement setting
        self._edited = 0  # and of the last change that may have been more
        self._is_ignoring = False

    @property
    def revision(self) -> int:
        """A counter that grows with every change."""
        self._poll_actions()
        return self._revision

    @property
    def edit_revision(self) -> int:
        """A counter that grows with every change but that of a movement setting."""
        self._poll_actions()
        return self._edited

    def watch(self, action: Action) -> None:
        """Poll the action's pose markers and frame range, whose changes Blender does not report."""
        self._watched.setdefault(action.session_uid, (action, _unreported(action)))

    def note_edit(self) -> None:
        self._edited = self._revision = self._revision + 1

    def note_tuning(self) -> None:
        """Count a change of a movement setting."""
        self._tuned = self._revision = self._revision + 1

    def only_tuned_since(self, revision: int) -> bool:
        """Whether only movement settings have changed, so that the level need not be read again."""
        return self.revision > revision >= self._edited

    def note_update(self, depsgraph: Depsgraph) -> None:
        if self._is_ignoring:
            return
        # A slider is followed by an update of the scene alone. So is the hiding of an object.
        is_echo = self._tuned == self._revision and all(
            each.id.id_type == "SCENE" for each in depsgraph.updates
        )
        self._revision += 1
        self._edited = self._edited if is_echo else self._revision
        for update in depsgraph.updates:
            altered = update.is_updated_geometry or update.is_updated_transform
            if update.id.id_type == "ACTION" or (update.id.id_type == "OBJECT" and altered):
                self._touched[update.id.original.session_uid] = self._revision
                if update.is_updated_geometry:
                    self._reshaped[update.id.original.session_uid] = self._revision

    def expire(self, objects: Iterable[Object]) -> None:
        """Expire the stamps of objects that a change of frame has moved, which Blender does not report."""
        self._revision += 1
        self._touched |= dict.fromkeys((obj.session_uid for obj in objects), self._revision)

    def note_everything(self) -> None:
        """Expire every stamp, as is needed after an undo or after loading a file."""
        self.note_edit()
        self._floor = self._revision
        self._touched.clear()
        self._reshaped.clear()
        self._watched.clear()

    def stamp(self, objects: Iterable[Object | Action]) -> tuple[tuple[int, int], ...]:
        """Return a value that stays equal until one of these objects or actions is moved or edited."""
        return tuple((obj.session_uid, self._touched.get(obj.session_uid, self._floor)) for obj in objects)

    def shape_stamp(self, obj: Object) -> int:
        """Return a value that stays equal until the object's geometry changes, wherever it is moved."""
        return self._reshaped.get(obj.session_uid, self._floor)

    @contextmanager
    def ignoring(self) -> Iterator[None]:
        """Ignore depsgraph updates meanwhile. Proxies change in every frame, and that is no edit."""
        was_ignoring, self._is_ignoring = self._is_ignoring, True
        try:
            yield
        finally:
            self._is_ignoring = was_ignoring

    def _poll_actions(self) -> None:
        for uid, (action, last) in self._watched.items():
            if (state := _unreported(action)) != last:
                self._watched[uid] = action, state
                self.note_edit()
                self._touched[uid] = self._revision


def _unreported(action: Action) -> object:
    """Return the settings of an action that change without a depsgraph update."""
    try:
        markers = [(marker.name, marker.frame) for marker in action.pose_markers]
        return markers, action.use_frame_range, action.frame_start, action.frame_end
    except ReferenceError:
        return None


changes = ChangeTracker()
