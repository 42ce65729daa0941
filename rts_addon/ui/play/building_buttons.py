"""The bar's buttons for buildings: placing one with workers, and a selected one's training and research."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from itertools import takewhile

import numpy as np

from ...bridge.playback.game_preview import GamePreview
from ...core.base.known_names import label_of
from ...core.base.schema import Place
from ...core.building_reports import BuildingReport
from ...core.scenario.orders import Build, Command, Research, Train
from ..common.saved_view import space_at
from . import key_bindings, orders
from .button import Button
from .game_session import GameSession

BUILD = "build:"  # and a building type's name make a button's identifier
TURN = math.pi / 4  # for each press of the key


def armed_type(running: GameSession) -> str | None:
    """Return the building type that the next click places."""
    return running.armed.removeprefix(BUILD) if running.armed.startswith(BUILD) else None


def turn(running: GameSession, backwards: bool) -> None:
    running.build_heading = (running.build_heading + (-TURN if backwards else TURN)) % math.tau


def placement_refusal(running: GameSession, name: str, at: Place) -> str:
    """Say why the selection's team cannot place this building there. Empty if it can."""
    world, team = running.preview.world, running.team
    reason = world.build_options(team)[name] or world.placement_refusal(team, name, at, running.build_heading)
    return _sentence(reason)


def place(running: GameSession, name: str, at: Place, queue: bool) -> bool:
    """Order the selected workers to build. Returns False, with a notice that says why, if they cannot."""
    preview, world = running.preview, running.preview.world
    if refusal := placement_refusal(running, name, at):
        preview.notify(refusal)
        return False
    workers = tuple(world.units.ids[row] for row in world.builders(np.flatnonzero(preview.selected)).tolist())
    orders.give(running, Build(workers, name, at, running.build_heading, queue=queue))
    return True


def of_workers(running: GameSession, taken_keys: Callable[[], Set[str]]) -> Iterator[Button]:
    """Yield a button for each building type that the scene has a model of, if the selection can build."""
    preview, world = running.preview, running.preview.world
    names = list(filter(preview.staged.buildings.models.has_model, world.rules.building_types))
    if not (names and len(world.builders(np.flatnonzero(preview.selected)))):
        return
    refusals, keys = world.build_options(running.team), key_bindings.spare_keys(taken_keys())
    turning = key_bindings.key_name(key_bindings.key_of("turn"))
    for name in names:
        kind = world.rules.building_types[name]
        yield Button(
            label_of(name, kind),
            BUILD + name,
            GameSession.arm,
            BUILD + name,
            "build",
            "building",
            f"{_price(kind.cost, kind.build_time)} of work. Click where it goes. {turning} turns it",
            next(keys, key_bindings.NONE),
            running.armed == BUILD + name,
            _sentence(refusals[name]),
            cost=_cost(kind.cost),
        )


def of_building(running: GameSession) -> Iterator[Button]:
    """Yield the selected building's own button, what it trains and researches, and its queue."""
    if not (building := running.preview.building):
        return
    world, keys = running.preview.world, key_bindings.spare_keys()
    options = world.train_options(building.id)
    tip = f"Health {building.health:,.0f} of {building.full_health:,.0f}. Press to centre the view on it"
    yield Button(
        label_of(building.type) if building.type else building.id,
        "building",
        _centre,
        section="building",
        glyph="building",
        tip=tip + ". Right-click to set where its units go" * bool(options),
        progress=building.progress if building.state == "rising" else None,
    )
    for name, refusal in options.items():
        kind = world.rules.unit_types[name]
        yield Button(
            label_of(name),
            f"train:{name}",
            orders.give,
            Train(name, building.id),
            "train",
            "add",
            f"Train one: {_price(kind.cost, kind.train_time)}. It is paid for when its training starts",
            next(keys, key_bindings.NONE),
            refusal=_sentence(refusal),
            cost=_cost(kind.cost),
        )
    yield from _research(running.preview, building, keys)
    yield from _queue(running.preview, building)


def _research(preview: GamePreview, building: BuildingReport, keys: Iterator[str]) -> Iterator[Button]:
    world, team = preview.world, building.team
    topics = world.research(team)
    waiting = {
        order.research: not order.cancel
        for order in _waiting(preview)
        if isinstance(order, Research) and order.team == team
    }
    for name in building.researches:
        entry, key = topics.get(name), next(keys, key_bindings.NONE)
        if not entry or entry.done:
            continue
        runs = waiting.get(name, entry.status == "running")
        price = _price(entry.topic.cost, entry.topic.time)
        yield Button(
            entry.label,
            f"research:{name}",
            orders.give,
            Research(name, team, cancel=runs),
            "research",
            "research",
            "Press to cancel it, and get the cost back" if runs else f"Research it: {price}",
            key,
            refusal="" if runs or name in waiting else _sentence(world.research_refusal(team, name)),
            cost=() if runs else _cost(entry.topic.cost),
            progress=entry.progress if runs else None,
        )


def _queue(preview: GamePreview, building: BuildingReport) -> Iterator[Button]:
    """Yield a button for each unit type in the queue, the one in training first."""
    counts = Counter(building.queue)
    for order in _waiting(preview):
        if isinstance(order, Train) and order.building == building.id:
            counts[order.train] = max(
                counts[order.train] + (-order.count if order.cancel else order.count), 0
            )
    for name, count in (+counts).items():
        is_first = building.queue[:1] == (name,)
        waits = f"{_sentence(building.waiting)}. " if is_first and building.waiting else ""
        yield Button(
            label_of(name),
            f"queue:{name}",
            orders.give,
            Train(name, building.id, cancel=True),
            "queue",
            f"x{count}",
            f"{waits}Press to cancel the last one. What was paid comes back",
            progress=building.training if is_first else 0,
        )


def _waiting(preview: GamePreview) -> list[Command]:
    """Return the orders that a pause has kept from running, the first first."""
    return list(takewhile(lambda order: order.time == preview.world.time, reversed(preview.given)))[::-1]


def _centre(running: GameSession, _data: None) -> None:
    if space := space_at(running.space):
        running.camera.centre(space)


def _cost(cost: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
    return tuple((resource, amount) for resource, amount in cost.items() if amount)


def _price(cost: Mapping[str, int], seconds: float) -> str:
    amounts = (f"{amount} {resource}" for resource, amount in _cost(cost))
    return ", ".join([*amounts, f"{seconds:g}\N{NO-BREAK SPACE}s"])


def _sentence(words: str) -> str:
    return words[:1].upper() + words[1:]
