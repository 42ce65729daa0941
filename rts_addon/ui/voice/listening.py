"""Runs the recogniser for as long as the user wants it, and never longer than the preview."""

import time
from collections import deque
from dataclasses import dataclass, field

import bpy

from ...bridge.playback.listener import REMEDY, Listener, listen_command
from ...core.base.problem import Problem
from ...core.language import hint_for
from ..common.redraw import redraw_viewports
from ..hands_free import pointing, sentences
from ..hands_free.state import PointedAt, Reply, state_of
from ..play.game_session import GameSession
from .settings import VOICE

LOADING, LISTENING, RECOGNISING = "Loading", "Listening", "Recognising"
LOOK_BACK = 0.6  # seconds; the recogniser learns that a sentence is over from the pause after it


@dataclass
class _VoiceState:
    listener: Listener
    running: GameSession
    status: str = LOADING
    trail: deque[tuple[float, PointedAt | None]] = field(default_factory=deque)  # of the pointer
    meant: PointedAt | None = None  # by the sentence that is being recognised


_voice: _VoiceState | None = None
failure = ""  # why it last stopped by itself


def status() -> str:
    """Return what the recogniser is doing, or an empty string while it is off."""
    return _voice.status if _voice else ""


def toggle(running: GameSession, _data: None = None) -> None:
    if _voice:
        stop()
    else:
        _start(running)


def run_frame(running: GameSession) -> None:
    if not (voice := _voice) or voice.running is not running:
        return
    listener, now, utterances = voice.listener, time.monotonic(), voice.listener.utterances
    voice.trail.append((now, pointing.spot(running)))
    while voice.trail[0][0] < now - LOOK_BACK:
        voice.trail.popleft()
    try:
        heard = listener.poll()
    except Problem as problem:
        _fail(running, problem)
        return
    for text in heard:
        sentences.obey(running, text, spoken=True, at=voice.meant)
        voice.meant = None
    if listener.utterances != utterances:  # recognising takes seconds, and the eyes will not wait
        voice.meant = voice.trail[0][1]
    latest = RECOGNISING if listener.busy else LISTENING if listener.ready else LOADING
    if not listener.running and voice.status == LOADING and not listener.utterances:
        _fail(running, Problem("Voice", "the program ended before it listened", REMEDY))
    elif not listener.running:
        stop()
    elif voice.status != latest:
        voice.status = latest
        redraw_viewports()


def _start(running: GameSession) -> None:
    global _voice, failure
    stop()
    settings, failure = VOICE.values(), ""
    program, model = (bpy.path.abspath(path) for path in (settings.program, settings.model.strip()))
    hint = hint_for(running.preview.world, sentences.situation_of(running))
    try:
        command = listen_command(program, model, settings.device.strip(), hint)
        _voice = _VoiceState(Listener(command, offline=not bpy.app.online_access), running)
    except Problem as problem:
        _fail(running, problem)
        return
    running.on_end.add(stop)
    redraw_viewports()


def _fail(running: GameSession, problem: Problem) -> None:
    global failure
    stop()
    failure = str(problem)
    state_of(running).reply = Reply("", failure, refused=True)
    redraw_viewports()


def stop() -> None:
    global _voice
    voice, _voice = _voice, None
    if voice:
        voice.listener.stop()
        redraw_viewports()
