"""The marks on the ground that acknowledge an order."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...bridge.picking.pick_trace import job_label
from ...core.base.known_names import label_of
from ...core.base.schema import Place
from ...core.scenario.orders import Command, Move, Target, Use, units_of
from ...core.scenario.rules import job_types
from ...core.scenario.rules.abilities import Ability
from ...core.scenario.rules.effects import EFFECT_KINDS
from ...core.world import World

MARKER_SECONDS = 1.0
_MARKER_OF_RESULT = {
    **dict.fromkeys(job_types.ESCORTS, "escort"),
    **dict.fromkeys((job_types.BUILT, job_types.REPAIRED), "build"),
}


@dataclass(frozen=True)
class OrderMarker:
    """A ring on the ground that acknowledges an order, and fades within a second of real time."""

    kind: str  # move, job, build, escort or attack
    position: Place  # with the height of its floor
    radius: float
    label: str = ""
    born: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        """From 0 to 1."""
        return min((time.monotonic() - self.born) / MARKER_SECONDS, 1)


def markers_of(world: World, order: Command) -> Iterator[OrderMarker]:
    """Yield an order's markers. Unless its kind has a look of its own, they follow from its declaration."""
    points, entities = order.KIND.points(order), order.KIND.entities(order)
    if not (points or entities):
        return
    radii = world.units.radius[world.units.rows(units_of(order))]
    radius = float(radii.max()) if len(radii) else world.ground.surface.step_height
    if isinstance(order, Move):
        kind, label = ("attack", "Attack-move") if order.attack else ("move", "")
        yield OrderMarker(kind, _on_floor(world, order.move), radius, label)
    elif isinstance(order, Target):
        job = next(iter(world.jobs_at(order.target, order.units)), None)
        kind, label = (_tone_of_job(world, job), job_label(world, job)) if job else ("move", "")
        yield _marker_on(world, order.target, kind, radius, label)
    elif isinstance(order, Use):
        ability = world.rules.abilities[order.ability]
        kind, label = tone_of(ability), label_of(order.ability, ability)
        if order.on:
            yield _marker_on(world, order.on, kind, radius, label)
        elif order.at:
            yield OrderMarker(
                kind,
                _on_floor(world, order.at),
                ability.area_for(radius) / 2 if ability.target == "area" else radius,
                label,
            )
    else:
        kind, label = order.KIND.marker, order.KIND.label
        yield from (OrderMarker(kind, _on_floor(world, point), radius, label) for point in points)
        yield from (_marker_on(world, name, kind, radius, label) for name in entities)


def tone_of(ability: Ability) -> str:
    """The kind of marker that suits it."""
    intents = {EFFECT_KINDS[effect.kind].intent for effect in ability.effects}
    if "harm" in intents:
        return "attack"
    return "move" if "help" in intents else "escort"


def _tone_of_job(world: World, job: str) -> str:
    return (
        "attack"
        if job == job_types.ATTACK
        else _MARKER_OF_RESULT.get(world.rules.job_types[job].result, "job")
    )


def _on_floor(world: World, place: Place) -> Place:
    return tuple(world.ground.on_floors([place])[0].tolist())


def _marker_on(world: World, name: str, kind: str, least_radius: float, label: str) -> OrderMarker:
    if site := world.sites.factories.get(name):
        return OrderMarker(kind, _on_floor(world, site.spec.position), max(site.radius, least_radius), label)
    row = world.units.row[name]
    return OrderMarker(
        kind, (*world.units.position[row], world.units.z[row]), float(world.units.radius[row]), label
    )
