"""Gives the selection its orders, and acknowledges each with a marker."""

from dataclasses import replace

import bpy
import numpy as np

from ..bridge.verdicts import job_label
from ..core.abilities.spec import Ability
from ..core.jobs import types
from ..core.orders import Move, Patrol, Target, Use
from ..core.problem import Problem
from ..core.schema import Point, label_of
from .session import Marker, Session

_MARKER_OF_RESULT = {
    **dict.fromkeys(types.ESCORTS, "escort"),
    **dict.fromkeys((types.BUILT, types.REPAIRED), "build"),
}


def formation() -> str:
    """That of the next move."""
    return bpy.context.window_manager.rts.formation  # type: ignore[union-attr]


def move(running: Session, point: Point, queue: bool = False, attack: bool = False) -> None:
    march(
        running, Move(running.preview.selected_ids, point, queue=queue, formation=formation(), attack=attack)
    )


def march(running: Session, order: Move) -> None:
    running.preview.give(order)
    kind, label = ("attack", "Attack-move") if order.attack else ("move", "")
    running.markers.append(Marker(kind, order.move, _radius(running), label))


def patrol(running: Session, point: Point, queue: bool = False) -> None:
    running.preview.give(Patrol(running.preview.selected_ids, (point,), queue=queue, formation=formation()))
    running.markers.append(Marker("escort", point, _radius(running), "Patrol"))
    running.trail.append(point)


def target(running: Session, name: str, queue: bool = False) -> None:
    """What a right click on that Job Factory or unit means."""
    world, names = running.preview.world, running.preview.selected_ids
    job = next(iter(world.jobs_at(name, names)), None)
    running.preview.give(Target(names, name, queue=queue))
    if job is None:
        kind = "move"
    else:
        kind = (
            "attack"
            if job == types.ATTACK
            else _MARKER_OF_RESULT.get(world.rules.job_types[job].result, "job")
        )
    running.markers.append(_marker_on(running, name, kind, job_label(world, job) if job else ""))


def use(running: Session, name: str, at: Point | None = None, on: str | None = None) -> bool:
    """False, with a notice that says why, if none of the selection can."""
    preview, world = running.preview, running.preview.world
    row = None if on is None else world.units.row[on]
    if refusal := world.game.casting.refusal(np.flatnonzero(preview.selected), name, row):
        preview.notify(refusal)
        return False
    ability = world.rules.abilities[name]
    try:
        preview.give(Use(preview.selected_ids, name, at, on))
    except Problem as problem:  # its target kind was edited in this very pause
        preview.notify(problem.fault)
        return False
    marker = Marker(tone_of(ability), at or (0, 0), _radius(running), label_of(name, ability))
    if on:
        running.markers.append(_marker_on(running, on, marker.kind, marker.label))
    elif at:
        wide = ability.target == "area"
        running.markers.append(
            replace(marker, radius=ability.area_for(marker.radius) / 2) if wide else marker
        )
    return True


def tone_of(ability: Ability) -> str:
    """The kind of marker that suits it."""
    kinds = {effect.kind for effect in ability.effects}
    return (
        "attack"
        if kinds & {"damage", "damage_over_time", "stun", "slow"}
        else "move"
        if "heal" in kinds
        else "escort"
    )


def _radius(running: Session) -> float:
    return float(running.preview.world.units.radius[running.preview.selected].max())


def _marker_on(running: Session, name: str, kind: str, label: str) -> Marker:
    world = running.preview.world
    if site := world.sites.factories.get(name):
        return Marker(kind, site.spec.position, max(site.radius, _radius(running)), label)
    row = world.units.row[name]
    return Marker(kind, tuple(world.units.position[row]), float(world.units.radius[row]), label)
