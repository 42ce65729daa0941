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
        return cls(rows, anchor_height(preview, rows), WIDTH * preview.world.units.radius[rows])

    def take(self, indices: Ints) -> "Anchors":
        return Anchors(self.rows[indices], self.heights[indices], self.widths[indices])

    def locate(self, preview: GamePreview, viewport: Viewport) -> tuple[Floats, Floats, Floats]:
        """For each: its pixel, its distance outside the view, and its unit's width in pixels.

        A unit that the fog of war hides is infinitely far outside.
        """
        heads = preview.render_state.position.take(self.rows, axis=0)
        heads[:, 2] += self.heights
        pixels, outside, zoom = viewport.projection().locate(heads)
        outside[preview.hidden[self.rows]] = np.inf
        return pixels, outside, self.widths * zoom


def anchor_height(preview: GamePreview, rows: Ints | int) -> Floats:
    """Return the height of an anchor above its unit's feet. A building's clearance is a typical unit's."""
    height, is_building = preview.proxies.height[rows], preview.world.units.building[rows]
    return height + CLEARANCE * np.where(is_building, preview.unit_height, height)


def favoured(preview: GamePreview, most_selected: int = MAX_FAVOURED) -> Bools:
    """The units that keep their labels at any distance: the selected and those in no army, if few."""
    alone, selected = ~preview.member_table.spawned & (preview.world.units.serial >= 0), preview.selected
    if np.count_nonzero(preview.world.units.alive) <= MAX_FAVOURED:
        alone |= preview.staged.roster.is_copy
    chosen = alone if np.count_nonzero(alone) <= MAX_FAVOURED else np.zeros_like(alone)
    return chosen | selected if np.count_nonzero(selected) <= most_selected else chosen


def legible(
    is_favoured: Bools, outside: Floats, widths: Floats, smallest: float, most: int, margin: float = 0
) -> Ints:
    """The indices to label: the favoured in view, and the nearest `most` others that look wide enough.

    Those that are up to `margin` outside the view count too, but come last.
    """
    is_near = outside <= margin
    is_large = is_near & ~is_favoured & (widths >= smallest)
    nearest = decluttering.largest_in_view(is_large, widths, outside, most)
    return np.concatenate([nearest, (is_near & is_favoured).nonzero()[0]])
