"""One building during play."""

import cmath
import math
from dataclasses import dataclass, field
from typing import Literal

from ...base.schema import Place
from ...navigation.geometry.outline import Outline
from ...scenario.buildings import Building, BuildingType, footprint_of
from ...scenario.entities import VISION_IN_RANGES, Outlines
from ...state.stock import Cost
from ...state.units import BuildingBody
from ..jobs.sites import FactorySite

BUILD, REPAIR = "build", "repair"  # the jobs that a building offers to its friends

Stage = Literal["rising", "standing", "fallen"]


@dataclass(eq=False)
class BuildingState:
    """What a building has besides its row of the unit table, which holds its health and its weapon."""

    spec: Building
    kind: BuildingType  # with its own values laid over its type's
    row: int
    stage: Stage
    rally: Place | str | None = None
    site: FactorySite | None = None  # at which workers raise it, while it is rising
    progress: float = 1.0  # of that work, from 0 to 1

    queue: list[str] = field(default_factory=list)  # unit types; the first is in training, or is next
    paid: Cost | None = None  # for the first of the queue, once its training has started
    ticks: int = 0  # spent on that one
    waiting: str = ""  # why the queue does not move on


def body_of(spec: Building, kind: BuildingType, stage: Stage) -> BuildingBody:
    """Return a building as the unit table takes it. It has no weapon until it is finished."""
    outline = Outline(footprint_of(kind, spec.position, spec.heading))
    vision = VISION_IN_RANGES * kind.range if kind.vision is None else kind.vision
    damage = 0.0 if stage == "rising" else kind.damage
    return BuildingBody(
        spec.id,
        spec.position,
        team=spec.team,
        heading=math.remainder(spec.heading, math.tau),
        radius=outline.radius,
        height=kind.height,
        speed=0.0,
        health=kind.health,
        health_share=spec.health_share,
        vision=vision + outline.radius,
        damage=damage,
        range=kind.range if damage else 0.0,
        offers=(BUILD if stage == "rising" else REPAIR,),
        outline=outline,
        cooldown=kind.cooldown,
        projectile_speed=kind.projectile_speed,
    )


def turned_outlines(kind: BuildingType, heading: float) -> Outlines:
    """Return the footprint as polygons that are turned to a heading, and relative to the position."""
    footprint, turn = footprint_of(kind, (0, 0), heading), cmath.rect(1, heading)
    x, y = (side / 2 for side in footprint.size or (0, 0))
    rings = footprint.outlines or (((x, y), (-x, y), (-x, -y), (x, -y)),)
    turned = ([complex(*corner) * turn for corner in ring] for ring in rings)
    return tuple(tuple((corner.real, corner.imag) for corner in ring) for ring in turned)
