"""Pausing, stepping and the speed, for keys, buttons and sentences alike."""

import bpy

from .base_session import Session

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8)
_TICKS = {"step": 1, "step_back": -1}


def toggle_pause(running: Session, _data: None = None) -> None:
    running.paused = not running.paused


def change(running: Session, how: str) -> None:
    """`how` is pause, play, step, step_back, faster or slower."""
    manager = bpy.context.window_manager
    playback = manager.rts
    if how == "faster":
        playback.speed = next((speed for speed in SPEEDS if speed > playback.speed), playback.speed)
    elif how == "slower":
        playback.speed = next((speed for speed in SPEEDS[::-1] if speed < playback.speed), playback.speed)
    else:
        running.paused = how != "play"
    if how in _TICKS:
        running.step(_TICKS[how])
