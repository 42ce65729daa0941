"""Starts and stops the one running session, a game or an audition. However it ends, it ends in `stop`.

Use `current` for what both kinds have, and `game()` or `audition()` for the rest.
"""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy
from bpy.types import Context, Operator

from ...bridge.blender.change_tracker import changes
from ...bridge.playback.audition import Audition
from ...bridge.playback.game_preview import GamePreview
from ...bridge.protocols import TakeProperties
from ...bridge.scene.scene_scan import SceneScan
from ...bridge.stage import stage
from ...bridge.stage.render_gate import gate
from ...core.base.problem import Problem
from ...core.timeline import gc_paused
from ..common.redraw import redraw_viewports
from . import status_hints
from .base_session import AuditionSession, Session
from .game_session import GameSession, push_undo

PLAYABLE_MODES = ("OBJECT", "POSE")

current: Session | None = None
last_error = ""  # why the last session ended, if it did not end well


def game() -> GameSession | None:
    """Return the running session if it is a game."""
    return current if isinstance(current, GameSession) else None


def audition() -> AuditionSession | None:
    """Return the running session if it is an audition."""
    return current if isinstance(current, AuditionSession) else None


def required_game() -> GameSession:
    """Return the running game, to an operator or a panel whose `poll` has made sure that there is one."""
    running = game()
    assert running
    return running


def start_game(context: Context, scan: SceneScan, take: TakeProperties | None) -> GameSession:
    """The last session has to be stopped before the scene is scanned."""
    global current
    with _starting():
        current = started = GameSession(GamePreview(scan, context.view_layer, take))
    return started


def start_audition(context: Context, scan: SceneScan) -> None:
    """As `start_game`, for a scan of one unit."""
    global current
    with _starting():
        current = AuditionSession(Audition(scan, context.view_layer))


@contextmanager
def _starting() -> Iterator[None]:
    """A start that fails leaves nothing in the scene."""
    global last_error
    last_error = ""
    with gate.changing(), gc_paused():
        try:
            yield
        except BaseException:
            stage.sweep()
            raise
    redraw_viewports()


@gate.changing()
def stop() -> bool:
    """End the session, if one runs, and leave the scene as authored. True if that changed its takes."""
    global current
    ended, current = current, None
    takes_changed = False
    try:
        if ended:
            with suppress(ReferenceError):  # its scene was deleted
                takes_changed = ended.finish()
    finally:
        stage.sweep()
        if ended:
            ended.clean_up()
            status_hints.hide()
            changes.note_edit()
            redraw_viewports()
    return takes_changed


def stop_and_settle() -> bool:
    """As `stop`, but the last edits go into the take first.

    Blender reports the objects that come back as changed. That is ignored, or they would all be read again.
    """
    if not current:
        return stop()
    current.flush_edits()
    view_layer = bpy.context.view_layer
    view_layer.update()
    with changes.ignoring():
        takes_changed = stop()
        view_layer.update()
    return takes_changed


def stop_as_undo_step() -> None:
    """Without a step of its own, the new take would be lost with the next undo, and on quitting."""
    if stop_and_settle() and not bpy.app.background:
        push_undo("RTS Take")


@contextmanager
def guard(operator: Operator) -> Iterator[None]:
    """End the session on any error in the block, and report that once through the operator."""
    global last_error
    try:
        yield
    except Exception as error:
        if isinstance(error, Problem):
            message = str(error)
        elif isinstance(error, ReferenceError):
            message = "The preview ended because its puppets or its scene were deleted."
        else:
            traceback.print_exc()
            message = f"The preview ended on an error: {type(error).__name__}: {error}"
        stop()
        last_error = message
        operator.report({"ERROR"}, message)
