"""Runs the parts of a benchmark inside the `bpy` module, with the add-on registered from the source tree."""

import os
import sys
import traceback
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import bpy

import rts_addon
from rts_addon.bridge.playback.game_preview import GamePreview
from rts_addon.ui.play import session

_OPS: Any = bpy.ops  # whose stubs lack the add-on's operators


def run_and_exit(parts: Iterable[Callable[[], bool | None]]) -> NoReturn:
    """Run each part. The exit status is 1 if one fails, or returns False to say that it missed its target."""
    print(f"Blender {bpy.app.version_string}")
    rts_addon.register()
    status = 1
    try:
        if False in [part() for part in parts]:
            print("\nA target is missed.")
        else:
            status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        rts_addon.unregister()
    exit_at_once(status)


def exit_at_once(status: int) -> NoReturn:
    """The 4.5 wheel hangs in its own clean-up."""
    sys.stdout.flush()
    os._exit(status)


def play() -> GamePreview:
    """Press Play, and return the running preview."""
    _OPS.rts.play()
    return session.required_game().preview


def play_frame() -> None:
    """Do the work of one frame of the running play: a tick, the scene's update and the depsgraph."""
    session.required_game().step(1)
