"""Control groups."""

import time
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Bools
from ..common.saved_view import space_at
from .game_session import GameSession


def members(running: GameSession, number: int) -> Bools:
    alive = running.preview.world.units.alive
    return alive & running.groups.get(number, np.zeros(len(alive), bool))


def assign(running: GameSession, number: int, add: bool = False) -> None:
    running.groups[number] = running.preview.selected | (members(running, number) & add)


def recall(running: GameSession, number: int) -> None:
    """A second time in quick succession, it centres the view on them."""
    if not (chosen := members(running, number)).any():
        return
    preferences: Any = bpy.context.preferences
    (last, when), now = running.last_recall, time.monotonic()
    running.preview.selected, running.last_recall = chosen, (number, now)
    twice = last == number and now - when < preferences.inputs.mouse_double_click_time / 1000
    if twice and (space := space_at(running.space)):
        running.camera.centre(space)
