"""Where the labels of units go on the screen, and which units of a crowd get any."""

from typing import NamedTuple

import numpy as np

from ....bridge.playback.game_preview import GamePreview
from ....core.base.arrays import Bools, Floats, Ints
from ....core.view import decluttering
from ...common.viewport import Viewport

MAX_FAVOURED = 100  # units that keep their labels at any distance
CLEARANCE = 0.12  # between a head and its label, in unit heights
WIDTH = 2.4  # of a unit with its arms, in radii


class Anchors(NamedTuple):
    """The points above some units' heads. They hold no positions, and so serve for more than one frame."""

    rows: Ints
    heights: Floats  # above the feet
    widths: Floats

    @classmethod
    def of(cls, preview: GamePreview, rows: Ints) -> "Anchors":
        units, height = preview.world.units, preview.proxies.height[rows]
        clearance = CLEARANCE * np.where(units.building[rows], preview.unit_height, height)
        return cls(rows, height + clearance, WIDTH * units.radius[rows])

    def take(self, indices: Ints) -> "Anchors":
        return Anchors(self.rows[indices], self.heights[indices], self.widths[indices])

    def locate(self, preview: GamePreview, viewport: Viewport) -> tuple[Floats, Bools, Floats]:
        """For each: its pixel, whether it can be seen, and its unit's width in pixels."""
        heads = preview.render_state.position.take(self.rows, axis=0)
        heads[:, 2] += self.heights
        pixels, in_view, zoom = viewport.locate(heads)
        return pixels, in_view & ~preview.hidden[self.rows], self.widths * zoom


def favoured(preview: GamePreview, most_selected: int = MAX_FAVOURED) -> Bools:
    """The units that keep their labels at any distance: the selected and those in no army, if few."""
    alone, selected = ~preview.member_table.spawned & (preview.world.units.serial >= 0), preview.selected
    if np.count_nonzero(preview.world.units.alive) <= MAX_FAVOURED:
        alone |= preview.staged.roster.is_copy
    chosen = alone if np.count_nonzero(alone) <= MAX_FAVOURED else np.zeros_like(alone)
    return chosen | selected if np.count_nonzero(selected) <= most_selected else chosen


def legible(is_favoured: Bools, in_view: Bools, widths: Floats, smallest: float, most: int) -> Ints:
    """The indices to label: the favoured in view, and the nearest `most` others that look wide enough."""
    large = (in_view & ~is_favoured & (widths >= smallest)).nonzero()[0]
    nearest = large[decluttering.greatest(widths[large], most)]
    return np.concatenate([nearest, (in_view & is_favoured).nonzero()[0]])
