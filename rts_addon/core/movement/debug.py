"""What the overlays draw, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..plane import Points, to_pairs
from .marches import Marches
from .routes import Routes
from .walkers import Walkers

MOST_PATHS = 300  # of single units; of the others only the first leg shows


@dataclass(frozen=True, eq=False)
class DebugView:
    paths: Floats  # [E, 2, 2], what is left of each path, as segments
    slots: Floats  # [S, 2]
    slot_radii: Floats  # [S]
    separation: Floats  # [N, 2], a second
    steering: Floats  # [N, 2], a second


def remaining_paths(walkers: Walkers, routes: Routes, marches: Marches) -> Floats:
    """[E, 2, 2]: one path for each group, and one for each unit that finds its own way."""
    alone = routes.own & walkers.walking
    lines: list[Points] = [group.path_ahead() for group in marches.groups.values()]
    for row in np.flatnonzero(alone & (walkers.beyond > 0))[:MOST_PATHS].tolist():
        lines.append(np.append(walkers.aim[row], routes.corners(row)))
    starts = np.concatenate([walkers.position[alone], *(line[:-1] for line in lines)])
    ends = np.concatenate([walkers.aim[alone], *(line[1:] for line in lines)])
    return np.stack([to_pairs(starts), to_pairs(ends)], axis=1)
