"""What a click means, given what its ray met."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Literal

import numpy as np

from .arrays import Floats
from .schema import Point


class Layer(Enum):
    IGNORE = "never hit"
    PASS = "noted, and the ray goes on"
    BLOCK = "ends the ray"


@dataclass(frozen=True)
class Hit:
    distance: float  # along the ray
    layer: Layer
    kind: Literal["unit", "factory", "scenery"]
    id: str
    ground: Point  # under a unit's feet, or else under the point that was hit


@dataclass(frozen=True)
class Finding:
    """What a click made of one thing on its ray."""

    hit: Hit
    fate: Literal["ignored", "passed", "hit"]
    why: str
    won: bool = False


def trace(hits: Iterable[Hit]) -> list[Hit]:
    """What the ray meets, nearest first, up to what ends it."""
    met = []
    for hit in sorted(hits, key=lambda hit: hit.distance):
        if hit.layer is not Layer.IGNORE:
            met.append(hit)
        if hit.layer is Layer.BLOCK:
            break
    return met


def ending(met: list[Hit]) -> Hit | None:
    return met[-1] if met and met[-1].layer is Layer.BLOCK else None


def left_click(met: list[Hit]) -> str | None:
    """The unit that ends the ray."""
    last = ending(met)
    return last.id if last and last.kind == "unit" else None


def right_click(met: list[Hit], has_job: Callable[[str], bool]) -> str | Point | None:
    """The first thing with a valid job, or else where to move. None if the ray ended nowhere."""
    for hit in met:
        if hit.kind != "scenery" and has_job(hit.id):
            return hit.id
    last = ending(met)
    return last.ground if last else None


def explain(
    hits: Iterable[Hit], winner: str | None, judge: Callable[[Hit], tuple[bool, str]]
) -> list[Finding]:
    """Each thing once, up to what ends the ray. `judge` says whether it could have won, and why."""
    findings: dict[tuple[str, Layer], Finding] = {}
    for hit in sorted(hits, key=lambda hit: hit.distance):
        if hit.layer is Layer.IGNORE:
            finding = Finding(hit, "ignored", "It is on the Ignore layer")
        else:
            valid, why = judge(hit)
            won = valid and hit.id == winner
            why = f"{why}, but {winner} is nearer" if valid and not won else why
            finding = Finding(hit, "hit" if hit.layer is Layer.BLOCK else "passed", why, won)
        findings.setdefault((hit.id, hit.layer), finding)
        if hit.layer is Layer.BLOCK:
            break
    return list(findings.values())


def gaps_to_units(
    origin: Floats, direction: Floats, length: float, feet: Floats, height: Floats
) -> tuple[Floats, Floats]:
    """How near the ray comes to each unit's upright axis [N], and how far along the ray that is [N]."""
    x, y, z = (feet[:, axis] - origin[axis] for axis in range(3))
    east, north, rise = direction
    ahead = x * east + y * north + z * rise
    up = np.clip((rise * ahead - z) / max(1 - rise**2, 1e-9), 0, height)
    along = np.clip(ahead + up * rise, 0, length)
    above = along * rise - z
    beyond = above - np.clip(above, 0, height)
    return np.sqrt((along * east - x) ** 2 + (along * north - y) ** 2 + beyond**2), along
