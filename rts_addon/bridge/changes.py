"""Tells what the user has changed, so that reading a scene again costs only what is new."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any


class Changes:
    def __init__(self) -> None:
        self.revision = 0  # grows with every change
        self._floor = 0
        self._touched: dict[int, int] = {}  # an object's session_uid -> revision
        self._deaf = False

    def note_edit(self) -> None:
        self.revision += 1

    def note_update(self, depsgraph: Any) -> None:
        if self._deaf:
            return
        self.revision += 1
        for update in depsgraph.updates:
            if update.id.id_type == "OBJECT" and (update.is_updated_geometry or update.is_updated_transform):
                self._touched[update.id.original.session_uid] = self.revision

    def note_everything(self) -> None:
        """After undo or loading, anything may differ."""
        self.revision += 1
        self._floor = self.revision
        self._touched.clear()

    def stamp(self, objects: Iterable[Any]) -> tuple[tuple[int, int], ...]:
        """Equal for as long as none of these objects moves or changes shape."""
        return tuple((obj.session_uid, self._touched.get(obj.session_uid, self._floor)) for obj in objects)

    @contextmanager
    def ignoring(self) -> Iterator[None]:
        """For our own updates: puppets change in every frame, and that is no edit."""
        was_deaf, self._deaf = self._deaf, True
        try:
            yield
        finally:
            self._deaf = was_deaf


changes = Changes()
