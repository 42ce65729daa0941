"""Runs the recogniser for as long as the user wants it, and never longer than the preview."""

import time
from collections import deque
from dataclasses import dataclass, field

import bpy

from ...bridge.listener import REMEDY, Listener, listen_command
from ...core.language import hint_for
from ...core.problem import Problem
from .. import session
from ..redraw import redraw_viewports
from ..session import Session
from . import pointing, sentences
from .settings import VOICE
from .state import Reply, Spot, state_of

LOADING, LISTENING, RECOGNISING = "Loading", "Listening", "Recognising"
WATCH = 0.05  # seconds between looks at whether the preview has ended
LOOK_BACK = 0.6  # seconds; the recogniser learns that a sentence is over from the pause after it


@dataclass
class _Ear:
    listener: Listener
    running: Session
    status: str = LOADING
    trail: deque[tuple[float, Spot | None]] = field(default_factory=deque)  # of the pointer
    meant: Spot | None = None  # by the sentence that is being recognised


_ear: _Ear | None = None
failure = ""  # why it last stopped by itself


def status() -> str:
    """Empty while it is off."""
    return _ear.status if _ear else ""


def toggle(running: Session, _data: None = None) -> None:
    if _ear:
        stop()
    else:
        _start(running)


def stop() -> None:
    if bpy.app.timers.is_registered(_watch):
        bpy.app.timers.unregister(_watch)
    _remove_handler()
    _close()


def run_frame(running: Session) -> None:
    if not (ear := _ear) or ear.running is not running:
        return
    listener, now, utterances = ear.listener, time.monotonic(), ear.listener.utterances
    ear.trail.append((now, pointing.spot(running)))
    while ear.trail[0][0] < now - LOOK_BACK:
        ear.trail.popleft()
    try:
        heard = listener.poll()
    except Problem as problem:
        _fail(running, problem)
        return
    for text in heard:
        sentences.obey(running, text, spoken=True, at=ear.meant)
        ear.meant = None
    if listener.utterances != utterances:  # recognising takes seconds, and the eyes will not wait
        ear.meant = ear.trail[0][1]
    latest = RECOGNISING if listener.busy else LISTENING if listener.ready else LOADING
    if not listener.running and ear.status == LOADING and not listener.utterances:
        _fail(running, Problem("Voice", "the program ended before it listened", REMEDY))
    elif not listener.running:
        stop()
    elif ear.status != latest:
        ear.status = latest
        redraw_viewports()


def _start(running: Session) -> None:
    global _ear, failure
    stop()
    settings, failure = VOICE.values(), ""
    program, model = (bpy.path.abspath(path) for path in (settings.program, settings.model.strip()))
    hint = hint_for(running.preview.world, sentences.situation_of(running))
    try:
        command = listen_command(program, model, settings.device.strip(), hint)
        _ear = _Ear(Listener(command, offline=not bpy.app.online_access), running)
    except Problem as problem:
        _fail(running, problem)
        return
    bpy.app.timers.register(_watch, first_interval=WATCH, persistent=True)
    bpy.app.handlers.depsgraph_update_post.append(_close_if_ended)
    redraw_viewports()


def _fail(running: Session, problem: Problem) -> None:
    global failure
    stop()
    failure = str(problem)
    state_of(running).reply = Reply("", failure, refused=True)
    redraw_viewports()


def _watch() -> float | None:
    """A timer of its own, since a preview can end while its modal operator has stepped aside."""
    _close_if_ended()
    if _ear:
        return WATCH
    _remove_handler()
    return None


def _close_if_ended(*_: object) -> None:
    """Also as the puppets are swept away, since no timer runs during a bake that follows."""
    if _ear and _ear.running is not session.current:
        _close()


def _remove_handler() -> None:
    if _close_if_ended in (handlers := bpy.app.handlers.depsgraph_update_post):
        handlers.remove(_close_if_ended)


def _close() -> None:
    global _ear
    ear, _ear = _ear, None
    if ear:
        ear.listener.stop()
        redraw_viewports()
