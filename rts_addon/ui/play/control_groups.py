"""Control groups: selections that the player stores on the number keys and recalls."""

import time

import bpy

from ...bridge.playback.selection import UnitGroup
from ...core.base.arrays import Bools
from ..common.saved_view import space_at
from .game_session import GameSession


def members(running: GameSession, number: int) -> Bools:
    return running.groups.get(number, UnitGroup(())).living(running.preview.world.units)


def assign(running: GameSession, number: int, add: bool = False) -> None:
    earlier = running.groups[number].ids if add and number in running.groups else ()
    running.groups[number] = UnitGroup(tuple(dict.fromkeys((*earlier, *running.preview.chosen_ids))))


def recall(running: GameSession, number: int) -> None:
    """Select a group. A second time in quick succession, centre the view on it."""
    if not (chosen := members(running, number)).any():
        return
    preferences = bpy.context.preferences
    (last, when), now = running.last_recall, time.monotonic()
    running.preview.selected, running.last_recall = chosen, (number, now)
    twice = last == number and now - when < preferences.inputs.mouse_double_click_time / 1000
    if twice and (space := space_at(running.space)):
        running.camera.centre(space)
