"""Collects the crowd's paths, slots and steering vectors as plain arrays for the debug overlays."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..base.geometry2d import to_pairs
from .common.agent_state import AgentState
from .common.navigator_queries import corners_of
from .formations.group_moves import GroupMoves
from .paths.path_follower import PathFollower

MAX_PATHS = 300  # of independent units; the rest show only their first leg


@dataclass(frozen=True, eq=False)
class CrowdDebugView:
    """A snapshot of the crowd's state for the overlays to draw."""

    paths: Floats  # [E, 2, 3], what is left of each path, as segments. A z is NaN where any floor will do
    slots: Floats  # [S, 3]
    slot_radii: Floats  # [S]
    separation: Floats  # [N, 2], per second
    steering: Floats  # [N, 2], per second


def remaining_paths(agents: AgentState, follower: PathFollower, group_moves: GroupMoves) -> Floats:
    """Return segments [E, 2, 3]: one path for each group, and one for each independent unit."""
    alone = follower.independent & agents.walking
    steer = corners_of(agents.steer_target, agents.steer_z)
    lines = [group.path_ahead() for group in group_moves.groups.values()]
    for row in np.flatnonzero(alone & (agents.distance_beyond > 0))[:MAX_PATHS].tolist():
        lines.append(np.append(steer[row], follower.corridors.corners(row)))
    starts = np.concatenate(
        [corners_of(agents.position, agents.bodies.z)[alone], *(line[:-1] for line in lines)]
    )
    ends = np.concatenate([steer[alone], *(line[1:] for line in lines)])
    return np.stack(
        [np.column_stack([to_pairs(each["point"]), each["z"]]) for each in (starts, ends)], axis=1
    )
