"""Writes a game's orders and edits into a take as they happen, each order as an undo step of its own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from bpy.types import ViewLayer

from ...core.scenario.orders import Order
from ..blender.change_tracker import changes
from ..takes import undo_log
from ..takes.recording import Recording
from ..takes.take_edits import PackedStep


class TakeRecorder:
    """Keeps the take and Blender's undo stack in step with a running game.

    `Recording` decides which take is written. When that is a new one, it needs all of the game's orders so
    far, which the methods take as `all_orders`.
    """

    def __init__(self, recording: Recording, write: Callable[[Iterable[Order]], None]) -> None:
        """`write` appends orders to the recording's take."""
        self._recording, self._write = recording, write
        self.push_undo: Callable[[str], None] = lambda _name: None  # the interface sets it

    def record_order(self, view_layer: ViewLayer, tick: int, order: Order, all_orders: list[Order]) -> None:
        with self._undo_step(view_layer, "RTS Order"):
            has_earlier = self._recording.open_at(tick)
            self._write([order] if has_earlier else all_orders)

    def record_edit(self, view_layer: ViewLayer, edit: PackedStep, all_orders: list[Order]) -> None:
        """Blender has already pushed the edit's own undo step, so the undo log makes up for that."""
        recording = self._recording
        undo_log.note_edit(view_layer, recording, edit)
        with changes.ignoring():
            take_was_deleted = recording.serial is not None and not recording.take
            recording.add_edit(edit)
            if take_was_deleted:
                self._write(all_orders)
            view_layer.update()

    def take_over(self, view_layer: ViewLayer, tick: int, all_orders: list[Order]) -> None:
        with self._undo_step(view_layer, "RTS Take Over"):
            if not self._recording.take_over(tick):
                self._write(all_orders)

    def restore_deleted_take(self, tick: int, all_orders: list[Order]) -> None:
        """Write the take again if the user has deleted it during play."""
        if all_orders and not self._recording.take:
            self._recording.open_at(tick)
            self._write(all_orders)

    def mark(self, view_layer: ViewLayer) -> None:
        """Tie the undo steps that are pushed from now on to the take as it is now."""
        undo_log.mark(view_layer, self._recording)

    def ensure_marked(self, view_layer: ViewLayer) -> None:
        """An autosave sets the stage anew, which loses the marker."""
        if not undo_log.is_marked(view_layer):
            self.mark(view_layer)

    @contextmanager
    def _undo_step(self, view_layer: ViewLayer, name: str) -> Iterator[None]:
        """Make a change of the take a step of its own, so that Ctrl+Z takes back that and nothing more."""
        with changes.ignoring():  # an order is no reason to scan the scene again
            yield
            view_layer.update()
            self.mark(view_layer)
            self.push_undo(name)
            self.mark(view_layer)
