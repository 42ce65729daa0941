"""Mouse picking: decides what a click selects or orders, given the hits along its ray.

The bridge casts the ray. This module applies the click layers to the hits, and needs no Blender.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Literal

import numpy as np

from ..base.arrays import Floats
from ..base.schema import Place


class Layer(Enum):
    """A click layer: how an object responds to a click's ray."""

    IGNORE = "never hit"
    PASS = "noted, and the ray goes on"
    BLOCK = "ends the ray"


@dataclass(frozen=True)
class Hit:
    """One intersection of a click's ray with a unit, a building, a Job Factory or scenery."""

    distance: float  # along the ray
    layer: Layer
    kind: Literal["unit", "building", "factory", "scenery"]
    id: str
    ground: Place  # a unit's feet, or else the point that was hit


@dataclass(frozen=True)
class PickReason:
    """How a click treated one hit, and why. The click inspector lists these."""

    hit: Hit
    fate: Literal["ignored", "passed", "hit"]
    why: str
    won: bool = False


def trace(hits: Iterable[Hit]) -> list[Hit]:
    """The hits that count, nearest first, up to and including the first that blocks the ray."""
    traced = []
    for hit in sorted(hits, key=lambda hit: hit.distance):
        if hit.layer is not Layer.IGNORE:
            traced.append(hit)
        if hit.layer is Layer.BLOCK:
            break
    return traced


def ending(traced: list[Hit]) -> Hit | None:
    """The hit that blocked a traced ray, if any did."""
    return traced[-1] if traced and traced[-1].layer is Layer.BLOCK else None


def left_click(traced: list[Hit]) -> str | None:
    """The id of the unit that a left click selects: the one that blocks the ray."""
    last = ending(traced)
    return last.id if last and last.kind == "unit" else None


def right_click(traced: list[Hit], has_job: Callable[[str], bool]) -> str | Place | None:
    """A right click's target: the id of the first hit with a valid job, or else the point to move to.

    Returns None if there is no job and nothing blocked the ray.
    """
    for hit in traced:
        if hit.kind != "scenery" and has_job(hit.id):
            return hit.id
    last = ending(traced)
    return last.ground if last else None


def explain(
    hits: Iterable[Hit], winner: str | None, judge: Callable[[Hit], tuple[bool, str]]
) -> list[PickReason]:
    """Explain each object on the ray once, up to the one that blocks it.

    `judge` says whether a hit could have been the click's target, and why.
    """
    findings: dict[tuple[str, Layer], PickReason] = {}
    for hit in sorted(hits, key=lambda hit: hit.distance):
        if hit.layer is Layer.IGNORE:
            finding = PickReason(hit, "ignored", "It is on the Ignore layer")
        else:
            valid, why = judge(hit)
            won = valid and hit.id == winner
            why = f"{why}, but {winner} is nearer" if valid and not won else why
            finding = PickReason(hit, "hit" if hit.layer is Layer.BLOCK else "passed", why, won)
        findings.setdefault((hit.id, hit.layer), finding)
        if hit.layer is Layer.BLOCK:
            break
    return list(findings.values())


def gaps_to_units(
    origin: Floats, direction: Floats, length: float, feet: Floats, height: Floats
) -> tuple[Floats, Floats]:
    """The ray's distance from each unit's vertical axis [N], and how far along the ray it is closest [N]."""
    x, y, z = (feet[:, axis] - origin[axis] for axis in range(3))
    east, north, rise = direction
    ahead = x * east + y * north + z * rise
    up = np.clip((rise * ahead - z) / max(1 - rise**2, 1e-9), 0, height)
    along = np.clip(ahead + up * rise, 0, length)
    above = along * rise - z
    beyond = above - np.clip(above, 0, height)
    return np.sqrt((along * east - x) ** 2 + (along * north - y) ** 2 + beyond**2), along


def nearest_along_bodies(origin: Floats, direction: Floats, middles: Floats, half_axes: Floats) -> Floats:
    """The offset [N, 3] from each body's middle to the point of its long axis that is nearest to the ray."""
    across, offset = (each - np.outer(each @ direction, direction) for each in (half_axes, origin - middles))
    share = (across * offset).sum(axis=1) / np.maximum((across**2).sum(axis=1), 1e-18)
    return half_axes * np.clip(share, -1, 1)[:, None]
