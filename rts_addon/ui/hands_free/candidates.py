"""Collects the buttons, units and Job Factories that the gaze can snap to, in pixels of the window."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...bridge.playback.game_preview import GamePreview
from ...bridge.storage.click_layers import click_layer
from ...core.base.arrays import Floats
from ...core.scenario.rules.abilities import ON_A_UNIT
from ...core.view import decluttering
from ...core.view.dwell import BUTTON, REST, Candidates
from ...core.view.picking import Layer
from ..common.viewport import Viewport
from ..play import bar_layout, buttons
from ..play.game_session import SELECT, GameSession
from ..play.mouse import clicks

UNIT, FACTORY = "unit", "factory"
REST_BUTTON = "gaze:rest"
NEAREST = 12  # of a kind, to each point of interest; an army is left to numpy
CACHE_SECONDS = 0.5  # seconds

Entry = tuple[str, str, Floats, Floats]  # id, kind, centre, size


@dataclass
class FactoryCandidates:
    """A cache of the Job Factories' shapes, so that a forest is not gone through in every frame."""

    ids: list[str] = field(default_factory=list)
    shapes: Floats = field(default_factory=lambda: np.zeros((0, 5)))  # [F, 5]: foot, radius and height
    _listed: float = -math.inf

    def refresh(self, preview: GamePreview) -> None:
        if time.monotonic() - self._listed < CACHE_SECONDS:
            return
        objects = preview.objects_by_id()
        sites = [site for site in preview.world.sites.factories.values() if site.present]
        feet = preview.world.ground.on_floors(site.spec.position for site in sites)
        heights = [objects[site.id].dimensions.z if site.id in objects else 0 for site in sites]
        self.ids, self._listed = [site.id for site in sites], time.monotonic()
        self.shapes = np.column_stack([feet, [site.radius for site in sites], heights])


def gather(
    running: GameSession, viewport: Viewport, factories: FactoryCandidates, near: Floats
) -> Candidates:
    """Return the buttons, and the targets of a dwell that are nearest to the pixels `near` [K, 2]."""
    preview, units, armed = running.preview, running.preview.world.units, clicks.armed_ability(running)
    corner = np.array([viewport.region.x, viewport.region.y])
    entries: list[Entry] = [
        (name, REST if name == REST_BUTTON else BUTTON, corner + rect.centre, np.subtract(rect[2:], rect[:2]))
        for name, rect in bar_layout.rectangles(running, viewport).items()
    ]
    if running.armed in (SELECT, buttons.ATTACK_MOVE) or (armed and armed[1].target in ON_A_UNIT):
        shapes = np.column_stack([preview.render_state.position, units.radius, preview.proxies.height])
        shapes[~units.alive | preview.hidden] = np.nan
        entries += _nearest(preview, viewport, UNIT, units.ids, shapes, near)
    if running.armed == SELECT and preview.selected.any():
        factories.refresh(preview)
        entries += _nearest(preview, viewport, FACTORY, factories.ids, factories.shapes, near)
    if not entries:
        return Candidates()
    ids, kinds, centres, sizes = zip(*entries, strict=True)
    return Candidates(ids, kinds, np.array(centres, float), np.array(sizes, float))


def _nearest(
    preview: GamePreview, viewport: Viewport, kind: str, ids: Sequence[str], shapes: Floats, near: Floats
) -> Iterator[Entry]:
    middles, projection = shapes[:, :3].copy(), viewport.projection()
    middles[:, 2] += shapes[:, 4] / 2
    centres, in_view = projection.project(middles)
    rows = np.flatnonzero(in_view)
    centres += viewport.region.x, viewport.region.y
    x, y = centres[:, 0][rows], centres[:, 1][rows]
    nearest = (decluttering.greatest(-((x - at_x) ** 2 + (y - at_y) ** 2), NEAREST) for at_x, at_y in near)
    rows = rows[sorted({index for found in nearest for index in found.tolist()})]
    feet, rise = shapes[rows, :3], np.outer(shapes[rows, 4], (0, 0, 1))
    upright = np.abs(projection.project(feet + rise)[0] - projection.project(feet)[0])
    sizes = np.maximum(upright, (2 * shapes[rows, 3] / projection.pixel_size(feet))[:, None])
    objects = preview.objects_by_id()
    for row, size in zip(rows.tolist(), sizes, strict=True):
        if ids[row] not in objects or click_layer(objects[ids[row]]) is not Layer.IGNORE:
            yield ids[row], kind, centres[row], size
