"""Gives the selection its orders, and acknowledges each with a marker."""

from collections.abc import Iterator

import bpy
import numpy as np

from ..bridge.verdicts import job_label
from ..core.abilities.spec import Ability
from ..core.jobs import types
from ..core.orders import Command, Move, Patrol, Target, Use
from ..core.problem import Problem
from ..core.schema import Point, label_of
from ..core.world import World
from .session import Marker, Session

_MARKER_OF_RESULT = {
    **dict.fromkeys(types.ESCORTS, "escort"),
    **dict.fromkeys((types.BUILT, types.REPAIRED), "build"),
}


def formation() -> str:
    """That of the next move."""
    return bpy.context.window_manager.rts.formation  # type: ignore[union-attr]


def give(running: Session, order: Command) -> None:
    markers = list(_markers(running.preview.world, order))
    running.preview.give(order)
    running.markers += markers


def move(running: Session, point: Point, queue: bool = False, attack: bool = False) -> None:
    give(
        running, Move(running.preview.selected_ids, point, queue=queue, formation=formation(), attack=attack)
    )


def patrol(running: Session, point: Point, queue: bool = False) -> None:
    give(running, Patrol(running.preview.selected_ids, (point,), queue=queue, formation=formation()))
    running.trail.append(point)


def target(running: Session, name: str, queue: bool = False) -> None:
    """What a right click on that Job Factory or unit means."""
    give(running, Target(running.preview.selected_ids, name, queue=queue))


def use(running: Session, name: str, at: Point | None = None, on: str | None = None) -> bool:
    """False, with a notice that says why, if none of the selection can."""
    preview, world = running.preview, running.preview.world
    row = None if on is None else world.units.row[on]
    if refusal := world.game.casting.refusal(np.flatnonzero(preview.selected), name, row):
        preview.notify(refusal)
        return False
    try:
        give(running, Use(preview.selected_ids, name, at, on))
    except Problem as problem:  # its target kind was edited in this very pause
        preview.notify(problem.fault)
        return False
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


def _markers(world: World, order: Command) -> Iterator[Marker]:
    if not isinstance(order, Move | Patrol | Target | Use):
        return
    radius = float(world.units.radius[world.units.rows(order.units)].max(initial=0))
    if isinstance(order, Move):
        kind, label = ("attack", "Attack-move") if order.attack else ("move", "")
        yield Marker(kind, order.move, radius, label)
    elif isinstance(order, Patrol):
        yield from (Marker("escort", point, radius, "Patrol") for point in order.patrol)
    elif isinstance(order, Target):
        job = next(iter(world.jobs_at(order.target, order.units)), None)
        kind, label = (_tone_of_job(world, job), job_label(world, job)) if job else ("move", "")
        yield _marker_on(world, order.target, kind, radius, label)
    else:
        ability = world.rules.abilities[order.ability]
        kind, label = tone_of(ability), label_of(order.ability, ability)
        if order.on:
            yield _marker_on(world, order.on, kind, radius, label)
        elif order.at:
            yield Marker(
                kind, order.at, ability.area_for(radius) / 2 if ability.target == "area" else radius, label
            )


def _tone_of_job(world: World, job: str) -> str:
    return (
        "attack" if job == types.ATTACK else _MARKER_OF_RESULT.get(world.rules.job_types[job].result, "job")
    )


def _marker_on(world: World, name: str, kind: str, least_radius: float, label: str) -> Marker:
    if site := world.sites.factories.get(name):
        return Marker(kind, site.spec.position, max(site.radius, least_radius), label)
    row = world.units.row[name]
    return Marker(kind, tuple(world.units.position[row]), float(world.units.radius[row]), label)
