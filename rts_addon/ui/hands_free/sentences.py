"""Carries out a typed or spoken sentence, and says what came of it."""

from dataclasses import replace

import bpy
import numpy as np
from mathutils import Vector

from ...bridge.blender.hierarchy import is_authored, owner_of, role_of
from ...bridge.blender.visibility import Visibility
from ...bridge.playback.game_preview import GamePreview
from ...bridge.playback.selection import UnitGroup
from ...core.base.problem import Problem
from ...core.base.schema import Place
from ...core.language import Interpretation, Situation, understand
from ..common.redraw import redraw_viewports
from ..play import game_speed, orders
from ..play.game_session import SELECT, GameSession
from . import pointing
from .state import PointedAt, Reply, state_of

MAX_POINTED = 4
_NO_PLACES = ("UNIT", "CARAVAN", "LANDSCAPE")


def obey(running: GameSession, text: str, spoken: bool = False, at: PointedAt | None = None) -> Reply:
    """Carry out a sentence. `at` is where the pointer was as it was said, if that is some time ago."""
    try:
        understood = _understand(running, text, spoken, at or pointing.spot(running))
        _carry_out(running, understood)
        reply = Reply(text, understood.sentence, refused=False)
    except Problem as problem:
        reply = Reply(text, str(problem), refused=True)
    state_of(running).reply = reply
    redraw_viewports()
    return reply


def situation_of(running: GameSession) -> Situation:
    preview, known = running.preview, running.preview.world.units.row
    groups = {
        number: [name for name in group.ids if name in known] for number, group in running.groups.items()
    }
    team = running.team if preview.world.sites.stores else None  # without one, its guess is no better
    return Situation(
        preview.selected_ids, groups, scenery=_places(preview), formation=orders.formation(), team=team
    )


def _understand(running: GameSession, text: str, spoken: bool, at: PointedAt | None) -> Interpretation:
    """Interpret a sentence. "That" is the first name under the pointer with which it makes sense."""
    point, names = pointing.meaning(running.preview, at)
    situation, problems = replace(situation_of(running), point=point), []
    for name in names[:MAX_POINTED] or [""]:
        try:
            return understand(text, running.preview.world, replace(situation, pointed=name or None), spoken)
        except Problem as problem:
            problems.append(problem)
    raise problems[0]


def _carry_out(running: GameSession, understood: Interpretation) -> None:
    preview = running.preview
    for order in understood.orders:
        orders.give(running, order)
    if understood.selection is not None:
        preview.selected = running.living(understood.selection)
    for number, names in understood.groups.items():
        running.groups[number] = UnitGroup(tuple(names))
    if understood.formation:
        manager = bpy.context.window_manager
        manager.rts.formation = understood.formation
    if understood.playback:
        game_speed.change(running, understood.playback)
    else:
        running.arm(SELECT)


def _places(preview: GamePreview) -> dict[str, Place]:
    """Return the scene's objects as places to go to, tagged or not. An empty makes a waypoint."""
    visibility, places = Visibility(preview.view_layer), {}
    for obj in preview.scene.objects:
        if obj.type in ("CAMERA", "LIGHT") or not is_authored(obj) or role_of(obj) in _NO_PLACES:
            continue
        owner = owner_of(obj)
        if (owner in (None, obj) or role_of(owner) == "LANDSCAPE") and visibility.is_drawn(obj):
            corners = np.array([obj.matrix_world @ Vector(corner) for corner in obj.bound_box])
            # A bridge means its deck, and anything else the floor that it stands on.
            z = corners[:, 2].max() if owner and role_of(owner) == "LANDSCAPE" else corners[:, 2].min()
            places[obj.name] = *corners[:, :2].mean(axis=0).tolist(), float(z)
    return places
